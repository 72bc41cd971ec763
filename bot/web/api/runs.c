/* Runs, their jobs, and the jobs' trends. */
#include "base/clock.h"
#include "bot/web/api/call.h"

enum {
    USUAL_RUNS = 30,
    MOST_RUNS = 200,
};

static json_t *show_run(Call *call, const void *item, GError **error)
{
    const Run *run = item;
    const RunTally *tally = call_tally(call, run->repo, run->subject, run->run, error);
    return tally ? view_run(&call->view, tally) : NULL;
}

json_t *api_runs(Call *call, GError **error)
{
    List *runs = history_runs(call->store, call->pool, call->view.repo->id, call->subject,
                              &call->slice, error);
    return call_page(call, runs, show_run, error);
}

/* The next run of a merge queue is no successor: it tests something else. */
static const RunTally *find_successor(Call *call, const Run *run, GError **error)
{
    bool may_have_one = run->ending && subject_kind(run->subject) != SUBJECT_QUEUE;
    return may_have_one ? call_tally(call, run->repo, run->subject, run->run + 1, error) : NULL;
}

json_t *api_run(Call *call, GError **error)
{
    Run run = *call->tally->run;
    run.jobs = history_jobs(call->store, call->pool, &run, DETAIL_AXES,
                            &(Slice){ .limit = G_MAXINT }, error);
    const List *forecasts =
        run.jobs ? history_forecasts(call->store, call->pool, &run, error) : NULL;
    const RunTally *successor = forecasts ? find_successor(call, &run, error) : NULL;
    if (*error)
        return NULL;
    json_t *object = view_run(&call->view, call->tally);
    json_object_update_new(object, view_advice(&call->view, &run));
    json_object_set_new(object, "replaced_by",
                        successor ? json_integer(successor->run->run) : json_null());
    json_object_set_new(object, "forecasts", view_forecasts(run.ended_ms ? NULL : forecasts));
    json_object_set_new(object, "breakdown", view_breakdown(&call->view, &run));
    return object;
}

static json_t *show_job(Call *call, const void *item, G_GNUC_UNUSED GError **error)
{
    return view_job(&call->view, item, call->other_failures);
}

json_t *api_jobs(Call *call, GError **error)
{
    const Run *run = call->tally->run;
    if (call->pull && !run->ending && call->tally->jobs[JOB_FAILED])
        call->other_failures =
            store_other_failures(call->store, call->pool, run->repo, run->subject, &run->head,
                                 run->checkout.base, call->view.now_ms - RECENT_FAILURES_MS, error);
    const List *jobs =
        *error ? NULL : history_jobs(call->store, call->pool, run, DETAIL_ALL, &call->slice, error);
    return call_page(call, jobs, show_job, error);
}

static json_t *show_trend(G_GNUC_UNUSED Call *call, const void *item, G_GNUC_UNUSED GError **error)
{
    return view_trend(item);
}

static bool add_runs(Call *call, Trends *trends, const List *runs, GError **error)
{
    LIST_EACH (const Run, run, runs) {
        g_autoptr(Pool) scratch = pool_new();
        List *jobs = history_jobs(call->store, scratch, run, DETAIL_RESULTS,
                                  &(Slice){ .limit = G_MAXINT }, error);
        if (!jobs)
            return false;
        trends_add(trends, jobs);
    }
    return runs != NULL;
}

json_t *api_trends(Call *call, GError **error)
{
    Slice recent = { .limit = USUAL_RUNS }, others = { .limit = MOST_RUNS };
    if (!call_number(call, "runs", MOST_RUNS, &recent.limit, error))
        return NULL;
    int64_t repo = call->view.repo->id;
    Trends *trends = trends_new(&call->view);
    const List *runs = history_runs(call->store, call->pool, repo, 0, &recent, error);
    const Run *oldest = list_last(runs);
    int64_t since_ms = oldest && recent.total > recent.limit ? oldest->created_ms : 0;
    if (!add_runs(call, trends, runs, error) ||
        !add_runs(call, trends,
                  history_other_runs(call->store, call->pool, repo, since_ms, &others, error),
                  error))
        return NULL;
    json_t *page = call_page(call, call_slice(call, trends_sorted(trends)), show_trend, error);
    json_object_set_new(page, "machine_time", view_machine_time(trends));
    return page;
}
