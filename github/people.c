/* What a person may do, and where they belong. GitHub is asked by login, but a login can pass to
 * someone else, so the id in a reply has the last word. */
#include "github/gitea.h"

/* Leaves `*found` NULL for a 404, which here is an answer. */
static bool look_up(GithubClient *github, Pool *pool, const char *repo, const char *path,
                    const GithubShape *shape, const void **found, GError **error)
{
    g_autoptr(GError) problem = NULL;
    *found = github_read_one(github, pool, repo, path, shape, &problem);
    if (*found || error_is(problem, ERROR_NOT_FOUND))
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

bool github_permission(GithubClient *github, const char *repo, const GithubUser *user,
                       GithubPermission *permission, GError **error)
{
    *permission = GITHUB_PERMISSION_NONE;
    if (!user->id)
        return true;

    g_autoptr(Pool) pool = pool_new();
    const char *path = github_repo_path(pool, repo, "/collaborators/%s/permission",
                                        github_segment(pool, user->login));
    const void *found = NULL;
    if (!look_up(github, pool, repo, path, &github_access_shape, &found, error))
        return false;
    const GithubAccess *access = found;
    if (access && access->user_id == user->id)
        *permission = access->permission;
    return true;
}

static const char *membership_path(Pool *pool, const char *group, const char *login)
{
    const char *slash = strchrnul(group, '/');
    g_autofree char *org = g_strndup(group, slash - group);
    const char *team =
        *slash ? pool_printf(pool, "/teams/%s", github_segment(pool, slash + 1)) : "";
    return pool_printf(pool, "/orgs/%s%s/memberships/%s", github_segment(pool, org), team,
                       github_segment(pool, login));
}

bool github_is_member(GithubClient *github, const char *repo, const char *group,
                      const GithubUser *user, bool *is_member, GError **error)
{
    *is_member = false;
    if (!user->id)
        return true;
    if (github->is_gitea)
        return gitea_is_member(github, repo, group, user, is_member, error);

    g_autoptr(Pool) pool = pool_new();
    const char *path = membership_path(pool, group, user->login);
    const void *found = NULL;
    if (!look_up(github, pool, repo, path, &github_membership_shape, &found, error))
        return false;
    const GithubMembership *membership = found;
    *is_member = membership && membership->active &&
                 (!membership->user_id || membership->user_id == user->id);
    return true;
}
