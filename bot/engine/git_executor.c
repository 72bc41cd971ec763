/* Runs git work: one job at a time for each mirror, each in a thread and a child of its own, so
 * that a hung fetch holds up no other repository. */
#include <inttypes.h>
#include <sys/statvfs.h>

#include "bot/engine/git_job.h"
#include "bot/policy/run/fetch.h"
#include "bot/store/build_branches.h"

enum {
    SHORTAGE_CHECK_MS = 10 * 1000,
};

typedef struct {
    FetchTurn turn; /* First, so that a Mirror is a FetchTurn. */
    int64_t id;     /* Of its repository. */
    GitJob *job;
    bool did_build_branches; /* In its last job. */
    FetchShortage shortage;
    char *health_part; /* Set while /readyz shows the shortage. */
} Mirror;

/* What a step has found for one mirror. */
typedef struct {
    const PushTask *push;      /* The first that is due. */
    const BuildBranch *branch; /* The same. */
    List *tasks;               /* Those that are due. */
    bool has_untried;          /* Among those three. */
    bool lacks_room;           /* Any, due or not, has last failed for that reason. */
} Work;

typedef struct {
    Engine *engine;
    GHashTable *mirrors; /* Mirror, by id */
    int64_t turns;
} GitExecutor;

/* For the bot's user. The folder of mirrors may be on a disk of its own, or not yet made. */
static int64_t free_bytes(Pool *pool, const Engine *engine)
{
    struct statvfs disk;
    bool ok = statvfs(git_job_folder(pool, engine), &disk) == 0 ||
              statvfs(engine->config->state_dir, &disk) == 0;
    return ok ? (int64_t)(disk.f_bavail * disk.f_frsize) : 0;
}

static bool is_held(Pool *pool, const Engine *engine, const Mirror *mirror)
{
    return mirror->shortage.failures &&
           fetch_is_held(&mirror->shortage, free_bytes(pool, engine), clock_now_ms());
}

static void begin_shortage(Pool *pool, Engine *engine, Mirror *mirror)
{
    fetch_note_shortage(&mirror->shortage, free_bytes(pool, engine), clock_now_ms());
    if (!mirror->health_part)
        mirror->health_part = g_strdup_printf("git mirror of %s", mirror->job->repo_name);
    health_report(
        engine->health, mirror->health_part,
        pool_printf(pool,
                    "no room in %s, where %" PRId64 " MB are free. Free some space, or raise the "
                    "disk's size or quota: a mirror needs as much as a bare clone. The bot tries "
                    "again when much more is free, or in %" PRId64 " min",
                    git_job_folder(pool, engine), mirror->shortage.free_bytes / 1000000,
                    (mirror->shortage.until_ms - clock_now_ms() + MINUTE_MS - 1) / MINUTE_MS));
}

static void end_shortage(Engine *engine, Mirror *mirror)
{
    health_report(engine->health, mirror->health_part, NULL);
    g_clear_pointer(&mirror->health_part, g_free);
    mirror->shortage = (FetchShortage){ 0 };
}

/* Only what a try needs. */
static List *copy_tasks(Pool *pool, const List *tasks)
{
    List *copies = pool_list(pool);
    LIST_EACH (const GitTask, task, tasks) {
        GitTask copy = { task->repo,
                         task->subject,
                         task->serial,
                         task->head,
                         pool_strdup(pool, task->branch),
                         .outcome = task->outcome,
                         .tries = task->tries,
                         .target = task->target,
                         .heads = pool_list(pool),
                         .to_push = pool_list(pool),
                         .squashes = task->squashes,
                         .has_branches = task->has_branches };
        LIST_EACH (const Pair, head, task->heads)
            pairs_set(pool, copy.heads, pool_strdup(pool, head->name),
                      pool_strdup(pool, head->value));
        LIST_EACH (const char, merge, task->to_push)
            list_add(copy.to_push, pool_strdup(pool, merge));
        list_add(copies, POOL_COPY(pool, &copy));
    }
    return copies;
}

static void start_job(GitExecutor *executor, Mirror *mirror, const Repo *repo, const Work *work)
{
    Pool *pool = pool_new();
    GitJob *job = mirror->job = POOL_NEW(pool, GitJob);
    job->engine = executor->engine;
    job->pool = pool;
    job->repo = repo->id;
    job->repo_name = pool_strdup(pool, repo->full_name);
    job->role = role_of_repo(pool, repo->name);
    const PushTask *push = work->push;
    /* A large matrix keeps deleting branches, so those take turns with the merges. */
    job->is_of_build_branches =
        !push && work->branch && !(mirror->did_build_branches && work->tasks->len);
    mirror->did_build_branches = job->is_of_build_branches;
    bool only_deletes =
        push ? !sha_is_set(&push->wanted) : job->is_of_build_branches && !work->branch->is_wanted;
    job->is_held = !only_deletes && is_held(pool, executor->engine, mirror);
    if (push)
        job->push = (PushTask){ push->repo, push->number, push->serial, push->wanted,
                                .failures = push->failures };
    else if (!job->is_of_build_branches)
        job->tasks = copy_tasks(pool, fetch_batch(pool, work->tasks));
    mirror->turn.is_at_work = true;
    mirror->turn.last_turn = ++executor->turns;
    job->thread = thread_start("git", git_job_main, job);
}

static void finish_job(Mirror *mirror)
{
    GitJob *job = mirror->job;
    pthread_join(job->thread, NULL);
    if (job->ran_out_of_room)
        begin_shortage(job->pool, job->engine, mirror);
    pool_free(job->pool);
    mirror->job = NULL;
    mirror->turn.is_at_work = false;
}

typedef struct {
    Pool *pool;
    const GitExecutor *executor;
    GHashTable *works; /* Work, by repository id. */
    int64_t next_ms;   /* The earliest time still to come. */
} Sorting;

/* Notes a task or push, and returns its mirror's Work if it is due. One that lacks room stays
 * untouched while its mirror is held. So it keeps its place, ahead of the next to fill the disk. */
static Work *note_work(Sorting *sorting, const int64_t *repo, int64_t due_at, const char *failure)
{
    Work *work = g_hash_table_lookup(sorting->works, repo);
    if (!work) {
        work = POOL_NEW(sorting->pool, Work);
        work->tasks = pool_list(sorting->pool);
        g_hash_table_insert(sorting->works, (void *)repo, work);
    }
    bool lacks_room = text_equal(failure, GIT_JOB_NO_ROOM);
    work->lacks_room |= lacks_room;
    if (due_at > clock_now_ms()) {
        sorting->next_ms = MIN(sorting->next_ms ?: due_at, due_at);
        return NULL;
    }
    const Mirror *mirror = g_hash_table_lookup(sorting->executor->mirrors, repo);
    if (lacks_room && mirror && is_held(sorting->pool, sorting->executor->engine, mirror))
        return NULL;
    work->has_untried |= !failure;
    return work;
}

static Sorting sort_out(Pool *pool, const GitExecutor *executor, const List *pushes,
                        const List *branches, const List *tasks)
{
    Sorting sorting = { pool, executor,
                        pool_own(pool, g_hash_table_new(g_int64_hash, g_int64_equal),
                                 (GDestroyNotify)g_hash_table_unref) };
    LIST_EACH (const PushTask, push, pushes) {
        Work *work =
            note_work(&sorting, &push->repo, push->due_at, push->failures ? push->error : NULL);
        if (work && !work->push)
            work->push = push;
    }
    LIST_EACH (const BuildBranch, branch, branches) {
        Work *work = note_work(&sorting, &branch->repo, branch->due_at,
                               branch->failures ? branch->error : NULL);
        if (work && !work->branch)
            work->branch = branch;
    }
    LIST_EACH (const GitTask, task, tasks) {
        bool has_failed = task->outcome == FETCH_FAILED && task->tries > 0;
        Work *work =
            note_work(&sorting, &task->repo, task->due_at, has_failed ? task->error : NULL);
        if (work)
            list_add(work->tasks, task);
    }
    return sorting;
}

static Mirror *mirror_of(GitExecutor *executor, int64_t id)
{
    Mirror *mirror = g_hash_table_lookup(executor->mirrors, &id);
    if (!mirror) {
        mirror = g_new0(Mirror, 1);
        mirror->id = id;
        g_hash_table_insert(executor->mirrors, &mirror->id, mirror);
    }
    return mirror;
}

static bool is_ours(Pool *pool, const Engine *engine, const Repo *repo)
{
    return repo && roles_term(engine->roles, role_of_repo(pool, repo->name));
}

static List *list_mirrors(Pool *pool, const GitExecutor *executor)
{
    List *mirrors = pool_list(pool);
    GHashTableIter each;
    g_hash_table_iter_init(&each, executor->mirrors);
    for (void *mirror; g_hash_table_iter_next(&each, NULL, &mirror);)
        list_add(mirrors, mirror);
    return mirrors;
}

static void start_jobs(GitExecutor *executor, Pool *pool, const List *repos, GHashTable *works)
{
    List *turns = list_mirrors(pool, executor);
    for (guint i = turns->len; i-- > 0;)
        if (!((Mirror *)list_at(turns, i))->job)
            g_ptr_array_remove_index_fast(turns, i);
    LIST_EACH (const Repo, repo, repos) {
        const Work *work = g_hash_table_lookup(works, &repo->id);
        if (!work || !(work->push || work->branch || work->tasks->len) ||
            !is_ours(pool, executor->engine, repo))
            continue;
        Mirror *mirror = mirror_of(executor, repo->id);
        if (!mirror->job) {
            mirror->turn.is_retrying = !work->has_untried;
            list_add(turns, mirror);
        }
    }
    for (Mirror *next; (next = (Mirror *)fetch_next_turn(turns));)
        start_job(executor, next, engine_find_repo(repos, next->id),
                  g_hash_table_lookup(works, &next->id));
}

/* A shortage is over when its wait is, and nothing lacks room. Returns whether one goes on. */
static bool review_shortages(GitExecutor *executor, Pool *pool, const List *repos,
                             GHashTable *works)
{
    Engine *engine = executor->engine;
    const List *mirrors = list_mirrors(pool, executor);
    bool goes_on = false;
    LIST_EACH (Mirror, mirror, mirrors) {
        if (!mirror->shortage.failures)
            continue;
        const Work *work = g_hash_table_lookup(works, &mirror->id);
        if (is_ours(pool, engine, engine_find_repo(repos, mirror->id)) &&
            (mirror->job || (work && work->lacks_room) || is_held(pool, engine, mirror)))
            goes_on = true;
        else
            end_shortage(engine, mirror);
    }
    return goes_on;
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    GitExecutor *executor = context;
    Store *store = executor->engine->store;
    const List *mirrors = list_mirrors(pool, executor);
    bool has_shortage = false;
    LIST_EACH (Mirror, mirror, mirrors) {
        if (mirror->job && mirror->job->done)
            finish_job(mirror);
        has_shortage |= mirror->shortage.failures > 0;
    }

    List *pushes = store_pushes_due(store, pool, error);
    List *branches = pushes ? store_build_branches_due(store, pool, error) : NULL;
    List *tasks = branches ? store_git_tasks(store, pool, error) : NULL;
    bool is_idle = !tasks || (tasks->len + pushes->len + branches->len == 0 && !has_shortage);
    List *repos = is_idle ? NULL : store_repos(store, pool, error);
    if (!repos)
        return 0;
    Sorting sorted = sort_out(pool, executor, pushes, branches, tasks);
    start_jobs(executor, pool, repos, sorted.works);
    if (!review_shortages(executor, pool, repos, sorted.works))
        return sorted.next_ms;
    int64_t check_ms = clock_now_ms() + SHORTAGE_CHECK_MS;
    return MIN(sorted.next_ms ?: check_ms, check_ms);
}

void git_executor_main(void *context)
{
    g_autoptr(GHashTable) table = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    GitExecutor executor = { context, table };
    engine_loop(executor.engine, NULL, TOPIC_GIT, step, &executor);

    g_autoptr(Pool) pool = pool_new();
    const List *mirrors = list_mirrors(pool, &executor);
    LIST_EACH (Mirror, mirror, mirrors) {
        if (mirror->job)
            finish_job(mirror);
        if (mirror->health_part)
            health_drop(executor.engine->health, mirror->health_part);
        g_free(mirror->health_part);
    }
}
