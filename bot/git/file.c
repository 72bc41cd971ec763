#include "bot/git/file.h"

#include "bot/git/batch.h"
#include "bot/git/mirror.h"
#include "bot/git/protocol.h"

/* Without its text. Sets `parent`, which may be NULL, to the commit's first. */
static bool find(git_repository *mirror, const Sha *sha, const char *path, GitFile *file,
                 Sha *parent, GError **error)
{
    g_autoptr(git_commit) commit = NULL;
    g_autoptr(git_tree) tree = NULL;
    g_autoptr(git_tree_entry) entry = NULL;
    git_oid id = git_id_of(sha);
    if (!git_ok(git_commit_lookup(&commit, mirror, &id), "read a commit", error) ||
        !git_ok(git_commit_tree(&tree, commit), "read a commit's tree", error))
        return false;
    if (parent)
        *parent = git_commit_parentcount(commit) ? git_sha_of(git_commit_parent_id(commit, 0))
                                                 : (Sha){ 0 };
    int result = git_tree_entry_bypath(&entry, tree, path);
    *file = (GitFile){ .problem = "there is no such file" };
    if (result != 0)
        return result == GIT_ENOTFOUND || git_ok(result, "look for a file", error);
    git_filemode_t mode = git_tree_entry_filemode(entry);
    bool is_plain = mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE;
    *file = (GitFile){ git_sha_of(git_tree_entry_id(entry)),
                       is_plain ? NULL : "it is a link or a folder, and must be a plain file" };
    return true;
}

static bool read_text(Pool *pool, git_repository *mirror, GitFile *file, GError **error)
{
    if (file->problem)
        return true;
    g_autoptr(git_odb) objects = NULL;
    g_autoptr(git_blob) blob = NULL;
    git_oid id = git_id_of(&file->id);
    git_object_t type;
    size_t size = 0;
    if (!git_ok(git_repository_odb(&objects, mirror), "read a file", error) ||
        !git_ok(git_odb_read_header(&size, &type, objects, &id), "read a file", error))
        return false;
    if (size > GIT_MOST_FILE_BYTES) {
        file->problem = pool_printf(pool, "it is larger than %d KiB", GIT_MOST_FILE_BYTES / 1024);
        return true;
    }
    if (!git_ok(git_blob_lookup(&blob, mirror, &id), "read a file", error))
        return false;
    file->text = pool_take(pool, g_memdup2(git_blob_rawcontent(blob), size)) ?: "";
    file->size = size;
    return true;
}

static bool is_same(const GitFile *a, const GitFile *b)
{
    return strcmp(a->id.hex, b->id.hex) == 0 && !a->problem == !b->problem;
}

bool git_file_read_change(Pool *pool, git_repository *mirror, const char *path, GitMerge *merge,
                          GError **error)
{
    GitFile before, after;
    if (!path || !sha_is_set(&merge->merge))
        return true;
    if (!find(mirror, &merge->target, path, &before, NULL, error) ||
        !find(mirror, &merge->merge, path, &after, NULL, error))
        return false;
    if (is_same(&before, &after))
        return true;
    if (!read_text(pool, mirror, &after, error))
        return false;
    merge->file = POOL_COPY(pool, &after);
    return true;
}

typedef struct {
    Pool *pool;
    GitVersionsRequest request;
    json_t *versions;
} Search;

static bool search_history(git_repository *mirror, void *context, GError **error)
{
    Search *search = context;
    json_array_clear(search->versions);
    Sha commit = search->request.commit;
    GitFile newer = { 0 }, file;
    for (int count = 0; sha_is_set(&commit) && count < GIT_MOST_COMMITS_SEARCHED &&
                        json_array_size(search->versions) < GIT_MOST_VERSIONS;
         count++) {
        if (!find(mirror, &commit, search->request.path, &file, &commit, error))
            return false;
        git_report_progress();
        if (count && is_same(&file, &newer))
            continue;
        newer = file;
        bool is_known = !file.problem && list_has(search->request.known, file.id.hex);
        if (!is_known && !read_text(search->pool, mirror, &file, error))
            return false;
        json_array_append_new(search->versions, git_encode_file(&file));
        if (is_known)
            break;
    }
    return true;
}

json_t *git_child_versions(Pool *pool, const json_t *json, GError **error)
{
    g_autoptr(json_t) versions = json_array();
    Search search = { pool, git_decode_versions_request(pool, json), versions };
    const char *path = git_decode_mirror(json).path;
    if (git_mirror_use(path, search_history, &search, error))
        return json_pack("{sO}", "versions", versions);
    batch_hide_path(*error, path);
    return NULL;
}
