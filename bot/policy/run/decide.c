#include "bot/policy/run/decide.h"

#include "bot/policy/jobs_file.h"

/* Passed means that every required job passed. Missing and unknown are not passes. */
static Verdict verdict_of(const Run *run)
{
    int required = 0, passed = 0, failed = 0, errors = 0, cancelled = 0, any_cancelled = 0;
    LIST_EACH (const Job, job, run->jobs) {
        any_cancelled += job->state == JOB_CANCELLED;
        if (!job->required)
            continue;
        if (!job_is_settled(job))
            return VERDICT_NONE;
        required++;
        cancelled += job->state == JOB_CANCELLED;
        errors += job->state == JOB_ERROR;
        passed += job->state == JOB_PASSED;
        failed += job_fails_run(job);
    }
    if (failed)
        return VERDICT_FAILED;
    if (passed == required && (required || run->needs_no_jobs))
        return VERDICT_PASSED;
    /* A cancelled optional job can block a required one, but must not hide its error. */
    return cancelled || (any_cancelled && !errors) ? VERDICT_CANCELLED : VERDICT_ERROR;
}

static bool all_settled(const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (!job_is_settled(job))
            return false;
    return true;
}

int64_t job_stale_ms(const RepoConfig *repo, const Job *job)
{
    const Build *build = job_build(job);
    int64_t lasts_ms = repo->merge.stale_after_ms;
    return build && lasts_ms ? build->ended_ms + lasts_ms : 0;
}

/* A run is as old as its oldest pass. */
static int64_t run_stale_ms(const RepoConfig *repo, const Run *run)
{
    int64_t stale_ms = INT64_MAX;
    LIST_EACH (const Job, job, run->jobs)
        if (job->required)
            stale_ms = MIN(stale_ms, job_stale_ms(repo, job) ?: INT64_MAX);
    return stale_ms == INT64_MAX ? 0 : stale_ms;
}

void run_conclude(Run *run, int64_t now_ms)
{
    run->active_ms = run->active_ms ?: now_ms;
    Verdict verdict = verdict_of(run);
    if (verdict != run->verdict) {
        run->verdict = verdict;
        run->verdict_ms = now_ms;
        run->verdict_told = false;
    }
    run->ended_ms = all_settled(run) ? run->ended_ms ?: now_ms : 0;
}

static void excuse_jobs(Pool *pool, Run *run, const RepoConfig *repo)
{
    GHashTable *excused = jobs_file_excused(pool, repo, run->changed, run);
    if (!g_hash_table_size(excused))
        return;
    run->needs_no_jobs = true;
    LIST_EACH (Job, job, run->jobs) {
        job->required &= !g_hash_table_contains(excused, job->name);
        run->needs_no_jobs &= !job->required;
    }
}

RunUpdate run_decide(Pool *pool, const Run *before, const RunContext *context)
{
    Run *run = run_copy(pool, before);
    int64_t now_ms = context->now_ms;
    run_plan(pool, run, context);
    advance_jobs(pool, run, context);
    if (fail_fast_apply(before, run, context->repo))
        advance_jobs(pool, run, context);
    excuse_jobs(pool, run, context->repo);
    run_conclude(run, now_ms);
    int64_t stale_ms = run->verdict == VERDICT_PASSED ? run_stale_ms(context->repo, run) : 0;
    bool is_stale = stale_ms && now_ms >= stale_ms;
    int64_t due_at_ms = run_log_wait_ends_ms(run) ?: is_stale ? 0 : stale_ms;
    return (RunUpdate){ run, is_stale, due_at_ms };
}
