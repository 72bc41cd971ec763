/* One decision about a queue in the making. Private to this folder. */
#pragma once

#include "base/text.h"
#include "bot/policy/decision.h"
#include "bot/policy/queue/decide.h"
#include "bot/policy/queue/planner.h"
#include "bot/policy/queue/stack.h"
#include "bot/policy/run/decide.h"

/* One of the planner's prefixes. */
typedef struct {
    const Layer *layer;
    QueueEntry *entry; /* Its last; NULL for the bare tip. */
} Prefix;

typedef struct {
    Pool *pool;
    const Snapshot *in;
    Decision *out;
    Queue *queue; /* &out->queue */
    RunContext context;
    const Layer *tip; /* Of the last stack; NULL if there is none. */
    int batch;
    int depth;
    List *stacked;  /* QueueEntry: those that the stack is to have. */
    List *prefixes; /* Prefix, by number. Only while the stack is current. */
    List *to_push;  /* Merges that are wanted for new runs. */
    bool wants_fetch;
} QueueEvaluation;

/* entries.c */

/* Makes `out->entries` of the members, in the order of landing, and chooses `stacked`. */
void entries_line_up(QueueEvaluation *eval);
/* Makes `prefixes` of a current stack. Returns false if that has ejected one. */
bool entries_meet_stack(QueueEvaluation *eval);
/* Gives each stacked one the state that the plan puts it in. */
void entries_follow_plan(QueueEvaluation *eval, const QueuePlan *plan, const char *failing_job);
void entries_eject(QueueEvaluation *eval, QueueEntry *entry, EntryState state);

/* batches.c: the queue's runs, one for each tree. */

/* Ends those that hold a pull request which has left without landing. Returns whether one has
 * that was to land. */
bool batches_drop_departed(QueueEvaluation *eval);
/* Ends those whose tree is no prefix. */
void batches_drop_outdated(QueueEvaluation *eval);
/* Takes in the builds that have ended. */
void batches_advance(QueueEvaluation *eval);
Run *batches_find(const QueueEvaluation *eval, int prefix);
/* Whether a build has failed on a tree that has this pull request. */
bool batches_have_failed_with(const QueueEvaluation *eval, int number);
/* Has these jobs built on the prefix, and stops its other builds. */
void batches_want(QueueEvaluation *eval, int prefix, const List *names);

/* board.c */

/* Sets `jobs` to the JobConfig of each of the board's jobs. */
Board board_of(QueueEvaluation *eval, List **jobs);
