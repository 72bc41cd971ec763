/* The labels of `if_labels`. One counts while it is on, if a maintainer has put it there. It says
 * nothing of any commit, so it outlasts a push, and the gate still applies. */
#include <inttypes.h>

#include "bot/policy/pull/evaluation.h"

/* NULL unless the events show the label as on. */
static const Event *event_behind(const Evaluation *eval, const char *label)
{
    const Event *last = NULL;
    LIST_EACH (const Event, event, eval->events)
        if (event->label && g_ascii_strcasecmp(event->label, label) == 0)
            last = event;
    return last && last->kind == EVENT_LABELED ? last : NULL;
}

static Answer counts(Evaluation *eval, const char *label)
{
    if (!list_has_name(eval->seen->labels, label))
        return ANSWER_NO;
    const Event *event = event_behind(eval, label);
    if (!event)
        return !eval->knows_events || labelling_waits_for_read(eval) ? ANSWER_UNKNOWN : ANSWER_NO;
    const char *key = pool_printf(eval->pool, "job label:%" PRId64, event->id);
    LIST_EACH (const CommandRecord, record, eval->in->records)
        if (text_equal(record->event, key))
            return record->result == RESULT_ACCEPTED ? ANSWER_YES : ANSWER_NO;
    Answer is_maintainer = evaluation_is_maintainer(eval, event->actor);
    CommandRecord record = {
        .event = key,
        .kind = COMMAND_LABEL_JOB,
        .argument = label,
        .result = is_maintainer == ANSWER_YES ? RESULT_ACCEPTED : RESULT_NOT_A_MAINTAINER,
    };
    if (is_maintainer != ANSWER_UNKNOWN)
        evaluation_record(eval, record, event->actor);
    return is_maintainer;
}

List *job_labels_read(Evaluation *eval)
{
    const List *before = eval->out->run ? eval->out->run->job_labels : NULL;
    List *labels = pool_list(eval->pool);
    bool is_known = true;
    LIST_EACH (const char, label, eval->repo->job_labels) {
        Answer answer = counts(eval, label);
        if (answer == ANSWER_YES || (answer == ANSWER_UNKNOWN && list_has_name(before, label)))
            list_add(labels, label);
        else
            is_known &= answer == ANSWER_NO;
    }
    return is_known ? labels : NULL;
}
