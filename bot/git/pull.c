/* The child's work for git_merge_pulls and git_push_branch. */
#include <git2/sys/mempack.h>

#include "bot/git/batch.h"
#include "bot/git/file.h"
#include "bot/git/merge.h"
#include "bot/git/mirror.h"
#include "bot/git/protocol.h"
#include "bot/git/transport.h"

static bool merge_head(git_repository *mirror, const Batch *batch, Pull *pull, GError **error)
{
    const Sha *head = &pull->request->head;
    if (!sha_is_set(head)) {
        pull->merge.merge = pull->merge.target;
        return true;
    }
    return git_merge_make(batch->pool, mirror, head, &pull->merge, error) &&
           batch_settle_conflicts(mirror, batch, pull, error) &&
           git_file_read_change(batch->pool, mirror, pull->request->file, &pull->merge, error) &&
           git_merge_list_changes(batch->pool, mirror, head, &pull->merge, error);
}

static bool merge_each(git_repository *mirror, const Batch *batch, GError **error)
{
    git_odb_backend *memory = batch_write_to_memory(mirror, error);
    if (!memory)
        return false;
    LIST_EACH (Pull, pull, batch->pulls) {
        pull->is_merged = !pull->error && merge_head(mirror, batch, pull, &pull->error) &&
                          batch_read_tree(mirror, &pull->merge, &pull->error);
        git_mempack_reset(memory);
        git_report_progress();
    }
    return true;
}

/* Fails if one pull request has failed in a way that may be the mirror's fault. */
static bool check_mirror(const Batch *batch, GError **error)
{
    const GError *worst = NULL;
    LIST_EACH (const Pull, pull, batch->pulls)
        if (error_is(pull->error, ERROR_DAMAGED) || (!worst && error_is(pull->error, ERROR_LOCAL)))
            worst = pull->error;
    if (worst)
        g_propagate_error(error, g_error_copy(worst));
    return !worst;
}

static bool fetch_and_merge(git_repository *mirror, void *context, GError **error)
{
    const Batch *batch = context;
    return batch_fetch(mirror, batch, error) && merge_each(mirror, batch, error) &&
           check_mirror(batch, error);
}

static bool fetch_and_push(git_repository *mirror, void *context, GError **error)
{
    const Batch *batch = context;
    const Pull *pull = list_at(batch->pulls, 0);
    /* The head may have left the mirror since the merge. */
    return batch_check_branch_name(pull, error) && batch_fetch_head(mirror, batch, pull, error) &&
           git_force_push(mirror, &batch->mirror.remote, pull->branch_ref, &pull->request->head,
                          error);
}

json_t *git_child_pull(Pool *pool, const json_t *json, G_GNUC_UNUSED GError **error)
{
    Batch batch = batch_new(pool, git_decode_mirror(json), git_decode_pulls(pool, json));
    g_autoptr(GError) problem = NULL;
    git_mirror_use(batch.mirror.path, fetch_and_merge, &batch, &problem);
    json_t *merges = json_array();
    LIST_EACH (Pull, pull, batch.pulls) {
        GError *failure = pull->is_merged ? NULL : pull->error ?: problem;
        if (failure)
            batch_hide_path(failure, batch.mirror.path);
        json_array_append_new(merges,
                              failure ? git_encode_error(failure) : git_encode_merge(&pull->merge));
        g_clear_error(&pull->error);
    }
    return json_pack("{so}", "merges", merges);
}

json_t *git_child_push(Pool *pool, const json_t *json, GError **error)
{
    Batch batch = batch_new(pool, git_decode_mirror(json), git_decode_pulls(pool, json));
    if (git_mirror_use(batch.mirror.path, fetch_and_push, &batch, error))
        return json_object();
    batch_hide_path(*error, batch.mirror.path);
    return NULL;
}
