/* A build's way from wanted to done, on any back end: what each observation means for it.
 *
 *   wanted -> posting -> queued -> running -> done
 *
 * A build that a push starts goes from wanted to queued with the push. It is posted only if that
 * starts nothing, or if it is a repeat. One with its own branch stays wanted until that is pushed,
 * and is posted only once: a retry is a new build, with a new branch. */
#include "base/clock.h"
#include "base/text.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/build_branch.h"

enum {
    MOST_POSTS = 3,     /* Of one build, when the server shows no trace of the earlier ones. */
    LONG_PATIENCE = 10, /* Times Pace.absent_ms: for a log, or for a build to show whose it is. */
    LONGEST_START_MS = 10 * MINUTE_MS, /* From a push or a trigger to the first trace of a build. */
};

typedef struct {
    Build *build; /* The action's. */
    const Observation *seen;
    int64_t now_ms;
    BuildAction *action;
} Deciding;

static bool starts_by_push(const Build *build)
{
    return kind_traits(build->kind)->starts_by_push;
}

static bool has_own_branch(const Build *build)
{
    return kind_traits(build->kind)->has_own_branch;
}

static void set_wait(Build *build, Wait wait)
{
    if (build->verdict != VERDICT_NONE || build->wait == wait)
        return;
    build->wait = wait;
    build->why = NULL;
    build->is_stuck = false;
}

/* A trigger that was given up for lost can arrive at any time. So a double is watched for as long
 * as the build lives, and for an hour after. */
static void watch_for_doubles(const Deciding *deciding)
{
    deciding->build->watch_until_ms = deciding->now_ms + HOUR_MS;
}

/* The build has left the server, or never got there. With no verdict yet, it is cancelled. */
static void finish(const Deciding *deciding)
{
    Build *build = deciding->build;
    build_conclude(build, VERDICT_CANCELLED, CAUSE_NONE, NULL, deciding->now_ms);
    build->state = BUILD_DONE;
    build->absent_since_ms = 0;
    if (build->watch_until_ms)
        watch_for_doubles(deciding);
}

static void finish_with_error(const Deciding *deciding, Cause cause, const char *detail)
{
    if (deciding->build->wish != WISH_STOP)
        build_conclude(deciding->build, VERDICT_ERROR, cause, detail, deciding->now_ms);
    finish(deciding);
}

/* For one that is given up before anything showed. Its push may still start something to stop. */
static void finish_and_watch_for_start(const Deciding *deciding)
{
    finish(deciding);
    deciding->build->watch_until_ms = deciding->now_ms + deciding->seen->pace.late_ms;
}

static void trigger(const Deciding *deciding)
{
    Build *build = deciding->build;
    build->state = BUILD_POSTING;
    build->handle = deciding->seen->trigger_handle;
    build->posted_ms = deciding->now_ms;
    build->absent_since_ms = build->paused_ms = 0;
    set_wait(build, WAIT_NONE);
    if (++build->posts > 1)
        watch_for_doubles(deciding);
    deciding->action->kind = ACTION_TRIGGER;
}

static void stop_if_settled(const Deciding *deciding)
{
    const Build *build = deciding->build;
    const Pace *pace = &deciding->seen->pace;
    if (!build_is_settled(build) ||
        (build->stops && deciding->now_ms < build->stopped_ms + pace->stop_ms))
        return;
    if (!pace->most_stops || build->stops < pace->most_stops) {
        deciding->action->kind = ACTION_STOP;
        return;
    }
    deciding->action->note = "it does not stop, and is left running";
    finish(deciding);
}

/* Whether what is known is all that there is. If not, it asks for the rest. */
static bool knows_all(const Deciding *deciding)
{
    if (deciding->seen->more == MORE_UNREAD)
        deciding->action->kind = ACTION_EXAMINE;
    return deciding->seen->more == MORE_NONE;
}

/* The same for a verdict, which in the end goes without the log. */
static bool knows_enough(const Deciding *deciding, int64_t waited_ms)
{
    const Observation *seen = deciding->seen;
    if (seen->more != MORE_DELAYED || waited_ms < LONG_PATIENCE * seen->pace.absent_ms)
        return knows_all(deciding);
    deciding->action->note = "its log cannot be read, so it is judged by its result alone";
    return true;
}

static void conclude_if_overdue(const Deciding *deciding)
{
    Build *build = deciding->build;
    const Observation *seen = deciding->seen;
    if (build_is_settled(build) || !build_is_overdue(build, deciding->now_ms))
        return;
    if (build->state == BUILD_RUNNING && build->wait != WAIT_AGENT)
        build_conclude(build, VERDICT_FAILED, CAUSE_TIMEOUT, NULL, deciding->now_ms);
    else
        build_conclude(build, VERDICT_ERROR, seen->cause ?: CAUSE_QUEUE_TIMEOUT, seen->detail,
                       deciding->now_ms);
}

/* Whether the time since the previous poll counts against no limit. A pause leaves a build that has
 * an agent to its timeout, so that one which hangs is still stopped. */
static bool is_off_the_clock(const Observation *seen)
{
    bool works = seen->sight == SEEN_RUNNING && seen->wait != WAIT_AGENT;
    return seen->is_paused || seen->wait == WAIT_DISABLED || (seen->is_covered_by_pause && !works);
}

static void note_wait(const Deciding *deciding)
{
    Build *build = deciding->build;
    const Observation *seen = deciding->seen;
    set_wait(build, seen->wait);
    if (build->verdict == VERDICT_NONE) {
        build->why = seen->why;
        build->is_stuck = seen->is_stuck;
    }
    if (is_off_the_clock(seen))
        build->paused_ms += seen->gap_ms;
}

/* The server has dropped or refused it, which costs it nothing: it starts anew when it can. */
static void await_enabling(const Deciding *deciding)
{
    Build *build = deciding->build;
    if (build_is_settled(build)) {
        finish(deciding);
        return;
    }
    if (build_holds_slot(build))
        deciding->action->note = "its job has been disabled, so it waits";
    if (build_holds_slot(build) && build->posts)
        build->posts--;
    build->state = starts_by_push(build) ? BUILD_QUEUED : BUILD_WANTED;
    build->absent_since_ms = 0;
    set_wait(build, WAIT_DISABLED);
}

/* Before it starts. */

static void await_own_branch(const Deciding *deciding)
{
    Build *build = deciding->build;
    const BuildBranch *branch = deciding->seen->branch;
    if (branch && !branch->due_at && text_is_set(branch->error)) {
        finish_with_error(deciding, CAUSE_PUSH_REJECTED, branch->error);
    } else if (branch && !branch->due_at) {
        build->branch_pushed_ms = deciding->now_ms;
        set_wait(build, WAIT_NONE);
    } else if (branch || (build->wish == WISH_GO && build->wanted_ms <= deciding->now_ms &&
                          !deciding->seen->is_covered_by_pause)) {
        build->has_asked_for_branch = true;
        set_wait(build, WAIT_BRANCH);
        build->why = branch && branch->failures ? branch->error : NULL;
    }
}

static void on_unasked(const Deciding *deciding)
{
    Build *build = deciding->build;
    const PushTask *push = deciding->seen->push;
    bool is_rejected = push_was_rejected(push) && sha_equal(&push->wanted, &build->head);
    bool awaits_push = starts_by_push(build) && build->wish == WISH_GO &&
                       build->wanted_ms <= deciding->now_ms && !deciding->seen->is_covered_by_pause;
    if (build->wish == WISH_STOP && starts_by_push(build) && !is_rejected) {
        finish_and_watch_for_start(deciding);
    } else if (build->wish == WISH_STOP) {
        finish(deciding);
    } else if (build_lacks_branch(build)) {
        await_own_branch(deciding);
    } else if (awaits_push && is_rejected) {
        finish_with_error(deciding, CAUSE_PUSH_REJECTED, push->error);
    } else if (awaits_push && push_is_at(push, &build->head)) {
        build->state = BUILD_QUEUED;
        build->posted_ms = deciding->now_ms;
        build->paused_ms = 0;
        set_wait(build, WAIT_BRANCH);
    } else if (deciding->seen->wait || awaits_push) {
        set_wait(build, deciding->seen->wait ?: WAIT_BRANCH);
    }
}

static void on_ready(const Deciding *deciding)
{
    if (!build_lacks_branch(deciding->build))
        trigger(deciding);
}

static void on_no_answer(const Deciding *deciding)
{
    Build *build = deciding->build;
    if (build_holds_slot(build))
        build->paused_ms += deciding->seen->gap_ms;
    build->absent_since_ms = 0;
    if (deciding->seen->wait)
        set_wait(build, deciding->seen->wait);
}

static void on_busy(const Deciding *deciding)
{
    Build *build = deciding->build;
    build->absent_since_ms = 0;
    note_wait(deciding);
    conclude_if_overdue(deciding);
    if (build_is_settled(build))
        finish_and_watch_for_start(deciding);
}

/* While the server shows no trace of it. */

/* The trigger was not answered, or its queue item has gone without leaving a build. */
static void give_up_on_trigger(const Deciding *deciding)
{
    Build *build = deciding->build;
    bool never_ran = build->state == BUILD_POSTING || deciding->seen->is_forgotten;
    if (never_ran || (has_own_branch(build) && !build->build_number))
        watch_for_doubles(deciding);
    if (deciding->seen->cause == CAUSE_JOB_DISABLED) {
        await_enabling(deciding);
    } else if (never_ran && !build_is_settled(build) && build->posts < MOST_POSTS &&
               !has_own_branch(build)) {
        build->state = BUILD_WANTED;
        build->absent_since_ms = 0;
        set_wait(build, WAIT_NONE);
        deciding->action->note = "the server has no trace of the trigger, so it will be sent again";
    } else if (build->state == BUILD_POSTING && text_is_set(build->detail)) {
        finish_with_error(deciding, CAUSE_NOT_QUEUED, build->detail);
    } else {
        finish_with_error(deciding, CAUSE_LOST, NULL);
    }
}

/* The server gets some time to start the build by itself, and is then asked to. */
static void await_pushed_build(const Deciding *deciding, int64_t absent_ms)
{
    Build *build = deciding->build;
    const Observation *seen = deciding->seen;
    note_wait(deciding);
    if (seen->is_paused || seen->is_covered_by_pause)
        return;
    int64_t grace_ms = build->state == BUILD_POSTING      ? seen->pace.absent_ms
                       : seen->is_repeat && !build->posts ? 0
                                                          : seen->pace.start_ms;
    /* A trigger builds the branch's tip, whichever commit that is. */
    bool may_ask = push_is_at(seen->push, &build->head) && build->posts < MOST_POSTS;
    bool is_due = may_ask && absent_ms >= grace_ms;
    if (is_due && !knows_all(deciding))
        return;
    int64_t waited_ms = deciding->now_ms - build->posted_ms - build->paused_ms;
    if (is_due && seen->trigger_handle)
        trigger(deciding);
    else if (seen->wait != WAIT_DISABLED &&
             waited_ms > MIN(build->queue_timeout_ms, LONGEST_START_MS) &&
             absent_ms >= seen->pace.absent_ms && !(may_ask && seen->trigger_handle))
        finish_with_error(deciding, seen->cause ?: CAUSE_NEVER_STARTED, seen->detail);
    else if (may_ask && seen->needs_scan)
        deciding->action->kind = ACTION_SCAN;
}

static void on_absent(const Deciding *deciding)
{
    Build *build = deciding->build;
    const Observation *seen = deciding->seen;
    if (build->state == BUILD_WANTED)
        return;
    build->absent_since_ms = build->absent_since_ms ?: deciding->now_ms;
    int64_t absent_ms = deciding->now_ms - build->absent_since_ms;
    bool is_gone = absent_ms >= seen->pace.absent_ms * (seen->is_doubtful ? LONG_PATIENCE : 1);
    if (build->state == BUILD_RUNNING) {
        if (is_gone)
            finish_with_error(deciding, CAUSE_LOST, NULL);
    } else if (!starts_by_push(build)) {
        if (is_gone && knows_all(deciding))
            give_up_on_trigger(deciding);
    } else if (build_is_settled(build)) {
        finish_and_watch_for_start(deciding);
    } else {
        await_pushed_build(deciding, absent_ms);
    }
}

/* Once the server shows it. */

static void note_found(const Deciding *deciding, BuildState state)
{
    Build *build = deciding->build;
    build->state = state;
    build->build_number = deciding->seen->number;
    build->has_steps = deciding->seen->has_steps;
    build->absent_since_ms = 0;
}

static void on_queued(const Deciding *deciding)
{
    if (deciding->build->state == BUILD_POSTING || deciding->build->state == BUILD_WANTED)
        deciding->action->note = "found the trigger, in the queue";
    note_found(deciding, BUILD_QUEUED);
    note_wait(deciding);
    conclude_if_overdue(deciding);
    stop_if_settled(deciding);
}

static void note_started(const Deciding *deciding)
{
    Build *build = deciding->build;
    int64_t now_ms = deciding->now_ms;
    if (build->state != BUILD_RUNNING) {
        /* The server's clock may be off, but the start lies between the trigger and now. */
        int64_t earliest_ms = build->posted_ms ?: build->wanted_ms;
        build->started_ms =
            CLAMP(deciding->seen->started_ms, earliest_ms, MAX(earliest_ms, now_ms));
        /* An outage may have hidden the start, so its part since then still counts. */
        build->paused_ms = CLAMP(now_ms - build->started_ms, 0, build->paused_ms);
        set_wait(build, WAIT_NONE);
        if (!build->build_number) /* Stopping a build is not the same as cancelling its item. */
            build->stops = 0;
    }
    note_found(deciding, BUILD_RUNNING);
}

/* Splits the time since its start into waiting for agents, outages and the rest. */
static void account_for_time(const Deciding *deciding)
{
    Build *build = deciding->build;
    const Observation *seen = deciding->seen;
    int64_t age_ms = deciding->now_ms - build->started_ms;
    bool was_waiting = build->wait != WAIT_NONE;
    note_wait(deciding);
    if (build->wait == WAIT_AGENT && !is_off_the_clock(seen))
        build->agent_wait_ms += CLAMP(age_ms - build->agent_wait_ms, 0, seen->gap_ms);
    /* Nothing tells how long it waited while the bot was down, so its timeout begins anew. */
    if (seen->is_first_poll && (was_waiting || build->wait != WAIT_NONE))
        build->paused_ms = MAX(0, age_ms - build->agent_wait_ms);
    /* If the system's clock was set forward before a restart, the build is younger than it looks.
     */
    int64_t surplus_ms = age_ms - (seen->server_now_ms - seen->started_ms);
    if (seen->server_now_ms && surplus_ms > MAX(build->paused_ms, MINUTE_MS))
        build->paused_ms = surplus_ms;
}

static void on_running(const Deciding *deciding)
{
    Build *build = deciding->build;
    const BuildOutcome *so_far = &deciding->seen->outcome;
    note_started(deciding);
    account_for_time(deciding);
    if (deciding->seen->is_provisional)
        return;
    /* If one part has failed, it no longer matters that another gets no agent. */
    if (build->wait == WAIT_AGENT && !build_is_settled(build) &&
        build_is_overdue(build, deciding->now_ms)) {
        if (!knows_enough(deciding, build->agent_wait_ms - build->queue_timeout_ms))
            return;
        if (so_far->part_failed || so_far->plugin_timed_out || so_far->verdict == VERDICT_FAILED)
            build_conclude(build, VERDICT_FAILED, CAUSE_PART_FAILED, NULL, deciding->now_ms);
    }
    conclude_if_overdue(deciding);
    stop_if_settled(deciding);
}

/* What the polls say. It may instead have got an agent, and passed or failed, since the last. */
static bool had_no_agent(const Build *build, const Observation *seen)
{
    /* One that hits its own limit leaves the queue a moment before it ends. */
    int64_t ran_ms = build_ran_ms(build);
    return build->wait == WAIT_AGENT || (seen->outcome.timed_out && build->agent_wait_ms > ran_ms &&
                                         ran_ms < seen->pace.absent_ms);
}

static void on_ended(const Deciding *deciding)
{
    Build *build = deciding->build;
    const Observation *seen = deciding->seen;
    note_started(deciding);
    bool is_first_sight = !build->ended_ms;
    build->ended_ms = build->ended_ms ?: deciding->now_ms;
    if (seen->is_provisional && is_first_sight && !seen->cause)
        return;
    build->duration_ms = seen->duration_ms;
    if (seen->cause) {
        finish_with_error(deciding, seen->cause, seen->detail);
        return;
    }
    if (!build_is_settled(build)) {
        BuildOutcome outcome = seen->outcome;
        outcome.awaited_agent |= had_no_agent(build, seen);
        if (build_outcome_is_unclear(&outcome, build->has_steps) &&
            !knows_enough(deciding, deciding->now_ms - build->ended_ms))
            return;
        build_conclude_by_outcome(build, &outcome, deciding->now_ms);
    }
    finish(deciding);
}

/* After it is done. */

/* Returns whether the build's own start has turned up late, to be followed and stopped. */
static bool keep_watch(const Deciding *deciding)
{
    const Observation *seen = deciding->seen;
    bool has_turned_up =
        seen->sight == SEEN_QUEUED || seen->sight == SEEN_RUNNING || seen->sight == SEEN_ENDED;
    bool is_over = seen->sight == SEEN_ABSENT && !list_size(seen->doubles) &&
                   !seen->may_hide_double && deciding->now_ms > deciding->build->watch_until_ms;
    if (has_turned_up || is_over || seen->sight == SEEN_NOT_OURS || seen->sight == SEEN_ERROR)
        deciding->build->watch_until_ms = 0;
    return has_turned_up;
}

static void on_error(const Deciding *deciding)
{
    Build *build = deciding->build;
    const Observation *seen = deciding->seen;
    if (seen->cause == CAUSE_JOB_DISABLED) {
        await_enabling(deciding);
    } else if (seen->cause == CAUSE_NO_BRANCH &&
               deciding->now_ms - build->branch_pushed_ms < seen->pace.start_ms) {
        /* The server has yet to hear of the push. It did nothing, so the trigger does not count. */
        build->state = BUILD_WANTED;
        build->posts--;
    } else {
        finish_with_error(deciding, seen->cause, seen->detail);
    }
}

static void on_accepted(const Deciding *deciding)
{
    deciding->build->state = BUILD_QUEUED;
    set_wait(deciding->build, deciding->seen->wait);
}

static void on_reply_lost(const Deciding *deciding)
{
    deciding->build->detail = deciding->seen->detail; /* To report if every trigger ends so. */
}

static void on_stop_heard(const Deciding *deciding)
{
    deciding->build->stops++;
    deciding->build->stopped_ms = deciding->now_ms;
}

void build_wait_for_slot(Build *build, int64_t now_ms)
{
    if (build->state == BUILD_WANTED && build->wish == WISH_GO && !starts_by_push(build) &&
        !build_lacks_branch(build) && build->wanted_ms <= now_ms && build->wait != WAIT_DISABLED)
        set_wait(build, WAIT_SLOT);
}

BuildAction build_decide(const Build *build, const Observation *seen, int64_t now_ms)
{
    static void (*const rules[])(const Deciding *) = {
        [SEEN_UNASKED] = on_unasked,
        [SEEN_NO_ANSWER] = on_no_answer,
        [SEEN_ERROR] = on_error,
        [SEEN_READY] = on_ready,
        [SEEN_BUSY] = on_busy,
        [SEEN_ACCEPTED] = on_accepted,
        [SEEN_REPLY_LOST] = on_reply_lost,
        [SEEN_STOP_HEARD] = on_stop_heard,
        [SEEN_ABSENT] = on_absent,
        [SEEN_QUEUED] = on_queued,
        [SEEN_RUNNING] = on_running,
        [SEEN_ENDED] = on_ended,
        [SEEN_NOT_OURS] = finish,
    };
    BuildAction action = { *build, .stops_doubles = list_size(seen->doubles) > 0 };
    Deciding deciding = { &action.build, seen, now_ms, &action };
    if (build->state == BUILD_DONE && !keep_watch(&deciding))
        return action;
    if (seen->may_get_double && build_holds_slot(build))
        watch_for_doubles(&deciding);
    rules[seen->sight](&deciding);
    return action;
}
