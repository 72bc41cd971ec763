/* With `report.job_statuses`: a status for each job's context. */
#include "bot/report/internal.h"

static const struct {
    StatusState state;
    const char *words;
} by_state[] = {
    [JOB_WAITING] = { STATE_PENDING, "Waiting to start" },
    [JOB_QUEUED] = { STATE_PENDING, "Waiting to start" },
    [JOB_RUNNING] = { STATE_PENDING, "Running" },
    [JOB_PASSED] = { STATE_SUCCESS, "Passed" },
    [JOB_FAILED] = { STATE_FAILURE, "Failed" },
    [JOB_ERROR] = { STATE_ERROR, "Not tested" },
    [JOB_CANCELLED] = { STATE_ERROR, "Cancelled" },
    [JOB_DROPPED] = { STATE_SUCCESS, "Not needed for this change" },
    [JOB_BLOCKED] = { STATE_ERROR, "Not started, since a job that it needs did not pass" },
};

static Status status_of(const Report *report, const Job *job)
{
    Pool *pool = report->pool;
    Status status = { .state = by_state[job->state].state,
                      .description = by_state[job->state].words,
                      .url = link_job_url(report, job) };
    if (job->state == JOB_FAILED || job->state == JOB_ERROR)
        status.description = pool_printf(pool, "%s: %s", status.description,
                                         words_cause(pool, job_build(job), words_plain));
    else if (job->state == JOB_PASSED && report->decision->is_stale)
        status = (Status){ .state = STATE_PENDING, .description = "The pass is stale" };
    else if (job->carried_from)
        status.description = "Passed, carried over from an earlier run";
    else if (job_is_flaky(job))
        status.description = "Passed, but flaky";
    return status;
}

List *job_statuses(const Report *report)
{
    const Decision *decision = report->decision;
    List *statuses = pool_list(report->pool);
    LIST_EACH (const JobConfig, configured, report->repo->jobs) {
        const Job *job =
            decision->stage == STAGE_RUN ? run_job(decision->run, configured->name) : NULL;
        /* Outside a run there is nothing to say, but an earlier result must not stand. */
        Status status = { .state = STATE_PENDING,
                          .description = "Waiting for the next run",
                          .claim = CLAIM_AMENDMENT };
        if (job)
            status = status_of(report, job);
        else if (decision->stage == STAGE_RUN && !configured->manual &&
                 config_covers_branch(configured->branches, decision->pull.base))
            status = (Status){ .state = STATE_SUCCESS, .description = by_state[JOB_DROPPED].words };
        status.context = configured->context;
        list_add(statuses, POOL_COPY(report->pool, &status));
    }
    return statuses;
}
