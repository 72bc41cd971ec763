/* What the starter and the follower share. */
#include "bot/engine/executor.h"

#include <inttypes.h>

#include "base/secret.h"
#include "bot/policy/control.h"
#include "bot/policy/run/build_branch.h"
#include "bot/report/report.h"
#include "bot/store/build_branches.h"
#include "bot/store/controls.h"

bool round_begin(Round *round, Server *server, Pool *pool, GError **error)
{
    Store *store = server->engine->store;
    const List *repos = store_repos(store, pool, error);
    *round = (Round){
        server,           pool,           repos, repos ? store_pauses(store, pool, error) : NULL,
        pool_table(pool), pool_list(pool)
    };
    return round->pauses != NULL;
}

JobWork *round_work(Round *round, const Build *build)
{
    Pool *pool = round->pool;
    Server *server = round->server;
    char *key = server->backend->survey
                    ? pool_take(pool, g_ascii_strdown(build->path, -1))
                    : (char *)pool_printf(pool, "%" PRId64 " %d %s", build->repo, build->subject,
                                          build->path);
    JobWork *work = g_hash_table_lookup(round->by_key, key);
    if (work)
        return work;
    /* A pool serves one thread at a time, so each visit has its own. */
    Pool *own = pool_own(pool, pool_new(), (GDestroyNotify)pool_free);
    work = POOL_NEW(pool, JobWork);
    *work = (JobWork){ { server->remote, own, build->path, pool_list(own) }, server, key };
    g_hash_table_insert(round->by_key, key, work);
    list_add(round->works, work);
    return work;
}

Tracked *round_track(const Round *round, Build *build, GError **error)
{
    const Repo *repo = engine_find_repo(round->repos, build->repo);
    Tracked *tracked = POOL_NEW(round->pool, Tracked);
    *tracked = (Tracked){ build, repo ? repo->full_name : "?",
                          .is_covered_by_pause =
                              pause_of_build(round->pauses, SELECTABLE(build)) != NULL };
    bool needs_facts = kind_traits(build->kind)->starts_by_push && build->state != BUILD_RUNNING;
    Store *store = round->server->engine->store;
    if (needs_facts && !store_push_facts(store, round->pool, build, &tracked->facts, error))
        return NULL;
    if (build->has_asked_for_branch && build_lacks_branch(build) &&
        !store_build_branch_facts(store, round->pool, build, &tracked->facts, error))
        return NULL;
    return tracked;
}

bool round_run(const List *works, void (*work)(void *, void *), void *context, GError **error)
{
    thread_for_each(works, EXECUTOR_CONNECTIONS, work, context);
    LIST_EACH (JobWork, each, works) {
        if (each->error && !*error)
            g_propagate_error(error, g_steal_pointer(&each->error));
        g_clear_error(&each->error);
    }
    return !*error;
}

static BuildAction decide(const JobWork *work, const Tracked *tracked)
{
    Observation seen = tracked->seen;
    seen.pace = work->server->pace;
    seen.gap_ms = work->gap_ms;
    seen.is_first_poll = work->visit.poll && work->visit.poll->number == 1;
    seen.is_covered_by_pause = tracked->is_covered_by_pause;
    seen.push = tracked->facts.push;
    seen.branch = tracked->facts.branch;
    return build_decide(tracked->build, &seen, work->visit.now_ms);
}

BuildAction executor_decide(JobWork *work, Tracked *tracked)
{
    Build *build = tracked->build;
    BuildAction action;
    while ((action = decide(work, tracked)).kind == ACTION_EXAMINE)
        work->server->backend->examine(&work->visit, tracked);
    if (action.kind == ACTION_TRIGGER)
        return action;
    if (action.build.started_ms && !build->started_ms)
        tracked_log(tracked, "started as build %" PRId64, action.build.build_number);
    if (action.note)
        tracked_log(tracked, "%s", action.note);
    if (action.build.state == BUILD_DONE && build->state != BUILD_DONE)
        tracked_log(tracked, "%s", report_build_outcome(work->visit.pool, &action.build));
    *build = action.build;
    return action;
}

static void set_time(Server *server, GHashTable *times, const char *key, int64_t time_ms)
{
    pthread_mutex_lock(&server->lock);
    g_hash_table_insert(times, g_strdup(key), g_memdup2(&time_ms, sizeof time_ms));
    pthread_mutex_unlock(&server->lock);
}

static int64_t get_time(Server *server, GHashTable *times, const char *key)
{
    pthread_mutex_lock(&server->lock);
    const int64_t *found = g_hash_table_lookup(times, key);
    int64_t time_ms = found ? *found : 0;
    pthread_mutex_unlock(&server->lock);
    return time_ms;
}

static gboolean is_before(G_GNUC_UNUSED void *key, void *time_ms, void *limit_ms)
{
    return *(int64_t *)time_ms < *(int64_t *)limit_ms;
}

void executor_forget(Server *server, int64_t before_ms)
{
    pthread_mutex_lock(&server->lock);
    g_hash_table_foreach_remove(server->troubled_until, is_before, &before_ms);
    g_hash_table_foreach_remove(server->triggering_until, is_before, &before_ms);
    pthread_mutex_unlock(&server->lock);
}

void executor_trigger(JobWork *work, Tracked *tracked, const Build *intent)
{
    Server *server = work->server;
    Build *build = tracked->build, before = *build;
    bool is_intended = false;
    set_time(server, server->triggering_until, work->key, INT64_MAX);
    store_build_intend(server->engine->store, intent, &is_intended, &work->error);
    if (is_intended) {
        *build = *intent;
        server->backend->start(&work->visit, tracked);
        if (tracked->seen.sight == SEEN_NO_ANSWER) /* It was not sent, so it does not count. */
            *build = before;
        executor_decide(work, tracked);
        List *one = pool_list(work->visit.pool);
        list_add(one, build);
        store_builds_save(server->engine->store, one, &work->error);
    }
    set_time(server, server->triggering_until, work->key, clock_now_ms());
}

bool executor_was_triggering(const JobWork *work, int64_t since_ms)
{
    return get_time(work->server, work->server->triggering_until, work->key) >= since_ms;
}

/* A job that cannot be started may still have results to read, and the other way round. */
static const char *trouble_key(const JobWork *work)
{
    return pool_printf(work->visit.pool, "%s %s", work->visit.poll ? "poll" : "start", work->key);
}

bool executor_is_troubled(const JobWork *work)
{
    return get_time(work->server, work->server->troubled_until, trouble_key(work)) > clock_now_ms();
}

void executor_note_problem(JobWork *work, int64_t began_ms)
{
    Server *server = work->server;
    if (!work->visit.problem || server->engine->stopping)
        return;
    /* A job whose requests hang would otherwise keep a connection for itself. */
    int64_t pause_ms = MAX(SECOND_MS, 4 * (clock_monotonic_ms() - began_ms));
    const Backend *backend = server->backend;
    if (backend->is_reachable && !backend->is_reachable(server->remote, work->visit.pool)) {
        int none = 0; /* No other job is tried until a poll has reached the server. */
        atomic_compare_exchange_strong(&server->failures, &none, 1);
        return;
    }
    log_warning("%s: %s: will try again: %s", server->role, work->visit.path, work->visit.problem);
    set_time(server, server->troubled_until, trouble_key(work), clock_now_ms() + pause_ms);
}

void executor_remember_passwords(Pool *pool, const Build *build, const Job *job)
{
    const List *values = build_passwords(pool, build, job);
    LIST_EACH (const char, value, values)
        secret_remember(value);
}
