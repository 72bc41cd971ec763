#include "bot/git/merge.h"

/* Changing any of these changes merges' SHAs, on which the service and the agents must agree. */
static const char AUTHOR[] = "autotester";
static const char EMAIL[] = "autotester@invalid";
enum {
    COMMITTED_AT_S = 946684800, /* 2000-01-01T00:00:00Z */
    MOST_RENAME_CANDIDATES = 2000,
};

static bool find_base(git_repository *repository, const Sha *target, const Sha *head, Sha *base,
                      GError **error)
{
    git_oid ours = git_id_of(target);
    git_oid theirs = git_id_of(head);
    git_oid id = { 0 };
    int result = git_merge_base(&id, repository, &ours, &theirs);
    /* A lost ancestor is GIT_ENOTFOUND as well, of another class. */
    if (result == GIT_ENOTFOUND && git_failure_class() == GIT_ERROR_MERGE)
        return error_set(error, ERROR_REFUSED, "%.7s and its target %.7s share no history",
                         head->hex, target->hex);
    *base = git_sha_of(&id);
    return git_ok(result, "find the merge base", error);
}

static bool read_commit(git_repository *repository, const Sha *sha, git_commit **commit,
                        GError **error)
{
    git_oid id = git_id_of(sha);
    return git_ok(git_commit_lookup(commit, repository, &id), "read a commit", error);
}

static bool read_tree(git_repository *repository, const Sha *sha, git_tree **tree, GError **error)
{
    g_autoptr(git_commit) commit = NULL;
    return read_commit(repository, sha, &commit, error) &&
           git_ok(git_commit_tree(tree, commit), "read a tree", error);
}

static List *list_conflicts(Pool *pool, git_index *index)
{
    List *paths = pool_list(pool);
    for (size_t i = 0; i < git_index_entrycount(index) && paths->len < GIT_MOST_CONFLICTS; i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (git_index_entry_is_conflict(entry) && !list_has(paths, entry->path))
            list_add(paths, pool_strdup(pool, entry->path));
    }
    return paths;
}

static bool commit_merge(git_repository *repository, git_index *index, const git_commit *target,
                         const git_commit *head, Sha *sha, GError **error)
{
    static const char action[] = "write the merge";
    g_autofree char *message =
        g_strdup_printf("Merge %s into %s\n", git_sha_of(git_commit_id(head)).hex,
                        git_sha_of(git_commit_id(target)).hex);
    g_autoptr(git_tree) tree = NULL;
    g_autoptr(git_signature) author = NULL;
    git_oid tree_id;
    git_oid id;
    if (!git_ok(git_index_write_tree_to(&tree_id, index, repository), action, error) ||
        !git_ok(git_tree_lookup(&tree, repository, &tree_id), action, error) ||
        !git_ok(git_signature_new(&author, AUTHOR, EMAIL, COMMITTED_AT_S, 0), action, error) ||
        !git_ok(git_commit_create_v(&id, repository, NULL, author, author, NULL, message, tree, 2,
                                    target, head),
                action, error))
        return false;
    *sha = git_sha_of(&id);
    return true;
}

bool git_merge_make(Pool *pool, git_repository *repository, const Sha *head, GitMerge *merge,
                    GError **error)
{
    Sha base;
    if (!find_base(repository, &merge->target, head, &base, error))
        return false;
    if (sha_equal(&base, &merge->target) || sha_equal(&base, head)) {
        merge->merge = sha_equal(&base, head) ? merge->target : *head;
        return true;
    }

    git_merge_options options = GIT_MERGE_OPTIONS_INIT;
    options.flags |= GIT_MERGE_SKIP_REUC;
    options.target_limit = MOST_RENAME_CANDIDATES;
    g_autoptr(git_commit) ours = NULL;
    g_autoptr(git_commit) theirs = NULL;
    g_autoptr(git_index) index = NULL;
    if (!read_commit(repository, &merge->target, &ours, error) ||
        !read_commit(repository, head, &theirs, error) ||
        !git_ok(git_merge_commits(&index, repository, ours, theirs, &options), "merge", error))
        return false;
    merge->conflicts = list_conflicts(pool, index);
    return list_size(merge->conflicts) > 0 ||
           commit_merge(repository, index, ours, theirs, &merge->merge, error);
}

static int stop_past_limit(const git_diff *diff, G_GNUC_UNUSED const git_diff_delta *next,
                           G_GNUC_UNUSED const char *pathspec, void *too_many)
{
    *(bool *)too_many = git_diff_num_deltas(diff) >= GIT_MOST_CHANGED_PATHS;
    return *(bool *)too_many ? GIT_EUSER : 0;
}

bool git_merge_list_changes(Pool *pool, git_repository *repository, const Sha *head,
                            GitMerge *merge, GError **error)
{
    Sha base;
    g_autoptr(git_tree) before = NULL;
    g_autoptr(git_tree) after = NULL;
    if (!find_base(repository, &merge->target, head, &base, error) ||
        !read_tree(repository, &base, &before, error) ||
        !read_tree(repository, head, &after, error))
        return false;

    /* Renames are not looked for, so each shows as both of its names. */
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_INCLUDE_TYPECHANGE;
    options.notify_cb = stop_past_limit;
    options.payload = &merge->too_many_changes;
    g_autoptr(git_diff) diff = NULL;
    int result = git_diff_tree_to_tree(&diff, repository, before, after, &options);
    if (merge->too_many_changes)
        return true;
    if (!git_ok(result, "list the changed files", error))
        return false;
    merge->changed = pool_list(pool);
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++)
        list_add(merge->changed, pool_strdup(pool, git_diff_get_delta(diff, i)->new_file.path));
    return true;
}
