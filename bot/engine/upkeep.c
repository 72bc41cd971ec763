/* Forgets what is older than `keep_history`, hourly and a little at a time, and gives up the builds
 * of servers that are no longer configured. */
#include "bot/engine/internal.h"
#include "bot/policy/build.h"

enum {
    PAUSE_MS = 50 /* Between batches, so that others get the store. */
};

static bool give_up_builds(Store *store, Pool *pool, const char *server, GError **error)
{
    List *builds = store_builds_live(store, pool, server, error);
    LIST_EACH (Build, build, builds) {
        build_conclude(build, VERDICT_ERROR, CAUSE_NO_SERVER, NULL, clock_now_ms());
        build->state = BUILD_DONE;
        build->watch_until_ms = 0;
        build->changed = true;
    }
    if (!builds || !store_builds_save(store, builds, error))
        return false;
    log_warning("jenkins %s: no longer configured, so its %u builds are given up", server,
                builds->len);
    return true;
}

static bool give_up_lost_servers(Engine *engine, Pool *pool, GError **error)
{
    Roster roster;
    List *servers = store_builds_servers(engine->store, pool, error);
    if (!servers || !store_roster(engine->store, pool, &roster, error))
        return false;
    LIST_EACH (const char, server, servers) {
        bool is_served = config_server(engine->config, server) ||
                         text_equal(server, ACTIONS_SERVER) ||
                         roster_has_role(&roster, role_of_server(pool, server));
        if (!is_served && !give_up_builds(engine->store, pool, server, error))
            return false;
    }
    return true;
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    Engine *engine = context;
    bool has_more = false;
    if (give_up_lost_servers(engine, pool, error))
        store_prune(engine->store, clock_now_ms() - engine->config->keep_history_ms, &has_more,
                    error);
    return clock_now_ms() + (has_more ? PAUSE_MS : HOUR_MS);
}

void upkeep_main(void *engine)
{
    engine_loop(engine, ROLE_UPKEEP, TOPIC_ROLES, step, engine);
}
