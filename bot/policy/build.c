#include "bot/policy/build.h"

#include "base/text.h"

void build_conclude(Build *build, Verdict verdict, Cause cause, const char *detail, int64_t now_ms)
{
    if (build->verdict != VERDICT_NONE)
        return;
    build->verdict = verdict;
    build->cause = cause;
    build->detail = detail;
    build->wait = WAIT_NONE;
    build->ended_ms = now_ms;
    build->changed = true;
}

void build_conclude_by_result(Build *build, const char *result, const char *aborted_by,
                              int64_t now_ms)
{
    static const struct {
        const char *result;
        Verdict verdict;
    } results[] = {
        { "SUCCESS", VERDICT_PASSED },
        { "UNSTABLE", VERDICT_FAILED }, /* It built, but tests failed. */
        { "FAILURE", VERDICT_FAILED },
    };
    Verdict verdict = VERDICT_ERROR; /* ABORTED, NOT_BUILT, and whatever we do not know. */
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        if (text_equal(result, results[i].result))
            verdict = results[i].verdict;

    if (verdict == VERDICT_PASSED)
        build_conclude(build, verdict, CAUSE_NONE, NULL, now_ms);
    else if (text_is_set(aborted_by)) /* An interrupted script may well end in FAILURE. */
        build_conclude(build, VERDICT_ERROR, CAUSE_ABORTED, aborted_by, now_ms);
    else
        build_conclude(build, verdict, CAUSE_RESULT, result, now_ms);
}

void build_conclude_if_starved(Build *build, const char *result, const char *aborted_by,
                               bool timed_out, int64_t now_ms)
{
    if (text_equal(result, "SUCCESS"))
        return;
    if (text_is_set(aborted_by))
        build_conclude(build, VERDICT_ERROR, CAUSE_ABORTED_WAITING, aborted_by, now_ms);
    else if (timed_out || text_equal(result, "ABORTED"))
        build_conclude(build, VERDICT_ERROR, CAUSE_NO_AGENT, result, now_ms);
}

void build_conclude_if_overdue(Build *build, int64_t now_ms)
{
    if (build->state == BUILD_QUEUED || build->state == BUILD_POSTING) {
        if (now_ms - build->posted_ms - build->excused_ms > build->queue_timeout_ms)
            build_conclude(build, VERDICT_ERROR, CAUSE_QUEUE_TIMEOUT, NULL, now_ms);
    } else if (build->wait == WAIT_AGENT) {
        if (build->agent_wait_ms > build->queue_timeout_ms)
            build_conclude(build, VERDICT_ERROR, CAUSE_QUEUE_TIMEOUT, NULL, now_ms);
    } else if (build->state == BUILD_RUNNING) {
        int64_t ran_ms = now_ms - build->started_ms - build->agent_wait_ms - build->excused_ms;
        if (ran_ms > build->timeout_ms)
            build_conclude(build, VERDICT_FAILED, CAUSE_TIMEOUT, NULL, now_ms);
    }
}

bool build_is_unexplained(const Build *build)
{
    if (build->explained || build->verdict == VERDICT_NONE)
        return false;
    return build->verdict == VERDICT_FAILED || build->is_pipeline ||
           (build->verdict == VERDICT_PASSED && build->cache_stats && build->kind != KIND_WORKFLOW);
}

bool cause_may_pass(Cause cause)
{
    return cause == CAUSE_RESULT || cause == CAUSE_QUEUE_TIMEOUT || cause == CAUSE_LOST ||
           cause == CAUSE_NOT_QUEUED || cause == CAUSE_NO_AGENT || cause == CAUSE_NO_REVISION;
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
