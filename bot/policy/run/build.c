#include "bot/policy/run/build.h"

#include "base/text.h"

void build_conclude(Build *build, Verdict verdict, Cause cause, const char *detail, int64_t now_ms)
{
    if (build->verdict != VERDICT_NONE)
        return;
    build->verdict = verdict;
    build->cause = cause;
    build->detail = detail;
    build->wait = WAIT_NONE;
    build->why = NULL;
    build->ended_ms = now_ms;
    build->has_diagnostics = verdict == VERDICT_FAILED || build->has_steps ||
                             (verdict == VERDICT_PASSED && build->cache_stats);
}

/* An interrupted script may well end in FAILURE, so the result alone does not tell. */
static bool was_interrupted(const BuildOutcome *outcome)
{
    return outcome->verdict != VERDICT_PASSED &&
           (outcome->timed_out || text_is_set(outcome->aborted_by) ||
            outcome->verdict == VERDICT_CANCELLED);
}

bool build_outcome_is_unclear(const BuildOutcome *outcome, bool has_steps)
{
    if (!was_interrupted(outcome))
        return false;
    if (text_is_set(outcome->aborted_by))
        return outcome->awaited_agent;
    return !has_steps || outcome->timed_out || outcome->awaited_agent;
}

void build_conclude_by_outcome(Build *build, const BuildOutcome *outcome, int64_t now_ms)
{
    Verdict verdict = outcome->verdict ?: VERDICT_ERROR;
    const char *person = outcome->aborted_by;
    bool hung = outcome->plugin_timed_out ||
                (outcome->timed_out && !outcome->awaited_agent && !text_is_set(person));
    if (verdict == VERDICT_PASSED)
        build_conclude(build, verdict, CAUSE_NONE, NULL, now_ms);
    else if (!was_interrupted(outcome))
        build_conclude(build, verdict, CAUSE_RESULT, outcome->result, now_ms);
    else if (hung)
        build_conclude(build, VERDICT_FAILED, CAUSE_OWN_TIMEOUT, NULL, now_ms);
    else if (outcome->awaited_agent && outcome->part_failed)
        build_conclude(build, VERDICT_FAILED, CAUSE_PART_FAILED, NULL, now_ms);
    else if (text_is_set(person))
        build_conclude(build, VERDICT_ERROR,
                       outcome->awaited_agent ? CAUSE_ABORTED_WAITING : CAUSE_ABORTED, person,
                       now_ms);
    else if (outcome->awaited_agent)
        build_conclude(build, VERDICT_ERROR, CAUSE_NO_AGENT, outcome->result, now_ms);
    else /* Such as by a restart of Jenkins, which can fail any part. */
        build_conclude(build, VERDICT_ERROR, CAUSE_RESULT, outcome->result, now_ms);
}

bool build_may_be_machines_fault(const Build *build)
{
    /* The log of a workflow that a push starts is not read. */
    const char *plain_failure = kind_traits(build->kind)->has_own_branch ? "failure" : "FAILURE";
    return build->verdict == VERDICT_FAILED && build->cause == CAUSE_RESULT &&
           text_equal(build->detail, plain_failure);
}

void build_heed_fault(Build *build, bool was_retried)
{
    /* Tests that failed before the machine did are the change's. */
    bool has_own_failure = build->failed_test_count && !fault_breaks_tools(build->fault);
    if (!build_may_be_machines_fault(build) || !fault_is_of_machine(build->fault) ||
        has_own_failure || was_retried)
        return;
    build->verdict = VERDICT_ERROR;
    build->cause = CAUSE_MACHINE;
}

bool build_is_overdue(const Build *build, int64_t now_ms)
{
    if (build->state == BUILD_QUEUED || build->state == BUILD_POSTING)
        return now_ms - build->posted_ms - build->paused_ms > build->queue_timeout_ms;
    if (build->wait == WAIT_AGENT)
        return build->agent_wait_ms > build->queue_timeout_ms;
    int64_t ran_ms = now_ms - build->started_ms - build->agent_wait_ms - build->paused_ms;
    return build->state == BUILD_RUNNING && ran_ms > build->timeout_ms;
}

bool cause_is_transient(Cause cause)
{
    return cause == CAUSE_RESULT || cause == CAUSE_QUEUE_TIMEOUT || cause == CAUSE_LOST ||
           cause == CAUSE_NOT_QUEUED || cause == CAUSE_NO_AGENT || cause == CAUSE_NO_REVISION ||
           cause == CAUSE_MACHINE || cause == CAUSE_NO_BRANCH;
}

int64_t build_waited_ms(const Build *build)
{
    return MAX(0, build->started_ms - build->wanted_ms) + build->agent_wait_ms;
}

int64_t build_ran_ms(const Build *build)
{
    int64_t duration_ms = build->duration_ms ?: build->ended_ms - build->started_ms;
    return MAX(0, duration_ms - build->agent_wait_ms);
}

int64_t workflow_poll_ms(const Config *config)
{
    enum {
        LONGEST_MS = 10000
    };
    return MIN(config->github.poll_ms, LONGEST_MS);
}
