/* Work for the git executor. */
#pragma once

#include <stdint.h>

#include "base/pool.h"
#include "base/sha.h"
#include "bot/model/jobs_file.h"
#include "bot/model/subject.h"

/* What the latest try of a GitTask came to. */
typedef enum {
    FETCH_UNTRIED,
    FETCH_FAILED, /* With `error`. It is tried again. */
    FETCH_MERGED,
    FETCH_CONFLICT,
    FETCH_UNRELATED, /* The two commits share no history, as `error` says. */
} FetchOutcome;

/* A fetch of a branch's tip, and a merge of `head` with it. A subject has one at most. */
typedef struct {
    int64_t repo;
    int subject;
    int64_t serial; /* Tells a late outcome of a replaced task from this one's. */
    Sha head;       /* Unset: there is nothing to merge. */
    const char *branch;
    int64_t due_at; /* 0 once done. */

    FetchOutcome outcome;
    int tries; /* How many in a row have come to that. */
    const char *error;
    int64_t finished_ms;
    Sha target;
    Sha merged;
    Sha tree;
    List *conflicts;
    List *changed;
    bool too_many_changes;
    FileChoice jobs_file;
    const char *own_file_problems; /* If `head` changes the jobs file: its problems, one a line. */

    /* A queue or a merge group asks for a stack instead, and gets Layers. */
    List *heads;       /* Pair: the number and head of each pull request, in order. */
    bool squashes;     /* A layer forgets its head's history, as the target will. */
    List *to_push;     /* The merges that are to have a branch. */
    bool has_branches; /* So some may have to be pushed, or deleted. With no `branch`, that is all.
                        */
} GitTask;

/* One step of a stack: the tip itself, or a head merged onto the last layer with no conflicts. */
typedef struct {
    int64_t repo;
    int subject;
    int place;  /* From 0, which is the tip. */
    int number; /* Of the pull request. */
    Sha head;
    Sha merged; /* Unset if it cannot be merged, */
    Sha tree;
    List *conflicts; /* because of these, or for sharing no history. */
    bool is_pushed;
    int64_t asked_ms;     /* The tip was read after this. */
    FileChoice jobs_file; /* Only of the tip. */
} Layer;

/* The branch pull-request/N, which the git executor keeps at `wanted`. Only a head that has passed
 * the gate is ever wanted. */
typedef struct {
    int64_t repo;
    int number;
    int64_t serial;
    Sha wanted;      /* Unset: the branch is to go. */
    int64_t since_s; /* What the push starts is no older than this, by GitHub's clock. */
    int64_t due_at;  /* 0 once done. */

    int failures;
    const char *error; /* With no `due_at`: the push was rejected. */
    int64_t pushed_ms;
} PushTask;

static inline bool push_is_at(const PushTask *push, const Sha *head)
{
    return push && push->pushed_ms && sha_equal(&push->wanted, head);
}

static inline bool push_was_rejected(const PushTask *push)
{
    return push && !push->due_at && !push->pushed_ms;
}

static inline const char *push_branch_name(Pool *pool, int number)
{
    return pool_printf(pool, "pull-request/%d", number);
}

/* A build's own branch. The store has this from before the push until after the deletion, so that
 * no crash leaves a branch behind. */
typedef struct {
    int64_t repo;
    const char *name;
    Sha merged; /* What it is to be at. The next three are the run's too, to make that again. */
    Sha head;
    Sha target;
    Sha tree;
    bool is_wanted; /* Otherwise it is to go. */
    int64_t due_at; /* 0 once it is pushed, or rejected. */

    int failures;
    const char *error; /* Of the last try. With no `due_at`: the push was rejected. */
} BuildBranch;

#define BUILD_BRANCH_PREFIX "autotester/build/"

/* A merge's SHA follows this in the name of its branch. */
static inline const char *queue_branch_prefix(Pool *pool, int subject)
{
    return pool_printf(pool, "autotester/queue-%d/", FIRST_QUEUE_ID - subject + 1);
}
