/* The versions of jobs files that runs go by. Mirrors can be lost, and each replica has its own. */
#pragma once

#include "bot/store/store.h"

bool store_jobs_file_save(Store *store, const StoredJobsFile *file, GError **error);

/* StoredJobsFile: that version, or none. With no `version`, the few that were used last. */
List *store_jobs_files(Store *store, Pool *pool, int64_t repo, const Sha *version, GError **error);
