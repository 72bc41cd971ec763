/* The file's top level, and its servers. */
#include "config/config.h"

#include <string.h>

#include "config/file.h"
#include "config/forge.h"
#include "config/names.h"
#include "config/repos.h"
#include "config/values.h"

static const NameRule SERVER_NAME = { "[A-Za-z0-9_][A-Za-z0-9_. -]{0,63}",
                                      "use at most 64 letters, digits, spaces, _, . and -" };
static const NameRule JENKINS_USER = { "[^:[:cntrl:]]{1,255}",
                                       "give only the user's id, and the secret under `token`" };
static const NameRule APP_ID = { "[0-9]{1,19}|Iv[A-Za-z0-9.]{1,62}",
                                 "give the App ID or the Client ID from the App's settings" };

#define AT(member) offsetof(GithubConfig, member)
static const Field APP_FIELDS[] = {
    { "id", read_name, AT(app.id), .required = "123456", .detail = &APP_ID },
    { "key", read_secret, AT(app.key), .required = "{file: app.pem}" },
    { 0 },
};

static const Choice FLAVORS[] = { { "github", FLAVOR_GITHUB }, { "gitea", FLAVOR_GITEA }, { 0 } };

static const Field GITHUB_FIELDS[] = {
    { "flavor", read_choice, AT(flavor), "github", .detail = FLAVORS },
    { "url", read_url, AT(url), "https://github.com" },
    { "api_url", read_url, AT(api_url) },
    { "token", read_secret, AT(token) },
    { "app", read_section, 0, .detail = APP_FIELDS },
    { "webhook_secret", read_secret, AT(webhook_secret) },
    { "poll", read_duration, AT(poll_ms), "60s", .least = "10ms", .most = "1d" },
    { "write_interval", read_duration, AT(write_interval_ms), "1s", .least = "0s", .most = "1h" },
    { "proxy", read_proxy, AT(route.proxy) },
    { "ca_file", read_path, AT(route.ca_file) },
    { 0 },
};
#undef AT

static void read_github(Reader *reader, const Field *field, const Node *node, void *target)
{
    read_fields(reader, field->name, GITHUB_FIELDS, node, target);
    const Entry *token = yaml_entry(node, "token");
    const Entry *app = yaml_entry(node, "app");
    const Forge *forge = forge_of(target);
    if (!forge->has_default_url && !yaml_entry(node, "url"))
        problem_at(reader->problems, node->at,
                   "`url` is missing, and %s has no default; add it, as in "
                   "`url: https://gitea.example.org`",
                   forge->name);
    if (!forge->has_apps && app)
        problem_at(reader->problems, app->at,
                   "%s has no Apps; give the bot an account, and use its `token`", forge->name);
    else if (token && app)
        problem_at(reader->problems, app->at, "`github` has both `token` and `app`; keep one");
    else if (!token && !app && (node->kind == NODE_MAP || node->kind == NODE_EMPTY))
        problem_at(reader->problems, node->at,
                   "`token` is missing; add `token: {env: GITHUB_TOKEN}`, or "
                   "`app: {id: 123456, key: {file: app.pem}}`");
}

static void read_runners(Reader *reader, const Field *field, const Node *node, void *target)
{
    enum {
        MOST_RUNNERS = 1000
    };
    List *runners = *(List **)target = pool_list(reader->pool);
    const List *entries = reader_entries(reader, field->name, node);
    if (list_size(entries) > MOST_RUNNERS) {
        problem_at(reader->problems, node->at, "`%s` has more than %d names; list fewer",
                   field->name, MOST_RUNNERS);
        return;
    }
    LIST_EACH (const Entry, entry, entries) {
        RunnerConfig runner = { pool_strdup(reader->pool, entry->key) };
        if (!check_name(reader, &RUNNER_NAME, "this runner's name", entry->key, entry->at))
            continue;
        Field limit = { runner.name, .least = "1", .most = "100000" };
        read_number(reader, &limit, entry->value, &runner.max_builds);
        list_add(runners, POOL_COPY(reader->pool, &runner));
    }
}

#define AT(member) offsetof(ServerConfig, member)
static const Field SERVER_FIELDS[] = {
    { "url", read_url, AT(url), .required = "https://jenkins.example.org" },
    { "public_url", read_url, AT(public_url) },
    { "user", read_name, AT(user), .required = "autotester", .detail = &JENKINS_USER },
    { "token", read_secret, AT(token), .required = "{env: JENKINS_TOKEN}" },
    { "poll", read_duration, AT(poll_ms), "2s", .least = "10ms", .most = "1d" },
    { "max_builds", read_number, AT(max_builds), "100", .least = "1", .most = "100000" },
    { "runners", read_runners, AT(runners), "" },
    { "proxy", read_proxy, AT(route.proxy) },
    { "ca_file", read_path, AT(route.ca_file) },
    { 0 },
};

static const Field ACTIONS_FIELDS[] = {
    { "max_builds", read_number, AT(max_builds), "100", .least = "1", .most = "100000" },
    { "runners", read_runners, AT(runners), "" },
    { 0 },
};
#undef AT

static void read_actions(Reader *reader, const Field *field, const Node *node, void *target)
{
    ServerConfig *actions = *(ServerConfig **)target = POOL_NEW(reader->pool, ServerConfig);
    actions->name = ACTIONS_SERVER;
    read_fields(reader, field->name, ACTIONS_FIELDS, node, actions);
}

static void read_servers(Reader *reader, const Field *field, const Node *node, void *target)
{
    List *servers = *(List **)target = pool_list(reader->pool);
    const Entry *url = yaml_entry(node, "url");
    if (url && url->value->kind == NODE_TEXT) {
        problem_at(reader->problems, url->at,
                   "the server has no name; put its keys under one, such as `main:`");
        return;
    }
    const List *entries = reader_entries(reader, field->name, node);
    LIST_EACH (const Entry, entry, entries) {
        ServerConfig *server = POOL_NEW(reader->pool, ServerConfig);
        bool named = check_name(reader, &SERVER_NAME, "this server's name", entry->key, entry->at);
        /* The store keeps the name, and a change of case must not orphan its builds. */
        server->name = pool_take(reader->pool, g_ascii_strdown(entry->key, -1));
        read_fields(reader, named ? server->name : field->name, SERVER_FIELDS, entry->value,
                    server);
        server->public_url = server->public_url ?: server->url;
        list_add(servers, server);
    }
}

#define AT(member) offsetof(Config, member)
static const Field DASHBOARD_FIELDS[] = {
    { "listen", read_address, AT(dashboard.listen), .required = "127.0.0.1:8081" },
    { "url", read_url, AT(dashboard.url) },
    { "password", read_secret, AT(dashboard.password) },
    { "public", read_flag, AT(dashboard.is_public), "false" },
    { 0 },
};

static const Field TOP_FIELDS[] = {
    { "listen", read_address, AT(listen), "127.0.0.1:8080" },
    { "state_dir", read_path, AT(state_dir), "state" },
    { "database", read_secret, AT(database) },
    { "keep_history", read_duration, AT(keep_history_ms), "90d", .least = "1h", .most = "3650d" },
    { "dashboard", read_section, 0, .detail = DASHBOARD_FIELDS },
    { "github", read_github, AT(github), .required = "{token: {env: GITHUB_TOKEN}}" },
    { "jenkins", read_servers, AT(servers), "" },
    { "actions", read_actions, AT(actions) },
    { "defaults", read_defaults, AT(repos) }, /* Before `repos`, which uses it. */
    { "repos", read_repos, AT(repos), .required = "{owner/name: {jobs: [my-jenkins-job]}}" },
    { 0 },
};

static bool needs_jenkins(const Config *config)
{
    LIST_EACH (const RepoConfig, repo, config->repos) {
        LIST_EACH (const JobConfig, job, repo->jobs)
            if (kind_traits(job->kind)->on_jenkins)
                return true;
        if (list_size(repo->jobs_file.allow))
            return true;
    }
    return false;
}

static void check_dashboard(Reader *reader, const Config *config)
{
    const Address *address = &config->dashboard.listen;
    if (!address->host)
        return;
    Position at = reader_position(reader, address);
    bool is_loopback = g_str_has_prefix(address->host, "127.") || g_str_equal(address->host, "::1");
    bool has_password = config->dashboard.password.env || config->dashboard.password.file;
    if (!is_loopback && !has_password && !config->dashboard.is_public)
        problem_at(reader->problems, at,
                   "anyone who can reach this address could read the dashboard; add a `password`, "
                   "or say `public: true`");
    if (address->port && address->port == config->listen.port &&
        g_strcmp0(address->host, config->listen.host) == 0)
        problem_at(reader->problems, at,
                   "the top-level `listen` has this address; choose another port");
}

static void read_config(Reader *reader, const Node *root, Config *config)
{
    if (root->kind != NODE_MAP) {
        if (yaml_check_spaces(reader->problems, root->text, root->at))
            problem_at(reader->problems, root->at,
                       "the file is not a map; it needs `github:`, `jenkins:` and `repos:`");
        return;
    }
    read_fields(reader, "the file", TOP_FIELDS, root, config);
    if (config->github.url && !config->github.api_url)
        config->github.api_url =
            forge_of(&config->github)->api_url(config->pool, config->github.url);
    check_dashboard(reader, config);
    const Entry *jenkins = yaml_entry(root, "jenkins");
    bool is_blank = !jenkins || jenkins->value->kind == NODE_EMPTY ||
                    (jenkins->value->kind == NODE_MAP && !list_size(jenkins->value->items));
    if (is_blank && needs_jenkins(config))
        problem_at(reader->problems, jenkins ? jenkins->value->at : root->at,
                   "`jenkins` is %s, as in `jenkins: {main: {url: ..., user: ..., token: ...}}`",
                   jenkins ? "empty; fill it" : "missing; add it");
    LIST_EACH (RepoConfig, repo, config->repos)
        repo_finish(reader, config, repo);
}

Config *config_parse(const char *path, const char *text, size_t size, GError **error)
{
    Pool *pool = pool_new();
    g_autoptr(Config) config = POOL_NEW(pool, Config);
    config->pool = pool;
    config->path = pool_strdup(pool, path);

    g_autoptr(Pool) scratch = pool_new();
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *directory = g_path_get_dirname(absolute);
    Reader reader = { pool, scratch, problems_new(scratch, path), directory, sources };
    const Node *root = yaml_parse(scratch, reader.problems, text, size);
    if (root)
        read_config(&reader, root, config);
    LIST_EACH (const RepoConfig, repo, config->repos)
        if (repo->jobs_file.path &&
            scratch) /* A jobs file is read against the admin's jobs and axes. */
            pool_own(pool, g_steal_pointer(&scratch), (GDestroyNotify)pool_free);
    return problems_check(reader.problems, error) ? g_steal_pointer(&config) : NULL;
}

Config *config_load(const char *path, GError **error)
{
    g_autoptr(Pool) scratch = pool_new();
    size_t size = 0;
    const char *text = config_file_read(scratch, path, YAML_MAX_BYTES, &size, error);
    if (text)
        return config_parse(path, text, size, error);
    g_prefix_error(error, "%s: cannot read the configuration: ", path);
    return NULL;
}

void config_free(Config *config)
{
    if (config)
        pool_free(config->pool);
}

const RepoConfig *config_repo(const Config *config, const char *name)
{
    LIST_EACH (const RepoConfig, repo, name ? config->repos : NULL)
        if (g_ascii_strcasecmp(repo->name, name) == 0)
            return repo;
    return NULL;
}

const ServerConfig *config_server(const Config *config, const char *name)
{
    LIST_EACH (const ServerConfig, server, name ? config->servers : NULL)
        if (g_ascii_strcasecmp(server->name, name) == 0)
            return server;
    return NULL;
}

const RunnerConfig *config_runner(const ServerConfig *server, const char *name)
{
    LIST_EACH (const RunnerConfig, runner, server && name ? server->runners : NULL)
        if (g_ascii_strcasecmp(runner->name, name) == 0)
            return runner;
    return NULL;
}

bool config_is_own_label(const RepoConfig *repo, const char *name)
{
    for (int i = 0; i < LABEL_COUNT; i++)
        if (g_ascii_strcasecmp(name, repo->labels[i]) == 0)
            return true;
    return false;
}

bool config_has_priority_label(const RepoConfig *repo)
{
    for (int i = 0; i < LABEL_COUNT; i++)
        if (i != LABEL_PRIORITY &&
            g_ascii_strcasecmp(repo->labels[i], repo->labels[LABEL_PRIORITY]) == 0)
            return false;
    return true;
}
