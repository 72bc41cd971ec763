/* A label is a command from whoever set it, so it is the event that counts, not the label. */
#include <inttypes.h>

#include "bot/policy/pull/evaluation.h"

/* How long a label may be on, with no event to show for it, before it is taken off. */
enum {
    EVENT_LAG_S = 60
};

typedef struct {
    const Event *event; /* The newest that put the label on. */
    bool withdrawn;     /* A person took it off again. */
    bool swept;         /* The bot did, perhaps meaning to remove an earlier one. */
} Labelling;

Label command_label(CommandKind kind)
{
    switch (kind) {
    case COMMAND_LABEL_INSPECTED:
        return LABEL_INSPECTED;
    case COMMAND_LABEL_RETEST:
        return LABEL_RETEST;
    case COMMAND_LABEL_AUTOMERGE:
        return LABEL_AUTOMERGE;
    case COMMAND_LABEL_PRIORITY:
        return LABEL_PRIORITY;
    default:
        return LABEL_COUNT;
    }
}

static const char *event_key(const Evaluation *eval, const Event *event)
{
    return pool_printf(eval->pool, "label:%" PRId64, event->id);
}

/* Until then, a removal by the bot's account is the work of a person who shares it. */
static bool has_asked_for_a_removal(const Evaluation *eval, Label label)
{
    LIST_EACH (const CommandRecord, record, eval->in->records)
        if (command_label(record->kind) == label)
            return true;
    return false;
}

static Labelling last_labelling(const Evaluation *eval, Label label)
{
    Labelling last = { 0 };
    LIST_EACH (const Event, event, eval->events) {
        if (!event->label || g_ascii_strcasecmp(event->label, eval->repo->labels[label]))
            continue;
        if (event->kind == EVENT_LABELED)
            last = (Labelling){ event };
        else if (event->kind == EVENT_UNLABELED && event->actor.id == eval->in->bot.id &&
                 has_asked_for_a_removal(eval, label))
            last.swept = true;
        else if (event->kind == EVENT_UNLABELED)
            last.withdrawn = true;
    }
    return last;
}

static void change_label(Evaluation *eval, Label label, const char *key, bool on)
{
    LabelChange change = { eval->repo->labels[label], key, on };
    list_add(eval->out->label_changes, POOL_COPY(eval->pool, &change));
}

static void conclude(Evaluation *eval, CommandKind kind, const char *key, Person actor,
                     CommandResult result)
{
    evaluation_record(eval, (CommandRecord){ .event = key, .kind = kind, .result = result }, actor);
    change_label(eval, command_label(kind), key, false);
}

void labelling_conclude(Evaluation *eval, CommandKind kind, const Event *event,
                        CommandResult result)
{
    conclude(eval, kind, event_key(eval, event), event->actor, result);
}

bool labelling_waits_for_read(Evaluation *eval, int64_t changed_s)
{
    int64_t age_s = eval->seen->read_at_s - changed_s;
    if (age_s >= EVENT_LAG_S)
        return false;
    decision_wake_at(eval->out, eval->now_ms + CLAMP(age_s / 2, 1, 10) * SECOND_MS);
    return true;
}

const Event *labelling_unjudged(Evaluation *eval, CommandKind kind)
{
    if (!eval->knows_events)
        return NULL;
    Label label = command_label(kind);
    bool is_on = evaluation_has_label(eval, label);
    Labelling last = last_labelling(eval, label);
    bool stands = last.event && !last.withdrawn;
    bool unjudged = stands && !evaluation_has_record(eval, event_key(eval, last.event));

    if (unjudged && last.event->at_s < eval->in->repo->first_seen_s) {
        if (is_on)
            labelling_conclude(eval, kind, last.event, RESULT_UNDATED);
    } else if (unjudged) {
        if (is_on || last.swept)
            return last.event;
        labelling_waits_for_read(eval, eval->seen->updated_at_s);
    } else if (is_on && !labelling_waits_for_read(eval, eval->seen->updated_at_s) &&
               !(stands && !last.swept)) {
        /* As after a label is renamed. Left on, it could not be set again. */
        const char *key = pool_printf(eval->pool, "label:%d:after:%" PRId64, label,
                                      last.event ? last.event->id : 0);
        if (!evaluation_has_record(eval, key))
            conclude(eval, kind, key, (Person){ 0, "" }, RESULT_UNDATED);
    }
    return NULL;
}

bool labelling_may_be_unjudged(Evaluation *eval, Label label)
{
    if (!evaluation_has_label(eval, label))
        return false;
    const Event *event = last_labelling(eval, label).event;
    return !event || !evaluation_has_record(eval, event_key(eval, event)) ||
           labelling_waits_for_read(eval, eval->seen->updated_at_s);
}

/* It says nothing of any commit, so it stays on, and counts however long ago it was set. */
Answer labelling_gives_priority(Evaluation *eval)
{
    if (!evaluation_has_label(eval, LABEL_PRIORITY) || !config_has_priority_label(eval->repo))
        return ANSWER_NO;
    Labelling last = last_labelling(eval, LABEL_PRIORITY);
    if (!last.event || last.withdrawn || last.swept)
        return !eval->knows_events || labelling_waits_for_read(eval, eval->seen->updated_at_s)
                   ? ANSWER_UNKNOWN
                   : ANSWER_NO;
    if (evaluation_has_record(eval, event_key(eval, last.event)))
        return ANSWER_NO;
    Answer is_maintainer = evaluation_is_maintainer(eval, last.event->actor);
    if (is_maintainer == ANSWER_NO)
        labelling_conclude(eval, COMMAND_LABEL_PRIORITY, last.event, RESULT_NOT_A_MAINTAINER);
    return is_maintainer;
}

void labelling_show_staleness(Evaluation *eval)
{
    const Decision *out = eval->out;
    if (out->is_stale) {
        change_label(
            eval, LABEL_STALE,
            pool_printf(eval->pool, "stale:%d:%" PRId64, out->run->run, out->run->verdict_ms),
            true);
    } else if (evaluation_has_label(eval, LABEL_STALE) && out->stage == STAGE_UNCOVERED) {
        if (out->ended) /* Otherwise it is not ours. */
            change_label(eval, LABEL_STALE,
                         pool_printf(eval->pool, "uncovered:%d", out->ended->run), false);
    } else if (evaluation_has_label(eval, LABEL_STALE) && eval->knows_events) {
        const Event *event = last_labelling(eval, LABEL_STALE).event;
        change_label(eval, LABEL_STALE,
                     pool_printf(eval->pool, "fresh:%" PRId64, event ? event->id : 0), false);
    }
}
