#include "bot/git/transport.h"

#include <git2/sys/remote.h>
#include <git2/sys/transport.h>

#include "base/secret.h"
#include "base/text.h"
#include "bot/git/download.h"
#include "bot/git/mirror.h"
#include "bot/git/protocol.h"
#include "bot/git/stream.h"

enum {
    MOST_MESSAGE_BYTES = 2048
};

struct GitConnection {
    git_remote *remote;
    git_transport *transport;     /* The remote's. */
    git_smart_subtransport *http; /* The transport's; NULL for a local path. */
    GHashTable *tips;             /* The remote's git_remote_head, by name. */
    const char *url;
    char *authorization; /* The whole header; NULL with no token. */
    git_fetch_options options;
    guint accepted;    /* The refs of a push that the server has confirmed, */
    char *rejection;   /* and why it rejected the first of the others. */
    GString *messages; /* What the server's hooks said about it. */
};

/* The token is in every request already, so there is nothing more to offer. */
static int on_challenge(G_GNUC_UNUSED git_credential **credential, G_GNUC_UNUSED const char *url,
                        G_GNUC_UNUSED const char *user, G_GNUC_UNUSED unsigned types,
                        G_GNUC_UNUSED void *context)
{
    return GIT_EAUTH;
}

static int on_http(git_smart_subtransport **http, git_transport *owner, void *context)
{
    int result = git_smart_subtransport_http(http, owner, NULL);
    ((GitConnection *)context)->http = *http;
    return result;
}

/* Makes the usual transport and keeps pointers: only it knows the server's capabilities, and
 * git_download sends its request through it. */
static int on_transport(git_transport **transport, git_remote *remote, void *context)
{
    GitConnection *connection = context;
    g_autofree char *scheme = g_uri_parse_scheme(connection->url);
    git_smart_subtransport_definition http = { on_http, .rpc = true, .param = connection };
    int result = text_equal(scheme, "http") || text_equal(scheme, "https")
                     ? git_transport_smart(transport, remote, &http)
                     : git_transport_new(transport, remote, connection->url);
    connection->transport = *transport;
    return result;
}

/* A local repository shows its progress in no other way while it packs. */
static int on_message(const char *text, int size, void *context)
{
    GString *messages = ((GitConnection *)context)->messages;
    /* A line that ends in CR is a progress meter. */
    if (messages && messages->len < MOST_MESSAGE_BYTES && !memchr(text, '\r', size))
        g_string_append_len(messages, text, size);
    git_report_progress();
    return 0;
}

static int on_upload(G_GNUC_UNUSED unsigned done, G_GNUC_UNUSED unsigned total,
                     G_GNUC_UNUSED size_t bytes, G_GNUC_UNUSED void *context)
{
    git_report_progress();
    return 0;
}

/* A push that the server rejects still returns 0. Only this callback reports the rejection. */
static int on_pushed(G_GNUC_UNUSED const char *ref, const char *status, void *context)
{
    GitConnection *connection = context;
    connection->accepted += !status;
    connection->rejection = connection->rejection ?: g_strdup(status);
    return 0;
}

/* libgit2 would send credentials only after a 401. But GitHub lets anyone list a public repository,
 * and then throttles the anonymous download. stream.c connects to no other origin, so the header
 * cannot leak. */
static char *authorization_header(const char *token)
{
    static const char user[] = "x-access-token";
    secret_remember_basic(user, token);
    g_autofree char *pair = g_strconcat(user, ":", token, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}

static void set_options(GitConnection *connection)
{
    git_fetch_options *options = &connection->options;
    git_fetch_options_init(options, GIT_FETCH_OPTIONS_VERSION);
    options->download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    options->follow_redirects =
        GIT_REMOTE_REDIRECT_INITIAL; /* stream.c refuses any other origin. */
    options->custom_headers =
        (git_strarray){ &connection->authorization, !!connection->authorization };
    options->callbacks.transport = on_transport;
    options->callbacks.credentials = on_challenge;
    options->callbacks.transfer_progress = git_on_indexing;
    options->callbacks.sideband_progress = on_message;
    options->callbacks.pack_progress = git_on_packing;
    options->callbacks.push_transfer_progress = on_upload;
    options->callbacks.push_update_reference = on_pushed;
    options->callbacks.payload = connection;
}

/* libgit2 gives the status only in words. */
static bool failed_with_status(const char *status)
{
    return git_failure_class() == GIT_ERROR_HTTP && g_str_has_suffix(git_failure_text(), status);
}

/* A push or a local fetch also reads our refs and objects, and may be what finds them damaged. */
static bool is_our_fault(git_error_t class)
{
    return class == GIT_ERROR_ODB || class == GIT_ERROR_OBJECT || class == GIT_ERROR_REFERENCE ||
           class == GIT_ERROR_ZLIB || class == GIT_ERROR_OS;
}

/* Sets `error` for a call that returned `result`, and returns false. */
static bool explain(const GitConnection *connection, int result, const char *action, GError **error)
{
    bool was_connected = connection->remote && git_remote_connected(connection->remote);
    ErrorCode code = ERROR_UNAVAILABLE;
    const char *why = git_failure_text();
    if (result == GIT_EAUTH) {
        code = ERROR_DENIED;
        why = connection->authorization ? "the server refused the token"
              : was_connected ? "the server wants a token; it may be limiting anonymous fetches"
                              : "the repository needs a token, or does not exist";
    } else if (failed_with_status(" 404")) {
        code = ERROR_NOT_FOUND;
        why = "it does not exist, or is hidden from this token (HTTP 404)";
    } else if (was_connected && is_our_fault(git_failure_class())) {
        g_autofree char *whole_action = g_strconcat(action, " the git repository", NULL);
        return git_ok(result, whole_action, error);
    }
    return error_set(error, code, "cannot %s the git repository: %s", action, why);
}

static GHashTable *index_tips(git_remote *remote)
{
    const git_remote_head **heads = NULL;
    size_t count = 0;
    git_remote_ls(&heads, &count, remote);
    GHashTable *tips = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(tips, heads[i]->name, (void *)heads[i]);
    return tips;
}

static GitConnection *connect_for(git_direction direction, git_repository *repository,
                                  const GitRemote *remote, GError **error)
{
    g_autoptr(GitConnection) connection = g_new0(GitConnection, 1);
    connection->url = remote->url;
    if (text_is_set(remote->token))
        connection->authorization = authorization_header(remote->token);
    set_options(connection);
    git_stream_aim(remote);

    git_remote_connect_options options = GIT_REMOTE_CONNECT_OPTIONS_INIT;
    options.callbacks = connection->options.callbacks;
    options.follow_redirects = connection->options.follow_redirects;
    options.custom_headers = connection->options.custom_headers;
    int result = git_remote_create_anonymous(&connection->remote, repository, remote->url)
                     ?: git_remote_connect_ext(connection->remote, direction, &options);
    if (result == 0) {
        connection->tips = index_tips(connection->remote);
        return g_steal_pointer(&connection);
    }
    if (direction == GIT_DIRECTION_PUSH && failed_with_status(" 403"))
        error_set(error, ERROR_REFUSED, "the bot may not push; it needs write access to Contents");
    else
        explain(connection, result, "reach", error);
    return NULL;
}

GitConnection *git_connect(git_repository *repository, const GitRemote *remote, GError **error)
{
    return connect_for(GIT_DIRECTION_FETCH, repository, remote, error);
}

void git_connection_free(GitConnection *connection)
{
    if (!connection)
        return;
    g_clear_pointer(&connection->tips, g_hash_table_unref);
    git_remote_free(connection->remote);
    g_free(connection->authorization);
    g_free(connection->rejection);
    if (connection->messages)
        g_string_free(connection->messages, TRUE);
    g_free(connection);
}

Sha git_connection_tip(const GitConnection *connection, const char *ref)
{
    const git_remote_head *head = g_hash_table_lookup(connection->tips, ref);
    return head ? git_sha_of(&head->oid) : (Sha){ 0 };
}

List *git_connection_refs_like(Pool *pool, const GitConnection *connection, const char *pattern)
{
    const git_remote_head **heads = NULL;
    size_t count = 0;
    git_remote_ls(&heads, &count, connection->remote);
    List *names = pool_list(pool);
    for (size_t i = 0; i < count; i++)
        if (g_pattern_match_simple(pattern, heads[i]->name))
            list_add(names, pool_strdup(pool, heads[i]->name));
    return names;
}

List *git_connection_refs_at(Pool *pool, const GitConnection *connection, const Sha *sha)
{
    const git_remote_head **heads = NULL;
    size_t count = 0;
    git_remote_ls(&heads, &count, connection->remote);
    git_oid id = git_id_of(sha);
    List *names = pool_list(pool);
    for (size_t i = 0; i < count; i++)
        if (git_oid_equal(&heads[i]->oid, &id))
            list_add(names, pool_strdup(pool, heads[i]->name));
    return names;
}

GitBySha git_connection_by_sha(const GitConnection *connection)
{
    unsigned offered = 0;
    connection->transport->capabilities(&offered, connection->transport);
    return offered & GIT_REMOTE_CAPABILITY_REACHABLE_OID ? GIT_BY_SHA_ALL
           : offered & GIT_REMOTE_CAPABILITY_TIP_OID     ? GIT_BY_SHA_TIPS
                                                         : GIT_BY_SHA_NONE;
}

/* The SHAs of what is wanted, and is neither in the repository nor a ref that the server lacks. */
static List *list_missing(Pool *pool, const GitConnection *connection, const List *wanted)
{
    List *missing = pool_list(pool);
    GHashTable *seen = pool_table(pool);
    LIST_EACH (const char, name, wanted) {
        Sha sha;
        if (!sha_parse(name, &sha))
            sha = git_connection_tip(connection, name);
        char *hex = (char *)pool_strdup(pool, sha.hex);
        if (sha_is_set(&sha) && g_hash_table_add(seen, hex) &&
            !git_mirror_has(git_remote_owner(connection->remote), &sha))
            list_add(missing, hex);
    }
    return missing;
}

bool git_connection_download(GitConnection *connection, const List *wanted, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const List *missing = list_missing(pool, connection, wanted);
    if (missing->len == 0)
        return true;
    git_error_clear();
    if (!connection->http) {
        git_strarray refspecs = { (char **)wanted->pdata, wanted->len };
        int result = git_remote_download(connection->remote, &refspecs, &connection->options);
        return result == 0 || explain(connection, result, "fetch from", error);
    }
    GitDownload download = { connection->http, connection->url };
    return git_download(&download, git_remote_owner(connection->remote), missing, error) ||
           (download.http_result < 0 &&
            explain(connection, download.http_result, "fetch from", error));
}

bool git_force_push_all(git_repository *repository, const GitRemote *remote, const List *refs,
                        const Sha *sha, GError **error)
{
    g_autoptr(GitConnection) connection =
        connect_for(GIT_DIRECTION_PUSH, repository, remote, error);
    if (!connection)
        return false;

    /* libgit2 1.5 pushes only from a ref. */
    const char *source = sha_is_set(sha) ? "+" GIT_OUTGOING_REF : "";
    g_autoptr(GPtrArray) refspecs = g_ptr_array_new_with_free_func(g_free);
    LIST_EACH (const char, ref, refs) {
        Sha tip = git_connection_tip(connection, ref);
        if (!sha_equal(&tip, sha))
            g_ptr_array_add(refspecs, g_strdup_printf("%s:%s", source, ref));
    }
    if (!refspecs->len)
        return true;
    if (sha_is_set(sha) && !git_mirror_write_ref(repository, GIT_OUTGOING_REF, sha, error))
        return false;
    git_push_options options = GIT_PUSH_OPTIONS_INIT;
    options.callbacks = connection->options.callbacks;
    options.follow_redirects = connection->options.follow_redirects;
    options.custom_headers = connection->options.custom_headers;
    connection->messages = g_string_new(NULL);
    int result = git_remote_upload(
        connection->remote, &(git_strarray){ (char **)refspecs->pdata, refspecs->len }, &options);
    if (result < 0)
        return explain(connection, result, "push to", error);
    const char *said = g_strstrip(connection->messages->str);
    return connection->accepted == refspecs->len ||
           error_set(error, ERROR_REFUSED, "%s%s%s",
                     connection->rejection ?: "the server did not confirm it", *said ? ": " : "",
                     said);
}

bool git_force_push(git_repository *repository, const GitRemote *remote, const char *ref,
                    const Sha *sha, GError **error)
{
    g_autoptr(GPtrArray) refs = g_ptr_array_new();
    list_add(refs, ref);
    return git_force_push_all(repository, remote, refs, sha, error);
}
