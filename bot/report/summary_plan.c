/* The STARTED comment of a run with axes. Each change to it costs a write, so little changes. */
#include "bot/report/internal.h"

enum {
    PLAN_BYTES = 2500
};

const char *summary_progress(Pool *pool, const Progress *progress)
{
    bool is_rough = progress->at_least && progress->at_least < progress->jobs;
    return pool_printf(pool, "%d%s of %s finished", progress->at_least, is_rough ? "+" : "",
                       md_count(pool, progress->jobs, "job"));
}

static int by_size(const void *left, const void *right)
{
    const Group *a = *(Group *const *)left, *b = *(Group *const *)right;
    return b->figures.jobs - a->figures.jobs ?: strcmp(a->name, b->name);
}

static const char *plan_row(Pool *pool, const char *name, int jobs, int carried)
{
    return pool_printf(pool, "| %s | %d%s |", name, jobs - carried,
                       carried ? pool_printf(pool, " (%d carried over)", carried) : "");
}

static void add_projects(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    Breakdown breakdown = breakdown_outline(pool, run, report->repo->report.hide_axes);
    g_ptr_array_sort(breakdown.projects, by_size); /* Failures must not move the rows. */
    int other_jobs = breakdown.figures.jobs, other_carried = breakdown.figures.carried;
    List *rows = pool_list(pool);
    LIST_EACH (const Group, project, breakdown.projects) {
        const Figures *figures = &project->figures;
        list_add(rows, plan_row(pool, *project->name ? summary_cell(pool, project->name) : "matrix",
                                figures->jobs, figures->carried));
        other_jobs -= figures->jobs;
        other_carried -= figures->carried;
    }
    if (other_jobs)
        list_add(rows, plan_row(pool, "*outside the matrix*", other_jobs, other_carried));
    g_string_append(comment, "| Project | Jobs |\n|---|--:|\n");
    md_add_lines_within(comment, rows, PLAN_BYTES);
    g_string_append_c(comment, '\n');
}

void summary_plan(const Report *report, GString *comment, const Run *run)
{
    Progress progress = progress_of(run);
    const Job *failed = progress.first_failure;
    add_projects(report, comment, run);
    if (run->verdict != VERDICT_CANCELLED)
        g_string_append_printf(comment, "**%s.** The results come in a comment of their own.\n\n",
                               summary_progress(report->pool, &progress));
    if (failed)
        g_string_append_printf(comment, "❌ First to fail: %s\n\n",
                               link_job(report, failed, summary_job_name(report, failed, NULL)));
}
