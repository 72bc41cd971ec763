/* What the bot says about inspection, and its answers to labels and commands. */
#include <inttypes.h>

#include "bot/report/internal.h"

static const char *const order_names[] = {
    [ORDER_LABEL_INSPECTED] = "the inspection label",
    [ORDER_OK_TO_TEST] = "/ok-to-test",
};

static const char *const ruling_reasons[] = {
    [RULING_ACCEPTED] = "accepted",
    [RULING_NOT_A_WRITER] = "that takes write access to this repository",
    [RULING_NEEDLESS] = "this commit may be tested already",
    [RULING_TOO_SOON] = "it came so soon after the last push, retarget or reopening that it may "
                        "have been meant for an earlier commit",
    [RULING_HEAD_IS_NEWER] = "the bot cannot prove that this commit and target branch were there "
                             "before the label, so it may have been meant for an earlier commit",
    [RULING_NEEDS_SHA] = "in this repository an inspection must name its commit",
    [RULING_NOT_A_FULL_SHA] = "it must name the commit by all 40 digits of its SHA",
    [RULING_NOT_THE_HEAD] = "the commit that it names is not the head of this pull request",
    [RULING_OVERTAKEN] = "a force push, retarget or reopening came after it",
    [RULING_UNDATED] =
        "the bot did not see it being set, so it cannot tell which commit it was for",
};

const char *report_judgement(Pool *pool, const Judgement *judgement)
{
    return pool_printf(pool, "%s from %s for %s: %s%s", order_names[judgement->kind],
                       text_is_set(judgement->actor) ? judgement->actor : "someone",
                       words_short_sha(pool, &judgement->head),
                       judgement->ruling == RULING_ACCEPTED ? "" : "not accepted: ",
                       ruling_reasons[judgement->ruling]);
}

static const char *how_to_inspect(const Report *report)
{
    Pool *pool = report->pool;
    const char *command = pool_printf(pool, "`/ok-to-test %s`", report->decision->pull.head.hex);
    if (report->repo->inspection.require_sha)
        return pool_printf(pool, "comment %s", command);
    return pool_printf(pool, "add the label %s, or comment %s",
                       md_code(pool, report->repo->labels[LABEL_INSPECTED]), command);
}

static const char *reply_to(const Report *report, const Judgement *judgement)
{
    Pool *pool = report->pool;
    bool is_label = judgement->kind == ORDER_LABEL_INSPECTED;
    const char *what =
        is_label ? report->repo->labels[LABEL_INSPECTED] : order_names[judgement->kind];
    const char *from = text_is_set(judgement->actor)
                           ? pool_printf(pool, " from %s", md_login(pool, judgement->actor))
                           : "";
    return pool_printf(
        pool, "%s%s%s %s: %s.%s\n", is_label ? "The label " : "", md_code(pool, what), from,
        judgement->ruling == RULING_NEEDLESS ? "was not needed" : "was not accepted",
        ruling_reasons[judgement->ruling], is_label ? " It has been taken off." : "");
}

void gate_comment_replies(const Report *report, GString *comment)
{
    const Decision *decision = report->decision;
    List *replies = pool_list(report->pool);
    LIST_EACH (const Judgement, judgement, decision->replies)
        list_add(replies, reply_to(report, judgement));
    md_add_lines(comment, replies);
    if (decision->gate == GATE_SHUT &&
        text_equal(decision->pull.notice, report->snapshot->pull->notice))
        g_string_append_printf(
            comment, "A maintainer who has read %s can %s.\n\n",
            link_commit(report, report->snapshot->seen.base_repo, &decision->pull.head),
            how_to_inspect(report));
}

void gate_comment_request(const Report *report, GString *comment)
{
    static const char *const reasons[] = {
        [DISTRUST_AUTHOR] = "",
        [DISTRUST_FOREIGN_FORK] =
            " The author is trusted, but the branch is in someone else's fork.",
        [DISTRUST_DELETED_FORK] = " The fork that it came from has been deleted.",
    };
    Pool *pool = report->pool;
    const Pull *pull = &report->decision->pull;
    const char *repo = report->snapshot->seen.base_repo;

    comment_flag(
        report, comment, CONTEXT_PRE_TEST,
        pool_printf(pool,
                    "Requires Inspection. Tests start once a maintainer has read commit %s.%s",
                    link_commit(report, repo, &pull->head), reasons[report->decision->distrust]));
    if (sha_is_set(&pull->inspected) && !sha_equal(&pull->inspected, &pull->head)) {
        const char *url = pool_printf(pool, "%s/%s/compare/%s..%s", report->config->github.url,
                                      repo, pull->inspected.hex, pull->head.hex);
        g_string_append_printf(comment, "See %s, %s.\n\n",
                               md_link(pool, "what changed since the last inspected commit", url),
                               md_code(pool, words_short_sha(pool, &pull->inspected)));
    }
    g_string_append_printf(comment,
                           "**Maintainers:** if it is safe to run on the test machines, %s.",
                           how_to_inspect(report));
    if (report->repo->inspection.require_sha)
        g_string_append_printf(comment, " The label %s is not enough here.",
                               md_code(pool, report->repo->labels[LABEL_INSPECTED]));
    else if (report->repo->inspection.settle_ms >= 1000)
        g_string_append_printf(comment, " A label within %" PRId64 " s of a push does not count.",
                               report->repo->inspection.settle_ms / 1000);
    g_string_append(comment, " Each push needs a new inspection.\n\n");
}

void gate_comment_accepted(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    const Pull *pull = &report->decision->pull;
    bool from_run = run && text_is_set(run->inspector);
    comment_flag(report, comment, CONTEXT_PRE_TEST,
                 pool_printf(pool, "SUCCESS: commit %s was INSPECTED by %s.",
                             link_commit(report, report->snapshot->seen.base_repo,
                                         from_run ? &run->head : &pull->head),
                             md_login(pool, from_run ? run->inspector : pull->inspector)));
}
