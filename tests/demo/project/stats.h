#pragma once

#include <stddef.h>

/* `count` is at least 1. */
double stats_mean(const double *values, size_t count);
