/* The labels of `if_labels`. Only a maintainer can add a job with one, or take a job from a run. A
 * label says nothing of any commit, so it outlasts a push, and the gate still applies. */
#include <inttypes.h>

#include "bot/policy/pull/evaluation.h"

static const Event *last_event(const Evaluation *eval, const char *label)
{
    const Event *last = NULL;
    LIST_EACH (const Event, event, eval->events)
        if (event->label && g_ascii_strcasecmp(event->label, label) == 0)
            last = event;
    return last;
}

/* The answer is kept, and a refusal is explained, only if the label is known to select a job. */
static Answer was_set_by_maintainer(Evaluation *eval, const Event *event, const char *label)
{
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
    if (is_maintainer != ANSWER_UNKNOWN && list_has_name(eval->repo->job_labels, label))
        evaluation_record(eval, record, event->actor);
    return is_maintainer;
}

static Answer counts(Evaluation *eval, const char *label, bool has_counted)
{
    bool is_on = list_has_name(eval->seen->labels, label);
    if (!eval->knows_events)
        return is_on || has_counted ? ANSWER_UNKNOWN : ANSWER_NO;
    const Event *event = last_event(eval, label);
    if (is_on != (event && event->kind == EVENT_LABELED)) {
        int64_t changed_s = is_on || has_counted ? eval->seen->updated_at_s : event->at_s;
        return labelling_waits_for_read(eval, changed_s) ? ANSWER_UNKNOWN : ANSWER_NO;
    }
    if (!event || (!is_on && !has_counted))
        return ANSWER_NO;
    Answer is_maintainer = is_on ? was_set_by_maintainer(eval, event, label)
                                 : evaluation_is_maintainer(eval, event->actor);
    if (is_maintainer == ANSWER_UNKNOWN)
        return ANSWER_UNKNOWN;
    return (is_maintainer == ANSWER_YES ? is_on : has_counted) ? ANSWER_YES : ANSWER_NO;
}

/* A queue goes by the target's newest jobs file, which may name any label. */
static const List *labels_to_judge(const Evaluation *eval, const List *counted)
{
    if (!eval->repo->jobs_file.path || !config_runs_queue_jobs(eval->repo))
        return eval->repo->job_labels;
    List *labels = pool_list(eval->pool);
    const List *lists[] = { eval->repo->job_labels, counted, eval->seen->labels };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LIST_EACH (const char, label, lists[i])
            if (!list_has_name(labels, label) && !config_is_own_label(eval->repo, label))
                list_add(labels, label);
    return labels;
}

List *job_labels_read(Evaluation *eval)
{
    const List *counted = eval->out->run ? eval->out->run->job_labels : NULL;
    const List *judged = labels_to_judge(eval, counted);
    List *labels = pool_list(eval->pool);
    bool is_known = true;
    LIST_EACH (const char, label, judged) {
        bool has_counted = list_has_name(counted, label);
        Answer answer = counts(eval, label, has_counted);
        if (answer == ANSWER_YES || (answer == ANSWER_UNKNOWN && has_counted)) {
            list_add(labels, label);
        } else if (answer == ANSWER_UNKNOWN) {
            eval->may_lack_label = true;
            is_known &= !list_has_name(eval->repo->job_labels, label);
        }
    }
    return is_known ? labels : NULL;
}
