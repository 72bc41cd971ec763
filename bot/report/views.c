/* Repositories, statuses, commands and servers as JSON. */
#include "bot/report/views_internal.h"

enum {
    LONGEST_TEXT = 2000
};

json_t *view_text(const char *text)
{
    if (!text_is_set(text))
        return json_null();
    g_autofree char *line = text_line(text, LONGEST_TEXT);
    return json_string(line);
}

json_t *view_number(int64_t number)
{
    return number ? json_integer(number) : json_null();
}

json_t *view_object(const Member *members)
{
    json_t *object = json_object();
    for (; members->key; members++)
        json_object_set_new(object, members->key, members->value);
    return object;
}

json_t *view_subject(const View *view, int subject, const char *branch)
{
    return view_text(link_subject_path(view->pool, view->repo->full_name, subject, branch));
}

json_t *view_repo(const View *view)
{
    return OBJECT(
        { "name", view_text(view->repo->full_name) },
        { "url", view_text(link_repo_url(view->pool, view->config, view->repo->full_name)) });
}

json_t *view_statuses(const View *view, const List *statuses)
{
    static const char *const states[] = {
        [STATE_FAILURE] = "failure",
        [STATE_ERROR] = "error",
        [STATE_PENDING] = "pending",
        [STATE_SUCCESS] = "success",
    };
    const RepoConfig *repo = config_repo(view->config, view->repo->name);
    json_t *array = json_array();
    for (int context = 0; repo && context < CONTEXT_COUNT; context++)
        LIST_EACH (const Status, status, statuses)
            if (text_equal(status->context, repo->contexts[context]))
                json_array_append_new(
                    array, OBJECT({ "context", view_text(status->context) },
                                  { "state", json_string(NAME_IN(states, status->state)) },
                                  { "description", view_text(status->description) }));
    return array;
}

json_t *view_command_record(const View *view, const CommandRecord *record)
{
    static const char *const kinds[] = {
        [COMMAND_LABEL_INSPECTED] = "inspection_label",
        [COMMAND_OK_TO_TEST] = "ok_to_test",
        [COMMAND_LABEL_RETEST] = "retest_label",
        [COMMAND_RETEST] = "retest",
        [COMMAND_TEST] = "test",
        [COMMAND_CANCEL] = "cancel",
        [COMMAND_HELP] = "help",
        [COMMAND_LABEL_AUTOMERGE] = "automerge_label",
        [COMMAND_MERGE] = "merge",
        [COMMAND_LABEL_PRIORITY] = "priority_label",
        [COMMAND_ADMIN_CANCEL] = "admin_cancel",
        [COMMAND_ADMIN_RETEST] = "admin_retest",
        [COMMAND_LABEL_JOB] = "job_label",
    };
    return OBJECT({ "kind", json_string(NAME_IN(kinds, record->kind)) },
                  { "accepted", json_boolean(record->result == RESULT_ACCEPTED) },
                  { "actor", view_text(record->actor) }, { "head", view_text(record->head.hex) },
                  { "base", view_text(record->base) },
                  { "text", view_text(report_command_record(view->pool, record)) },
                  { "judged_ms", view_number(record->judged_ms) });
}

json_t *view_runners(const ServerConfig *server, const Line *line)
{
    json_t *runners = json_array();
    LIST_EACH (const RunnerConfig, runner, server ? server->runners : NULL) {
        int used = 0, waiting = 0;
        LIST_EACH (const LineBuild, build, line->builds)
            if (g_ascii_strcasecmp(build->runner, runner->name) == 0)
                ++*(build->state == BUILD_WANTED ? &waiting : &used);
        json_array_append_new(runners, OBJECT({ "name", view_text(runner->name) },
                                              { "max_builds", json_integer(runner->max_builds) },
                                              { "used", json_integer(used) },
                                              { "waiting", json_integer(waiting) }));
    }
    return runners;
}

json_t *view_server(const View *view, const ServerTally *tally, const Line *line)
{
    const ServerConfig *server = config_limits(view->config, tally->server);
    return OBJECT(
        { "name", view_text(tally->server) },
        { "url", view_text(server ? server->public_url : NULL) },
        { "max_builds", view_number(server ? server->max_builds : 0) },
        { "problem", view_text(view_server_problem(view, tally->server)) },
        { "runners", view_runners(server, line) }, { "waiting", json_integer(tally->waiting) },
        { "queued", json_integer(tally->queued) }, { "running", json_integer(tally->running) });
}
