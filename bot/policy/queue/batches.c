/* A queue has a run for each tree that it is interested in. The run keeps that tree's results, and
 * gains and loses builds as the planner wants them. */
#include "bot/policy/queue/evaluation.h"
#include "bot/policy/run/plan.h"
#include "bot/policy/run/select.h"

static void end_run(const QueueEvaluation *eval, Run *run)
{
    run_cancel(run, eval->context.now_ms);
    run->ending = ENDING_DEQUEUED;
}

static bool is_stacked(const QueueEvaluation *eval, const QueueEntry *stored)
{
    LIST_EACH (const QueueEntry, entry, eval->out->entries)
        if (entry->ticket == stored->ticket && sha_equal(&entry->head, &stored->head))
            return entry->place && !sha_is_set(&entry->set_aside_on);
    return false;
}

static bool holds(const Run *run, int number)
{
    LIST_EACH (const Change, change, run->checkout.changes)
        if (change->number == number)
            return true;
    return false;
}

bool batches_have_failed_with(const QueueEvaluation *eval, int number)
{
    LIST_EACH (const Run, run, eval->out->runs)
        LIST_EACH (const Job, job, !run->ending && holds(run, number) ? run->jobs : NULL)
            if (job_has_failed(job))
                return true;
    return false;
}

/* This does not wait for a new stack, so that nothing more is started for a head that has left. */
bool batches_drop_departed(QueueEvaluation *eval)
{
    bool was_to_land = false;
    LIST_EACH (const QueueEntry, stored, eval->in->entries) {
        if (stored->state == ENTRY_LANDING || stored->is_merged || is_stacked(eval, stored))
            continue;
        was_to_land |= stored->state == ENTRY_PASSED;
        LIST_EACH (Run, run, eval->out->runs)
            if (!run->ending && holds(run, stored->number))
                end_run(eval, run);
    }
    return was_to_land;
}

static bool is_of(const Run *run, const Prefix *prefix)
{
    return !run->ending && sha_equal(&run->checkout.tree, &prefix->layer->tree);
}

void batches_drop_outdated(QueueEvaluation *eval)
{
    LIST_EACH (Run, run, eval->out->runs) {
        bool is_prefix = false;
        LIST_EACH (const Prefix, prefix, eval->prefixes)
            is_prefix |= is_of(run, prefix);
        if (!is_prefix && !run->ending)
            end_run(eval, run);
    }
}

Run *batches_find(const QueueEvaluation *eval, int prefix)
{
    LIST_EACH (Run, run, eval->out->runs)
        if (is_of(run, list_at(eval->prefixes, prefix)))
            return run;
    return NULL;
}

/* Its jobs are those that it has, and `more`. */
static RunContext context_of(const QueueEvaluation *eval, const Run *run, const List *more)
{
    RunContext context = eval->context;
    List *names = pool_list(eval->pool);
    GHashTable *present = pool_table(eval->pool);
    LIST_EACH (const Job, job, run->jobs)
        if (job->state != JOB_DROPPED && g_hash_table_add(present, (char *)job->name))
            list_add(names, job->name);
    LIST_EACH (const char, name, more)
        if (g_hash_table_add(present, (char *)name))
            list_add(names, name);
    context.requested = names;
    return context;
}

static void cut_short(Job *job)
{
    advance_stop_job(job, JOB_CANCELLED);
    job->is_cut_short = true;
}

static bool has_passed_with(const QueueEvaluation *eval, int number, const char *name)
{
    LIST_EACH (const Run, run, eval->out->runs) {
        const Job *job = !run->ending && holds(run, number) ? run_job(run, name) : NULL;
        if (job && job_build(job) && job_build(job)->verdict == VERDICT_PASSED)
            return true;
    }
    return false;
}

/* A change of the admin's must not merge what a job has yet to pass. A new version of the jobs
 * file may, since that is a reviewed change to the target. */
static void eject_those_that_owe(QueueEvaluation *eval, const Run *run, const char *job)
{
    if (!eval->tip || !sha_equal(&run->jobs_file.version, &eval->tip->jobs_file.version))
        return;
    LIST_EACH (QueueEntry, entry, eval->stacked) {
        if (entry_is_ejected(entry) || !holds(run, entry->number) ||
            has_passed_with(eval, entry->number, job))
            continue;
        entries_eject(eval, entry, ENTRY_UNTESTED);
        entry->job = job;
    }
}

/* A result is a fact about a job's definition, so it goes when that changes. */
static void drop_redefined(QueueEvaluation *eval, Run *run)
{
    RunContext context = context_of(eval, run, NULL);
    Plan plan = plan_jobs(eval->pool, context.config, context.repo, run, context.requested);
    GHashTable *planned = run_jobs_by_name(eval->pool, plan.jobs);
    LIST_EACH (Job, job, run->jobs) {
        const Job *now = g_hash_table_lookup(planned, job->name);
        if (job->state != JOB_DROPPED && !(now && text_equal(now->definition, job->definition))) {
            if (!now)
                eject_those_that_owe(eval, run, job->name);
            advance_stop_job(job, JOB_DROPPED);
            run->planned_for = NULL;
        }
        job->required &= job->state != JOB_DROPPED;
    }
}

void batches_advance(QueueEvaluation *eval)
{
    LIST_EACH (Run, run, eval->out->runs) {
        if (run->ending)
            continue;
        drop_redefined(eval, run);
        LIST_EACH (Job, job, run->jobs) /* An admin's cancel marks only the build. */
            if (!job_is_settled(job) && job_build(job) && job_build(job)->wish == WISH_STOP)
                cut_short(job);
        /* A plan could bring a dropped job back, which only the planner may do. */
        advance_jobs(eval->pool, run, &eval->context);
        run_conclude(run, eval->context.now_ms);
        decision_wake_at(eval->out, run_log_wait_ends_ms(run));
    }
}

/* A batch of one is sent as its own run was. Jobs can fetch any other only from a branch. */
static bool choose_source(QueueEvaluation *eval, Run *run, int number)
{
    const Prefix *prefix = list_at(eval->prefixes, number);
    if (number == 1) {
        const Run *own = prefix->entry->member->run;
        run->head = own->head;
        run->source_repo = own->source_repo;
        run->source_branch = own->source_branch;
        return true;
    }
    run->head = prefix->layer->merged;
    run->source_repo = run->target_repo;
    run->source_branch =
        number ? pool_printf(eval->pool, "%s%s", queue_branch_prefix(eval->pool, run->subject),
                             run->head.hex)
               : run->checkout.base;
    /* While a task is due, one that it has replaced may have deleted the branch. */
    bool is_there =
        !number || (prefix->layer->is_pushed && eval->in->git && !eval->in->git->due_at);
    if (!is_there)
        list_add(eval->to_push, prefix->layer->merged.hex);
    return is_there;
}

/* NULL if it has to wait. */
static Run *start_run(QueueEvaluation *eval, int number)
{
    Pool *pool = eval->pool;
    Queue *queue = eval->queue;
    const Layer *layer = ((Prefix *)list_at(eval->prefixes, number))->layer;
    Run run = {
        .repo = queue->repo,
        .subject = queue->subject,
        .run = queue->runs + 1,
        .checkout = { queue->name, eval->tip->merged, layer->merged, layer->tree },
        .reason = REASON_QUEUE,
        .target_repo = eval->in->repo->full_name,
        .support =
            decision_support_tips(pool, eval->out, eval->in, eval->context.repo, queue->name),
        .jobs_file = eval->tip->jobs_file,
        .created_ms = eval->context.now_ms,
    };
    if (!choose_source(eval, &run, number) || !run.support)
        return NULL;
    List *members = pool_list(pool);
    for (int prefix = 1; prefix <= number; prefix++)
        list_add(members, ((Prefix *)list_at(eval->prefixes, prefix))->entry->member);
    stack_fill_run(pool, &run, members);
    queue->runs++;
    list_add(eval->out->runs, POOL_COPY(pool, &run));
    return list_last(eval->out->runs);
}

static bool wants_another_build(const QueueEvaluation *eval, const Job *job, GHashTable *asked)
{
    const RunContext *context = &eval->context;
    if (job->state == JOB_PASSED) /* If the planner asks for it, the pass is too old. */
        return g_hash_table_contains(asked, job->name);
    if (job->state == JOB_ERROR) {
        int64_t retry_ms = queue_error_retry_ms(context->config, job);
        if (context->now_ms < retry_ms)
            decision_wake_at(eval->out, retry_ms);
        return context->now_ms >= retry_ms;
    }
    return job->state == JOB_FAILED || job->state == JOB_CANCELLED;
}

/* Returns whether it took any, which is news to the planner. */
static bool reuse_passes(QueueEvaluation *eval, Run *run, const RunContext *context)
{
    int passed = run_count(run, JOB_PASSED);
    const Fact *runs = decision_ask(eval->pool, eval->out, eval->in,
                                    (Question){ ASK_RUNS_OF_TREE, .name = run->checkout.tree.hex });
    run_reuse_passes(eval->pool, runs ? runs->list : NULL, run, context);
    return run_count(run, JOB_PASSED) > passed;
}

void batches_want(QueueEvaluation *eval, int prefix, const List *names)
{
    Pool *pool = eval->pool;
    Run *run = batches_find(eval, prefix);
    /* The run that has made the tip names a pull request whose branch may be gone by now. */
    if (run && !prefix && list_size(names) && list_size(run->checkout.changes))
        end_run(eval, g_steal_pointer(&run));
    if (!run && list_size(names))
        run = start_run(eval, prefix);
    if (!run)
        return;
    GHashTable *asked = list_as_set(pool, names);
    GHashTable *wanted = select_with_needs(pool, eval->context.repo, names);
    LIST_EACH (Job, job, run->jobs)
        if (g_hash_table_contains(wanted, job->name) && wants_another_build(eval, job, asked))
            run_restart_job(run, job);

    RunContext context = context_of(eval, run, names);
    guint count = run->jobs->len;
    run_plan(pool, run, &context);
    if (run->jobs->len > count && reuse_passes(eval, run, &context))
        decision_wake_at(eval->out, context.now_ms);
    LIST_EACH (Job, job, run->jobs)
        if (!g_hash_table_contains(wanted, job->name) &&
            (!job_is_settled(job) || job->state == JOB_BLOCKED))
            cut_short(job);
    advance_jobs(pool, run, &context);
    run_conclude(run, context.now_ms);
}
