/* A worker takes one due subject at a time through read, decide and commit. */
#include "bot/engine/jobs_files.h"
#include "bot/policy/control.h"
#include "bot/policy/subjects.h"
#include "bot/report/report.h"
#include "bot/store/controls.h"

enum {
    LONGEST_REASON = 400
};

static bool postpone(Engine *engine, const Snapshot *snapshot, const GError *cause, GError **error)
{
    const Pull *pull = snapshot->pull;
    Unread unread = error_is(cause, ERROR_NOT_FOUND) ? UNREAD_MISSING
                    : error_is_final(cause)          ? UNREAD_REFUSED
                                                     : UNREAD_FOR_NOW;
    Postponement next = pull_postpone(pull, unread, engine->config->github.poll_ms, clock_now_ms());
    if (next.leaves_line && !store_leave_line(engine->store, pull, error))
        return false;
    if (!pull->failures)
        log_warning("%s#%d: will try again: %s", snapshot->repo->full_name, pull->number,
                    cause->message);
    return store_postpone(engine->store, snapshot->subject, next.due_at_ms, error);
}

static Decision *decide(Engine *engine, Pool *pool, Snapshot *snapshot, const RepoConfig *repo,
                        int64_t now_ms)
{
    snapshot->facts = pool_list(pool);
    for (;;) {
        Decision *decision = subject_decide(pool, snapshot, engine->config, repo, now_ms);
        if (!list_size(decision->questions))
            return decision;
        facts_answer(engine, pool, snapshot, decision->questions);
    }
}

static void log_branch(Pool *pool, const Snapshot *snapshot, const Decision *decision)
{
    const Branch *before = snapshot->branch, *after = &decision->branch;
    const char *name = report_subject(pool, snapshot->repo->full_name, after->subject, after->name);
    if (after->runs != before->runs && decision->run)
        log_info("%s: run %d tests %s", name, after->run, decision->run->head.hex);
    if (decision->trouble && after->failures == 1)
        log_warning("%s: will try again: %s", name, decision->trouble);
    if (!text_equal(before->reason, after->reason))
        log_info("%s: %s", name, after->reason);
}

static void log_queue(Pool *pool, const Snapshot *snapshot, const Decision *decision)
{
    const Queue *before = snapshot->queue, *after = &decision->queue;
    const char *name = report_subject(pool, snapshot->repo->full_name, after->subject, after->name);
    LIST_EACH (const Run, run, decision->runs)
        if (run->run > before->runs)
            log_info("%s: run %d tests %s on %s", name, run->run, report_changes(pool, run),
                     run->checkout.target.hex);
    if (after->was_upset && !before->was_upset)
        log_warning("%s: in mid-landing the target has got another tree than was expected, so the "
                    "rest are tested anew",
                    name);
    if (decision->trouble && after->failures == 1)
        log_warning("%s: will try again: %s", name, decision->trouble);
    if (!text_equal(before->reason, after->reason))
        log_info("%s: %s", name, after->reason);
}

static void log_group(Pool *pool, const Snapshot *snapshot, const Decision *decision)
{
    const MergeGroup *after = &decision->group;
    if (!text_equal(snapshot->group->reason, after->reason))
        log_info("%s: %s",
                 report_subject(pool, snapshot->repo->full_name, after->subject, after->name),
                 after->reason);
}

static void log_pull(Pool *pool, const Snapshot *snapshot, const Decision *decision)
{
    const Pull *before = snapshot->pull, *after = &decision->pull;
    const char *name = pool_printf(pool, "%s#%d", snapshot->repo->full_name, after->number);
    if (!sha_equal(&before->head, &after->head))
        log_info("%s: the head is now %s", name, after->head.hex);
    if (decision->ended && decision->ended->verdict == VERDICT_CANCELLED)
        log_info("%s: run %d is cancelled", name, decision->ended->run);
    LIST_EACH (const CommandRecord, record, decision->records)
        log_info("%s: %s", name, report_command_record(pool, record));
    if (after->runs != before->runs)
        log_info("%s: run %d tests %s against %s", name, after->run, after->head.hex,
                 decision->run->checkout.target.hex);
    if (decision->trouble && after->failures == 1)
        log_warning("%s: will try again: %s", name, decision->trouble);
    if (!text_equal(before->reason, after->reason))
        log_info("%s: %s", name, after->reason);
}

static MergeOutcome outcome_of(const GithubMerge *merge, const GError *problem)
{
    static const MergeOutcome outcomes[] = {
        [GITHUB_MERGED] = MERGE_DONE,
        [GITHUB_MERGE_MOVED] = MERGE_DELAYED,
        [GITHUB_MERGE_BUSY] = MERGE_DELAYED,
        [GITHUB_MERGE_REFUSED] = MERGE_REFUSED,
    };
    if (merge)
        return outcomes[merge->outcome];
    return error_is(problem, ERROR_RATE_LIMITED) ? MERGE_THROTTLED : MERGE_UNCLEAR;
}

/* Made here and not by the writer, so that nothing comes between the read and the call. */
static bool merge(Engine *engine, Pool *pool, const Snapshot *snapshot, const RepoConfig *repo,
                  Pull *pull, GError **error)
{
    static const char *const methods[] = {
        [METHOD_MERGE] = "merge",
        [METHOD_SQUASH] = "squash",
        [METHOD_REBASE] = "rebase",
    };
    const char *name = snapshot->seen.base_repo;
    if (engine->is_dry_run) {
        log_info("%s#%d: would merge %s into %s", name, pull->number, pull->head.hex, pull->base);
        return true;
    }
    /* The refresh may have taken long. */
    const List *pauses = store_pauses(engine->store, pool, error);
    bool has_turn = true;
    if (!pauses || (pull->in_line && !store_turn_stands(engine->store, pull, &has_turn, error)))
        return false;
    if (!has_turn || pause_of_landing(pauses, pull, pull->in_line)) {
        merge_note_uncalled(pull, snapshot->pull);
        return store_merge_outcome(engine->store, pull, error);
    }
    g_autoptr(GError) problem = NULL;
    const GithubMerge *merge = github_merge(engine->github, pool, name, pull->number, &pull->head,
                                            methods[repo->merge.method],
                                            sha_is_set(&snapshot->pull->merged_onto), &problem);
    MergeOutcome outcome = outcome_of(merge, problem);
    const char *reason = merge ? merge->reason : problem->message;
    merge_note_outcome(pull, outcome, pool_take(pool, text_line(reason, LONGEST_REASON)));
    if (outcome == MERGE_DONE) {
        log_info("%s#%d: merged %s into %s", name, pull->number, pull->head.hex, pull->base);
        counter_add(COUNTER_MERGES, 0);
    } else if (merge) {
        log_info("%s#%d: not merged: %s", name, pull->number, reason);
    } else {
        log_warning("%s#%d: will try the merge again: %s", name, pull->number, reason);
    }
    return store_merge_outcome(engine->store, pull, error);
}

/* Fails only if the store does. */
static bool refresh(Engine *engine, Pool *pool, const Due *due, GError **error)
{
    static void (*const logs[])(Pool *, const Snapshot *, const Decision *) = {
        [SUBJECT_PULL] = log_pull,
        [SUBJECT_BRANCH] = log_branch,
        [SUBJECT_QUEUE] = log_queue,
        [SUBJECT_GROUP] = log_group,
    };
    Snapshot snapshot = { 0 };
    if (!store_load(engine->store, pool, due->repo, due->id, &snapshot, error))
        return false;
    if (!text_equal(snapshot.repo->name, due->repo_name))
        return true; /* It has been renamed since the claim. It stays due. */
    const RepoConfig *repo = config_repo(engine->config, due->repo_name);
    if (!repo)
        return store_drop_refresh(engine->store, snapshot.subject, error);
    if (!jobs_files_load(engine, pool, repo, &snapshot, error))
        return false;

    int64_t now_ms = clock_now_ms();
    Decision *decision =
        snapshot.pull ? pull_decide_without_reads(pool, &snapshot, engine->config, repo, now_ms)
                      : NULL;
    g_autoptr(GError) problem = NULL;
    if (!decision && snapshot.pull && !facts_read_pull(engine, pool, &snapshot, &problem))
        return engine_is_cut_short(engine) || postpone(engine, &snapshot, problem, error);
    decision = decision ?: decide(engine, pool, &snapshot, repo, now_ms);
    bool hit_rate_limit =
        decision->trouble && github_blocked_until_ms(engine->github) > clock_now_ms();
    if (engine_is_cut_short(engine) || hit_rate_limit)
        return true; /* Its lookups were cut short. It stays due. */

    Report report = { pool,      engine->config, decision->repo ?: repo,
                      &snapshot, decision,       backend_link };
    Outgoing outgoing = report_outgoing(&report);
    report_reasons(&report, decision);
    if (!store_commit(engine->store, &snapshot, decision, &outgoing, error))
        return false;
    counter_add(COUNTER_REFRESHES, 0);
    if (decision->is_newly_ejected)
        counter_add(COUNTER_EJECTIONS, 0);
    logs[snapshot.subject->kind](pool, &snapshot, decision);
    return !snapshot.pull || decision->merging != MERGING_NOW ||
           merge(engine, pool, &snapshot, repo, &decision->pull, error);
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    Engine *engine = context;
    int64_t blocked_until_ms = github_blocked_until_ms(engine->github);
    if (blocked_until_ms > clock_now_ms())
        return blocked_until_ms;

    int64_t next_ms = 0;
    const Due *due = claims_take(engine->claims, pool, &next_ms, error);
    if (due) {
        refresh(engine, pool, due, error);
        claims_release(engine->claims, due);
    }
    return next_ms;
}

void worker_main(void *context)
{
    Engine *engine = context;
    engine_loop(engine, NULL, TOPIC_PULLS, step, engine);
}
