/* Forgets what is older than `keep_history`, hourly and a little at a time, and gives up the builds
 * of servers that are no longer configured. */
#include "bot/engine/internal.h"
#include "bot/policy/build.h"

enum {
    PAUSE_MS = 50, /* Between batches, so that others get the store. */
    GRACE_MINUTES = 10,
};

typedef struct {
    Engine *engine;
    GHashTable *awaited; /* Servers that no replica has, and until when each is waited for. */
} Upkeep;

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

/* The one replica that has the server may only be restarting, or be the last to reconnect. */
static int64_t awaited_until_ms(Upkeep *upkeep, const char *server)
{
    if (!store_is_shared(upkeep->engine->store))
        return 0;
    const int64_t *known_ms = g_hash_table_lookup(upkeep->awaited, server);
    if (known_ms)
        return *known_ms;
    log_warning("jenkins %s: no replica has it configured; its builds wait %d minutes for one",
                server, GRACE_MINUTES);
    int64_t until_ms = clock_now_ms() + GRACE_MINUTES * MINUTE_MS;
    g_hash_table_insert(upkeep->awaited, g_strdup(server), g_memdup2(&until_ms, sizeof until_ms));
    return until_ms;
}

static gboolean is_not_among(void *server, G_GNUC_UNUSED void *until_ms, void *servers)
{
    return !list_has(servers, server);
}

static bool give_up_lost_servers(Upkeep *upkeep, Pool *pool, int64_t *next_ms, GError **error)
{
    Engine *engine = upkeep->engine;
    Roster roster;
    List *servers = store_builds_servers(engine->store, pool, error);
    if (!servers || !store_roster(engine->store, pool, &roster, error))
        return false;
    List *still_awaited = pool_list(pool);
    LIST_EACH (const char, server, servers) {
        if (config_server(engine->config, server) || text_equal(server, ACTIONS_SERVER) ||
            roster_has_role(&roster, role_of_server(pool, server)))
            continue;
        int64_t until_ms = awaited_until_ms(upkeep, server);
        if (until_ms > clock_now_ms()) {
            *next_ms = MIN(*next_ms, until_ms);
            list_add(still_awaited, server);
        } else if (!give_up_builds(engine->store, pool, server, error)) {
            return false;
        }
    }
    g_hash_table_foreach_remove(upkeep->awaited, is_not_among, still_awaited);
    return true;
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    Upkeep *upkeep = context;
    const Engine *engine = upkeep->engine;
    int64_t next_ms = clock_now_ms() + HOUR_MS;
    bool has_more = false;
    if (give_up_lost_servers(upkeep, pool, &next_ms, error))
        store_prune(engine->store, clock_now_ms() - engine->config->keep_history_ms, &has_more,
                    error);
    return has_more ? clock_now_ms() + PAUSE_MS : next_ms;
}

void upkeep_main(void *engine)
{
    g_autoptr(GHashTable) awaited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Upkeep upkeep = { engine, awaited };
    engine_loop(engine, ROLE_UPKEEP, TOPIC_ROLES, step, &upkeep);
}
