/* Forgets old history. A pull request's own row stays for ever: if it is reopened, that row is what
 * keeps its old commands from being followed again. */
#include "bot/store/internal.h"

enum {
    ROWS_IN_A_BATCH = 20
}; /* The store is locked meanwhile, and a run can hold 10,000 jobs. */

static guint prune_runs(Db *db, Pool *pool, int64_t before_ms)
{
    List *runs =
        rows_select(db, pool, &runs_table,
                    "WHERE ended_ms > 0 AND ended_ms < ?1"
                    " AND NOT EXISTS (SELECT 1 FROM pulls WHERE pulls.repo = runs.repo"
                    "  AND pulls.number = runs.number AND pulls.run = runs.run)"
                    " AND NOT EXISTS (SELECT 1 FROM builds WHERE builds.repo = runs.repo"
                    "  AND builds.number = runs.number AND builds.run = runs.run AND " BUILD_IS_LIVE
                    ") LIMIT ?2",
                    VALUES(V(before_ms), V(ROWS_IN_A_BATCH)));
    LIST_EACH (const Run, run, runs) {
        Values key = VALUES(V(run->repo), V(run->number), V(run->run));
        db_run(db, "DELETE FROM builds " OF_PULL " AND run = ?3", key);
        db_run(db, "DELETE FROM jobs " OF_PULL " AND run = ?3", key);
        db_run(db, "DELETE FROM runs " OF_PULL " AND run = ?3", key);
    }
    return runs->len;
}

#define OF_THIS_PULL(table) table ".repo = pulls.repo AND " table ".number = pulls.number"

static guint prune_closed_pulls(Db *db, Pool *pool, int64_t before_ms)
{
    List *pulls =
        rows_select(db, pool, &pulls_table,
                    "WHERE open = 0 AND due_at = 0 AND updated_at < ?1"
                    " AND (EXISTS (SELECT 1 FROM outbox WHERE " OF_THIS_PULL(
                        "outbox") " AND outbox.due_at = 0)"
                                  "  OR EXISTS (SELECT 1 FROM judgements WHERE " OF_THIS_PULL(
                                      "judgements") ")) LIMIT ?2",
                    VALUES(V(before_ms / SECOND_MS), V(ROWS_IN_A_BATCH)));
    LIST_EACH (const Pull, pull, pulls) {
        Values key = VALUES(V(pull->repo), V(pull->number));
        db_run(db, "DELETE FROM outbox " OF_PULL " AND due_at = 0", key);
        db_run(db, "DELETE FROM judgements " OF_PULL, key);
    }
    return pulls->len;
}

bool store_prune(Store *store, int64_t before_ms, bool *has_more, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    store_begin(store, DB_WRITE);
    *has_more =
        prune_runs(store->db, pool, before_ms) || prune_closed_pulls(store->db, pool, before_ms);
    return store_end(store, 0, error);
}
