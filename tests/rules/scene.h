/* One pull request with no server, store or clock, for tables of the rules in pull_decide.
 *
 * A row is RULE(name, author, the repository's YAML, steps...). The pull request is a minute old
 * when the steps begin. After each step that changes something the bot refreshes it, and does all
 * that falls due in the next few seconds; but not between unseen() and seen(). The jobs are gcc and
 * clang unless the YAML has its own. */
#pragma once

#include "bot/model/outgoing.h"
#include "bot/policy/pull/decide.h"

#define RULE(name, author, settings, ...) (scene_begin(name, author, settings), __VA_ARGS__)
void scene_begin(const char *name, int author, const char *settings);
/* Prints the totals, and returns the exit status. */
int scene_end(void);

/* MAINTAINER, REVIEWER and ADMIN have write access. MEMBER is in the team example/core. */
enum {
    GHOST,
    OUTSIDER,
    STRANGER,
    TRIAGER,
    MEMBER,
    MAINTAINER,
    REVIEWER,
    ADMIN,
    BOT,
};

/* The first head, and the next. */
#define HEAD_1 "0000000000000000000000000000000000000001"
#define HEAD_2 "0000000000000000000000000000000000000002"

/* Time and sight. */
void wait_s(int seconds);
void unseen(void);
void seen(void);
/* Ends unseen() with no wake for what was done since. */
void never_announced(void);
void refresh_once(void);
/* As if the bot had met the repository, and this pull request, only now. */
void take_over(void);
void configure(const char *settings);

/* What people do. */
void label(Label which, int by);
void unlabel(Label which, int by);
void add_other_label(const char *name);
void set_other_label(const char *name, int by, bool on);
void comment(int by, const char *body);
void edited_comment(int by, const char *body);
void review(int by, ReviewState state, const char *body);
void edit_last_review(const char *body);
void approve(int by);
/* The re-run button of a check run on that commit. Presses with one `delivery` are the same one. */
void press(int by, const char *head, int delivery);
void push(void);
void push_changing(const char *path); /* NULL: too many to list. */
void force_push_away_and_back(void);
void force_push_to(const char *head);
void retarget(const char *branch);
void close_pull(void);
void reopen(void);
void set_draft(bool is_draft);
/* To someone's fork; GHOST deletes the fork, and BOT is the repository itself. */
void move_to_fork_of(int owner);
void target_moves(void);
/* A new version of the jobs file, which is `jobs.yaml`: on the target, or in a push. */
void target_gets_file(const char *text);
void push_file(const char *text);
void revoke_access(int of);

/* What an admin does. `job` is a selector, or NULL. */
void pause_builds(const char *job);
void pause_merges(void);
void resume_all(void);
void admin_cancels(const char *job);
void admin_retests(const char *job);

/* What GitHub and git do. */
void breaks(Ask ask);
void mends(void);
void no_push_log(void);
/* The push log has it, but the pull request shows the old head until catch_up. */
void push_that_does_not_show(void);
/* A read from before the last push. */
void show_old_head(void);
void read_is_from_s_ago(int seconds);
void catch_up(void);
void conflicts(bool does);
void reviews_now_name_the_head(void);
void own_write_is_delivered(void);
void label_delivery_shows(const char *head);
/* Gives it this entry, on the present tip, until it leaves the queue. */
void queue_says(EntryState state, const char *words);
void another_was_just_merged(void);
void check_is(const char *name, CheckState state);
void statuses_are_unsent(bool are);
void comments_are_unsent(bool are);
void label_changes_are_late(bool are);
void merge_calls_end_in(MergeOutcome outcome, const char *reason);
/* Once, in the middle of a refresh. */
void just_before_reading(Ask ask, void (*change)(void));
/* The poller finds the head that is on show. */
void poll_lists_it(void);
void repository_is_removed(void);

/* What builds do. */
void ends(const char *job, Verdict verdict);
void all_pass(void);
/* With an error at each "PATH:LINE" of `places`, which has spaces between them. */
void fails_at(const char *job, const char *places);
/* Its tests fail, so that the verdict needs no log, and the log is never read. */
void fails_unexplained(const char *job);
/* With this result from Jenkins, and its log still unread. */
void fails_unread(const char *job, const char *result);
/* The explainer reads the job's oldest unread build. `test` names a failed test, or is NULL. */
void log_shows(const char *job, Fault fault, const char *excerpt, const char *test);
void log_places_error(const char *job, const char *path, const char *message);

/* What must be so. */
void status_is(Context context, StatusState state, const char *containing);
void job_status_is(const char *job, StatusState state, const char *containing);
/* In a comment since the last call of either. "" is any comment. */
void said(const char *text);
void did_not_say(const char *text);
/* In all. An edit is none. */
void comments_are(int count);
void builds_are(int started);
void stopped_are(int builds);
void reactions_are(int count);
void merge_calls_are(int count);
void resends_are(int count);
void fetches_are(int count);
/* Refreshes that have read GitHub since the last call of either. */
void count_readings(void);
void readings_are(int count);
void label_is(Label which, bool on);
void is_in_line(bool should);
void reason_is(const char *containing);
/* The conclusion of each, oldest first, or "testing"; with spaces between them. */
void check_runs_are(const char *conclusions);
/* Of the newest check run: its title, and each "PATH:LINE" with spaces between them. */
void check_run_says(const char *containing);
void annotations_are(const char *places);

static inline void gate_is_shut(void)
{
    status_is(CONTEXT_PRE_TEST, STATE_PENDING, "");
    builds_are(0);
}

static inline void test_is(StatusState state, const char *containing)
{
    status_is(CONTEXT_TEST, state, containing);
}

static inline void approval_is(StatusState state, const char *containing)
{
    status_is(CONTEXT_PRE_MERGE, state, containing);
}
