/* A pull request's side of its merge queue, and the outcomes of merge calls. */
#include "base/text.h"
#include "bot/policy/run/decide.h"
#include "bot/store/internal.h"

int64_t line_overtaken_ms(Db *db, int64_t repo, const char *base, const Sha *tip, int but)
{
    return db_number(db,
                     "SELECT coalesce(max(merge_ms), 0) FROM pulls WHERE merge_ms > 0 AND repo = ?1"
                     " AND number <> ?2 AND base = ?3 AND merged_onto = ?4",
                     VALUES(V(repo), V(but), V(base), V(&tip->hex[0])));
}

static QueueEntry *find_entry(Db *db, Pool *pool, const Pull *pull)
{
    return rows_find(db, pool, &queue_entries_table, OF_PULL " AND ticket = ?3",
                     VALUES(V(pull->repo), V(pull->number), V(pull->line_ticket)));
}

void line_load(Db *db, Pool *pool, Snapshot *snapshot)
{
    const Pull *pull = snapshot->pull;
    const QueueEntry *entry = snapshot->entry = pull->in_line ? find_entry(db, pool, pull) : NULL;
    if (!pull->in_line && text_is_set(pull->merge_refusal))
        snapshot->queue_is_busy =
            db_number(
                db, "SELECT count(*) FROM pulls WHERE line_ticket > 0 AND repo = ?1 AND base = ?2",
                VALUES(V(pull->repo), V(pull->base))) > 0;
    if (entry && entry->state == ENTRY_LANDING)
        snapshot->overtaken_ms =
            line_overtaken_ms(db, pull->repo, pull->base, &entry->onto, pull->number);
    if (entry && entry->state == ENTRY_FAILED)
        snapshot->queue_run = runs_load(db, pool, entry->repo, entry->subject, entry->run);
}

static void leave(Db *db, const Pull *stored, Departure departure)
{
    departure.repo = stored->repo;
    departure.number = stored->number;
    departure.ticket = stored->line_ticket;
    departure.base = stored->base;
    departure.head = stored->head;
    departure.left_ms = clock_now_ms();
    rows_put(db, &departures_table, &departure, OWNER_NOBODY);
    db_run(db, "UPDATE pulls SET in_line = 0, line_ticket = 0 " OF_PULL,
           VALUES(V(stored->repo), V(stored->number)));
    queues_wake(db, stored->repo, stored->base, false);
}

/* A ticket is a time, so that one who leaves and comes back is not taken for its former self. */
static void enter(Db *db, const Pull *pull)
{
    int64_t last = db_number(
        db, "SELECT coalesce(max(line_ticket), 0) FROM pulls WHERE line_ticket > 0 AND repo = ?1",
        VALUES(V(pull->repo)));
    db_run(db, "UPDATE pulls SET line_ticket = ?3 " OF_PULL,
           VALUES(V(pull->repo), V(pull->number), V(MAX(last + 1, clock_now_ms()))));
}

bool line_save(Db *db, const Snapshot *snapshot, const Decision *decision)
{
    const Pull *stored = snapshot->pull, *pull = &decision->pull;
    if (!pull->in_line) {
        if (stored->line_ticket)
            leave(db, stored, decision->departure);
        return stored->line_ticket != 0;
    }
    if (!stored->line_ticket)
        enter(db, pull);
    bool wakes = !snapshot->entry || decision->wakes_queue || !stored->is_cleared ||
                 snapshot->run->has_priority != decision->run->has_priority ||
                 !run_labels_are_among(decision->run, snapshot->run->job_labels) ||
                 !run_labels_are_among(snapshot->run, decision->run->job_labels);
    if (wakes)
        queues_wake(db, pull->repo, pull->base, true);
    return wakes;
}

bool store_leave_line(Store *store, const Pull *pull, GError **error)
{
    store_begin(store, DB_WRITE);
    leave(store->db, pull, (Departure){ LEFT_UNREADABLE });
    return store_end(store, RING(TOPIC_PULLS), error);
}

bool store_turn_stands(Store *store, const Pull *pull, bool *stands, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    Db *db = store->db;
    store_begin(store, DB_READ);
    const QueueEntry *entry = find_entry(db, pool, pull);
    /* One that was to land with it may have left a moment ago, unknown to the queue. */
    *stands =
        entry && entry->state == ENTRY_LANDING && sha_equal(&entry->onto, &pull->merged_onto) &&
        !db_number(db,
                   "SELECT count(*) FROM queue_entries e " OF_SUBJECT " AND state = ?3"
                   " AND NOT EXISTS (SELECT 1 FROM pulls p"
                   "  WHERE (p.repo, p.number, p.line_ticket) = (e.repo, e.number, e.ticket))",
                   VALUES(V(entry->repo), V(entry->subject), V(ENTRY_PASSED)));
    return store_end(store, 0, error);
}

bool store_merge_outcome(Store *store, const Pull *pull, GError **error)
{
    store_begin(store, DB_WRITE);
    rows_update(store->db, &pulls_table, pull, OWNER_WORKER);
    subjects_wake(store->db, pull->repo, pull->number);
    if (pull->in_line && sha_equal(&pull->landed, &pull->head))
        leave(store->db, pull, (Departure){ LEFT_LANDED });
    else if (pull->in_line)
        queues_wake(store->db, pull->repo, pull->base, false);
    return store_end(store, RING(TOPIC_PULLS), error);
}
