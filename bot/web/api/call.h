/* One request to the API, and the routes that answer it. Private to this folder. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "bot/report/views.h"
#include "bot/store/history.h"
#include "bot/web/site.h"

typedef struct {
    Pool *pool;
    Store *store;
    Health *health;
    const List *query;
    List *repos;
    View view;
    int page;
    Slice slice;
    /* From the path, where it has them, as is `view.repo`. */
    const Pull *pull;
    const Branch *branch;
    const Queue *queue;
    const MergeGroup *group;
    int subject;
    const RunTally *tally;
    const List *other_failures; /* OtherFailure, for the jobs of that run. */
} Call;

/* call.c. Those that read a parameter leave the result as it is if the parameter is absent. */
bool api_read_number(const char *name, const char *text, int most, int *number, GError **error);
bool call_number(const Call *call, const char *name, int most, int *number, GError **error);
/* `choice` gets the index among `names`, which end with NULL. A name of "" is not offered. */
bool call_choice(const Call *call, const char *name, const char *const *names, int *choice,
                 GError **error);
/* Sets `view.repo`. */
bool call_choose_repo(Call *call, const char *name, GError **error);
/* NULL if the repository was stored after this request began. */
const View *call_view_in(Call *call, int64_t repo_id);
/* The items of every repository, or of the one that the query names. NULL after an error. */
List *call_from_repos(Call *call, List *(*read)(Store *, Pool *, int64_t, GError **),
                      GError **error);
/* NULL with no error if there is no such run, which may have been pruned a moment ago. */
const RunTally *call_tally(Call *call, int64_t repo, int subject, int run, GError **error);

/* Returns NULL with no error to leave the item out. */
typedef json_t *(*Show)(Call *call, const void *item, GError **error);
/* `items` is NULL after an error. */
json_t *call_page(Call *call, const List *items, Show show, GError **error);
/* The page's part of a list that is in memory. */
List *call_slice(Call *call, const List *all);

typedef json_t *Answer(Call *call, GError **error);

/* pulls.c */
Answer api_repos, api_pulls, api_pull, api_history, api_branches, api_branch;
/* merges.c */
Answer api_merge_queues, api_merge_queue, api_departures, api_merge_groups, api_merge_group;
/* runs.c */
Answer api_runs, api_run, api_jobs, api_trends;
/* servers.c */
Answer api_health, api_servers, api_queue;
