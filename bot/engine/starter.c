/* Starts a server's waiting builds. A trigger is not idempotent, so its intent is stored first, and
 * nothing is sent that could be confused with a trigger that is still unresolved. */
#include <inttypes.h>

#include "bot/engine/executor.h"
#include "bot/policy/run/build_branch.h"
#include "bot/policy/run/forecast.h"
#include "bot/policy/run/schedule.h"
#include "bot/store/line.h"

/* A long line is read again when something changes, so that a newcomer gets its turn. Reading it
 * takes time too, so this much is spent on starting in between. */
enum {
    SHORTEST_TIME_SLICE_MS = 250
};

/* Those chosen together start in any order, so more would let one job get far ahead of the line. */
enum {
    MOST_CHOSEN = 16
};

/* A forecast goes through the whole line, so that of a long one rests for this long a build. */
enum {
    FEW_BUILDS = 500,
    REST_PER_BUILD_MS = 1,
    FORECAST_LASTS_MS = 30 * SECOND_MS,
};

typedef struct {
    Server *server;
    uint64_t rings; /* Of the builds' bell, before they were read. */
    int64_t began_ms;
    atomic_bool has_started; /* Any build, since then. */
    int64_t next_forecast_ms;
    int64_t next_recheck_ms; /* Of disabled jobs. */
} Starter;

/* One step's work. */
typedef struct {
    Starter *starter;
    Round round;
    List *builds;       /* Build: those that have been read whole. */
    GHashTable *by_key; /* The same. */
    GHashTable *tried;  /* The keys of those that have had their turn. */
} Starting;

#define KEY_OF(pool, build)                                                                        \
    ((char *)pool_printf((pool), "%" PRId64 " %d %d %d %d", (build)->repo, (build)->subject,       \
                         (build)->run, (build)->job, (build)->attempt))

static Bell *builds_bell(const Server *server)
{
    return store_bell(server->engine->store, TOPIC_BUILDS);
}

static const ServerConfig *limits_of(const Server *server)
{
    return config_limits(server->engine->config, server->name);
}

static bool must_break_off(const Starter *starter)
{
    const Server *server = starter->server;
    int64_t spent_ms = clock_now_ms() - starter->began_ms;
    bool is_stale =
        bell_count(builds_bell(server)) != starter->rings || spent_ms > server->pace.poll_ms;
    return server->failures || engine_is_cut_short(server->engine) ||
           (starter->has_started && spent_ms >= SHORTEST_TIME_SLICE_MS && is_stale);
}

/* For a build that the server has, or may have. */
static void note_on_server(JobWork *work, Tracked *tracked)
{
    Pool *pool = work->visit.pool;
    list_add(work->visit.builds, tracked);
    work->has_unanswered |= tracked->build->state == BUILD_POSTING;
    work->requests = work->requests ?: pool_table(pool);
    g_hash_table_add(work->requests, (char *)build_request_key(pool, tracked->build));
}

/* The server would merge the request into an equal one in its queue, and a search cannot tell two
 * unanswered triggers of one job apart. */
static bool must_wait_for_another(const JobWork *work, const Build *build)
{
    if (kind_traits(build->kind)->has_own_branch)
        return false;
    return work->has_unanswered ||
           (work->requests &&
            g_hash_table_contains(work->requests, build_request_key(work->visit.pool, build)));
}

static void give_marker(Pool *pool, Build *build)
{
    if (!text_is_set(build->marker))
        build->marker = pool_take(pool, g_uuid_string_random());
}

/* A build that its job would misread gets its error here. */
static bool compose(JobWork *work, Tracked *tracked)
{
    Pool *pool = work->visit.pool;
    Build *build = tracked->build;
    const Job *job = store_build_job(work->server->engine->store, pool, build, &work->error);
    if (!job)
        return false;
    give_marker(pool, build);
    if (build_compose(pool, build, job, tracked->declared, work->visit.now_ms))
        executor_remember_passwords(pool, build, job);
    else
        tracked->seen = (Observation){ SEEN_ERROR, .cause = build->cause, .detail = build->detail };
    return true;
}

/* The build stays wanted, so that no verdict is made up. */
static void rehearse(Pool *pool, const Tracked *tracked)
{
    List *values = pool_list(pool);
    LIST_EACH (const Pair, pair, tracked->build->sent)
        list_add(values, pool_printf(pool, "%s=%s", pair->name, pair->value));
    if (kind_traits(tracked->build->kind)->has_own_branch)
        tracked_log(tracked, "would push, so that %s is at %s",
                    build_branch_name(pool, tracked->build), tracked->build->merged.hex);
    tracked_log(tracked, "would trigger with %s", list_join(pool, values, " "));
    tracked->build->posts++;
}

static void try_start(JobWork *work, Tracked *tracked)
{
    bool is_dry_run = work->server->engine->is_dry_run;
    if (is_dry_run && tracked->build->posts)
        return;
    work->server->backend->prepare(&work->visit, tracked);
    work->visit.now_ms = clock_now_ms();
    if (is_dry_run && tracked->seen.sight == SEEN_BUSY) /* With another bot's builds. */
        tracked->seen.sight = SEEN_READY;
    if (tracked->seen.sight == SEEN_READY && !compose(work, tracked))
        return;
    BuildAction action = executor_decide(work, tracked);
    if (action.kind == ACTION_TRIGGER && is_dry_run)
        rehearse(work->visit.pool, tracked);
    else if (action.kind == ACTION_TRIGGER && !must_wait_for_another(work, tracked->build))
        executor_trigger(work, tracked, &action.build);
}

static void start_chosen(void *job_work, void *context)
{
    JobWork *work = job_work;
    Starter *starter = context;
    LIST_EACH (Tracked, tracked, work->chosen) {
        if (work->error || must_break_off(starter))
            break;
        if (!work->visit.problem && !executor_is_troubled(work)) {
            int64_t began_ms = clock_monotonic_ms();
            try_start(work, tracked);
            executor_note_problem(work, began_ms);
        }
        if (build_holds_slot(tracked->build)) {
            note_on_server(work, tracked);
            starter->has_started = true;
        } else if (executor_is_troubled(work)) {
            tracked->seen = (Observation){ SEEN_NO_ANSWER, .wait = WAIT_SERVER };
            executor_decide(work, tracked);
        }
    }
    work->chosen = NULL;
}

/* Adds the build to those that its job's work is to deal with, and that to `works`. */
static void choose(Round *round, Build *build, List *works)
{
    JobWork *work = round_work(round, build);
    if (!work->chosen) {
        work->chosen = pool_list(round->pool);
        list_add(works, work);
    }
    list_add(work->chosen, round_track(round, build, NULL)); /* It needs no facts. */
}

static void add_whole(Starting *starting, Build *build)
{
    list_add(starting->builds, build);
    g_hash_table_insert(starting->by_key, KEY_OF(starting->round.pool, build), build);
}

/* Tries to start each LineBuild. One that does not start gives its slot back. */
static bool start_all(Starting *starting, Schedule *schedule, const List *chosen, GError **error)
{
    Round *round = &starting->round;
    Pool *pool = round->pool;
    List *parked = pool_list(pool), *works = pool_list(pool);
    LIST_EACH (const LineBuild, each, chosen)
        if (!g_hash_table_contains(starting->by_key, KEY_OF(pool, each)))
            list_add(parked, each);
    const List *read = parked->len
                           ? store_builds_of_line(round->server->engine->store, pool, parked, error)
                           : parked;
    LIST_EACH (Build, build, read)
        add_whole(starting, build);
    LIST_EACH (const LineBuild, each, read ? chosen : NULL) {
        Build *build = g_hash_table_lookup(starting->by_key, KEY_OF(pool, each));
        g_hash_table_add(starting->tried, KEY_OF(pool, each));
        if (build->state == BUILD_WANTED && !build_lacks_branch(build))
            choose(round, build, works);
    }
    if (!read || !round_run(works, start_chosen, starting->starter, error))
        return false;
    LIST_EACH (LineBuild, each, chosen) {
        const Build *build = g_hash_table_lookup(starting->by_key, KEY_OF(pool, each));
        if (build_holds_slot(build))
            each->state = build->state;
        else
            schedule_release(schedule, each);
        each->wait = build->wait;
    }
    return true;
}

/* Fills the free slots. The builds that are left over then wait for one. */
static bool start_in_order(Starting *starting, Line *line, GError **error)
{
    Pool *pool = starting->round.pool;
    const Server *server = starting->starter->server;
    int64_t now_ms = clock_now_ms();
    Schedule *schedule = schedule_new(pool, line, limits_of(server), now_ms);
    while (!must_break_off(starting->starter)) {
        List *chosen = pool_list(pool);
        for (LineBuild *next; chosen->len < MOST_CHOSEN && (next = schedule_next(schedule));)
            list_add(chosen, next);
        if (!chosen->len)
            break;
        if (!start_all(starting, schedule, chosen, error))
            return false;
    }
    /* After breaking off, those for which there are slots are about to start. */
    for (const LineBuild *next; (next = schedule_next(schedule));)
        g_hash_table_add(starting->tried, KEY_OF(pool, next));
    LIST_EACH (Build, build, server->failures ? NULL : starting->builds)
        if (!g_hash_table_contains(starting->tried, KEY_OF(pool, build)))
            build_wait_for_slot(build, now_ms);
    return true;
}

static void recheck_job(void *job_work, G_GNUC_UNUSED void *context)
{
    JobWork *work = job_work;
    LIST_EACH (Tracked, tracked, executor_is_troubled(work) ? NULL : work->chosen) {
        int64_t began_ms = clock_monotonic_ms();
        work->server->backend->prepare(&work->visit, tracked);
        executor_note_problem(work, began_ms);
        if (work->visit.problem)
            break;
        if (tracked->seen.sight == SEEN_READY) /* It has no slot yet. */
            tracked->seen = (Observation){ SEEN_BUSY };
        work->visit.now_ms = clock_now_ms();
        executor_decide(work, tracked);
    }
    work->chosen = NULL;
}

/* Once a poll, and whether or not a slot is free, so that no status blames a job that is enabled.
 */
static bool recheck_disabled(Starting *starting, GError **error)
{
    Starter *starter = starting->starter;
    if (starter->server->failures || clock_now_ms() < starter->next_recheck_ms)
        return true;
    starter->next_recheck_ms = clock_now_ms() + starter->server->pace.poll_ms;
    List *works = pool_list(starting->round.pool);
    LIST_EACH (Build, build, starting->builds)
        if (build->state == BUILD_WANTED && build->wait == WAIT_DISABLED)
            choose(&starting->round, build, works);
    return round_run(works, recheck_job, NULL, error);
}

/* What needs no request: a cancel, a push, an outage. Returns whether a push has handed the build
 * to the follower. */
static bool consider(JobWork *work, Tracked *tracked)
{
    const Server *server = work->server;
    Build *build = tracked->build;
    bool starts_by_push = kind_traits(build->kind)->starts_by_push;
    /* A dry run pushes nothing, so whatever runs on the branch is another bot's. */
    if (starts_by_push && server->engine->is_dry_run)
        return false;
    work->visit.now_ms = clock_now_ms();
    if (build_lacks_branch(build)) {
        give_marker(work->visit.pool, build);
        if (server->engine->is_dry_run) /* So it asks for no push. */
            build->branch_pushed_ms = work->visit.now_ms;
    }
    tracked->seen = (Observation){ SEEN_UNASKED, .wait = server_wait(server) };
    executor_decide(work, tracked);
    if (!starts_by_push || (!build_holds_slot(build) && !build->watch_until_ms))
        return false;
    Pool *pool = work->visit.pool;
    if (server->backend->branch_path)
        build->path =
            server->backend->branch_path(pool, build->path, push_branch_name(pool, build->subject));
    return true;
}

static bool consider_all(Starting *starting, GError **error)
{
    Round *round = &starting->round;
    bool has_handed_over = false;
    LIST_EACH (Build, build, starting->builds) {
        if (build->state == BUILD_WANTED ||
            (build_holds_slot(build) && !kind_traits(build->kind)->starts_by_push)) {
            JobWork *work = round_work(round, build);
            Tracked *tracked = round_track(round, build, error);
            if (!tracked)
                return false;
            if (build->state == BUILD_WANTED)
                has_handed_over |= consider(work, tracked);
            else
                note_on_server(work, tracked);
        }
    }
    if (!recheck_disabled(starting, error) ||
        !store_builds_save(round->server->engine->store, starting->builds, error))
        return false;
    if (has_handed_over)
        bell_ring(builds_bell(round->server));
    return true;
}

static bool update_forecasts(Starter *starter, Pool *pool, const Line *line, GError **error)
{
    int64_t now_ms = clock_now_ms(), builds = list_size(line->builds);
    if (builds > FEW_BUILDS && now_ms < starter->next_forecast_ms)
        return true;
    starter->next_forecast_ms = now_ms + (builds > FEW_BUILDS ? builds * REST_PER_BUILD_MS : 0);
    const List *forecasts = forecast_line(pool, line, limits_of(starter->server), now_ms);
    return store_forecasts_save(starter->server->engine->store, line, forecasts, error);
}

static int64_t next_step_ms(const Starter *starter, const Line *line)
{
    const Server *server = starter->server;
    LIST_EACH (const LineBuild, build, line->builds)
        if (build->state == BUILD_WANTED)
            return clock_now_ms() +
                   (must_break_off(starter) && !server->failures ? 0 : server->pace.poll_ms);
    return line->builds->len ? clock_now_ms() + FORECAST_LASTS_MS : 0;
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    Starter *starter = context;
    Server *server = starter->server;
    Store *store = server->engine->store;
    starter->rings = bell_count(builds_bell(server));
    Starting starting = { starter, .builds = pool_list(pool), pool_table(pool), pool_table(pool) };
    /* An outage is noted in every build. */
    const List *builds =
        store_builds_not_running(store, pool, server->name, server->failures, error);
    if (!builds || !round_begin(&starting.round, server, pool, error))
        return 0;
    LIST_EACH (Build, build, builds)
        add_whole(&starting, build);
    Line *line =
        consider_all(&starting, error) ? store_line(store, pool, server->name, error) : NULL;
    starter->began_ms = clock_now_ms();
    starter->has_started = false;
    if (!line || !start_in_order(&starting, line, error))
        return 0;
    int64_t next_ms = next_step_ms(starter, line);
    /* The forecasts come first, so that a status which tells of a wait has its place too. */
    if (update_forecasts(starter, pool, line, error))
        store_builds_save(store, starting.builds, error);
    return next_ms;
}

void starter_main(void *context)
{
    Server *server = context;
    Starter starter = { server };
    engine_loop(server->engine, server->role, TOPIC_BUILDS, step, &starter);
}
