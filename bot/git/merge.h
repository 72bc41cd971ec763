/* The merge that is tested. It depends on the two commits and on nothing else. */
#pragma once

#include "bot/git/git.h"
#include "bot/git/library.h"

/* Merges `head` into `merge->target`, and sets `merge->merge` or `merge->conflicts`. If one
 * contains the other, that one is the merge. ERROR_REFUSED if they share no history. */
bool git_merge_make(Pool *pool, git_repository *repository, const Sha *head, GitMerge *merge,
                    GError **error);

/* Writes the merge commit that has this tree. Its SHA is the same wherever it is made. */
bool git_merge_commit_tree(git_repository *repository, const git_oid *tree_id, const Sha *target,
                           const Sha *head, Sha *sha, GError **error);

/* Replaces `merge->merge` by a commit of the same tree whose only parent is the target. */
bool git_merge_squash(git_repository *repository, const Sha *head, GitMerge *merge, GError **error);

/* Sets `merge->too_many_changes`, or `merge->changed` to the paths that `head` changes, and those
 * that `merge->merge` changes in the target. */
bool git_merge_list_changes(Pool *pool, git_repository *repository, const Sha *head,
                            GitMerge *merge, GError **error);
