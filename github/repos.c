/* Repositories and their branches. */
#include "github/private.h"

const GithubRepo *github_repo(GithubClient *github, Pool *pool, const char *repo, GError **error)
{
    const char *path = github_repo_path(pool, repo, "%s", "");
    return github_read_one(github, pool, repo, path, &github_repo_shape, error);
}

bool github_branch_tip(GithubClient *github, const char *repo, const char *branch, Sha *tip,
                       GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const char *path =
        github_repo_path(pool, repo, "/git/ref/heads/%s", github_segment(pool, branch));
    const Sha *found = github_read_one(github, pool, repo, path, &github_ref_shape, error);
    if (found)
        *tip = *found;
    return found != NULL;
}

const GithubPush *github_last_push(GithubClient *github, Pool *pool, const char *repo,
                                   const char *branch, GError **error)
{
    const char *ref = http_escape(pool, pool_printf(pool, "refs/heads/%s", branch));
    GithubQuery query = {
        .repo = repo,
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
