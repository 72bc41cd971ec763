#include "bot/git/transport.h"

#include "base/text.h"
#include "bot/git/protocol.h"
#include "bot/git/stream.h"

struct GitConnection {
    git_remote *remote;
    const char *token;
    bool token_was_sent;
    git_fetch_options options;
};

/* A second challenge is a refusal, which libgit2 would otherwise answer 15 times. */
static int on_challenge(git_credential **credential, G_GNUC_UNUSED const char *url,
                        G_GNUC_UNUSED const char *user, G_GNUC_UNUSED unsigned types, void *context)
{
    GitConnection *connection = context;
    if (text_is_set(connection->token) && !connection->token_was_sent) {
        connection->token_was_sent = true;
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

static void set_options(GitConnection *connection)
{
    git_fetch_options *options = &connection->options;
    git_fetch_options_init(options, GIT_FETCH_OPTIONS_VERSION);
    options->download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    options->follow_redirects = GIT_REMOTE_REDIRECT_INITIAL; /* The stream keeps to the origin. */
    options->callbacks.credentials = on_challenge;
    options->callbacks.transfer_progress = on_progress;
    options->callbacks.sideband_progress = on_message;
    options->callbacks.payload = connection;
}

GitConnection *git_connect(git_repository *repository, const GitRemote *remote, GError **error)
{
    g_autoptr(GitConnection) connection = g_new0(GitConnection, 1);
    connection->token = remote->token;
    set_options(connection);
    git_stream_aim(remote);

    git_remote_connect_options options = GIT_REMOTE_CONNECT_OPTIONS_INIT;
    options.callbacks = connection->options.callbacks;
    options.follow_redirects = connection->options.follow_redirects;
    if (git_remote_create_anonymous(&connection->remote, repository, remote->url) < 0 ||
        git_remote_connect_ext(connection->remote, GIT_DIRECTION_FETCH, &options) < 0) {
        error_set(error, ERROR_UNAVAILABLE, "cannot reach the git repository: %s",
                  git_failure_text());
        return NULL;
    }
    return g_steal_pointer(&connection);
}

void git_connection_free(GitConnection *connection)
{
    if (!connection)
        return;
    git_remote_free(connection->remote);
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
