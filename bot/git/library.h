/* libgit2 in this program's terms: its settings, errors, ids and cleanup. Only a child uses it. */
#pragma once

#include <git2.h>
#if __has_include(<git2/sys/errors.h>)
#include <git2/sys/errors.h> /* From 1.8, git_error_set_str and git_error_clear are here. */
#endif

#include "base/error.h"
#include "base/sha.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_packbuilder, git_packbuilder_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_remote, git_remote_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)

void git_library_start(void);

/* Of the call that last failed. */
const char *git_failure_text(void);
git_error_t git_failure_class(void);

/* Whether a libgit2 call succeeded. If not: "cannot `action`: why", with ERROR_NO_ROOM,
 * ERROR_DAMAGED or else ERROR_LOCAL. */
bool git_ok(int result, const char *action, GError **error);

/* Whether the error is one of those three. */
bool git_error_is_ours(const GError *error);

/* ERROR_NO_ROOM or ERROR_LOCAL, for a message that ends in the system's reason. */
ErrorCode git_code_of_system_error(const char *message);

/* Callbacks for libgit2, which tell the parent that the work is advancing. */
int git_on_indexing(const git_indexer_progress *progress, void *context);
int git_on_packing(int stage, uint32_t done, uint32_t total, void *context);

git_oid git_id_of(const Sha *sha);
Sha git_sha_of(const git_oid *id);
