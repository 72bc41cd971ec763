/* The test status of a run: its verdict, or what it waits for. */
#include "bot/report/internal.h"

/* Progress is shown in this many steps at most, since each costs a write. */
enum {
    PROGRESS_STEPS = 12
};

/* A required one, if there is any. */
static const Job *first_job(const Run *run, JobState state)
{
    const Job *first = NULL;
    LIST_EACH (const Job, job, run->jobs)
        if (job->state == state && (!first || (job->required && !first->required)))
            first = job;
    return first;
}

static int count_jobs(const Run *run)
{
    return (int)list_size(run->jobs) - run_count(run, JOB_DROPPED);
}

/* The build that waits in this way and has the most to say about it. */
static const Build *find_waiting(const Run *run, Wait wait)
{
    const Build *found = NULL;
    LIST_EACH (const Job, job, run->jobs) {
        const Build *build = job_build(job);
        if (build && !job_is_settled(job) && build->wait == wait && (!found || build->place))
            found = build;
    }
    return found;
}

/* NULL if nothing holds the run up. */
static const char *obstacle(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    if (report->decision->hold != HOLD_NONE && run_count(run, JOB_WAITING))
        return words_hold(report);
    const Build *build = find_waiting(run, WAIT_SERVER);
    if (build)
        return pool_printf(pool,
                           "Waiting for Jenkins server %s, which is unavailable; an admin can "
                           "check it",
                           build->server);
    if (run_count(run, JOB_RUNNING))
        return NULL;
    const Branch *branch = report->snapshot->branch;
    if (find_waiting(run, WAIT_BRANCH))
        return branch && branch->failures
                   ? pool_printf(pool, "Could not push %s; retrying: %s",
                                 branch_name(pool, run->number), branch->error)
                   : pool_printf(pool, "Waiting for the push to %s to start a build",
                                 branch_name(pool, run->number));
    if (find_waiting(run, WAIT_AGENT))
        return "Waiting for a Jenkins agent";
    build = find_waiting(run, WAIT_QUEUE);
    if (build)
        return build->kind == KIND_WORKFLOW ? "Waiting for GitHub Actions to start the run"
                                            : "Waiting in Jenkins's queue";
    build = find_waiting(run, WAIT_SLOT);
    if (build && !run_count(run, JOB_QUEUED))
        return pool_printf(
            pool, "Waiting for a free slot on Jenkins server %s: place %d%s in the queue",
            build->server, MAX(build->place, 1), build->place > 10 ? " or better" : "");
    return NULL;
}

static const char *progress(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    int total = count_jobs(run), finished = 0;
    LIST_EACH (const Job, job, run->jobs)
        finished += job_is_settled(job) && job->state != JOB_DROPPED;
    int step = MAX(1, (total + PROGRESS_STEPS - 1) / PROGRESS_STEPS);
    const char *count =
        pool_printf(pool, "%d%s of %s finished%s", finished / step * step,
                    step > 1 && finished >= step ? "+" : "", md_count(pool, total, "job"),
                    first_job(run, JOB_FAILED) ? ", with a failure" : "");
    return pool_printf(pool, "%s (%s)", obstacle(report, run) ?: "Testing", count);
}

static const char *passed(Pool *pool, const Run *run)
{
    if (run->needs_no_jobs)
        return "No job is needed: the path rules select none for this change";
    int required = 0;
    LIST_EACH (const Job, job, run->jobs)
        required += job->required;
    return pool_printf(
        pool, "%s passed, merged with %s at %s",
        md_count(pool, required, required == count_jobs(run) ? "job" : "required job"), run->base,
        words_short_sha(pool, &run->target));
}

static Status unsuccessful(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    bool failed = run->verdict == VERDICT_FAILED;
    const Job *job = first_job(run, failed ? JOB_FAILED : JOB_ERROR);
    Status status = { .state = failed ? STATE_FAILURE : STATE_ERROR };
    if (run->verdict == VERDICT_CANCELLED) {
        status.description =
            pool_printf(pool, "Cancelled by %s; /retest starts it again",
                        text_is_set(run->cancelled_by) ? run->cancelled_by : "a maintainer");
    } else if (!job) {
        status.description = pool_printf(
            pool, "Not tested: no job is configured for %s; an admin must add one", run->base);
    } else {
        const char *cause = words_cause(pool, job_build(job), words_plain);
        status.url = link_job_url(report, job);
        status.description =
            failed ? pool_printf(pool, "%d of %s failed. %s: %s", run_count(run, JOB_FAILED),
                                 md_count(pool, count_jobs(run), "job"), job->name, cause)
                   : pool_printf(pool, "Not tested: %s: %s", job->name, cause);
    }
    return status;
}

Status run_status(const Report *report, const Run *run)
{
    if (run->verdict == VERDICT_NONE)
        return (Status){ .state = STATE_PENDING, .description = progress(report, run) };
    if (report->decision->is_stale)
        return (Status){ .state = STATE_PENDING,
                         .description = pool_printf(
                             report->pool, "The pass is stale; comment /retest or add the label %s",
                             report->repo->labels[LABEL_RETEST]) };
    if (run->verdict == VERDICT_PASSED)
        return (Status){ .state = STATE_SUCCESS, .description = passed(report->pool, run) };
    return unsuccessful(report, run);
}
