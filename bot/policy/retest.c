/* What /retest, /test and /cancel do, once the asker's right to them is settled. */
#include "bot/policy/pass.h"
#include "bot/policy/plan.h"

static bool did_not_pass(const Job *job)
{
    return job->state == JOB_FAILED || job->state == JOB_ERROR || job->state == JOB_CANCELLED;
}

void retest_want(Pass *pass, Reason reason, const char *asked_by)
{
    pass->pull->retest = pass->pull->retest == REASON_RETEST_ALL ? REASON_RETEST_ALL : reason;
    pass->pull->retest_by = asked_by;
    advance_cancel(pass, pass->out->run);
}

Ruling retest_ask(Pass *pass, Person asker, const char *argument)
{
    Run *run = pass->out->run;
    bool wants_all = g_ascii_strcasecmp(argument, "all") == 0;
    if (*argument && !wants_all)
        return RULING_BAD_ARGUMENT;
    if (!gate_is_open(pass))
        return RULING_NOT_INSPECTED;
    if (!run)
        return RULING_ACCEPTED; /* The first run is on its way, and will test everything. */
    if (wants_all || run->verdict != VERDICT_NONE) {
        retest_want(pass, wants_all ? REASON_RETEST_ALL : REASON_RETEST, asker.login);
        return RULING_ACCEPTED;
    }
    /* A new run would throw away the hours that the other builds have had. */
    Ruling ruling = RULING_UNDER_WAY;
    LIST_EACH (Job, job, run->jobs) {
        if (did_not_pass(job)) {
            advance_restart(run, job);
            ruling = RULING_ACCEPTED;
        }
    }
    return ruling;
}

/* Returns whether it was not under way already. */
static bool restart_with_needs(Run *run, Job *job)
{
    if (!job_is_settled(job))
        return false;
    advance_restart(run, job);
    LIST_EACH (const char, name, job->needs) {
        Job *need = run_job(run, name);
        if (need && need->state != JOB_PASSED)
            restart_with_needs(run, need);
    }
    return true;
}

Ruling retest_job(Pass *pass, const char *argument)
{
    Pull *pull = pass->pull;
    List *names = plan_names_for(pass->pool, pass->repo, pull->base, argument);
    if (!names->len)
        return RULING_NO_SUCH_JOB;
    if (!gate_is_open(pass))
        return RULING_NOT_INSPECTED;

    List *requested = pool_list(pass->pool);
    LIST_EACH (const char, name, pull->requested)
        if (!list_has(names, name))
            list_add(requested, name);
    g_ptr_array_extend(requested, names, NULL, NULL);
    pull->requested = requested;

    Ruling ruling = RULING_UNDER_WAY;
    LIST_EACH (const char, name, names) {
        Job *job = pass->out->run ? run_job(pass->out->run, name) : NULL;
        if (!job || restart_with_needs(pass->out->run, job))
            ruling = RULING_ACCEPTED;
    }
    return ruling;
}

Ruling retest_cancel(Pass *pass, Person asker)
{
    Run *run = pass->out->run;
    if (!run || (run->ended_ms && pass->pull->retest == REASON_NEW_HEAD))
        return RULING_NOTHING_RUNNING;
    pass->pull->retest = REASON_NEW_HEAD;
    run->cancelled_by = asker.login;
    advance_cancel(pass, run);
    return RULING_ACCEPTED;
}
