/* What a queue and a merge group do alike: they stack members on a tip, and test the result.
 * Private to bot/policy. */
#pragma once

#include "bot/model/decision.h"

/* A GitTask's `heads` for these Candidates. */
List *stack_heads(Pool *pool, const List *members);

/* Whether the snapshot's layers are of just these heads, on whatever tip. */
bool stack_is_of(const Snapshot *snapshot, const List *heads);

/* Whether the task asks for just these heads. */
bool stack_is_asked(const GitTask *task, const List *heads);

/* When a task that is done may be asked again, after `repeats` that have brought nothing new. */
int64_t stack_repeat_ms(const GitTask *done, int repeats, const Config *config);

/* Gives the decision a new task, in place of any other. */
void stack_ask(Pool *pool, Decision *out, const Snapshot *snapshot, GitTask task, int64_t now_ms);

/* Makes `run` one of these Candidates: its changes, the labels that all of them have, and
 * the last one's author. */
void stack_fill_run(Pool *pool, Run *run, const List *members);

/* The labels that select jobs for any of them. */
List *stack_job_labels(Pool *pool, const List *members);
