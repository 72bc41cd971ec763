#include "bot/git/protocol.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

enum {
    PROGRESS_INTERVAL_MS = 200,
    MOST_MESSAGE_CHARS = 500,
};

static Sha sha_at(const json_t *object, const char *path)
{
    Sha sha;
    sha_parse(json_text(object, path), &sha);
    return sha;
}

static json_t *encode_remote(const GitRemote *remote)
{
    return json_pack("{ss ss? ss? ss?}", "url", remote->url, "token", remote->token, "proxy",
                     remote->route.proxy, "ca_file", remote->route.ca_file);
}

static GitRemote decode_remote(const json_t *request)
{
    return (GitRemote){
        .url = json_text(request, "remote.url"),
        .token = json_string_value(json_at(request, "remote.token")),
        .route.proxy = json_string_value(json_at(request, "remote.proxy")),
        .route.ca_file = json_string_value(json_at(request, "remote.ca_file")),
    };
}

static json_t *encode_each_pull(const List *pulls)
{
    g_autoptr(json_t) array = json_array();
    LIST_EACH (const GitPull, pull, pulls)
        if (json_array_append_new(array, json_pack("{si ss ss ss?}", "number", pull->number, "head",
                                                   pull->head.hex, "branch", pull->branch, "file",
                                                   pull->file)) < 0)
            return NULL;
    return g_steal_pointer(&array);
}

json_t *git_encode_pulls(const char *kind, const GitMirror *mirror, const List *pulls)
{
    return json_pack("{ss si so ss so}", "kind", kind, "parent", getpid(), "remote",
                     encode_remote(&mirror->remote), "mirror", mirror->path, "pulls",
                     encode_each_pull(pulls));
}

GitMirror git_decode_mirror(const json_t *request)
{
    return (GitMirror){ json_text(request, "mirror"), decode_remote(request) };
}

List *git_decode_pulls(Pool *pool, const json_t *request)
{
    List *pulls = pool_list(pool);
    const json_t *array = json_at(request, "pulls");
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        GitPull pull = { (int)json_int(item, "number"), sha_at(item, "head"),
                         json_text(item, "branch"), json_string_value(json_at(item, "file")) };
        list_add(pulls, POOL_COPY(pool, &pull));
    }
    return pulls;
}

json_t *git_encode_checkout(const GitCheckoutRequest *request)
{
    return json_pack("{ss si so ss ss ss}", "kind", "checkout", "parent", getpid(), "remote",
                     encode_remote(&request->remote), "directory", request->directory, "source",
                     request->source.hex, "target", request->target.hex);
}

GitCheckoutRequest git_decode_checkout(const json_t *request)
{
    return (GitCheckoutRequest){
        .directory = json_text(request, "directory"),
        .remote = decode_remote(request),
        .source = sha_at(request, "source"),
        .target = sha_at(request, "target"),
    };
}

json_t *git_encode_versions_request(const GitMirror *mirror, const GitVersionsRequest *request)
{
    g_autoptr(json_t) json = git_encode_pulls("versions", mirror, NULL);
    json_t *rest = json_pack("{ss ss so}", "commit", request->commit.hex, "path", request->path,
                             "known", json_from_strings(request->known));
    return json_object_update_new(json, rest) < 0 ? NULL : g_steal_pointer(&json);
}

GitVersionsRequest git_decode_versions_request(Pool *pool, const json_t *request)
{
    return (GitVersionsRequest){ sha_at(request, "commit"), json_text(request, "path"),
                                 json_to_strings(pool, json_at(request, "known")) };
}

json_t *git_encode_merge_push(const GitMirror *mirror, const GitMergePush *request)
{
    g_autoptr(json_t) json = git_encode_pulls("merge push", mirror, NULL);
    json_t *rest = json_pack("{so ss ss ss ss}", "branches", json_from_strings(request->branches),
                             "merge", request->merge.hex, "head", request->head.hex, "target",
                             request->target.hex, "tree", request->tree.hex);
    return json_object_update_new(json, rest) < 0 ? NULL : g_steal_pointer(&json);
}

GitMergePush git_decode_merge_push(Pool *pool, const json_t *request)
{
    return (GitMergePush){ json_to_strings(pool, json_at(request, "branches")),
                           sha_at(request, "merge"), sha_at(request, "head"),
                           sha_at(request, "target"), sha_at(request, "tree") };
}

/* In base 64, since it need not be UTF-8. */
json_t *git_encode_file(const GitFile *file)
{
    g_autofree char *text =
        file->text ? g_base64_encode((const guchar *)file->text, file->size) : NULL;
    return json_pack("{ss ss? ss?}", "id", file->id.hex, "problem", file->problem, "text", text);
}

const GitFile *git_decode_file(Pool *pool, const json_t *answer)
{
    GitFile file = { sha_at(answer, "id"),
                     pool_strdup(pool, json_string_value(json_at(answer, "problem"))) };
    const char *text = json_string_value(json_at(answer, "text"));
    if (text) {
        g_autofree char *bytes = (char *)g_base64_decode(text, &file.size);
        file.text = memcpy(pool_take(pool, g_malloc0(file.size + 1)), bytes, file.size);
    }
    return POOL_COPY(pool, &file);
}

json_t *git_encode_merge(const GitMerge *merge)
{
    return json_pack("{ss ss ss so so sb so*}", "target", merge->target.hex, "tree",
                     merge->tree.hex, "merge", merge->merge.hex, "conflicts",
                     json_from_strings(merge->conflicts), "changed",
                     json_from_strings(merge->changed), "too_many_changes", merge->too_many_changes,
                     "file", merge->file ? git_encode_file(merge->file) : NULL);
}

const GitMerge *git_decode_merge(Pool *pool, const json_t *answer)
{
    GitMerge merge = {
        .target = sha_at(answer, "target"),
        .merge = sha_at(answer, "merge"),
        .tree = sha_at(answer, "tree"),
        .conflicts = json_to_strings(pool, json_at(answer, "conflicts")),
        .changed = json_to_strings(pool, json_at(answer, "changed")),
        .too_many_changes = json_flag(answer, "too_many_changes"),
        .file = json_at(answer, "file") ? git_decode_file(pool, json_at(answer, "file")) : NULL,
    };
    return POOL_COPY(pool, &merge);
}

json_t *git_encode_stack_request(const GitMirror *mirror, const GitStackRequest *request)
{
    g_autoptr(json_t) json = git_encode_pulls("stack", mirror, request->pulls);
    json_t *rest = json_pack("{sb ss? so}", "squashes", request->squashes, "prefix",
                             request->prefix, "to_push", json_from_strings(request->to_push));
    return json_object_update_new(json, rest) < 0 ? NULL : g_steal_pointer(&json);
}

GitStackRequest git_decode_stack_request(Pool *pool, const json_t *request)
{
    return (GitStackRequest){ git_decode_pulls(pool, request),
                              json_string_value(json_at(request, "prefix")),
                              json_to_strings(pool, json_at(request, "to_push")),
                              json_flag(request, "squashes") };
}

json_t *git_encode_stack(const GitStack *stack)
{
    json_t *merges = json_array();
    LIST_EACH (const GitMerge, merge, stack->merges)
        json_array_append_new(merges, git_encode_merge(merge));
    return json_pack("{so so ss?}", "merges", merges, "pushed", json_from_strings(stack->pushed),
                     "push_error", stack->push_error);
}

const GitStack *git_decode_stack(Pool *pool, const json_t *answer)
{
    GitStack stack = { pool_list(pool), json_to_strings(pool, json_at(answer, "pushed")),
                       pool_strdup(pool, json_string_value(json_at(answer, "push_error"))) };
    const json_t *merges = json_at(answer, "merges");
    for (size_t i = 0; i < json_array_size(merges); i++)
        list_add(stack.merges, git_decode_merge(pool, json_array_get(merges, i)));
    return POOL_COPY(pool, &stack);
}

json_t *git_encode_error(const GError *error)
{
    g_autofree char *message = text_line(error->message, MOST_MESSAGE_CHARS);
    return json_pack("{s{si ss}}", "error", "code", error->code, "message", message);
}

bool git_decode_error(const json_t *answer, GError **error)
{
    if (!json_at(answer, "error"))
        return false;
    error_set(error, (ErrorCode)json_int(answer, "error.code"), "%s",
              json_text(answer, "error.message"));
    return true;
}

void git_report_progress(void)
{
    static int64_t reported_ms;
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms - reported_ms < PROGRESS_INTERVAL_MS)
        return;
    reported_ms = now_ms;
    putchar('\n');
    fflush(stdout);
}
