/* From a path and a query to the function that answers them. */
#include "base/clock.h"
#include "bot/backends/backend.h"
#include "bot/store/controls.h"
#include "bot/store/queues.h"
#include "bot/web/api/api.h"
#include "bot/web/api/call.h"

enum {
    USUAL_PAGE = 50,
    LARGEST_PAGE = 500,
};

typedef struct {
    const char *path; /* A regular expression. */
    Answer *get;
    const char *parameters[8];
} Route;

#define REPO "repos/(?<repo>[^/]+/[^/]+)"
#define PULL REPO "/pulls/(?<number>[^/]+)"
#define BRANCH REPO "/branches/(?<branch>.+?)"
#define QUEUE REPO "/merge-queues/(?<queue>.+?)"
#define GROUP REPO "/merge-groups/(?<group>[^/]+)"
#define RUN "/runs/(?<run>[^/]+)"
#define PAGED "page", "per_page"

static const Route routes[] = {
    { "health", api_health },
    { "repos", api_repos, { PAGED } },
    { "pulls", api_pulls, { PAGED, "repo", "state", "waits_for", "sort", "q" } },
    { "branches", api_branches, { PAGED, "repo" } },
    { "merge-queues", api_merge_queues, { PAGED, "repo" } },
    { "merge-groups", api_merge_groups, { PAGED, "repo" } },
    { "servers", api_servers, { PAGED } },
    { "queue", api_queue, { PAGED, "server" } },
    { REPO "/jobs", api_trends, { PAGED, "runs" } },
    { PULL, api_pull },
    { PULL "/history", api_history, { PAGED } },
    { PULL "/runs", api_runs, { PAGED } },
    { PULL RUN, api_run },
    { PULL RUN "/jobs", api_jobs, { PAGED } },
    { GROUP, api_merge_group },
    { GROUP "/runs", api_runs, { PAGED } },
    { GROUP RUN, api_run },
    { GROUP RUN "/jobs", api_jobs, { PAGED } },
    /* A branch's name can hold slashes, so the longer routes come first. */
    { BRANCH RUN "/jobs", api_jobs, { PAGED } },
    { BRANCH RUN, api_run },
    { BRANCH "/runs", api_runs, { PAGED } },
    { BRANCH, api_branch },
    { QUEUE RUN "/jobs", api_jobs, { PAGED } },
    { QUEUE RUN, api_run },
    { QUEUE "/runs", api_runs, { PAGED } },
    { QUEUE "/departures", api_departures, { PAGED } },
    { QUEUE, api_merge_queue },
};

static bool read_query(Call *call, const Route *route, GError **error)
{
    List *known = pool_list(call->pool);
    for (const char *const *name = route->parameters; *name; name++)
        list_add(known, *name);
    LIST_EACH (const Pair, parameter, call->query)
        if (!list_has(known, parameter->name))
            return error_set(error, ERROR_INVALID, "there is no parameter `%s` here; %s",
                             parameter->name,
                             known->len ? config_suggest(call->pool, parameter->name, known)
                                        : "this route takes none");
    if (!call_number(call, "page", G_MAXINT - 1, &call->page, error) ||
        !call_number(call, "per_page", LARGEST_PAGE, &call->slice.limit, error))
        return false;
    call->slice.skip = (int64_t)(call->page - 1) * call->slice.limit;
    return true;
}

static bool choose_branch(Call *call, const char *name, GError **error)
{
    const List *branches = store_branches(call->store, call->pool, call->view.repo->id, error);
    LIST_EACH (const Branch, branch, branches)
        if (text_equal(branch->name, name))
            call->branch = branch;
    if (branches && !call->branch)
        error_set(error, ERROR_NOT_FOUND, "the bot has never tested the branch %s by itself", name);
    return call->branch != NULL;
}

static bool choose_queue(Call *call, const char *name, GError **error)
{
    const List *queues = store_queues(call->store, call->pool, call->view.repo->id, error);
    LIST_EACH (const Queue, queue, queues)
        if (text_equal(queue->name, name))
            call->queue = queue;
    if (queues && !call->queue)
        error_set(error, ERROR_NOT_FOUND,
                  "no pull request has ever been in a merge queue for the branch %s", name);
    return call->queue != NULL;
}

/* NULL if the route has no such part. */
static const char *part_of(const Call *call, const GMatchInfo *match, const char *name)
{
    return pool_take(call->pool, g_match_info_fetch_named(match, name));
}

static bool read_path(Call *call, const GMatchInfo *match, GError **error)
{
    const char *repo = part_of(call, match, "repo"), *branch = part_of(call, match, "branch");
    const char *queue = part_of(call, match, "queue");
    int number = 0, group = 0, run = 0;
    if (!repo)
        return true;
    if (!call_choose_repo(call, repo, error) ||
        !api_read_number("number", part_of(call, match, "number"), G_MAXINT, &number, error) ||
        !api_read_number("run", part_of(call, match, "run"), G_MAXINT, &run, error) ||
        !api_read_number("group", part_of(call, match, "group"), G_MAXINT + FIRST_GROUP_ID, &group,
                         error) ||
        (branch && !choose_branch(call, branch, error)) ||
        (queue && !choose_queue(call, queue, error)))
        return false;
    int64_t id = call->view.repo->id;
    call->subject = call->branch  ? call->branch->subject
                    : call->queue ? call->queue->subject
                    : group       ? FIRST_GROUP_ID - group + 1
                                  : number;
    if (group)
        call->group = store_group(call->store, call->pool, id, call->subject, error);
    if (number)
        call->pull = history_pull(call->store, call->pool, id, number, error);
    if (run && !*error)
        call->tally = history_tally(call->store, call->pool, id, call->subject, run, error);
    return !*error;
}

static bool read_basics(Call *call, GError **error)
{
    call->repos = store_repos(call->store, call->pool, error);
    call->view.pauses = call->repos ? store_pauses(call->store, call->pool, error) : NULL;
    call->view.reports =
        call->view.pauses ? store_health_reports(call->store, call->pool, error) : NULL;
    return call->view.reports != NULL;
}

static json_t *dispatch(Call *call, const char *path, GError **error)
{
    for (const Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        g_autoptr(GRegex) regex =
            g_regex_new(pool_printf(call->pool, "^%s/?\\z", route->path), 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, path, 0, &match))
            continue;
        bool is_valid = read_query(call, route, error) &&
                        (route->get == api_health || read_basics(call, error)) &&
                        read_path(call, match, error);
        return is_valid ? route->get(call, error) : NULL;
    }
    error_set(error, ERROR_NOT_FOUND,
              "there is no such route; start at health, repos, pulls, branches, merge-queues, "
              "merge-groups, servers or queue");
    return NULL;
}

const char *api_answer(Pool *pool, const Site *site, const Config *config, const char *path,
                       const List *query, GError **error)
{
    Call call = {
        .pool = pool,
        .store = site->store,
        .health = site->health,
        .query = query,
        .view = { pool, config, NULL, clock_now_ms(), backend_link },
        .page = 1,
        .slice = { .limit = USUAL_PAGE },
    };
    GError *problem = NULL;
    g_autoptr(json_t) answer =
        dispatch(&call, pool_take(pool, g_utf8_make_valid(path, -1)), &problem);
    if (!answer) {
        g_propagate_error(error, problem);
        return NULL;
    }
    json_object_set_new(answer, "now_ms", json_integer(call.view.now_ms));
    return json_print(pool, answer);
}
