/* Shared by the files of bot/report. A file calls only those that are listed above it. */
#pragma once

#include "base/text.h"
#include "bot/policy/run/breakdown.h"
#include "bot/policy/run/progress.h"
#include "bot/report/markdown.h"
#include "bot/report/report.h"

/* words.c */

/* Wraps outside text: md_code, md_cell or words_plain. */
typedef const char *(*Quote)(Pool *pool, const char *text);
const char *words_plain(Pool *pool, const char *text);
const char *words_short_sha(Pool *pool, const Sha *sha);
const char *words_ending(Ending ending);
const char *words_hold(const Report *report);
/* With MERGING_AFTER_CHECKS: such as "the required check `x` has failed". */
const char *words_awaited_check(const Report *report);
/* Adds a "Status Flag" line, which other tools look for, or without `report.flags` the plain
 * `sentence`. A NULL `flag` is the same as the sentence; a NULL `sentence` is left out. */
void words_flag(const Report *report, GString *comment, Context context, const char *flag,
                const char *sentence);
/* Whether an inspection of this head must name its SHA, so that the label is not enough. */
bool words_needs_sha(const Report *report);
/* "a maintainer", or with `inspectors` "an inspector". */
const char *words_inspector(const Report *report);
/* " The inspectors are ...", or "". */
const char *words_inspectors(const Report *report);
/* For a job that was dropped before it had passed. `repo` may be NULL. */
const char *words_how_it_left(const RepoConfig *repo, const Job *job);
const char *words_how_to_inspect(const Report *report);
/* " (a, b)", or "" if there are no notes. */
const char *words_in_brackets(Pool *pool, const List *notes);
/* The job's state, with notes such as "flaky". */
const char *words_job_status(Pool *pool, const Job *job);
const char *words_progress(Pool *pool, const Progress *progress);
/* False if all the run's jobs are started by a branch, and so test the head. */
bool words_tests_merge(const Run *run);
/* Whether a pull request's run has no job because all of them run only in the merge queue. */
bool words_has_only_queue_jobs(const Report *report, const Run *run);
/* Why a build did not pass; "" if it did. */
const char *words_cause(Pool *pool, const Build *build, Quote quote);

/* links.c */
/* A subject's, under /api/v1/ and on the dashboard. `branch` is its name, or its run's base. */
const char *link_subject_path(Pool *pool, const char *repo, int subject, const char *branch);
const char *link_repo_url(Pool *pool, const Config *config, const char *repo);
const char *link_pull_url(Pool *pool, const Config *config, const char *repo, int number);
/* The run's page, or with no run the subject's. NULL without `dashboard.url`. */
const char *link_dashboard(const Report *report, const Run *run);
/* The same for a branch's merge queue; `run` may be 0. */
const char *link_queue(const Report *report, const char *branch, int run);
const char *link_commit(const Report *report, const char *repo, const Sha *sha);
/* The page of the job's last build, or the job's own. "" if its server is no longer configured. */
const char *link_job_url(const Report *report, const Job *job);
/* `label`, which is Markdown, linked to that address. */
const char *link_job(const Report *report, const Job *job, const char *label);
/* Adds a line with `report.links`, if there are any. */
void link_add_configured(const Report *report, GString *comment, const Run *run);

/* jobs_file.c */
/* The words of a status, after a note if the target's own jobs file could not be used. */
const char *jobs_file_prefix(Pool *pool, const FileChoice *choice, const char *words);
/* For a choice that has no version. */
const char *jobs_file_lacking(Pool *pool, const FileChoice *choice);
/* These two are for STAGE_BAD_JOBS_FILE and STAGE_NO_JOBS_FILE. */
Status jobs_file_status(const Report *report);
void jobs_file_add_notice(const Report *report, GString *comment);
/* Says so if the run does not go by the target's own. */
void jobs_file_add_note(const Report *report, GString *comment, const Run *run);

/* advice.c */
/* How to get a retest of a pull request's run that has not passed. NULL if none is called for. */
const char *advice_retest(Pool *pool, const RepoConfig *repo, const Run *run, Quote quote);
/* These three are for a run with a job that blames the target. The first is false once the target
 * is fixed, and the last is NULL if the target explains every failure. */
bool advice_target_is_broken(const Run *run);
const char *advice_target_retest(Pool *pool, const Run *run, Quote quote);
const char *advice_own_troubles(Pool *pool, const Run *run);

/* How to get the tree that a run has tested. */
typedef struct {
    const char *directory;
    const char *git;
    const char *autotester; /* NULL unless the run has just one change. */
} TreeCommands;

TreeCommands advice_tree(Pool *pool, const Config *config, const Run *run);

/* summary_names.c */
/* Pair: the shown axes that all cells among `jobs` have in common; empty with fewer than two. */
List *summary_shared_axes(const Report *report, const List *jobs);
/* "axis=value, ..." of those of `axes` that are shown and not among `shared`. */
const char *summary_axes_text(const Report *report, const List *axes, const List *shared);
/* The job's name with only those axes, as Markdown. */
const char *summary_job_name(const Report *report, const Job *job, const List *shared);
/* A name from the configuration, fit for a table's cell. */
const char *summary_cell(Pool *pool, const char *name);
/* A project's name, fit for HTML. */
const char *summary_project_html(Pool *pool, const Group *project);

/* summary_sections.c: what follows the projects. Its size has a bound. */
const char *summary_sections(const Report *report, const Run *run, const Breakdown *breakdown);

/* summary.c */
/* A project's axis and value lines. A brief one has only the first few values with failures. */
const char *summary_block(Pool *pool, const Group *project, bool is_brief);
void summary_plan(const Report *report, GString *comment, const Run *run);
void summary_hints(const Report *report, GString *comment, const Breakdown *breakdown);
void summary_add(const Report *report, GString *comment, const Run *run,
                 const Breakdown *breakdown);

/* failures.c: explains those of `jobs`, all from `report->decision->run`, that failed or erred. */
void failures_explain(const Report *report, GString *comment, const List *jobs);

/* run_details.c */
/* Inner jobs, stages, artifacts and cache figures. */
void run_details_steps(const Report *report, GString *comment, const Run *run);
/* The parameters and repositories, folded away. */
void run_details(const Report *report, GString *comment, const Run *run);

/* run_comment.c */
const char *run_comment_headline(const Report *report, const Run *run, bool is_verdict);
void run_comment_flag(const Report *report, GString *comment, const Run *run, bool is_verdict);
void run_comment_body(const Report *report, GString *comment, const Run *run, bool is_verdict);
/* For a run that will fail, but has no verdict yet. The second includes the first. */
const char *run_comment_failing_headline(Pool *pool, const Run *run);
void run_comment_first_failure(const Report *report, GString *comment, const Run *run);
/* Says which jobs fail on the target too, if any do. */
void run_comment_broken_target(const Report *report, GString *comment, const Run *run);
void run_comment_optional(const Report *report, GString *comment, const Run *run);

/* replies.c: the answers to labels and commands. */
void replies_add(const Report *report, GString *comment);

/* waits.c */
/* "by an admin until 14:00 UTC: the reason" */
const char *waits_pause(Pool *pool, const Control *pause);
/* NULL if nothing holds the run up. */
const char *waits_of_run(const Report *report, const Run *run);
/* The same, without what comes and goes with each of hundreds of builds. */
const char *waits_of_matrix(const Report *report, const Run *run);
/* "; starts about 14:20, ends about 15:30 UTC", as far as that is known. */
const char *waits_times(const Report *report, const Run *run);

/* queue_pull.c */
Status queue_pull_status(const Report *report);
/* What to leave on the head that it was queued with, if that has been closed or replaced; or NULL.
 */
const char *queue_pull_parting(const Report *report);
/* `run` is the queue's, or NULL for a conflict. */
void queue_pull_ejection(const Report *report, GString *comment, const Run *run);

/* comment.c */
const char *comment_render(const Report *report, const Message *message);

/* run_status.c: the state and description of the test status during and after a run. */
Status run_status(const Report *report, const Run *run);

/* job_statuses.c: Status, with only their context, state, description, URL and claim. */
List *job_statuses(const Report *report);

/* statuses.c */
/* Makes it the subject's status, of a length that GitHub takes. */
const Status *status_finish(const Report *report, Status status, const char *context,
                            const Sha *head);
const char *statuses_reason(const Report *report);
List *statuses_standing(const Report *report);
/* NULL unless the run was cut short. */
const Status *statuses_parting(const Report *report, const Run *run);

/* check_runs.c: adds a Write for each of the decision's check runs. */
void check_runs_add(const Report *report, List *writes);

/* branch.c */
List *branch_statuses(const Report *report);
const char *branch_reason(const Report *report);

/* queue.c */
const char *queue_entry_words(const Report *report, const QueueEntry *entry);
const char *queue_reason(const Report *report);

/* group.c */
List *group_statuses(const Report *report);
const char *group_reason(const Report *report);
