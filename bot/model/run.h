/* A run tests one checkout for one subject. It holds jobs; each try of a job is a build. */
#pragma once

#include "bot/model/build.h"
#include "bot/model/jobs_file.h"

typedef enum {
    JOB_WAITING,
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_PASSED,
    JOB_FAILED,
    JOB_ERROR,
    JOB_CANCELLED,
    JOB_DROPPED, /* No longer in the configuration. */
    JOB_BLOCKED, /* A job that it needs did not pass. */
} JobState;

/* Whether a pull request's failed job fails on the target branch too. */
typedef enum {
    BLAME_UNJUDGED, /* It has not failed, is not explained yet, or the branch is not tested. */
    BLAME_CHANGE,
    BLAME_TARGET,
    BLAME_FIXED_TARGET, /* It has passed there since, so it is owed a retest. */
} Blame;

/* A job as planned for one run, so that a reload does not change it under way. Like a build's, its
 * lists are replaced and never edited. */
typedef struct {
    int64_t repo;
    int subject;
    int run;
    int job; /* Its place in the run. */
    const char *name;
    const char *family;
    List *axes; /* Pair */
    const char *runner;
    JobKind kind;
    const char *definition; /* A digest of its configuration. */
    const char *server;
    const char *path;
    const List *parameters; /* Pair, which the Jenkins job must declare. */
    const List *offered;    /* Pair, sent where declared. */
    const List *unsafe;     /* Names of those whose value must not reach a shell. */
    const List *carriers;   /* Names of those that carry the head. */
    const char *same_as;    /* An earlier job that would send the same request. */
    int64_t queue_timeout_ms;
    int64_t timeout_ms;
    const List *needs; /* Names */
    int retries;
    const char *context;
    bool required;
    JobState state;
    int earlier_builds;  /* Those from before it was last started afresh, which spend no retries. */
    int redefined_after; /* Those from before its definition last changed. */
    Sha target;          /* What it was tested against. */
    int carried_from;    /* The run that earned its result, if that is an earlier one, */
    int carried_pull;    /* and its pull request, if that is another subject. */
    bool failed_before;  /* In an earlier run of this head. */
    bool failed_on_other_tree; /* Its failures before its last fresh start were not of this tree. */
    bool is_cut_short;         /* It is cancelled by `fail_fast`, or by a queue. */
    Blame blame;
    Sha broken_at; /* If the target is blamed: its first bad commit. */

    List *builds;            /* Build, oldest first. */
    bool blocked_by_failure; /* Not stored: by a failure, and not merely by an error. */
    int64_t typical_ms;      /* Not stored: its JobTime, for one that waits for its needs. */
} Job;

/* Why a run stopped being its subject's current one. */
typedef enum {
    ENDING_NONE,
    ENDING_PUSHED,
    ENDING_RETARGETED,
    ENDING_CLOSED,
    ENDING_RETESTED,
    ENDING_UNCOVERED,    /* The configuration no longer covers its target branch. */
    ENDING_REPO_REMOVED, /* From the configuration. */
    ENDING_DEQUEUED,     /* A merge queue has no more use for its tree. */
} Ending;

/* What starts a run. */
typedef enum {
    REASON_NEW_HEAD,
    REASON_RETEST, /* Repeats what did not pass. */
    REASON_RETEST_ALL,
    REASON_MERGE_LINE,   /* Only from version 0.1.0: a retest for `current_target`. */
    REASON_TARGET_FIXED, /* Repeats the jobs that failed because the target was broken. */
    REASON_NEW_TIP,      /* Of a branch: all its jobs. */
    REASON_SUSPECT,      /* Of a branch: only the jobs that may be broken there. */
    REASON_ADMIN_RETEST, /* Repeats the jobs that an admin has selected. */
    REASON_QUEUE,        /* Of a merge queue: the jobs that its planner asks for. */
    REASON_MERGE_GROUP,
} Reason;

/* A pull request's head, as a part of what a run tests. */
typedef struct {
    int64_t repo;
    int subject;
    int run;
    int place; /* In the order of merging, from 0. */
    int number;
    Sha head;
    const char *inspector; /* Unset: the author is trusted. */
} Change;

/* What a run tests: the changes, merged onto the tip of a branch. */
typedef struct {
    const char *base;
    Sha target;
    Sha merged;
    Sha tree;      /* Of `merged`. Unset in a run that began with database format 2. */
    List *changes; /* Change. A pull request has one, a batch several, a branch none. */
} Checkout;

/* What keeps builds from starting, and a pull request from being merged. */
typedef enum {
    HOLD_NONE,
    HOLD_WIP,
    HOLD_DRAFT,
    HOLD_DELAY,
} Hold;

/* Stands for whoever gave a command on the bot's machine, whose account is not for the public. */
#define BY_AN_ADMIN "an admin"

typedef struct {
    int64_t repo;
    int subject;
    int run;  /* From 1 in each subject. */
    Sha head; /* The commit that jobs get as the source, and that gets the statuses. */
    Checkout checkout;
    const char *author;
    Reason reason;
    const char *asked_by; /* Who asked for the retest. */
    const char *source_repo;
    const char *source_branch;
    const char *target_repo;
    List *labels;
    List *job_labels; /* Those of `if_labels` that a maintainer has put on, as of now. */
    FileChoice jobs_file;
    List *support; /* Pair: alias and SHA. */
    List *changed; /* Paths */
    bool too_many_changes;
    int64_t read_at_s; /* Of the read that started it. */
    int64_t created_ms;
    int64_t active_ms; /* When it began, or last went on after its end. Its age counts from here. */
    bool has_priority;
    int64_t ended_ms; /* When every job had settled, optional ones too. */
    Verdict verdict;
    int64_t verdict_ms;
    bool verdict_told;
    bool optional_untold;     /* Optional jobs were still going when it was. */
    bool target_told;         /* That the target is broken. */
    const char *planned_for;  /* A digest of the settings that its jobs are known to match. */
    bool needs_no_jobs;       /* Path rules have deselected every one. */
    const char *cancelled_by; /* A login, or BY_AN_ADMIN. */
    const char *cancel_reason;
    Ending ending;
    int comment; /* The STARTED comment. */
    bool tells_inspection;
    int failure_comment;       /* The comment on a failure that came before the verdict, */
    const List *told_failures; /* the names of the jobs that it was posted with, */
    int shown_failures;        /* and how many it has since its last edit. */
    /* The digest of the configuration under which `changed` was found to need no SHA inspection. */
    const char *label_suffices_for;

    List *jobs; /* Job */
} Run;

static inline RunFor run_is_for(const Run *run)
{
    if (run->reason == REASON_QUEUE || run->reason == REASON_MERGE_GROUP)
        return RUN_FOR_QUEUE;
    bool is_bare = run->reason == REASON_NEW_TIP || run->reason == REASON_SUSPECT;
    return is_bare ? RUN_FOR_BRANCH : RUN_FOR_PULL;
}

/* Its last change's pull request, or 0. */
static inline int run_pull_number(const Run *run)
{
    const Change *change = list_last(run->checkout.changes);
    return change ? change->number : 0;
}

/* Who inspected that change, if anyone had to. */
static inline const char *run_inspector(const Run *run)
{
    const Change *change = list_last(run->checkout.changes);
    return change ? change->inspector : NULL;
}

static inline bool job_is_settled(const Job *job)
{
    return job->state != JOB_WAITING && job->state != JOB_QUEUED && job->state != JOB_RUNNING;
}

static inline bool job_blames_target(const Job *job)
{
    return job->blame == BLAME_TARGET || job->blame == BLAME_FIXED_TARGET;
}

/* Its newest build since it was last started afresh, or NULL. */
static inline Build *job_build(const Job *job)
{
    return (int)list_size(job->builds) > job->earlier_builds ? list_last(job->builds) : NULL;
}
