/* What is wrong with the parts of the running bot. Thread-safe. */
#pragma once

#include "base/pool.h"

typedef struct Health Health;

Health *health_new(void);
void health_free(Health *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Health, health_free)

/* For a new configuration, whose parts may be others. Leaves the whole "still starting", until a
 * part is expected. */
void health_forget(Health *health);

/* Notes, without a log line, that a part has yet to prove itself. */
void health_expect(Health *health, const char *part);

/* `problem` is NULL if the part works. Logs only a change, so a lasting fault is one line. */
void health_report(Health *health, const char *part, const char *problem);

/* For a part that is no longer this replica's concern. */
void health_drop(Health *health, const char *part);

/* Pair: each part that does not work, and why. */
List *health_problems(Health *health, Pool *pool);
