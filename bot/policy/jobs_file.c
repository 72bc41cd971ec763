#include "bot/policy/jobs_file.h"

#include "base/text.h"
#include "bot/policy/run/jobs.h"

static bool is_fresh(const RepoConfig *repo, const FileChoice *choice)
{
    return choice && text_equal(choice->judged_for, (repo->jobs_file.admins ?: repo)->digest);
}

const RepoConfig *jobs_file_config(const Snapshot *snapshot, const RepoConfig *repo,
                                   const FileChoice *choice)
{
    if (!repo->jobs_file.path)
        return repo;
    if (!choice || !sha_is_set(&choice->version))
        return is_fresh(repo, choice) ? repo->jobs_file.admins ?: repo : NULL;
    LIST_EACH (const RepoConfig, version, snapshot->jobs_files)
        if (sha_equal(&version->jobs_file.version, &choice->version))
            return version;
    return NULL;
}

const RepoConfig *jobs_file_fresh_config(const Snapshot *snapshot, const RepoConfig *repo,
                                         const FileChoice *choice)
{
    bool was_read_since = !repo->jobs_file.path || is_fresh(repo, choice);
    return was_read_since ? jobs_file_config(snapshot, repo, choice) : NULL;
}

static bool is_only_change(const RepoConfig *repo, const List *changed)
{
    return repo->jobs_file.path && list_size(changed) == 1 &&
           list_has(changed, repo->jobs_file.path);
}

bool jobs_file_suffices(const RepoConfig *repo, const List *changed)
{
    return !config_lacks_jobs_file(repo) || is_only_change(repo, changed);
}

static bool was_refused(const Job *job)
{
    const Build *build = job_build(job);
    if (job->state != JOB_ERROR || build->build_number)
        return false;
    return build->cause == CAUSE_NO_ACCESS || build->cause == CAUSE_HEAD_NOT_SENT ||
           build->cause == CAUSE_UNDECLARED || build->cause == CAUSE_BAD_VALUE ||
           build->cause == CAUSE_SAME_REQUEST || build->cause == CAUSE_NO_WORKFLOW ||
           build->cause == CAUSE_NOT_DISPATCHED;
}

static bool needs_any(const Job *job, GHashTable *names)
{
    LIST_EACH (const char, name, job->needs)
        if (g_hash_table_contains(names, name))
            return true;
    return false;
}

GHashTable *jobs_file_excused(Pool *pool, const RepoConfig *repo, const List *changed,
                              const Run *run)
{
    GHashTable *excused = pool_table(pool);
    if (!is_only_change(repo, changed))
        return excused;
    GHashTable *jobs = run_jobs_by_name(pool, run->jobs);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        LIST_EACH (const JobConfig, configured, repo->jobs) {
            const Job *job = g_hash_table_lookup(jobs, configured->name);
            if (job && configured->is_from_file &&
                (was_refused(job) || (job->state == JOB_BLOCKED && needs_any(job, excused))))
                has_grown |= g_hash_table_add(excused, (char *)job->name);
        }
    }
    return excused;
}
