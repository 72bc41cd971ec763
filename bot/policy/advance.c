/* Moves a run along: which builds it wants, where each job stands, and the verdict. */
#include "bot/policy/build.h"
#include "bot/policy/pass.h"
#include "bot/policy/plan.h"

/* An error is retried after this many of the server's polls. */
static const int retry_after_polls[] = { 5, 30 };

static void set_state(Job *job, JobState state)
{
    job->changed |= job->state != state;
    job->state = state;
}

static void want_build(Pass *pass, Job *job, int64_t at_ms)
{
    Build build = {
        .repo = job->repo,
        .number = job->number,
        .run = job->run,
        .job = job->job,
        .attempt = (int)job->builds->len + 1,
        .server = job->server,
        .path = job->path,
        .head = pass->out->run->head,
        .queue_timeout_ms = job->queue_timeout_ms,
        .timeout_ms = job->timeout_ms,
        .wanted_ms = at_ms,
        .changed = true,
    };
    list_add(job->builds, POOL_COPY(pass->pool, &build));
}

static void stop_job(Job *job, JobState state)
{
    Build *build = list_last(job->builds);
    if (build && !build_is_settled(build)) {
        build->wish = WISH_STOP;
        build->changed = true;
    }
    set_state(job, state);
}

/* A job keeps the definition that it started with, unless that has led nowhere. */
static void replan_job(Pass *pass, Job *job, const Job *planned)
{
    job->changed |= job->required != planned->required;
    job->required = planned->required;

    bool redefined = !text_equal(job->definition, planned->definition);
    if (job->state == JOB_DROPPED || (redefined && job->state == JOB_ERROR)) {
        Job fresh = *planned;
        fresh.job = job->job;
        fresh.builds = job->builds;
        fresh.changed = true;
        *job = fresh;
        if (job->builds->len)
            want_build(pass, job, pass->now_ms);
    }
}

static void replan(Pass *pass, Run *run)
{
    List *plan = plan_jobs(pass->pool, pass->config, pass->repo, run);
    GHashTable *unmet = pool_table(pass->pool);
    LIST_EACH (Job, planned, plan)
        g_hash_table_insert(unmet, (char *)planned->name, planned);

    LIST_EACH (Job, job, run->jobs) {
        const Job *planned = g_hash_table_lookup(unmet, job->name);
        g_hash_table_remove(unmet, job->name);
        if (planned) {
            replan_job(pass, job, planned);
        } else {
            job->required = false;
            stop_job(job, JOB_DROPPED);
        }
    }
    LIST_EACH (Job, planned, plan) {
        if (!g_hash_table_contains(unmet, planned->name))
            continue;
        planned->job = (int)run->jobs->len;
        planned->changed = true;
        list_add(run->jobs, planned);
    }
}

static int count_verdicts(const Job *job, Verdict verdict)
{
    int count = 0;
    LIST_EACH (const Build, build, job->builds)
        count += build->verdict == verdict;
    return count;
}

static void retry_if_due(Pass *pass, Job *job, const Build *last)
{
    const ServerConfig *server = config_server(pass->config, job->server);
    int errors = count_verdicts(job, VERDICT_ERROR);
    if (server && last->verdict == VERDICT_ERROR && cause_may_pass(last->cause) && errors > 0 &&
        errors <= (int)G_N_ELEMENTS(retry_after_polls))
        want_build(pass, job, last->ended_ms + retry_after_polls[errors - 1] * server->poll_ms);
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

static void advance_job(Pass *pass, Job *job)
{
    if (job_is_settled(job))
        return;
    if (!job->builds->len)
        want_build(pass, job, pass->now_ms);
    retry_if_due(pass, job, list_last(job->builds));
    set_state(job, state_after(list_last(job->builds)));
}

/* Passed means that every required job passed. Nothing else is a pass. */
static Verdict verdict_of(const Run *run)
{
    int required = 0, passed = 0, failed = 0;
    LIST_EACH (const Job, job, run->jobs) {
        if (!job->required)
            continue;
        if (!job_is_settled(job))
            return VERDICT_NONE;
        required++;
        passed += job->state == JOB_PASSED;
        failed += job->state == JOB_FAILED;
    }
    if (failed)
        return VERDICT_FAILED;
    return required && passed == required ? VERDICT_PASSED : VERDICT_ERROR;
}

static bool all_settled(const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (!job_is_settled(job))
            return false;
    return true;
}

void advance_run(Pass *pass)
{
    Run *run = pass->out->run;
    replan(pass, run);
    LIST_EACH (Job, job, run->jobs)
        advance_job(pass, job);

    Verdict verdict = verdict_of(run);
    pass->verdict_is_new = verdict != VERDICT_NONE && verdict != run->verdict;
    run->verdict = verdict;
    run->ended_ms = all_settled(run) ? run->ended_ms ?: pass->now_ms : 0;
}

void advance_end_run(Pass *pass, Ending ending)
{
    Run *run = pass->out->run;
    if (!run)
        return;
    LIST_EACH (Job, job, run->jobs) {
        const Build *last = list_last(job->builds);
        if (!job_is_settled(job))
            stop_job(job, last && last->verdict ? state_after(last) : JOB_CANCELLED);
    }
    if (run->verdict == VERDICT_NONE)
        run->verdict = VERDICT_CANCELLED;
    run->ending = ending;
    run->ended_ms = run->ended_ms ?: pass->now_ms;
    pass->out->ended = run;
    pass->out->run = NULL;
    pass->pull->run = 0;
}
