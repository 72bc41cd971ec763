/* Binds the inspection label to a commit, or refuses it. docs/gate.md gives the reasoning. */
#include "bot/policy/pull/evaluation.h"

/* Reads lag, so a label counts only if the pull request still looks the same a second later. */
static bool had_second_read(Evaluation *eval, const Event *event)
{
    Pull *pull = eval->pull;
    if (pull->label_event != event->id) {
        pull->label_event = event->id;
        pull->label_seen_ms = eval->now_ms;
    }
    return evaluation_has_waited(eval, pull->label_seen_ms + SECOND_READ_MS);
}

static CommandResult judge_timing(const Evaluation *eval, const Event *event)
{
    const Pull *pull = eval->pull;
    int64_t since_s = head_alone_since_s(eval);
    bool delivery_disagrees =
        pull->labeled_s >= event->at_s && !sha_equal(&pull->labeled_head, &pull->head);
    if (delivery_disagrees || since_s > event->at_s)
        return RESULT_HEAD_IS_NEWER;
    bool was_quiet =
        since_s * SECOND_MS + eval->repo->inspection.settle_ms < event->at_s * SECOND_MS;
    return was_quiet ? RESULT_ACCEPTED : RESULT_TOO_SOON;
}

/* A maintainer has acted, and only the last reads can still refuse the label. */
static void fetch_meanwhile(Evaluation *eval, const Event *event)
{
    if (eval->out->hold == HOLD_NONE && judge_timing(eval, event) == RESULT_ACCEPTED)
        start_fetch(eval);
}

void inspection_label_judge(Evaluation *eval)
{
    const Event *event = labelling_unjudged(eval, COMMAND_LABEL_INSPECTED);
    CommandResult right, result;
    if (!event || !gate_check_inspector(eval, event->actor, &right))
        return;

    if (right != RESULT_ACCEPTED)
        result = right;
    else if (gate_is_open(eval))
        result = RESULT_NEEDLESS;
    else if (eval->repo->inspection.require_sha || eval->pull->needs_sha)
        result = RESULT_NEEDS_SHA;
    else if (had_second_read(eval, event) && head_consult_push_log(eval))
        result = judge_timing(eval, event);
    else {
        fetch_meanwhile(eval, event);
        return;
    }

    if (result == RESULT_ACCEPTED)
        gate_inspect(eval, event->actor, event->at_s);
    labelling_conclude(eval, COMMAND_LABEL_INSPECTED, event, result);
}
