/* Questions about a run and its jobs. */
#pragma once

#include "bot/model/run.h"

/* In this run or an earlier one of the same head. */
bool job_has_failed(const Job *job);

/* The same, with the tree that it now has. */
bool job_has_failed_on_its_tree(const Job *job);

/* It has passed, after failing on the same tree. */
bool job_is_flaky(const Job *job);

/* It has passed, after failing on the same head with another target. */
bool job_passed_on_a_retest(const Job *job);

static inline bool job_did_not_pass(const Job *job)
{
    return job->state == JOB_FAILED || job->state == JOB_ERROR || job->state == JOB_CANCELLED;
}

static inline bool job_failed_or_erred(const Job *job)
{
    return job->state == JOB_FAILED || job->state == JOB_ERROR;
}

/* Its build has failed, and its log has yet to tell whose fault that is. */
static inline bool job_awaits_log(const Job *job)
{
    return !job_is_settled(job) && job_build(job) && job_build(job)->verdict == VERDICT_FAILED;
}

/* It is required, and has failed for good or cannot run for a failure. */
static inline bool job_fails_run(const Job *job)
{
    return job->required && (job->state == JOB_FAILED || job->blocked_by_failure);
}

/* Whether any job does, so that the verdict is known before the others have ended. */
bool run_is_failing(const Run *run);

static inline bool job_is_unbuilt(const Job *job)
{
    return job->state == JOB_WAITING && !list_size(job->builds);
}

/* Otherwise it tests the head as it is. */
static inline bool job_tests_merge(const Job *job)
{
    return !kind_traits(job->kind)->starts_by_push;
}

int run_count_blaming_target(const Run *run);
/* The jobs that keep the run from passing by a failure or an error that is not the target's. An
 * optional one does if it blocks a required one. */
List *run_own_troubles(Pool *pool, const Run *run);

/* Whether all that keeps it from passing is the target's fault. */
bool run_fails_only_by_target(Pool *pool, const Run *run);

/* How many of the run's jobs are in this state. */
int run_count(const Run *run, JobState state);

/* How many have not been dropped. */
static inline int run_count_configured(const Run *run)
{
    return (int)list_size(run->jobs) - run_count(run, JOB_DROPPED);
}

/* How long after a refresh its builds' changes wait for the next. A refresh handles every job, so
 * one for each change would cost the square of their number. `run` may be NULL. */
int64_t run_rest_ms(const Run *run);

/* Names: the first few jobs that have failed in this run, or are among `before` and have had no
 * result since. */
List *run_failed_last(Pool *pool, const Run *run, const List *before);

/* NULL if there is none. */
Job *run_job(const Run *run, const char *name);

GHashTable *run_jobs_by_name(Pool *pool, const List *jobs);

typedef struct {
    int64_t repo;
    int subject;
    int run;
} RunId;

/* Of a run, or of anything that belongs to one. */
#define RUN_ID(item) ((RunId){ (item)->repo, (item)->subject, (item)->run })

/* A table from borrowed RunId to borrowed pointers. */
GHashTable *run_table(Pool *pool);

/* A deep copy of what a decision may change. */
Run *run_copy(Pool *pool, const Run *run);

/* A required job that left the configuration before it had passed. Until a retest, its run cannot
 * pass. */
static inline bool job_left_unpassed(const Job *job)
{
    return job->state == JOB_DROPPED && job->required;
}

/* The first such job of the run, or NULL. */
const Job *verdict_missed_job(const Run *run);
