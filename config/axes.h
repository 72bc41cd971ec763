/* The rows and rules of the matrix language, as typed. All of it lives in the reader's scratch. */
#pragma once

#include "config/reader.h"

enum {
    MAX_AXES = 64,
    MAX_AXIS_VALUE_BYTES = 255,
};

typedef struct {
    const char *name; /* In lower case. */
    Position at;
    List *values; /* Strings, each once; never empty. */
    GHashTable *has;
} Axis;

typedef struct {
    Position at;
    List *axes; /* Axis */
} Row;

typedef struct {
    const char *glob;
    const Row *derived; /* One value to an axis, which may use ${axis}. */
} Rule;

typedef struct {
    const char *source; /* The axis whose value chooses a rule. */
    List *rules;
} Derivation;

/* What a repository says about all its matrices. */
typedef struct {
    const Row *defaults;
    List *derivations;
    bool is_faulty;
} AxisRules;

ReadValue read_matrix;        /* List of Row */
ReadValue read_exclude;       /* List of Row */
ReadValue read_axis_defaults; /* AxisRules */
ReadValue read_derivations;   /* AxisRules */
ReadValue read_axis_names;    /* List of strings, which the configuration keeps */

/* NULL if the row does not name it. */
const Axis *row_axis(const Row *row, const char *name);

/* Reports text that cannot be a cell's value. `name` is that of its axis, or "runner". */
bool axis_check_value(Reader *reader, const char *name, const char *value, Position at);
