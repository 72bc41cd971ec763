/* Labels, of a repository and on a pull request. */
#include "github/gitea.h"

bool github_label_add(GithubClient *github, const char *repo, int number, const char *label,
                      GError **error)
{
    if (github->is_gitea)
        return gitea_label_add(github, repo, number, label, error);
    g_autoptr(Pool) pool = pool_new();
    const char *path = github_repo_path(pool, repo, "/issues/%d/labels", number);
    g_autoptr(json_t) body = json_pack("{s[s]}", "labels", label);
    return github_call(github, pool, (GithubRequest){ repo, "POST" }, path, body, error) != NULL;
}

bool github_label_remove(GithubClient *github, const char *repo, int number, const char *label,
                         GError **error)
{
    if (github->is_gitea)
        return gitea_label_remove(github, repo, number, label, error);
    g_autoptr(Pool) pool = pool_new();
    const char *path =
        github_repo_path(pool, repo, "/issues/%d/labels/%s", number, github_segment(pool, label));
    g_autoptr(GError) problem = NULL;
    if (github_write(github, pool, repo, "DELETE", path, NULL, &problem))
        return true;
    /* Only its words tell this 404 from that of a hidden repository. */
    if (error_is(problem, ERROR_NOT_FOUND) && strcasestr(problem->message, "Label does not exist"))
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

bool github_label_ensure(GithubClient *github, const char *repo, const char *label,
                         const char *color, const char *description, GError **error)
{
    if (github->is_gitea)
        return gitea_label_ensure(github, repo, label, color, description, error);
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GError) problem = NULL;
    const char *path = github_repo_path(pool, repo, "/labels/%s", github_segment(pool, label));
    if (github_call(github, pool, (GithubRequest){ repo, "GET" }, path, NULL, &problem))
        return true;

    if (error_is(problem, ERROR_NOT_FOUND)) {
        g_clear_error(&problem);
        List *fields = pool_list(pool);
        pairs_set(pool, fields, "name", label);
        pairs_set(pool, fields, "color", color);
        pairs_set(pool, fields, "description", description);
        path = github_repo_path(pool, repo, "/labels");
        if (github_write(github, pool, repo, "POST", path, fields, &problem) ||
            (error_is(problem, ERROR_REFUSED) && strstr(problem->message, "already_exists")))
            return true;
    }
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}
