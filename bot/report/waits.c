/* What a run waits for, in words for its status. Anyone can read those, so they name no machine. */
#include "bot/policy/control.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/forecast.h"
#include "bot/report/controls.h"
#include "bot/report/internal.h"

const char *waits_pause(Pool *pool, const Control *pause)
{
    bool has_reason = text_is_set(pause->reason);
    const char *until = pause->until_ms
                            ? pool_printf(pool, " until %s UTC",
                                          report_time_of_day(pool, pause->until_ms, pause->at_ms))
                            : "";
    return pool_printf(pool, "by an admin%s%s%s", until, has_reason ? ": " : "",
                       has_reason ? pause->reason : "");
}

static const Build *find_build(const Run *run, bool (*is_it)(const Build *))
{
    LIST_EACH (const Job, job, run->jobs)
        if (job_build(job) && !job_is_settled(job) && is_it(job_build(job)))
            return job_build(job);
    return NULL;
}

static const Build *find_waiting(const Run *run, Wait wait)
{
    LIST_EACH (const Job, job, run->jobs)
        if (job_build(job) && !job_is_settled(job) && job_build(job)->wait == wait)
            return job_build(job);
    return NULL;
}

static bool is_stuck(const Build *build)
{
    return build->is_stuck;
}

static bool has_failing_push(const Build *build)
{
    return kind_traits(build->kind)->has_own_branch && build->wait == WAIT_BRANCH &&
           text_is_set(build->why);
}

static bool is_behind_stuck(const Report *report)
{
    LIST_EACH (const Forecast, forecast, report->snapshot->forecasts)
        if (forecast->is_stuck)
            return true;
    return false;
}

/* The snapshot's forecasts are of the run that it was loaded with. */
static bool has_forecasts(const Report *report, const Run *run)
{
    return report->snapshot->run && report->snapshot->run->run == run->run;
}

static const char *pause_words(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    const Job *job = NULL;
    const Control *pause = pause_of_run(report->snapshot->pauses, run, &job);
    if (!pause)
        return NULL;
    bool is_partial = text_is_set(pause->selector.job) || text_is_set(pause->selector.runner);
    return is_partial
               ? pool_printf(pool, "Job %.30s is paused %s", job->family, waits_pause(pool, pause))
               : pool_printf(pool, "Paused %s", waits_pause(pool, pause));
}

/* What holds up even a run that has builds going, or NULL. */
static const char *standstill(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    if (report->decision->hold != HOLD_NONE && run_count(run, JOB_WAITING))
        return words_hold(report);
    const char *paused = pause_words(report, run);
    if (paused)
        return paused;
    const Build *build = find_waiting(run, WAIT_SERVER);
    if (build && !kind_traits(build->kind)->on_jenkins)
        return "Waiting for GitHub Actions, which is unavailable or limits the bot's requests";
    if (build)
        return pool_printf(pool,
                           "Waiting for Jenkins server %s, which is unavailable; an admin can "
                           "check it",
                           build->server);
    build = find_build(run, has_failing_push);
    if (build)
        return pool_printf(pool, "Could not push a build's branch; retrying: %s", build->why);
    build = find_waiting(run, WAIT_DISABLED);
    if (build)
        return pool_printf(
            pool, "Waiting for a disabled Jenkins job, which an admin can enable: %s", build->path);
    /* Jenkins also calls a build stuck that has waited ten times as long as its job takes. */
    if (find_build(run, is_stuck) || (has_forecasts(report, run) && is_behind_stuck(report)))
        return "Waiting for a Jenkins agent that is offline, or long overdue; an admin can check "
               "it";
    return NULL;
}

/* NULL unless a build is kept back from a job that aborts its previous build. */
static const char *busy_job(Pool *pool, const Run *run)
{
    const Build *build = find_build(run, build_waits_for_its_job);
    return build ? pool_printf(pool, "Waiting for Jenkins job %s, which runs one build at a time",
                               build->path)
                 : NULL;
}

/* Its best place, if it has one and nothing of it is under way. */
static const Forecast *find_place(const Report *report, const Run *run)
{
    if (!has_forecasts(report, run) || run_count(run, JOB_QUEUED) || run_count(run, JOB_RUNNING))
        return NULL;
    LIST_EACH (const Forecast, forecast, report->snapshot->forecasts)
        if (forecast->place)
            return forecast;
    return NULL;
}

static const char *place_words(const Report *report, const Run *run)
{
    const Forecast *forecast = find_place(report, run);
    if (!forecast)
        return NULL;
    const char *server = text_equal(forecast->server, ACTIONS_SERVER)
                             ? "GitHub Actions"
                             : pool_printf(report->pool, "Jenkins server %s", forecast->server);
    return pool_printf(report->pool,
                       "Waiting for a free slot on %s%s%.30s: place %d%s in the queue", server,
                       *forecast->runner ? ", runner " : "", forecast->runner, forecast->place,
                       forecast->place > EXACT_PLACES ? " or better" : "");
}

static const char *push_words(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    const PushTask *push = report->snapshot->push;
    const char *branch = push_branch_name(pool, run_pull_number(run));
    return push && push->failures
               ? pool_printf(pool, "Could not push %s; retrying: %s", branch, push->error)
               : pool_printf(pool, "Waiting for the push to %s to start a build", branch);
}

const char *waits_of_run(const Report *report, const Run *run)
{
    const char *words = standstill(report, run);
    if (words || run_count(run, JOB_RUNNING))
        return words;
    const Build *build = find_waiting(run, WAIT_BRANCH);
    if (build)
        return kind_traits(build->kind)->has_own_branch ? "Pushing a branch for GitHub Actions"
                                                        : push_words(report, run);
    build = find_waiting(run, WAIT_AGENT);
    if (build)
        return kind_traits(build->kind)->on_jenkins ? "Waiting for a Jenkins agent"
                                                    : "Waiting for a GitHub Actions runner";
    words = busy_job(report->pool, run);
    if (words)
        return words;
    build = find_waiting(run, WAIT_QUEUE);
    if (build)
        return !kind_traits(build->kind)->on_jenkins ? "Waiting for GitHub Actions to start the run"
                                                     : "Waiting in Jenkins's queue";
    return place_words(report, run);
}

const char *waits_of_matrix(const Report *report, const Run *run)
{
    return standstill(report, run) ?: busy_job(report->pool, run) ?: place_words(report, run);
}

const char *waits_times(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    if (!has_forecasts(report, run) || standstill(report, run))
        return "";
    const Forecast *any = list_at(report->snapshot->forecasts, 0),
                   *placed = find_place(report, run);
    int64_t ends_ms = forecast_run_end_ms(pool, run, report->snapshot->forecasts);
    List *times = pool_list(pool);
    if (placed && placed->starts_ms)
        list_add(times, pool_printf(pool, "starts about %s",
                                    report_time_of_day(pool, placed->starts_ms, placed->made_ms)));
    if (ends_ms)
        list_add(times, pool_printf(pool, "ends about %s",
                                    report_time_of_day(pool, ends_ms, any->made_ms)));
    return times->len ? pool_printf(pool, "; %s UTC", list_join(pool, times, ", ")) : "";
}
