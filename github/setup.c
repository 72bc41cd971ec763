#include "github/setup.h"

#include "base/secret.h"
#include "base/text.h"
#include "github/dialect.h"

static List *scopes_of(Pool *pool, const HttpResponse *response)
{
    const char *header = http_header(response, "x-oauth-scopes");
    if (!header)
        return NULL;
    List *scopes = pool_list(pool);
    g_auto(GStrv) words = g_strsplit(header, ",", -1);
    for (char **word = words; *word; word++)
        list_add(scopes, pool_strdup(pool, g_strstrip(*word)));
    return scopes;
}

const GithubRepoSetup *github_repo_setup(GithubClient *github, Pool *pool, const char *repo,
                                         GError **error)
{
    static const Pair methods[] = {
        { "merge", "allow_merge_commit" },
        { "squash", "allow_squash_merge" },
        { "rebase", "allow_rebase_merge" },
    };
    const char *path = github_repo_path(pool, repo, "%s", "");
    const HttpResponse *response =
        github_call(github, pool, (GithubRequest){ repo, "GET" }, path, NULL, error);
    if (!response)
        return NULL;
    g_autoptr(json_t) reply = json_parse(response->body, response->size, NULL);
    GithubRepoSetup setup = {
        .name = json_copy_text(pool, reply, "full_name"),
        .default_branch = json_copy_text(pool, reply, "default_branch"),
        .is_private = json_flag(reply, "private"),
        .archived = json_flag(reply, "archived"),
        .is_personal = text_equal(json_text(reply, "owner.type"), "User"),
        .can_push = json_flag(reply, "permissions.push"),
        .is_admin = json_flag(reply, "permissions.admin"),
        .refused_methods = pool_list(pool),
        .scopes = scopes_of(pool, response),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        if (json_is_false(json_at(reply, methods[i].value)))
            list_add(setup.refused_methods, methods[i].name);
    if (text_is_set(setup.name))
        return POOL_COPY(pool, &setup);
    error_set(error, ERROR_UNAVAILABLE, "the reply is not a repository; check api_url");
    github_name_request(error, "GET", path);
    return NULL;
}

const GithubInstallation *github_installation(GithubClient *github, Pool *pool, const char *repo,
                                              GError **error)
{
    const char *path = github_repo_path(pool, repo, "/installation");
    g_autoptr(json_t) reply = github_app_read(github->app, pool, path, error);
    if (!reply)
        return NULL;
    GithubInstallation installation = { json_to_pairs(pool, json_at(reply, "permissions")),
                                        json_to_strings(pool, json_at(reply, "events")) };
    return POOL_COPY(pool, &installation);
}

static bool take_hook(GithubHarvest *harvest, const json_t *object)
{
    Pool *pool = harvest->pool;
    g_autoptr(GUri) url = g_uri_parse(json_text(object, "config.url"), G_URI_FLAGS_NONE, NULL);
    const char *state = json_text(object, "last_response.status");
    int status = (int)json_int(object, "last_response.code");
    GithubHook hook = {
        .id = json_int(object, "id"),
        .path = pool_strdup(pool, url ? g_uri_get_path(url) : ""),
        .active = json_flag(object, "active"),
        .events = json_to_strings(pool, json_at(object, "events")),
        .has_failed = status ? status / 100 != 2 : *state && !text_equal(state, "unused"),
        .last_status = status,
    };
    list_add(harvest->items, POOL_COPY(pool, &hook));
    return hook.id > 0;
}

List *github_hooks(GithubClient *github, Pool *pool, const char *repo, GError **error)
{
    /* Pruning keeps the strings of an array only if a path leads into it. */
    static const GithubShape shape = {
        "webhook", "id active events.* config.url last_response.code last_response.status",
        take_hook
    };
    const char *path = github_repo_path(pool, repo, "/hooks");
    return github_read_all(github, pool, repo, path, &shape, error);
}

static bool take_text(GithubHarvest *harvest, const json_t *object, const char *key)
{
    list_add(harvest->items, json_copy_text(harvest->pool, object, key));
    return *json_text(object, key);
}

static bool take_name(GithubHarvest *harvest, const json_t *object)
{
    return take_text(harvest, object, "name");
}

static bool take_state(GithubHarvest *harvest, const json_t *object)
{
    return take_text(harvest, object, "state");
}

List *github_label_names(GithubClient *github, Pool *pool, const char *repo, GError **error)
{
    static const GithubShape shape = { "label", "name", take_name };
    const char *path = github_repo_path(pool, repo, "/labels");
    return github_read_all(github, pool, repo, path, &shape, error);
}

List *github_pulls_recent(GithubClient *github, Pool *pool, const char *repo, int count,
                          GError **error)
{
    const char *path = github_repo_path(pool, repo, "/pulls?state=all&sort=%s",
                                        github->dialect->last_updated_first);
    GithubQuery query = { repo, path, &github_pull_shape, count, .first_page_only = true };
    GithubHarvest harvest = { pool };
    return github_read(github, &query, &harvest, error) ? harvest.items : NULL;
}

bool github_check_runs_are_visible(GithubClient *github, const char *repo, const Sha *sha,
                                   GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    return github_check_run_reports(github, pool, repo, sha, error) != NULL;
}

static bool take_account(GithubHarvest *harvest, const json_t *object)
{
    GithubAccount account = {
        .id = json_int(object, "id"),
        .login = json_copy_text(harvest->pool, object, "login"),
        .name = json_copy_text(harvest->pool, object,
                               json_at(object, "full_name") ? "full_name" : "name"),
        .is_organisation = text_equal(json_text(object, "type"), "Organization"),
    };
    KEEP(harvest, account);
    return *account.login;
}

const GithubAccount *github_account(GithubClient *github, Pool *pool, const char *repo,
                                    const char *login, GError **error)
{
    static const GithubShape shape = { "account", "id login name full_name type", take_account };
    const char *path = pool_printf(pool, "/users/%s", github_segment(pool, login));
    return github_read_one(github, pool, repo, path, &shape, error);
}

static bool take_file(GithubHarvest *harvest, const json_t *object)
{
    GithubFile file = { .path = json_copy_text(harvest->pool, object, "path") };
    if (text_equal(json_text(object, "encoding"), "base64"))
        file.text =
            pool_take(harvest->pool, g_base64_decode(json_text(object, "content"), &file.size));
    KEEP(harvest, file);
    return *file.path;
}

const GithubFile *github_file(GithubClient *github, Pool *pool, const char *repo, const char *path,
                              GError **error)
{
    static const GithubShape shape = { "file", "path encoding content", take_file };
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    return github_read_one(github, pool, repo,
                           github_repo_path(pool, repo, "/contents/%s", escaped), &shape, error);
}

bool github_team_is_visible(GithubClient *github, const char *repo, const char *team,
                            GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    g_auto(GStrv) parts = g_strsplit(team, "/", 2);
    const char *org_path = pool_printf(pool, "/orgs/%s", github_segment(pool, parts[0]));
    const char *path = github->dialect->team_path(github, pool, repo, org_path, parts[1], error);
    if (!path)
        return false;
    path = pool_printf(pool, "%s/members?%s=1", path, github->dialect->page_size_parameter);
    return github_call(github, pool, (GithubRequest){ repo, "GET" }, path, NULL, error) != NULL;
}

const char *github_workflow_state(GithubClient *github, Pool *pool, const char *repo,
                                  const char *file, GError **error)
{
    static const GithubShape shape = { "workflow", "state", take_state };
    const char *path =
        github_repo_path(pool, repo, "/actions/workflows/%s", github_segment(pool, file));
    return github_read_one(github, pool, repo, path, &shape, error);
}

static bool read_no_more(const char *bytes G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                         void *context G_GNUC_UNUSED)
{
    return false;
}

static bool git_offers(GithubClient *github, const char *url, const char *repo, const char *service,
                       GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const char *token = github_token(github, pool, repo, error);
    if (!token)
        return false;
    const char *pair = pool_printf(pool, "x-access-token:%s", token);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    secret_remember(encoded);
    List *headers = pool_list(pool);
    list_add(headers, pool_printf(pool, "Authorization: Basic %s", encoded));
    HttpRequest request = {
        .method = "GET",
        .url = pool_printf(pool, "%s/%s.git/info/refs?service=%s", url, repo, service),
        .headers = headers,
        .sink = read_no_more,
    };
    bool was_new = github->app && github_app_token_is_new(github->app, token);
    const HttpResponse *response = http_send(github->http, pool, &request, error);
    /* Only now wait until the token is no longer new, so that a sound setup is checked at once. */
    if (response && response->status != 200 && was_new)
        response = github_git_token(github, pool, repo, error)
                       ? http_send(github->http, pool, &request, error)
                       : NULL;
    if (!response)
        return false;
    if (response->status != 200)
        return error_set(error,
                         response->status >= 500 || response->status == 429 ? ERROR_UNAVAILABLE
                                                                            : ERROR_REFUSED,
                         "HTTP %d", response->status);
    return g_str_has_prefix(http_header(response, "content-type") ?: "", "application/x-git-") ||
           error_set(error, ERROR_REFUSED, "the reply is not git's");
}

bool github_git_answers(GithubClient *github, const char *url, const char *repo, GError **error)
{
    return git_offers(github, url, repo, "git-upload-pack", error);
}

bool github_git_takes_pushes(GithubClient *github, const char *url, const char *repo,
                             GError **error)
{
    return git_offers(github, url, repo, "git-receive-pack", error);
}
