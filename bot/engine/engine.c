#include "bot/engine/clients.h"
#include "bot/engine/internal.h"

static void start(Engine *engine, const char *name, void *(*main)(void *), void *argument)
{
    pthread_t thread = thread_start(name, main, argument);
    g_array_append_val(engine->threads, thread);
}

void engine_loop(Engine *engine, Bell *bell, EngineStep step, void *context)
{
    int failures = 0;
    for (uint64_t seen; seen = bell_count(bell), !engine->stopping;) {
        g_autoptr(GError) error = NULL;
        Pool *pool = pool_new();
        int64_t until_ms = step(context, pool, &error);
        pool_free(pool);

        if (error || failures)
            health_report(engine->health, "database", error ? error->message : NULL);
        failures = error ? failures + 1 : 0;
        if (error) /* Deaf to new work, or each ring would be a retry. */
            bell_wait(&engine->stop_bell, 0, clock_now_ms() + clock_backoff_ms(failures, 0));
        else
            bell_wait(bell, seen, until_ms);
    }
}

const Repo *engine_find_repo(const List *repos, int64_t id)
{
    LIST_EACH (const Repo, repo, repos)
        if (repo->id == id)
            return repo;
    return NULL;
}

static Server *server_new(Engine *engine, const ServerConfig *config)
{
    Server server = { engine, config, clients_jenkins(config) };
    pool_own(engine->pool, server.client, (GDestroyNotify)jenkins_client_free);
    return POOL_COPY(engine->pool, &server);
}

Engine *engine_start(const Config *config, Store *store, Health *health, bool is_dry_run)
{
    Engine *engine = g_new0(Engine, 1);
    engine->pool = pool_new();
    engine->config = config;
    engine->store = store;
    engine->health = health;
    engine->is_dry_run = is_dry_run;
    engine->servers = pool_list(engine->pool);
    engine->threads = g_array_new(FALSE, FALSE, sizeof(pthread_t));
    bell_init(&engine->stop_bell);
    pthread_mutex_init(&engine->claims_lock, NULL);

    engine->github = clients_github(&config->github);
    LIST_EACH (const ServerConfig, server, config->servers)
        list_add(engine->servers, server_new(engine, server));
    health_forget(health);
    LIST_EACH (const RepoConfig, repo, config->repos)
        health_expect(health, repo->name);

    start(engine, "poller", poller_main, engine);
    start(engine, "git", git_executor_main, engine);
    start(engine, "pruner", pruner_main, engine);
    start(engine, "writer", writer_main, engine);
    if (!is_dry_run) /* Nothing is pushed, and the runs that there are belong to another bot. */
        start(engine, "actions", actions_executor_main, engine);
    for (int i = 0; i < WORKERS; i++)
        start(engine, "worker", worker_main, engine);
    LIST_EACH (Server, server, engine->servers) {
        start(engine, "jenkins", jenkins_executor_main, server);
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
        jenkins_client_drain(server->client);

    for (guint i = 0; i < engine->threads->len; i++)
        pthread_join(g_array_index(engine->threads, pthread_t, i), NULL);

    g_array_unref(engine->threads);
    github_client_free(engine->github);
    pthread_mutex_destroy(&engine->claims_lock);
    bell_clear(&engine->stop_bell);
    pool_free(engine->pool);
    g_free(engine);
}
