/* Mends the stored times after the system's clock has been set back. */
#include "bot/store/internal.h"

typedef struct {
    const char *table;
    const char *column;
    const char *rows;
} Times;

/* Times of past events, from which waits are counted. */
static const Times past[] = {
    { "pulls", "head_seen_ms", "open = 1" },   { "pulls", "label_seen_ms", "open = 1" },
    { "pulls", "hinted_ms", "open = 1" },      { "tested_branches", "hinted_ms", "TRUE" },
    { "queues", "hinted_ms", "TRUE" },         { "queues", "fetch_after_ms", "TRUE" },
    { "merge_groups", "hinted_ms", "TRUE" },   { "pulls", "ready_ms", "open = 1" },
    { "pulls", "merge_ms", "merge_ms > 0" },   { "git_tasks", "finished_ms", "TRUE" },
    { "branches", "pushed_ms", "TRUE" },       { "outbox", "sent_ms", "TRUE" },
    { "outbox", "wanted_ms", "due_at > 0" },   { "builds", "posted_ms", BUILD_IS_LIVE },
    { "builds", "started_ms", BUILD_IS_LIVE }, { "builds", "absent_since_ms", BUILD_IS_LIVE },
    { "builds", "stopped_ms", BUILD_IS_LIVE }, { "content_writes", "at_ms", "TRUE" },
};

/* Due times are normally in the future, so they do not show that the clock was set back. */
static const Times due[] = {
    { "subjects", "due_at", "due_at > 0" },
    { "git_tasks", "due_at", "due_at > 0" },
    { "branches", "due_at", "due_at > 0" },
    { "build_branches", "due_at", "due_at > 0" },
    { "outbox", "due_at", "due_at > 0" },
    { "builds", "wanted_ms", BUILD_IS_LIVE },
    { "builds", "branch_pushed_ms", BUILD_IS_LIVE },
    { "pulls", "reread_ms", "open = 1" },
    { "paces", "at_ms", "TRUE" },
    { "paces", "slow_until_ms", "TRUE" },
    { "subjects", "rests_until_ms", "TRUE" },
    { "runs", "active_ms", "ended_ms = 0" },
};

static int bring_down(Db *db, const Times *times, size_t count, int64_t later_than_ms)
{
    int rows = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *sql =
            g_strdup_printf("UPDATE %s SET %s = ?1 WHERE %s > ?2 AND %s", times[i].table,
                            times[i].column, times[i].column, times[i].rows);
        rows += db_run(db, sql, VALUES(V(clock_now_ms()), V(later_than_ms)));
    }
    return rows;
}

bool store_rewind(Store *store, bool *was_ahead, GError **error)
{
    Db *db = store->db;
    store_begin(store, DB_WRITE);
    /* The clocks of replicas differ a little. */
    *was_ahead = bring_down(db, past, G_N_ELEMENTS(past), clock_now_ms() + MINUTE_MS) > 0;
    if (*was_ahead)
        bring_down(db, due, G_N_ELEMENTS(due), clock_now_ms());
    return store_end(store, *was_ahead ? RING_ALL : 0, error);
}
