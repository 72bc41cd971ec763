/* The STARTED and verdict comments: a headline, what failed, then one table of builds. */
#include <inttypes.h>

#include "bot/policy/build.h"
#include "bot/report/internal.h"

static const struct {
    const char *word;
    int rank; /* A verdict's table leads with the lowest. */
} states[] = {
    [JOB_FAILED] = { "❌ FAILED", 0 },       [JOB_ERROR] = { "⚠️ ERROR", 1 },
    [JOB_CANCELLED] = { "🚫 CANCELLED", 2 }, [JOB_RUNNING] = { "▶️ STARTED", 3 },
    [JOB_QUEUED] = { "⏳ QUEUED", 3 },       [JOB_WAITING] = { "⏳ WAITING", 3 },
    [JOB_PASSED] = { "✅ PASSED", 4 },       [JOB_DROPPED] = { "➖ NO LONGER CONFIGURED", 5 },
};

const char *run_comment_headline(const Report *report, const Run *run, bool is_verdict)
{
    Pool *pool = report->pool;
    int total = (int)list_size(run->jobs) - run_count(run, JOB_DROPPED);
    const char *jobs = md_count(pool, total, "job");
    if (run->verdict == VERDICT_CANCELLED)
        return pool_printf(pool, "🚫 Testing stopped: %s", words_ending(run->ending));
    if (!is_verdict)
        return pool_printf(pool, "🚀 STARTED %s", jobs);
    if (run->verdict == VERDICT_FAILED)
        return pool_printf(pool, "❌ %d of %s failed", run_count(run, JOB_FAILED), jobs);
    if (run->verdict == VERDICT_ERROR)
        return pool_printf(pool, "⚠️ %d of %s could not be tested",
                           total - run_count(run, JOB_PASSED), jobs);
    return pool_printf(pool, "✅ %d of %s passed", run_count(run, JOB_PASSED), jobs);
}

void run_comment_flag(const Report *report, GString *comment, const Run *run, bool is_verdict)
{
    const char *words = run->verdict == VERDICT_PASSED ? "Jenkins Testing: all Jobs PASSED"
                                                       : "Jenkins Testing: 1 or more Jobs FAILED";
    comment_flag(report, comment, CONTEXT_TEST, is_verdict ? words : "Testing Jenkins Projects:");
}

static const char *job_row(const Report *report, const Job *job)
{
    Pool *pool = report->pool;
    const Build *build = list_last(job->builds);
    bool has_started = build && build->build_number;
    const char *name = md_cell(pool, job->name);
    const char *number =
        has_started ? link_job(report, job, pool_printf(pool, "#%" PRId64, build->build_number))
                    : "";
    const char *attempt =
        build && build->attempt > 1 ? pool_printf(pool, " (try %d)", build->attempt) : "";
    return pool_printf(
        pool, "| %s | %s | %s%s | %s | %s |", name, number, states[job->state].word, attempt,
        has_started && build->wait != WAIT_AGENT ? md_duration(pool, build_waited_ms(build)) : "",
        has_started && build->verdict ? md_duration(pool, build_ran_ms(build)) : "");
}

static int by_rank(const void *a, const void *b)
{
    return states[(*(Job *const *)a)->state].rank - states[(*(Job *const *)b)->state].rank;
}

static void add_origin(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    const char *why =
        text_is_set(run->inspector)
            ? pool_printf(pool, "after inspection by %s", md_login(pool, run->inspector))
            : pool_printf(pool, "because %s is a trusted author", md_login(pool, run->author));
    g_string_append_printf(comment, "Commit %s merged with %s at %s, started %s.\n\n",
                           link_commit(report, run->target_repo, &run->head),
                           md_code(pool, run->base),
                           link_commit(report, run->target_repo, &run->target), why);
}

void run_comment_body(const Report *report, GString *comment, const Run *run, bool is_verdict)
{
    List *jobs = pool_list(report->pool);
    g_ptr_array_extend(jobs, run->jobs, NULL, NULL);
    if (is_verdict) {
        g_ptr_array_sort(jobs, by_rank);
        failures_explain(report, comment, jobs);
    }
    if (is_verdict && run->verdict == VERDICT_ERROR)
        g_string_append(comment, "This says nothing about the change itself. Once the cause is "
                                 "mended, a new push runs the tests again.\n\n");
    add_origin(report, comment, run);

    g_string_append(comment, "| Job | Build | Status | Waited | Ran |\n|---|---|---|--:|--:|\n");
    List *rows = pool_list(report->pool);
    LIST_EACH (const Job, job, jobs)
        list_add(rows, job_row(report, job));
    md_add_lines(comment, rows);
    g_string_append_c(comment, '\n');
    run_details(report, comment, run);
}
