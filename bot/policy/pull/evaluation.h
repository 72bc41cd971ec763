/* One decision in the making, and the steps that make it. Private to bot/policy. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "bot/policy/decision.h"
#include "bot/policy/pull/command_parser.h"
#include "bot/policy/pull/decide.h"
#include "bot/policy/run/decide.h"

typedef struct {
    Pool *pool;
    const Snapshot *in;
    const PullView *seen;
    const Config *config;
    const RepoConfig *repo; /* With the jobs file, once that is known. */
    int64_t now_ms;
    Decision *out;
    Pull *pull; /* &out->pull */
    bool knows_jobs;
    bool may_lack_label; /* One that selects jobs may be on, and does not count yet. */
    bool knows_events;
    const List *events;
    bool retest_was_asked;
    bool needs_confirming; /* It acts on something that may be newer than `seen` and `events`. */
} Evaluation;

typedef enum {
    ANSWER_UNKNOWN,
    ANSWER_NO,
    ANSWER_YES,
} Answer;

/* evaluation.c */

const Fact *evaluation_ask(Evaluation *eval, Question question);
Answer evaluation_ask_whether(Evaluation *eval, Question question);
Answer evaluation_is_maintainer(Evaluation *eval, Person person);
/* Whether that time has come. If not, asks for a refresh then. */
bool evaluation_has_waited(Evaluation *eval, int64_t until_ms);
bool evaluation_has_label(const Evaluation *eval, Label label);
bool evaluation_has_record(const Evaluation *eval, const char *event);
/* Spends the event, and answers a refusal. */
void evaluation_record(Evaluation *eval, CommandRecord record, Person actor);
/* Goes by this configuration from now on, unless it is NULL. Returns whether it is not. */
bool evaluation_go_by(Evaluation *eval, const RepoConfig *repo);
RunContext evaluation_run_context(const Evaluation *eval);
/* Stops the current run, if any, and lets go of it. */
void evaluation_end_run(Evaluation *eval, Ending ending);
/* The same, but a run with a verdict is kept, so that undoing the cause costs no build. */
void evaluation_suspend_run(Evaluation *eval, Ending ending);

/* head.c: which head is on show, and since when. */

bool head_read_is_stale(const Evaluation *eval);
/* Whether second reads, made after all others, show the pull request unchanged. */
bool head_is_confirmed(Evaluation *eval);
/* Records the view of the pull request; a new head, base or state ends the inspection and the run.
 */
void head_observe(Evaluation *eval);
/* The same for what came and went between two refreshes, and shows only in the events. */
void head_apply_events(Evaluation *eval);
int64_t head_last_event_s(const Evaluation *eval, EventKind kind);
/* Whether something has ended an inspection given at `at_s`. */
Ending head_ending_after(const Evaluation *eval, int64_t at_s);
/* From when on this head and base have been on show without a break. */
int64_t head_since_s(const Evaluation *eval);
/* The same for a label, which names no commit: since when no read has shown another head. */
int64_t head_alone_since_s(const Evaluation *eval);
/* Lets the push log date the head. False if the log could not be read. */
bool head_consult_push_log(Evaluation *eval);

/* gate.c */

/* Sets `gate` and `distrust` from the inspection on record and from who the author is. */
void gate_assess(Evaluation *eval);
Answer gate_trusts(Evaluation *eval, Person person);
/* Sets `result` to RESULT_ACCEPTED if this person may inspect. False if that is unknown. */
bool gate_check_inspector(Evaluation *eval, Person person, CommandResult *result);
bool gate_is_open(const Evaluation *eval);
/* A read has failed, or a label awaits its second read. */
bool gate_is_undecided(const Evaluation *eval);
void gate_inspect(Evaluation *eval, Person inspector, int64_t at_s);
/* Takes back an inspection by label, and asks for one by SHA. */
void gate_demand_sha(Evaluation *eval);
CommandResult gate_ok_to_test(Evaluation *eval, const Comment *comment, const char *argument);

/* labelling.c */

/* The event behind this command's label, if that stands and has not been judged. */
const Event *labelling_unjudged(Evaluation *eval, CommandKind kind);
/* False if the label is off, or is on only because its removal is late. */
bool labelling_may_be_unjudged(Evaluation *eval, Label label);
/* Spends the event, and takes the label off. */
void labelling_conclude(Evaluation *eval, CommandKind kind, const Event *event,
                        CommandResult result);
/* Whether the priority label is on, by a maintainer's hand. It takes anyone else's off. */
Answer labelling_gives_priority(Evaluation *eval);
void labelling_show_staleness(Evaluation *eval);
/* For a label that disagrees with its events, so that one of them lags. False once the change is
 * too long ago for that. */
bool labelling_waits_for_read(Evaluation *eval, int64_t changed_s);

/* job_labels.c: those of `if_labels` that count. NULL while that is unknown of one. */
List *job_labels_read(Evaluation *eval);

/* inspection_label.c */
void inspection_label_judge(Evaluation *eval);

/* commands.c: commands in comments and reviews, the retest label and the re-run button. */
bool commands_were_given(Evaluation *eval);
void commands_follow(Evaluation *eval);
/* Answers those that are left when a retarget takes the pull request out of the bot's scope. */
void commands_turn_away(Evaluation *eval);

/* start.c: from an open gate to a run. */
/* Keeps the fetch of this head and target, or asks for one. */
void start_fetch(Evaluation *eval);
void start_run(Evaluation *eval);
/* Fetches the jobs file if that has yet to be read, and returns false while it waits for that. */
bool start_learn_jobs(Evaluation *eval);
/* Keeps the current run, and brings it up to date with the jobs file and the labels. */
void start_keep_run(Evaluation *eval);

/* retest.c */
CommandResult retest_ask(Evaluation *eval, Person asker, const char *argument);
CommandResult retest_job(Evaluation *eval, const char *argument);
CommandResult retest_cancel(Evaluation *eval, Person asker);
/* Stops the current run, and has another follow it. */
void retest_want(Evaluation *eval, Retest retest, const char *asked_by);

/* admin.c: carries out an admin's `cancel` and `retest`. */
void admin_follow(Evaluation *eval);

/* blame.c: marks the failures that the target shares, and has them retested once it is fixed. */
void blame_judge(Evaluation *eval);

/* push.c */
/* Whether the inspection on record is not enough for a change to these paths. */
bool push_needs_sha(const Evaluation *eval, const List *changed, bool too_many_changes);
/* The same for a run's paths, which it matches only once for each configuration. */
bool push_run_needs_sha(const Evaluation *eval, Run *run);
void push_steer(Evaluation *eval);

/* merge.c */
Merging merge_consider(Evaluation *eval);

/* departure.c: says why, if it has just left its queue. */
void departure_note(Evaluation *eval);

/* standing.c: sets the pull request's `standing`, and what it awaits since when. */
void standing_assess(Evaluation *eval);

/* approval.c */
void approval_assess(Evaluation *eval);

/* first_failure.c: the comment on a failure that comes before the verdict. */
/* Whether there are failures to post it for, or to add to it. */
bool first_failure_has_more(Run *run);
void first_failure_note_shown(Pool *pool, Run *run);
/* Whether the run will fail, and a comment has said why. */
bool first_failure_is_told(const Run *run);
/* Whether the verdict has no news, and so can take that comment's place. */
bool first_failure_has_told_all(Pool *pool, const Run *run);
/* The comment stays as it is, and any further failure gets a new one. */
void first_failure_close(Run *run);

/* announce.c: which comments to post and edit. */
void announce(Evaluation *eval);

/* check_run.c: which check runs to make and conclude. It comes after `announce`. */
void check_run_steer(Evaluation *eval);
