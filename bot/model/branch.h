/* What the bot remembers about a branch that `branch_runs` covers, or once did. */
#pragma once

#include <stdint.h>

#include "base/pool.h"
#include "base/sha.h"
#include "bot/model/jobs_file.h"

typedef struct {
    int64_t repo;
    int subject;
    const char *name;
    bool covered;

    int run;         /* Its newest run, or 0. */
    int runs;        /* How many there have been. */
    List *requested; /* Names of the jobs that a run on a suspect branch is for. */
    Sha watched_tip; /* If set, refresh it when its tip is another. */

    FileChoice jobs_file;
    Sha jobs_file_tip; /* Where that was read. */

    int failures;       /* Refreshes in a row that could not learn its tip. */
    const char *reason; /* Where it stands, in words. */

    int64_t hinted_ms; /* The last webhook. Written by whoever wakes it. */
} Branch;

typedef enum {
    BREAKAGE_NONE,
    BREAKAGE_OPEN,
    BREAKAGE_FIXED,
} Breakage;

/* How one required job has done on a branch's own tips. */
typedef struct {
    int64_t repo;
    const char *branch;
    const char *name;

    /* Its newest pass. */
    Sha passed_on;
    int64_t passed_run_ms; /* When that run began, and so when that commit was the tip. */
    int64_t pass_stale_ms; /* 0: never. */

    /* The last time that it broke. Runs begun from `since_ms` to `until_ms` may have met that. */
    Breakage breakage;
    Sha last_good; /* Unset: it had never passed. */
    Sha first_bad;
    Sha fixed_on;
    int64_t since_ms;
    int64_t until_ms;
    const List *failed_tests; /* Names, from all its failures since it broke. */
    int failed_test_count;    /* The most in one build, named or not. */
} BranchResult;
