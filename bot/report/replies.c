/* The bot's answers to labels and commands. */
#include "bot/report/internal.h"

enum {
    MOST_JOB_NAMES = 50
};

static const char *const command_names[] = {
    [COMMAND_LABEL_INSPECTED] = "the inspection label",
    [COMMAND_OK_TO_TEST] = "/ok-to-test",
    [COMMAND_LABEL_RETEST] = "the retest label",
    [COMMAND_RETEST] = "/retest",
    [COMMAND_TEST] = "/test",
    [COMMAND_CANCEL] = "/cancel",
    [COMMAND_HELP] = "/help",
    [COMMAND_LABEL_AUTOMERGE] = "the automerge label",
    [COMMAND_LABEL_PRIORITY] = "the priority label",
    [COMMAND_ADMIN_CANCEL] = "a cancel",
    [COMMAND_ADMIN_RETEST] = "a retest",
    [COMMAND_LABEL_JOB] = "a label that selects jobs",
};

static const char *const result_reasons[] = {
    [RESULT_ACCEPTED] = "accepted",
    [RESULT_NOT_A_MAINTAINER] = "that takes write access to this repository",
    [RESULT_NEEDLESS] = "this commit may be tested already",
    [RESULT_TOO_SOON] = "it came so soon after the last push, retarget or reopening that it may "
                        "have been meant for an earlier commit",
    [RESULT_HEAD_IS_NEWER] = "the bot cannot prove that this commit and target branch were there "
                             "before the label, so it may have been meant for an earlier commit",
    [RESULT_NEEDS_SHA] = "here an inspection must name its commit",
    [RESULT_NOT_A_FULL_SHA] = "it must name the commit by all 40 digits of its SHA",
    [RESULT_NOT_THE_HEAD] = "the commit that it names is not the head of this pull request",
    [RESULT_OVERTAKEN] = "a push, retarget or reopening came after it",
    [RESULT_UNDATED] =
        "the bot did not see it being set, so it cannot tell which commit it was for",
    [RESULT_NOT_INSPECTED] = "someone must inspect this commit first",
    [RESULT_AUTHOR_MUST_WAIT] = "a maintainer must inspect this commit first",
    [RESULT_NO_RETESTS_LEFT] = "an author may retest a commit three times; ask a maintainer",
    [RESULT_UNDER_WAY] =
        "what it asks for is still under way (`/retest all` starts everything anew)",
    [RESULT_NOTHING_RUNNING] = "nothing is running",
    [RESULT_NO_SUCH_JOB] = "it must name a job for this branch",
    [RESULT_BAD_ARGUMENT] = "the bot does not understand what follows it (see `/help`)",
    [RESULT_NOT_A_PLAIN_LINE] =
        "a command must be plain text on a line of its own, in a new comment",
    [RESULT_IN_QUOTED_MAIL] =
        "it stands in what looks like quoted mail. If it was meant, post it alone in a new comment",
    [RESULT_EDITED] = "its comment has been edited. Post it in a new one",
    [RESULT_WORDS_AFTER_SHA] = "nothing may follow the SHA on its line",
    [RESULT_UNCOVERED] = "the bot does not test pull requests to this target branch",
    [RESULT_PRESSED_ON_OLD_HEAD] =
        "the re-run button was pressed on a commit that is no longer the head",
    [RESULT_NOT_AN_INSPECTOR] = "here only some maintainers may inspect",
};

const char *report_command_record(Pool *pool, const CommandRecord *record)
{
    const char *head = words_short_sha(pool, &record->head);
    if (record->kind == COMMAND_MERGE)
        return pool_printf(pool, "merging %s: it passed, %s%s, and %s%s", head,
                           text_is_set(record->argument) ? "is approved by " : "needs no approval",
                           record->argument, record->actor,
                           text_is_set(record->actor) ? " set the automerge label"
                                                      : "the policy is to merge always");
    if (record->kind == COMMAND_ADMIN_CANCEL || record->kind == COMMAND_ADMIN_RETEST)
        return pool_printf(pool, "%s from %s for %s%s%s", command_names[record->kind],
                           record->actor, head, text_is_set(record->argument) ? ": " : "",
                           record->argument ?: "");
    return pool_printf(
        pool, "%s from %s for %s: %s%s", command_names[record->kind],
        text_is_set(record->actor) ? record->actor : "someone", head,
        record->result == RESULT_ACCEPTED ? "" : "not accepted: ", result_reasons[record->result]);
}

static const char *job_names(const Report *report)
{
    Pool *pool = report->pool;
    List *names = pool_list(pool);
    const JobConfig *previous = NULL;
    LIST_EACH (const JobConfig, job, report->repo->jobs) {
        if (config_same_family(previous, job))
            continue;
        previous = job;
        const char *name = pool_printf(
            pool, "%s%s%s", md_code(pool, job->family), list_size(job->axes) ? " (matrix)" : "",
            job->manual                 ? " (manual)"
            : list_size(job->if_labels) ? pool_printf(pool, " (with the label %s)",
                                                      md_code(pool, list_at(job->if_labels, 0)))
                                        : "");
        if (config_covers_branch(job->branches, report->decision->pull.base) &&
            names->len <= MOST_JOB_NAMES)
            list_add(names, names->len < MOST_JOB_NAMES ? name : "and more");
    }
    if (config_lacks_jobs_file(report->repo))
        list_add(names,
                 pool_printf(pool, "those in %s", md_code(pool, report->repo->jobs_file.path)));
    return pool_printf(pool, "The jobs are: %s.",
                       names->len ? list_join(pool, names, ", ") : "none");
}

static const char *help(const Report *report)
{
    Pool *pool = report->pool;
    const char *const *labels = report->repo->labels;
    const char *automerge =
        report->repo->merge.policy == MERGE_ON_LABEL
            ? pool_printf(
                  pool, "| Label %s | Merges once it has passed and is approved | Maintainers |\n",
                  md_cell(pool, labels[LABEL_AUTOMERGE]))
            : "";
    return pool_printf(
        pool,
        "Give a command on a line of its own, in a new comment.\n\n"
        "| Command | Does | Who may |\n|---|---|---|\n"
        "| `/ok-to-test FULL-SHA`%s%s | Lets this commit be tested | %s |\n"
        "| `/retest`, or label %s | Repeats what did not pass | Maintainers and a trusted author; "
        "any author three times a commit |\n"
        "| `/retest all` | Repeats every job | Maintainers and a trusted author |\n"
        "| `/test JOB` | Runs one job, cell or whole matrix, and what it needs | Maintainers and a "
        "trusted author |\n"
        "| `/cancel` | Stops the builds | Maintainers and a trusted author |\n"
        "| Label %s | Holds builds and merging | Anyone who can set labels |\n"
        "| Label %s | Tests it before the others that are waiting | Maintainers |\n"
        "%s\n%s\n",
        report->repo->inspection.require_sha ? "" : ", or label ",
        report->repo->inspection.require_sha ? "" : md_cell(pool, labels[LABEL_INSPECTED]),
        config_has_inspectors(report->repo) ? "Inspectors" : "Maintainers",
        md_cell(pool, labels[LABEL_RETEST]), md_cell(pool, labels[LABEL_WIP]),
        md_cell(pool, labels[LABEL_PRIORITY]), automerge, job_names(report));
}

static const char *reply_to(const Report *report, const CommandRecord *record)
{
    Pool *pool = report->pool;
    if (record->kind == COMMAND_HELP)
        return help(report);
    if (record->kind == COMMAND_LABEL_JOB)
        return pool_printf(
            pool,
            "The label %s selects no job, because it was set by %s, who has no write "
            "access. A maintainer can take it off and set it again.\n",
            md_code(pool, record->argument), md_login(pool, record->actor));
    Label label = command_label(record->kind);
    bool is_label = label != LABEL_COUNT;
    bool is_retest_all = record->kind == COMMAND_RETEST && record->argument &&
                         g_ascii_strcasecmp(record->argument, "all") == 0;
    const char *command = is_retest_all ? "/retest all" : command_names[record->kind];
    const char *what =
        is_label ? pool_printf(pool, "The label %s", md_code(pool, report->repo->labels[label]))
                 : md_code(pool, command);
    const char *from = text_is_set(record->actor)
                           ? pool_printf(pool, " from %s", md_login(pool, record->actor))
                           : "";
    if (record->result == RESULT_ACCEPTED)
        return pool_printf(pool, "%s%s was accepted.\n", what, from);
    const char *more = is_label                               ? "It has been taken off."
                       : record->result == RESULT_NO_SUCH_JOB ? job_names(report)
                                                              : "";
    return pool_printf(pool, "%s%s %s: %s. %s\n", what, from,
                       record->result == RESULT_NEEDLESS ? "was not needed" : "was not accepted",
                       result_reasons[record->result], more);
}

void replies_add(const Report *report, GString *comment)
{
    const Decision *decision = report->decision;
    List *replies = pool_list(report->pool);
    LIST_EACH (const CommandRecord, record, decision->replies) {
        const char *reply = reply_to(report, record);
        if (!list_has(replies, reply))
            list_add(replies, reply);
    }
    md_add_lines(comment, replies);
    if (decision->gate == GATE_SHUT && stage_is_reported(decision->stage) &&
        text_equal(decision->pull.notice, report->snapshot->pull->notice))
        g_string_append_printf(
            comment, "%s who has read %s can %s.%s\n\n",
            config_has_inspectors(report->repo) ? "An inspector" : "A maintainer",
            link_commit(report, report->snapshot->seen.base_repo, &decision->pull.head),
            words_how_to_inspect(report), words_inspectors(report));
}
