#include "bot/engine/git_job.h"

#include <inttypes.h>

#include "bot/engine/jobs_files.h"
#include "bot/git/git.h"
#include "bot/policy/run/build_branch.h"
#include "bot/policy/run/fetch.h"
#include "bot/report/report.h"
#include "bot/store/build_branches.h"
#include "config/forge.h"

enum {
    LONGEST_ERROR = 300
};

const char *git_job_folder(Pool *pool, const Engine *engine)
{
    return pool_printf(pool, "%s/mirrors", engine->config->state_dir);
}

static bool address(const GitJob *job, GitMirror *mirror, GError **error)
{
    if (job->is_held)
        return error_set(error, ERROR_NO_ROOM, "%s", GIT_JOB_NO_ROOM);
    Engine *engine = job->engine;
    Pool *pool = job->pool;
    const GithubConfig *github = &engine->config->github;
    mirror->path = pool_printf(pool, "%s/%" PRId64 ".git", git_job_folder(pool, engine), job->repo);
    mirror->remote =
        (GitRemote){ pool_printf(pool, "%s/%s.git", github->url, job->repo_name),
                     github_git_token(engine->github, pool, job->repo_name, error), github->route };
    return mirror->remote.token != NULL;
}

/* Returns the words for a status. */
static const char *note_failure(GitJob *job, const GError *problem)
{
    if (!error_is(problem, ERROR_NO_ROOM))
        return pool_take(job->pool, text_line(problem->message, LONGEST_ERROR));
    job->ran_out_of_room = !job->is_held;
    return GIT_JOB_NO_ROOM;
}

static FetchOutcome take_merge(GitTask *task, const GitMerge *merged, const GError *problem)
{
    if (!merged)
        return error_is(problem, ERROR_REFUSED) ? FETCH_UNRELATED : FETCH_FAILED;
    task->target = merged->target;
    task->merged = merged->merge;
    task->tree = merged->tree;
    task->conflicts = merged->conflicts;
    task->changed = merged->changed;
    task->too_many_changes = merged->too_many_changes;
    return list_size(merged->conflicts) ? FETCH_CONFLICT : FETCH_MERGED;
}

static bool finish_task(GitJob *job, GitTask *task, FetchOutcome outcome, const List *layers,
                        const GError *problem, GError **error)
{
    Engine *engine = job->engine;
    const GithubConfig *github = &engine->config->github;
    if (problem)
        task->error = note_failure(job, problem);
    fetch_note_outcome(task, outcome, forge_of(github)->has_test_merges, github->poll_ms,
                       clock_now_ms());
    if (engine_is_cut_short(engine))
        return true;
    if (problem && outcome == FETCH_FAILED && task->tries == 1)
        log_warning("%s: %s; trying again",
                    report_subject(job->pool, job->repo_name, task->subject, task->branch),
                    (char *)pool_take(job->pool, text_line(problem->message, LONGEST_ERROR)));
    return store_git_finish(engine->store, task, layers, error);
}

/* The jobs file, for the merges of one job. Most of them have the same target. */
typedef struct {
    const Repo *repo;
    const RepoConfig *config; /* NULL unless the repository has such a file. */
    Sha tip;
    FileChoice choice;
} Choosing;

static bool begin_choosing(const GitJob *job, Choosing *choosing, GError **error)
{
    *choosing = (Choosing){ store_repo(job->engine->store, job->pool, job->repo, error) };
    const RepoConfig *config =
        choosing->repo ? config_repo(job->engine->config, choosing->repo->name) : NULL;
    choosing->config = config && config->jobs_file.path ? config : NULL;
    return choosing->repo != NULL;
}

static bool choose_jobs_file(const GitJob *job, const GitMirror *mirror, Choosing *choosing,
                             const char *branch, const Sha *tip, GError **problem)
{
    if (!choosing->config || sha_equal(&choosing->tip, tip))
        return true;
    choosing->tip = (Sha){ 0 };
    if (!jobs_files_choose(job->engine, job->pool, mirror, choosing->repo, tip, &choosing->choice,
                           problem))
        return false;
    choosing->tip = *tip;
    const FileChoice *choice = &choosing->choice;
    health_report(job->engine->lesser_problems,
                  pool_printf(job->pool, "jobs file of %s on %s", choosing->repo->name, branch),
                  choice->problem
                      ? pool_printf(job->pool, "at the last fetch it was broken, so %s: %s",
                                    sha_is_set(&choice->version) ? "its last good version is used"
                                                                 : "nothing is tested",
                                    choice->problem)
                      : NULL);
    return true;
}

static bool merge(GitJob *job, GError **error)
{
    Choosing choosing;
    if (!begin_choosing(job, &choosing, error))
        return false;
    List *pulls = pool_list(job->pool);
    LIST_EACH (const GitTask, task, job->tasks) {
        GitPull pull = { task->subject, task->head, task->branch,
                         choosing.config ? choosing.config->jobs_file.path : NULL };
        list_add(pulls, POOL_COPY(job->pool, &pull));
    }
    GitMirror mirror;
    g_autoptr(GError) problem = NULL;
    if (address(job, &mirror, &problem))
        git_merge_pulls(job->pool, &mirror, pulls, &job->engine->stopping);
    for (guint i = 0; i < pulls->len; i++) {
        const GitPull *pull = list_at(pulls, i);
        GitTask *task = list_at(job->tasks, i);
        const GitMerge *merged = pull->merge;
        g_autoptr(GError) unread = NULL;
        if (merged &&
            !choose_jobs_file(job, &mirror, &choosing, task->branch, &merged->target, &unread))
            merged = NULL;
        task->jobs_file = merged ? choosing.choice : (FileChoice){ 0 };
        task->own_file_problems =
            merged && merged->file
                ? jobs_files_check(job->engine, job->pool, choosing.config, merged->file)
                : NULL;
        const GError *failure = problem ?: unread ?: pull->error;
        if (!finish_task(job, task, take_merge(task, merged, failure), NULL, failure, error))
            return false;
    }
    return true;
}

/* The tip, then each head. */
static List *pulls_of_stack(Pool *pool, const GitTask *task)
{
    List *pulls = pool_list(pool);
    if (text_is_set(task->branch))
        list_add(pulls, POOL_COPY(pool, &(GitPull){ .branch = task->branch }));
    LIST_EACH (const Pair, head, task->heads) {
        GitPull pull = { (int)g_ascii_strtoll(head->name, NULL, 10), .branch = task->branch };
        sha_parse(head->value, &pull.head);
        list_add(pulls, POOL_COPY(pool, &pull));
    }
    return pulls;
}

static bool stack(GitJob *job, GError **error)
{
    Pool *pool = job->pool;
    GitTask *task = list_at(job->tasks, 0);
    Choosing choosing;
    if (!begin_choosing(job, &choosing, error))
        return false;
    bool pushes = task->has_branches && !job->engine->is_dry_run;
    GitStackRequest request = { pulls_of_stack(pool, task),
                                pushes ? queue_branch_prefix(pool, task->subject) : NULL,
                                task->to_push, task->squashes };
    GitMirror mirror;
    g_autoptr(GError) problem = NULL;
    const GitStack *made =
        address(job, &mirror, &problem)
            ? git_merge_stack(pool, &mirror, &request, &job->engine->stopping, &problem)
            : NULL;
    const GitMerge *tip = made ? list_at(made->merges, 0) : NULL;
    if (!made ||
        (tip && !choose_jobs_file(job, &mirror, &choosing, task->branch, &tip->merge, &problem)))
        return finish_task(job, task, FETCH_FAILED, NULL, problem, error);
    List *layers = pool_list(pool);
    LIST_EACH (const GitMerge, merge, made->merges) {
        const GitPull *pull = list_at(request.pulls, layers->len);
        Layer layer = { task->repo,   task->subject,    (int)layers->len,
                        pull->number, pull->head,       merge->merge,
                        merge->tree,  merge->conflicts, list_has(made->pushed, merge->merge.hex),
                        task->serial };
        layer.jobs_file = merge == tip ? choosing.choice : (FileChoice){ 0 };
        list_add(layers, POOL_COPY(pool, &layer));
    }
    task->error = made->push_error;
    if (task->has_branches && !pushes)
        task->error = "this is a dry run";
    if (task->error)
        log_warning("%s: could not push or delete a branch under %s: %s", job->repo_name,
                    queue_branch_prefix(pool, task->subject), task->error);
    return finish_task(job, task, FETCH_MERGED, layers, NULL, error);
}

static bool send_push(GitJob *job, GError **error)
{
    Engine *engine = job->engine;
    PushTask *push = &job->push;
    bool is_wanted = false; /* It was read before this thread had the role. */
    if (!store_push_confirm(engine->store, push, &is_wanted, error) || !is_wanted)
        return !*error;
    GitMirror mirror;
    GitPull request = { push->number, push->wanted, push_branch_name(job->pool, push->number) };
    const char *change =
        sha_is_set(&push->wanted) ? pool_printf(job->pool, "at %s", push->wanted.hex) : "gone";
    g_autoptr(GError) problem = NULL;
    if (engine->is_dry_run) {
        push->due_at = clock_now_ms() + 365 * DAY_MS; /* So that it stays awaited. */
        log_info("%s#%d: would push, so that %s is %s", job->repo_name, push->number,
                 request.branch, change);
    } else if (address(job, &mirror, &problem) &&
               git_push_branch(&mirror, &request, push->failures, &engine->stopping, &problem)) {
        *push = (PushTask){ push->repo, push->number, push->serial, .pushed_ms = clock_now_ms() };
        log_info("%s#%d: %s is now %s", job->repo_name, push->number, request.branch, change);
    } else {
        bool is_rejected = error_is(problem, ERROR_REFUSED);
        push->error = note_failure(job, problem);
        push->failures = is_rejected ? 0 : push->failures + 1;
        int64_t wait_ms = clock_backoff_ms(push->failures, engine->config->github.poll_ms);
        push->due_at = is_rejected ? 0 : clock_now_ms() + wait_ms;
        if (push->failures <= 1)
            log_warning("%s#%d: %s is not yet %s: %s", job->repo_name, push->number, request.branch,
                        change, push->error);
    }
    return engine_is_cut_short(engine) || store_push_finish(engine->store, push, error);
}

static bool send_build_branches(GitJob *job, GError **error)
{
    Engine *engine = job->engine;
    const List *due = store_build_branches_take(engine->store, job->pool, job->repo, error);
    if (!list_size(due))
        return !*error;
    const List *batch = build_branch_batch(job->pool, due);
    const BuildBranch *first = list_at(batch, 0);
    List *names = pool_list(job->pool);
    LIST_EACH (const BuildBranch, branch, batch)
        list_add(names, branch->name);
    GitMergePush request = { names };
    if (first->is_wanted)
        request = (GitMergePush){ names, first->merged, first->head, first->target, first->tree };
    GitMirror mirror;
    g_autoptr(GError) problem = NULL;
    if (address(job, &mirror, &problem))
        git_push_merge(&mirror, &request, first->failures, &engine->stopping, &problem);
    if (engine_is_cut_short(engine))
        return true;
    const char *failure = problem ? note_failure(job, problem) : NULL;
    LIST_EACH (BuildBranch, branch, batch) {
        build_branch_note_try(branch, failure, error_is(problem, ERROR_REFUSED),
                              engine->config->github.poll_ms, clock_now_ms());
        if (failure && branch->failures <= 1)
            log_warning("%s: could not %s %s%s: %s", job->repo_name,
                        branch->is_wanted ? "push" : "delete", branch->name,
                        branch->due_at ? " yet" : "", failure);
    }
    return store_build_branches_finish(engine->store, batch, error);
}

void *git_job_main(void *context)
{
    GitJob *job = context;
    Engine *engine = job->engine;
    g_autoptr(GError) error = NULL;
    if (roles_enter(engine->roles, job->role))
        (job->is_of_build_branches                   ? send_build_branches
         : !job->tasks                               ? send_push
         : fetch_is_of_stack(list_at(job->tasks, 0)) ? stack
                                                     : merge)(job, &error);
    roles_leave(engine->roles);
    if (error) {
        log_error("%s: %s", job->repo_name, error->message);
        bell_wait_for(&engine->stop_bell, 0, SECOND_MS);
    }
    job->done = true;
    bell_ring(store_bell(engine->store, TOPIC_GIT));
    return NULL;
}
