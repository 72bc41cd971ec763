/* What a refresh of a subject comes to. */
#pragma once

#include "bot/model/snapshot.h"

typedef enum {
    GATE_SHUT,
    GATE_UNKNOWN, /* A lookup failed. */
    GATE_TRUSTED,
    GATE_INSPECTED,
} Gate;

/* Why a head needs inspecting. */
typedef enum {
    DISTRUST_AUTHOR,
    DISTRUST_FOREIGN_FORK,
    DISTRUST_DELETED_FORK,
    DISTRUST_PIPELINE_FILES,
} Distrust;

typedef enum {
    /* The bot has no status to give in these. */
    STAGE_CLOSED,
    STAGE_UNCOVERED,
    STAGE_DORMANT,
    /* What it said before stands in this. */
    STAGE_STALE_READ,
    /* It reports these. A pull request's stored `notice` holds their numbers. */
    STAGE_EVENTS_UNREAD,
    STAGE_GATED,
    STAGE_HELD,
    STAGE_FETCHING,
    STAGE_FETCH_FAILED,
    STAGE_LOOKUP_FAILED, /* Of a support repository. */
    STAGE_CONFLICT,
    STAGE_UNRELATED, /* No common history with the target. */
    STAGE_RUN,
    STAGE_BAD_JOBS_FILE, /* Its own copy. */
    STAGE_NO_JOBS_FILE,  /* The target has no good one. */
    STAGE_LABEL_UNREAD,  /* Who has set a label of `if_labels` is not known yet. */
} Stage;

static inline bool stage_is_reported(Stage stage)
{
    return stage != STAGE_CLOSED && stage != STAGE_UNCOVERED && stage != STAGE_DORMANT &&
           stage != STAGE_STALE_READ;
}

typedef enum {
    BRANCH_UNCOVERED,
    BRANCH_WITHOUT_JOBS,
    BRANCH_WITHOUT_JOBS_FILE,
    BRANCH_IDLE,
    BRANCH_LOOKUP_FAILED, /* Of its tip, or of a support repository. */
    BRANCH_FETCHING,
    BRANCH_TESTING,
} BranchStage;

typedef enum {
    MERGING_MANUAL,
    MERGING_NEEDS_LABEL,
    MERGING_LATER, /* Once it has passed and is approved. */
    MERGING_AFTER_CHECKS,
    MERGING_EJECTED,
    MERGING_PAUSED,
    MERGING_UNSURE, /* It would be merged, but for a read that has failed. */
    MERGING_IN_LINE,
    MERGING_REFUSED,
    MERGING_AFTER_STATUSES, /* Once GitHub has them. */
    MERGING_SOON,
    MERGING_NOW, /* The worker makes the call, straight after the commit. */
} Merging;

typedef struct {
    bool known;
    bool granted;
    List *approvers;      /* Logins */
    List *objectors;      /* Logins of maintainers who want changes. */
    bool objects_to_head; /* One of those has seen this very commit. */
} Approval;

/* What a comment can hold, in the order in which it does. */
typedef enum {
    PART_REPLIES = 1 << 0,
    PART_INSPECTED = 1 << 1,
    PART_NOTICE = 1 << 2, /* What the stage waits for. */
    PART_STARTED = 1 << 3,
    PART_VERDICT = 1 << 4,
    PART_APPROVED = 1 << 5,
    PART_OPTIONAL = 1 << 6, /* Optional jobs that ended after the verdict. */
    PART_TARGET = 1 << 7,   /* The target is broken, which the verdict did not say. */
    PART_EJECTED = 1 << 8,
    PART_FAILURE = 1 << 9, /* The run will fail, and other jobs are still under way. */
} Part;

/* A comment to post or, if its number has been used, to edit. */
typedef struct {
    int comment;
    unsigned parts;
    const Run *run;
} Message;

typedef struct {
    const char *label;
    const char *event; /* The change is made once for this. */
    bool on;
} LabelChange;

typedef struct {
    /* If there are any, the rest means nothing: answer them, in any order, and decide again. */
    List *questions;

    /* To store. */
    Pull pull; /* Of these four, the one of the subject's kind. */
    Branch branch;
    Queue queue;
    MergeGroup group;
    List *branch_results;
    List *entries; /* QueueEntry: the ejected ones, then the others by place. */
    List *runs;    /* Run: a queue's, with those that have just got an `ending`. */
    Run *run;      /* The current run, or NULL. Outside STAGE_RUN, it awaits its retest. */
    Run *ended;    /* The run that has just stopped being current, or NULL. */
    GitTask *git;  /* NULL: none is wanted. */
    bool git_is_new;
    const PushTask *push; /* NULL: it stays as it is. */
    bool resends;         /* The writes that were given up are to be tried again. */
    bool wakes_target;    /* It has a new failure, which may make its target suspect. */
    bool wakes_queue;     /* It is to land on a tip that seems to be out of date. */
    Departure departure;  /* Only if it was in its queue, and no longer is. */
    List *records;
    List *check_runs;          /* CheckRun: those to make or conclude, in that order. */
    List *spent_presses;       /* Press */
    bool spends_control_tasks; /* All of the snapshot's. */
    int64_t due_at_ms;         /* 0: only when woken. */

    /* To report. */
    const RepoConfig *repo; /* With the jobs file that it has gone by. NULL: as the admin has it. */
    Stage stage;
    BranchStage branch_stage;
    QueueStage queue_stage;
    GroupStage group_stage;
    List *members;  /* Candidate: a merge group's. */
    int unfit_pull; /* With GROUP_GATED: which one. */
    Gate gate;
    Distrust distrust;
    Hold hold;
    bool is_stale;
    Approval approval;
    Merging merging;
    OtherCheck awaited_check; /* With MERGING_AFTER_CHECKS. */
    bool is_newly_ejected;
    const char *trouble;  /* The first lookup that failed. */
    List *other_failures; /* OtherFailure, for a comment that explains failures. */
    List *replies;        /* The records that need an answer. */
    List *reactions;      /* Comment: those whose commands were accepted. */
    List *messages;
    List *label_changes;
    const char *kept_label; /* It has been set anew, so an unsent removal is void. */
} Decision;
