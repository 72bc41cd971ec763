/* Polls a server for the builds that it has, or may have, and does what build_decide says. */
#include "bot/engine/executor.h"

enum {
    POLLS_BETWEEN_IDLE_CHECKS = 5
};

typedef struct {
    Server *server;
    Poll poll;
    int64_t began_ms;     /* When this poll's builds were read. */
    int64_t last_poll_ms; /* 0 after a time with nothing to follow. */
    int64_t next_poll_ms;
    int64_t next_idle_check_ms;
} Follower;

typedef struct {
    Tracked *tracked;
    BuildAction action;
} Pending;

static void act(const Follower *follower, JobWork *work, const Pending *pending)
{
    const Backend *backend = work->server->backend;
    Tracked *tracked = pending->tracked;
    /* What the starter has just triggered is not among this poll's builds, and looks like one. */
    if (pending->action.stops_doubles && !executor_was_triggering(work, follower->began_ms))
        backend->stop_doubles(&work->visit, tracked);
    if (pending->action.kind == ACTION_TRIGGER) {
        executor_trigger(work, tracked, &pending->action.build);
    } else if (pending->action.kind != ACTION_NONE) {
        (pending->action.kind == ACTION_STOP ? backend->stop : backend->scan)(&work->visit,
                                                                              tracked);
        executor_decide(work, tracked);
    }
}

static void follow_job(void *job_work, void *context)
{
    JobWork *work = job_work;
    Server *server = work->server;
    Pool *pool = work->visit.pool;
    int64_t began_ms = clock_monotonic_ms();
    if (!server->failures && !executor_is_troubled(work))
        server->backend->observe(&work->visit);

    List *builds = pool_list(pool), *pendings = pool_list(pool);
    bool has_result = false;
    LIST_EACH (Tracked, tracked, work->visit.builds) {
        Pending pending = { tracked, executor_decide(work, tracked) };
        list_add(builds, tracked->build);
        if (pending.action.kind != ACTION_NONE || pending.action.stops_doubles)
            list_add(pendings, POOL_COPY(pool, &pending));
        has_result |= tracked->build->state == BUILD_DONE;
    }
    work->gap_ms = 0; /* It has been accounted for. */
    /* A result does not wait for slower jobs, and the reason for a stop is stored before the stop.
     * The rest is saved in one go, when the poll ends. */
    if (has_result || pendings->len)
        store_builds_save(server->engine->store, builds, &work->error);
    LIST_EACH (const Pending, pending, pendings)
        if (!work->error)
            act(context, work, pending);
    executor_note_problem(work, began_ms);
}

/* Sorts the builds into visits, each as not seen so far. */
static bool track_all(const Follower *follower, Round *round, const List *builds, GError **error)
{
    LIST_EACH (Build, build, builds) {
        JobWork *work = round_work(round, build);
        if (build->state == BUILD_POSTING && executor_was_triggering(work, follower->began_ms))
            continue; /* It is still the starter's. */
        Tracked *tracked = round_track(round, build, error);
        if (!tracked)
            return false;
        tracked->seen.sight = SEEN_NO_ANSWER;
        list_add(work->visit.builds, tracked);
    }
    return true;
}

/* Returns whether the server answers. */
static bool survey(Follower *follower, Pool *pool, const List *builds)
{
    Server *server = follower->server;
    if (!server->backend->survey)
        return true;
    g_autoptr(GError) problem = NULL;
    follower->poll.survey =
        server->backend->survey(server->remote, pool, builds, follower->poll.number + 1, &problem);
    if (!engine_is_cut_short(server->engine))
        health_report(server->engine->health, server->role, problem ? problem->message : NULL);
    health_drop(server->engine->lesser_problems, server->role);
    return !problem;
}

static void note_outage(JobWork *work)
{
    LIST_EACH (Tracked, tracked, work->visit.builds) {
        tracked->seen.wait = server_wait(work->server);
        executor_decide(work, tracked);
    }
    work->gap_ms = 0;
}

static void poll_server(Follower *follower, Round *round, const List *builds, GError **error)
{
    Server *server = follower->server;
    bool was_down = server->failures > 0, answers = survey(follower, round->pool, builds);
    if (engine_is_cut_short(server->engine))
        return;
    server->failures = answers ? 0 : server->failures + 1;
    follower->poll.number += answers;
    int64_t now_ms = clock_now_ms(), poll_ms = server->pace.poll_ms;
    LIST_EACH (JobWork, work, round->works) {
        work->visit.poll = &follower->poll;
        work->visit.now_ms = now_ms;
        work->gap_ms = follower->last_poll_ms ? now_ms - follower->last_poll_ms : 0;
        if (!answers || was_down) /* The time since the previous poll was part of it. */
            note_outage(work);
    }
    follower->last_poll_ms = now_ms;
    if (answers)
        round_run(round->works, follow_job, follower, error);
    /* However long a poll takes, the server gets a rest before the next. */
    follower->next_poll_ms = answers ? MAX(now_ms + poll_ms, clock_now_ms() + poll_ms / 2)
                                     : now_ms + clock_backoff_ms(server->failures, poll_ms);
}

/* Whether the starter's schedule or forecast is outdated by what has become of these. */
static bool changes_the_line(const List *builds, const List *before)
{
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = list_at(builds, i), *old = list_at(before, i);
        if (build->state != old->state || build->wait != old->wait ||
            build->is_stuck != old->is_stuck)
            return true;
    }
    return false;
}

/* A dashboard must not call a server idle when it is down. The answer holds up no build, and
 * does not make the bot unready. Returns when to ask again, or 0. */
static int64_t check_idle_server(Follower *follower, Pool *pool)
{
    Server *server = follower->server;
    if (!server->engine->config->dashboard.listen.host || !server->backend->survey ||
        !server->config)
        return 0;
    if (clock_now_ms() >= follower->next_idle_check_ms) {
        g_autoptr(GError) problem = NULL;
        server->backend->survey(server->remote, pool, NULL, 0, &problem);
        if (!engine_is_cut_short(server->engine))
            health_report(server->engine->lesser_problems, server->role,
                          problem ? problem->message : NULL);
        follower->next_idle_check_ms =
            clock_now_ms() + POLLS_BETWEEN_IDLE_CHECKS * server->pace.poll_ms;
    }
    return follower->next_idle_check_ms;
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    Follower *follower = context;
    Server *server = follower->server;
    Store *store = server->engine->store;
    follower->began_ms = clock_now_ms();
    if (!atomic_exchange(&server->is_hurried, false) && follower->began_ms < follower->next_poll_ms)
        return follower->next_poll_ms;
    executor_forget(server, follower->began_ms);
    bool has_live = false;
    int failures = server->failures;
    const List *builds = store_builds_followed(store, pool, server->name, &has_live, error);
    if (!builds)
        return 0;
    if (!builds->len && !failures) {
        follower->last_poll_ms = 0;
        int64_t check_ms = check_idle_server(follower, pool);
        return has_live ? follower->began_ms + server->pace.poll_ms : check_ms;
    }

    List *before = pool_list(pool);
    LIST_EACH (const Build, build, builds)
        list_add(before, POOL_COPY(pool, build));
    Round round;
    if (!round_begin(&round, server, pool, error) || !track_all(follower, &round, builds, error))
        return 0;
    poll_server(follower, &round, builds, error);
    if (*error || !store_builds_save(store, builds, error))
        return 0;
    if (changes_the_line(builds, before) || server->failures != failures) /* Wakes the starter. */
        bell_ring(store_bell(store, TOPIC_BUILDS));
    return follower->next_poll_ms;
}

void follower_main(void *context)
{
    Server *server = context;
    Follower follower = { server };
    engine_loop(server->engine, server->role, TOPIC_BUILDS, step, &follower);
    server->failures = 0;
    health_drop(server->engine->lesser_problems, server->role);
    health_drop(server->engine->health, server->role);
}
