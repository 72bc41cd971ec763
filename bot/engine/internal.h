/* Shared by the files of bot/engine. */
#pragma once

#include <stdatomic.h>

#include "base/clock.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "bot/backends/backend.h"
#include "bot/cluster/roles.h"
#include "bot/engine/engine.h"
#include "bot/engine/limit_watch.h"
#include "bot/policy/dispatch.h"
#include "github/github.h"

enum {
    LABELERS = 3
};

/* What the threads of one kind share. Each lives in the engine's pool. */
typedef struct Claims Claims;
typedef struct Poller Poller;
typedef struct Labeler Labeler;
typedef struct JobsFiles JobsFiles;

/* A Jenkins server, or GitHub Actions. */
typedef struct {
    Engine *engine;
    const char *name; /* As its builds have it. */
    const char *role;
    const ServerConfig *config; /* NULL for GitHub Actions. */
    const Backend *backend;
    void *remote; /* The back end's. */
    Pace pace;

    /* Between the threads of its executor. */
    atomic_int failures;          /* Polls in a row that did not reach it. */
    atomic_bool is_hurried;       /* An admin has cancelled builds, so the next poll is due now. */
    pthread_mutex_t lock;         /* For the rest. */
    GHashTable *troubled_until;   /* By job: until when it is left alone, */
    GHashTable *triggering_until; /* and when its last trigger was answered, or INT64_MAX. */
} Server;

struct Engine {
    Pool *pool;
    const Config *config;
    Store *store;
    Health *health;
    Health *lesser_problems; /* For `status` and the dashboard. The bot is ready despite them. */
    bool is_dry_run;         /* Log each outside write instead of making it. */
    GithubClient *github;
    List *servers; /* Server */
    Roles *roles;
    LimitWatch *limit_watch;

    atomic_bool stopping;
    Bell stop_bell;
    List *threads;

    Claims *claims;
    JobsFiles *jobs_files;
};

Claims *claims_new(Engine *engine);
Poller *poller_new(Engine *engine);
Labeler *labeler_new(Engine *engine);

/* Each is a thread's main function; it gets what its parameter names. One that returns before the
 * engine stops has lost its role, and is called again to wait for it with nothing remembered. */
void poller_main(void *poller);
void worker_main(void *engine);
void git_executor_main(void *engine);
void upkeep_main(void *engine);
void watch_main(void *engine);
void writer_main(void *engine);
void labeler_main(void *labeler);
void starter_main(void *server);
void follower_main(void *server);
void explainer_main(void *server);

/* Waits for `role` (NULL: none), then calls `step` in it, with a new pool, until the role is lost
 * or the engine stops. In between it waits for the topic's bell, or for the time that `step`
 * returned (0: none). A step may enter a role itself, which is left after it. An error is the
 * store's, and is retried. */
typedef int64_t (*EngineStep)(void *context, Pool *pool, GError **error);
void engine_loop(Engine *engine, const char *role, Topic topic, EngineStep step, void *context);

/* Whether the calling thread's requests may have failed for a reason of our own: the engine is
 * stopping, or the thread's lease has lapsed. What it has learnt is then not worth storing. */
bool engine_is_cut_short(const Engine *engine);

/* The repository with this id among store_repos, or NULL. */
const Repo *engine_find_repo(const List *repos, int64_t id);

/* claims.c */

/* The subject to refresh now, in whose repository's role the thread then is. Or NULL, and when to
 * ask again. */
const Due *claims_take(Claims *claims, Pool *pool, int64_t *next_ms, GError **error);
void claims_release(Claims *claims, const Due *due);

/* facts.c */

/* Fills in the bot and the view of the pull request. */
bool facts_read_pull(Engine *engine, Pool *pool, Snapshot *snapshot, GError **error);

/* OtherCheck */
List *facts_read_checks(Engine *engine, Pool *pool, const char *repo, const Sha *head,
                        GError **error);

/* Adds a fact, known or failed, for each Question. They are looked up together, in any order. */
void facts_answer(Engine *engine, Pool *pool, Snapshot *snapshot, const List *questions);
