#include "bot/store/history.h"

#include "base/error.h"
#include "bot/store/internal.h"

enum {
    JOBS_AT_A_TIME = 128 /* Workers wait for the store while a transaction lasts. */
};

G_STATIC_ASSERT(BUILD_WANTED == 0 && BUILD_POSTING == 1 && BUILD_QUEUED == 2 && BUILD_RUNNING == 3);
#define IS_UNFINISHED BUILD_IS_LIVE " AND state <> 4"

#define JOB_RESULTS " name state earlier_builds carried_from failed_before failed_on_other_tree "
#define JOB_AXES JOB_RESULTS "family axes runner required kind needs blame broken_at "
#define BUILD_RESULTS " verdict wanted_ms started_ms ended_ms duration_ms agent_wait_ms "
#define BUILD_AXES BUILD_RESULTS "wait cache_counted cache_hits cache_requests "
#define BUILD_PLACE                                                                                \
    "kind server path base wish state why is_stuck build_number handle cause detail "              \
    "timeout_ms queue_timeout_ms name family runner "

static const struct {
    const char *job;
    const char *build;
} details[] = {
    [DETAIL_RESULTS] = { JOB_RESULTS, BUILD_RESULTS },
    [DETAIL_AXES] = { JOB_AXES, BUILD_AXES },
    [DETAIL_ALL] = { JOB_AXES "server path carried_pull is_cut_short ", BUILD_AXES BUILD_PLACE
                     "failed_test_count failed_tests excerpt excerpt_is_tail steps "
                     "fault log_lines has_diagnostics explained " },
};

/* A run's list of changed files can be long. */
static const Table *runs_outline(Pool *pool)
{
    return table_narrow(pool, &runs_table,
                        " head base target merged author source_branch reason asked_by "
                        "created_ms ended_ms verdict ending cancelled_by cancel_reason source_repo "
                        "target_repo labels support file_version file_problem ");
}

List *history_select(Db *db, Pool *pool, const Table *table, const char *where, const char *order,
                     Values arguments, Slice *slice)
{
    slice->total = db_number(
        db, pool_printf(pool, "SELECT count(*) FROM %s %s", table->name, where), arguments);

    size_t count = arguments.count;
    Value *all = pool_take(pool, g_new(Value, count + 2));
    for (size_t i = 0; i < count; i++)
        all[i] = arguments.values[i];
    all[count] = V(slice->limit);
    all[count + 1] = V(slice->skip);
    const char *clauses = pool_printf(pool, "%s ORDER BY %s LIMIT ?%zu OFFSET ?%zu", where, order,
                                      count + 1, count + 2);
    return rows_select(db, pool, table, clauses, (Values){ all, count + 2 });
}

static List *read_slice(Store *store, Pool *pool, const Table *table, const char *where,
                        const char *order, Values arguments, Slice *slice, GError **error)
{
    store_begin(store, DB_READ);
    List *rows = history_select(store->db, pool, table, where, order, arguments, slice);
    return store_end(store, 0, error) ? rows : NULL;
}

const Pull *history_pull(Store *store, Pool *pool, int64_t repo, int number, GError **error)
{
    store_begin(store, DB_READ);
    const Pull *pull = rows_find(store->db, pool, &pulls_table, OF_PULL " AND head <> ''",
                                 VALUES(V(repo), V(number)));
    if (!store_end(store, 0, error))
        return NULL;
    if (!pull)
        error_set(error, ERROR_NOT_FOUND, "the bot has no record of pull request %d", number);
    return pull;
}

List *history_branch_results(Store *store, Pool *pool, const Branch *branch, GError **error)
{
    store_begin(store, DB_READ);
    List *jobs = branches_load_results(store->db, pool, branch->repo, branch->name, true);
    return store_end(store, 0, error) ? jobs : NULL;
}

List *history_statuses(Store *store, Pool *pool, const Pull *pull, GError **error)
{
    store_begin(store, DB_READ);
    List *statuses =
        rows_select(store->db, pool, &statuses_table, OF_SUBJECT " AND head = ?3 ORDER BY context",
                    VALUES(V(pull->repo), V(pull->number), V(pull->head.hex)));
    return store_end(store, 0, error) ? statuses : NULL;
}

List *history_command_records(Store *store, Pool *pool, const Pull *pull, Slice *slice,
                              GError **error)
{
    return read_slice(store, pool, &command_records_table, OF_PULL, "judged_ms DESC, event DESC",
                      VALUES(V(pull->repo), V(pull->number)), slice, error);
}

List *history_runs(Store *store, Pool *pool, int64_t repo, int number, Slice *slice, GError **error)
{
    if (number)
        return read_slice(store, pool, runs_outline(pool), OF_SUBJECT, "run DESC",
                          VALUES(V(repo), V(number)), slice, error);
    return read_slice(store, pool, runs_outline(pool), "WHERE repo = ?1 AND subject > 0",
                      "created_ms DESC, subject DESC, run DESC", VALUES(V(repo)), slice, error);
}

List *history_other_runs(Store *store, Pool *pool, int64_t repo, int64_t since_ms, Slice *slice,
                         GError **error)
{
    return read_slice(
        store, pool, runs_outline(pool), "WHERE repo = ?1 AND subject < 0 AND created_ms >= ?2",
        "created_ms DESC, subject, run DESC", VALUES(V(repo), V(since_ms)), slice, error);
}

List *history_forecasts(Store *store, Pool *pool, const Run *run, GError **error)
{
    store_begin(store, DB_READ);
    List *forecasts = rows_select(store->db, pool, &forecasts_table, OF_RUN " ORDER BY server",
                                  VALUES(RUN_KEY(run)));
    return store_end(store, 0, error) ? forecasts : NULL;
}

List *history_departures(Store *store, Pool *pool, const Queue *queue, Slice *slice, GError **error)
{
    store_begin(store, DB_READ);
    List *departures =
        history_select(store->db, pool, &departures_table, "WHERE repo = ?1 AND base = ?2",
                       "left_ms DESC, ticket DESC", VALUES(V(queue->repo), V(queue->name)), slice);
    LIST_EACH (Departure, departure, departures)
        departure->caption = pulls_caption(store->db, pool, departure->repo, departure->number);
    return store_end(store, 0, error) ? departures : NULL;
}

static const void *search_step_of(Pool *pool, const Value *row)
{
    return POOL_COPY(pool, (&(SearchStep){ (int)row[0].number, row[1].number }));
}

List *history_search(Store *store, Pool *pool, const Queue *queue, const char *job, GError **error)
{
    store_begin(store, DB_READ);
    List *steps = db_map(store->db, pool,
                         "SELECT run, state FROM jobs " OF_SUBJECT " AND name = ?3 AND run IN"
                         " (SELECT run FROM runs " OF_SUBJECT " AND " RUN_IS_KEPT_BY_QUEUE ")"
                         " ORDER BY run",
                         VALUES(V(queue->repo), V(queue->subject), V(job)), search_step_of);
    return store_end(store, 0, error) ? steps : NULL;
}

static void tally_jobs(const Value *row, void *context)
{
    RunTally *tally = context;
    if (row[0].number >= 0 && row[0].number < JOB_STATES)
        tally->jobs[row[0].number] = (int)row[1].number;
}

const RunTally *history_tally(Store *store, Pool *pool, int64_t repo, int number, int run,
                              GError **error)
{
    Values key = VALUES(V(repo), V(number), V(run));
    const Table *runs = runs_outline(pool);
    RunTally *tally = POOL_NEW(pool, RunTally);
    store_begin(store, DB_READ);
    Run *found = rows_find(store->db, pool, runs, OF_RUN, key);
    if (found)
        runs_load_changes(store->db, pool, found);
    tally->run = found;
    db_query(store->db, "SELECT state, count(*) FROM jobs " OF_RUN " GROUP BY state", key,
             tally_jobs, tally);
    if (!store_end(store, 0, error))
        return NULL;
    if (tally->run)
        return tally;
    error_set(error, ERROR_NOT_FOUND, "%s has no run %d, or it is older than keep_history",
              subject_is_pull(number) ? pool_printf(pool, "pull request %d", number)
              : subject_kind(number) == SUBJECT_BRANCH ? "the branch"
                                                       : "the merge queue",
              run);
    return NULL;
}

/* The jobs of a run are numbered from 0, with no gaps. */
static void add_jobs(Db *db, Pool *pool, const Table *of_jobs, const Table *of_builds,
                     const Run *run, int64_t first, int64_t end, List *all)
{
    Values range = VALUES(V(run->repo), V(run->subject), V(run->run), V(first), V(end));
#define IN_RANGE OF_RUN " AND job >= ?4 AND job < ?5 ORDER BY job"
    List *jobs = rows_select(db, pool, of_jobs, IN_RANGE, range);
    List *builds = rows_select(db, pool, of_builds, IN_RANGE ", attempt", range);
    LIST_EACH (Job, job, jobs) {
        job->builds = pool_list(pool);
        list_add(all, job);
    }
    LIST_EACH (const Build, build, builds) {
        const Job *job = list_at(jobs, build->job - first);
        if (job)
            list_add(job->builds, build);
    }
}

List *history_jobs(Store *store, Pool *pool, const Run *run, Detail detail, Slice *slice,
                   GError **error)
{
    const Table *of_jobs = table_narrow(pool, &jobs_table, details[detail].job);
    const Table *of_builds = table_narrow(pool, &builds_table, details[detail].build);
    store_begin(store, DB_READ);
    slice->total = db_number(store->db, "SELECT count(*) FROM jobs " OF_RUN,
                             VALUES(V(run->repo), V(run->subject), V(run->run)));
    bool is_read = store_end(store, 0, error);

    List *jobs = pool_list(pool);
    int64_t end = MIN(slice->total, slice->skip + slice->limit);
    for (int64_t first = slice->skip; is_read && first < end; first += JOBS_AT_A_TIME) {
        store_begin(store, DB_READ);
        add_jobs(store->db, pool, of_jobs, of_builds, run, first, MIN(end, first + JOBS_AT_A_TIME),
                 jobs);
        is_read = store_end(store, 0, error);
    }
    return is_read ? jobs : NULL;
}

static const void *server_tally_of(Pool *pool, const Value *row)
{
    ServerTally tally = { pool_strdup(pool, row[0].text), (int)row[1].number, (int)row[2].number,
                          (int)row[3].number };
    return POOL_COPY(pool, &tally);
}

List *history_servers(Store *store, Pool *pool, GError **error)
{
    store_begin(store, DB_READ);
    List *servers =
        db_map(store->db, pool,
               "SELECT server, count(CASE WHEN state = 0 THEN 1 END),"
               " count(CASE WHEN state IN (1, 2) OR (state = 3 AND wait = ?1) THEN 1 END),"
               " count(CASE WHEN state = 3 AND wait <> ?1 THEN 1 END)"
               " FROM builds WHERE " IS_UNFINISHED " GROUP BY server ORDER BY server",
               VALUES(V(WAIT_AGENT)), server_tally_of);
    return store_end(store, 0, error) ? servers : NULL;
}
