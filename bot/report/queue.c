/* What the bot says of a merge queue, and of each pull request's place in it. */
#include "bot/policy/control.h"
#include "bot/policy/queue/decide.h"
#include "bot/policy/run/forecast.h"
#include "bot/report/controls.h"
#include "bot/report/internal.h"

enum {
    SHOWN_PULLS = 4
};

static const char *some_of(Pool *pool, const List *names)
{
    List *shown = pool_list(pool);
    LIST_EACH (const char, name, names)
        if (shown->len < SHOWN_PULLS)
            list_add(shown, name);
    guint rest = list_size(names) - shown->len;
    return pool_printf(pool, "%s%s", list_join(pool, shown, ", "),
                       rest ? pool_printf(pool, " and %u more", rest) : "");
}

const char *report_changes(Pool *pool, const Run *run)
{
    List *numbers = pool_list(pool);
    LIST_EACH (const Change, change, run->checkout.changes)
        list_add(numbers, pool_printf(pool, "#%d", change->number));
    return numbers->len ? list_join(pool, numbers, ", ") : "no pull request";
}

static const Run *run_of(const Report *report, const QueueEntry *entry)
{
    LIST_EACH (const Run, run, report->decision->runs)
        if (run->run == entry->run && !run->ending)
            return run;
    return NULL;
}

/* As if this were the subject's only run. */
static Report report_on(const Report *report, const Run *run)
{
    Snapshot *snapshot = POOL_COPY(report->pool, report->snapshot);
    snapshot->run = run;
    snapshot->forecasts = pool_list(report->pool);
    LIST_EACH (const Forecast, forecast, report->snapshot->forecasts)
        if (forecast->run == run->run)
            list_add(snapshot->forecasts, forecast);
    Report narrowed = *report;
    narrowed.snapshot = snapshot;
    return narrowed;
}

static const char *place_words(Pool *pool, int place)
{
    if (place <= EXACT_PLACES)
        return pool_printf(pool, "Place %d", place);
    return pool_printf(pool, "Place %d or better",
                       (place + EXACT_PLACES - 1) / EXACT_PLACES * EXACT_PLACES);
}

static const char *company(const Report *report, const QueueEntry *entry)
{
    Pool *pool = report->pool;
    List *others = pool_list(pool);
    LIST_EACH (const QueueEntry, other, report->decision->entries)
        if (other != entry && other->place && other->batch == entry->batch &&
            other->state == entry->state)
            list_add(others, pool_printf(pool, "#%d", other->number));
    if (others->len)
        return pool_printf(pool, "with %s", some_of(pool, others));
    return entry->batch > 1 && entry->place > 1 ? "on top of those ahead" : "alone";
}

/* What keeps the run from getting on, or NULL. */
static const char *obstacle_of(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    LIST_EACH (const Job, job, run->jobs)
        if (job->state == JOB_ERROR)
            return pool_printf(pool, "Job %.30s could not run, and is tried again at %s UTC: %s",
                               job->family,
                               report_time_of_day(pool, queue_error_retry_ms(report->config, job),
                                                  job_build(job)->ended_ms),
                               words_cause(pool, job_build(job), words_plain));
    Report narrowed = report_on(report, run);
    return waits_of_matrix(&narrowed, run);
}

static const char *push_error(const Report *report)
{
    const Queue *queue = &report->decision->queue;
    const GitTask *task = report->snapshot->git;
    if (queue->push_failures && task && text_is_set(task->error))
        return task->error;
    return queue->push_failures ? "git has not confirmed it" : NULL;
}

static const char *testing(const Report *report, const QueueEntry *entry)
{
    Pool *pool = report->pool;
    const Run *run = run_of(report, entry);
    const Queue *queue = &report->decision->queue;
    if (!run && push_error(report))
        return pool_printf(pool, "; its batch cannot be pushed to a branch; retrying: %s",
                           push_error(report));
    if (!run && report->decision->trouble)
        return pool_printf(pool, "; could not read a branch's tip; retrying: %s",
                           report->decision->trouble);
    const char *words =
        pool_printf(pool, ", tested %s%s", company(report, entry),
                    queue->was_upset ? ", anew since the target changed in mid-landing"
                    : sha_is_set(&queue->narrowed_on) ? ", since batches cannot be pushed"
                                                      : "");
    if (!run)
        return words;
    LIST_EACH (const Job, job, run->jobs)
        if (!job_is_settled(job) && job_has_failed(job))
            return pool_printf(pool, "%s; repeating job %.30s, which failed once", words,
                               job->family);
    Report narrowed = report_on(report, run);
    const char *obstacle = obstacle_of(report, run);
    return obstacle ? pool_printf(pool, "%s. %s", words, obstacle)
                    : pool_printf(pool, "%s%s", words, waits_times(&narrowed, run));
}

/* As if each round of batches took as long as the last one under way. */
static const char *time_of_waiting(const Report *report, const QueueEntry *entry)
{
    const QueueEntry *last = NULL;
    LIST_EACH (const QueueEntry, other, report->decision->entries)
        last = other->state == ENTRY_TESTING ? other : last;
    const Run *run = last ? run_of(report, last) : NULL;
    int64_t ends_ms =
        run ? forecast_run_end_ms(report->pool, run, report_on(report, run).snapshot->forecasts)
            : 0;
    if (!ends_ms || entry->place < last->place)
        return "";
    int at_once = report->repo->merge.queue.batch * report->repo->merge.queue.depth;
    int rounds = (entry->place - last->place + at_once - 1) / at_once;
    int64_t at_ms = ends_ms + rounds * MAX(0, ends_ms - run->created_ms);
    return pool_printf(report->pool, "; may land about %s UTC",
                       report_time_of_day(report->pool, at_ms, run->created_ms));
}

static const char *searching(const Report *report, const QueueEntry *entry)
{
    const char *obstacle = NULL;
    LIST_EACH (const Run, run, report->decision->runs)
        obstacle = obstacle ?: run->ending ? NULL : obstacle_of(report, run);
    return pool_printf(report->pool,
                       "; job %.30s did not pass, so the queue is looking for the cause%s%s",
                       entry->job, obstacle ? ". " : "", obstacle ?: "");
}

static const char *passed(const Report *report, const QueueEntry *entry)
{
    Pool *pool = report->pool;
    const Run *run = run_of(report, entry);
    int count = run ? run_count(run, JOB_PASSED) : 0, reused = 0;
    LIST_EACH (const Job, job, run ? run->jobs : NULL)
        reused += job->state == JOB_PASSED && job->carried_from;
    if (!count)
        return "No queue job is needed for this change";
    return pool_printf(pool, "%s passed on the tree that lands%s", md_count(pool, count, "job"),
                       reused ? pool_printf(pool, " (%d reused from an earlier run of it)", reused)
                              : "");
}

static const char *ejection(const Report *report, const QueueEntry *entry)
{
    Pool *pool = report->pool;
    const char *base = report->decision->queue.name;
    if (entry->state == ENTRY_FAILED)
        return pool_printf(pool,
                           "Left the queue: job %.40s passes without this change, and not with it. "
                           "Push a fix, or comment /retest",
                           entry->job);
    if (entry->state == ENTRY_UNTESTED)
        return pool_printf(pool,
                           "Left the queue: job %.40s left the configuration before it had "
                           "passed. Comment /retest to go on",
                           entry->job);
    if (!list_size(entry->conflicts))
        return pool_printf(pool, "Left the queue: it shares no history with %s", base);
    return pool_printf(pool,
                       "Left the queue: conflicts with %s; the author must merge or rebase: %s",
                       base, list_join(pool, entry->conflicts, ", "));
}

/* NULL if nothing holds up the whole queue. */
static const char *standstill(const Report *report)
{
    Pool *pool = report->pool;
    const Decision *decision = report->decision;
    if (decision->queue_stage == QUEUE_PAUSED)
        return pool_printf(
            pool, "merging is paused %s",
            waits_pause(pool, pause_of_merge(report->snapshot->pauses, decision->queue.repo, 0)));
    if (decision->queue_stage == QUEUE_MERGING && decision->git &&
        decision->git->outcome == FETCH_FAILED)
        return pool_printf(pool, "could not fetch the commits; retrying: %s", decision->git->error);
    return NULL;
}

const char *queue_entry_words(const Report *report, const QueueEntry *entry)
{
    Pool *pool = report->pool;
    if (entry_is_ejected(entry))
        return ejection(report, entry);
    const char *place = place_words(pool, entry->place);
    if (standstill(report) && entry->state != ENTRY_LANDING)
        return pool_printf(pool, "%s; %s", place, standstill(report));
    if (report->decision->queue_stage !=
        QUEUE_AT_WORK) /* That takes a moment, and is not worth a write. */
        return entry->words;
    switch (entry->state) {
    case ENTRY_TESTING:
        return jobs_file_prefix(pool, &((Layer *)list_at(report->snapshot->layers, 0))->jobs_file,
                                pool_printf(pool, "%s%s", place, testing(report, entry)));
    case ENTRY_SEARCHING:
        return pool_printf(pool, "%s%s", place, searching(report, entry));
    case ENTRY_BLOCKED:
        if (!text_is_set(entry->job))
            return pool_printf(pool, "%s; %s has no good jobs file, so this waits for a fix", place,
                               report->decision->queue.name);
        return pool_printf(pool, "%s; job %.30s fails on %s by itself, so this waits for a fix%s",
                           place, entry->job, report->decision->queue.name,
                           sha_is_set(&entry->set_aside_on) ? ". /retest tries it again"
                                                            : ", unless it is one");
    case ENTRY_CLASHING:
        return pool_printf(
            pool, "%s; it conflicts, and leaves the queue if it still does after those ahead: %s",
            place, list_join(pool, entry->conflicts, ", "));
    case ENTRY_PASSED:
        return pool_printf(pool, "%s; it is about to be merged", passed(report, entry));
    case ENTRY_LANDING:
        return passed(report, entry);
    default:
        return pool_printf(pool, "%s; waiting for a batch%s", place,
                           time_of_waiting(report, entry));
    }
}

const char *queue_reason(const Report *report)
{
    Pool *pool = report->pool;
    const Decision *decision = report->decision;
    const QueueEntry *first = NULL, *last = list_last(decision->entries), *failing = NULL;
    LIST_EACH (const QueueEntry, entry, decision->entries) {
        first = entry->place == 1 ? entry : first;
        if (entry->state == ENTRY_SEARCHING || entry->state == ENTRY_BLOCKED)
            failing = failing ?: entry;
    }
    if (!first)
        return decision->queue.has_branches ? "Empty; its branches are to be deleted" : "Empty";
    const char *doing = standstill(report);
    if (!doing && failing && !text_is_set(failing->job))
        doing = "the target has no good jobs file";
    if (!doing && failing)
        doing = pool_printf(pool,
                            failing->state == ENTRY_BLOCKED ? "job %s fails on the target by itself"
                                                            : "looking for what breaks job %s",
                            failing->job);
    if (!doing && sha_is_set(&decision->queue.narrowed_on))
        doing = pool_printf(pool, "one at a time, since batches cannot be pushed: %s",
                            decision->queue.push_error);
    return pool_printf(pool, "%s; %s", md_count(pool, last->place, "pull request"),
                       doing
                           ?: decision->queue.is_landing ? "landing"
                                                         : "testing");
}
