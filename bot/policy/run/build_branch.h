/* The branch that each build of a dispatched workflow has to itself. It is pushed once the build
 * is free to start, and deleted once the build is done. */
#pragma once

#include "bot/model/build.h"
#include "bot/model/git_task.h"

/* The build must have its marker, which no other bot or database can have given out. */
const char *build_branch_name(Pool *pool, const Build *build);

/* Whether the build cannot be started yet, for want of its branch. */
static inline bool build_lacks_branch(const Build *build)
{
    return kind_traits(build->kind)->has_own_branch && !build->branch_pushed_ms;
}

typedef enum {
    BUILD_BRANCH_AS_IT_IS,
    BUILD_BRANCH_PUSH,
    BUILD_BRANCH_DELETE,
} BuildBranchChange;

/* What follows for its branch when a build goes from `before` to `after`. */
BuildBranchChange build_branch_change(const Build *before, const Build *after);

/* The first of these due BuildBranch, and those that can share its push. */
List *build_branch_batch(Pool *pool, const List *due);

/* Notes a try. `error` is NULL if it worked, and `is_lasting` if another try would not help. */
void build_branch_note_try(BuildBranch *branch, const char *error, bool is_lasting, int64_t poll_ms,
                           int64_t now_ms);

/* Whether pull requests to this branch are tested. Those to the bot's own are not. */
bool target_is_covered(const RepoConfig *repo, const char *branch);
