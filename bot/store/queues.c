#include "bot/store/queues.h"

#include "base/error.h"
#include "base/text.h"
#include "bot/store/internal.h"

List *store_queues(Store *store, Pool *pool, int64_t repo, GError **error)
{
    store_begin(store, DB_READ);
    List *queues = rows_select(store->db, pool, &queues_table, "WHERE repo = ?1 ORDER BY name",
                               VALUES(V(repo)));
    return store_end(store, 0, error) ? queues : NULL;
}

List *store_queue_entries(Store *store, Pool *pool, const Queue *queue, GError **error)
{
    store_begin(store, DB_READ);
    List *entries = rows_select(store->db, pool, &queue_entries_table,
                                OF_SUBJECT " AND place > 0 ORDER BY place",
                                VALUES(V(queue->repo), V(queue->subject)));
    LIST_EACH (QueueEntry, entry, entries)
        entry->caption = pulls_caption(store->db, pool, entry->repo, entry->number);
    return store_end(store, 0, error) ? entries : NULL;
}

void queues_wake(Db *db, int64_t repo, const char *name, bool creates)
{
    int id = (int)db_number(db, "SELECT subject FROM queues WHERE repo = ?1 AND name = ?2",
                            VALUES(V(repo), V(name)));
    if (!id && creates) {
        id = subjects_add(db, repo, SUBJECT_QUEUE, name);
        rows_put(db, &queues_table, &(Queue){ repo, id, name }, OWNER_NOBODY);
    }
    if (id)
        subjects_wake(db, repo, id);
}

static const Candidate *queues_candidate(Db *db, Pool *pool, const Pull *pull)
{
    Run *run = pull && pull->is_cleared
                   ? rows_find(db, pool, &runs_table, OF_RUN,
                               VALUES(V(pull->repo), V(pull->number), V(pull->run)))
                   : NULL;
    if (!run)
        return NULL;
    runs_load_changes(db, pool, run);
    return POOL_COPY(pool,
                     (&(Candidate){ pull->number, pull->line_ticket, pull->is_approved, run }));
}

List *store_candidate(Store *store, Pool *pool, int64_t repo, int number, GError **error)
{
    Db *db = store->db;
    List *found = pool_list(pool);
    store_begin(store, DB_READ);
    const Candidate *candidate = queues_candidate(
        db, pool, rows_find(db, pool, &pulls_table, OF_PULL, VALUES(V(repo), V(number))));
    if (candidate)
        list_add(found, candidate);
    return store_end(store, 0, error) ? found : NULL;
}

static List *layers_load(Db *db, Pool *pool, Values key)
{
    return rows_select(db, pool, &layers_table, OF_SUBJECT " ORDER BY place", key);
}

static const QueueEntry *entry_among(const List *entries, int number)
{
    LIST_EACH (const QueueEntry, entry, entries)
        if (entry->number == number)
            return entry;
    return NULL;
}

void queues_load(Db *db, Pool *pool, Values key, Snapshot *snapshot)
{
    const Queue *queue = snapshot->queue = rows_find(db, pool, &queues_table, OF_SUBJECT, key);
    if (!queue)
        return;
    snapshot->layers = layers_load(db, pool, key);
    snapshot->entries =
        rows_select(db, pool, &queue_entries_table, OF_SUBJECT " ORDER BY place", key);
    snapshot->forecasts =
        rows_select(db, pool, &forecasts_table, OF_SUBJECT " ORDER BY place, server", key);
    const List *merged = rows_select(
        db, pool, &queue_entries_table,
        OF_SUBJECT " AND head = (SELECT landed FROM pulls p"
                   " WHERE (p.repo, p.number) = (queue_entries.repo, queue_entries.number))",
        key);
    LIST_EACH (QueueEntry, entry, snapshot->entries)
        entry->is_merged = entry_among(merged, entry->number) != NULL;
    snapshot->members = pool_list(pool);
    const List *pulls =
        rows_select(db, pool, &pulls_table,
                    "WHERE line_ticket > 0 AND repo = ?1 AND base = ?2 ORDER BY line_ticket",
                    VALUES(V(queue->repo), V(queue->name)));
    LIST_EACH (const Pull, pull, pulls) {
        const Candidate *member = queues_candidate(db, pool, pull);
        if (member)
            list_add(snapshot->members, member);
    }
    snapshot->runs = pool_list(pool);
    const List *kept = rows_select(db, pool, table_narrow(pool, &runs_table, " "),
                                   OF_SUBJECT " AND " RUN_IS_KEPT_BY_QUEUE " ORDER BY run", key);
    LIST_EACH (const Run, run, kept)
        list_add(snapshot->runs, runs_load(db, pool, run->repo, run->subject, run->run));
    const Layer *tip = list_at(snapshot->layers, 0);
    if (tip)
        snapshot->overtaken_ms = line_overtaken_ms(db, queue->repo, queue->name, &tip->merged, 0);
}

/* Each wake costs a reading of GitHub. */
static bool concerns_its_pull(const QueueEntry *entry, const QueueEntry *old)
{
    return !old || old->ticket != entry->ticket || old->state != entry->state ||
           old->run != entry->run || old->fetched_ms != entry->fetched_ms ||
           !text_equal(old->words, entry->words);
}

unsigned queues_save(Db *db, const Snapshot *snapshot, const Decision *decision)
{
    unsigned topics = 0;
    rows_update(db, &queues_table, &decision->queue, OWNER_WORKER);
    LIST_EACH (const QueueEntry, old, snapshot->entries)
        if (!entry_among(decision->entries, old->number))
            db_run(db, "DELETE FROM queue_entries " OF_SUBJECT " AND number = ?3",
                   VALUES(V(old->repo), V(old->subject), V(old->number)));
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    LIST_EACH (const QueueEntry, entry, decision->entries) {
        const QueueEntry *old = entry_among(snapshot->entries, entry->number);
        if (rows_differ(&queue_entries_table, entry, old, OWNER_WORKER))
            list_add(changed, entry);
        if (!concerns_its_pull(entry, old))
            continue;
        subjects_wake(db, entry->repo, entry->number);
        if (entry->state == ENTRY_LANDING)
            subjects_set_priority(db, entry->repo, entry->number, PRIORITY_NEARLY_DONE);
        topics |= RING(TOPIC_PULLS);
    }
    rows_put_all(db, &queue_entries_table, changed, OWNER_WORKER);
    for (guint i = 0; i < decision->runs->len; i++)
        if (runs_save(db, list_at(decision->runs, i), list_at(snapshot->runs, i)))
            topics |= RING(TOPIC_BUILDS);
    return topics;
}

List *store_groups(Store *store, Pool *pool, int64_t repo, GError **error)
{
    store_begin(store, DB_READ);
    List *groups =
        rows_select(store->db, pool, &merge_groups_table,
                    "WHERE repo = ?1 AND head <> '' ORDER BY subject DESC", VALUES(V(repo)));
    return store_end(store, 0, error) ? groups : NULL;
}

const MergeGroup *store_group(Store *store, Pool *pool, int64_t repo, int subject, GError **error)
{
    store_begin(store, DB_READ);
    const MergeGroup *group =
        rows_find(store->db, pool, &merge_groups_table, OF_SUBJECT, VALUES(V(repo), V(subject)));
    if (!store_end(store, 0, error))
        return NULL;
    if (!group)
        error_set(error, ERROR_NOT_FOUND,
                  "there is no such merge group, or it is older than keep_history");
    return group;
}

void groups_wake(Db *db, int64_t repo, const char *name, bool hinted)
{
    if (!db_number(db, "SELECT count(*) FROM repos WHERE id = ?1", VALUES(V(repo))))
        return;
    int id = (int)db_number(db, "SELECT subject FROM merge_groups WHERE repo = ?1 AND name = ?2",
                            VALUES(V(repo), V(name)));
    if (!id) {
        id = subjects_add(db, repo, SUBJECT_GROUP, name);
        rows_put(db, &merge_groups_table, &(MergeGroup){ repo, id, name }, OWNER_NOBODY);
    }
    subjects_wake(db, repo, id);
    if (hinted)
        db_run(db, "UPDATE merge_groups SET hinted_ms = ?3 " OF_SUBJECT,
               VALUES(V(repo), V(id), V(clock_now_ms())));
}

bool store_group_add(Store *store, int64_t repo, const char *name, GError **error)
{
    store_begin(store, DB_WRITE);
    groups_wake(store->db, repo, name, false);
    return store_end(store, RING(TOPIC_PULLS), error);
}

void groups_load(Db *db, Pool *pool, Values key, Snapshot *snapshot)
{
    const MergeGroup *group = snapshot->group =
        rows_find(db, pool, &merge_groups_table, OF_SUBJECT, key);
    if (!group)
        return;
    snapshot->layers = layers_load(db, pool, key);
    snapshot->run = runs_load(db, pool, group->repo, group->subject, group->run);
}
