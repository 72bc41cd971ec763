/* Merge queues and merge groups. */
#include "bot/store/queues.h"
#include "bot/web/api/call.h"

static json_t *show_merge_queue(Call *call, const void *item, GError **error)
{
    const Queue *queue = item;
    const List *entries = store_queue_entries(call->store, call->pool, queue, error);
    return entries ? view_merge_queue(call_view_in(call, queue->repo), queue, entries) : NULL;
}

json_t *api_merge_queues(Call *call, GError **error)
{
    const List *queues = call_from_repos(call, store_queues, error);
    return queues ? call_page(call, call_slice(call, queues), show_merge_queue, error) : NULL;
}

/* NULL unless a job has failed, and holds up the queue. */
static const char *failing_job(const json_t *queue)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (json_at(queue, "pulls"), index, entry) {
        const char *state = json_text(entry, "state");
        if (text_equal(state, "searching") || text_equal(state, "target_broken"))
            return json_string_value(json_at(entry, "job"));
    }
    return NULL;
}

static json_t *search_of(Call *call, const char *job, GError **error)
{
    const Queue *queue = call->queue;
    const List *steps = history_search(call->store, call->pool, queue, job, error);
    g_autoptr(json_t) runs = json_array();
    LIST_EACH (const SearchStep, step, steps) {
        const RunTally *tally = call_tally(call, queue->repo, queue->subject, step->run, error);
        if (*error)
            break;
        json_t *run = tally ? view_run(&call->view, tally) : NULL;
        json_object_set_new(run, "job_state", json_string(view_job_state(step->state)));
        json_array_append_new(runs, run);
    }
    return *error ? NULL : json_pack("{sssO}", "job", job, "runs", runs);
}

json_t *api_merge_queue(Call *call, GError **error)
{
    g_autoptr(json_t) queue = show_merge_queue(call, call->queue, error);
    const char *job = queue ? failing_job(queue) : NULL;
    json_object_set_new(queue, "search", job ? search_of(call, job, error) : json_null());
    return *error ? NULL : g_steal_pointer(&queue);
}

static json_t *show_departure(Call *call, const void *item, G_GNUC_UNUSED GError **error)
{
    return view_departure(&call->view, item);
}

json_t *api_departures(Call *call, GError **error)
{
    const List *departures =
        history_departures(call->store, call->pool, call->queue, &call->slice, error);
    return call_page(call, departures, show_departure, error);
}

static json_t *show_merge_group(Call *call, const void *item, G_GNUC_UNUSED GError **error)
{
    const MergeGroup *group = item;
    return view_merge_group(call_view_in(call, group->repo), group);
}

json_t *api_merge_groups(Call *call, GError **error)
{
    const List *groups = call_from_repos(call, store_groups, error);
    return groups ? call_page(call, call_slice(call, groups), show_merge_group, error) : NULL;
}

json_t *api_merge_group(Call *call, GError **error)
{
    return show_merge_group(call, call->group, error);
}
