#include "bot/policy/jobs_file.h"

#include "base/text.h"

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

bool jobs_file_suffices(const RepoConfig *repo, const List *changed)
{
    return !config_lacks_jobs_file(repo) ||
           (list_size(changed) == 1 && list_has(changed, repo->jobs_file.path));
}
