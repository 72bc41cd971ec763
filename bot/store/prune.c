/* Forgets old history. A pull request's own row stays for ever: if it is reopened, that row is what
 * keeps its old commands from being followed again. */
#include "bot/store/internal.h"

enum {
    ROWS_IN_A_BATCH = 20
}; /* The store is locked meanwhile, and a run can hold 10,000 jobs. */

static guint prune_runs(Db *db, Pool *pool, int64_t before_ms)
{
    List *runs = rows_select(
        db, pool, &runs_table,
        "WHERE ended_ms > 0 AND ended_ms < ?1 AND NOT (" RUN_IS_KEPT_BY_QUEUE ")"
        " AND NOT EXISTS (SELECT 1 FROM merge_groups g"
        "  WHERE (g.repo, g.subject, g.run) = (runs.repo, runs.subject, runs.run))"
        " AND NOT EXISTS (SELECT 1 FROM pulls WHERE pulls.repo = runs.repo"
        "  AND pulls.number = runs.subject AND pulls.run = runs.run)"
        " AND NOT EXISTS (SELECT 1 FROM tested_branches b"
        "  WHERE (b.repo, b.subject, b.run) = (runs.repo, runs.subject, runs.run))"
        " AND NOT EXISTS (SELECT 1 FROM builds WHERE builds.repo = runs.repo"
        "  AND builds.subject = runs.subject AND builds.run = runs.run AND " BUILD_IS_LIVE
        ") LIMIT ?2",
        VALUES(V(before_ms), V(ROWS_IN_A_BATCH)));
    LIST_EACH (const Run, run, runs) {
        Values key = VALUES(RUN_KEY(run));
        db_run(db, "DELETE FROM builds " OF_RUN, key);
        db_run(db, "DELETE FROM jobs " OF_RUN, key);
        db_run(db, "DELETE FROM forecasts " OF_RUN, key);
        db_run(db, "DELETE FROM changes " OF_RUN, key);
        db_run(db, "DELETE FROM runs " OF_RUN, key);
    }
    return runs->len;
}

static guint prune_closed_pulls(Db *db, Pool *pool, int64_t before_ms)
{
    List *pulls =
        rows_select(db, pool, &pulls_table,
                    "WHERE open = 0 AND updated_at < ?1"
                    " AND (EXISTS (SELECT 1 FROM outbox WHERE outbox.repo = pulls.repo"
                    "   AND outbox.subject = pulls.number AND outbox.due_at = 0)"
                    "  OR EXISTS (SELECT 1 FROM judgements WHERE judgements.repo = pulls.repo"
                    "   AND judgements.number = pulls.number))"
                    " AND EXISTS (SELECT 1 FROM subjects WHERE subjects.repo = pulls.repo"
                    "  AND subjects.id = pulls.number AND subjects.due_at = 0) LIMIT ?2",
                    VALUES(V(before_ms / SECOND_MS), V(ROWS_IN_A_BATCH)));
    LIST_EACH (const Pull, pull, pulls) {
        Values key = VALUES(V(pull->repo), V(pull->number));
        db_run(db, "DELETE FROM outbox " OF_SUBJECT " AND due_at = 0", key);
        db_run(db, "DELETE FROM judgements " OF_PULL, key);
        /* Reopening it must still withdraw the pass on its head. */
        db_run(db, "DELETE FROM check_runs " OF_PULL " AND head <> ?3",
               VALUES(V(pull->repo), V(pull->number), V(pull->head.hex)));
    }
    return pulls->len;
}

/* A branch is never closed, and leaves a status behind on each of its tips. */
static int prune_branch_statuses(Db *db, int64_t before_ms)
{
    return db_run(
        db,
        "DELETE FROM outbox WHERE (repo, name) IN (SELECT o.repo, o.name"
        " FROM tested_branches b JOIN outbox o ON (o.repo, o.subject) = (b.repo, b.subject)"
        " WHERE o.due_at = 0 AND o.wanted_ms < ?1 LIMIT ?2)",
        VALUES(V(before_ms), V(ROWS_IN_A_BATCH)));
}

/* GitHub makes a group for each try of each pull request. One goes after its runs have. */
static guint prune_groups(Db *db, Pool *pool)
{
    List *groups =
        rows_select(db, pool, &merge_groups_table,
                    "WHERE head = '' AND NOT EXISTS (SELECT 1 FROM runs r"
                    "  WHERE (r.repo, r.subject) = (merge_groups.repo, merge_groups.subject))"
                    " AND NOT EXISTS (SELECT 1 FROM outbox o WHERE o.due_at > 0"
                    "  AND (o.repo, o.subject) = (merge_groups.repo, merge_groups.subject))"
                    " AND EXISTS (SELECT 1 FROM subjects s WHERE s.due_at = 0"
                    "  AND (s.repo, s.id) = (merge_groups.repo, merge_groups.subject)) LIMIT ?1",
                    VALUES(V(ROWS_IN_A_BATCH)));
    LIST_EACH (const MergeGroup, group, groups) {
        Values key = VALUES(V(group->repo), V(group->subject));
        db_run(db, "DELETE FROM outbox " OF_SUBJECT, key);
        db_run(db, "DELETE FROM statuses " OF_SUBJECT, key);
        db_run(db, "DELETE FROM merge_groups " OF_SUBJECT, key);
        db_run(db, "DELETE FROM subjects WHERE repo = ?1 AND id = ?2", key);
    }
    return groups->len;
}

/* The newest command stays, so that the ids go on counting up. */
static void prune_records(Db *db, int64_t before_ms)
{
    db_run(db, "DELETE FROM departures WHERE left_ms < ?1", VALUES(V(before_ms)));
    db_run(db,
           "DELETE FROM jobs_files WHERE used_ms < ?1 AND version NOT IN (SELECT file_version"
           " FROM runs UNION SELECT file_version FROM tested_branches)",
           VALUES(V(before_ms)));
    db_run(db, "DELETE FROM job_times WHERE updated_ms < ?1", VALUES(V(before_ms)));
    db_run(db,
           "DELETE FROM controls WHERE at_ms < ?1 AND ended_ms < ?1 AND NOT (" PAUSE_IS_IN_FORCE ")"
           " AND id < (SELECT max(id) FROM controls)",
           VALUES(V(before_ms)));
}

bool store_prune(Store *store, int64_t before_ms, bool *has_more, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    store_begin(store, DB_WRITE);
    *has_more = prune_runs(store->db, pool, before_ms) ||
                prune_closed_pulls(store->db, pool, before_ms) ||
                prune_branch_statuses(store->db, before_ms) || prune_groups(store->db, pool);
    if (!*has_more)
        prune_records(store->db, before_ms);
    return store_end(store, 0, error);
}
