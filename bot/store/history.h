/* Reading the store for the dashboard. Nothing here writes, and no transaction is long, so a large
 * answer may mix two moments. Each call returns NULL with ERROR_LOCAL, or with ERROR_NOT_FOUND
 * where it says so. */
#pragma once

#include "bot/model/overview.h"
#include "bot/store/store.h"

/* Which part of a list to read. The call sets `total`. */
typedef struct {
    int64_t skip;
    int limit;
    int64_t total;
} Slice;

typedef enum {
    PULLS_OPEN,
    PULLS_CLOSED,
    PULLS_ALL,
} PullFilter;

typedef enum {
    PULLS_LAST_UPDATED,
    PULLS_LONGEST_WAITING,
} PullOrder;

typedef struct {
    int64_t repo; /* 0: every one. */
    PullFilter filter;
    const List *words; /* Each must be in its title, its author or its number. */
    Awaits awaits;     /* AWAITS_NOTHING: whatever it is. */
    PullOrder order;
    int64_t counts[AWAITS_COUNT]; /* Set by the call, without regard to `awaits`. */
} PullSearch;

/* Pull */
List *history_pulls(Store *store, Pool *pool, PullSearch *search, Slice *slice, GError **error);

/* Or ERROR_NOT_FOUND. */
const Pull *history_pull(Store *store, Pool *pool, int64_t repo, int number, GError **error);

/* BranchResult: those that are broken, or once were. */
List *history_branch_results(Store *store, Pool *pool, const Branch *branch, GError **error);

/* Status: what the pull request wants GitHub to show. */
List *history_statuses(Store *store, Pool *pool, const Pull *pull, GError **error);

/* CommandRecord, newest first. */
List *history_command_records(Store *store, Pool *pool, const Pull *pull, Slice *slice,
                              GError **error);

/* Run, newest first and without jobs. `number` is a subject's id, or 0 for every pull request. */
List *history_runs(Store *store, Pool *pool, int64_t repo, int number, Slice *slice,
                   GError **error);

/* The same for the runs of branches, queues and merge groups that began at `since_ms` or later. */
List *history_other_runs(Store *store, Pool *pool, int64_t repo, int64_t since_ms, Slice *slice,
                         GError **error);

/* Forecast: those that the run's status goes by. */
List *history_forecasts(Store *store, Pool *pool, const Run *run, GError **error);

/* Departure, newest first. */
List *history_departures(Store *store, Pool *pool, const Queue *queue, Slice *slice,
                         GError **error);

/* SearchStep, oldest first, of the runs that the queue still has a use for. */
List *history_search(Store *store, Pool *pool, const Queue *queue, const char *job, GError **error);

/* Or ERROR_NOT_FOUND. */
const RunTally *history_tally(Store *store, Pool *pool, int64_t repo, int number, int run,
                              GError **error);

/* Fields that a level leaves out are zero or NULL. */
typedef enum {
    DETAIL_RESULTS, /* Names, states and times. */
    DETAIL_AXES,    /* Also what a breakdown and advice need. */
    DETAIL_ALL,     /* All but parameters and the executors' bookkeeping. */
} Detail;

/* Job with their builds, in the run's order. */
List *history_jobs(Store *store, Pool *pool, const Run *run, Detail detail, Slice *slice,
                   GError **error);

/* ServerTally, of those that have unfinished builds. */
List *history_servers(Store *store, Pool *pool, GError **error);
