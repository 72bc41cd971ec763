/* The merge queue's planner. docs/merging.md has the rules.
 *
 * It knows only numbers. Prefix N is the target's tip with the first N pull requests merged onto
 * it, so prefix 0 is the bare tip. */
#pragma once

#include "base/pool.h"

enum {
    FAILURES_TO_BE_SURE = 2
};

/* What is known of one job on one prefix's tree. */
typedef struct {
    bool is_needed; /* To land this prefix. If so, then also for every longer one. */
    bool has_passed;
    int failures;
    bool is_building;
} Trial;

typedef struct {
    int length; /* The longest prefix. */
    int jobs;
    int batch;
    int depth;
    Trial *trials;    /* See board_trial. */
    bool *ends_batch; /* By prefix, as the last plan left it. */
} Board;

/* With nothing known. */
Board board_new(Pool *pool, int length, int jobs, int batch, int depth);

static inline Trial *board_trial(const Board *board, int prefix, int job)
{
    return &board->trials[prefix * board->jobs + job];
}

typedef struct {
    int prefix;
    int job;
} Probe;

typedef struct {
    int lands; /* This prefix may be merged, if it is not 0. */

    /* If either of these is set, the rest means nothing: act on it, and plan again. */
    Probe ejects;    /* The last pull request of this prefix breaks this job. */
    bool sets_aside; /* The target is broken, and the first in line does not fix it. */

    List *wanted;     /* Probe, the most useful first. Any other build is to be stopped. */
    bool *ends_batch; /* By prefix. */
    int doomed;       /* This prefix and the longer ones wait for a search, if it is not 0; */
    int failing_job;  /* that of this job. */
    bool target_is_broken;
} QueuePlan;

QueuePlan queue_plan(Pool *pool, const Board *board);
