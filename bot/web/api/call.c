#include "bot/web/api/call.h"

bool api_read_number(const char *name, const char *text, int most, int *number, GError **error)
{
    gint64 value = 0;
    if (!text)
        return true;
    if (!g_ascii_string_to_signed(text, 10, 1, most, &value, NULL))
        return error_set(error, ERROR_INVALID, "`%s` must be a whole number from 1 to %d", name,
                         most);
    *number = (int)value;
    return true;
}

bool call_number(const Call *call, const char *name, int most, int *number, GError **error)
{
    return api_read_number(name, pairs_get(call->query, name), most, number, error);
}

bool call_choice(const Call *call, const char *name, const char *const *names, int *choice,
                 GError **error)
{
    const char *given = pairs_get(call->query, name);
    List *offered = pool_list(call->pool);
    for (int i = 0; given && names[i]; i++) {
        if (!*names[i])
            continue;
        if (g_ascii_strcasecmp(given, names[i]) == 0) {
            *choice = i;
            return true;
        }
        list_add(offered, names[i]);
    }
    const char *last = given ? g_ptr_array_steal_index(offered, offered->len - 1) : NULL;
    return !given || error_set(error, ERROR_INVALID, "`%s` must be %s or %s", name,
                               list_join(call->pool, offered, ", "), last);
}

bool call_choose_repo(Call *call, const char *name, GError **error)
{
    LIST_EACH (const Repo, repo, call->repos)
        if (*repo->name && (g_ascii_strcasecmp(repo->full_name, name) == 0 ||
                            g_ascii_strcasecmp(repo->name, name) == 0))
            call->view.repo = repo;
    if (!call->view.repo)
        error_set(error, ERROR_NOT_FOUND, "the bot has no record of the repository %s", name);
    return call->view.repo != NULL;
}

const View *call_view_in(Call *call, int64_t repo_id)
{
    LIST_EACH (const Repo, repo, call->repos)
        if (repo->id == repo_id) {
            call->view.repo = repo;
            return &call->view;
        }
    return NULL;
}

json_t *call_page(Call *call, const List *items, Show show, GError **error)
{
    g_autoptr(json_t) array = json_array();
    LIST_EACH (const char, item, items) {
        json_array_append_new(array, show(call, item, error));
        if (*error)
            return NULL;
    }
    const Slice *slice = &call->slice;
    bool has_more = slice->skip + slice->limit < slice->total;
    return items ? json_pack("{sOsIsiso}", "items", array, "total", (json_int_t)slice->total,
                             "page", call->page, "next_page",
                             has_more ? json_integer(call->page + 1) : json_null())
                 : NULL;
}

List *call_slice(Call *call, const List *all)
{
    Slice *slice = &call->slice;
    slice->total = list_size(all);
    List *part = pool_list(call->pool);
    for (int64_t i = slice->skip; i < MIN(slice->total, slice->skip + slice->limit); i++)
        list_add(part, list_at(all, i));
    return part;
}

const RunTally *call_tally(Call *call, int64_t repo, int subject, int run, GError **error)
{
    const RunTally *tally =
        run ? history_tally(call->store, call->pool, repo, subject, run, error) : NULL;
    if (error_is(*error, ERROR_NOT_FOUND))
        g_clear_error(error);
    return tally;
}

List *call_from_repos(Call *call, List *(*read)(Store *, Pool *, int64_t, GError **),
                      GError **error)
{
    const char *name = pairs_get(call->query, "repo");
    if (name && !call_choose_repo(call, name, error))
        return NULL;
    List *all = pool_list(call->pool);
    LIST_EACH (const Repo, repo, call->repos) {
        if (name && repo != call->view.repo)
            continue;
        List *items = read(call->store, call->pool, repo->id, error);
        if (!items)
            return NULL;
        g_ptr_array_extend(all, items, NULL, NULL);
    }
    return all;
}
