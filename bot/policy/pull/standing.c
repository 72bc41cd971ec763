/* Where a pull request stands, and who or what has to act next. */
#include "bot/policy/pull/evaluation.h"

static const Awaits AWAITS[] = {
    [STANDING_UNTESTED] = AWAITS_NOTHING,
    [STANDING_MERGED] = AWAITS_NOTHING,
    [STANDING_CLOSED] = AWAITS_NOTHING,
    [STANDING_UNINSPECTED] = AWAITS_INSPECTION,
    [STANDING_HELD] = AWAITS_AUTHOR,
    [STANDING_CONFLICT] = AWAITS_AUTHOR,
    [STANDING_WAITING] = AWAITS_MACHINES,
    [STANDING_RUNNING] = AWAITS_MACHINES,
    [STANDING_FAILED] = AWAITS_AUTHOR,
    [STANDING_TARGET_BROKEN] = AWAITS_MACHINES,
    [STANDING_ERROR] = AWAITS_MACHINES,
    [STANDING_CANCELLED] = AWAITS_AUTHOR,
    [STANDING_STALE] = AWAITS_AUTHOR,
    [STANDING_UNAPPROVED] = AWAITS_APPROVAL,
    [STANDING_CHANGES_REQUESTED] = AWAITS_AUTHOR,
    [STANDING_READY] = AWAITS_MERGE,
    [STANDING_QUEUED] = AWAITS_MERGE,
    [STANDING_EJECTED] = AWAITS_AUTHOR,
    [STANDING_REFUSED] = AWAITS_MERGE,
};

static bool is_on_hold(const Decision *out)
{
    return out->hold == HOLD_WIP || out->hold == HOLD_DRAFT;
}

/* A read that fails must not end a wait of weeks, and start it again a minute later. */
static Standing as_before(const Evaluation *eval, Standing otherwise)
{
    const Pull *before = eval->in->pull;
    bool is_same = before->awaits != AWAITS_NOTHING && before->run == eval->pull->run &&
                   sha_equal(&before->head, &eval->pull->head);
    return is_same ? before->standing : otherwise;
}

static Standing after_pass(const Evaluation *eval)
{
    const Decision *out = eval->out;
    if (eval->pull->in_line)
        return STANDING_QUEUED;
    if (is_on_hold(out))
        return STANDING_HELD;
    if (out->merging == MERGING_EJECTED)
        return STANDING_EJECTED;
    if (out->merging == MERGING_REFUSED)
        return STANDING_REFUSED;
    if (out->is_stale)
        return STANDING_STALE;
    if (!out->approval.known || out->merging == MERGING_UNSURE)
        return as_before(eval, STANDING_UNAPPROVED);
    if (!out->approval.granted)
        return out->approval.objects_to_head ? STANDING_CHANGES_REQUESTED : STANDING_UNAPPROVED;
    bool check_failed =
        out->merging == MERGING_AFTER_CHECKS && out->awaited_check.state == CHECK_FAILED;
    return check_failed ? STANDING_FAILED : STANDING_READY;
}

static Standing with_run(const Evaluation *eval)
{
    const Run *run = eval->out->run;
    if (run->verdict == VERDICT_PASSED)
        return after_pass(eval);
    if (run->verdict == VERDICT_ERROR)
        return is_on_hold(eval->out) ? STANDING_HELD : STANDING_ERROR;
    if (run->verdict == VERDICT_CANCELLED)
        return STANDING_CANCELLED;
    bool is_red = run->verdict == VERDICT_FAILED || run_is_failing(run);
    if (is_red && !run_fails_only_by_target(eval->pool, run))
        return STANDING_FAILED;
    if (is_red)
        return is_on_hold(eval->out) ? STANDING_HELD : STANDING_TARGET_BROKEN;
    if (run_count(run, JOB_RUNNING))
        return STANDING_RUNNING;
    return is_on_hold(eval->out) && run_count(run, JOB_WAITING) ? STANDING_HELD : STANDING_WAITING;
}

static Standing standing_of(const Evaluation *eval)
{
    const Decision *out = eval->out;
    switch (out->stage) {
    case STAGE_CLOSED:
        return eval->in->seen.merged ? STANDING_MERGED : STANDING_CLOSED;
    case STAGE_UNCOVERED:
    case STAGE_DORMANT:
        return STANDING_UNTESTED;
    case STAGE_STALE_READ:
        return eval->in->pull->standing;
    case STAGE_EVENTS_UNREAD:
        return as_before(eval, STANDING_WAITING);
    case STAGE_GATED: /* Inspecting one that is on hold would start nothing. */
        return is_on_hold(out)             ? STANDING_HELD
               : out->gate == GATE_UNKNOWN ? as_before(eval, STANDING_WAITING)
                                           : STANDING_UNINSPECTED;
    case STAGE_HELD:
        return is_on_hold(out) ? STANDING_HELD : STANDING_WAITING;
    case STAGE_FETCHING: /* A conflict is tried again each time that the target moves. */
    case STAGE_FETCH_FAILED:
        return eval->in->pull->standing == STANDING_CONFLICT ? as_before(eval, STANDING_WAITING)
                                                             : STANDING_WAITING;
    case STAGE_LOOKUP_FAILED:
    case STAGE_LABEL_UNREAD:
        return STANDING_WAITING;
    case STAGE_BAD_JOBS_FILE:
        return STANDING_FAILED;
    case STAGE_NO_JOBS_FILE:
        return STANDING_ERROR;
    case STAGE_CONFLICT:
    case STAGE_UNRELATED:
        return STANDING_CONFLICT;
    case STAGE_RUN:
        break;
    }
    return with_run(eval);
}

/* For a wait that was under way when the bot first looked: the latest that it can have begun. */
static int64_t estimate_start_ms(const Evaluation *eval)
{
    const Run *run = eval->out->run;
    if (run)
        return run->verdict_ms ?: run->created_ms;
    return MIN(eval->pull->head_seen_ms ?: eval->now_ms, eval->pull->updated_at_s * SECOND_MS);
}

void standing_assess(Evaluation *eval)
{
    const Pull *before = eval->in->pull;
    Pull *pull = eval->pull;
    pull->standing = standing_of(eval);
    pull->awaits = AWAITS[pull->standing];
    bool is_first_look = before->standing == STANDING_UNTESTED &&
                         (!text_is_set(before->base) || text_equal(before->base, pull->base));
    if (pull->awaits == AWAITS_NOTHING)
        pull->awaits_since_ms = 0;
    else if (pull->awaits != before->awaits)
        pull->awaits_since_ms = is_first_look ? estimate_start_ms(eval) : eval->now_ms;
}
