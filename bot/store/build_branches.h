/* The branches that builds have to themselves. store_builds_save asks for their pushes and
 * deletions. */
#pragma once

#include "bot/store/store.h"

/* BuildBranch: all that are not yet as wanted, the earliest first. */
List *store_build_branches_due(Store *store, Pool *pool, GError **error);

/* The same for one repository, and only those whose time has come. It comes before a push, and so
 * fails if the thread's role has passed on. */
List *store_build_branches_take(Store *store, Pool *pool, int64_t repo, GError **error);

/* Saves the outcome of one push for each BuildBranch, unless it has stopped being wanted since. */
bool store_build_branches_finish(Store *store, const List *branches, GError **error);

/* Sets `facts->branch`. */
bool store_build_branch_facts(Store *store, Pool *pool, const Build *build, PushFacts *facts,
                              GError **error);
