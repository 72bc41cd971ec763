/* A repository's jobs. */
#pragma once

#include "config/axes.h"
#include "config/config.h"
#include "config/values.h"

enum {
    MAX_PARAMETER_BYTES = 16 * 1024,
    MOST_INPUTS = 25, /* These two are GitHub's limits for one dispatch. */
    MOST_INPUT_CHARS = 65535,
};

extern const NameRule JOB_FULL_NAME, WORKFLOW_FILE;

ReadValue read_jobs; /* List of Family */

/* Once the whole file is read: settles each job's server, checks the jobs against each other and
 * against the repository's parameter set, and replaces them with their cells. For a jobs file,
 * `admins` has each Family of the admin's: those come first in the result, and are not changed. */
void jobs_finish(Reader *reader, const Config *config, RepoConfig *repo, const AxisRules *rules,
                 const List *admins);
