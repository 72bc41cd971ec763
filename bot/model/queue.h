/* The bot's merge queues, and GitHub's merge groups. */
#pragma once

#include "bot/model/run.h"

/* A pull request's head, with what its own run knows of it. It has passed the gate. */
typedef struct {
    int number;
    int64_t ticket; /* When it entered its queue, in ms, but never the same for two. */
    bool is_approved;
    const Run *run; /* With its change, and without jobs. */
} Candidate;

typedef enum {
    ENTRY_WAITING,   /* For a batch. */
    ENTRY_TESTING,   /* In the batch of `run`, or in one that is being made. */
    ENTRY_SEARCHING, /* `job` fails with it or with one ahead of it. */
    ENTRY_BLOCKED,   /* `job` fails on the target. */
    ENTRY_CLASHING,  /* It conflicts, but perhaps only with one ahead that may not land. */
    ENTRY_PASSED,    /* It lands after those ahead of it. */
    ENTRY_LANDING,   /* Its own worker may make the merge call. */
    /* In these three it is ejected, and stays only until its own worker has heard. */
    ENTRY_FAILED, /* It breaks `job`, as `run` shows. */
    ENTRY_CONFLICTING,
    ENTRY_UNTESTED, /* `job` has left the configuration before it had passed. */
} EntryState;

/* Of a pull request. It is read only for people to look at. */
typedef struct {
    const char *title;
    const char *author;
} Caption;

/* What a queue says of one member. Only the queue's worker writes it. */
typedef struct {
    int64_t repo;
    int subject; /* The queue. */
    int number;
    int64_t ticket;
    Sha head;
    int place; /* From 1; 0 once it is ejected. */
    EntryState state;
    int batch;        /* Equal for those that are tested together; 0 if it is in none. */
    int run;          /* Of the queue, or 0. */
    const char *job;  /* NULL where it is set aside for want of a jobs file. */
    List *job_labels; /* Those that its state is for. */
    List *conflicts;
    Sha onto;           /* The tip that it lands on, or was ejected from, */
    int64_t fetched_ms; /* and when that was asked for. */
    bool ends_batch;
    bool is_under_test; /* So priority does not overtake it. */
    Sha set_aside_on;   /* A tree of the target that is broken, and that it does not fix. */
    const char *words;  /* For its status. */

    /* Not stored. */
    const Candidate *member;
    bool is_merged; /* By anyone. */
    Caption caption;
} QueueEntry;

static inline bool entry_is_ejected(const QueueEntry *entry)
{
    return entry->state == ENTRY_FAILED || entry->state == ENTRY_CONFLICTING ||
           entry->state == ENTRY_UNTESTED;
}

/* Why a pull request has left its queue. */
typedef enum {
    LEFT_LANDED,
    LEFT_MERGED_BY_OTHER,
    LEFT_CLOSED,
    LEFT_PUSHED,
    LEFT_RETARGETED,
    LEFT_EJECTED, /* `detail` has its status. */
    LEFT_REFUSED, /* `detail` has GitHub's reason. */
    LEFT_HELD,
    LEFT_PAUSED,
    LEFT_RETESTED,
    LEFT_UNAPPROVED,
    LEFT_UNLABELLED,
    LEFT_FOR_CHECK, /* `detail` has its name. */
    LEFT_UNREADABLE,
    LEFT_UNCONFIGURED,
} Leaving;

/* The end of one stay in a queue. */
typedef struct {
    Leaving cause;
    const char *detail;
    int run; /* The queue's run that shows why it was ejected, or 0. */

    /* Filled in by the store. */
    int64_t repo;
    int number;
    int64_t ticket;
    const char *base;
    Sha head;
    int64_t left_ms;
    Caption caption; /* Not stored. */
} Departure;

typedef enum {
    QUEUE_EMPTY,
    QUEUE_PAUSED,
    QUEUE_MERGING, /* It waits for git to merge its pull requests, or to show a landing. */
    QUEUE_AT_WORK,
} QueueStage;

typedef struct {
    int64_t repo;
    int subject;
    const char *name; /* Of the target branch. */

    int runs;               /* How many there have been. */
    Sha watched_tip;        /* If set, refresh it when the tip is another. */
    int failures;           /* Refreshes in a row that could not learn the tip. */
    int refetches;          /* Fetches in a row that have brought nothing new. */
    int64_t fetch_after_ms; /* A stack that was asked for before this is out of date. */

    bool is_landing;
    Sha landing_on;   /* The tip when the last turn to land was given, */
    Sha landing_tree; /* and what that was to make of its tree. */
    bool was_upset;   /* It became another, and nothing has landed since. */

    bool has_branches;      /* It may have some under autotester/. */
    int push_failures;      /* In a row. */
    const char *push_error; /* The last. */
    Sha narrowed_on;        /* While this is the tip, it goes one at a time, which needs no push. */

    const char *reason; /* Where it stands, in words. */

    int64_t hinted_ms; /* The last webhook. Written by whoever wakes it. */
} Queue;

#define GROUP_PREFIX "gh-readonly-queue/"

typedef enum {
    GROUP_GONE, /* Or none of the bot's business. */
    GROUP_LOOKUP_FAILED,
    GROUP_GATED, /* It holds a pull request whose head has not passed the gate. */
    GROUP_VERIFYING,
    GROUP_DIFFERS, /* It is not made of the heads that have passed the gate. */
    GROUP_WITHOUT_JOBS_FILE,
    GROUP_TESTING,
} GroupStage;

typedef struct {
    int64_t repo;
    int subject;
    const char *name; /* Of its branch. */

    Sha head; /* Unset once it is gone. */
    int run;  /* Its current run, or 0. */
    int runs;
    int failures;  /* Refreshes in a row that could not read something, or waited for a member. */
    int refetches; /* Merges in a row that have not given its tree. */
    const char *reason;

    int64_t hinted_ms; /* The last webhook. Written by whoever wakes it. */
} MergeGroup;
