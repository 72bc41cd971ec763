/* The problems found in one file. They are collected, so that all can be mended in one go. */
#pragma once

#include "base/pool.h"

/* Both count from 1. */
typedef struct {
    int line;
    int column;
} Position;

typedef struct Problems Problems;

Problems *problems_new(Pool *pool, const char *path);

/* The text says what is wrong and what to do. It may hold names from the file but no other value,
 * which could be a misplaced secret. Returns false, for `return problem_at(...)`. */
bool problem_at(Problems *problems, Position at, const char *format, ...) G_GNUC_PRINTF(3, 4);

guint problems_count(const Problems *problems);

/* True if there are none. Otherwise `error` lists them in file order. */
bool problems_check(Problems *problems, GError **error);
