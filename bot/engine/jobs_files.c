#include "bot/engine/jobs_files.h"

#include "bot/store/jobs_files.h"

#define KEPT_UNUSED_MS (6 * HOUR_MS)

enum {
    MOST_KEPT = 32 /* For each repository. */
};

G_STATIC_ASSERT((int)GIT_MOST_FILE_BYTES == (int)JOBS_FILE_MAX_BYTES);

/* A pull request's copy is only checked: its jobs can take much memory, and may never be needed. */
typedef enum {
    TO_CHECK,
    TO_USE,
} Purpose;

/* Counted, since a refresh may still use one that has been dropped. */
typedef struct {
    Pool *pool;
    const RepoConfig *admins;
    Sha id;
    const char *problems;
    const RepoConfig *repo; /* NULL if it has problems, or was only checked. */
    const char *text;
    int64_t used_ms; /* Under the lock. */
} Version;

struct JobsFiles {
    pthread_mutex_t lock;
    GPtrArray *versions; /* The last used last. */
};

static void clear_version(void *version)
{
    pool_free(((Version *)version)->pool);
}

static void release_version(void *version)
{
    g_atomic_rc_box_release_full(version, clear_version);
}

JobsFiles *jobs_files_new(Engine *engine)
{
    JobsFiles files = { PTHREAD_MUTEX_INITIALIZER,
                        pool_own(engine->pool, g_ptr_array_new_with_free_func(release_version),
                                 (GDestroyNotify)g_ptr_array_unref) };
    return POOL_COPY(engine->pool, &files);
}

/* Version: those of the repository that have been read, held for the pool. */
static List *kept_versions(JobsFiles *files, Pool *pool, const RepoConfig *repo)
{
    List *kept = pool_list(pool);
    pthread_mutex_lock(&files->lock);
    for (guint i = files->versions->len; i-- > 0;) {
        Version *version = list_at(files->versions, i);
        bool is_ours = version->admins == repo;
        if (version->used_ms < clock_now_ms() - KEPT_UNUSED_MS ||
            (is_ours && kept->len == MOST_KEPT))
            g_ptr_array_remove_index(files->versions, i);
        else if (is_ours)
            list_add(kept, pool_own(pool, g_atomic_rc_box_acquire(version), release_version));
    }
    pthread_mutex_unlock(&files->lock);
    return kept;
}

static const Version *note_use(JobsFiles *files, Version *version)
{
    pthread_mutex_lock(&files->lock);
    g_ptr_array_remove(files->versions, version);
    g_ptr_array_add(files->versions, g_atomic_rc_box_acquire(version));
    version->used_ms = clock_now_ms();
    pthread_mutex_unlock(&files->lock);
    return version;
}

static const Version *find_version(JobsFiles *files, const List *kept, const Sha *id,
                                   Purpose purpose)
{
    LIST_EACH (Version, version, kept)
        if (sha_equal(&version->id, id) &&
            (purpose == TO_CHECK || version->repo || version->problems))
            return note_use(files, version);
    return NULL;
}

static const Version *read_version(Engine *engine, Pool *pool, const RepoConfig *repo,
                                   JobsFile file, Purpose purpose)
{
    Version *version = pool_own(pool, g_atomic_rc_box_new0(Version), release_version);
    g_autoptr(GError) error = NULL;
    g_autoptr(Pool) own = pool_new();
    file.name = repo->jobs_file.path;
    const RepoConfig *whole = config_add_jobs_file(own, engine->config, repo, &file, &error);
    bool is_kept = whole && purpose == TO_USE;
    *version = (Version){ is_kept ? g_steal_pointer(&own) : pool_new(), repo, file.version };
    if (is_kept) {
        version->repo = whole;
        version->text = pool_strdup(version->pool, file.text);
    }
    if (!whole)
        version->problems = pool_strdup(version->pool, error->message);
    log_info("%s: read version %.10s of %s: %s", repo->name, file.version.hex, file.name,
             whole ? "it is good" : "it has problems");
    return note_use(engine->jobs_files, version);
}

static const Version *judge(Engine *engine, Pool *pool, const RepoConfig *repo, const List *kept,
                            const GitFile *file, Purpose purpose)
{
    if (file->problem) {
        Version unread = { .problems =
                               pool_printf(pool, "%s: %s", repo->jobs_file.path, file->problem) };
        return POOL_COPY(pool, &unread);
    }
    return find_version(engine->jobs_files, kept, &file->id, purpose)
               ?: read_version(engine, pool, repo,
                               (JobsFile){ .text = file->text, file->size, file->id }, purpose);
}

const char *jobs_files_check(Engine *engine, Pool *pool, const RepoConfig *repo,
                             const GitFile *file)
{
    return judge(engine, pool, repo, kept_versions(engine->jobs_files, pool, repo), file, TO_CHECK)
        ->problems;
}

bool jobs_files_choose(Engine *engine, Pool *pool, const GitMirror *mirror, const Repo *repo,
                       const Sha *tip, FileChoice *choice, GError **error)
{
    const RepoConfig *config = config_repo(engine->config, repo->name);
    *choice = (FileChoice){ 0 };
    const List *kept = kept_versions(engine->jobs_files, pool, config);
    List *good = pool_list(pool);
    LIST_EACH (const Version, version, kept)
        if (version->repo)
            list_add(good, version->id.hex);
    GitVersionsRequest request = { *tip, config->jobs_file.path, good };
    const List *files = git_file_versions(pool, mirror, &request, &engine->stopping, error);
    LIST_EACH (const GitFile, file, files) {
        const Version *version = judge(engine, pool, config, kept, file, TO_USE);
        if (version->repo) {
            choice->version = version->id;
            StoredJobsFile stored = { repo->id, version->id, version->text, clock_now_ms() };
            if (!store_jobs_file_save(engine->store, &stored, error))
                return false;
            break;
        }
        if (!choice->problem)
            choice->problem =
                pool_take(pool, g_strndup(version->problems, strcspn(version->problems, "\n")));
    }
    choice->judged_for = config->digest;
    return files != NULL;
}

bool jobs_files_load(Engine *engine, Pool *pool, const RepoConfig *repo, Snapshot *snapshot,
                     GError **error)
{
    const Layer *tip = list_at(snapshot->layers, 0);
    const FileChoice *choices[] = {
        snapshot->run ? &snapshot->run->jobs_file : NULL,
        snapshot->git ? &snapshot->git->jobs_file : NULL,
        snapshot->branch ? &snapshot->branch->jobs_file : NULL,
        tip ? &tip->jobs_file : NULL,
    };
    snapshot->jobs_files = pool_list(pool);
    for (size_t i = 0; repo->jobs_file.path && i < G_N_ELEMENTS(choices); i++) {
        if (!choices[i] || !sha_is_set(&choices[i]->version))
            continue;
        const Sha *id = &choices[i]->version;
        const Version *version = find_version(
            engine->jobs_files, kept_versions(engine->jobs_files, pool, repo), id, TO_USE);
        const List *stored =
            version ? NULL : store_jobs_files(engine->store, pool, snapshot->repo->id, id, error);
        if (!version && !stored)
            return false;
        LIST_EACH (const StoredJobsFile, file, stored)
            version =
                read_version(engine, pool, repo,
                             (JobsFile){ .text = file->text, strlen(file->text), *id }, TO_USE);
        if (version && version->repo)
            list_add(snapshot->jobs_files, version->repo);
    }
    return true;
}
