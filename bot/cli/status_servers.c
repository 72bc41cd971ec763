/* Each server in `status`: how its slots are used, and who is next. */
#include "base/clock.h"
#include "bot/cli/status.h"
#include "bot/policy/run/jobs.h"
#include "bot/report/views.h"
#include "bot/store/line.h"

static void file_under_run(Pool *pool, GHashTable *table, RunId id, const void *item)
{
    if (!g_hash_table_contains(table, &id))
        g_hash_table_insert(table, POOL_COPY(pool, &id), pool_list(pool));
    list_add(g_hash_table_lookup(table, &id), item);
}

static const char *repo_name(const Query *query, int64_t id)
{
    LIST_EACH (const Repo, repo, query->repos)
        if (repo->id == id)
            return cli_clean(query->pool, repo->full_name);
    return "?";
}

static json_t *next_json(const Query *query, const Line *line, const List *forecasts)
{
    GHashTable *runs = run_table(query->pool);
    LIST_EACH (Run, run, line->runs)
        g_hash_table_insert(runs, POOL_COPY(query->pool, &RUN_ID(run)), run);
    json_t *next = json_array();
    LIST_EACH (const Forecast, forecast, forecasts) {
        if (!forecast->place)
            break;
        const Run *run = g_hash_table_lookup(runs, &RUN_ID(forecast));
        bool is_pull = subject_is_pull(run->subject);
        json_array_append_new(
            next,
            json_pack("{s:i, s:s, s:o, s:s?, s:b, s:b, s:o}", "place", forecast->place, "repo",
                      repo_name(query, run->repo), "number",
                      status_number(is_pull ? run->subject : 0), "branch",
                      is_pull ? NULL : cli_clean(query->pool, run->checkout.base), "merge_queue",
                      run_is_for(run) == RUN_FOR_QUEUE, "priority", run->has_priority,
                      "expected_start_ms", status_number(forecast->starts_ms)));
    }
    return next;
}

static bool add_server(const Query *query, const char *name, GError **error)
{
    Pool *pool = query->pool;
    const ServerConfig *server = config_limits(query->config, name);
    const Line *line = store_line(query->store, pool, name, error);
    if (!line)
        return false;
    const List *forecasts = forecast_line(pool, line, server, clock_now_ms());
    LIST_EACH (const Forecast, forecast, forecasts)
        file_under_run(pool, query->forecasts, RUN_ID(forecast), forecast);
    int counts[BUILD_DONE] = { 0 };
    LIST_EACH (const LineBuild, build, line->builds) {
        file_under_run(pool, query->lines, RUN_ID(build), build);
        counts[build->wait == WAIT_AGENT ? BUILD_QUEUED : build->state]++;
    }
    json_array_append_new(json_at(query->status, "servers"),
                          json_pack("{s:s, s:o, s:i, s:i, s:i, s:o, s:o}", "name", name,
                                    "max_builds", status_number(server ? server->max_builds : 0),
                                    "running", counts[BUILD_RUNNING], "queued",
                                    counts[BUILD_POSTING] + counts[BUILD_QUEUED], "waiting",
                                    counts[BUILD_WANTED], "runners", view_runners(server, line),
                                    "next", next_json(query, line, forecasts)));
    return true;
}

bool status_add_servers(const Query *query, GError **error)
{
    List *names = store_builds_servers(query->store, query->pool, error);
    if (!names)
        return false;
    LIST_EACH (const ServerConfig, server, query->config->servers)
        if (!list_has(names, server->name))
            list_add(names, server->name);
    list_sort_strings(names);
    json_object_set_new(query->status, "servers", json_array());
    LIST_EACH (const char, name, names)
        if (!add_server(query, name, error))
            return false;
    return true;
}
