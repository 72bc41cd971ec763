/* Whether the bot merges now. Everything here rests on this refresh's own reads. */
#include <inttypes.h>

#include "bot/policy/control.h"
#include "bot/policy/pull/evaluation.h"
#include "bot/policy/queue/checks.h"

/* A refusal may be another required check that has yet to pass, so it is tried again, rarely. */
#define FIRST_RETRY_AFTER_REFUSAL_MS MINUTE_MS
#define LAST_RETRY_AFTER_REFUSAL_MS (6 * HOUR_MS)

/* Comments read best above the merge, but one that GitHub will not take must not prevent it. */
#define WAIT_FOR_COMMENTS_MS (10 * SECOND_MS)

/* After this many, a refusal that should have passed counts as one that lasts. */
enum {
    MOST_DELAYS = 10
};

typedef struct {
    Answer wanted;
    const Event *label; /* Under the `label` policy. */
} Wanting;

static Wanting refuse_label(Evaluation *eval, const Event *event, CommandResult result)
{
    labelling_conclude(eval, COMMAND_LABEL_AUTOMERGE, event, result);
    return (Wanting){ ANSWER_NO };
}

/* A label that counts is not spent: it stays on, and is weighed again at each refresh. */
static Wanting weigh_label(Evaluation *eval)
{
    if (!eval->knows_events && evaluation_has_label(eval, LABEL_AUTOMERGE))
        return (Wanting){ ANSWER_UNKNOWN };
    const Event *event = labelling_unjudged(eval, COMMAND_LABEL_AUTOMERGE);
    if (!event || !evaluation_has_label(eval, LABEL_AUTOMERGE))
        return (Wanting){ ANSWER_NO };
    Answer is_maintainer = evaluation_is_maintainer(eval, event->actor);
    if (is_maintainer == ANSWER_NO)
        return refuse_label(eval, event, RESULT_NOT_A_MAINTAINER);

    /* With no approval to name a commit, the label has to. */
    if (eval->repo->merge.approvals == 0 && event->at_s <= head_alone_since_s(eval)) {
        if (!head_consult_push_log(eval))
            return (Wanting){ ANSWER_UNKNOWN };
        if (event->at_s <= head_alone_since_s(eval))
            return refuse_label(eval, event, RESULT_HEAD_IS_NEWER);
    }
    eval->out->kept_label = eval->repo->labels[LABEL_AUTOMERGE];
    return (Wanting){ is_maintainer, event };
}

static void start_afresh_on_new_basis(Evaluation *eval, const Wanting *wanting)
{
    Pull *pull = eval->pull;
    const char *basis = pool_printf(eval->pool, "%d:%" PRId64 ":%u", pull->run,
                                    wanting->label ? wanting->label->id : 0,
                                    list_size(eval->out->approval.approvers));
    if (text_equal(basis, pull->merge_basis))
        return;
    pull->merge_basis = basis;
    pull->merge_tries = pull->merge_delays = 0;
    pull->merge_refusal = pull->merge_delay = NULL;
}

static int64_t next_try_ms(const Evaluation *eval)
{
    const Pull *pull = eval->pull;
    int64_t wait_ms = clock_backoff_ms(pull->merge_tries, eval->config->github.poll_ms);
    if (text_is_set(pull->merge_refusal))
        wait_ms = MIN(FIRST_RETRY_AFTER_REFUSAL_MS << MIN(pull->merge_tries - 1, 20),
                      LAST_RETRY_AFTER_REFUSAL_MS);
    return pull->merge_ms + wait_ms;
}

/* Asks for a fresh stack, and looks again soon. */
static Merging doubt_tip(Evaluation *eval)
{
    int64_t waited_ms = eval->now_ms - eval->in->entry->fetched_ms;
    eval->out->wakes_queue = true;
    decision_wake_at(eval->out, eval->now_ms + CLAMP(waited_ms / 2, SECOND_MS, MINUTE_MS));
    return MERGING_IN_LINE;
}

/* In a queue, it goes on only in its turn, and onto the tip that was planned. MERGING_SOON if so.
 * GitHub's reads lag behind a merge: ours may have gone through, or another's moved the tip. */
static Merging take_turn(Evaluation *eval)
{
    Pull *pull = eval->pull;
    const QueueEntry *entry = eval->in->entry;
    pull->in_line = true;
    if (!entry || entry->state != ENTRY_LANDING ||
        !run_labels_are_among(eval->out->run, entry->job_labels))
        return MERGING_IN_LINE;
    const Fact *tip = evaluation_ask(
        eval, (Question){ ASK_BRANCH_TIP, .repo = eval->seen->base_repo, .name = pull->base });
    if (!tip)
        return MERGING_IN_LINE;
    bool may_have_landed = sha_is_set(&pull->merged_onto) &&
                           !sha_equal(&pull->merged_onto, &entry->onto) &&
                           eval->now_ms < pull->merge_ms + MERGE_LAG_MS;
    bool may_be_overtaken =
        eval->in->overtaken_ms && entry->fetched_ms < eval->in->overtaken_ms + MERGE_LAG_MS;
    if (may_have_landed || may_be_overtaken || !sha_equal(&tip->sha, &entry->onto))
        return doubt_tip(eval);
    return MERGING_SOON;
}

/* A refused one is not worth hours of testing each time that the target moves. It comes back for
 * another try only while the tip is the one that it was refused on, and only into an empty queue,
 * where it can spoil no batch. */
static bool may_try_again(Evaluation *eval)
{
    const Fact *tip =
        evaluation_ask(eval, (Question){ ASK_BRANCH_TIP, .repo = eval->seen->base_repo,
                                         .name = eval->pull->base });
    if (!tip || !sha_equal(&tip->sha, &eval->pull->tried_on))
        return false;
    if (eval->in->queue_is_busy)
        decision_wake_at(eval->out, eval->now_ms + FIRST_RETRY_AFTER_REFUSAL_MS);
    return !eval->in->queue_is_busy;
}

/* Branch protection wants our statuses first, and a lagging review gets a moment to show. */
static Merging settle(Evaluation *eval)
{
    Pull *pull = eval->pull;
    eval->out->resends |= !eval->in->pull->ready_ms;
    pull->ready_ms = eval->in->pull->ready_ms ?: eval->now_ms;
    if (!evaluation_has_waited(eval, pull->ready_ms + SECOND_READ_MS))
        return MERGING_SOON;
    int64_t waited_ms = eval->now_ms - pull->ready_ms;
    bool is_long = waited_ms >= WAIT_FOR_COMMENTS_MS;
    if (!eval->in->unsent_statuses && (!eval->in->unsent_others || is_long))
        return MERGING_NOW;
    decision_wake_at(eval->out, eval->now_ms + CLAMP(waited_ms / 2, SECOND_MS, MINUTE_MS));
    return is_long ? MERGING_AFTER_STATUSES : MERGING_SOON;
}

static void record_intent(Evaluation *eval, const Wanting *wanting)
{
    Pull *pull = eval->pull;
    eval->needs_confirming = true;
    pull->merge_tries++;
    pull->merge_ms = eval->now_ms;
    pull->merged_onto = pull->tried_on =
        pull->in_line ? eval->in->entry->onto : eval->out->run->checkout.target;
    decision_wake_at(eval->out,
                     next_try_ms(eval)); /* In case the process dies before the outcome. */

    CommandRecord record = {
        .event = pool_printf(eval->pool, "merge:%s", pull->merge_basis),
        .kind = COMMAND_MERGE,
        .argument = list_join(eval->pool, eval->out->approval.approvers, ", "),
    };
    if (!evaluation_has_record(eval, record.event))
        evaluation_record(eval, record, wanting->label ? wanting->label->actor : (Person){ 0, "" });
}

static Merging merge_when_ready(Evaluation *eval, const Wanting *wanting)
{
    Pull *pull = eval->pull;
    start_afresh_on_new_basis(eval, wanting);
    bool has_queue = config_has_queue(eval->repo), is_refused = text_is_set(pull->merge_refusal);
    if (pull->merge_tries && !evaluation_has_waited(eval, next_try_ms(eval))) {
        pull->in_line = has_queue && !is_refused;
        return is_refused ? MERGING_REFUSED : MERGING_SOON;
    }
    if (has_queue && is_refused && !may_try_again(eval))
        return MERGING_REFUSED;
    Merging merging = has_queue ? take_turn(eval) : MERGING_SOON;
    if (merging == MERGING_SOON)
        merging = settle(eval);
    if (merging == MERGING_NOW)
        record_intent(eval, wanting);
    return merging;
}

void merge_note_outcome(Pull *pull, MergeOutcome outcome, const char *reason)
{
    bool was_refused = text_is_set(pull->merge_refusal);
    if (outcome == MERGE_DELAYED || outcome == MERGE_REFUSED)
        pull->merged_onto = (Sha){ 0 };
    bool is_delay = outcome == MERGE_DELAYED || outcome == MERGE_UNCLEAR;
    pull->merge_delays += is_delay;

    bool lasts = outcome == MERGE_REFUSED || (is_delay && pull->merge_delays >= MOST_DELAYS);
    if (lasts != was_refused)
        pull->merge_tries = 1; /* The long waits begin or end here. */
    if (outcome == MERGE_DONE)
        pull->landed = pull->head;
    pull->merge_refusal = lasts ? reason : NULL;
    pull->merge_delay = lasts || outcome == MERGE_DONE ? NULL : reason;
}

void merge_note_uncalled(Pull *pull, const Pull *before)
{
    pull->merge_tries--;
    pull->merge_ms = before->merge_ms;
    pull->merged_onto = before->merged_onto;
}

/* Returns whether it is out. Only a new run or a new label brings it back. */
static bool is_ejected(Evaluation *eval, const Wanting *wanting)
{
    Pull *pull = eval->pull;
    const QueueEntry *entry = eval->in->entry;
    const char *basis =
        pool_printf(eval->pool, "%d:%" PRId64, pull->run, wanting->label ? wanting->label->id : 0);
    if (entry && entry_is_ejected(entry) && sha_equal(&entry->head, &pull->head)) {
        pull->ejection = entry->words;
        pull->ejected_for = basis;
        eval->out->is_newly_ejected = true;
    }
    return text_equal(basis, pull->ejected_for);
}

/* ANSWER_UNKNOWN if they could not be read. An absent check is not a passed one. */
static Answer checks_have_passed(Evaluation *eval)
{
    const List *required = eval->repo->merge.require;
    if (!list_size(required))
        return ANSWER_YES;
    const Fact *checks = evaluation_ask(eval, (Question){ ASK_CHECKS });
    if (!checks)
        return ANSWER_UNKNOWN;
    eval->pull->watched_checks = checks_digest(eval->pool, required, checks->list);
    eval->out->awaited_check = checks_worst(required, checks->list);
    return eval->out->awaited_check.state == CHECK_PASSED ? ANSWER_YES : ANSWER_NO;
}

/* A queue tests afresh, so a stale pass may enter it. */
static bool has_passed(const Evaluation *eval)
{
    const Decision *out = eval->out;
    bool has_run = out->stage == STAGE_RUN || (out->stage == STAGE_LABEL_UNREAD && out->run);
    return has_run && out->run->verdict == VERDICT_PASSED && eval->pull->retest == RETEST_NONE &&
           (!out->is_stale || config_has_queue(eval->repo));
}

Merging merge_consider(Evaluation *eval)
{
    const Decision *out = eval->out;
    Pull *pull = eval->pull;
    MergePolicy policy = eval->repo->merge.policy;
    if (policy == MERGE_MANUAL)
        return MERGING_MANUAL;
    Wanting wanting = policy == MERGE_ALWAYS ? (Wanting){ ANSWER_YES } : weigh_label(eval);
    if (wanting.wanted == ANSWER_NO)
        return MERGING_NEEDS_LABEL;
    if (out->hold != HOLD_NONE || (out->approval.known && !out->approval.granted) ||
        !has_passed(eval))
        return MERGING_LATER;
    if (sha_equal(&pull->landed, &pull->head)) { /* The read lags. */
        decision_wake_at(eval->out, eval->now_ms + CLAMP((eval->now_ms - pull->merge_ms) / 2,
                                                         SECOND_MS, HOUR_MS));
        return MERGING_SOON;
    }
    Answer checks = checks_have_passed(eval);
    if (checks == ANSWER_NO)
        return MERGING_AFTER_CHECKS;

    bool has_queue = config_has_queue(eval->repo);
    bool is_certain = wanting.wanted == ANSWER_YES && checks == ANSWER_YES &&
                      out->approval.granted && !out->trouble && !eval->may_lack_label &&
                      !labelling_may_be_unjudged(eval, LABEL_RETEST);
    bool was_in_line = has_queue && eval->in->pull->in_line;
    if (has_queue && wanting.wanted == ANSWER_YES && is_ejected(eval, &wanting))
        return MERGING_EJECTED;
    const Control *pause = pause_of_landing(eval->in->pauses, pull, has_queue);
    if (pause) {
        pull->in_line = has_queue && !pause->selector.pull &&
                        (was_in_line || (is_certain && !text_is_set(pull->merge_refusal)));
        return MERGING_PAUSED;
    }
    if (is_certain)
        return merge_when_ready(eval, &wanting);
    pull->in_line = was_in_line;
    if (out->trouble)
        return MERGING_UNSURE;
    return pull->in_line ? MERGING_IN_LINE : MERGING_LATER;
}
