#include "bot/git/transport.h"

#include "base/secret.h"
#include "base/text.h"
#include "bot/git/protocol.h"
#include "bot/git/stream.h"

struct GitConnection {
    git_remote *remote;
    const char *token;
    bool token_was_sent;
    git_fetch_options options;
    char *rejection; /* Of a push. */
};

/* A second challenge is a refusal, which libgit2 would otherwise answer 15 times. */
static int on_challenge(git_credential **credential, G_GNUC_UNUSED const char *url,
                        G_GNUC_UNUSED const char *user, G_GNUC_UNUSED unsigned types, void *context)
{
    GitConnection *connection = context;
    if (text_is_set(connection->token) && !connection->token_was_sent) {
        connection->token_was_sent = true;
        secret_remember_basic("x-access-token", connection->token);
        return git_credential_userpass_plaintext_new(credential, "x-access-token",
                                                     connection->token);
    }
    git_error_set_str(GIT_ERROR_HTTP, connection->token_was_sent
                                          ? "the server refused the token"
                                          : "the repository needs a token, or does not exist");
    return GIT_EAUTH;
}

static int on_progress(G_GNUC_UNUSED const git_indexer_progress *progress,
                       G_GNUC_UNUSED void *context)
{
    git_report_progress();
    return 0;
}

/* A local repository shows its progress in no other way while it packs. */
static int on_message(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED int size,
                      G_GNUC_UNUSED void *context)
{
    git_report_progress();
    return 0;
}

static int on_packing(G_GNUC_UNUSED int stage, G_GNUC_UNUSED uint32_t done,
                      G_GNUC_UNUSED uint32_t total, G_GNUC_UNUSED void *context)
{
    git_report_progress();
    return 0;
}

static int on_upload(G_GNUC_UNUSED unsigned done, G_GNUC_UNUSED unsigned total,
                     G_GNUC_UNUSED size_t bytes, G_GNUC_UNUSED void *context)
{
    git_report_progress();
    return 0;
}

/* A push that the server rejects still returns 0. Only this tells. */
static int on_pushed(G_GNUC_UNUSED const char *ref, const char *status, void *context)
{
    GitConnection *connection = context;
    g_free(connection->rejection);
    connection->rejection = g_strdup(status);
    return 0;
}

static void set_options(GitConnection *connection)
{
    git_fetch_options *options = &connection->options;
    git_fetch_options_init(options, GIT_FETCH_OPTIONS_VERSION);
    options->download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    options->follow_redirects = GIT_REMOTE_REDIRECT_INITIAL; /* The stream keeps to the origin. */
    options->callbacks.credentials = on_challenge;
    options->callbacks.transfer_progress = on_progress;
    options->callbacks.sideband_progress = on_message;
    options->callbacks.pack_progress = on_packing;
    options->callbacks.push_transfer_progress = on_upload;
    options->callbacks.push_update_reference = on_pushed;
    options->callbacks.payload = connection;
}

static GitConnection *connect_for(git_direction direction, git_repository *repository,
                                  const GitRemote *remote, GError **error)
{
    g_autoptr(GitConnection) connection = g_new0(GitConnection, 1);
    connection->token = remote->token;
    set_options(connection);
    git_stream_aim(remote);

    git_remote_connect_options options = GIT_REMOTE_CONNECT_OPTIONS_INIT;
    options.callbacks = connection->options.callbacks;
    options.follow_redirects = connection->options.follow_redirects;
    if (git_remote_create_anonymous(&connection->remote, repository, remote->url) < 0 ||
        git_remote_connect_ext(connection->remote, direction, &options) < 0) {
        /* libgit2 gives the status only in words. */
        if (direction == GIT_DIRECTION_PUSH && g_str_has_suffix(git_failure_text(), " 403"))
            error_set(error, ERROR_REFUSED,
                      "the bot may not push; it needs write access to Contents");
        else
            error_set(error, ERROR_UNAVAILABLE, "cannot reach the git repository: %s",
                      git_failure_text());
        return NULL;
    }
    return g_steal_pointer(&connection);
}

GitConnection *git_connect(git_repository *repository, const GitRemote *remote, GError **error)
{
    return connect_for(GIT_DIRECTION_FETCH, repository, remote, error);
}

void git_connection_free(GitConnection *connection)
{
    if (!connection)
        return;
    git_remote_free(connection->remote);
    g_free(connection->rejection);
    g_free(connection);
}

Sha git_connection_tip(const GitConnection *connection, const char *ref)
{
    const git_remote_head **heads = NULL;
    size_t count = 0;
    git_remote_ls(&heads, &count, connection->remote);
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(heads[i]->name, ref))
            return git_sha_of(&heads[i]->oid);
    return (Sha){ 0 };
}

/* A download also reads our refs and objects, and may be what finds them damaged. */
static bool is_our_fault(git_error_t class)
{
    return class == GIT_ERROR_ODB || class == GIT_ERROR_OBJECT || class == GIT_ERROR_REFERENCE ||
           class == GIT_ERROR_INDEXER || class == GIT_ERROR_ZLIB || class == GIT_ERROR_OS;
}

bool git_connection_download(GitConnection *connection, const List *wanted, GError **error)
{
    if (list_size(wanted) == 0)
        return true;
    git_strarray refspecs = { (char **)wanted->pdata, wanted->len };
    git_error_clear();
    return git_remote_download(connection->remote, &refspecs, &connection->options) == 0 ||
           error_set(error, is_our_fault(git_failure_class()) ? ERROR_LOCAL : ERROR_UNAVAILABLE,
                     "cannot fetch from the git repository: %s", git_failure_text());
}

bool git_force_push(git_repository *repository, const GitRemote *remote, const char *ref,
                    const Sha *sha, GError **error)
{
    g_autoptr(GitConnection) connection =
        connect_for(GIT_DIRECTION_PUSH, repository, remote, error);
    if (!connection)
        return false;
    Sha tip = git_connection_tip(connection, ref);
    if (sha_equal(&tip, sha))
        return true;

    /* libgit2 1.5 pushes only from a ref. */
    static const char source[] = "refs/outgoing";
    git_oid id;
    g_autoptr(git_reference) outgoing = NULL;
    if (sha_is_set(sha) &&
        !(git_ok(git_oid_fromstr(&id, sha->hex), "read a commit's id", error) &&
          git_ok(git_reference_create(&outgoing, repository, source, &id, true, NULL),
                 "write a ref", error)))
        return false;
    g_autofree char *refspec =
        outgoing ? g_strdup_printf("+%s:%s", source, ref) : g_strdup_printf(":%s", ref);
    git_push_options options = GIT_PUSH_OPTIONS_INIT;
    options.callbacks = connection->options.callbacks;
    options.follow_redirects = connection->options.follow_redirects;
    connection->rejection = g_strdup("the server did not confirm it");
    connection->token_was_sent = false;
    if (git_remote_upload(connection->remote, &(git_strarray){ &refspec, 1 }, &options) < 0)
        return error_set(error, is_our_fault(git_failure_class()) ? ERROR_LOCAL : ERROR_UNAVAILABLE,
                         "cannot push to the git repository: %s", git_failure_text());
    return !connection->rejection || error_set(error, ERROR_REFUSED, "%s", connection->rejection);
}
