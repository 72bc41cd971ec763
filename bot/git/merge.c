#include "bot/git/merge.h"

#include "bot/git/trees.h"

/* Changing any of these changes merges' SHAs, on which the service and the agents must agree. */
static const char AUTHOR[] = "autotester";
static const char EMAIL[] = "autotester@invalid";
enum {
    COMMITTED_AT_S = 946684800, /* 2000-01-01T00:00:00Z */
};

enum {
    MOST_BASE_MERGES = 1000 /* A crafted history can need any number of merges of merge bases. */
};

/* A lost ancestor is GIT_ENOTFOUND as well, of another class. */
static bool is_unrelated(int result)
{
    return result == GIT_ENOTFOUND && git_failure_class() == GIT_ERROR_MERGE;
}

static bool find_base(git_repository *repository, const Sha *target, const Sha *head, Sha *base,
                      GError **error)
{
    git_oid ours = git_id_of(target);
    git_oid theirs = git_id_of(head);
    git_oid id = { 0 };
    int result = git_merge_base(&id, repository, &ours, &theirs);
    if (is_unrelated(result))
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

/* With one parent, that is the target. */
static bool write_commit(git_repository *repository, const git_oid *tree_id, const Sha *target,
                         const Sha *head, size_t parents, Sha *sha, GError **error)
{
    static const char action[] = "write the merge";
    g_autofree char *message = g_strdup_printf("Merge %s into %s\n", head->hex, target->hex);
    g_autoptr(git_commit) ours = NULL;
    g_autoptr(git_commit) theirs = NULL;
    g_autoptr(git_tree) tree = NULL;
    g_autoptr(git_signature) author = NULL;
    git_oid id;
    if (!read_commit(repository, target, &ours, error) ||
        !read_commit(repository, head, &theirs, error) ||
        !git_ok(git_tree_lookup(&tree, repository, tree_id), action, error) ||
        !git_ok(git_signature_new(&author, AUTHOR, EMAIL, COMMITTED_AT_S, 0), action, error) ||
        !git_ok(git_commit_create_v(&id, repository, NULL, author, author, NULL, message, tree,
                                    parents, ours, theirs),
                action, error))
        return false;
    *sha = git_sha_of(&id);
    return true;
}

bool git_merge_commit_tree(git_repository *repository, const git_oid *tree_id, const Sha *target,
                           const Sha *head, Sha *sha, GError **error)
{
    return write_commit(repository, tree_id, target, head, 2, sha, error);
}

bool git_merge_squash(git_repository *repository, const Sha *head, GitMerge *merge, GError **error)
{
    g_autoptr(git_commit) commit = NULL;
    return read_commit(repository, &merge->merge, &commit, error) &&
           write_commit(repository, git_commit_tree_id(commit), &merge->target, head, 1,
                        &merge->merge, error);
}

typedef struct {
    Pool *pool;
    git_repository *repository;
    int base_merges;
} Merger;

static List *merge_commits(Merger *merger, const Sha *ours, const Sha *theirs, git_oid *tree,
                           GError **error);

/* Where each side has merged the other, there are several bases. As in git, they are merged,
 * oldest first and conflicts included, and the result is the base. Unset if there is none. */
static bool merge_bases(Merger *merger, const Sha *ours, const Sha *theirs, Sha *base,
                        GError **error)
{
    git_oid left = git_id_of(ours);
    git_oid right = git_id_of(theirs);
    git_oidarray bases = { 0 };
    int result = git_merge_bases(&bases, merger->repository, &left, &right);
    *base = (Sha){ 0 };
    if (is_unrelated(result))
        return true;
    if (!git_ok(result, "find the merge base", error))
        return false;

    *base = git_sha_of(&bases.ids[bases.count - 1]);
    bool ok = true;
    for (size_t i = bases.count - 1; ok && i-- > 0;) {
        Sha older = *base;
        Sha newer = git_sha_of(&bases.ids[i]);
        git_oid tree;
        ok = (++merger->base_merges <= MOST_BASE_MERGES ||
              error_set(error, ERROR_REFUSED, "the two histories cross more than %d times",
                        MOST_BASE_MERGES)) &&
             merge_commits(merger, &older, &newer, &tree, error) &&
             git_merge_commit_tree(merger->repository, &tree, &older, &newer, base, error);
    }
    git_oidarray_dispose(&bases);
    return ok;
}

/* Returns the paths in conflict. */
static List *merge_commits(Merger *merger, const Sha *ours, const Sha *theirs, git_oid *tree,
                           GError **error)
{
    git_repository *repository = merger->repository;
    Sha base;
    g_autoptr(git_tree) base_tree = NULL;
    g_autoptr(git_tree) our_tree = NULL;
    g_autoptr(git_tree) their_tree = NULL;
    if (!merge_bases(merger, ours, theirs, &base, error) ||
        (sha_is_set(&base) && !read_tree(repository, &base, &base_tree, error)) ||
        !read_tree(repository, ours, &our_tree, error) ||
        !read_tree(repository, theirs, &their_tree, error))
        return NULL;
    return git_trees_merge(merger->pool, repository, &(GitTrees){ base_tree, our_tree, their_tree },
                           tree, error);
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

    git_oid tree;
    merge->conflicts =
        merge_commits(&(Merger){ pool, repository }, &merge->target, head, &tree, error);
    if (!merge->conflicts)
        return false;
    if (merge->conflicts->len > GIT_MOST_CONFLICTS)
        g_ptr_array_set_size(merge->conflicts, GIT_MOST_CONFLICTS);
    return merge->conflicts->len > 0 ||
           git_merge_commit_tree(repository, &tree, &merge->target, head, &merge->merge, error);
}

static int stop_past_limit(const git_diff *diff, G_GNUC_UNUSED const git_diff_delta *next,
                           G_GNUC_UNUSED const char *pathspec, void *too_many)
{
    *(bool *)too_many = git_diff_num_deltas(diff) >= GIT_MOST_CHANGED_PATHS;
    return *(bool *)too_many ? GIT_EUSER : 0;
}

/* Adds those paths that are not `listed` yet. */
static bool add_changes(Pool *pool, git_repository *repository, const Sha *from, const Sha *to,
                        GHashTable *listed, GitMerge *merge, GError **error)
{
    g_autoptr(git_tree) before = NULL;
    g_autoptr(git_tree) after = NULL;
    if (!read_tree(repository, from, &before, error) || !read_tree(repository, to, &after, error))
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
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const char *path = git_diff_get_delta(diff, i)->new_file.path;
        if (g_hash_table_contains(listed, path))
            continue;
        list_add(merge->changed, pool_strdup(pool, path));
        g_hash_table_add(listed, list_last(merge->changed));
    }
    merge->too_many_changes = merge->changed->len > GIT_MOST_CHANGED_PATHS;
    return true;
}

bool git_merge_list_changes(Pool *pool, git_repository *repository, const Sha *head,
                            GitMerge *merge, GError **error)
{
    Sha base;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    merge->changed = pool_list(pool);
    if (!find_base(repository, &merge->target, head, &base, error) ||
        !add_changes(pool, repository, &base, head, listed, merge, error))
        return false;
    /* The merge carries a change into a file that the target has renamed, and the author chooses
     * how old a commit to start from. */
    if (!merge->too_many_changes && sha_is_set(&merge->merge) && !sha_equal(&merge->merge, head) &&
        !add_changes(pool, repository, &merge->target, &merge->merge, listed, merge, error))
        return false;
    if (merge->too_many_changes)
        merge->changed = NULL;
    return true;
}
