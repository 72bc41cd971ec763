/* The two texts of /readyz. Pure. `problems` is from health_problems, and is not empty. */
#pragma once

#include "base/pool.h"

/* A line for each part, with its name and the cause. */
const char *readiness_in_full(Pool *pool, const List *problems);

/* For anyone: a line for each kind of part, with a count. It repeats no name and no cause. */
const char *readiness_in_public(Pool *pool, const List *problems);

/* What it means for people that this part does not work. NULL if there is nothing to add. */
const char *readiness_effect(const char *part);
