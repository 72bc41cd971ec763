/* What `status` leads with: problems and pauses. */
#include "base/clock.h"
#include "bot/cli/status.h"
#include "bot/report/views.h"
#include "bot/store/controls.h"

enum {
    MOST_COMMANDS = 100
};

static json_t *replicas_json(Pool *pool, const Assignments *assignments)
{
    json_t *replicas = json_array();
    LIST_EACH (const Replica, replica, assignments->replicas)
        json_array_append_new(
            replicas,
            json_pack("{s:s, s:o}", "name", cli_clean(pool, replica->name), "roles",
                      json_from_strings(assignments_roles_of(pool, assignments, replica->name))));
    return replicas;
}

bool status_add_problems(const Query *query, GError **error)
{
    Pool *pool = query->pool;
    Store *store = query->store;
    Assignments assignments = { 0 };
    Troubles troubles = { 0 };
    const List *commands = store_controls(store, pool, 0, MOST_COMMANDS, error);
    if (!commands || !store_assignments(store, pool, &assignments, error) ||
        !store_troubles(store, pool, &troubles, error))
        return false;
    bool is_served = store_is_served(store, query->config->state_dir, &assignments);
    if (!is_served)
        troubles.reports = NULL;
    json_t *problems = json_array();
    const char *full = cli_disk_problem(pool, query->config); /* The bot cannot store that. */
    if (full)
        view_add_problem(problems, "state_dir", full);
    view_add_problems(&(View){ pool, query->config, .now_ms = clock_now_ms() }, problems,
                      &troubles);
    json_object_update_new(
        query->status, json_pack("{s:b, s:o, s:o, s:o, s:o, s:o}", "serving", is_served, "problems",
                                 problems, "pauses", view_controls(pool, troubles.pauses),
                                 "commands", view_controls(pool, commands), "replicas",
                                 replicas_json(pool, &assignments), "token_expires_ms",
                                 status_number(troubles_token_expires_s(&troubles) * SECOND_MS)));
    return true;
}
