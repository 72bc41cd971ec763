/* Merging a pull request. */
#include "github/gitea.h"

static bool ask_if_merged(GithubClient *github, Pool *pool, const char *repo, const char *path,
                          bool *is_merged, GError **error)
{
    g_autoptr(GError) problem = NULL;
    const HttpResponse *response =
        github_call(github, pool, (GithubRequest){ repo, "GET" }, path, NULL, &problem);
    *is_merged = response && response->status == 204;
    if (response || error_is_final(problem))
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

static GithubMerge refusal_of(const GithubClient *github, Pool *pool, const HttpResponse *response)
{
    const char *reason = pool_take(pool, github_response_message(response));
    if (!*reason)
        reason = pool_printf(pool, "HTTP %d", response->status);
    if (github->is_gitea)
        return gitea_merge_refusal(response->status, reason);
    /* Only its words tell this 405 from that of a conflict or a protected branch. */
    bool has_moved = response->status == 409 ||
                     (response->status == 405 && strcasestr(reason, "Base branch was modified"));
    return (GithubMerge){ has_moved ? GITHUB_MERGE_MOVED : GITHUB_MERGE_REFUSED, reason };
}

const GithubMerge *github_merge(GithubClient *github, Pool *pool, const char *repo, int number,
                                const Sha *head, const char *method, bool may_be_merged,
                                GError **error)
{
    static const GithubMerge merged = { GITHUB_MERGED, "" };
    const char *path = github_repo_path(pool, repo, "/pulls/%d/merge", number);
    bool is_merged = false;
    if (may_be_merged && !ask_if_merged(github, pool, repo, path, &is_merged, error))
        return NULL;
    if (is_merged)
        return &merged;

    /* Gitea ignores a key that it does not know: given `sha`, it would merge any head. */
    g_autoptr(json_t) body = github->is_gitea
                                 ? json_pack("{ssss}", "head_commit_id", head->hex, "Do", method)
                                 : json_pack("{ssss}", "sha", head->hex, "merge_method", method);
    g_autoptr(GError) problem = NULL;
    const HttpResponse *response = NULL;
    GithubRequest request = { repo, github->is_gitea ? "POST" : "PUT", .last_response = &response };
    if (github_call(github, pool, request, path, body, &problem))
        return &merged;
    if (!response || !error_is_final(problem)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }

    /* One that is already merged is refused in the same words as one with a conflict. */
    if (!ask_if_merged(github, pool, repo, path, &is_merged, error))
        return NULL;
    GithubMerge refusal = refusal_of(github, pool, response);
    return is_merged ? &merged : POOL_COPY(pool, &refusal);
}
