/* The bot's health, its servers, and their builds. */
#include "bot/policy/run/forecast.h"
#include "bot/store/controls.h"
#include "bot/store/line.h"
#include "bot/web/api/call.h"
#include "bot/web/readiness.h"

/* It answers when the store does not, since that is when it is needed most. */
json_t *api_health(Call *call, G_GNUC_UNUSED GError **error)
{
    Pool *pool = call->pool;
    json_t *problems = json_array(), *problem;
    const List *own = health_problems(call->health, pool);
    LIST_EACH (const Pair, each, own)
        if (!text_equal(each->value, HEALTH_STARTING))
            view_add_problem(problems, each->name, each->value);
    Troubles troubles = { 0 };
    g_autoptr(GError) unread = NULL;
    if (store_troubles(call->store, pool, &troubles, &unread))
        view_add_problems(&call->view, problems, &troubles);
    else
        view_add_problem(problems, "database", unread->message);
    size_t index;
    json_array_foreach (problems, index, problem)
        json_object_set_new(problem, "effect",
                            json_string(readiness_effect(json_text(problem, "part")))
                                ?: json_null());
    LIST_EACH (Control, pause, troubles.pauses)
        pause->who = BY_AN_ADMIN;
    return json_pack("{soso}", "problems", problems, "pauses",
                     view_controls(pool, troubles.pauses));
}

static json_t *show_server(Call *call, const void *item, GError **error)
{
    const ServerTally *tally = item;
    const ServerConfig *server = config_limits(call->view.config, tally->server);
    const Line *line = server && list_size(server->runners)
                           ? store_line(call->store, call->pool, tally->server, error)
                           : NULL;
    return *error ? NULL : view_server(&call->view, tally, line);
}

static int by_server(const void *left, const void *right)
{
    return strcmp((*(ServerTally *const *)left)->server, (*(ServerTally *const *)right)->server);
}

json_t *api_servers(Call *call, GError **error)
{
    List *servers = history_servers(call->store, call->pool, error);
    if (!servers)
        return NULL;
    List *busy = pool_list(call->pool);
    LIST_EACH (const ServerTally, tally, servers)
        list_add(busy, tally->server);
    LIST_EACH (const ServerConfig, server, call->view.config->servers)
        if (!list_has_name(busy, server->name))
            list_add(servers, POOL_COPY(call->pool, &(ServerTally){ server->name }));
    g_ptr_array_sort(servers, by_server);
    return call_page(call, call_slice(call, servers), show_server, error);
}

static json_t *show_queued(Call *call, const void *item, GError **error)
{
    List *one = pool_list(call->pool);
    list_add(one, item);
    const Build *build = list_at(store_builds_of_line(call->store, call->pool, one, error), 0);
    const View *view = build ? call_view_in(call, build->repo) : NULL;
    return view ? view_queued(view, build, item) : NULL;
}

json_t *api_queue(Call *call, GError **error)
{
    const char *wanted = pairs_get(call->query, "server");
    const List *servers = store_builds_servers(call->store, call->pool, error);
    List *builds = pool_list(call->pool);
    LIST_EACH (const char, name, servers) {
        if (text_is_set(wanted) && g_ascii_strcasecmp(wanted, name) != 0)
            continue;
        const Line *line = store_line(call->store, call->pool, name, error);
        if (!line)
            return NULL;
        forecast_line(call->pool, line, config_limits(call->view.config, name), call->view.now_ms);
        g_ptr_array_extend(builds, line->builds, NULL, NULL);
    }
    forecast_sort(builds);
    return servers ? call_page(call, call_slice(call, builds), show_queued, error) : NULL;
}
