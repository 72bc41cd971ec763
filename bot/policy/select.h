/* Private to bot/policy. */
#pragma once

#include "bot/policy/run.h"
#include "config/config.h"

typedef struct {
    GHashTable *selected; /* Sets of job names. */
    GHashTable *required;
    bool needs_no_jobs; /* The branch has jobs, but path rules deselect them all. */
} Selection;

Selection select_jobs(Pool *pool, const RepoConfig *repo, const Run *run, const List *requested);

/* The set of these job names, and of all that those jobs need. */
GHashTable *select_with_needs(Pool *pool, const RepoConfig *repo, const List *names);
