/* A queue plans only on a stack that is of its present members and, as far as it knows, of the
 * present tip. Otherwise it asks for one, and lets the builds that are under way go on.
 *
 * It keeps no state of a landing. The first in line is merged, the rest are stacked on the new tip,
 * and if that gives the trees that have passed, the next one lands. If not, they are tested anew.
 */
#include "bot/policy/control.h"
#include "bot/policy/jobs_file.h"
#include "bot/policy/queue/evaluation.h"

enum {
    PUSH_FAILURES_BEFORE_NARROWING = 4,
};

static List *stacked_heads(const QueueEvaluation *eval)
{
    List *members = pool_list(eval->pool);
    LIST_EACH (const QueueEntry, entry, eval->stacked)
        list_add(members, entry->member);
    return stack_heads(eval->pool, members);
}

/* The bot has called for a merge onto this tip, which git may not show yet. */
static bool tip_is_doubtful(const QueueEvaluation *eval)
{
    return eval->in->overtaken_ms && eval->tip->asked_ms < eval->in->overtaken_ms + MERGE_LAG_MS;
}

/* The API only says when to fetch. What git has is what the jobs will get. */
static void watch_tip(QueueEvaluation *eval)
{
    Queue *queue = eval->queue;
    const Sha *before = &eval->in->queue->watched_tip;
    Question question = { ASK_BRANCH_TIP, .repo = eval->in->repo->full_name, .name = queue->name };
    const Fact *tip = decision_ask(eval->pool, eval->out, eval->in, question);
    queue->watched_tip = tip ? tip->sha : *before;
    eval->wants_fetch = tip && eval->tip && !sha_equal(&tip->sha, &eval->tip->merged);
    if (eval->wants_fetch && !sha_equal(&tip->sha, before))
        queue->fetch_after_ms = eval->context.now_ms;
    decision_echo_hint(eval->out, queue->hinted_ms, eval->context.now_ms);
}

static bool stack_is_old(const QueueEvaluation *eval)
{
    return eval->tip &&
           (eval->tip->asked_ms < eval->queue->fetch_after_ms ||
            !jobs_file_fresh_config(eval->in, eval->context.repo, &eval->tip->jobs_file));
}

static void check_landing(QueueEvaluation *eval)
{
    Queue *queue = eval->queue;
    if (!sha_is_set(&queue->landing_on) || sha_equal(&queue->landing_on, &eval->tip->merged))
        return;
    queue->was_upset = !sha_equal(&queue->landing_tree, &eval->tip->tree);
    queue->landing_on = queue->landing_tree = (Sha){ 0 };
}

/* Hours may have passed since git was asked, and GitHub's API can lag. */
static void give_turn(QueueEvaluation *eval)
{
    Queue *queue = eval->queue;
    const Prefix *first = list_at(eval->prefixes, 1);
    if (!queue->is_landing)
        queue->fetch_after_ms = eval->context.now_ms;
    queue->is_landing = true;
    if (stack_is_old(eval))
        return;
    first->entry->state = ENTRY_LANDING;
    first->entry->onto = queue->landing_on = eval->tip->merged;
    first->entry->fetched_ms = eval->tip->asked_ms;
    queue->landing_tree = first->layer->tree;
    queue->was_upset = false;
}

/* Its comment shows the tests and the log. */
static bool is_explained(QueueEvaluation *eval, const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (decision_awaits_explanation(eval->out, job, eval->context.now_ms))
            return false;
    return true;
}

static const char *job_name(const List *jobs, int column)
{
    return ((const JobConfig *)list_at(jobs, column))->name;
}

static void eject(QueueEvaluation *eval, Probe probe, const List *jobs)
{
    const Run *run = batches_find(eval, probe.prefix);
    QueueEntry *entry = ((Prefix *)list_at(eval->prefixes, probe.prefix))->entry;
    if (!is_explained(eval, run))
        return;
    entries_eject(eval, entry, ENTRY_FAILED);
    entry->run = run->run;
    entry->job = job_name(jobs, probe.job);
}

/* With no `job`, it is for want of a jobs file. */
static void set_aside(QueueEvaluation *eval, QueueEntry *entry, const char *job)
{
    entry->set_aside_on = eval->tip->tree;
    entry->state = ENTRY_BLOCKED;
    entry->job = job;
    entry->batch = entry->run = 0;
    entry->ends_batch = entry->is_under_test = false;
}

/* Returns whether there were any. One that mends the file goes ahead of them. */
static bool set_aside_without_jobs_file(QueueEvaluation *eval)
{
    bool were_any = false;
    LIST_EACH (QueueEntry, entry, eval->stacked) {
        if (jobs_file_suffices(eval->context.repo, entry->member->run->changed))
            continue;
        set_aside(eval, entry, NULL);
        were_any = true;
    }
    return were_any;
}

/* Prefixes with one tree share a run, so that is given the builds of them all at once. */
static void want_builds(QueueEvaluation *eval, const QueuePlan *plan, const List *jobs)
{
    GHashTable *by_tree = pool_table(eval->pool);
    LIST_EACH (const Prefix, prefix, eval->prefixes)
        g_hash_table_insert(by_tree, (char *)prefix->layer->tree.hex, pool_list(eval->pool));
    LIST_EACH (const Probe, probe, plan->wanted) {
        const Prefix *prefix = list_at(eval->prefixes, probe->prefix);
        list_add(g_hash_table_lookup(by_tree, prefix->layer->tree.hex), job_name(jobs, probe->job));
    }
    for (guint number = 0; number < eval->prefixes->len; number++) {
        const char *tree = ((Prefix *)list_at(eval->prefixes, number))->layer->tree.hex;
        const List *names = g_hash_table_lookup(by_tree, tree);
        if (g_hash_table_remove(by_tree, tree))
            batches_want(eval, (int)number, names);
    }
}

static void plan(QueueEvaluation *eval)
{
    check_landing(eval);
    if (set_aside_without_jobs_file(eval))
        return;
    bool is_whole = entries_meet_stack(eval);
    batches_drop_outdated(eval);
    if (!is_whole)
        return;
    List *jobs = NULL;
    Board board = board_of(eval, &jobs);
    QueuePlan plan = queue_plan(eval->pool, &board);
    const char *failing_job = plan.doomed ? job_name(jobs, plan.failing_job) : NULL;
    if (plan.ejects.prefix) {
        eject(eval, plan.ejects, jobs);
    } else if (plan.sets_aside) {
        set_aside(eval, ((Prefix *)list_at(eval->prefixes, 1))->entry, failing_job);
    } else {
        want_builds(eval, &plan, jobs);
        entries_follow_plan(eval, &plan, failing_job);
        if (plan.lands)
            give_turn(eval);
        else
            eval->queue->is_landing = false;
    }
}

static List *merges_to_keep(const QueueEvaluation *eval)
{
    const char *prefix = queue_branch_prefix(eval->pool, eval->queue->subject);
    List *merges = eval->to_push;
    LIST_EACH (const Run, run, eval->out->runs)
        if (!run->ending && g_str_has_prefix(run->source_branch, prefix) &&
            !list_has(merges, run->head.hex))
            list_add(merges, run->head.hex);
    list_sort_strings(merges);
    return merges;
}

/* A batch of one needs no branch, so a queue that cannot push can still go on. */
static void note_failed_push(QueueEvaluation *eval, const GitTask *done)
{
    Queue *queue = eval->queue;
    bool is_building = false;
    LIST_EACH (const Run, run, eval->out->runs)
        is_building |= !run->ended_ms;
    if (++queue->push_failures < PUSH_FAILURES_BEFORE_NARROWING || is_building)
        return;
    queue->push_failures = 0;
    queue->narrowed_on = eval->tip->merged;
    queue->push_error = done->error;
}

static void steer_git(QueueEvaluation *eval)
{
    Queue *queue = eval->queue;
    Pool *pool = eval->pool;
    const GitTask *old = eval->in->git;
    int64_t now_ms = eval->context.now_ms;
    bool is_empty = eval->out->queue_stage == QUEUE_EMPTY, lacks_branch = eval->to_push->len > 0;
    GitTask task = { .branch = is_empty ? "" : queue->name,
                     .heads = stacked_heads(eval),
                     .squashes = eval->context.repo->merge.method != METHOD_MERGE,
                     .to_push = merges_to_keep(eval) };
    bool is_asked = old && stack_is_asked(old, task.heads) &&
                    text_equal(old->branch, task.branch) && old->squashes == task.squashes;
    if (is_asked && old->due_at)
        return;
    bool is_repeat =
        is_asked && !stack_is_old(eval) &&
        text_equal(list_join(pool, old->to_push, " "), list_join(pool, task.to_push, " "));
    if (is_repeat && !eval->wants_fetch && !lacks_branch && !text_is_set(old->error)) {
        queue->refetches = queue->push_failures = 0;
        queue->has_branches = task.to_push->len > 0;
        return;
    }
    int64_t due_ms = is_repeat ? stack_repeat_ms(old, queue->refetches, eval->context.config) : 0;
    if (now_ms < due_ms) {
        decision_wake_at(eval->out, due_ms);
        return;
    }
    if (is_repeat && lacks_branch)
        note_failed_push(eval, old);
    queue->refetches = is_repeat ? queue->refetches + 1 : 0;
    task.has_branches = queue->has_branches |= task.to_push->len > 0;
    stack_ask(pool, eval->out, eval->in, task, now_ms);
}

static void take_back_turn(QueueEvaluation *eval)
{
    eval->queue->is_landing = false;
    LIST_EACH (QueueEntry, entry, eval->stacked)
        entry->state = entry->state == ENTRY_LANDING ? ENTRY_PASSED : entry->state;
}

static QueueStage evaluate(QueueEvaluation *eval)
{
    entries_line_up(eval);
    if (batches_drop_departed(eval))
        take_back_turn(eval);
    /* Without the file's jobs, their builds would be stopped as no longer configured. */
    if (eval->out->repo)
        batches_advance(eval);
    else
        LIST_EACH (Run, run, eval->out->runs)
            run_hold_builds(run);
    entries_line_up(eval); /* That may have taken some out. */
    batches_drop_departed(eval);
    const QueueEntry *last = list_last(eval->out->entries);
    if (!last || !last->place) {
        batches_drop_outdated(eval);
        eval->queue->is_landing = false;
        eval->queue->was_upset = false;
        eval->queue->fetch_after_ms = 0;
        eval->queue->landing_on = eval->queue->narrowed_on = (Sha){ 0 };
        return QUEUE_EMPTY;
    }
    if (pause_of_merge(eval->in->pauses, eval->queue->repo, 0)) {
        take_back_turn(eval);
        return QUEUE_PAUSED;
    }
    watch_tip(eval);
    if (!eval->tip || !stack_is_of(eval->in, stacked_heads(eval)) || stack_is_old(eval) ||
        tip_is_doubtful(eval)) {
        eval->wants_fetch = true;
        return QUEUE_MERGING;
    }
    plan(eval);
    entries_line_up(eval); /* The plan may have taken one out. */
    batches_drop_departed(eval);
    return QUEUE_AT_WORK;
}

static Decision *new_decision(Pool *pool, const Snapshot *snapshot)
{
    Decision *out = POOL_NEW(pool, Decision);
    *out = (Decision){
        .questions = pool_list(pool),
        .queue = *snapshot->queue,
        .entries = pool_list(pool),
        .runs = pool_list(pool),
        .git = snapshot->git ? POOL_COPY(pool, snapshot->git) : NULL,
        .spends_control_tasks = true,
    };
    LIST_EACH (const Run, run, snapshot->runs)
        list_add(out->runs, run_copy(pool, run));
    out->queue.watched_tip = (Sha){ 0 };
    return out;
}

Decision *queue_decide(Pool *pool, const Snapshot *snapshot, const Config *config,
                       const RepoConfig *repo, int64_t now_ms)
{
    Snapshot *in = POOL_COPY(pool, snapshot);
    if (!config_has_queue(repo) || !config_covers_branch(repo->branches, snapshot->queue->name))
        in->members = NULL;
    Decision *out = new_decision(pool, in);
    Queue *queue = &out->queue;
    QueueEvaluation eval = { pool,
                             in,
                             out,
                             queue,
                             { config, repo, .now_ms = now_ms },
                             list_at(in->layers, 0),
                             .to_push = pool_list(pool) };
    out->repo = jobs_file_config(in, repo, eval.tip ? &eval.tip->jobs_file : NULL);
    eval.context.repo = out->repo ?: repo;
    if (eval.tip && !sha_equal(&queue->narrowed_on, &eval.tip->merged))
        queue->narrowed_on = (Sha){ 0 };
    bool is_narrowed = sha_is_set(&queue->narrowed_on);
    eval.batch = is_narrowed ? 1 : repo->merge.queue.batch;
    eval.depth = is_narrowed ? 1 : repo->merge.queue.depth;

    out->queue_stage = evaluate(&eval);
    if (out->queue_stage == QUEUE_EMPTY && !queue->has_branches)
        out->git = NULL;
    else if (out->queue_stage != QUEUE_PAUSED)
        steer_git(&eval);
    queue->failures = out->trouble ? queue->failures + 1 : 0;
    if (out->trouble)
        decision_wake_at(out, now_ms + clock_backoff_ms(queue->failures, config->github.poll_ms));
    return out;
}

Decision *queue_decide_removal(Pool *pool, const Snapshot *snapshot, int64_t now_ms)
{
    Decision *out = new_decision(pool, snapshot);
    LIST_EACH (Run, run, out->runs) {
        run_cancel(run, now_ms);
        run->ending = ENDING_REPO_REMOVED;
    }
    out->git = NULL;
    return out;
}
