/* The child's work for git_push_merge. A merge is only ever in memory, so it is made again. Its
 * SHA depends on nothing but its parents and its tree. */
#include "bot/git/batch.h"
#include "bot/git/forge_merge.h"
#include "bot/git/merge.h"
#include "bot/git/mirror.h"
#include "bot/git/protocol.h"
#include "bot/git/transport.h"

typedef struct {
    Pool *pool;
    GitMirror mirror;
    GitMergePush request;
} Pushing;

/* A batch of a merge queue has never been in the mirror, and any other commit may have left it. */
static bool fetch(git_repository *mirror, const Pushing *pushing, const Sha *sha, GError **error)
{
    if (git_mirror_has(mirror, sha))
        return true;
    g_autoptr(GitConnection) connection = git_connect(mirror, &pushing->mirror.remote, error);
    if (!connection)
        return false;
    List *wanted = git_connection_refs_at(pushing->pool, connection, sha);
    if (!wanted->len && git_connection_by_sha(connection) == GIT_BY_SHA_ALL)
        list_add(wanted, sha->hex);
    if (!git_connection_download(connection, wanted, error) && !error_is(*error, ERROR_NOT_FOUND))
        return false;
    g_clear_error(error);
    if (!git_mirror_has(mirror, sha))
        return error_set(error, ERROR_REFUSED, "the git server no longer has commit %.7s",
                         sha->hex);
    g_autoptr(GHashTable) checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return git_mirror_keep(mirror, "for a build's branch", sha, checked, error);
}

/* The forge's test merge overruled them. It may be of newer commits by now, but the mirror has kept
 * its tree. */
static bool settle_conflicts(git_repository *mirror, const Pushing *pushing, GitMerge *merge,
                             GError **error)
{
    const GitMergePush *request = &pushing->request;
    git_oid id = git_id_of(&request->tree);
    g_autoptr(git_tree) tree = NULL;
    if (git_tree_lookup(&tree, mirror, &id) == 0)
        return git_merge_commit_tree(mirror, &id, &request->target, &request->head, &merge->merge,
                                     error);
    return git_forge_merge_use(pushing->pool, mirror, &pushing->mirror.remote, &request->head,
                               merge, error);
}

static bool merge_again(git_repository *mirror, const Pushing *pushing, GError **error)
{
    const GitMergePush *request = &pushing->request;
    GitMerge merge = { request->target };
    if (!fetch(mirror, pushing, &request->target, error) ||
        !fetch(mirror, pushing, &request->head, error) || !batch_write_to_memory(mirror, error) ||
        !git_merge_make(pushing->pool, mirror, &request->head, &merge, error) ||
        (!sha_is_set(&merge.merge) && !settle_conflicts(mirror, pushing, &merge, error)))
        return false;
    /* A queue that squashes gives its merges one parent. */
    if (sha_is_set(&merge.merge) && !sha_equal(&merge.merge, &request->merge) &&
        !git_merge_squash(mirror, &request->head, &merge, error))
        return false;
    return sha_equal(&merge.merge, &request->merge) ||
           error_set(error, ERROR_REFUSED, "merging %.7s into %.7s no longer gives %.7s",
                     request->head.hex, request->target.hex, request->merge.hex);
}

/* A repository on GitHub can limit the branches of one push: to 5 by default, and to 2 at the
 * least. So a rejected push is tried again in pieces of those sizes. */
static bool push_in_pieces(git_repository *mirror, const Pushing *pushing, GError **error)
{
    enum {
        USUAL_LIMIT = 5,
        LOWEST_LIMIT = 2,
    };
    const List *branches = pushing->request.branches;
    for (guint done = 0, most = branches->len; done < branches->len;) {
        List *refs = pool_list(pushing->pool);
        for (guint i = done; i < branches->len && refs->len < most; i++)
            list_add(refs,
                     pool_printf(pushing->pool, "refs/heads/%s", (char *)list_at(branches, i)));
        if (git_force_push_all(mirror, &pushing->mirror.remote, refs, &pushing->request.merge,
                               error)) {
            done += refs->len;
            continue;
        }
        if (!error_is(*error, ERROR_REFUSED) || refs->len <= LOWEST_LIMIT)
            return false;
        g_clear_error(error);
        most = refs->len > USUAL_LIMIT ? USUAL_LIMIT : LOWEST_LIMIT;
    }
    return true;
}

static bool work(git_repository *mirror, void *context, GError **error)
{
    const Pushing *pushing = context;
    const GitMergePush *request = &pushing->request;
    bool is_at_hand =
        !sha_is_set(&request->merge) ||
        (sha_equal(&request->merge, &request->head) ? fetch(mirror, pushing, &request->head, error)
                                                    : merge_again(mirror, pushing, error));
    return is_at_hand && push_in_pieces(mirror, pushing, error);
}

json_t *git_child_merge_push(Pool *pool, const json_t *json, GError **error)
{
    Pushing pushing = { pool, git_decode_mirror(json), git_decode_merge_push(pool, json) };
    if (git_mirror_use(pushing.mirror.path, work, &pushing, error))
        return json_object();
    batch_hide_path(*error, pushing.mirror.path);
    return NULL;
}
