/* Everything that a decision about one subject may rest on. */
#pragma once

#include "bot/model/branch.h"
#include "bot/model/check_run.h"
#include "bot/model/line.h"
#include "bot/model/pull.h"
#include "bot/model/queue.h"

/* A deleted account has id 0, and is never trusted. */
typedef struct {
    int64_t id;
    const char *login;
} Person;

/* The pull request as GitHub has just shown it. */
typedef struct {
    const char *title;
    bool open;
    bool draft;
    bool merged;
    Person author;
    Sha head;
    const char *head_branch;
    const char *head_repo;
    int64_t head_repo_id; /* 0: the fork is gone. */
    int64_t head_owner_id;
    const char *base;
    const char *base_repo;
    List *labels;
    int64_t updated_at_s;
    int64_t read_at_s;
} PullView;

typedef enum {
    EVENT_LABELED,
    EVENT_UNLABELED,
    EVENT_FORCE_PUSHED,
    EVENT_REOPENED,
    EVENT_RETARGETED,
    EVENT_PUSH_LOGGED, /* Stamped some time after the push, which we may have seen already. */
} EventKind;

typedef struct {
    int64_t id;
    EventKind kind;
    Person actor;
    const char *label;
    int64_t at_s;
    Sha commit; /* The head that a logged push left; may be unset. */
} Event;

typedef struct {
    int64_t id;
    Person author;
    const char *body;
    int64_t at_s;
    bool edited;
    bool is_review; /* It is the body of the review with this id. */
} Comment;

typedef enum {
    REVIEW_COMMENTED,
    REVIEW_APPROVED,
    REVIEW_CHANGES_REQUESTED,
    REVIEW_DISMISSED,
} ReviewState;

typedef struct {
    Person author;
    ReviewState state;
    Sha commit;
    int64_t at_s;
    int64_t id;
    const char *body; /* May be NULL. */
} Review;

typedef enum {
    ASK_EVENTS,         /* list: Event, oldest first */
    ASK_COMMENTS,       /* list: Comment, oldest first, at least all that may hold a new command */
    ASK_REVIEWS,        /* list: Review, oldest first */
    ASK_IS_MAINTAINER,  /* person; yes */
    ASK_IS_ADMIN,       /* person; yes */
    ASK_IS_MEMBER,      /* person, name of the organisation or team; yes */
    ASK_LAST_PUSH,      /* repo, name of the branch; sha (unset if there is no log) and at_s */
    ASK_BRANCH_TIP,     /* repo, name of the branch; sha */
    ASK_OTHER_FAILURES, /* name of the target branch; list: OtherFailure. From the store. */
    ASK_RUNS_OF_TREE,   /* name of the tree; list: Run, newest first. From the store. */
    ASK_EVENTS_AGAIN,   /* list: Event, from a second read */
    ASK_PULL_AGAIN,     /* seen, from a second read */
    ASK_CHECKS,         /* list: OtherCheck, of the head */
    ASK_MERGE_GROUPS,   /* list: Pair, the branch and head of each */
    ASK_COMMIT_TREE,    /* name of the commit; sha */
    ASK_MEMBER, /* name, which is a number; list: its Candidate, if it is cleared. From the store.
                 */
} Ask;

typedef enum {
    CHECK_ABSENT,
    CHECK_PENDING,
    CHECK_FAILED,
    CHECK_PASSED,
} CheckState;

/* Another system's commit status or check run. */
typedef struct {
    const char *name;
    CheckState state;
} OtherCheck;

#define RECENT_FAILURES_MS (3 * DAY_MS)

/* A job that has failed in the newest run of another recent pull request to the same branch. */
typedef struct {
    int number;
    const char *job;
    List *failed_tests; /* Pair */
    bool required;
    Sha head;
    Sha target;
    int64_t run_ms; /* When the run that it failed in began. */
} OtherFailure;

typedef struct {
    Ask ask;
    Person person;
    const char *repo;
    const char *name;
} Question;

/* A fact is unknown until it is in the snapshot, and then known or failed. */
typedef struct {
    Question question;
    const char *error;
    bool yes;
    Sha sha;
    int64_t at_s;
    List *list;
    const PullView *seen;
} Fact;

typedef struct {
    /* From the store. */
    const Repo *repo;
    const Subject *subject;
    /* One of these four, by the subject's kind. */
    const Pull *pull; /* With no head, it has never been read. */
    const Branch *branch;
    const Queue *queue;
    const MergeGroup *group;
    const Run *run; /* The current one, or NULL. */
    const GitTask *git;
    List *pauses;         /* Control */
    List *control_tasks;  /* ControlTask, oldest first. */
    List *forecasts;      /* Forecast, of the current run or runs. */
    List *jobs_files;     /* RepoConfig: of each good version that a FileChoice in here names. */
    List *branch_results; /* BranchResult: a branch's own, or those that a pull request's target
                             broke. */

    /* When the bot last called for a merge onto a tip, unless that was refused: the tip of a
     * queue's stack, or the one that a pull request is to land on after another may have. */
    int64_t overtaken_ms;

    /* For a queue. A merge group has the first too. */
    List *layers;  /* Layer, of the last stack that was made. */
    List *members; /* Candidate */
    List *entries; /* QueueEntry */
    List *runs;    /* Run: those that have no `ending`. */

    /* The rest is only for a pull request. */
    const PushTask *push;
    List *records;
    List *check_runs; /* CheckRun, one for each head. */
    List *presses;    /* Press, oldest first. */
    /* Counted only once it is ready to be merged, and without those that show mere progress. */
    int unsent_statuses;
    int unsent_others;
    const QueueEntry *entry; /* NULL until its queue has seen it. */
    bool queue_is_busy;      /* Only if it was refused and is not in its queue: others are. */
    const Run *queue_run;    /* With ENTRY_FAILED: the one that shows it. */

    /* From GitHub. */
    Person bot;
    PullView seen;
    List *facts;
} Snapshot;
