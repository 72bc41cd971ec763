/* Puts a comment together from its parts: one headline, the flags, then the long matter. */
#include <inttypes.h>

#include "bot/report/internal.h"

static void add_inspection_request(const Report *report, GString *comment)
{
    static const char *const reasons[] = {
        [DISTRUST_AUTHOR] = "",
        [DISTRUST_FOREIGN_FORK] =
            " The author is trusted, but the branch is in someone else's fork.",
        [DISTRUST_DELETED_FORK] = " The fork that it came from has been deleted.",
        [DISTRUST_PIPELINE_FILES] =
            " It changes pipeline files, which would run with the repository's secrets.",
    };
    Pool *pool = report->pool;
    const Pull *pull = &report->decision->pull;
    const char *repo = report->snapshot->seen.base_repo;

    const char *sentence =
        pool_printf(pool, "Tests start once %s has read commit %s.%s", words_inspector(report),
                    link_commit(report, repo, &pull->head), reasons[report->decision->distrust]);
    words_flag(report, comment, CONTEXT_PRE_TEST,
               pool_printf(pool, "Requires Inspection. %s", sentence), sentence);
    if (sha_is_set(&pull->inspected) && !sha_equal(&pull->inspected, &pull->head)) {
        const char *url = pool_printf(pool, "%s/%s/compare/%s..%s", report->config->github.url,
                                      repo, pull->inspected.hex, pull->head.hex);
        g_string_append_printf(comment, "See %s, %s.\n\n",
                               md_link(pool, "what changed since the last inspected commit", url),
                               md_code(pool, words_short_sha(pool, &pull->inspected)));
    }
    g_string_append_printf(comment, "**%s:** if it is safe to run on the test machines, %s.",
                           config_has_inspectors(report->repo) ? "Inspectors" : "Maintainers",
                           words_how_to_inspect(report));
    if (words_needs_sha(report))
        g_string_append_printf(comment, " The label %s is not enough here.",
                               md_code(pool, report->repo->labels[LABEL_INSPECTED]));
    else if (report->repo->inspection.settle_ms >= 1000)
        g_string_append_printf(comment, " A label within %" PRId64 " s of a push does not count.",
                               report->repo->inspection.settle_ms / 1000);
    g_string_append_printf(comment, " Each push needs a new inspection.%s\n\n",
                           words_inspectors(report));
}

static void add_inspected(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    const Pull *pull = &report->decision->pull;
    bool from_run = run && text_is_set(run_inspector(run));
    const char *commit =
        link_commit(report, report->snapshot->repo->full_name, from_run ? &run->head : &pull->head);
    const char *inspector = md_login(pool, from_run ? run_inspector(run) : pull->inspector);
    words_flag(report, comment, CONTEXT_PRE_TEST,
               pool_printf(pool, "SUCCESS: commit %s was INSPECTED by %s.", commit, inspector),
               pool_printf(pool, "Commit %s was inspected by %s.", commit, inspector));
}

static const char *what_comes_next(const Report *report, const char *by_hand)
{
    const Decision *decision = report->decision;
    switch (decision->merging) {
    case MERGING_MANUAL:
        if (report->repo->merge.github_queue)
            return "This pull request is ready, and a maintainer can add it to GitHub's merge "
                   "queue.";
        return pool_printf(report->pool, "This pull request is ready, and %s.", by_hand);
    case MERGING_NEEDS_LABEL:
        return pool_printf(
            report->pool,
            "This pull request is ready, and %s unless a maintainer adds the label %s.", by_hand,
            md_code(report->pool, report->repo->labels[LABEL_AUTOMERGE]));
    default:
        break;
    }
    if (decision->merging == MERGING_PAUSED)
        return "The bot will merge this pull request once an admin has resumed merging.";
    if (decision->hold != HOLD_NONE)
        return "The bot will merge this pull request once it is no longer on hold.";
    if (decision->merging == MERGING_AFTER_CHECKS)
        return pool_printf(report->pool, "The bot will merge this pull request once %s has passed.",
                           md_code(report->pool, decision->awaited_check.name));
    if (config_has_queue(report->repo))
        return "The bot will merge this pull request once it has passed in the merge queue.";
    return "The bot will merge this pull request.";
}

static void add_approved(const Report *report, GString *comment)
{
    Pool *pool = report->pool;
    List *logins = pool_list(pool);
    LIST_EACH (const char, login, report->decision->approval.approvers)
        list_add(logins, md_login(pool, login));
    words_flag(report, comment, CONTEXT_PRE_MERGE,
               logins->len
                   ? pool_printf(pool, "SUCCESS: this commit was INSPECTED AND APPROVED by [ %s ].",
                                 list_join(pool, logins, " "))
                   : "SUCCESS: no approval is needed here.",
               logins->len ? pool_printf(pool, "Approved by %s.", list_join(pool, logins, ", "))
                           : NULL);
    words_flag(report, comment, CONTEXT_TEST, what_comes_next(report, "MUST BE MERGED MANUALLY"),
               what_comes_next(report, "must be merged by hand"));
}

static void add_refusal(const Report *report, GString *comment)
{
    Pool *pool = report->pool;
    words_flag(report, comment, CONTEXT_PRE_MERGE, NULL,
               pool_printf(pool, "GitHub gave this reason: %s",
                           md_code(pool, report->decision->pull.merge_refusal)));
    g_string_append(comment,
                    "A maintainer can merge it by hand. A retest, a further approval or a new "
                    "automerge label makes the bot try again at once.\n\n");
}

static const char *headline(const Report *report, const Message *message)
{
    const Decision *decision = report->decision;
    if (message->parts & (PART_STARTED | PART_VERDICT))
        return run_comment_headline(report, message->run, message->parts & PART_VERDICT);
    if (message->parts & PART_EJECTED)
        return "❌ Taken out of the merge queue";
    if (message->parts & PART_TARGET)
        return "🚧 The target is broken";
    if (message->parts & PART_APPROVED)
        return "✅ Passed and approved";
    if (message->parts & PART_OPTIONAL)
        return "Optional jobs have finished";
    if (message->parts & PART_NOTICE && decision->stage == STAGE_UNCOVERED)
        return "Not tested";
    if (message->parts & PART_NOTICE && decision->merging == MERGING_REFUSED)
        return "⚠️ GitHub refused the merge";
    if (message->parts & PART_NOTICE && decision->stage == STAGE_BAD_JOBS_FILE)
        return "❌ The jobs file is not valid, so this is not tested";
    if (message->parts & PART_NOTICE && decision->stage == STAGE_NO_JOBS_FILE)
        return "⚠️ The target has no good jobs file, so this is not tested";
    if (message->parts & PART_NOTICE)
        return decision->stage == STAGE_GATED
                   ? pool_printf(report->pool, "🔒 Waiting for %s to inspect this",
                                 words_inspector(report))
                   : "❌ Cannot be merged, so nothing was built";
    return NULL;
}

static void add_conflict(const Report *report, GString *comment)
{
    Pool *pool = report->pool;
    const GitTask *task = report->decision->git;
    const char *head = link_commit(report, report->snapshot->seen.base_repo, &task->head);
    const char *branch = md_code(pool, task->branch);
    if (report->decision->stage == STAGE_UNRELATED) {
        words_flag(report, comment, CONTEXT_TEST, NULL,
                   pool_printf(pool, "Commit %s cannot be merged with %s: %s", head, branch,
                               md_code(pool, task->error)));
        return;
    }
    words_flag(report, comment, CONTEXT_TEST, NULL,
               pool_printf(pool, "Commit %s conflicts with %s at %s in:", head, branch,
                           link_commit(report, report->snapshot->seen.base_repo, &task->target)));
    List *lines = pool_list(pool);
    LIST_EACH (const char, path, task->conflicts)
        list_add(lines, pool_printf(pool, "- %s", md_code(pool, path)));
    md_add_lines(comment, lines);
    g_string_append_printf(comment,
                           "\nMerge or rebase onto %s, and push. The bot also tries again whenever "
                           "that branch moves.\n\n",
                           branch);
}

static void add_notice(const Report *report, GString *comment)
{
    if (report->decision->stage == STAGE_UNCOVERED)
        g_string_append_printf(comment, "The bot does not test pull requests to %s.\n\n",
                               md_code(report->pool, report->decision->pull.base));
    else if (report->decision->stage == STAGE_GATED)
        add_inspection_request(report, comment);
    else if (report->decision->merging == MERGING_REFUSED)
        add_refusal(report, comment);
    else if (report->decision->stage == STAGE_BAD_JOBS_FILE ||
             report->decision->stage == STAGE_NO_JOBS_FILE)
        jobs_file_add_notice(report, comment);
    else
        add_conflict(report, comment);
}

const char *comment_render(const Report *report, const Message *message)
{
    g_autoptr(GString) comment = g_string_new(NULL);
    unsigned parts = message->parts;
    bool shows_run = parts & (PART_STARTED | PART_VERDICT);

    const char *title = headline(report, message);
    if (title)
        g_string_append_printf(comment, "### %s\n\n", title);
    if (parts & PART_REPLIES)
        replies_add(report, comment);
    if (parts & PART_INSPECTED)
        add_inspected(report, comment, message->run);
    if (parts & PART_NOTICE)
        add_notice(report, comment);
    if (shows_run)
        run_comment_flag(report, comment, message->run, parts & PART_VERDICT);
    if (parts & PART_APPROVED)
        add_approved(report, comment);
    if (shows_run)
        run_comment_body(report, comment, message->run, parts & PART_VERDICT);
    if (parts & PART_FAILURE)
        run_comment_first_failure(report, comment, message->run);
    if (parts & PART_TARGET)
        run_comment_broken_target(report, comment, message->run);
    if (parts & PART_EJECTED)
        queue_pull_ejection(report, comment, message->run);
    if (parts & PART_OPTIONAL)
        run_comment_optional(report, comment, message->run);
    return pool_strdup(report->pool, g_strchomp(comment->str));
}
