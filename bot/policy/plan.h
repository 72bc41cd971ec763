/* Which jobs a run has, and with what parameters. */
#pragma once

#include "bot/policy/run.h"
#include "config/config.h"

/* The labels that job scripts get to see. */
List *plan_labels(Pool *pool, const RepoConfig *repo, const List *labels);

/* Job, with no builds, as the configuration would have them for `run`. Ignores `run->jobs`. */
List *plan_jobs(Pool *pool, const Config *config, const RepoConfig *repo, const Run *run);
