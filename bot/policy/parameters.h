/* The values that a run gives to Jenkins. Private to bot/policy. */
#pragma once

#include "bot/policy/run.h"
#include "config/config.h"

typedef struct {
    Pool *pool;
    List *pairs;
    List *unsafe;   /* Names of those whose value must not reach a shell. */
    List *carriers; /* Names of those that carry the head. */
} Offer;

/* The repository's parameter set. */
Offer parameters_offered(Pool *pool, const Config *config, const RepoConfig *repo, const Run *run);
