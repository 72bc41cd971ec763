/* The parent's side of a child: starting it, watching it and ending it. */
#pragma once

#include <stdatomic.h>

#include "base/pool.h"

typedef struct {
    const char *input;
    int stall_s;                /* Any output counts as progress. */
    const atomic_bool *give_up; /* May be NULL. */
    bool crashed;               /* Set if the child died of a fault of its own. */
} GitProcess;

/* All that the child wrote, once it has exited with 0. No child outlives the call. */
const char *git_process_run(Pool *pool, GitProcess *process, GError **error);
