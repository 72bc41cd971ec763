/* `check`: a repository's jobs file, as its default branch has it. */
#include "bot/cli/check.h"

static const RepoConfig *add_file(Check *check, const RepoConfig *repo, const GithubFile *found)
{
    const char *path = repo->jobs_file.path;
    if (!found->text || !text_equal(found->path, path)) {
        check_say(check, FINDING_PROBLEM, repo->name, "%s must be a plain file of at most 1 MB",
                  path);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    const RepoConfig *whole = config_add_jobs_file(
        check->pool, check->config, repo, &(JobsFile){ path, found->text, found->size }, &error);
    g_auto(GStrv) problems = g_strsplit(error ? error->message : "", "\n", -1);
    for (char **problem = problems; *problem; problem++)
        check_say(check, FINDING_PROBLEM, repo->name, "%s", *problem);
    if (whole)
        check_say(check, FINDING_OK, repo->name, "%s is valid on the default branch", path);
    return whole;
}

const RepoConfig *check_jobs_file(Check *check, const RepoConfig *repo, const char *name)
{
    if (!config_lacks_jobs_file(repo))
        return repo;
    g_autoptr(GError) error = NULL;
    const GithubFile *found =
        github_file(check->github, check->pool, name, repo->jobs_file.path, &error);
    if (!found)
        check_say_failure(check, pool_printf(check->pool, "%s: jobs file", repo->name), error,
                          "commit the file to the default branch, or give it with --jobs-file");
    const RepoConfig *whole = found ? add_file(check, repo, found) : NULL;
    if (whole)
        config_use_jobs_file(check->config, whole);
    return whole ?: repo;
}
