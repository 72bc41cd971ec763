/* What /retest, /test and /cancel do, once the asker's right to them is settled. */
#include "bot/policy/pull/evaluation.h"
#include "bot/policy/run/plan.h"
#include "bot/policy/run/select.h"

void retest_want(Evaluation *eval, Retest retest, const char *asked_by)
{
    eval->pull->retest = eval->pull->retest == RETEST_ALL ? RETEST_ALL : retest;
    eval->pull->retest_by = asked_by;
    eval->pull->cancelled_jobs = NULL;
    run_cancel(eval->out->run, eval->now_ms);
}

CommandResult retest_ask(Evaluation *eval, Person asker, const char *argument)
{
    Run *run = eval->out->run;
    bool wants_all = g_ascii_strcasecmp(argument, "all") == 0;
    if (*argument && !wants_all)
        return RESULT_BAD_ARGUMENT;
    if (!gate_is_open(eval))
        return RESULT_NOT_INSPECTED;
    eval->out->resends = eval->retest_was_asked = true;
    if (!run)
        return RESULT_ACCEPTED; /* The first run is on its way, and will test everything. */
    if (wants_all || run->verdict != VERDICT_NONE) {
        retest_want(eval, wants_all ? RETEST_ALL : RETEST_UNPASSED, asker.login);
        return RESULT_ACCEPTED;
    }
    /* A new run would throw away the hours that the other builds have had. */
    CommandResult result = RESULT_UNDER_WAY;
    LIST_EACH (Job, job, run->jobs) {
        if (job_did_not_pass(job)) {
            run_restart_job(run, job);
            result = RESULT_ACCEPTED;
        } else if (job_left_unpassed(job)) {
            job->required = false;
            result = RESULT_ACCEPTED;
        }
    }
    return result;
}

/* By the configuration, since neither the job nor all that it needs may be in the run yet. */
static void restart_needs(Evaluation *eval, Run *run, const List *names)
{
    GHashTable *needed = select_with_needs(eval->pool, eval->repo, names);
    LIST_EACH (Job, job, run->jobs)
        if (g_hash_table_contains(needed, job->name) && job_did_not_pass(job))
            run_restart_job(run, job);
}

CommandResult retest_job(Evaluation *eval, const char *argument)
{
    Pull *pull = eval->pull;
    List *names = plan_names_for(eval->pool, eval->repo, pull->base, argument);
    if (!names->len && (eval->knows_jobs || gate_is_open(eval)))
        return RESULT_NO_SUCH_JOB;
    if (!gate_is_open(eval))
        return RESULT_NOT_INSPECTED;

    /* On a draft, the others are in the run too, and held. */
    GHashTable *unheld = eval->out->hold == HOLD_DRAFT
                             ? select_with_needs(eval->pool, eval->repo, pull->requested)
                             : NULL;
    GHashTable *named = pool_table(eval->pool); /* Each name, and its Job if the run has one. */
    LIST_EACH (char, name, names)
        g_hash_table_insert(named, name, NULL);
    List *requested = pool_list(eval->pool);
    LIST_EACH (const char, name, pull->requested)
        if (!g_hash_table_contains(named, name))
            list_add(requested, name);
    g_ptr_array_extend(requested, names, NULL, NULL);
    pull->requested = requested;

    Run *run = eval->out->run;
    if (!run)
        return RESULT_ACCEPTED;
    LIST_EACH (Job, job, run->jobs)
        if (g_hash_table_contains(named, job->name))
            g_hash_table_insert(named, (char *)job->name, job);
    CommandResult result = RESULT_UNDER_WAY;
    LIST_EACH (const char, name, names) {
        Job *job = g_hash_table_lookup(named, name);
        bool was_held =
            job && job->state == JOB_WAITING && unheld && !g_hash_table_contains(unheld, name);
        if (job && !job_is_settled(job) && !was_held)
            continue;
        if (job && !was_held)
            run_restart_job(run, job);
        result = RESULT_ACCEPTED;
    }
    if (result == RESULT_ACCEPTED)
        restart_needs(eval, run, names);
    return result;
}

CommandResult retest_cancel(Evaluation *eval, Person asker)
{
    Run *run = eval->out->run;
    if (!run || (run->ended_ms && eval->pull->retest == RETEST_NONE))
        return RESULT_NOTHING_RUNNING;
    eval->pull->retest = RETEST_NONE;
    eval->pull->retest_jobs = NULL;
    run->cancelled_by = asker.login;
    run->cancel_reason = NULL;
    run_cancel(run, eval->now_ms);
    return RESULT_ACCEPTED;
}
