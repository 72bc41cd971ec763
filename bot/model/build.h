/* A build is one try of a job.
 * The store keeps the values of every enum in bot/model: add new ones at the end. */
#pragma once

#include <stdint.h>

#include "base/pool.h"
#include "base/sha.h"
#include "config/config.h"

typedef enum {
    VERDICT_NONE,
    VERDICT_PASSED,
    VERDICT_FAILED, /* About the change. */
    VERDICT_ERROR,  /* About the infrastructure or the configuration. */
    VERDICT_CANCELLED,
} Verdict;

/* Why a build did not pass. `detail` holds what the comment beside each names. */
typedef enum {
    CAUSE_NONE,
    CAUSE_RESULT, /* the server's result */
    CAUSE_TIMEOUT,
    CAUSE_QUEUE_TIMEOUT,
    CAUSE_LOST,
    CAUSE_ABORTED,       /* who, if known */
    CAUSE_NOT_QUEUED,    /* Jenkins's answer */
    CAUSE_NO_ACCESS,     /* Jenkins's answer */
    CAUSE_JOB_DISABLED,  /* Only in old builds: one that meets this now waits. */
    CAUSE_HEAD_NOT_SENT, /* the parameter to declare */
    CAUSE_UNDECLARED,    /* the parameter */
    CAUSE_UNSAFE_VALUE,  /* the parameter */
    CAUSE_BAD_VALUE,     /* the parameter */
    CAUSE_SAME_REQUEST,  /* the other job */
    CAUSE_NO_SERVER,
    CAUSE_PUSH_REJECTED,   /* git's answer */
    CAUSE_NEVER_STARTED,   /* The branch was pushed, and nothing ran for it. */
    CAUSE_NO_RERUN,        /* GitHub's answer */
    CAUSE_NO_AGENT,        /* It ended while waiting for one. Jenkins's result */
    CAUSE_ABORTED_WAITING, /* The same, by a person: who */
    CAUSE_NO_REVISION,     /* It ended before it looked up its commit. Jenkins's result */
    CAUSE_OWN_TIMEOUT,     /* A time limit that is set in the Jenkins job. */
    CAUSE_PART_FAILED,     /* A branch or a cell failed, and the rest did not finish. */
    CAUSE_MACHINE,         /* Its `fault` says how. The server's result */
    CAUSE_NO_WORKFLOW,     /* GitHub's answer */
    CAUSE_NOT_DISPATCHED,  /* GitHub's answer */
    CAUSE_NO_BRANCH,       /* GitHub does not know the build's own branch. Its answer */
    CAUSE_BRANCH_MOVED,    /* That branch was at another commit. The commit */
} Cause;

/* Whose fault a failure is, going by the build's log. */
typedef enum {
    FAULT_UNKNOWN,
    FAULT_CHANGE,
    FAULT_TIMEOUT,
    FAULT_AGENT_LOST,
    FAULT_SHELL_DIED,
    FAULT_FETCH,
    FAULT_DISK_FULL,
    FAULT_CONFIGURED, /* A line matches `report.infrastructure`. */
} Fault;

static inline bool fault_is_of_machine(Fault fault)
{
    return fault != FAULT_UNKNOWN && fault != FAULT_CHANGE && fault != FAULT_TIMEOUT;
}

/* These make tools and tests fail. After the others, no tool runs. */
static inline bool fault_breaks_tools(Fault fault)
{
    return fault == FAULT_DISK_FULL || fault == FAULT_CONFIGURED;
}

/* An error that a log places in a source file. */
typedef struct {
    const char *path; /* As the log has it, so perhaps absolute on the build's machine. */
    int line;
    const char *message;
} Location;

typedef enum {
    BUILD_WANTED,
    BUILD_POSTING, /* The trigger may or may not have arrived. */
    BUILD_QUEUED,
    BUILD_RUNNING,
    BUILD_DONE,
} BuildState;

typedef enum {
    WISH_GO,
    WISH_STOP,
    WISH_HOLD, /* Do not start it yet; if it has started, let it run. */
} Wish;

typedef enum {
    WAIT_NONE,
    WAIT_SLOT,     /* In its server's line. */
    WAIT_SERVER,   /* Jenkins cannot be reached, or is about to restart. */
    WAIT_QUEUE,    /* In Jenkins's queue; or before it, see build_waits_for_its_job. */
    WAIT_AGENT,    /* A Pipeline that has started, or a stuck item, with no agent. */
    WAIT_BRANCH,   /* For its branch to be pushed, or for that to start something. */
    WAIT_DISABLED, /* For its job to be enabled in Jenkins. */
} Wait;

/* A compiler cache's figures. A bare percentage cannot be added to anything. */
typedef struct {
    bool counted;
    int64_t hits;
    int64_t requests;
    const char *percentage; /* As printed, where there were no counters. */
} CacheStats;

/* A part of a build: a workflow's inner job, or a Pipeline's stage. */
typedef struct {
    const char *name;
    Verdict verdict;    /* VERDICT_NONE: it was skipped, or is under way. */
    const char *result; /* The server's own word. */
    int64_t duration_ms;
    const char *url;
    CacheStats cache;
} Step;

/* The store finds what has changed by comparing fields, so a list is replaced and never edited. */
typedef struct Build {
    int64_t repo;
    int subject;
    int run;
    int job;
    int attempt; /* From 1. */

    /* Written by the subject's worker. */
    const char *name; /* Its job's, as are the next two. */
    const char *family;
    const char *runner;
    bool failed_last; /* Its job failed the last time, for this subject. */
    bool fails_fast;  /* Its failure would cancel the rest of its run. */
    JobKind kind;
    const char *server;
    /* The Jenkins job or the workflow. After the push, a multibranch project's child. */
    const char *path;
    Sha head;
    Sha merged;       /* The run's. Unset in a build from before database format 5. */
    const char *base; /* The run's, to name it by. */
    int64_t queue_timeout_ms;
    int64_t timeout_ms;
    int64_t wanted_ms; /* Not to start before this. */
    int log_lines;     /* How much of its log to keep if it fails. */
    bool cache_stats;  /* Whether to look for them. */
    bool repeats_all;  /* A workflow that is run again repeats its passed jobs too. */
    Wish wish;

    /* Written by the server's executor. A verdict can come before BUILD_DONE: a build that is over
     * its time has failed, however long it takes to stop. */
    BuildState state;
    Verdict verdict;
    Cause cause;
    const char *detail;
    Wait wait;
    const char *why; /* The server's own words for the wait. They may name its machines. */
    bool is_stuck;   /* By the server, no agent is coming: all that could run it are offline. */
    int posts;       /* How often it has been triggered. */
    int64_t build_number; /* As the server shows it to people. */
    bool has_steps;       /* It is a Pipeline or a workflow run. */
    int64_t posted_ms;
    int64_t started_ms;
    int64_t ended_ms;
    int64_t duration_ms;   /* By the server. */
    int64_t agent_wait_ms; /* The part of it spent waiting for agents. */
    int64_t paused_ms; /* Outages and pauses since it was posted or, once started, since then. */
    int64_t absent_since_ms; /* Unless 0, every poll since then has shown no trace of it. */
    int64_t stopped_ms;      /* When the server was last asked to stop it, */
    int stops;               /* and how often. */
    /* Unless 0, something may still turn up that has to be stopped: a double, or a late start. It
     * is watched for while the build lives, and then until this time. */
    int64_t watch_until_ms;
    bool has_diagnostics; /* Its verdict calls for some, which the explainer is to read. */

    /* The request, for a job that takes parameters. */
    const char *marker;
    const List *sent;     /* Pair, with BUILD_BLANKED for the value of a password. */
    const List *defaults; /* Pair: the job's other parameters, as the server will fill them in. */

    /* For a kind with a branch of its own, which is named after `marker`. */
    bool has_asked_for_branch;
    int64_t branch_pushed_ms; /* When the executor saw it pushed. */

    /* Pair: how its back end finds it again. Nothing else reads this. */
    const List *handle;

    /* Written by the server's explainer. */
    bool explained;
    int failed_test_count;
    List *failed_tests;   /* Pair: name and message, of the first few. */
    const char *excerpt;  /* Lines of its log. */
    bool excerpt_is_tail; /* No error was recognised in the log. */
    Fault fault;
    List *locations; /* Location; kept only with `log_lines`. */
    CacheStats cache;
    List *steps;     /* Step */
    List *artifacts; /* Pair: name and URL. */

    const struct Build *stored; /* Not stored: for its executor, a copy of what the store has. */
    List *form;                 /* Not stored: `sent` with its passwords, for the trigger alone. */
} Build;

static inline bool build_is_settled(const Build *build)
{
    return build->verdict != VERDICT_NONE || build->wish == WISH_STOP;
}

static inline bool build_is_unexplained(const Build *build)
{
    return build->has_diagnostics && !build->explained;
}
