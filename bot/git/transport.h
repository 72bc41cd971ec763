/* Talking to a git server. What goes wrong at the far end is ERROR_DENIED if it is about the token,
 * ERROR_NOT_FOUND if the repository or a commit is missing, and else ERROR_UNAVAILABLE. */
#pragma once

#include "bot/git/git.h"
#include "bot/git/library.h"

typedef struct GitConnection GitConnection;

/* Connects and reads the advertised refs. Borrows both arguments. Good for one download. */
GitConnection *git_connect(git_repository *repository, const GitRemote *remote, GError **error);
void git_connection_free(GitConnection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GitConnection, git_connection_free)

/* Where the server says that the ref of this full name is; unset if it has none. */
Sha git_connection_tip(const GitConnection *connection, const char *ref);

/* The full names of the server's refs that match, where * stands for any text. */
List *git_connection_refs_like(Pool *pool, const GitConnection *connection, const char *pattern);

/* The full names of the server's refs that are at this commit. */
List *git_connection_refs_at(Pool *pool, const GitConnection *connection, const Sha *sha);

/* Which commits the server lets us ask for by SHA. */
typedef enum {
    GIT_BY_SHA_NONE,
    GIT_BY_SHA_TIPS, /* Those that a ref is at. */
    GIT_BY_SHA_ALL,
} GitBySha;

GitBySha git_connection_by_sha(const GitConnection *connection);

/* Downloads a list of full names of refs or SHAs, and writes no ref. Success does not mean
 * that the server had them: look for the commits afterwards. */
bool git_connection_download(GitConnection *connection, const List *wanted, GError **error);

/* Moves the server's ref of this full name to `sha`, or deletes it if that is unset. ERROR_REFUSED
 * if the server rejects that. */
bool git_force_push(git_repository *repository, const GitRemote *remote, const char *ref,
                    const Sha *sha, GError **error);

/* The same for several refs, in one push. It fails if any of them does. */
bool git_force_push_all(git_repository *repository, const GitRemote *remote, const List *refs,
                        const Sha *sha, GError **error);
