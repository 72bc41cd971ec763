/* Which version of a repository's jobs file something goes by. */
#pragma once

#include <stdint.h>

#include "base/sha.h"

/* What the bot has made of the file on one tip of a branch. All unset without `jobs_file`. */
typedef struct {
    Sha version;            /* The tip's own, or else the last good one. Unset: there is none. */
    const char *problem;    /* The first thing that is wrong with the tip's own. */
    const char *judged_for; /* The digest of the admin's configuration at the time. */
} FileChoice;

/* The text of a version that has been chosen. */
typedef struct {
    int64_t repo;
    Sha version;
    const char *text;
    int64_t used_ms;
} StoredJobsFile;
