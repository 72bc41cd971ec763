/* The STARTED and verdict comments: a headline, what failed, then one table of builds or,
 * for a run with axes, its plan or summary. */
#include <inttypes.h>

#include "bot/policy/run/build.h"
#include "bot/report/internal.h"

static void add_count(Pool *pool, List *notes, int count, const char *what)
{
    if (count)
        list_add(notes, pool_printf(pool, "%d %s", count, what));
}

static bool is_carried(const Job *job)
{
    return job->carried_from != 0;
}

static bool is_cut_short(const Job *job)
{
    return job->is_cut_short;
}

static int count_jobs(const Run *run, bool (*counts)(const Job *))
{
    int count = 0;
    LIST_EACH (const Job, job, run->jobs)
        count += counts(job);
    return count;
}

#define SOME_FAILED "Jenkins Testing: 1 or more Jobs FAILED"

static const char *start_headline(Pool *pool, const Run *run)
{
    Progress progress = progress_of(run);
    const char *jobs = md_count(pool, progress.jobs, "job");
    if (progress.has_started)
        return pool_printf(pool, "🚀 STARTED %s", jobs);
    return run->ended_ms ? "🚫 No job was started"
                         : pool_printf(pool, "⏳ Waiting to start %s", jobs);
}

const char *run_comment_headline(const Report *report, const Run *run, bool is_verdict)
{
    Pool *pool = report->pool;
    int total = run_count_configured(run);
    int carried = count_jobs(run, is_carried), flaky = count_jobs(run, job_is_flaky);
    List *notes = pool_list(pool);
    add_count(pool, notes, carried, "carried over");
    if (run->verdict == VERDICT_CANCELLED)
        return pool_printf(pool, "🚫 Testing stopped: %s", words_ending(run->ending));
    if (!is_verdict)
        return pool_printf(pool, "%s%s", start_headline(pool, run), words_in_brackets(pool, notes));
    if (run->verdict == VERDICT_ERROR && verdict_missed_job(run))
        return "⚠️ A retest is needed";
    if (!total)
        return run->needs_no_jobs ? "✅ No job is needed" : "⚠️ No job is configured";

    add_count(pool, notes, flaky, "flaky");
    add_count(pool, notes, run_count(run, JOB_BLOCKED), "blocked");
    add_count(pool, notes, count_jobs(run, is_cut_short), "cancelled early");
    add_count(pool, notes, run_count_blaming_target(run), "because the target is broken");
    const char *jobs = md_count(pool, total, "job");
    int passed = run_count(run, JOB_PASSED), failed = run_count(run, JOB_FAILED);
    int untested =
        run_count(run, JOB_ERROR) + run_count(run, JOB_BLOCKED) + run_count(run, JOB_CANCELLED);
    if (run->verdict == VERDICT_FAILED)
        return pool_printf(pool, "❌ %d of %s failed%s", failed, jobs,
                           words_in_brackets(pool, notes));
    if (run->verdict == VERDICT_ERROR)
        return pool_printf(pool, "⚠️ %d of %s could not be tested%s", untested, jobs,
                           words_in_brackets(pool, notes));
    return pool_printf(pool, "✅ %d of %s passed%s%s", passed, jobs,
                       passed < total ? ", all required ones among them" : "",
                       words_in_brackets(pool, notes));
}

/* Why a verdict rests on no build, or NULL. */
static const char *why_unbuilt(const Report *report, const Run *run)
{
    if (run->verdict == VERDICT_ERROR && verdict_missed_job(run))
        return pool_printf(report->pool, "The job %s %s before it had passed.",
                           md_code(report->pool, verdict_missed_job(run)->name),
                           words_how_it_left(report->repo, verdict_missed_job(run)));
    if (run_count_configured(run))
        return NULL;
    if (config_lacks_jobs_file(report->repo))
        return "This change touches only the jobs file, and that is valid.";
    if (words_has_only_queue_jobs(report, run))
        return "Its jobs run only in the merge queue, so nothing was built yet.";
    return run->needs_no_jobs
               ? "The path rules select no job for this change, so nothing was built."
               : pool_printf(report->pool,
                             "Nothing was tested: an admin must configure a job for %s.",
                             md_code(report->pool, run->checkout.base));
}

void run_comment_flag(const Report *report, GString *comment, const Run *run, bool is_verdict)
{
    const char *sentence = is_verdict ? why_unbuilt(report, run) : NULL;
    /* Tools know only these two verdicts, so an error's flag begins like a failure's. */
    const char *flag = !is_verdict                      ? "Testing Jenkins Projects:"
                       : run->verdict == VERDICT_PASSED ? "Jenkins Testing: all Jobs PASSED"
                       : run->verdict == VERDICT_ERROR  ? SOME_FAILED " to give a result"
                                                        : SOME_FAILED;
    words_flag(report, comment, CONTEXT_TEST, sentence ?: flag, sentence);
}

static const char *job_row(const Report *report, const Job *job)
{
    Pool *pool = report->pool;
    const Build *build = job_build(job);
    bool has_started = build && build->build_number;
    return pool_printf(
        pool, "| %s | %s | %s | %s | %s |", md_cell(pool, job->name),
        has_started ? link_job(report, job, pool_printf(pool, "#%" PRId64, build->build_number))
                    : "",
        words_job_status(pool, job),
        has_started && build->wait != WAIT_AGENT ? md_duration(pool, build_waited_ms(build)) : "",
        has_started && build->verdict ? md_duration(pool, build_ran_ms(build)) : "");
}

static void add_table(const Report *report, GString *comment, const List *jobs)
{
    g_string_append(comment, "| Job | Build | Status | Waited | Ran |\n|---|---|---|--:|--:|\n");
    List *rows = pool_list(report->pool);
    LIST_EACH (const Job, job, jobs)
        list_add(rows, job_row(report, job));
    md_add_lines(comment, rows);
    g_string_append_c(comment, '\n');
}

static int by_rank(const void *a, const void *b)
{
    static const int ranks[] = {
        [JOB_FAILED] = 0,    [JOB_ERROR] = 1,   [JOB_BLOCKED] = 2,
        [JOB_CANCELLED] = 2, [JOB_RUNNING] = 3, [JOB_QUEUED] = 3,
        [JOB_WAITING] = 3,   [JOB_PASSED] = 4,  [JOB_DROPPED] = 5,
    };
    return ranks[(*(Job *const *)a)->state] - ranks[(*(Job *const *)b)->state];
}

static const char *why_started(Pool *pool, const Run *run)
{
    if (run->reason == REASON_MERGE_LINE)
        return "because its turn to merge came and the target had moved";
    if (run->reason == REASON_TARGET_FIXED)
        return "because jobs that were broken on the target pass there again";
    if (run->reason == REASON_ADMIN_RETEST)
        return "as a retest for an admin";
    if (run->reason != REASON_NEW_HEAD)
        return pool_printf(pool, "as a retest for %s", md_login(pool, run->asked_by));
    if (text_is_set(run_inspector(run)))
        return pool_printf(pool, "after inspection by %s", md_login(pool, run_inspector(run)));
    return pool_printf(pool, "because %s is a trusted author", md_login(pool, run->author));
}

void run_comment_broken_target(const Report *report, GString *comment, const Run *run)
{
    enum {
        LIST_BYTES = 4000
    };
    Pool *pool = report->pool;
    const char *base = md_code(pool, run->checkout.base);
    List *lines = pool_list(pool);
    LIST_EACH (const Job, job, run->jobs)
        if (job_blames_target(job))
            list_add(lines,
                     pool_printf(pool, "- %s, first seen at %s%s", md_code(pool, job->name),
                                 link_commit(report, run->target_repo, &job->broken_at),
                                 job->blame == BLAME_FIXED_TARGET ? ", and fixed since" : ""));
    if (!lines->len)
        return;
    g_string_append_printf(comment, "Also %s on %s by itself, without this change:\n\n",
                           advice_target_is_broken(run) ? "failing" : "failed", base);
    md_add_lines_within(comment, lines, LIST_BYTES);
    g_string_append_printf(comment, "\n%s", advice_target_retest(pool, run, md_code));
    const char *own = advice_own_troubles(pool, run);
    if (own)
        g_string_append_printf(comment, " **%s**", own);
    g_string_append(comment, "\n\n");
}

static void add_advice(const Report *report, GString *comment, const Run *run)
{
    const char *advice = advice_retest(report->pool, report->repo, run, md_code);
    if (advice)
        g_string_append_printf(comment, "%s\n\n", advice);
}

static void add_legend(GString *comment, const Run *run)
{
    if (count_jobs(run, is_carried))
        g_string_append_printf(
            comment,
            "*Carried over:* it %s for this commit, so it was not "
            "built again%s. `/retest all` repeats every job.\n\n",
            run->reason == REASON_TARGET_FIXED || run->reason == REASON_ADMIN_RETEST
                ? "has its result"
                : "had passed",
            words_tests_merge(run) ? ", and may have been tested against an earlier target" : "");
    if (count_jobs(run, job_is_flaky))
        g_string_append(comment,
                        "*Flaky:* it failed and then passed for the same commit and target.\n\n");
    if (count_jobs(run, job_passed_on_a_retest))
        g_string_append(comment, "*Passed on a retest:* it had failed with an earlier target.\n\n");
}

static bool tests_head(const Job *job)
{
    return kind_traits(job->kind)->starts_by_push && job->state != JOB_DROPPED;
}

static void add_commits(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    bool has_result = run->verdict == VERDICT_PASSED || run->verdict == VERDICT_FAILED;
    bool tests_merge = words_tests_merge(run);
    const char *against =
        tests_merge ? pool_printf(pool, "against %s at %s", md_code(pool, run->checkout.base),
                                  link_commit(report, run->target_repo, &run->checkout.target))
                    : "as it is";
    g_string_append_printf(comment,
                           has_result ? "Commit %s was tested %s, %s.%s\n\n"
                                      : "This run tests commit %s %s, %s.%s\n\n",
                           link_commit(report, run->target_repo, &run->head), against,
                           why_started(pool, run),
                           tests_merge && count_jobs(run, tests_head)
                               ? " Workflow and multibranch jobs test the commit as it is."
                               : "");
}

static void add_jobs_without_axes(const Report *report, GString *comment, const List *jobs)
{
    List *others = pool_list(report->pool);
    LIST_EACH (const Job, job, jobs)
        if (!list_size(job->axes))
            list_add(others, job);
    if (!others->len)
        return;
    g_string_append(comment, "Outside the matrix:\n\n");
    add_table(report, comment, others);
}

void run_comment_body(const Report *report, GString *comment, const Run *run, bool is_verdict)
{
    Pool *pool = report->pool;
    List *jobs = pool_list(pool);
    g_ptr_array_extend(jobs, run->jobs, NULL, NULL);
    jobs_file_add_note(report, comment, run);
    if (!jobs->len)
        return;
    bool has_axes = breakdown_applies(run);
    if (has_axes && !is_verdict) {
        add_commits(report, comment, run);
        link_add_configured(report, comment, run);
        summary_plan(report, comment, run);
        return;
    }
    Breakdown breakdown =
        has_axes ? breakdown_of(pool, run, report->repo->report.hide_axes) : (Breakdown){ 0 };
    if (is_verdict) {
        g_ptr_array_sort(jobs, by_rank);
        run_comment_broken_target(report, comment, run);
        summary_hints(report, comment, &breakdown);
        failures_explain(report, comment, jobs);
        add_advice(report, comment, run);
    }
    add_commits(report, comment, run);
    link_add_configured(report, comment, run);
    if (has_axes) {
        summary_add(report, comment, run, &breakdown);
        add_jobs_without_axes(report, comment, jobs);
    } else {
        add_table(report, comment, jobs);
    }
    add_legend(comment, run);
    if (is_verdict)
        run_details_steps(report, comment, run);
    run_details(report, comment, run);
}

const char *run_comment_failing_headline(Pool *pool, const Run *run)
{
    int failed = run_count(run, JOB_FAILED);
    return pool_printf(pool, "❌ Early result: %s %s failed", md_count(pool, failed, "job"),
                       failed == 1 ? "has" : "have");
}

void run_comment_first_failure(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    g_string_append_printf(comment, "### %s\n\n", run_comment_failing_headline(pool, run));
    words_flag(report, comment, CONTEXT_TEST, SOME_FAILED, NULL);
    List *jobs = pool_list(pool);
    g_ptr_array_extend(jobs, run->jobs, NULL, NULL);
    g_ptr_array_sort(jobs, by_rank);
    run_comment_broken_target(report, comment, run);
    failures_explain(report, comment, jobs);
    add_advice(report, comment, run);
    add_commits(report, comment, run);
    link_add_configured(report, comment, run);
}

void run_comment_optional(const Report *report, GString *comment, const Run *run)
{
    List *jobs = pool_list(report->pool);
    LIST_EACH (const Job, job, run->jobs)
        if (!job->required && job->state != JOB_DROPPED)
            list_add(jobs, job);
    g_ptr_array_sort(jobs, by_rank);
    failures_explain(report, comment, jobs);
    add_table(report, comment, jobs);
    g_string_append(comment, "These jobs do not change the verdict.\n\n");
}
