/* The values that a run gives to Jenkins. Private to bot/policy. */
#pragma once

#include "bot/policy/run.h"
#include "config/config.h"

/* Pair: the repository's parameter set. Adds the names of unsafe ones to `unsafe`. */
List *parameters_offered(Pool *pool, const Config *config, const RepoConfig *repo, const Run *run,
                         List *unsafe);
