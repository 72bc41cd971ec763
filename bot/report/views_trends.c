/* Each job's pass rate, flakiness and machine time over recent runs. */
#include "bot/policy/run/build.h"
#include "bot/report/views_internal.h"

enum {
    MOST_SAMPLES = 30
};

/* One build's result. */
typedef struct {
    int number;
    int run;
    int attempt;
    Verdict verdict;
    bool is_flaky;
    int64_t ran_ms;
} Sample;

/* Of the builds of some kind. */
typedef struct {
    int count;
    int64_t ran_ms;
} Sum;

struct Trend {
    const char *name;

    /* Of pull requests. */
    int passed;
    int failed;
    int errors;
    int flaky;
    Sum timed; /* Those that started. */
    int64_t longest_ms;
    int64_t waited_ms;
    List *samples;
    const Sample *last_failure;

    /* Of every kind of run. */
    int64_t spent_ms;
    int64_t reused_ms;
    Sum passes;
    Sum stopped;
};

struct Trends {
    const View *view;
    GHashTable *by_name;
    List *all;
};

Trends *trends_new(const View *view)
{
    Trends trends = { view, pool_table(view->pool), pool_list(view->pool) };
    return POOL_COPY(view->pool, &trends);
}

static Trend *trend_named(Trends *trends, const char *name)
{
    Pool *pool = trends->view->pool;
    Trend *trend = g_hash_table_lookup(trends->by_name, name);
    if (trend)
        return trend;
    trend = POOL_NEW(pool, Trend);
    *trend = (Trend){ .name = pool_strdup(pool, name), .samples = pool_list(pool) };
    g_hash_table_insert(trends->by_name, (char *)trend->name, trend);
    list_add(trends->all, trend);
    return trend;
}

static void sum_add(Sum *sum, int64_t ran_ms)
{
    sum->count++;
    sum->ran_ms += ran_ms;
}

static int64_t mean_ms(Sum sum)
{
    return sum.ran_ms / MAX(sum.count, 1);
}

static void add_result(Pool *pool, Trend *trend, const Job *job, const Build *build, int64_t ran_ms)
{
    Sample sample = { job->subject,
                      job->run,
                      build->attempt,
                      build->verdict,
                      build == job_build(job) && job_is_flaky(job),
                      ran_ms };
    trend->passed += build->verdict == VERDICT_PASSED;
    trend->failed += build->verdict == VERDICT_FAILED;
    trend->errors += build->verdict == VERDICT_ERROR;
    trend->flaky += sample.is_flaky;
    if (build->started_ms) {
        sum_add(&trend->timed, ran_ms);
        trend->longest_ms = MAX(trend->longest_ms, ran_ms);
        trend->waited_ms += build_waited_ms(build);
    }
    if (trend->samples->len < MOST_SAMPLES)
        list_add(trend->samples, POOL_COPY(pool, &sample));
    if (build->verdict != VERDICT_PASSED && !trend->last_failure)
        trend->last_failure = POOL_COPY(pool, &sample);
}

static void add_build(Trends *trends, const Job *job, const Build *build)
{
    Trend *trend = trend_named(trends, job->name);
    Build timed = view_build_until_now(trends->view, build);
    int64_t ran_ms = build_ran_ms(&timed);
    if (job->carried_from) { /* Its result counts in the run that earned it. */
        trend->reused_ms += ran_ms;
        return;
    }
    trend->spent_ms += ran_ms;
    if (build->verdict == VERDICT_PASSED)
        sum_add(&trend->passes, ran_ms);
    if (build->verdict == VERDICT_CANCELLED && build->started_ms)
        sum_add(&trend->stopped, ran_ms);
    if (subject_is_pull(job->subject) && build->verdict != VERDICT_NONE &&
        build->verdict != VERDICT_CANCELLED)
        add_result(trends->view->pool, trend, job, build, ran_ms);
}

void trends_add(Trends *trends, const List *jobs)
{
    LIST_EACH (const Job, job, jobs)
        for (guint i = list_size(job->builds); i-- > 0;)
            add_build(trends, job, list_at(job->builds, i));
}

static int by_trouble(const void *left, const void *right)
{
    const Trend *a = *(Trend *const *)left, *b = *(Trend *const *)right;
    return (b->failed + b->errors + b->flaky) - (a->failed + a->errors + a->flaky)
               ?: strcmp(a->name, b->name);
}

List *trends_sorted(const Trends *trends)
{
    List *with_results = pool_list(trends->view->pool);
    LIST_EACH (const Trend, trend, trends->all)
        if (trend->samples->len)
            list_add(with_results, trend);
    g_ptr_array_sort(with_results, by_trouble);
    return with_results;
}

/* What its stopped builds had still to run, going by those that passed. */
static int64_t unrun_ms(const Trend *trend)
{
    return MAX(0, trend->stopped.count * mean_ms(trend->passes) - trend->stopped.ran_ms);
}

json_t *view_machine_time(const Trends *trends)
{
    int64_t spent_ms = 0, reused_ms = 0, stopped_ms = 0;
    json_t *others = json_array();
    LIST_EACH (const Trend, trend, trends->all) {
        if (!trend->samples->len && trend->spent_ms)
            json_array_append_new(others, OBJECT({ "name", view_text(trend->name) },
                                                 { "spent_ms", json_integer(trend->spent_ms) }));
        spent_ms += trend->spent_ms;
        reused_ms += trend->reused_ms;
        stopped_ms += unrun_ms(trend);
    }
    return OBJECT({ "spent_ms", json_integer(spent_ms) },
                  { "saved_ms", json_integer(reused_ms + stopped_ms) },
                  { "reused_ms", json_integer(reused_ms) },
                  { "stopped_ms", json_integer(stopped_ms) }, { "other_jobs", others });
}

static json_t *sample_of(const Sample *sample)
{
    return OBJECT({ "number", json_integer(sample->number) }, { "run", json_integer(sample->run) },
                  { "attempt", json_integer(sample->attempt) },
                  { "state", json_string(view_verdict(sample->verdict, NULL)) },
                  { "flaky", json_boolean(sample->is_flaky) },
                  { "ran_ms", json_integer(sample->ran_ms) });
}

json_t *view_trend(const Trend *trend)
{
    json_t *recent = json_array();
    LIST_EACH (const Sample, sample, trend->samples)
        json_array_append_new(recent, sample_of(sample));
    int results = trend->passed + trend->failed + trend->errors;
    return OBJECT(
        { "name", view_text(trend->name) }, { "results", json_integer(results) },
        { "passed", json_integer(trend->passed) }, { "failed", json_integer(trend->failed) },
        { "error", json_integer(trend->errors) }, { "flaky", json_integer(trend->flaky) },
        { "pass_rate", json_real((double)trend->passed / results) },
        { "mean_ran_ms", json_integer(mean_ms(trend->timed)) },
        { "longest_ms", json_integer(trend->longest_ms) },
        { "mean_waited_ms", json_integer(trend->waited_ms / MAX(trend->timed.count, 1)) },
        { "spent_ms", json_integer(trend->spent_ms) },
        { "saved_ms", json_integer(trend->reused_ms + unrun_ms(trend)) }, { "recent", recent },
        { "last_failure", trend->last_failure ? sample_of(trend->last_failure) : json_null() });
}
