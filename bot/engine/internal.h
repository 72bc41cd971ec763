/* Shared by the files of bot/engine. */
#pragma once

#include <stdatomic.h>

#include "base/clock.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "bot/engine/engine.h"
#include "github/github.h"
#include "jenkins/jenkins.h"

enum {
    WORKERS = 4
};

typedef struct {
    Engine *engine;
    const ServerConfig *config;
    JenkinsClient *client;
} Server;

struct Engine {
    Pool *pool;
    const Config *config;
    Store *store;
    Health *health;
    bool is_dry_run; /* Log each outside write instead of making it. */
    GithubClient *github;
    List *servers; /* Server */

    atomic_bool stopping;
    Bell stop_bell;
    GArray *threads;

    pthread_mutex_t claims_lock;
    const Pull *claims[WORKERS]; /* What the workers are looking at. */
};

/* Each is a thread's main function; it gets the Engine, or its Server. */
void *poller_main(void *engine);
void *worker_main(void *engine);
void *git_executor_main(void *engine);
void *pruner_main(void *engine);
void *writer_main(void *engine);
void *actions_executor_main(void *engine);
void *jenkins_executor_main(void *server);
void *explainer_main(void *server);

/* Gives an error to the builds of servers that are no longer configured. */
bool jenkins_executor_tidy(Engine *engine, Pool *pool, GError **error);

/* Calls `step` with a new pool until the engine stops. In between it waits for the bell, or for the
 * time that `step` returned (0: none). An error is the store's, and is retried. */
typedef int64_t (*EngineStep)(void *context, Pool *pool, GError **error);
void engine_loop(Engine *engine, Bell *bell, EngineStep step, void *context);

/* The repository with this id among store_repos, or NULL. */
const Repo *engine_find_repo(const List *repos, int64_t id);

/* look.c */

/* Fills in the bot and the sighting. */
bool look_at_pull(Engine *engine, Pool *pool, Snapshot *snapshot, GError **error);

/* Known or failed, never NULL. */
const Fact *look_up(Engine *engine, Pool *pool, const Snapshot *snapshot, const Question *question);
