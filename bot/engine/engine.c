#include "bot/engine/jobs_files.h"

typedef struct {
    Engine *engine;
    void (*main)(void *);
    void *argument;
    pthread_t id;
} Thread;

static void *run_thread(void *context)
{
    const Thread *thread = context;
    while (!thread->engine->stopping)
        thread->main(thread->argument);
    return NULL;
}

static void start(Engine *engine, const char *name, void (*main)(void *), void *argument)
{
    Thread *thread = POOL_NEW(engine->pool, Thread);
    *thread = (Thread){ engine, main, argument };
    thread->id = thread_start(name, run_thread, thread);
    list_add(engine->threads, thread);
}

static List *offered_roles(const Engine *engine)
{
    List *roles = pool_list(engine->pool);
    list_add(roles, ROLE_WRITER);
    list_add(roles, ROLE_UPKEEP);
    LIST_EACH (const Server, server, engine->servers)
        list_add(roles, server->role);
    LIST_EACH (const RepoConfig, repo, engine->config->repos)
        list_add(roles, role_of_repo(engine->pool, repo->name));
    return roles;
}

GithubClient *engine_github_client(const GithubConfig *github, GithubClient *former)
{
    static const GithubDialect *const dialects[] = {
        [FLAVOR_GITHUB] = &github_dialect, [FLAVOR_GITEA] = &gitea_dialect
    };
    GithubSettings settings = { .api_url = github->api_url,
                                .token = github->token.value,
                                .route = github->route,
                                .app_id = github->app.id,
                                .app_key = github->app.key.value,
                                .dialect = dialects[github->flavor] };
    return former ? github_client_renew(former, &settings) : github_client_new(&settings);
}

static GHashTable *new_times(Pool *pool)
{
    return pool_own(pool, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    (GDestroyNotify)g_hash_table_unref);
}

/* `config` is NULL for GitHub Actions. */
static void add_server(Engine *engine, const Backend *backend, const ServerConfig *config)
{
    Pool *pool = engine->pool;
    Server *server = POOL_NEW(pool, Server);
    server->engine = engine;
    server->name = config ? config->name : ACTIONS_SERVER;
    server->role = config ? role_of_server(pool, config->name) : ROLE_ACTIONS;
    server->config = config;
    server->backend = backend;
    server->remote = backend->open(pool, engine->config, config, engine->github, &server->pace);
    pthread_mutex_init(&server->lock, NULL);
    server->troubled_until = new_times(pool);
    server->triggering_until = new_times(pool);
    list_add(engine->servers, server);
}

Engine *engine_start(const Config *config, Store *store, GithubClient *github, Health *health,
                     bool is_dry_run)
{
    Engine *engine = g_new0(Engine, 1);
    engine->pool = pool_new();
    engine->config = config;
    engine->store = store;
    engine->health = health;
    engine->is_dry_run = is_dry_run;
    engine->servers = pool_list(engine->pool);
    engine->threads = pool_list(engine->pool);
    bell_init(&engine->stop_bell);
    engine->claims = claims_new(engine);
    engine->lesser_problems = pool_own(engine->pool, health_new(), (GDestroyNotify)health_free);
    engine->jobs_files = jobs_files_new(engine);

    engine->github = github;
    add_server(engine, &actions_backend, NULL);
    LIST_EACH (const ServerConfig, server, config->servers)
        add_server(engine, &jenkins_backend, server);
    health_forget(health);
    LIST_EACH (const RepoConfig, repo, config->repos)
        health_expect(health, repo->name);
    engine->roles = roles_start(offered_roles(engine), store, health, engine->github);
    engine->limit_watch = limit_watch_start(engine->github, health);

    Poller *poller = poller_new(engine);
    for (guint i = 0; i < MIN(POLLERS, list_size(config->repos)); i++)
        start(engine, "poller", poller_main, poller);
    start(engine, "git", git_executor_main, engine);
    start(engine, "upkeep", upkeep_main, engine);
    start(engine, "watch", watch_main, engine);
    start(engine, "writer", writer_main, engine);
    Labeler *labeler = labeler_new(engine);
    for (guint i = 0; !is_dry_run && i < MIN(LABELERS, list_size(config->repos)); i++)
        start(engine, "labeler", labeler_main, labeler);
    for (int i = 0; i < WORKERS; i++)
        start(engine, "worker", worker_main, engine);
    LIST_EACH (Server, server, engine->servers) {
        start(engine, "starter", starter_main, server);
        start(engine, "follower", follower_main, server);
        start(engine, "explainer", explainer_main, server);
    }
    return engine;
}

void engine_stop(Engine *engine)
{
    engine->stopping = true;
    bell_ring(&engine->stop_bell);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        bell_ring(store_bell(engine->store, topic));
    github_client_drain(engine->github);
    LIST_EACH (Server, server, engine->servers)
        if (server->backend->drain)
            server->backend->drain(server->remote);

    LIST_EACH (const Thread, thread, engine->threads)
        pthread_join(thread->id, NULL);

    roles_stop(engine->roles);
    limit_watch_stop(engine->limit_watch);
    bell_clear(&engine->stop_bell);
    pool_free(engine->pool);
    g_free(engine);
}
