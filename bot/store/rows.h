/* Moves structs in and out of tables whose columns are named after their fields. Private to
 * bot/store. */
#pragma once

#include <stddef.h>

#include "base/json.h"
#include "base/sha.h"
#include "bot/store/db.h"

typedef enum {
    COLUMN_INT,
    COLUMN_INT64,
    COLUMN_BOOL,
    COLUMN_TEXT,
    COLUMN_SHA,
    COLUMN_STRINGS,   /* A List of strings, as a JSON array. */
    COLUMN_PAIRS,     /* A List of Pair, as a JSON object. */
    COLUMN_STEPS,     /* A List of Step, as a JSON array of objects. */
    COLUMN_LOCATIONS, /* The same for a List of Location. */
} ColumnType;

/* Two threads can share a row because each updates only its own columns. */
typedef enum {
    OWNER_KEY,
    OWNER_NOBODY, /* Written once, with the row. */
    OWNER_WORKER,
    OWNER_EXECUTOR,
    OWNER_EXPLAINER,
    OWNER_COUNT,
} Owner;

typedef struct {
    const char *name;
    ColumnType type;
    size_t offset;
    Owner owner;
} Column;

typedef struct {
    char *select;
    char *put[OWNER_COUNT];
    char *update[OWNER_COUNT];
} Statements;

typedef struct {
    const char *name;
    size_t row_size;
    const Column *columns;
    size_t count;
    Statements *statements;
} Table;

/* statements.c. The arguments are the columns, in the table's order; of an update, only the key's
 * and the owner's. */
const char *statement_select(const Table *table);
const char *statement_put(const Table *table, Owner owner);
const char *statement_update(const Table *table, Owner owner);
/* The same for several rows, whose arguments follow one another. */
const char *statement_put_many(Pool *pool, const Table *table, Owner owner, guint rows);
const char *statement_update_many(Pool *pool, const Table *table, Owner owner, guint rows);

/* For reading only its key and the columns in `names`, each of which stands between spaces. */
const Table *table_narrow(Pool *pool, const Table *table, const char *names);

/* The rows that `clauses` ("WHERE ... ORDER BY ...") selects. Empty after an error. */
List *rows_select(Db *db, Pool *pool, const Table *table, const char *clauses, Values arguments);

/* The first of them, or NULL. */
void *rows_find(Db *db, Pool *pool, const Table *table, const char *clauses, Values arguments);

/* rows_select, with "..." in `clauses` as in db_query_among. */
List *rows_select_among(Db *db, Pool *pool, const Table *table, const char *clauses,
                        Values arguments, Among among);

/* Inserts the row or, if it exists, updates the owner's columns. */
void rows_put(Db *db, const Table *table, const void *row, Owner owner);

/* Updates the owner's columns, if the row exists. */
void rows_update(Db *db, const Table *table, const void *row, Owner owner);

/* The same two for rows with different keys, in few round trips. Whatever grows with the number of
 * jobs is written with these, since every replica waits meanwhile. */
void rows_put_all(Db *db, const Table *table, const List *rows, Owner owner);
void rows_update_all(Db *db, const Table *table, const List *rows, Owner owner);

/* Whether two structs differ in the key or in one of the owner's columns. `b` may be NULL. */
bool rows_differ(const Table *table, const void *a, const void *b, Owner owner);

extern const Table repos_table, subjects_table, changes_table, pulls_table, command_records_table,
    git_tasks_table, pushes_table, runs_table, jobs_table, builds_table, statuses_table,
    outbox_table, paces_table, replicas_table, leases_table, tested_branches_table,
    branch_results_table, job_times_table, forecasts_table, controls_table, control_tasks_table,
    health_reports_table, queues_table, queue_entries_table, merge_groups_table, layers_table,
    check_runs_table, presses_table, departures_table, jobs_files_table, build_branches_table;
