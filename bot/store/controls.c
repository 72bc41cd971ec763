#include "bot/store/controls.h"

#include "base/text.h"
#include "bot/policy/control.h"
#include "bot/store/internal.h"

List *pauses_load(Db *db, Pool *pool)
{
    return rows_select(db, pool, &controls_table, "WHERE " PAUSE_IS_IN_FORCE " ORDER BY id",
                       NO_VALUES);
}

List *store_pauses(Store *store, Pool *pool, GError **error)
{
    store_begin(store, DB_READ);
    List *pauses = pauses_load(store->db, pool);
    return store_end(store, 0, error) ? pauses : NULL;
}

List *store_controls(Store *store, Pool *pool, int64_t after, int limit, GError **error)
{
    store_begin(store, DB_READ);
    List *controls =
        rows_select(store->db, pool, &controls_table, "WHERE id > ?1 ORDER BY id DESC LIMIT ?2",
                    VALUES(V(after), V(limit)));
    return store_end(store, 0, error) ? controls : NULL;
}

static const void *subject_of(Pool *pool, const Value *row)
{
    Subject subject = { row[0].number, (int)row[1].number };
    return POOL_COPY(pool, &subject);
}

/* Those whose status may have to tell of the pause, or of its end. */
static void wake_for_pause(Db *db, const Control *pause)
{
    g_autoptr(Pool) pool = pool_new();
    const List *subjects =
        pause->is_of_merges
            ? db_map(db, pool,
                     "SELECT p.repo, p.number FROM pulls p JOIN runs r"
                     " ON (r.repo, r.subject, r.run) = (p.repo, p.number, p.run)"
                     " WHERE p.open = 1 AND r.verdict = ?1"
                     " UNION SELECT repo, subject FROM queue_entries"
                     " UNION SELECT repo, subject FROM merge_groups WHERE head <> ''",
                     VALUES(V(VERDICT_PASSED)), subject_of)
            : db_map(db, pool,
                     "SELECT DISTINCT repo, subject FROM builds WHERE " BUILD_IS_LIVE
                     " AND state <> 4 UNION SELECT p.repo, p.number FROM pulls p"
                     " WHERE p.repo = ?1 AND p.number = ?2",
                     VALUES(V(pause->selector.repo_id), V(pause->selector.pull)), subject_of);
    /* Only a refresh that reads GitHub merges, or enters or leaves the merge queue. */
    bool needs_reads = pause->is_of_merges || pause->selector.pull;
    LIST_EACH (const Subject, subject, subjects)
        if (selector_selects_subject(
                &pause->selector, subject->repo,
                subject_kind(subject->id) == SUBJECT_GROUP ? pause->selector.pull : subject->id))
            (needs_reads ? subjects_wake : subjects_wake_for_work)(db, subject->repo, subject->id);
}

static void record(Db *db, Control *control)
{
    control->id = db_number(db, "SELECT coalesce(max(id), 0) + 1 FROM controls", NO_VALUES);
    rows_put(db, &controls_table, control, OWNER_NOBODY);
}

static bool lift(Db *db, const Control *pause)
{
    wake_for_pause(db, pause);
    return db_run(db, "UPDATE controls SET ended_ms = ?2 WHERE id = ?1 AND ended_ms = 0",
                  VALUES(V(pause->id), V(clock_now_ms())));
}

bool store_control_add(Store *store, Control *control, const List *lifted, const List *tasks,
                       GError **error)
{
    Db *db = store->db;
    store_begin(store, DB_WRITE);
    record(db, control);
    if (control->kind == CONTROL_PAUSE)
        wake_for_pause(db, control);
    LIST_EACH (const Control, pause, lifted)
        lift(db, pause);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    LIST_EACH (ControlTask, task, tasks) {
        task->control = control->id;
        if (subject_kind(task->subject) !=
            SUBJECT_QUEUE) /* That has several runs, and reads the marks. */
            list_add(kept, task);
        subjects_wake(db, task->repo, task->subject);
        if (task->kind == CONTROL_CANCEL)
            db_query_among(db, "UPDATE builds SET wish = ?4 " OF_RUN " AND verdict = 0 AND ...",
                           VALUES(RUN_KEY(task), V(WISH_STOP)), (Among){ "name", task->jobs }, NULL,
                           NULL);
    }
    rows_put_all(db, &control_tasks_table, kept, OWNER_NOBODY);
    return store_end(store, 0, error);
}

bool store_pause_expire(Store *store, const Control *pause, GError **error)
{
    Control resume = { .kind = CONTROL_RESUME,
                       pause->selector,
                       pause->is_of_merges,
                       .reason = "its time was up",
                       .at_ms = clock_now_ms() };
    store_begin(store, DB_WRITE);
    if (lift(store->db, pause))
        record(store->db, &resume);
    return store_end(store, 0, error);
}

#define OF_LIVE_REPLICA "replica IN (SELECT name FROM replicas)"

bool store_health_save(Store *store, const HealthReport *report, GError **error)
{
    store_begin(store, DB_WRITE);
    db_run(store->db, "DELETE FROM health_reports WHERE NOT " OF_LIVE_REPLICA, NO_VALUES);
    rows_put(store->db, &health_reports_table, report, OWNER_WORKER);
    return store_end(store, 0, error);
}

static bool is_alive(const Store *store, const Assignments *assignments, const char *name)
{
    LIST_EACH (const Replica, replica, assignments->replicas)
        if (text_equal(replica->name, name))
            return true;
    return !store_is_shared(store);
}

List *store_health_reports(Store *store, Pool *pool, GError **error)
{
    Assignments assignments;
    store_begin(store, DB_READ);
    const List *reports =
        rows_select(store->db, pool, &health_reports_table, "ORDER BY replica", NO_VALUES);
    if (!store_end(store, 0, error) || !store_assignments(store, pool, &assignments, error))
        return NULL;
    List *live = pool_list(pool);
    LIST_EACH (const HealthReport, report, reports)
        if (is_alive(store, &assignments, report->replica))
            list_add(live, report);
    return live;
}

bool store_troubles(Store *store, Pool *pool, Troubles *troubles, GError **error)
{
    troubles->reports = store_health_reports(store, pool, error);
    if (!troubles->reports)
        return false;
    store_begin(store, DB_READ);
    troubles->pauses = pauses_load(store->db, pool);
    troubles->held_up =
        rows_select(store->db, pool, table_narrow(pool, &builds_table, " server path wait why "),
                    "WHERE " BUILD_IS_LIVE " AND state <> 4 AND wish <> ?1"
                    " AND (wait = ?2 OR is_stuck = 1) ORDER BY server, path",
                    VALUES(V(WISH_STOP), V(WAIT_DISABLED)));
    return store_end(store, 0, error);
}
