/* A job as the file has it, and the steps that turn it into the cells that a run uses. */
#pragma once

#include "config/axes.h"
#include "config/config.h"

typedef struct {
    JobConfig job; /* First, so that a list of Family is also one of JobConfig. */
    List *matrix;  /* Row; NULL if it has none. */
    List *exclude; /* Row */
    bool dispatch; /* As typed; `job.kind` says the same. */
    List *cells;   /* JobConfig: one if it has no matrix, none if it is faulty. */
} Family;

/* Gives each Family its cells, with `needs` still naming families. */
void matrix_expand(Reader *reader, const RepoConfig *repo, const AxisRules *rules,
                   const List *families);

/* The family's job for these axes (Pair), which it keeps; or NULL, after a report. */
JobConfig *cell_make(Reader *reader, const Family *family, const char *name, List *axes);

/* `text` with each ${axis} of `values` (Pair) filled in, in the reader's scratch; or NULL, after a
 * report about `what`. */
const char *cell_fill(Reader *reader, const char *what, const char *text, const List *values,
                      Position at);

/* Rewrites each cell's `needs` to the names of cells of the `known` families. */
void cell_needs_resolve(Reader *reader, const List *families, const List *known);

/* Rewrites the `needs` of each JobConfig to the exact names of jobs, each once, and reports those
 * that could never be met. */
void needs_settle(Reader *reader, const List *jobs);
