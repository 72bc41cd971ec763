/* Shared by the files of `autotester status`. The text is printed from the JSON, so the two cannot
 * disagree. */
#pragma once

#include "base/json.h"
#include "base/text.h"
#include "bot/cli/cli.h"
#include "bot/policy/run/forecast.h"
#include "bot/store/store.h"

typedef struct {
    Pool *pool;
    const Config *config;
    Store *store;
    const RepoConfig *repo; /* NULL: all. */
    int number;             /* 0: all that are open. */

    const List *repos;     /* Repo */
    GHashTable *lines;     /* By RunId: a List of the run's LineBuild, after a forecast. */
    GHashTable *forecasts; /* By RunId: a List of the run's Forecast. */
    json_t *status;
} Query;

/* status_problems.c: `serving`, `replicas`, `problems`, `pauses` and `commands`. */
bool status_add_problems(const Query *query, GError **error);

/* status_servers.c: `servers`. Fills in `lines` and `forecasts`. */
bool status_add_servers(const Query *query, GError **error);

/* status_text.c */
void status_print(const json_t *status, bool with_jobs);

/* JSON's null for 0. */
static inline json_t *status_number(int64_t number)
{
    return number ? json_integer(number) : json_null();
}
