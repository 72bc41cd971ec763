/* Binds the inspection label to a commit, or refuses it. docs/gate.md gives the reasoning. */
#include <inttypes.h>

#include "bot/policy/pass.h"

enum {
    SECOND_LOOK_MS = 1000,
    /* How long a label may be on, with no event to show for it, before it is taken off. */
    EVENT_LAG_S = 60,
};

static const char *event_key(const Pass *pass, const Event *event)
{
    return pool_printf(pass->pool, "label:%" PRId64, event->id);
}

typedef struct {
    const Event *event; /* The newest that put the label on. */
    bool withdrawn;     /* A person took it off again. */
    bool swept;         /* The bot did, perhaps meaning to remove an earlier one. */
} Labelling;

/* Until then, a removal by the bot's account is the work of a person who shares it. */
static bool has_ordered_a_removal(const Pass *pass)
{
    LIST_EACH (const Judgement, judgement, pass->in->judgements)
        if (judgement->kind == ORDER_LABEL_INSPECTED)
            return true;
    return false;
}

static Labelling last_labelling(const Pass *pass)
{
    Labelling last = { 0 };
    LIST_EACH (const Event, event, pass->events) {
        if (!event->label || g_ascii_strcasecmp(event->label, pass->repo->labels[LABEL_INSPECTED]))
            continue;
        if (event->kind == EVENT_LABELED)
            last = (Labelling){ event };
        else if (event->kind == EVENT_UNLABELED && event->actor.id == pass->in->bot.id &&
                 has_ordered_a_removal(pass))
            last.swept = true;
        else if (event->kind == EVENT_UNLABELED)
            last.withdrawn = true;
    }
    return last;
}

static void conclude(Pass *pass, const char *key, Person actor, Ruling ruling)
{
    pass_judge(pass, (Judgement){ .event = key, .kind = ORDER_LABEL_INSPECTED, .ruling = ruling },
               actor);
    LabelChange removal = { pass->repo->labels[LABEL_INSPECTED], key };
    list_add(pass->out->label_changes, POOL_COPY(pass->pool, &removal));
}

/* Reads lag, so a label counts only if the pull request still looks the same a second later. */
static bool had_second_look(Pass *pass, const Event *event)
{
    Pull *pull = pass->pull;
    if (pull->label_event != event->id) {
        pull->label_event = event->id;
        pull->label_seen_ms = pass->now_ms;
    }
    if (pass->now_ms >= pull->label_seen_ms + SECOND_LOOK_MS)
        return true;
    pass_wake_at(pass, pull->label_seen_ms + SECOND_LOOK_MS);
    return false;
}

static Ruling rule_on_timing(const Pass *pass, const Event *event)
{
    const Pull *pull = pass->pull;
    int64_t since_s = head_since_s(pass);
    bool delivery_disagrees =
        pull->labeled_s >= event->at_s && !sha_equal(&pull->labeled_head, &pull->head);
    if (delivery_disagrees || since_s > event->at_s)
        return RULING_HEAD_IS_NEWER;
    bool was_quiet =
        since_s * SECOND_MS + pass->repo->inspection.settle_ms < event->at_s * SECOND_MS;
    return was_quiet ? RULING_ACCEPTED : RULING_TOO_SOON;
}

static void judge(Pass *pass, const Event *event)
{
    const char *key = event_key(pass, event);
    Answer is_writer = pass_is_writer(pass, event->actor);
    if (is_writer == ANSWER_UNKNOWN)
        return;

    if (is_writer == ANSWER_NO) {
        conclude(pass, key, event->actor, RULING_NOT_A_WRITER);
    } else if (gate_is_open(pass)) {
        conclude(pass, key, event->actor, RULING_NEEDLESS);
    } else if (pass->repo->inspection.require_sha) {
        conclude(pass, key, event->actor, RULING_NEEDS_SHA);
    } else if (had_second_look(pass, event) && head_consult_push_log(pass)) {
        Ruling ruling = rule_on_timing(pass, event);
        if (ruling == RULING_ACCEPTED)
            gate_inspect(pass, event->actor, event->at_s);
        conclude(pass, key, event->actor, ruling);
    }
}

/* The label and its events disagree, so one of them lags. Returns false once that is too long
 * ago to be the reason. */
static bool wait_for_lagging_read(Pass *pass)
{
    int64_t age_s = pass->seen->read_at_s - pass->seen->updated_at_s;
    if (age_s >= EVENT_LAG_S)
        return false;
    pass_wake_at(pass, pass->now_ms + CLAMP(age_s / 2, 1, 10) * SECOND_MS);
    return true;
}

void inspection_label_judge(Pass *pass)
{
    bool is_on = pass_has_label(pass, LABEL_INSPECTED);
    Labelling last = last_labelling(pass);
    bool stands = last.event && !last.withdrawn;
    bool unjudged = stands && !pass_is_judged(pass, event_key(pass, last.event));

    if (unjudged && last.event->at_s < pass->in->repo->first_seen_s) {
        if (is_on)
            conclude(pass, event_key(pass, last.event), last.event->actor, RULING_UNDATED);
    } else if (unjudged) {
        if (is_on || last.swept)
            judge(pass, last.event);
        else
            wait_for_lagging_read(pass);
    } else if (is_on && !wait_for_lagging_read(pass) && !(stands && !last.swept)) {
        /* As after a label is renamed. Left on, it could not be set again. */
        const char *key =
            pool_printf(pass->pool, "label:after:%" PRId64, last.event ? last.event->id : 0);
        if (!pass_is_judged(pass, key))
            conclude(pass, key, (Person){ 0, "" }, RULING_UNDATED);
    }
}
