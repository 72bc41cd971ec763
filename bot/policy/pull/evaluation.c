#include "bot/policy/pull/evaluation.h"

/* Anyone can comment, so answers to strangers must not be able to use up the write budget. */
enum {
    DAILY_REPLIES_TO_ANYONE = 10
};

const Fact *evaluation_ask(Evaluation *eval, Question question)
{
    return decision_ask(eval->pool, eval->out, eval->in, question);
}

Answer evaluation_ask_whether(Evaluation *eval, Question question)
{
    if (!question.person.id)
        return ANSWER_NO;
    const Fact *fact = evaluation_ask(eval, question);
    return !fact ? ANSWER_UNKNOWN : fact->yes ? ANSWER_YES : ANSWER_NO;
}

Answer evaluation_is_maintainer(Evaluation *eval, Person person)
{
    return evaluation_ask_whether(eval, (Question){ ASK_IS_MAINTAINER, person });
}

bool evaluation_has_waited(Evaluation *eval, int64_t until_ms)
{
    if (eval->now_ms < until_ms)
        decision_wake_at(eval->out, until_ms);
    return eval->now_ms >= until_ms;
}

bool evaluation_has_label(const Evaluation *eval, Label label)
{
    return list_has_name(eval->seen->labels, eval->repo->labels[label]);
}

bool evaluation_has_record(const Evaluation *eval, const char *event)
{
    LIST_EACH (const CommandRecord, record, eval->in->records)
        if (text_equal(record->event, event))
            return true;
    return false;
}

static bool is_open_to_anyone(const CommandRecord *record)
{
    if (command_label(record->kind) != LABEL_COUNT)
        return false;
    switch (record->result) {
    case RESULT_NOT_A_MAINTAINER:
    case RESULT_NO_RETESTS_LEFT:
    case RESULT_AUTHOR_MUST_WAIT:
    case RESULT_PRESSED_ON_OLD_HEAD:
        return true;
    case RESULT_NOT_A_PLAIN_LINE:
    case RESULT_IN_QUOTED_MAIL:
    case RESULT_EDITED:
        return record->kind != COMMAND_OK_TO_TEST; /* With that, only a maintainer gets here. */
    default:
        return record->kind == COMMAND_HELP;
    }
}

static int count_open_to_anyone(const List *records, int64_t since_ms)
{
    int count = 0;
    LIST_EACH (const CommandRecord, record, records)
        count += is_open_to_anyone(record) && record->judged_ms >= since_ms;
    return count;
}

static bool deserves_reply(const Evaluation *eval, const CommandRecord *record)
{
    if (!is_open_to_anyone(record))
        /* A review can take no reaction. */
        return record->result != RESULT_ACCEPTED || g_str_has_prefix(record->event, "review:");
    return count_open_to_anyone(eval->in->records, eval->now_ms - DAY_MS) +
               count_open_to_anyone(eval->out->records, 0) <
           DAILY_REPLIES_TO_ANYONE;
}

void evaluation_record(Evaluation *eval, CommandRecord record, Person actor)
{
    record.repo = eval->pull->repo;
    record.number = eval->pull->number;
    record.actor = actor.login;
    record.actor_id = actor.id;
    record.head = eval->pull->head;
    record.base = eval->pull->base;
    record.judged_ms = eval->now_ms;

    CommandRecord *kept = POOL_COPY(eval->pool, &record);
    if (deserves_reply(eval, kept))
        list_add(eval->out->replies, kept);
    list_add(eval->out->records, kept);
}

bool evaluation_go_by(Evaluation *eval, const RepoConfig *repo)
{
    if (repo) {
        eval->repo = eval->out->repo = repo;
        eval->knows_jobs = true;
    }
    return repo != NULL;
}

RunContext evaluation_run_context(const Evaluation *eval)
{
    return (RunContext){ eval->config,    eval->repo,   eval->pull->requested,
                         eval->out->hold, eval->now_ms, eval->pull->failed_last };
}

void evaluation_end_run(Evaluation *eval, Ending ending)
{
    eval->pull->retest = RETEST_NONE;
    eval->pull->retest_jobs = eval->pull->cancelled_jobs = NULL;
    eval->pull->run = 0;
    if (eval->out->run)
        eval->pull->failed_last =
            run_failed_last(eval->pool, eval->out->run, eval->pull->failed_last);
    decision_end_run(eval->out, ending, eval->now_ms);
}

void evaluation_suspend_run(Evaluation *eval, Ending ending)
{
    Run *run = eval->out->run;
    if (run && run->verdict != VERDICT_NONE)
        run_cancel(run, eval->now_ms);
    else
        evaluation_end_run(eval, ending);
}
