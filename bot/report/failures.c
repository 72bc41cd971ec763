/* What went wrong in a run, for someone who may have no access to Jenkins. */
#include "bot/report/internal.h"

void failures_explain(const Report *report, GString *comment, const List *jobs)
{
    Pool *pool = report->pool;
    List *lines = pool_list(pool);
    LIST_EACH (const Job, job, jobs)
        if (job->state == JOB_FAILED || job->state == JOB_ERROR)
            list_add(lines, pool_printf(pool, "- %s %s: %s.",
                                        link_job(report, job, md_code(pool, job->name)),
                                        job->state == JOB_FAILED ? "failed" : "could not be tested",
                                        words_cause(pool, list_last(job->builds), md_code)));
    md_add_lines(comment, lines);
    if (lines->len)
        g_string_append_c(comment, '\n');
}
