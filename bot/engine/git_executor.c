/* Runs git tasks: one at a time for each mirror, and each mirror in a thread of its own, so that a
 * hung fetch holds up no other repository. */
#include <inttypes.h>

#include "bot/engine/internal.h"
#include "bot/git/git.h"

enum {
    LONGEST_ERROR = 300
};

typedef struct {
    Engine *engine;
    Pool *pool;
    GitTask task;
    const char *repo_name;
    pthread_t thread;
    atomic_bool done;
} Errand;

typedef struct {
    Engine *engine;
    List *errands;
} GitExecutor;

static const GitMerge *merge(const Errand *errand, GError **error)
{
    Engine *engine = errand->engine;
    Pool *pool = errand->pool;
    const GithubConfig *github = &engine->config->github;
    const char *token = github_git_token(engine->github, pool, errand->repo_name, error);
    if (!token)
        return NULL;
    GitMergeRequest request = {
        .mirror = pool_printf(pool, "%s/mirrors/%" PRId64 ".git", engine->config->state_dir,
                              errand->task.repo),
        .remote = { pool_printf(pool, "%s/%s.git", github->url, errand->repo_name), token,
                    github->route },
        .number = errand->task.number,
        .head = errand->task.head,
        .branch = errand->task.branch,
    };
    return git_merge_pull(pool, &request, &engine->stopping, error);
}

static void record(Errand *errand, const GitMerge *merged, const GError *error)
{
    GitTask *task = &errand->task;
    task->finished_ms = clock_now_ms();
    if (merged) {
        task->failures = 0;
        task->target = merged->target;
        task->merged = merged->merge;
        task->conflicts = merged->conflicts;
        task->changed = merged->changed;
        task->too_many_changes = merged->too_many_changes;
        return;
    }
    task->error = pool_take(errand->pool, text_line(error->message, LONGEST_ERROR));
    if (error_is(error, ERROR_REFUSED))
        task->failures = 0;
    else
        task->due_at = task->finished_ms +
                       clock_backoff_ms(++task->failures, errand->engine->config->github.poll_ms);
}

static void *errand_main(void *context)
{
    Errand *errand = context;
    Engine *engine = errand->engine;
    g_autoptr(GError) problem = NULL;
    const GitMerge *merged = merge(errand, &problem);
    record(errand, merged, problem);

    g_autoptr(GError) error = NULL;
    if (!engine->stopping && !store_git_finish(engine->store, &errand->task, &error)) {
        log_error("%s#%d: %s", errand->repo_name, errand->task.number, error->message);
        bell_wait(&engine->stop_bell, 0, clock_now_ms() + SECOND_MS);
    }
    errand->done = true;
    bell_ring(store_bell(engine->store, TOPIC_GIT));
    return NULL;
}

static void start_errand(GitExecutor *executor, const GitTask *task, const Repo *repo)
{
    Pool *pool = pool_new();
    Errand *errand = POOL_NEW(pool, Errand);
    errand->engine = executor->engine;
    errand->pool = pool;
    errand->repo_name = pool_strdup(pool, repo->full_name);
    errand->task = (GitTask){ task->repo,
                              task->number,
                              task->serial,
                              task->head,
                              pool_strdup(pool, task->branch),
                              .failures = task->failures,
                              .target = task->target };
    errand->thread = thread_start("fetch", errand_main, errand);
    list_add(executor->errands, errand);
}

static void finish_errand(void *context)
{
    Errand *errand = context;
    pthread_join(errand->thread, NULL);
    pool_free(errand->pool);
}

static bool mirror_is_busy(const GitExecutor *executor, int64_t repo)
{
    LIST_EACH (const Errand, errand, executor->errands)
        if (errand->task.repo == repo)
            return true;
    return false;
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    GitExecutor *executor = context;
    Engine *engine = executor->engine;
    for (guint i = executor->errands->len; i-- > 0;)
        if (((Errand *)list_at(executor->errands, i))->done)
            g_ptr_array_remove_index(executor->errands, i);

    List *tasks = store_git_tasks(engine->store, pool, error);
    List *repos = list_size(tasks) ? store_repos(engine->store, pool, error) : NULL;
    LIST_EACH (const GitTask, task, tasks) {
        if (task->due_at > clock_now_ms())
            return task->due_at;
        const Repo *repo = engine_find_repo(repos, task->repo);
        if (repo && config_repo(engine->config, repo->name) &&
            !mirror_is_busy(executor, task->repo))
            start_errand(executor, task, repo);
    }
    return 0;
}

void *git_executor_main(void *context)
{
    g_autoptr(GPtrArray) errands = g_ptr_array_new_with_free_func(finish_errand);
    GitExecutor executor = { context, errands };
    engine_loop(executor.engine, store_bell(executor.engine->store, TOPIC_GIT), step, &executor);
    return NULL;
}
