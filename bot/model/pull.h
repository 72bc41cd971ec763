/* What the bot remembers about a pull request. */
#pragma once

#include "bot/model/git_task.h"
#include "bot/model/run.h"
#include "bot/model/subject.h"

enum {
    LONGEST_TITLE = 256,
    MERGE_LAG_MS = 60000,      /* How long GitHub's reads may take to show a merge. */
    SECOND_READ_MS = 1000,     /* Between the two reads that a label or a merge needs. */
    RETESTS_FOR_AN_AUTHOR = 3, /* Of each inspected head. */
};

/* Whether the current run is to be followed by another of the same head. */
typedef enum {
    RETEST_NONE,
    RETEST_UNPASSED,
    RETEST_ALL,
    RETEST_MERGE_LINE, /* Only from version 0.1.0. */
    RETEST_TARGET_FIXED,
    RETEST_SELECTED, /* Of `retest_jobs`. */
} Retest;

/* Where a pull request stands, all its statuses taken together. */
typedef enum {
    STANDING_UNTESTED, /* Its target is not covered, or it is dormant. */
    STANDING_MERGED,
    STANDING_CLOSED,
    STANDING_UNINSPECTED,
    STANDING_HELD,
    STANDING_CONFLICT,
    STANDING_WAITING, /* No build of it is running, and there is no verdict. */
    STANDING_RUNNING,
    STANDING_FAILED,
    STANDING_TARGET_BROKEN,
    STANDING_ERROR,
    STANDING_CANCELLED,
    STANDING_STALE,
    STANDING_UNAPPROVED,
    STANDING_CHANGES_REQUESTED,
    STANDING_READY,
    STANDING_QUEUED,
    STANDING_EJECTED,
    STANDING_REFUSED, /* By GitHub, to merge it. */
} Standing;

/* What has to come next for a pull request. */
typedef enum {
    AWAITS_NOTHING,
    AWAITS_INSPECTION,
    AWAITS_APPROVAL,
    AWAITS_AUTHOR,
    AWAITS_MACHINES,
    AWAITS_MERGE,
    AWAITS_COUNT,
} Awaits;

typedef struct {
    int64_t repo;
    int number;
    const char *title;
    const char *author;
    bool open;
    bool dormant; /* Open when the bot took over, and not taken up since. */
    bool removed; /* Not `open` only because its repository has left the configuration. */
    Sha head;
    const char *base;
    int64_t updated_at_s;
    int64_t read_at_s;

    /* How long this head has been on show. */
    int64_t head_seen_s;  /* The first read that showed it, or its entry in the push log. */
    int64_t head_seen_ms; /* The first read, by our own clock. */
    Sha previous_head;
    int64_t previous_head_s; /* The last read that showed another head. */
    int64_t retargeted_s;
    int64_t reopened_s;

    int64_t label_event;   /* The label event that waits for its second read, */
    int64_t label_seen_ms; /* and when it had its first. */
    int64_t commands_from_s;

    const char *inspector; /* Set while an inspection covers this head and base. */
    Sha inspected;         /* The last commit that was inspected; outlives the inspection. */
    int64_t inspected_s;
    bool inspection_told;
    bool inspected_by_sha;
    bool needs_sha; /* This head changes pipeline files that its jobs would run. */

    int run;  /* The run for this head and base, or 0. */
    int runs; /* How many there have been. */
    Retest retest;
    const char *retest_by;
    List *retest_jobs;    /* Names of jobs that an admin wants the retest to repeat, */
    List *cancelled_jobs; /* and of those that one has cancelled before it began. */
    List *failed_last;    /* Names of some jobs that failed when they last had a result. */
    List *requested;      /* Names of the jobs that /test has asked for on this head. */
    Sha watched_target;   /* If set, refresh it when the base branch's tip is another. */

    /* For a merge group that holds it. */
    bool is_cleared; /* The gate is open, and this head has a run. */
    bool is_approved;

    int comments;       /* How many the bot has made; they are numbered from 1. */
    const char *notice; /* Identifies the last notice given. */
    int notice_comment; /* Its comment, while that is the bot's last word. */
    int approval_told;  /* The run whose approval has been announced. */

    int check_runs; /* How many the bot has made. */

    int64_t ready_ms;     /* Since when nothing but its turn has stood in the way of merging it. */
    bool in_line;         /* In its target's merge queue. */
    int64_t line_ticket;  /* Its Candidate's, which the store hands out; else 0. */
    const char *ejection; /* Why the queue has put it out, */
    const char *ejected_for;    /* which holds until this changes. */
    const char *watched_checks; /* If set, refresh it when checks_digest is another. */
    int64_t merge_ms;           /* The last merge call, */
    Sha merged_onto;            /* and the target that was tested, unless the call was refused. */
    Sha tried_on;               /* The same, whatever came of it. */
    Sha landed;                 /* The head that GitHub has said is merged. */
    int merge_tries;
    const char *merge_basis;   /* What those tries rested on; they start afresh when it changes. */
    const char *merge_refusal; /* GitHub's reason, if it lasts. */
    const char *merge_delay;   /* Why the last try failed, if that may pass by itself. */
    int merge_delays;          /* How many tries have failed so. */

    int failures;       /* Refreshes in a row that could not read something. */
    const char *reason; /* What it waits for, in words. */
    Standing standing;
    Awaits awaits;
    int64_t awaits_since_ms; /* 0 with AWAITS_NOTHING. */

    /* As of the last refresh that read GitHub. */
    int64_t work_wakes; /* The subject's counts of wakes, */
    int64_t write_wakes;
    int64_t other_wakes; /* and how many that leaves. */
    int64_t reread_ms;   /* When it asked for the next refresh, or 0. */
    bool only_builds;    /* Its run had no verdict and no hold, and waited only for builds. */
    int64_t bot_id;      /* The bot's own account. */

    /* Written by whoever wakes it. */
    int64_t hinted_ms; /* The last webhook. */
    Sha labeled_head;  /* The head in the newest delivery of a label, */
    int64_t labeled_s; /* and the time in it. */

    /* Written by the poller. */
    Sha listed_head;        /* The head that the repository's listing shows, */
    int64_t listed_since_s; /* and the last poll at which it showed another. */
} Pull;

typedef enum {
    COMMAND_LABEL_INSPECTED,
    COMMAND_OK_TO_TEST,
    COMMAND_LABEL_RETEST,
    COMMAND_RETEST,
    COMMAND_TEST,
    COMMAND_CANCEL,
    COMMAND_HELP,
    COMMAND_LABEL_AUTOMERGE,
    COMMAND_MERGE, /* The bot's own merge call; the argument says on what grounds. */
    COMMAND_LABEL_PRIORITY,
    COMMAND_ADMIN_CANCEL, /* The argument of these two is the admin's reason. */
    COMMAND_ADMIN_RETEST,
    COMMAND_LABEL_JOB, /* One of `if_labels`, which is the argument. */
} CommandKind;

typedef enum {
    RESULT_ACCEPTED,
    RESULT_NOT_A_MAINTAINER,
    RESULT_NEEDLESS,      /* This head may be tested already. */
    RESULT_TOO_SOON,      /* The label came before the end of the quiet period. */
    RESULT_HEAD_IS_NEWER, /* The label came before the head, retarget or reopening. */
    RESULT_NEEDS_SHA,
    RESULT_NOT_A_FULL_SHA,
    RESULT_NOT_THE_HEAD,
    RESULT_OVERTAKEN, /* The inspection came before a push, retarget or reopening. */
    RESULT_UNDATED,   /* The label is on, but no event since the takeover put it there. */
    RESULT_NOT_INSPECTED,
    RESULT_AUTHOR_MUST_WAIT, /* The same, for an author who has no other right to ask. */
    RESULT_NO_RETESTS_LEFT,
    RESULT_UNDER_WAY,
    RESULT_NOTHING_RUNNING,
    RESULT_NO_SUCH_JOB,
    RESULT_BAD_ARGUMENT,
    RESULT_NOT_A_PLAIN_LINE,
    RESULT_IN_QUOTED_MAIL,
    RESULT_EDITED,
    RESULT_WORDS_AFTER_SHA,
    RESULT_UNCOVERED,
    RESULT_PRESSED_ON_OLD_HEAD,
    RESULT_NOT_AN_INSPECTOR,
} CommandResult;

/* A label event or a command, judged once. These rows are also the pull request's history. */
typedef struct {
    int64_t repo;
    int number;
    const char *event; /* Such as "label:ID", "comment:ID:INDEX" or "review:ID:INDEX". */
    CommandKind kind;
    const char *argument;
    const char *actor;
    int64_t actor_id;
    Sha head;
    const char *base;
    CommandResult result;
    int64_t judged_ms;
} CommandRecord;
