/* Repositories and their branches. */
#include "github/gitea.h"

const GithubRepo *github_repo(GithubClient *github, Pool *pool, const char *repo, GError **error)
{
    const char *path = github_repo_path(pool, repo, "%s", "");
    const GithubRepo *found = github_read_one(github, pool, repo, path, &github_repo_shape, error);
    if (!found && github->app) /* It may have left its installation, or moved to another. */
        github_app_doubt_installation(github->app, repo);
    return found;
}

bool github_branch_tip(GithubClient *github, const char *tested, const char *repo,
                       const char *branch, Sha *tip, GError **error)
{
    if (github->is_gitea)
        return gitea_branch_tip(github, repo, branch, tip, error);
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GError) problem = NULL;
    const char *path =
        github_repo_path(pool, repo, "/git/ref/heads/%s", github_segment(pool, branch));
    const Sha *found = github_read_one(github, pool, tested, path, &github_ref_shape, &problem);
    /* A private repository of another owner shows only to an installation of its own. */
    if (github->app && error_is_final(problem) && g_ascii_strcasecmp(tested, repo) != 0)
        found = github_read_one(github, pool, repo, path, &github_ref_shape, NULL);
    if (found)
        *tip = *found;
    else
        g_propagate_error(error, g_steal_pointer(&problem));
    return found != NULL;
}

const GithubPush *github_last_push(GithubClient *github, Pool *pool, const char *tested,
                                   const char *repo, const char *branch, GError **error)
{
    if (github->is_gitea)
        return POOL_NEW(pool, GithubPush);
    const char *ref = http_escape(pool, pool_printf(pool, "refs/heads/%s", branch));
    GithubQuery query = {
        .repo = tested,
        .path = github_repo_path(pool, repo, "/activity?ref=%s&direction=desc", ref),
        .shape = &github_push_shape,
        .page_size = 1,
        .first_page_only = true,
    };
    GithubHarvest harvest = { pool };
    if (!github_read(github, &query, &harvest, error))
        return NULL;
    return list_at(harvest.items, 0) ?: POOL_NEW(pool, GithubPush);
}
