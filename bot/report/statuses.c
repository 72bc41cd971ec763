/* The three statuses. One that is pending says what it waits for, and who can act. */
#include "bot/policy/control.h"
#include "bot/report/internal.h"

enum {
    LONGEST_DESCRIPTION = 140
};

static Status pending(const char *description)
{
    return (Status){ .state = STATE_PENDING, .description = description };
}

static Status success(const char *description)
{
    return (Status){ .state = STATE_SUCCESS, .description = description };
}

static const char *inspection_request(const Report *report)
{
    static const char *const reasons[] = {
        [DISTRUST_AUTHOR] = "",
        [DISTRUST_FOREIGN_FORK] = "The branch is in someone else's fork. ",
        [DISTRUST_DELETED_FORK] = "The fork was deleted. ",
        [DISTRUST_PIPELINE_FILES] = "Pipeline files are changed. ",
    };
    const char *reason = reasons[report->decision->distrust];
    const char *who = config_has_inspectors(report->repo) ? "An inspector" : "A maintainer";
    if (words_needs_sha(report))
        return pool_printf(report->pool,
                           "%s%s must inspect this commit and comment /ok-to-test with "
                           "its full SHA",
                           reason, who);
    return pool_printf(report->pool, "%s%s must inspect this commit and add the label %s", reason,
                       who, report->repo->labels[LABEL_INSPECTED]);
}

static Status pre_test_status(const Report *report)
{
    const Decision *decision = report->decision;
    Pool *pool = report->pool;
    switch (decision->gate) {
    case GATE_INSPECTED:
        return success(pool_printf(pool, "Inspected by %s", decision->pull.inspector));
    case GATE_TRUSTED:
        return success(
            pool_printf(pool, "%s is trusted, so no inspection is needed", decision->pull.author));
    case GATE_UNKNOWN:
        return pending(pool_printf(pool,
                                   "Could not check whether the author is trusted; retrying: %s",
                                   decision->trouble));
    case GATE_SHUT:
        break;
    }
    if (decision->trouble && decision->approval.known)
        return pending(pool_printf(pool, "Could not check a label or command; retrying: %s",
                                   decision->trouble));
    return pending(inspection_request(report));
}

static Status test_status(const Report *report)
{
    const Decision *decision = report->decision;
    const char *base = decision->pull.base;
    Pool *pool = report->pool;
    switch (decision->stage) {
    case STAGE_RUN:
        if (decision->run->verdict == VERDICT_ERROR && verdict_missed_job(decision->run))
            return (Status){ .state = STATE_ERROR,
                             .description = pool_printf(
                                 pool, "Comment /retest: a job %s before it had passed: %s",
                                 words_how_it_left(report->repo, verdict_missed_job(decision->run)),
                                 verdict_missed_job(decision->run)->name) };
        return run_status(report, decision->run);
    case STAGE_EVENTS_UNREAD:
        return pending(
            pool_printf(pool, "Could not confirm the inspection; retrying: %s", decision->trouble));
    case STAGE_HELD:
        return pending(words_hold(report));
    case STAGE_FETCHING:
        return pending(pool_printf(pool, "Fetching this commit and merging it with %s", base));
    case STAGE_FETCH_FAILED:
        return pending(
            pool_printf(pool, "Could not fetch the commits; retrying: %s", decision->git->error));
    case STAGE_LOOKUP_FAILED:
        return pending(pool_printf(pool, "Could not read a support repository; retrying: %s",
                                   decision->trouble));
    case STAGE_CONFLICT:
        return (Status){ .state = STATE_FAILURE,
                         .description = pool_printf(
                             pool, "Conflicts with %s; the author must merge or rebase: %s", base,
                             list_join(pool, decision->git->conflicts, ", ")) };
    case STAGE_UNRELATED:
        return (Status){ .state = STATE_FAILURE,
                         .description = pool_printf(pool, "Cannot be merged with %s: %s", base,
                                                    decision->git->error) };
    case STAGE_BAD_JOBS_FILE:
    case STAGE_NO_JOBS_FILE:
        return jobs_file_status(report);
    case STAGE_LABEL_UNREAD:
        return pending(pool_printf(pool, "Checking who has set a label that selects jobs%s%s",
                                   decision->trouble ? "; retrying: " : "",
                                   decision->trouble ?: ""));
    default:
        return pending(
            pool_printf(pool, "Waiting for %s to inspect this commit", words_inspector(report)));
    }
}

/* What stands between an approved pull request and its merge, or NULL. A single failed request is
 * not worth a status. */
static const char *merge_obstacle(const Report *report)
{
    Pool *pool = report->pool;
    const Decision *decision = report->decision;
    const Pull *pull = &decision->pull;
    if (decision->merging == MERGING_PAUSED)
        return pool_printf(pool, "merging is paused %s",
                           waits_pause(pool, pause_of_landing(report->snapshot->pauses, pull,
                                                              config_has_queue(report->repo))));
    if (decision->merging == MERGING_AFTER_CHECKS)
        return words_awaited_check(report);
    if (decision->merging == MERGING_EJECTED)
        return "it has left the merge queue";
    if (decision->merging == MERGING_UNSURE && pull->failures > 1)
        return pool_printf(pool, "the merge waits for a read that keeps failing: %s",
                           decision->trouble);
    if (decision->merging < MERGING_UNSURE)
        return NULL;
    if (text_is_set(pull->merge_refusal))
        return pool_printf(pool, "GitHub refused the merge: %s", pull->merge_refusal);
    if (text_is_set(pull->merge_delay) && pull->merge_tries > 1)
        return pool_printf(pool, "GitHub has not merged it yet; retrying: %s", pull->merge_delay);
    return NULL;
}

static Status pre_merge_status(const Report *report)
{
    const Approval *approval = &report->decision->approval;
    Pool *pool = report->pool;
    int wanted = report->repo->merge.approvals;
    if (!approval->known) {
        Status status = pending("Could not check the reviews; retrying");
        status.claim = CLAIM_FALLBACK;
        return status;
    }
    if (list_size(approval->objectors))
        return pending(pool_printf(pool, "Waiting for %s, who requested changes, to approve",
                                   list_join(pool, approval->objectors, ", ")));
    if (!approval->granted)
        return pending(pool_printf(pool, "Waiting for maintainers to approve this commit: %u of %s",
                                   list_size(approval->approvers),
                                   md_count(pool, wanted, "approval")));
    const char *approved =
        list_size(approval->approvers)
            ? pool_printf(pool, "Approved by %s", list_join(pool, approval->approvers, ", "))
            : "No approval is needed";
    const Pull *pull = &report->decision->pull;
    const char *obstacle = merge_obstacle(report);
    if (obstacle)
        return success(pool_printf(pool, "%s, but %s", approved, obstacle));
    const QueueEntry *entry = report->snapshot->entry;
    bool waits = pull->in_line && !(entry && entry->state == ENTRY_LANDING);
    return success(waits ? pool_printf(pool, "%s, and in line to be merged", approved) : approved);
}

const Status *status_finish(const Report *report, Status status, const char *context,
                            const Sha *head)
{
    const Snapshot *snapshot = report->snapshot;
    status.repo = snapshot->repo->id;
    status.subject = snapshot->subject->id;
    status.context = context;
    status.head = *head;
    status.description =
        pool_take(report->pool, text_line(status.description, LONGEST_DESCRIPTION));
    return POOL_COPY(report->pool, &status);
}

static Status linked(const Report *report, Status status, const Run *run)
{
    status.url = link_dashboard(report, run) ?: status.url;
    return status;
}

List *statuses_standing(const Report *report)
{
    static Status (*const makers[])(const Report *) = {
        [CONTEXT_PRE_TEST] = pre_test_status,
        [CONTEXT_TEST] = test_status,
        [CONTEXT_PRE_MERGE] = pre_merge_status,
    };
    List *statuses = pool_list(report->pool);
    const Sha *head = &report->decision->pull.head;
    const Run *run = report->decision->stage == STAGE_RUN ? report->decision->run : NULL;
    for (size_t context = 0; context < G_N_ELEMENTS(makers); context++) {
        if (report->repo->hides_context[context])
            continue;
        Status status =
            linked(report, makers[context](report), context == CONTEXT_TEST ? run : NULL);
        status.leads = true;
        list_add(statuses, status_finish(report, status, report->repo->contexts[context], head));
    }
    /* When the queue is turned off, a status that was green for its turn must not stay so. */
    bool tells_of_queue = config_has_queue(report->repo) || report->snapshot->pull->in_line;
    if (tells_of_queue && !report->repo->hides_context[CONTEXT_QUEUE])
        list_add(statuses, status_finish(report, queue_pull_status(report),
                                         report->repo->contexts[CONTEXT_QUEUE], head));
    List *of_jobs = report->repo->report.job_statuses ? job_statuses(report) : NULL;
    LIST_EACH (const Status, status, of_jobs)
        list_add(statuses, status_finish(report, *status, status->context, head));
    return statuses;
}

const Status *statuses_parting(const Report *report, const Run *run)
{
    const Decision *decision = report->decision;
    bool is_withdrawn =
        decision->stage == STAGE_UNCOVERED && sha_equal(&run->head, &decision->pull.head);
    if (report->snapshot->run->verdict != VERDICT_NONE || is_withdrawn)
        return NULL;
    Status status = {
        .state = STATE_ERROR,
        .description = pool_printf(report->pool, "Cancelled: %s", words_ending(run->ending)),
        .claim = CLAIM_PARTING,
    };
    return status_finish(report, linked(report, status, run), report->repo->contexts[CONTEXT_TEST],
                         &run->head);
}

const char *statuses_reason(const Report *report)
{
    const Decision *decision = report->decision;
    switch (decision->stage) {
    case STAGE_CLOSED:
        if (decision->pull.removed)
            return "Its repository is no longer configured";
        return report->snapshot->seen.merged ? "Merged" : "Closed";
    case STAGE_UNCOVERED:
        return "Its target branch is not tested";
    case STAGE_DORMANT:
        return "Was open before the bot took over; waiting for a push, review, command or AT: "
               "label";
    case STAGE_STALE_READ:
        return decision->pull.reason;
    case STAGE_GATED:
        return pre_test_status(report).description;
    default:
        break;
    }
    if (decision->merging == MERGING_AFTER_STATUSES)
        return "Ready, and will be merged once GitHub has taken the bot's statuses";
    if (decision->merging == MERGING_EJECTED)
        return queue_pull_status(report).description;
    if (decision->pull.in_line)
        return pool_printf(report->pool, "Merge queue: %s", queue_pull_status(report).description);
    Status test = test_status(report);
    if (test.state != STATE_SUCCESS)
        return test.description;
    const char *reason =
        pool_printf(report->pool, "%s. %s", test.description, pre_merge_status(report).description);
    if (decision->merging == MERGING_NEEDS_LABEL && decision->approval.granted)
        return pool_printf(report->pool, "%s. A maintainer can add the label %s to have it merged",
                           reason, report->repo->labels[LABEL_AUTOMERGE]);
    return reason;
}
