/* What the bot says about approval and merging. */
#include "bot/report/internal.h"

static const char *what_comes_next(const Report *report)
{
    const Decision *decision = report->decision;
    switch (decision->merging) {
    case MERGING_MANUAL:
        return "This pull request is ready, and MUST BE MERGED MANUALLY.";
    case MERGING_NEEDS_LABEL:
        return pool_printf(report->pool,
                           "This pull request is ready, and MUST BE MERGED MANUALLY unless a "
                           "maintainer adds the label %s.",
                           md_code(report->pool, report->repo->labels[LABEL_AUTOMERGE]));
    default:
        break;
    }
    if (decision->hold != HOLD_NONE)
        return "The bot will merge this pull request once it is no longer on hold.";
    if (report->repo->merge.current_target && decision->pull.run &&
        decision->run->reason != REASON_MERGE_LINE)
        return "The bot will merge this pull request in its turn, after testing it again if the "
               "target has moved.";
    return "The bot will merge this pull request.";
}

void merge_comment_approved(const Report *report, GString *comment)
{
    Pool *pool = report->pool;
    List *logins = pool_list(pool);
    LIST_EACH (const char, login, report->decision->approval.approvers)
        list_add(logins, md_login(pool, login));
    comment_flag(report, comment, CONTEXT_PRE_MERGE,
                 logins->len
                     ? pool_printf(pool,
                                   "SUCCESS: this commit was INSPECTED AND APPROVED by [ %s ].",
                                   list_join(pool, logins, " "))
                     : "SUCCESS: no approval is needed here.");
    comment_flag(report, comment, CONTEXT_TEST, what_comes_next(report));
}

void merge_comment_refused(const Report *report, GString *comment)
{
    Pool *pool = report->pool;
    comment_flag(report, comment, CONTEXT_PRE_MERGE,
                 pool_printf(pool, "GitHub gave this reason: %s",
                             md_code(pool, report->decision->pull.merge_refusal)));
    g_string_append(comment,
                    "A maintainer can merge it by hand. A retest, a further approval or a new "
                    "automerge label makes the bot try again at once.\n\n");
}
