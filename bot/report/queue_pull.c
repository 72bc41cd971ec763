/* What a pull request says of its time in the merge queue: a status, and a comment if it is
 * ejected. */
#include "bot/policy/control.h"
#include "bot/report/internal.h"

static const char *why_it_is_out(const Report *report)
{
    Pool *pool = report->pool;
    const Decision *decision = report->decision;
    if (decision->merging == MERGING_PAUSED)
        return pool_printf(
            pool, "it is paused %s",
            waits_pause(pool, pause_of_landing(report->snapshot->pauses, &decision->pull, true)));
    if (decision->merging == MERGING_NEEDS_LABEL)
        return pool_printf(pool, "a maintainer can add the label %s",
                           report->repo->labels[LABEL_AUTOMERGE]);
    if (decision->merging == MERGING_AFTER_CHECKS)
        return words_awaited_check(report);
    if (decision->hold != HOLD_NONE)
        return "it is on hold";
    return "it enters once it has passed and is approved";
}

/* A failed read is no reason to take back a red status. */
static bool stays_ejected(const Report *report)
{
    const Decision *decision = report->decision;
    return decision->merging == MERGING_EJECTED ||
           (decision->merging == MERGING_UNSURE && !decision->pull.in_line &&
            g_str_has_prefix(decision->pull.ejected_for ?: "",
                             pool_printf(report->pool, "%d:", decision->pull.run)));
}

Status queue_pull_status(const Report *report)
{
    Pool *pool = report->pool;
    const Pull *pull = &report->decision->pull;
    const QueueEntry *entry = report->snapshot->entry;
    Status status = { .state = STATE_PENDING,
                      .url = link_queue(report, pull->base, entry ? entry->run : 0) };
    if (!config_has_queue(report->repo) && !sha_equal(&pull->landed, &pull->head)) {
        status.description = "Withdrawn: the merge queue is turned off";
        status.claim = CLAIM_AMENDMENT;
    } else if (sha_equal(&pull->landed, &pull->head)) {
        status =
            (Status){ .state = STATE_SUCCESS, .description = "Merged", .claim = CLAIM_FALLBACK };
    } else if (stays_ejected(report)) {
        status.state = STATE_FAILURE;
        status.description = pull->ejection;
        status.claim = report->decision->is_newly_ejected ? CLAIM_STANDING : CLAIM_FALLBACK;
    } else if (report->decision->merging == MERGING_REFUSED ||
               (pull->in_line && text_is_set(pull->merge_refusal) &&
                !(entry && entry->state == ENTRY_LANDING))) {
        status.state = STATE_FAILURE;
        status.description =
            pool_printf(pool, "Left the queue: GitHub refused the merge: %s", pull->merge_refusal);
    } else if (pull->in_line) {
        status.state = entry && entry->state == ENTRY_LANDING ? STATE_SUCCESS : STATE_PENDING;
        status.description =
            entry && text_is_set(entry->words) ? entry->words : "Entering the queue";
    } else {
        status.description = pool_printf(pool, "Not in the queue: %s", why_it_is_out(report));
        status.claim = CLAIM_AMENDMENT;
    }
    return status;
}

const char *queue_pull_parting(const Report *report)
{
    const Pull *before = report->snapshot->pull, *after = &report->decision->pull;
    const PullView *seen = &report->snapshot->seen;
    if (!before->in_line || after->in_line || (seen->merged && sha_is_set(&before->merged_onto)))
        return NULL;
    if (!after->open)
        return seen->merged ? "Left the queue: someone else merged it"
                            : "Left the queue: it was closed";
    return sha_equal(&before->head, &after->head) ? NULL : "Left the queue: there was a new push";
}

static void add_conflict(const Report *report, GString *comment, const QueueEntry *entry)
{
    Pool *pool = report->pool;
    const char *repo = report->snapshot->repo->full_name;
    const char *base = md_code(pool, report->decision->pull.base);
    bool has_paths = list_size(entry->conflicts) > 0;
    words_flag(report, comment, CONTEXT_QUEUE, NULL,
               pool_printf(pool, "Commit %s %s with %s, which is now at %s%s",
                           link_commit(report, repo, &entry->head),
                           has_paths ? "conflicts" : "shares no history", base,
                           link_commit(report, repo, &entry->onto), has_paths ? ", in:" : "."));
    List *lines = pool_list(pool);
    LIST_EACH (const char, path, entry->conflicts)
        list_add(lines, pool_printf(pool, "- %s", md_code(pool, path)));
    md_add_lines(comment, lines);
    g_string_append_printf(comment, "\nMerge or rebase onto %s, and push.\n\n", base);
}

/* They are named in code, where GitHub makes no cross-reference. */
static const char *those_ahead(const Report *report, const Run *run)
{
    List *names = pool_list(report->pool);
    LIST_EACH (const Change, change, run->checkout.changes)
        if (change->number != report->decision->pull.number)
            list_add(names, pool_printf(report->pool, "`#%d`", change->number));
    return names->len
               ? pool_printf(report->pool, " and after %s, which %s ahead in the queue",
                             list_join(report->pool, names, ", "), names->len > 1 ? "were" : "was")
               : "";
}

/* If the job has passed on the pull request itself, the difference is the cause. */
static void add_hint(const Report *report, GString *comment, const Run *run, const char *name)
{
    Pool *pool = report->pool;
    const Job *own = run_job(report->decision->run, name);
    if (!own || own->state != JOB_PASSED)
        return;
    const char *since = md_link(pool, "what has been merged since",
                                pool_printf(pool, "%s/compare/%s...%s",
                                            link_repo_url(pool, report->config, run->target_repo),
                                            own->target.hex, run->checkout.target.hex));
    bool has_moved = !sha_equal(&own->target, &run->checkout.target);
    bool has_company = list_size(run->checkout.changes) > 1;
    if (has_moved || has_company)
        g_string_append_printf(comment,
                               "The job passed on this pull request before, so the change probably "
                               "clashes with %s%s%s.\n\n",
                               has_company ? "one of those ahead" : "",
                               has_company && has_moved ? ", or with " : "",
                               has_moved ? since : "");
}

static void add_failure(const Report *report, GString *comment, const QueueEntry *entry,
                        const Run *run)
{
    Pool *pool = report->pool;
    words_flag(report, comment, CONTEXT_QUEUE, NULL,
               pool_printf(pool,
                           "%s passes without this pull request, and not with it. It was tested "
                           "on %s at %s%s.",
                           md_code(pool, entry->job), md_code(pool, run->checkout.base),
                           link_commit(report, run->target_repo, &run->checkout.target),
                           those_ahead(report, run)));
    add_hint(report, comment, run, entry->job);
    Decision decision = *report->decision;
    decision.run = (Run *)run;
    decision.other_failures = NULL;
    Report of_queue = *report;
    of_queue.decision = &decision;
    failures_explain(&of_queue, comment, run->jobs);
    link_add_configured(report, comment, run);
    g_string_append(
        comment, "Push a fix or, if the change is not to blame, comment `/retest`. It enters the "
                 "queue again once it has passed and is approved.\n\n");
}

void queue_pull_ejection(const Report *report, GString *comment, const Run *run)
{
    if (run)
        add_failure(report, comment, report->snapshot->entry, run);
    else if (report->snapshot->entry->state == ENTRY_UNTESTED)
        g_string_append_printf(
            comment,
            "The job %s left the configuration before it had passed in the queue. "
            "If this change may do without it, comment `/retest`.\n\n",
            md_code(report->pool, report->snapshot->entry->job));
    else
        add_conflict(report, comment, report->snapshot->entry);
}
