/* Why a pull request has left its merge queue. */
#include "bot/policy/pull/evaluation.h"

static Departure departure_of(const Evaluation *eval)
{
    const Decision *out = eval->out;
    const Pull *before = eval->in->pull, *pull = eval->pull;
    if (pull->removed)
        return (Departure){ LEFT_UNCONFIGURED };
    if (sha_equal(&pull->landed, &pull->head))
        return (Departure){ sha_is_set(&before->merged_onto) ? LEFT_LANDED : LEFT_MERGED_BY_OTHER };
    if (!pull->open)
        return (Departure){ LEFT_CLOSED };
    if (!sha_equal(&before->head, &pull->head))
        return (Departure){ LEFT_PUSHED };
    if (!text_equal(before->base, pull->base))
        return (Departure){ LEFT_RETARGETED };
    if (out->stage == STAGE_UNCOVERED || !config_has_queue(eval->repo))
        return (Departure){ LEFT_UNCONFIGURED };
    switch (out->merging) {
    case MERGING_EJECTED:
        return (Departure){ LEFT_EJECTED, pull->ejection,
                            eval->in->queue_run ? eval->in->queue_run->run : 0 };
    case MERGING_REFUSED:
        return (Departure){ LEFT_REFUSED, pull->merge_refusal };
    case MERGING_PAUSED:
        return (Departure){ LEFT_PAUSED };
    case MERGING_NEEDS_LABEL:
        return (Departure){ LEFT_UNLABELLED };
    case MERGING_AFTER_CHECKS:
        return (Departure){ LEFT_FOR_CHECK, out->awaited_check.name };
    default:
        break;
    }
    if (out->hold != HOLD_NONE)
        return (Departure){ LEFT_HELD };
    return (Departure){ out->approval.known && !out->approval.granted ? LEFT_UNAPPROVED
                                                                      : LEFT_RETESTED };
}

void departure_note(Evaluation *eval)
{
    if (eval->in->pull->in_line && !eval->pull->in_line)
        eval->out->departure = departure_of(eval);
}
