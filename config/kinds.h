/* The kinds of job, and what sets each apart. Others ask about these traits, not for a kind. */
#pragma once

#include <stdbool.h>

/* The store keeps these values: add new ones at the end. */
typedef enum {
    KIND_JENKINS,
    KIND_WORKFLOW,
    KIND_MULTIBRANCH,
    KIND_DISPATCH, /* A workflow with `dispatch: true`. */
} JobKind;

typedef struct {
    const char *key; /* That names such a job in the configuration. */
    /* Pointing the branch pull-request/N at the head starts it. So it tests the head and not the
     * merge, is sent no parameters, and cannot be kept waiting for a slot. */
    bool starts_by_push;
    bool on_jenkins; /* Otherwise on GitHub Actions. */
    /* Each build is started on a branch of its own, which is at the run's merge. Its server knows
     * it by that branch, so it is triggered only once, and is never taken for another. */
    bool has_own_branch;
} KindTraits;

static inline const KindTraits *kind_traits(JobKind kind)
{
    static const KindTraits kinds[] = {
        [KIND_JENKINS] = { "job", .on_jenkins = true },
        [KIND_WORKFLOW] = { "workflow", .starts_by_push = true },
        [KIND_MULTIBRANCH] = { "multibranch", .starts_by_push = true, .on_jenkins = true },
        [KIND_DISPATCH] = { "workflow", .has_own_branch = true },
    };
    return &kinds[kind];
}
