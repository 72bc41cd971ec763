/* The bot's problems and the admin's commands as JSON, for `status` and the API. */
#include "base/clock.h"
#include "bot/policy/assignments.h"
#include "bot/policy/control.h"
#include "bot/policy/token.h"
#include "bot/report/controls.h"
#include "bot/report/views_internal.h"

json_t *view_controls(Pool *pool, const List *controls)
{
    static const char *const kinds[] = {
        [CONTROL_PAUSE] = "pause",
        [CONTROL_RESUME] = "resume",
        [CONTROL_CANCEL] = "cancel",
        [CONTROL_RETEST] = "retest",
    };
    json_t *array = json_array();
    LIST_EACH (const Control, control, controls) {
        const Selector *selector = &control->selector;
        json_array_append_new(
            array,
            OBJECT({ "command", json_string(kinds[control->kind]) },
                   { "merges", json_boolean(control->is_of_merges) },
                   { "repo", view_text(selector->repo) }, { "pull", view_number(selector->pull) },
                   { "server", view_text(selector->server) },
                   { "runner", view_text(selector->runner) }, { "job", view_text(selector->job) },
                   { "by", view_text(control->who) }, { "reason", view_text(control->reason) },
                   { "at_ms", view_number(control->at_ms) },
                   { "until_ms", view_number(control->until_ms) },
                   { "text", view_text(report_control(pool, control)) }));
    }
    return array;
}

void view_add_problem(json_t *problems, const char *part, const char *text)
{
    g_autoptr(json_t) problem = OBJECT({ "part", view_text(part) }, { "text", view_text(text) });
    size_t index;
    json_t *other;
    json_array_foreach (problems, index, other)
        if (json_equal(other, problem))
            return;
    json_array_append(problems, problem);
}

int64_t troubles_token_expires_s(const Troubles *troubles)
{
    int64_t expires_s = 0;
    LIST_EACH (const HealthReport, report, troubles->reports)
        if (report->token_expires_s)
            expires_s = MIN(report->token_expires_s, expires_s ?: INT64_MAX);
    return expires_s;
}

void view_add_problems(const View *view, json_t *problems, const Troubles *troubles)
{
    Pool *pool = view->pool;
    /* As after a job or a server is renamed. */
    LIST_EACH (const Control, pause, troubles->pauses)
        if (selector_is_idle(pool, &pause->selector, view->config))
            view_add_problem(problems, "pause", report_idle_pause(pool, pause));
    LIST_EACH (const HealthReport, report, troubles->reports)
        LIST_EACH (const Pair, problem, report->problems)
            view_add_problem(problems, problem->name, problem->value);
    int64_t expires_s = troubles_token_expires_s(troubles), expires_ms = expires_s * SECOND_MS;
    if (token_expires_soon(expires_s, view->now_ms))
        view_add_problem(problems, "GitHub token",
                         pool_printf(pool, "it %s at %s; make a new one, and reload the bot",
                                     expires_ms > view->now_ms ? "expires" : "expired",
                                     report_time(pool, expires_ms)));
    LIST_EACH (const Build, build, troubles->held_up)
        view_add_problem(
            problems, role_of_server(pool, build->server),
            build->wait == WAIT_DISABLED
                ? pool_printf(pool, "job %s is disabled; its builds wait until it is enabled",
                              build->path)
                : pool_printf(pool, "job %s gets no agent: %s", build->path, build->why));
}

const char *view_server_problem(const View *view, const char *server)
{
    const char *part = role_of_server(view->pool, server);
    LIST_EACH (const HealthReport, report, view->reports)
        if (pairs_get(report->problems, part))
            return pairs_get(report->problems, part);
    return NULL;
}
