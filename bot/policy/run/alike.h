/* Whether builds have failed in the same way. Each key is equal for those that have, and NULL for a
 * build that shows nothing of the kind. */
#pragma once

#include "bot/model/snapshot.h"

const char *alike_tests_key(Pool *pool, const Build *build);
const char *alike_log_key(Pool *pool, const Build *build);

/* Whether another pull request's failure is also this job's. Without names of tests on both sides,
 * only the job can be compared. */
bool alike_other_failure(const Job *job, const OtherFailure *other);

/* By its tests if it names any, else by its log. */
static inline const char *alike_key(Pool *pool, const Build *build)
{
    return alike_tests_key(pool, build) ?: alike_log_key(pool, build);
}
