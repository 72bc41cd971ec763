/* Moves a run's jobs along: which builds they want, and where each stands. */
#include "base/text.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/decide.h"
#include "bot/policy/run/select.h"

/* An error is retried after this many of the server's polls. */
static const int retry_after_polls[] = { 5, 30 };

typedef struct {
    Pool *pool;
    const Run *run;
    const RunContext *context;
    GHashTable *jobs;     /* By name. */
    GHashTable *advanced; /* The names of those that have had their turn. */
    GHashTable *unheld;   /* On a draft: the names of those that /test has asked for. */
    bool may_fail_fast;   /* A log that is awaited may cancel the run. */
} Advancing;

static void want_build(const Advancing *advancing, Job *job, int64_t at_ms)
{
    Build build = {
        .repo = job->repo,
        .subject = job->subject,
        .run = job->run,
        .job = job->job,
        .attempt = (int)job->builds->len + 1,
        .name = job->name,
        .family = job->family,
        .failed_last = job_has_failed(job) || list_has(advancing->context->failed_last, job->name),
        .kind = job->kind,
        .server = job->server,
        .path = job->path,
        .head = advancing->run->head,
        .merged = advancing->run->checkout.merged,
        .base = advancing->run->checkout.base,
        .queue_timeout_ms = job->queue_timeout_ms,
        .timeout_ms = job->timeout_ms,
        .wanted_ms = at_ms,
        .log_lines = advancing->context->repo->report.log_lines,
        .cache_stats = advancing->context->repo->report.cache_stats,
        .repeats_all = advancing->run->reason == REASON_RETEST_ALL && !job->builds->len,
    };
    list_add(job->builds, POOL_COPY(advancing->pool, &build));
}

void advance_stop_job(Job *job, JobState state)
{
    Build *build = job_build(job);
    if (build && !build_is_settled(build)) {
        build->wish = WISH_STOP;
    }
    job->state = state;
}

void run_restart_job(Run *run, Job *job)
{
    job->failed_on_other_tree =
        !job_has_failed_on_its_tree(job) ||
        (job_tests_merge(job) && !sha_equal(&job->target, &run->checkout.target));
    job->blame = BLAME_UNJUDGED;
    job->is_cut_short = false;
    job->earlier_builds = (int)job->builds->len;
    job->state = JOB_WAITING;
    job->target = run->checkout.target;
    job->carried_from = job->carried_pull = 0;
    if (run->ended_ms)
        run->active_ms = run->ended_ms = 0;
    if (job->required)
        run->verdict = VERDICT_NONE;
}

static int count_verdicts(const Job *job, Verdict verdict)
{
    int count = 0;
    LIST_EACH (const Build, build, job->builds)
        count += build->attempt > job->earlier_builds && build->verdict == verdict;
    return count;
}

static void retry_if_due(const Advancing *advancing, Job *job, const Build *last)
{
    const ServerConfig *server = config_server(advancing->context->config, job->server);
    int errors = count_verdicts(job, VERDICT_ERROR);
    if (!server && kind_traits(job->kind)->on_jenkins)
        return;
    int64_t poll_ms = server ? server->poll_ms : workflow_poll_ms(advancing->context->config);
    if (last->verdict == VERDICT_FAILED && count_verdicts(job, VERDICT_FAILED) <= job->retries)
        want_build(advancing, job, advancing->context->now_ms);
    if (last->verdict == VERDICT_ERROR && cause_is_transient(last->cause) && errors > 0 &&
        errors <= (int)G_N_ELEMENTS(retry_after_polls))
        want_build(advancing, job, last->ended_ms + retry_after_polls[errors - 1] * poll_ms);
}

static JobState state_after(const Build *build)
{
    static const JobState by_verdict[] = {
        [VERDICT_PASSED] = JOB_PASSED,
        [VERDICT_FAILED] = JOB_FAILED,
        [VERDICT_ERROR] = JOB_ERROR,
        [VERDICT_CANCELLED] = JOB_CANCELLED,
    };
    if (build->verdict != VERDICT_NONE)
        return by_verdict[build->verdict];
    if (build->state == BUILD_RUNNING)
        return build->wait == WAIT_AGENT ? JOB_QUEUED : JOB_RUNNING;
    return build->state == BUILD_WANTED ? JOB_WAITING : JOB_QUEUED;
}

static void advance_job(Advancing *advancing, Job *job);

/* JOB_PASSED if the job may start, else the state that its needs leave it in. */
static JobState state_of_needs(Advancing *advancing, Job *job)
{
    JobState state = JOB_PASSED;
    job->blocked_by_failure = false;
    LIST_EACH (const char, name, job->needs) {
        Job *need = g_hash_table_lookup(advancing->jobs, name);
        advance_job(advancing, need);
        job->blocked_by_failure |= need->state == JOB_FAILED || need->blocked_by_failure;
        if (job_is_settled(need) && need->state != JOB_PASSED)
            state = JOB_BLOCKED;
        else if (!job_is_settled(need) && state == JOB_PASSED)
            state = JOB_WAITING;
    }
    return state;
}

static void heed_hold(const Advancing *advancing, Build *build)
{
    bool is_held = advancing->context->hold != HOLD_NONE && build->state == BUILD_WANTED &&
                   !(advancing->unheld && g_hash_table_contains(advancing->unheld, build->name));
    build->wish = is_held ? WISH_HOLD : WISH_GO;
}

/* How long a job waits for the log that tells whose fault its failure is. After that it has failed,
 * until the log says otherwise. Builds that `fail_fast` stops are lost, so there it waits longer.
 */
static int64_t log_wait_ends_ms(const Build *build)
{
    return build->ended_ms + (build->fails_fast ? 60 : 10) * SECOND_MS;
}

static bool waits_for_log(const Advancing *advancing, const Build *build)
{
    return build_may_be_machines_fault(build) && build_is_unexplained(build) &&
           advancing->context->now_ms < log_wait_ends_ms(build);
}

/* The log has come after the wait for it, and has turned the failure into an error. */
static void take_failure_back(const Run *run, Job *job)
{
    bool is_wanted = !job->carried_from && !job->is_cut_short && !text_is_set(run->cancelled_by);
    job->state = is_wanted ? JOB_RUNNING : JOB_ERROR;
}

static void advance_job(Advancing *advancing, Job *job)
{
    if (job->state == JOB_FAILED && job_build(job)->verdict == VERDICT_ERROR)
        take_failure_back(advancing->run, job);
    /* A blocked job is worked out anew each time, since what blocks it may be started again. */
    if (!g_hash_table_add(advancing->advanced, (char *)job->name) ||
        (job_is_settled(job) && job->state != JOB_BLOCKED))
        return;
    if (!job_build(job)) {
        JobState state = state_of_needs(advancing, job);
        if (state != JOB_PASSED) {
            job->state = state;
            return;
        }
        want_build(advancing, job, advancing->context->now_ms);
    }
    if (waits_for_log(advancing, job_build(job))) {
        job->state = JOB_RUNNING;
        advancing->may_fail_fast |= job_build(job)->fails_fast;
        return;
    }
    retry_if_due(advancing, job, job_build(job));
    heed_hold(advancing, job_build(job));
    job_build(job)->runner = job->runner;
    job_build(job)->fails_fast = fail_fast_is_on(advancing->context->repo, advancing->run) &&
                                 job->required &&
                                 count_verdicts(job, VERDICT_FAILED) >= job->retries;
    job->state = state_after(job_build(job));
}

void advance_jobs(Pool *pool, Run *run, const RunContext *context)
{
    Advancing advancing = { pool, run, context, run_jobs_by_name(pool, run->jobs),
                            pool_table(pool) };
    if (context->hold == HOLD_DRAFT)
        advancing.unheld = select_with_needs(pool, context->repo, context->requested);
    LIST_EACH (Job, job, run->jobs)
        advance_job(&advancing, job);
    LIST_EACH (Job, job, advancing.may_fail_fast ? run->jobs : NULL)
        if (job->state == JOB_WAITING && job_build(job))
            job_build(job)->wish = WISH_HOLD;
}

int64_t run_log_wait_ends_ms(const Run *run)
{
    int64_t ends_ms = INT64_MAX;
    LIST_EACH (const Job, job, run->jobs)
        if (job_awaits_log(job))
            ends_ms = MIN(ends_ms, log_wait_ends_ms(job_build(job)));
    return ends_ms == INT64_MAX ? 0 : ends_ms;
}

void run_hold_builds(Run *run)
{
    LIST_EACH (Job, job, run ? run->jobs : NULL) {
        Build *build = job_build(job);
        if (build && build->state == BUILD_WANTED && build->wish == WISH_GO)
            build->wish = WISH_HOLD;
    }
}

void run_cancel_job(Job *job)
{
    const Build *last = job_build(job);
    advance_stop_job(job, last && last->verdict ? state_after(last) : JOB_CANCELLED);
}

void run_cancel(Run *run, int64_t now_ms)
{
    LIST_EACH (Job, job, run->jobs)
        if (!job_is_settled(job))
            run_cancel_job(job);
    if (run->verdict == VERDICT_NONE)
        run->verdict = VERDICT_CANCELLED;
    run->ended_ms = run->ended_ms ?: now_ms;
}
