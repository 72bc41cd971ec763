/* What the bot says of a branch that is tested by itself. */
#include "bot/report/internal.h"

enum {
    SHOWN_JOBS = 3
};

static Status status_of(const Report *report, const Run *run)
{
    Pool *pool = report->pool;
    if (run->verdict != VERDICT_PASSED)
        return run_status(report, run);
    int reused = 0;
    const char *passed = "";
    LIST_EACH (const Job, job, run->jobs) {
        reused += job->state == JOB_PASSED && job->carried_from;
        passed = job->state == JOB_PASSED ? job->name : passed;
    }
    int count = run_count(run, JOB_PASSED), jobs = run_count_configured(run);
    const char *words =
        count < jobs
            ? pool_printf(pool, "%d of %d jobs passed, all required ones among them", count, jobs)
        : count == 1 ? pool_printf(pool, "%s passed", passed)
                     : pool_printf(pool, "%d jobs passed", count);
    return (Status){
        .state = STATE_SUCCESS,
        .description = pool_printf(
            pool, "%s%s%s", jobs_file_prefix(pool, &run->jobs_file, words),
            reused ? pool_printf(pool, " (%d reused from a run of the same tree)", reused) : "",
            run->reason == REASON_SUSPECT ? ". Only jobs in doubt were tested" : ""),
    };
}

List *branch_statuses(const Report *report)
{
    Pool *pool = report->pool;
    const Run *run = report->decision->run;
    List *statuses = pool_list(pool);
    if (!run || report->repo->hides_context[CONTEXT_BRANCH])
        return statuses;
    Status status = status_of(report, run);
    status.url = link_dashboard(report, run) ?: status.url;
    list_add(statuses,
             status_finish(report, status, report->repo->contexts[CONTEXT_BRANCH], &run->head));
    return statuses;
}

/* NULL if no job is. */
static const char *what_is_broken(const Report *report)
{
    Pool *pool = report->pool;
    List *jobs = pool_list(pool);
    int count = 0;
    LIST_EACH (const BranchResult, job, report->decision->branch_results)
        if (job->breakage == BREAKAGE_OPEN && ++count <= SHOWN_JOBS)
            list_add(jobs, pool_printf(pool, "%s since %s", job->name,
                                       words_short_sha(pool, &job->first_bad)));
    if (count > SHOWN_JOBS)
        list_add(jobs, pool_printf(pool, "and %d more", count - SHOWN_JOBS));
    return count ? list_join(pool, jobs, ", ") : NULL;
}

static const char *what_goes_on(const Report *report)
{
    Pool *pool = report->pool;
    const Decision *decision = report->decision;
    const Run *run = decision->run;
    switch (decision->branch_stage) {
    case BRANCH_UNCOVERED:
        return "No longer tested by itself";
    case BRANCH_WITHOUT_JOBS:
        return "No job runs for this branch; see `runs_for`";
    case BRANCH_WITHOUT_JOBS_FILE:
        return jobs_file_lacking(pool, &decision->branch.jobs_file);
    case BRANCH_LOOKUP_FAILED:
        return pool_printf(pool, "Could not read a branch's tip; retrying: %s", decision->trouble);
    case BRANCH_FETCHING:
        return decision->git->outcome == FETCH_FAILED
                   ? pool_printf(pool, "Could not fetch its tip; retrying: %s",
                                 decision->git->error)
                   : "Fetching its tip";
    case BRANCH_IDLE:
    case BRANCH_TESTING:
        break;
    }
    if (run)
        return pool_printf(pool, "At %s: %s", words_short_sha(pool, &run->head),
                           status_of(report, run).description);
    return "No job is suspect, so nothing needs testing";
}

const char *branch_reason(const Report *report)
{
    const char *broken = what_is_broken(report);
    return broken ? pool_printf(report->pool, "Broken: %s. %s", broken, what_goes_on(report))
                  : what_goes_on(report);
}
