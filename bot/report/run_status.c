/* The test status of a run: its verdict, or what it waits for. */
#include "bot/report/internal.h"

/* Progress is shown in this many steps at most, since each costs a write. */
enum {
    PROGRESS_STEPS = 12
};

static const Job *first_required(const Run *run, JobState state)
{
    LIST_EACH (const Job, job, run->jobs)
        if (job->required && job->state == state)
            return job;
    return NULL;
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
        const Build *build = list_last(job->builds);
        if (build && !job_is_settled(job) && build->wait == wait && (!found || build->place))
            found = build;
    }
    return found;
}

/* NULL if nothing holds the run up. */
static const char *obstacle(Pool *pool, const Run *run)
{
    const Build *build = find_waiting(run, WAIT_SERVER);
    if (build)
        return pool_printf(pool,
                           "Waiting for Jenkins server %s, which is unavailable; an admin can "
                           "check it",
                           build->server);
    if (run_count(run, JOB_RUNNING))
        return NULL;
    if (find_waiting(run, WAIT_AGENT))
        return "Waiting for a Jenkins agent";
    if (find_waiting(run, WAIT_QUEUE))
        return "Waiting in Jenkins's queue";
    build = find_waiting(run, WAIT_SLOT);
    if (build && !run_count(run, JOB_QUEUED))
        return pool_printf(
            pool, "Waiting for a free slot on Jenkins server %s: place %d%s in the queue",
            build->server, MAX(build->place, 1), build->place > 10 ? " or better" : "");
    return NULL;
}

static const char *progress(Pool *pool, const Run *run)
{
    int total = count_jobs(run), finished = 0;
    LIST_EACH (const Job, job, run->jobs)
        finished += job_is_settled(job) && job->state != JOB_DROPPED;
    int step = MAX(1, (total + PROGRESS_STEPS - 1) / PROGRESS_STEPS);
    const char *count =
        pool_printf(pool, "%d%s of %s finished%s", finished / step * step,
                    step > 1 && finished >= step ? "+" : "", md_count(pool, total, "job"),
                    first_required(run, JOB_FAILED) ? ", with a failure" : "");
    return pool_printf(pool, "%s (%s)", obstacle(pool, run) ?: "Testing", count);
}

static const char *passed(Pool *pool, const Run *run)
{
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
    const Job *job = first_required(run, failed ? JOB_FAILED : JOB_ERROR);
    Status status = { .state = failed ? STATE_FAILURE : STATE_ERROR };
    if (!job) {
        status.description = "Cancelled before every required job had finished";
        return status;
    }
    const char *cause = words_cause(pool, list_last(job->builds), words_plain);
    status.url = link_job_url(report, job);
    status.description =
        failed ? pool_printf(pool, "%d of %s failed. %s: %s", run_count(run, JOB_FAILED),
                             md_count(pool, count_jobs(run), "job"), job->name, cause)
               : pool_printf(pool, "Not tested: %s: %s", job->name, cause);
    return status;
}

Status run_status(const Report *report, const Run *run)
{
    if (run->verdict == VERDICT_NONE)
        return (Status){ .state = STATE_PENDING, .description = progress(report->pool, run) };
    if (run->verdict == VERDICT_PASSED)
        return (Status){ .state = STATE_SUCCESS, .description = passed(report->pool, run) };
    return unsuccessful(report, run);
}
