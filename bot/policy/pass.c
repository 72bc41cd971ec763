#include "bot/policy/pass.h"

/* Anyone can comment, so answers to strangers must not be able to use up the write budget. */
enum {
    MOST_REPLIES_TO_STRANGERS = 10
};

static bool question_equal(const Question *a, const Question *b)
{
    return a->ask == b->ask && a->person.id == b->person.id && text_equal(a->repo, b->repo) &&
           text_equal(a->name, b->name);
}

const Fact *pass_ask(Pass *pass, Question question)
{
    Decision *out = pass->out;
    LIST_EACH (const Fact, fact, pass->in->facts) {
        if (!question_equal(&fact->question, &question))
            continue;
        out->trouble = out->trouble ?: fact->error;
        return fact->error ? NULL : fact;
    }
    LIST_EACH (const Question, asked, out->questions)
        if (question_equal(asked, &question))
            return NULL;
    list_add(out->questions, POOL_COPY(pass->pool, &question));
    return NULL;
}

Answer pass_ask_whether(Pass *pass, Question question)
{
    if (!question.person.id)
        return ANSWER_NO;
    const Fact *fact = pass_ask(pass, question);
    return !fact ? ANSWER_UNKNOWN : fact->yes ? ANSWER_YES : ANSWER_NO;
}

Answer pass_is_writer(Pass *pass, Person person)
{
    return pass_ask_whether(pass, (Question){ ASK_IS_WRITER, person });
}

void pass_wake_at(Pass *pass, int64_t at_ms)
{
    if (!pass->out->due_at_ms || at_ms < pass->out->due_at_ms)
        pass->out->due_at_ms = at_ms;
}

bool pass_has_label(const Pass *pass, Label label)
{
    return list_has_name(pass->seen->labels, pass->repo->labels[label]);
}

bool pass_is_judged(const Pass *pass, const char *event)
{
    LIST_EACH (const Judgement, judgement, pass->in->judgements)
        if (text_equal(judgement->event, event))
            return true;
    return false;
}

static int count_strangers(const List *judgements)
{
    int count = 0;
    LIST_EACH (const Judgement, judgement, judgements)
        count += judgement->ruling == RULING_NOT_A_WRITER;
    return count;
}

static bool deserves_reply(const Pass *pass, const Judgement *judgement)
{
    if (judgement->ruling != RULING_NOT_A_WRITER || judgement->kind == ORDER_LABEL_INSPECTED)
        return judgement->ruling != RULING_ACCEPTED;
    return count_strangers(pass->in->judgements) + count_strangers(pass->out->judgements) <
           MOST_REPLIES_TO_STRANGERS;
}

void pass_judge(Pass *pass, Judgement judgement, Person actor)
{
    judgement.repo = pass->pull->repo;
    judgement.number = pass->pull->number;
    judgement.actor = actor.login;
    judgement.actor_id = actor.id;
    judgement.head = pass->pull->head;
    judgement.base = pass->pull->base;
    judgement.judged_ms = pass->now_ms;

    Judgement *kept = POOL_COPY(pass->pool, &judgement);
    if (deserves_reply(pass, kept))
        list_add(pass->out->replies, kept);
    list_add(pass->out->judgements, kept);
}
