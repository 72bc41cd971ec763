/* Reading one file of a commit. Private to bot/git. */
#pragma once

#include "bot/git/git.h"
#include "bot/git/library.h"

/* Sets `merge->file`, if there is a merge and its copy of the file is not the target's. */
bool git_file_read_change(Pool *pool, git_repository *mirror, const char *path, GitMerge *merge,
                          GError **error);
