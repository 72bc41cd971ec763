/* The test status of a run: its verdict, or what it waits for. */
#include "bot/report/internal.h"

/* A run with no matrix shows its progress in this many steps at most, since each costs a write. */
enum {
    PROGRESS_STEPS = 4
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

/* The run's own failures come before the target's. */
static const Job *first_failure(Pool *pool, const Run *run)
{
    const List *troubles = run_own_troubles(pool, run);
    LIST_EACH (const Job, job, troubles)
        if (job->state == JOB_FAILED)
            return job;
    return first_job(run, JOB_FAILED);
}

/* A pull request's status is red by now, and names the job. */
static bool is_red_early(const Run *run)
{
    return run->verdict == VERDICT_NONE && run_is_for(run) == RUN_FOR_PULL && run_is_failing(run);
}

static const char *failure_note(const Run *run)
{
    return run_count(run, JOB_FAILED) && !is_red_early(run) ? ", with a failure" : "";
}

static bool uses_jenkins(const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (kind_traits(job->kind)->on_jenkins)
            return true;
    return false;
}

/* A matrix goes from queueing to running and back hundreds of times, so one text covers both. */
static const char *matrix_progress(const Report *report, const Run *run)
{
    Progress progress = progress_of(run);
    const char *words = waits_of_matrix(report, run);
    if (!words && !uses_jenkins(run))
        words = progress.has_started ? "Testing as runners come free" : "Waiting for a free runner";
    if (!words)
        words = progress.has_started ? "Testing as Jenkins slots and agents come free"
                                     : "Waiting for a free Jenkins slot or agent";
    return pool_printf(report->pool, "%s (%s%s%s)", words, words_progress(report->pool, &progress),
                       failure_note(run), waits_times(report, run));
}

static const char *progress(const Report *report, const Run *run)
{
    if (breakdown_applies(run))
        return matrix_progress(report, run);
    Pool *pool = report->pool;
    int total = run_count_configured(run), finished = 0;
    LIST_EACH (const Job, job, run->jobs)
        finished += job_is_settled(job) && job->state != JOB_DROPPED;
    int step = MAX(1, (total + PROGRESS_STEPS - 1) / PROGRESS_STEPS);
    const char *count = pool_printf(pool, "%d%s of %s finished%s", finished / step * step,
                                    step > 1 && finished >= step ? "+" : "",
                                    md_count(pool, total, "job"), failure_note(run));
    return pool_printf(pool, "%s (%s%s)", waits_of_run(report, run) ?: "Testing", count,
                       waits_times(report, run));
}

static const char *passed(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    if (run->needs_no_jobs && run_count(run, JOB_ERROR))
        return "Only the jobs file changes, and the target's version has no job that can start";
    if (run->needs_no_jobs && run_is_for(run) == RUN_FOR_QUEUE)
        return "No queue job is for this branch and these paths";
    if (run->needs_no_jobs)
        return words_has_only_queue_jobs(report, run) ? "No job is needed before the merge queue"
               : list_size(report->repo->job_labels)
                   ? "No job is needed: no path rule or label selects one for this change"
               : config_lacks_jobs_file(report->repo)
                   ? "No other job is needed"
                   : "No job is needed: the path rules select none for this change";
    int required = 0;
    LIST_EACH (const Job, job, run->jobs)
        required += job->required;
    const char *jobs =
        md_count(pool, required, required == run_count_configured(run) ? "job" : "required job");
    if (!words_tests_merge(run))
        return pool_printf(pool, "%s passed", jobs);
    return pool_printf(pool, "%s passed, tested against %s at %s", jobs, run->checkout.base,
                       words_short_sha(pool, &run->checkout.target));
}

/* A cell's name would fill the description, so say what the failures have in common. */
static const char *matrix_failures(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    Breakdown breakdown = breakdown_of(pool, run, report->repo->report.hide_axes);
    const Figures *figures = &breakdown.figures;
    const Hint *hint = list_at(breakdown.hints, 0);
    return pool_printf(
        pool, "%d of %s failed%s%s", figures->failed, md_count(pool, figures->jobs, "job"),
        figures->blocked ? pool_printf(pool, " (%d blocked)", figures->blocked) : "",
        hint ? pool_printf(pool, ". Every failure has %s=%s", hint->axis, hint->value->name) : "");
}

/* For a run whose every required failure is the target's. */
static const char *broken_target(Pool *pool, const Run *run, const Job *job)
{
    int others = run_count_blaming_target(run) - 1;
    return pool_printf(
        pool, "The target %s broken at %s; this will be retested%s. %s on %s too: %s%s",
        job->blame == BLAME_TARGET ? "is" : "was", words_short_sha(pool, &job->broken_at),
        job->blame == BLAME_TARGET ? " after a fix" : "",
        job->blame == BLAME_TARGET ? "Failing" : "Failed", run->checkout.base, job->family,
        others ? pool_printf(pool, " and %d more", others) : "");
}

static const char *cancelled(Pool *pool, const Run *run)
{
    bool has_reason = text_is_set(run->cancel_reason);
    return pool_printf(pool, "Cancelled by %s; %s%s%s",
                       text_is_set(run->cancelled_by) ? run->cancelled_by : "a maintainer",
                       run_is_for(run) == RUN_FOR_PULL    ? "/retest starts it again"
                       : run_is_for(run) == RUN_FOR_QUEUE ? "a maintainer can queue it again"
                                                          : "the next commit is tested as usual",
                       has_reason ? ". Reason: " : "", has_reason ? run->cancel_reason : "");
}

static Status unsuccessful(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    bool failed = run->verdict == VERDICT_FAILED;
    const Job *job = failed ? first_failure(pool, run) : first_job(run, JOB_ERROR);
    Status status = { .state = failed ? STATE_FAILURE : STATE_ERROR };
    if (run->verdict == VERDICT_CANCELLED) {
        status.description = cancelled(pool, run);
    } else if (!job && verdict_missed_job(run)) {
        status.description =
            pool_printf(pool, "Not tested: a job left the configuration before it had passed: %s",
                        verdict_missed_job(run)->name);
    } else if (!job) {
        status.description =
            pool_printf(pool, "Not tested: no job is configured for %s; an admin must add one",
                        run->checkout.base);
    } else if (job_blames_target(job)) {
        status.url = link_job_url(report, job);
        status.description = broken_target(pool, run, job);
    } else if (list_size(job->axes)) {
        status.url = link_job_url(report, job);
        status.description = failed ? matrix_failures(report, run)
                                    : pool_printf(pool, "Not tested: %s: %s", job->family,
                                                  words_cause(pool, job_build(job), words_plain));
    } else {
        const char *cause = words_cause(pool, job_build(job), words_plain);
        status.url = link_job_url(report, job);
        status.description =
            failed ? pool_printf(pool, "%d of %s failed. %s: %s", run_count(run, JOB_FAILED),
                                 md_count(pool, run_count_configured(run), "job"), job->name, cause)
                   : pool_printf(pool, "Not tested: %s: %s", job->name, cause);
    }
    int shared = run_count_blaming_target(run);
    if (shared && job && !job_blames_target(job))
        status.description = pool_printf(pool, "%s. Also failing on %s: %s", status.description,
                                         run->checkout.base, md_count(pool, shared, "other job"));
    return status;
}

/* It names one job and counts none, so that further failures cost no writes. */
static Status failing(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    const Job *job = first_failure(pool, run);
    const char *words = job_blames_target(job)
                            ? pool_printf(pool, "%.30s fails on the target too", job->family)
                            : pool_printf(pool, "%.30s failed: %s", job->family,
                                          words_cause(pool, job_build(job), words_plain));
    return (Status){ .state = STATE_FAILURE,
                     .description = pool_printf(pool, "%s. %s", words, progress(report, run)),
                     .url = link_job_url(report, job) };
}

static Status status_of(const Report *report, const Run *run)
{
    if (is_red_early(run))
        return failing(report, run);
    if (run->verdict == VERDICT_NONE)
        return (Status){ .state = STATE_PENDING, .description = progress(report, run) };
    if (report->decision->is_stale)
        return (Status){ .state = STATE_PENDING,
                         .description = pool_printf(
                             report->pool, "The pass is stale; comment /retest or add the label %s",
                             report->repo->labels[LABEL_RETEST]) };
    if (run->verdict == VERDICT_PASSED)
        return (Status){ .state = STATE_SUCCESS, .description = passed(report, run) };
    return unsuccessful(report, run);
}

Status run_status(const Report *report, const Run *run)
{
    Status status = status_of(report, run);
    status.description = jobs_file_prefix(report->pool, &run->jobs_file, status.description);
    return status;
}
