/* A repository's jobs. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

ReadValue read_jobs; /* List of JobConfig */

/* Once the whole file is read: settles each job's server, and checks the jobs against each other
 * and against the repository's parameter set. */
void jobs_finish(Reader *reader, const Config *config, const RepoConfig *repo);
