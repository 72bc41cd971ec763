/* Repositories, pull requests and branches. */
#include "bot/web/api/call.h"

enum {
    LONGEST_SEARCH = 300
};

static json_t *show_repo(Call *call, const void *item, G_GNUC_UNUSED GError **error)
{
    call->view.repo = item;
    return view_repo(&call->view);
}

json_t *api_repos(Call *call, GError **error)
{
    List *configured = pool_list(call->pool);
    LIST_EACH (const Repo, repo, call->repos)
        if (config_repo(call->view.config, repo->name))
            list_add(configured, repo);
    return call_page(call, call_slice(call, configured), show_repo, error);
}

static json_t *show_pull(Call *call, const void *item, GError **error)
{
    const Pull *pull = item;
    const RunTally *tally = call_tally(call, pull->repo, pull->number, pull->run, error);
    const View *view = call_view_in(call, pull->repo);
    return view && !*error ? view_pull(view, pull, tally) : NULL;
}

static List *read_words(const Call *call, GError **error)
{
    const char *text = pairs_get(call->query, "q") ?: "";
    List *words = pool_list(call->pool);
    g_auto(GStrv) parts = g_strsplit_set(text, " \t\r\n", -1);
    for (char **part = parts; *part; part++)
        if (**part)
            list_add(words, pool_strdup(call->pool, *part));
    if (g_utf8_strlen(text, -1) <= LONGEST_SEARCH)
        return words;
    error_set(error, ERROR_INVALID, "`q` may have at most %d characters", LONGEST_SEARCH);
    return NULL;
}

json_t *api_pulls(Call *call, GError **error)
{
    static const char *const filters[] = {
        [PULLS_OPEN] = "open", [PULLS_CLOSED] = "closed", [PULLS_ALL] = "all", NULL
    };
    static const char *const orders[] = {
        [PULLS_LAST_UPDATED] = "updated", [PULLS_LONGEST_WAITING] = "waiting", NULL
    };
    const char *name = pairs_get(call->query, "repo");
    int filter = PULLS_OPEN, awaits = AWAITS_NOTHING, order = PULLS_LAST_UPDATED;
    const List *words = read_words(call, error);
    if (!words || (name && !call_choose_repo(call, name, error)) ||
        !call_choice(call, "state", filters, &filter, error) ||
        !call_choice(call, "waits_for", VIEW_AWAITS, &awaits, error) ||
        !call_choice(call, "sort", orders, &order, error))
        return NULL;
    PullSearch search = { name ? call->view.repo->id : 0, filter, words, awaits, order };
    const List *pulls = history_pulls(call->store, call->pool, &search, &call->slice, error);
    json_t *page = call_page(call, pulls, show_pull, error), *counts = json_object();
    for (int each = AWAITS_NOTHING + 1; each < AWAITS_COUNT; each++)
        json_object_set_new(counts, VIEW_AWAITS[each], json_integer(search.counts[each]));
    json_object_set_new(page, "counts", counts);
    return page;
}

json_t *api_pull(Call *call, GError **error)
{
    List *statuses = history_statuses(call->store, call->pool, call->pull, error);
    json_t *pull = statuses ? show_pull(call, call->pull, error) : NULL;
    if (pull)
        json_object_set_new(pull, "statuses", view_statuses(&call->view, statuses));
    return pull;
}

static json_t *show_branch(Call *call, const void *item, GError **error)
{
    const Branch *branch = item;
    const List *jobs = history_branch_results(call->store, call->pool, branch, error);
    const RunTally *tally =
        jobs ? call_tally(call, branch->repo, branch->subject, branch->run, error) : NULL;
    return *error ? NULL : view_branch(call_view_in(call, branch->repo), branch, jobs, tally);
}

json_t *api_branches(Call *call, GError **error)
{
    const List *branches = call_from_repos(call, store_branches, error);
    List *covered = pool_list(call->pool);
    LIST_EACH (const Branch, branch, branches)
        if (branch->covered)
            list_add(covered, branch);
    return branches ? call_page(call, call_slice(call, covered), show_branch, error) : NULL;
}

json_t *api_branch(Call *call, GError **error)
{
    return show_branch(call, call->branch, error);
}

static json_t *show_command_record(Call *call, const void *item, G_GNUC_UNUSED GError **error)
{
    return view_command_record(&call->view, item);
}

json_t *api_history(Call *call, GError **error)
{
    List *records =
        history_command_records(call->store, call->pool, call->pull, &call->slice, error);
    return call_page(call, records, show_command_record, error);
}
