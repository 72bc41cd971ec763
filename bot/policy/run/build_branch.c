#include "bot/policy/run/build_branch.h"

#include "base/clock.h"

enum {
    MOST_IN_A_PUSH = 100
};

const char *build_branch_name(Pool *pool, const Build *build)
{
    if (subject_is_pull(build->subject))
        return pool_printf(pool, BUILD_BRANCH_PREFIX "pr-%d-%s", build->subject, build->marker);
    return pool_printf(pool, BUILD_BRANCH_PREFIX "%s-%s",
                       subject_kind(build->subject) == SUBJECT_BRANCH ? "branch" : "queue",
                       build->marker);
}

/* A build whose run turns up late comes back from BUILD_DONE, but only to be stopped. */
BuildBranchChange build_branch_change(const Build *before, const Build *after)
{
    if (!after->has_asked_for_branch)
        return BUILD_BRANCH_AS_IT_IS;
    if (after->state == BUILD_DONE)
        return before->state == BUILD_DONE ? BUILD_BRANCH_AS_IT_IS : BUILD_BRANCH_DELETE;
    return before->has_asked_for_branch ? BUILD_BRANCH_AS_IT_IS : BUILD_BRANCH_PUSH;
}

List *build_branch_batch(Pool *pool, const List *due)
{
    List *batch = pool_list(pool);
    const BuildBranch *first = list_at(due, 0);
    LIST_EACH (const BuildBranch, branch, due)
        if (batch->len < MOST_IN_A_PUSH && branch->is_wanted == first->is_wanted &&
            (!first->is_wanted || sha_equal(&branch->merged, &first->merged)))
            list_add(batch, branch);
    return batch;
}

void build_branch_note_try(BuildBranch *branch, const char *error, bool is_lasting, int64_t poll_ms,
                           int64_t now_ms)
{
    bool is_over = !error || is_lasting;
    branch->error = error;
    branch->failures = is_over ? 0 : branch->failures + 1;
    branch->due_at = is_over ? 0 : now_ms + clock_backoff_ms(branch->failures, poll_ms);
}

bool target_is_covered(const RepoConfig *repo, const char *branch)
{
    return !g_str_has_prefix(branch, BUILD_BRANCH_PREFIX) &&
           config_covers_branch(repo->branches, branch);
}
