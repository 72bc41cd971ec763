/* The three statuses on the head of one of GitHub's merge groups. */
#include "bot/policy/control.h"
#include "bot/policy/queue/decide.h"
#include "bot/report/internal.h"

static Status pending(const char *description)
{
    return (Status){ .state = STATE_PENDING, .description = description };
}

static Status pre_test_status(const Report *report)
{
    Pool *pool = report->pool;
    const Decision *decision = report->decision;
    const GitTask *task = decision->git;
    switch (decision->group_stage) {
    case GROUP_TESTING:
        return (Status){ .state = STATE_SUCCESS,
                         .description =
                             pool_printf(pool, "Made only of commits that may be tested: %s",
                                         report_changes(pool, decision->run)) };
    case GROUP_GATED:
        return pending(pool_printf(
            pool, "It holds #%d, whose commit the bot has not admitted to testing; see there",
            decision->unfit_pull));
    case GROUP_LOOKUP_FAILED:
        return pending(
            pool_printf(pool, "Could not read what it holds; retrying: %s", decision->trouble));
    case GROUP_WITHOUT_JOBS_FILE:
        return (Status){ .state = STATE_ERROR,
                         .description = jobs_file_lacking(
                             pool, &((Layer *)list_at(report->snapshot->layers, 0))->jobs_file) };
    case GROUP_DIFFERS:
        return (Status){ .state = STATE_ERROR,
                         .description =
                             "Not tested: merging the admitted commits does not give this tree. "
                             "Update the pull request's branch, and queue it again" };
    default:
        return pending(
            task && task->outcome == FETCH_FAILED
                ? pool_printf(pool, "Could not fetch the commits; retrying: %s", task->error)
                : "Checking that it holds only commits that may be tested");
    }
}

static Status test_status(const Report *report)
{
    const Run *run = report->decision->run;
    if (!run)
        return pre_test_status(report);
    Status status = run_status(report, run);
    status.url = link_dashboard(report, run) ?: status.url;
    return status;
}

static Status pre_merge_status(const Report *report)
{
    const Decision *decision = report->decision;
    int number = group_parse_name(report->pool, decision->group.name).number;
    const Control *pause = pause_of_merge(report->snapshot->pauses, decision->group.repo, number);
    if (pause)
        return pending(
            pool_printf(report->pool, "Merging is paused %s", waits_pause(report->pool, pause)));
    if (decision->approval.granted)
        return (Status){ .state = STATE_SUCCESS,
                         .description = pool_printf(report->pool, "#%d is approved", number) };
    if (!decision->run)
        return pending("Waiting for its commits to be checked");
    Status status =
        pending(pool_printf(report->pool, "Waiting for maintainers to approve #%d", number));
    /* Its pull request may just have been merged. */
    status.claim = decision->approval.known ? CLAIM_STANDING : CLAIM_FALLBACK;
    return status;
}

List *group_statuses(const Report *report)
{
    static Status (*const makers[])(const Report *) = {
        [CONTEXT_PRE_TEST] = pre_test_status,
        [CONTEXT_TEST] = test_status,
        [CONTEXT_PRE_MERGE] = pre_merge_status,
    };
    List *statuses = pool_list(report->pool);
    for (size_t context = 0; context < G_N_ELEMENTS(makers); context++)
        if (report->decision->group_stage != GROUP_GONE && !report->repo->hides_context[context])
            list_add(statuses,
                     status_finish(report, makers[context](report), report->repo->contexts[context],
                                   &report->decision->group.head));
    return statuses;
}

const char *group_reason(const Report *report)
{
    return report->decision->group_stage == GROUP_GONE
               ? "No longer in GitHub's queue, or not tested"
               : test_status(report).description;
}
