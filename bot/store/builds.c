/* Builds, as their server's executor sees them. */
#include <inttypes.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/text.h"
#include "bot/policy/control.h"
#include "bot/policy/run/build.h"
#include "bot/store/internal.h"

/* Gives each a copy of itself, from which store_builds_save tells what has changed. */
static List *remembered(Pool *pool, List *builds)
{
    LIST_EACH (Build, build, builds)
        build->stored = POOL_COPY(pool, build);
    return builds;
}

List *store_builds_live(Store *store, Pool *pool, const char *server, GError **error)
{
    store_begin(store, DB_READ);
    List *builds = rows_select(store->db, pool, &builds_table,
                               "WHERE server = ?1 AND " BUILD_IS_LIVE, VALUES(V(server)));
    return store_end(store, 0, error) ? remembered(pool, builds) : NULL;
}

#define LIVE_ON_SERVER "WHERE server = ?1 AND " BUILD_IS_LIVE
#define UNPARKED LIVE_ON_SERVER " AND " BUILD_IS_PARKED " = 0"

List *store_builds_not_running(Store *store, Pool *pool, const char *server, bool with_parked,
                               GError **error)
{
    store_begin(store, DB_READ);
    List *builds =
        rows_select(store->db, pool, &builds_table,
                    with_parked ? LIVE_ON_SERVER " AND state <> ?2" : UNPARKED " AND state <> ?2",
                    VALUES(V(server), V(BUILD_RUNNING)));
    return store_end(store, 0, error) ? remembered(pool, builds) : NULL;
}

List *store_builds_of_line(Store *store, Pool *pool, const List *builds, GError **error)
{
    List *whole = pool_list(pool);
    store_begin(store, DB_READ);
    LIST_EACH (const LineBuild, build, builds) {
        const Build *found =
            rows_find(store->db, pool, &builds_table, OF_BUILD, VALUES(BUILD_KEY(build)));
        if (!found)
            db_fail(store->db, g_error_new(AT_ERROR, ERROR_LOCAL, "a build has left the database"));
        list_add(whole, found);
    }
    return store_end(store, 0, error) ? remembered(pool, whole) : NULL;
}

List *store_builds_followed(Store *store, Pool *pool, const char *server, bool *has_live,
                            GError **error)
{
    Db *db = store->db;
    store_begin(store, DB_READ);
    List *builds =
        rows_select(db, pool, &builds_table, UNPARKED " AND (state <> ?2 OR watch_until_ms > 0)",
                    VALUES(V(server), V(BUILD_WANTED)));
    *has_live = builds->len ||
                db_number(db, "SELECT 1 FROM builds " LIVE_ON_SERVER " LIMIT 1", VALUES(V(server)));
    return store_end(store, 0, error) ? remembered(pool, builds) : NULL;
}

List *store_builds_servers(Store *store, Pool *pool, GError **error)
{
    store_begin(store, DB_READ);
    List *names = db_texts(store->db, pool,
                           "SELECT DISTINCT server FROM builds WHERE " BUILD_IS_LIVE, NO_VALUES);
    return store_end(store, 0, error) ? names : NULL;
}

const Job *store_build_job(Store *store, Pool *pool, const Build *build, GError **error)
{
    store_begin(store, DB_READ);
    const Job *job = rows_find(store->db, pool, &jobs_table, OF_JOB, VALUES(JOB_KEY(build)));
    if (!store_end(store, 0, error))
        return NULL;
    if (!job)
        error_set(error, ERROR_LOCAL, "the database has a build with no job");
    return job;
}

bool store_build_has_changed(const Build *build)
{
    return rows_differ(&builds_table, build, build->stored, OWNER_EXECUTOR);
}

static bool changes_the_report(const Build *build)
{
    const Build *stored = build->stored;
    return build->wish != WISH_STOP &&
           (build->state != stored->state || build->verdict != stored->verdict ||
            build->wait != stored->wait || build->is_stuck != stored->is_stuck ||
            (build->wait == WAIT_BRANCH && !text_equal(build->why, stored->why)));
}

static void note_saved(const Build *build)
{
    /* One whose log may change its verdict is counted when that has been read. */
    if (build->verdict != VERDICT_NONE && build->stored->verdict == VERDICT_NONE &&
        !build_may_be_machines_fault(build))
        counter_add(COUNTER_BUILDS, build->verdict);
    *(Build *)build->stored = *build;
}

/* Only a build that waits to be triggered again is in two threads' hands: one would repeat its
 * trigger, and the other looks out for the earlier one. The first to move it on wins. */
static bool has_moved_on(Db *db, const Build *build)
{
    const Build *stored = build->stored;
    return stored->state == BUILD_WANTED && stored->watch_until_ms &&
           db_number(db, "SELECT state FROM builds " OF_BUILD, VALUES(BUILD_KEY(build))) !=
               BUILD_WANTED;
}

/* Or the slot that it frees would go to a build that the next refresh cancels. That refresh has the
 * last word. */
static void hold_rest_of_run(Db *db, const Build *build)
{
    db_run(db, "UPDATE builds SET wish = ?4 " OF_RUN " AND state = ?5 AND wish = ?6",
           VALUES(RUN_KEY(build), V(WISH_HOLD), V(BUILD_WANTED), V(WISH_GO)));
}

/* The executor may still watch a build whose verdict the explainer has changed. */
static void keep_machines_fault(Db *db, Build *build)
{
    if (build_may_be_machines_fault(build->stored) &&
        db_number(db, "SELECT cause FROM builds " OF_BUILD, VALUES(BUILD_KEY(build))) ==
            CAUSE_MACHINE) {
        build->verdict = VERDICT_ERROR;
        build->cause = CAUSE_MACHINE;
    }
}

/* Returns the topics to ring. */
static unsigned save_all(Db *db, const List *changed)
{
    g_autoptr(Pool) pool = pool_new();
    List *saved = pool_list(pool), *passed = pool_list(pool);
    GHashTable *woken = pool_table(pool);
    unsigned topics = 0;
    LIST_EACH (Build, build, changed) {
        if (has_moved_on(db, build))
            continue;
        keep_machines_fault(db, build);
        list_add(saved, build);
        Verdict new_verdict =
            build->stored->verdict == VERDICT_NONE ? build->verdict : VERDICT_NONE;
        if (new_verdict == VERDICT_PASSED)
            list_add(passed, build);
        if (new_verdict == VERDICT_FAILED && build->fails_fast && build->wish != WISH_STOP)
            hold_rest_of_run(db, build);
        topics |= build_is_unexplained(build) ? RING(TOPIC_DIAGNOSTICS) : 0;
        const char *subject = pool_printf(pool, "%" PRId64 " %d", build->repo, build->subject);
        if (changes_the_report(build) && g_hash_table_add(woken, (char *)subject)) {
            subjects_wake_for_work(db, build->repo, build->subject);
            topics |= RING(TOPIC_PULLS);
        }
    }
    rows_update_all(db, &builds_table, saved, OWNER_EXECUTOR);
    job_times_note(db, passed);
    return topics | (build_branches_follow(db, saved) ? RING(TOPIC_GIT) : 0);
}

bool store_builds_save(Store *store, const List *builds, GError **error)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    LIST_EACH (const Build, build, builds)
        if (store_build_has_changed(build))
            list_add(changed, build);
    if (!changed->len)
        return true;

    store_begin(store, DB_WRITE);
    if (!store_end(store, save_all(store->db, changed), error))
        return false;
    LIST_EACH (const Build, build, changed)
        note_saved(build);
    return true;
}

bool store_build_intend(Store *store, const Build *build, bool *is_saved, GError **error)
{
    Db *db = store->db;
    g_autoptr(Pool) pool = pool_new();
    store_begin(store, DB_WRITE);
    Wish wish = db_number(db, "SELECT wish FROM builds " OF_BUILD, VALUES(BUILD_KEY(build)));
    bool is_wanted = wish == WISH_GO && !has_moved_on(db, build) &&
                     !pause_of_build(pauses_load(db, pool), SELECTABLE(build));
    if (is_wanted)
        rows_update(db, &builds_table, build, OWNER_EXECUTOR);
    bool is_committed = store_end(store, 0, error);
    *is_saved = is_wanted && is_committed;
    if (*is_saved)
        note_saved(build);
    return is_committed;
}
