/* Loading a snapshot, and committing a decision. */
#include "base/error.h"
#include "base/text.h"
#include "bot/policy/dispatch.h"
#include "bot/policy/run/jobs.h"
#include "bot/store/internal.h"

List *store_pulls_open(Store *store, Pool *pool, int64_t repo, GError **error)
{
    store_begin(store, DB_READ);
    List *pulls =
        rows_select(store->db, pool, &pulls_table, "WHERE repo = ?1 AND open = 1", VALUES(V(repo)));
    return store_end(store, 0, error) ? pulls : NULL;
}

Caption pulls_caption(Db *db, Pool *pool, int64_t repo, int number)
{
    const Pull *pull = rows_find(db, pool, table_narrow(pool, &pulls_table, " title author "),
                                 OF_PULL, VALUES(V(repo), V(number)));
    return pull ? (Caption){ pull->title, pull->author } : (Caption){ 0 };
}

static void load_pull(Db *db, Pool *pool, Values key, Snapshot *snapshot)
{
    const Pull *pull = snapshot->pull = rows_find(db, pool, &pulls_table, OF_PULL, key);
    snapshot->push = rows_find(db, pool, &pushes_table, OF_PULL, key);
    snapshot->records =
        rows_select(db, pool, &command_records_table, OF_PULL " ORDER BY judged_ms, event", key);
    if (pull)
        check_runs_load(db, pool, snapshot);
    if (!pull || !pull->run)
        return;
    snapshot->run = runs_load(db, pool, pull->repo, pull->number, pull->run);
    snapshot->branch_results = branches_load_results(db, pool, pull->repo, pull->base, true);
    if (pull->ready_ms)
        outbox_count_unsent(db, snapshot);
    line_load(db, pool, snapshot);
}

static void load_branch(Db *db, Pool *pool, Values key, Snapshot *snapshot)
{
    const Branch *branch = snapshot->branch =
        rows_find(db, pool, &tested_branches_table, OF_SUBJECT, key);
    if (!branch)
        return;
    snapshot->run = runs_load(db, pool, branch->repo, branch->subject, branch->run);
    snapshot->branch_results = branches_load_results(db, pool, branch->repo, branch->name, false);
}

bool store_load(Store *store, Pool *pool, int64_t repo, int subject, Snapshot *snapshot,
                GError **error)
{
    static void (*const loaders[])(Db *, Pool *, Values, Snapshot *) = {
        [SUBJECT_PULL] = load_pull,
        [SUBJECT_BRANCH] = load_branch,
        [SUBJECT_QUEUE] = queues_load,
        [SUBJECT_GROUP] = groups_load,
    };
    Db *db = store->db;
    Values key = VALUES(V(repo), V(subject));
    store_begin(store, DB_READ);
    snapshot->repo = rows_find(db, pool, &repos_table, "WHERE id = ?1", VALUES(V(repo)));
    snapshot->subject = rows_find(db, pool, &subjects_table, "WHERE repo = ?1 AND id = ?2", key);
    snapshot->git = rows_find(db, pool, &git_tasks_table, OF_SUBJECT, key);
    snapshot->pauses = pauses_load(db, pool);
    snapshot->control_tasks =
        rows_select(db, pool, &control_tasks_table, OF_SUBJECT " ORDER BY control", key);
    loaders[subject_kind(subject)](db, pool, key, snapshot);
    forecasts_load(db, pool, snapshot);
    if (!store_end(store, 0, error))
        return false;
    if (!snapshot->repo || !snapshot->subject)
        return error_set(error, ERROR_NOT_FOUND, "the bot has no record of it");
    return true;
}

/* Returns the topics to ring. */
static unsigned save_pull(Db *db, const Snapshot *snapshot, const Decision *decision,
                          const Outgoing *outgoing)
{
    const Pull *pull = &decision->pull;
    unsigned topics = 0;
    rows_update(db, &pulls_table, pull, OWNER_WORKER);
    if (snapshot->pull->standing == STANDING_UNTESTED || /* As after a migration. */
        !text_equal(pull->title, snapshot->pull->title) ||
        !text_equal(pull->author, snapshot->pull->author))
        search_index_pull(db, pull);
    Priority priority = dispatch_next_priority(pull);
    if (priority != PRIORITY_NORMAL)
        subjects_set_priority(db, pull->repo, pull->number, priority);
    if (decision->wakes_target)
        branches_wake(db, pull->repo, pull->base, false);
    if (line_save(db, snapshot, decision) || decision->wakes_target)
        topics |= RING(TOPIC_PULLS);
    LIST_EACH (const CommandRecord, record, decision->records)
        rows_put(db, &command_records_table, record, OWNER_NOBODY);
    check_runs_save(db, decision);
    if (decision->push) {
        db_run(db, "DELETE FROM branches " OF_PULL, VALUES(V(pull->repo), V(pull->number)));
        rows_put(db, &pushes_table, decision->push, OWNER_NOBODY);
        topics |= RING(TOPIC_GIT);
    }
    if (outbox_save(db, snapshot->subject, &pull->head, outgoing))
        topics |= RING(TOPIC_OUTBOX);
    if (decision->resends && outbox_resend(db, pull, decision->run))
        topics |= RING(TOPIC_OUTBOX);
    return topics;
}

static unsigned save_branch(Db *db, const Snapshot *snapshot, const Decision *decision,
                            const Outgoing *outgoing)
{
    const Run *run = decision->run ?: decision->ended;
    unsigned topics = branches_save(db, snapshot, decision) ? RING(TOPIC_PULLS) : 0;
    if (run && outbox_save(db, snapshot->subject, &run->head, outgoing))
        topics |= RING(TOPIC_OUTBOX);
    return topics;
}

static unsigned save_group(Db *db, const Snapshot *snapshot, const Decision *decision,
                           const Outgoing *outgoing)
{
    const Sha *head =
        sha_is_set(&decision->group.head) ? &decision->group.head : &snapshot->group->head;
    rows_update(db, &merge_groups_table, &decision->group, OWNER_WORKER);
    return outbox_save(db, snapshot->subject, head, outgoing) ? RING(TOPIC_OUTBOX) : 0;
}

/* A queue speaks through its pull requests. */
static unsigned save_queue(Db *db, const Snapshot *snapshot, const Decision *decision,
                           G_GNUC_UNUSED const Outgoing *outgoing)
{
    return queues_save(db, snapshot, decision);
}

bool store_commit(Store *store, const Snapshot *snapshot, const Decision *decision,
                  const Outgoing *outgoing, GError **error)
{
    static unsigned (*const savers[])(Db *, const Snapshot *, const Decision *,
                                      const Outgoing *) = {
        [SUBJECT_PULL] = save_pull,
        [SUBJECT_BRANCH] = save_branch,
        [SUBJECT_QUEUE] = save_queue,
        [SUBJECT_GROUP] = save_group,
    };
    Db *db = store->db;
    store_begin(store, DB_WRITE);
    subjects_set_due(db, snapshot->subject, decision->due_at_ms);
    subjects_rest(db, snapshot->subject, run_rest_ms(decision->run ?: list_last(decision->runs)),
                  decision->due_at_ms);
    unsigned topics = savers[snapshot->subject->kind](db, snapshot, decision, outgoing);
    const ControlTask *spent = list_last(snapshot->control_tasks);
    if (spent && decision->spends_control_tasks)
        db_run(db, "DELETE FROM control_tasks " OF_SUBJECT " AND control <= ?3",
               VALUES(V(spent->repo), V(spent->subject), V(spent->control)));
    if (git_tasks_save(db, snapshot->subject, decision->git, decision->git_is_new))
        topics |= RING(TOPIC_GIT);
    if (runs_save(db, decision->ended, snapshot->run))
        topics |= RING(TOPIC_BUILDS);
    if (runs_save(db, decision->run, snapshot->run))
        topics |= RING(TOPIC_BUILDS);
    return store_end(store, topics, error);
}
