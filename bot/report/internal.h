/* Shared by the files of bot/report. */
#pragma once

#include "base/text.h"
#include "bot/report/markdown.h"
#include "bot/report/report.h"
#include "bot/report/summary.h"

/* statuses.c */
List *statuses_standing(const Report *report);
/* NULL unless the run was cut short. */
const Status *statuses_parting(const Report *report, const Run *run);

/* run_status.c: the state and description of the test status during and after a run. */
Status run_status(const Report *report, const Run *run);

/* job_statuses.c: Status, with only their context, state, description, URL and claim. */
List *job_statuses(const Report *report);

/* replies.c: the answers to labels and commands. */
void replies_add(const Report *report, GString *comment);

/* merge_comment.c */
void merge_comment_approved(const Report *report, GString *comment);
void merge_comment_refused(const Report *report, GString *comment);

/* comment.c */
const char *comment_render(const Report *report, const Message *message);
/* Starts the line that other tools look for. */
void comment_flag(const Report *report, GString *comment, Context context, const char *words);

/* gate_comment.c */
/* Whether the label is not enough for this head. */
bool gate_comment_needs_sha(const Report *report);
const char *gate_comment_how(const Report *report);
void gate_comment_request(const Report *report, GString *comment);
void gate_comment_accepted(const Report *report, GString *comment, const Run *run);

/* run_comment.c */
const char *run_comment_headline(const Report *report, const Run *run, bool is_verdict);
void run_comment_flag(const Report *report, GString *comment, const Run *run, bool is_verdict);
void run_comment_body(const Report *report, GString *comment, const Run *run, bool is_verdict);

/* Its state, with notes such as "flaky". */
const char *run_comment_job_status(Pool *pool, const Job *job);
/* False if all its jobs are started by a branch, and so test the head. */
bool run_comment_tests_merge(const Run *run);

void run_comment_optional(const Report *report, GString *comment, const Run *run);

/* failures.c: explains those of `jobs`, all from `report->decision->run`, that failed or erred. */
void failures_explain(const Report *report, GString *comment, const List *jobs);

/* steps.c: inner jobs, stages, artifacts and cache figures. */
void steps_add(const Report *report, GString *comment, const Run *run);

/* run_details.c: the parameters and repositories, folded away. */
void run_details(const Report *report, GString *comment, const Run *run);

/* words.c */

/* Wraps outside text: md_code, md_cell or words_plain. */
typedef const char *(*Quote)(Pool *pool, const char *text);
const char *words_plain(Pool *pool, const char *text);
/* Why a build did not pass; "" if it did. */
const char *words_cause(Pool *pool, const Build *build, Quote quote);
const char *words_hold(const Report *report);
const char *words_ending(Ending ending);
const char *words_short_sha(Pool *pool, const Sha *sha);

/* links.c */
const char *link_commit(const Report *report, const char *repo, const Sha *sha);
/* The address of the job's last build, or of the job. "" if its server is gone. */
const char *link_job_url(const Report *report, const Job *job);
/* `label`, which is Markdown, linked to that address. */
const char *link_job(const Report *report, const Job *job, const char *label);
