/* What a back end has learnt about a build, and what the rules make of it. */
#pragma once

#include "bot/model/build.h"
#include "bot/model/git_task.h"

typedef enum {
    SEEN_UNASKED,   /* The build has yet to start, and the server was not asked. */
    SEEN_NO_ANSWER, /* The server, or the job, cannot be read for now. A write was not applied. */
    SEEN_ERROR,     /* The server has refused the build, or dropped it, for `cause`. */
    SEEN_READY,     /* Its job can take it now. */
    SEEN_BUSY,      /* Its job is busy with something else, or with what may turn out to be it. */

    SEEN_ACCEPTED,   /* The reply to a trigger. */
    SEEN_REPLY_LOST, /* The trigger may or may not have arrived. */
    SEEN_STOP_HEARD, /* The reply to a stop. Only a poll shows whether it worked. */

    SEEN_ABSENT, /* The server answers, and shows no trace of it. */
    SEEN_QUEUED,
    SEEN_RUNNING,
    SEEN_ENDED,
    SEEN_NOT_OURS, /* Whatever runs now, or comes later, is not for this build to follow or stop. */
} Sight;

/* Whether further requests could add to an observation: a log, or older builds to search. */
typedef enum {
    MORE_NONE,
    MORE_UNREAD,
    MORE_DELAYED, /* They were made, and this poll did not get to the end of them. */
} More;

/* How a build went, or has gone so far. */
typedef struct {
    Verdict verdict;        /* What the result means by itself. VERDICT_CANCELLED: aborted. */
    const char *result;     /* The server's own word. */
    const char *aborted_by; /* Unset unless a person stopped it. */
    bool timed_out;         /* By a `timeout` step, whose time may have gone in waiting. */
    bool plugin_timed_out;  /* By the build-timeout plugin, whose time starts on an agent. */
    bool awaited_agent;     /* It, or a part of it, had none at the end. */
    bool part_failed;       /* A `parallel` branch, a cell or a test did, of its own accord. */
} BuildOutcome;

/* How long things take on one server. */
typedef struct {
    int64_t poll_ms;
    int64_t absent_ms; /* A build must be absent for this long to count as gone. */
    int64_t start_ms;  /* A push gets this long to start a build, before the bot triggers one. */
    int64_t late_ms;   /* A push can still start one this long after it was cancelled. */
    int64_t stop_ms;   /* A build gets this long to stop, before it is asked more firmly. */
    int most_stops;    /* After this many it is left running. 0: never, since it holds a slot. */
    int64_t
        diagnose_ms; /* Until this long after its end, reading its diagnostics is tried again. */
} Pace;

typedef struct {
    Sight sight;
    More more;
    Wait wait;       /* What it waits for, if anything. */
    const char *why; /* As in the Build, */
    bool is_stuck;   /* and so is this. */
    Cause cause;     /* If set, the error to give, should the build end here. */
    const char *detail;
    bool is_paused; /* The server holds everything back, so the time counts against no limit. */

    /* SEEN_ABSENT */
    bool is_forgotten; /* The server has restarted since it accepted the trigger. */
    bool is_doubtful;  /* A build has begun that does not show yet whose it is. */
    bool is_repeat;    /* The push has already started an earlier build, and will start no other. */
    bool needs_scan;   /* The server does not know the branch. */
    const List
        *trigger_handle; /* Also SEEN_READY. If set, a trigger can be sent, to be known so. */

    /* SEEN_QUEUED, SEEN_RUNNING and SEEN_ENDED */
    int64_t number;
    bool has_steps;
    int64_t started_ms;    /* By the server's clock. */
    int64_t server_now_ms; /* The same; 0 if unknown. */
    int64_t duration_ms;
    bool is_provisional; /* Too little to judge or stop it by: the next poll will tell more. */
    BuildOutcome outcome;

    /* Doubles. */
    bool may_get_double;  /* Something has happened that can make one. */
    bool may_hide_double; /* The search for one has not reached its end. */
    const List *doubles;  /* As the back end names them. */

    /* Added by the executor. */
    Pace pace;
    int64_t gap_ms;     /* Since the previous poll. */
    bool is_first_poll; /* Since the bot started. */
    bool is_covered_by_pause;
    const PushTask *push;
    const BuildBranch *branch; /* While the build waits for its push. */
} Observation;

typedef enum {
    ACTION_NONE,
    ACTION_EXAMINE, /* Read what is MORE_UNREAD, and decide again. Nothing is stored. */
    ACTION_TRIGGER, /* Only if the intent could be stored. */
    ACTION_SCAN,
    ACTION_STOP,
} ActionKind;

/* The build as it is to be stored, and what to do once it has been. */
typedef struct {
    Build build;
    ActionKind kind;
    bool stops_doubles;
    const char *note; /* For the log, or NULL. */
} BuildAction;

/* What a build that needs a push has to go by. */
typedef struct {
    const PushTask *push;      /* May be NULL. */
    const List *twins;         /* Build: the pull request's other builds of this job and head. */
    const BuildBranch *branch; /* In place of those two, for a build with its own branch. */
} PushFacts;
