/* The rules for a run, whatever its subject. */
#pragma once

#include "base/clock.h"
#include "bot/policy/run/jobs.h"

/* How long what rests on a build's test report, log and stages waits for them. */
#define EXPLANATION_WAIT_MS MINUTE_MS

typedef struct {
    const Config *config;
    const RepoConfig *repo;
    const List *requested; /* Names of jobs to run beside those that the configuration selects. */
    Hold hold;
    int64_t now_ms;
    const List *failed_last; /* Names of jobs that failed in the subject's earlier runs. */
} RunContext;

typedef struct {
    Run *run;
    bool is_stale;     /* It has passed, but too long ago. */
    int64_t due_at_ms; /* When to decide again though no build has changed; 0 for never. */
} RunUpdate;

/* Brings a copy of the run up to date: its jobs with the configuration, the builds that they want
 * with those that have ended, and its verdict with its jobs. */
RunUpdate run_decide(Pool *pool, const Run *before, const RunContext *context);

/* Its three steps, in place. A new run gets its jobs from the first. */
void run_plan(Pool *pool, Run *run, const RunContext *context);
void advance_jobs(Pool *pool, Run *run, const RunContext *context);
void run_conclude(Run *run, int64_t now_ms);

/* The next plan goes by these labels. A job that loses its label is let go without a retest, unless
 * it has failed. */
void run_set_job_labels(Pool *pool, Run *run, List *labels, const RunContext *context);

bool run_labels_are_among(const Run *run, const List *labels);

/* While it is unknown which jobs a run may have, none of its builds starts. `run` may be NULL. */
void run_hold_builds(Run *run);

/* When the first of its jobs stops waiting for a log; 0 if none waits. */
int64_t run_log_wait_ends_ms(const Run *run);

/* Stops the job's build, if it has one under way, and leaves the job in this state. */
void advance_stop_job(Job *job, JobState state);

/* Gives a retest that has just been planned the results of `old` that still hold. `selected` has
 * the names of the jobs that an admin wants repeated. */
void run_carry_over(Pool *pool, const Run *old, Run *run, const List *selected,
                    const RunContext *context);

/* Gives each job that has had no build a fresh pass of the same tree, if one of `runs` has it.
 * Those are the newest first. */
void run_reuse_passes(Pool *pool, const List *runs, Run *run, const RunContext *context);

/* Stops what is left of it. */
void run_cancel(Run *run, int64_t now_ms);

/* The same for one job that is not settled. */
void run_cancel_job(Job *job);

/* Starts a settled job afresh, in the same run. */
void run_restart_job(Run *run, Job *job);

bool job_has_fresh_pass(const RunContext *context, const Job *job);

/* When the job's pass turns stale; 0 for never. */
int64_t job_stale_ms(const RepoConfig *repo, const Job *job);

/* Private to this folder. */

bool fail_fast_is_on(const RepoConfig *repo, const Run *run);
/* `before` is the run as it was before advance_jobs. Returns whether it has restarted any job. */
bool fail_fast_apply(const Run *before, Run *run, const RepoConfig *repo);
