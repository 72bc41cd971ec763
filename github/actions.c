/* Workflow runs, their jobs, artifacts, annotations and logs. */
#include "github/actions.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "github/private.h"

enum {
    CONCLUSION_CHARS = 100,
    LOG_TIMEOUT_S = 60,
};

#define RUN_FIELDS(in)                                                                             \
    in "id " in "run_number " in "run_attempt " in "path " in "event " in "head_branch " in        \
       "head_sha " in "status " in "conclusion " in "created_at " in "run_started_at " in          \
       "updated_at"

static bool take_run(GithubHarvest *harvest, const json_t *object)
{
    Pool *pool = harvest->pool;
    const char *status = json_text(object, "status"), *path = json_text(object, "path");
    int64_t attempt = json_int(object, "run_attempt");
    GithubRun run = {
        .id = json_int(object, "id"),
        .number = json_int(object, "run_number"),
        .attempt = attempt > 0 && attempt < INT_MAX ? (int)attempt : 0,
        .path = pool_strdup(pool, path),
        .event = json_copy_text(pool, object, "event"),
        .branch = json_copy_text(pool, object, "head_branch"),
        .status = text_equal(status, "completed")     ? GITHUB_RUN_COMPLETED
                  : text_equal(status, "in_progress") ? GITHUB_RUN_IN_PROGRESS
                                                      : GITHUB_RUN_QUEUED,
        .conclusion = pool_take(pool, text_line(json_text(object, "conclusion"), CONCLUSION_CHARS)),
        .created_at_s = clock_parse_s(json_text(object, "created_at")),
        .started_at_s = clock_parse_s(json_text(object, "run_started_at")),
        .updated_at_s = clock_parse_s(json_text(object, "updated_at")),
    };
    bool has_head = sha_parse(json_text(object, "head_sha"), &run.head);
    list_add(harvest->items, POOL_COPY(pool, &run));
    return has_head && run.id > 0 && run.number > 0 && run.attempt && run.created_at_s && *status;
}

static bool take_job(GithubHarvest *harvest, const json_t *object)
{
    /* Only the id is taken from this URL, so that no reply can say where the token goes. */
    const char *last_slash = strrchr(json_text(object, "check_run_url"), '/');
    GithubJob job = {
        .id = json_int(object, "id"),
        .check_run = last_slash ? g_ascii_strtoll(last_slash + 1, NULL, 10) : 0,
        .name = json_copy_text(harvest->pool, object, "name"),
        .conclusion = json_copy_text(harvest->pool, object, "conclusion"),
        .started_at_s = clock_parse_s(json_text(object, "started_at")),
        .completed_at_s = clock_parse_s(json_text(object, "completed_at")),
    };
    list_add(harvest->items, POOL_COPY(harvest->pool, &job));
    return job.id > 0;
}

static bool take_artifact(GithubHarvest *harvest, const json_t *object)
{
    GithubArtifact artifact = { json_int(object, "id"),
                                json_copy_text(harvest->pool, object, "name") };
    if (!json_flag(object, "expired"))
        list_add(harvest->items, POOL_COPY(harvest->pool, &artifact));
    return artifact.id > 0;
}

static bool take_notice(GithubHarvest *harvest, const json_t *object)
{
    if (text_equal(json_text(object, "annotation_level"), "notice"))
        list_add(harvest->items, json_copy_text(harvest->pool, object, "message"));
    return true;
}

static bool take_error(GithubHarvest *harvest, const json_t *object)
{
    if (text_equal(json_text(object, "annotation_level"), "failure"))
        list_add(harvest->items, json_copy_text(harvest->pool, object, "message"));
    return true;
}

static const GithubShape runs_shape = { "workflow run", RUN_FIELDS("workflow_runs."), take_run,
                                        "workflow_runs" };

static const char *run_path(Pool *pool, const char *repo, int64_t run, const char *rest)
{
    return github_repo_path(pool, repo, "/actions/runs/%" PRId64 "%s", run, rest);
}

static bool is_of_workflow(Pool *pool, const GithubRun *run, const char *workflow)
{
    const char *path = pool_printf(pool, ".github/workflows/%s", workflow);
    if (!g_str_has_prefix(run->path, path))
        return false;
    const char *rest = run->path + strlen(path);
    return !*rest || text_equal(rest, pool_printf(pool, "@%s", run->branch));
}

bool github_run_find(GithubClient *github, Pool *pool, const char *repo, const char *workflow,
                     const char *branch, const Sha *head, const GithubRun **run, GError **error)
{
    const char *path =
        github_repo_path(pool, repo, "/actions/runs?head_sha=%s&branch=%s&event=push", head->hex,
                         http_escape(pool, branch));
    List *runs = github_read_all(github, pool, repo, path, &runs_shape, error);
    *run = NULL;
    LIST_EACH (const GithubRun, each, runs)
        if (is_of_workflow(pool, each, workflow) && text_equal(each->event, "push") &&
            text_equal(each->branch, branch) && sha_equal(&each->head, head) &&
            (!*run || each->id > (*run)->id))
            *run = each;
    return runs != NULL;
}

bool github_run_find_dispatched(GithubClient *github, Pool *pool, const char *repo,
                                const char *workflow, const char *branch, const GithubRun **run,
                                GError **error)
{
    const char *path = github_repo_path(
        pool, repo, "/actions/runs?branch=%s&event=workflow_dispatch", http_escape(pool, branch));
    List *runs = github_read_all(github, pool, repo, path, &runs_shape, error);
    *run = NULL;
    LIST_EACH (const GithubRun, each, runs)
        if (is_of_workflow(pool, each, workflow) && text_equal(each->event, "workflow_dispatch") &&
            text_equal(each->branch, branch) && (!*run || each->id < (*run)->id))
            *run = each;
    return runs != NULL;
}

static bool is_refused_for(const GError *problem, const char *words)
{
    return error_is(problem, ERROR_REFUSED) && strstr(problem->message, words);
}

bool github_workflow_dispatch(GithubClient *github, const char *repo, GithubDispatch *dispatch,
                              GError **error)
{
    static const char details[] = "return_run_details";
    g_autoptr(Pool) pool = pool_new();
    const char *path = github_repo_path(pool, repo, "/actions/workflows/%s/dispatches",
                                        github_segment(pool, dispatch->workflow));
    g_autoptr(json_t) body =
        json_pack("{ss so}", "ref", dispatch->branch, "inputs", json_from_pairs(dispatch->inputs));
    if (!github->lacks_run_details)
        json_object_set_new(body, details, json_true());
    GithubRequest request = { repo, "POST" };
    g_autoptr(GError) problem = NULL;
    const HttpResponse *response = github_call(github, pool, request, path, body, &problem);
    /* An Enterprise Server from before this key may refuse it, and has then started nothing. */
    if (is_refused_for(problem, details) && json_object_del(body, details) == 0) {
        g_clear_error(&problem);
        response = github_call(github, pool, request, path, body, &problem);
        if (response)
            github->lacks_run_details = true;
    }
    if (!response) {
        dispatch->is_branch_unknown = is_refused_for(problem, "No ref found");
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    g_autoptr(json_t) reply = json_parse(response->body, response->size, NULL);
    dispatch->run = MAX(0, json_int(reply, "workflow_run_id"));
    return true;
}

const GithubRun *github_run(GithubClient *github, Pool *pool, const char *repo, int64_t run,
                            GError **error)
{
    static const GithubShape shape = { "workflow run", RUN_FIELDS(""), take_run };
    return github_read_one(github, pool, repo, run_path(pool, repo, run, ""), &shape, error);
}

/* These replies may have no body, so they cannot go through github_call. */
static bool post(GithubClient *github, const char *repo, int64_t run, const char *action,
                 GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const char *path = run_path(pool, repo, run, action);
    GithubRequest request = { repo, "POST", pool_printf(pool, "%s%s", github->api_url, path) };
    const HttpResponse *response = github_send(github, pool, &request, error);
    if (response && response->status != 200) /* A proxy's login page has that status. */
        return true;
    if (response)
        error_set(error, ERROR_UNCLEAR, "the reply is not GitHub's");
    return github_name_request(error, "POST", path);
}

bool github_run_repeat(GithubClient *github, const char *repo, int64_t run, bool only_failed,
                       GError **error)
{
    return post(github, repo, run, only_failed ? "/rerun-failed-jobs" : "/rerun", error);
}

bool github_run_cancel(GithubClient *github, const char *repo, int64_t run, bool by_force,
                       GError **error)
{
    return post(github, repo, run, by_force ? "/force-cancel" : "/cancel", error);
}

List *github_run_jobs(GithubClient *github, Pool *pool, const char *repo, int64_t run,
                      GError **error)
{
    static const GithubShape shape = {
        "job",
        "jobs.id jobs.check_run_url jobs.name jobs.conclusion jobs.started_at jobs.completed_at",
        take_job, "jobs"
    };
    return github_read_all(github, pool, repo, run_path(pool, repo, run, "/jobs"), &shape, error);
}

List *github_run_artifacts(GithubClient *github, Pool *pool, const char *repo, int64_t run,
                           GError **error)
{
    static const GithubShape shape = { "artifact", "artifacts.id artifacts.name artifacts.expired",
                                       take_artifact, "artifacts" };
    const char *path = run_path(pool, repo, run, "/artifacts");
    return github_read_all(github, pool, repo, path, &shape, error);
}

static List *read_annotations(GithubClient *github, Pool *pool, const char *repo,
                              const GithubJob *job, const GithubShape *shape, GError **error)
{
    if (job->check_run <= 0)
        return pool_list(pool);
    const char *path =
        github_repo_path(pool, repo, "/check-runs/%" PRId64 "/annotations", job->check_run);
    return github_read_all(github, pool, repo, path, shape, error);
}

List *github_job_notices(GithubClient *github, Pool *pool, const char *repo, const GithubJob *job,
                         GError **error)
{
    static const GithubShape shape = { "annotation", "annotation_level message", take_notice };
    return read_annotations(github, pool, repo, job, &shape, error);
}

List *github_job_errors(GithubClient *github, Pool *pool, const char *repo, const GithubJob *job,
                        GError **error)
{
    static const GithubShape shape = { "annotation", "annotation_level message", take_error };
    return read_annotations(github, pool, repo, job, &shape, error);
}

/* The link is signed, and usually leads to another host. So it gets no token, and no message shows
 * it, or what that host has answered. */
static bool download(GithubClient *github, Pool *pool, const HttpRequest *request, GError **error)
{
    bool is_safe = request->url && (g_str_has_prefix(request->url, "https://") ||
                                    (g_str_has_prefix(request->url, "http://") &&
                                     g_str_has_prefix(github->api_url, "http://")));
    if (!is_safe)
        return error_set(error, ERROR_REFUSED, "the reply has no https link to the log");
    const HttpResponse *response = http_send(github->http, pool, request, error);
    return response &&
           (response->status == 200 ||
            error_set(error, response->status == 404 ? ERROR_NOT_FOUND : ERROR_UNAVAILABLE,
                      "the server that has the log answers HTTP %d", response->status));
}

bool github_job_log_read(GithubClient *github, const char *repo, const GithubJob *job,
                         bool (*sink)(const char *bytes, size_t size, void *context), void *context,
                         GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const char *path = github_repo_path(pool, repo, "/actions/jobs/%" PRId64 "/logs", job->id);
    GithubRequest request = { repo, "GET", pool_printf(pool, "%s%s", github->api_url, path),
                              .wants_link = true };
    const HttpResponse *link = github_send(github, pool, &request, error);
    HttpRequest log = { "GET", link ? http_header(link, "location") : NULL,
                        .timeout_s = LOG_TIMEOUT_S, .sink = sink, .sink_context = context };
    return (link && download(github, pool, &log, error)) || github_name_request(error, "GET", path);
}
