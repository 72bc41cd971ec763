/* Acts on the commands in new comments and reviews, on the retest label and on the re-run button,
 * each once. */
#include <inttypes.h>

#include "bot/policy/pull/evaluation.h"

enum {
    /* A comment that has not been listed by then never will be. */
    COMMENT_LAG_S = 600,
    /* A younger command may name a head that our read of the pull request did not show yet. */
    HEAD_LAG_S = 2,
    /* How long a command waits for a read of the pull request that is not from before it. */
    STALE_READ_LAG_S = 60,
};

static int by_time(const void *a, const void *b)
{
    int64_t first_s = (*(Comment *const *)a)->at_s, second_s = (*(Comment *const *)b)->at_s;
    return (first_s > second_s) - (first_s < second_s);
}

/* Comment: the comments and the reviews' bodies, oldest first, as far as they can be read. */
static List *read_thread(Evaluation *eval, bool *is_whole)
{
    const Fact *comments = evaluation_ask(eval, (Question){ ASK_COMMENTS });
    const Fact *reviews = evaluation_ask(eval, (Question){ ASK_REVIEWS });
    List *thread = pool_list(eval->pool);
    LIST_EACH (const Comment, comment, comments ? comments->list : NULL)
        list_add(thread, comment);
    LIST_EACH (const Review, review, reviews ? reviews->list : NULL) {
        Comment body = { review->id, review->author, review->body ?: "", review->at_s,
                         .is_review = true };
        list_add(thread, POOL_COPY(eval->pool, &body));
    }
    g_ptr_array_sort(thread, by_time);
    *is_whole = comments && reviews;
    return thread;
}

static List *commands_of(Evaluation *eval, const Comment *comment)
{
    int64_t from_s = MAX(eval->pull->commands_from_s, eval->in->repo->first_seen_s);
    if (comment->author.id == eval->in->bot.id || comment->at_s < from_s)
        return NULL;
    return commands_parse(eval->pool, comment->body);
}

bool commands_were_given(Evaluation *eval)
{
    bool is_whole;
    const List *thread = read_thread(eval, &is_whole);
    LIST_EACH (const Comment, comment, thread)
        if (list_size(commands_of(eval, comment)))
            return true;
    return false;
}

/* A comment updates its pull request, so this read may show an earlier head or target. */
static bool read_is_older(const PullView *seen, const Comment *comment, int64_t margin_s)
{
    return seen->updated_at_s + margin_s < comment->at_s &&
           seen->read_at_s < comment->at_s + STALE_READ_LAG_S;
}

static bool head_may_lag(const PullView *seen, const Comment *comment)
{
    return read_is_older(seen, comment, 0) || seen->read_at_s < comment->at_s + HEAD_LAG_S;
}

static const char *command_key(const Evaluation *eval, const Comment *comment, guint index)
{
    return pool_printf(eval->pool, "%s:%" PRId64 ":%u", comment->is_review ? "review" : "comment",
                       comment->id, index);
}

static bool is_ready_to_judge(Evaluation *eval, const Comment *comment, const Command *command)
{
    if (command->kind == COMMAND_RETEST || command->kind == COMMAND_TEST)
        return !gate_is_undecided(eval);
    if (command->kind != COMMAND_OK_TO_TEST)
        return true;
    /* The two stamps need not be from the same second. */
    if (!read_is_older(eval->seen, comment, 1))
        return eval->knows_events;
    decision_wake_at(eval->out, eval->now_ms + SECOND_MS);
    return false;
}

static int count_retests(const Evaluation *eval, const List *records, Person asker)
{
    int count = 0;
    LIST_EACH (const CommandRecord, record, records)
        count += (record->kind == COMMAND_RETEST || record->kind == COMMAND_LABEL_RETEST) &&
                 record->result == RESULT_ACCEPTED && record->actor_id == asker.id &&
                 sha_equal(&record->head, &eval->pull->head);
    return count;
}

/* Sets `result` to RESULT_ACCEPTED if this person may give the command. False if that is unknown.
 */
static bool check_right(Evaluation *eval, Person asker, const Command *command,
                        CommandResult *result)
{
    if (command->kind == COMMAND_OK_TO_TEST)
        return gate_check_inspector(eval, asker, result);
    bool is_author = asker.id && asker.id == eval->seen->author.id;
    Answer may = command->kind == COMMAND_HELP ? ANSWER_YES : evaluation_is_maintainer(eval, asker);
    if (may == ANSWER_NO && is_author)
        may = gate_trusts(eval, asker);
    *result = may == ANSWER_YES ? RESULT_ACCEPTED : RESULT_NOT_A_MAINTAINER;

    if (may == ANSWER_NO && is_author && command->kind == COMMAND_RETEST && !*command->argument) {
        int used = count_retests(eval, eval->in->records, asker) +
                   count_retests(eval, eval->out->records, asker);
        if (gate_is_open(eval))
            *result = used < RETESTS_FOR_AN_AUTHOR ? RESULT_ACCEPTED : RESULT_NO_RETESTS_LEFT;
        else
            *result = RESULT_AUTHOR_MUST_WAIT;
    }
    return may != ANSWER_UNKNOWN;
}

static CommandResult carry_out(Evaluation *eval, const Comment *comment, const Command *command)
{
    switch (command->kind) {
    case COMMAND_OK_TO_TEST:
        return gate_ok_to_test(eval, comment, command->argument);
    case COMMAND_RETEST:
        return retest_ask(eval, comment->author, command->argument);
    case COMMAND_TEST:
        return retest_job(eval, command->argument);
    case COMMAND_CANCEL:
        return *command->argument ? RESULT_BAD_ARGUMENT : retest_cancel(eval, comment->author);
    default:
        return RESULT_ACCEPTED;
    }
}

static void record_command(Evaluation *eval, CommandRecord record, Person asker)
{
    evaluation_record(eval, record, asker);
    eval->needs_confirming = true;
}

/* False if it cannot be judged yet. */
static bool follow(Evaluation *eval, const Comment *comment, const Command *command,
                   const char *key)
{
    CommandResult result;
    if (!is_ready_to_judge(eval, comment, command) ||
        !check_right(eval, comment->author, command, &result))
        return false;
    if (result == RESULT_ACCEPTED)
        result = comment->edited ? RESULT_EDITED : command->form;
    if (result == RESULT_ACCEPTED && command->kind == COMMAND_TEST && gate_is_open(eval) &&
        !start_learn_jobs(eval))
        return false;
    if (result == RESULT_ACCEPTED)
        result = carry_out(eval, comment, command);
    if (result == RESULT_NOT_THE_HEAD && head_may_lag(eval->seen, comment)) {
        decision_wake_at(eval->out, eval->now_ms + SECOND_MS);
        return false;
    }
    CommandRecord record = {
        .event = key, .kind = command->kind, .argument = command->argument, .result = result
    };
    record_command(eval, record, comment->author);
    if (result == RESULT_ACCEPTED && command->kind != COMMAND_HELP && !comment->is_review)
        list_add(eval->out->reactions, comment);
    return true;
}

static void follow_retest_label(Evaluation *eval)
{
    const Event *event = labelling_unjudged(eval, COMMAND_LABEL_RETEST);
    CommandResult result;
    if (!event || gate_is_undecided(eval) ||
        !check_right(eval, event->actor, &(Command){ COMMAND_RETEST, "" }, &result))
        return;
    if (result == RESULT_ACCEPTED)
        result = retest_ask(eval, event->actor, "");
    labelling_conclude(eval, COMMAND_LABEL_RETEST, event, result);
}

/* False if it cannot be judged yet. */
static bool follow_press(Evaluation *eval, const Press *press)
{
    Person asker = { press->actor_id, press->actor };
    if (evaluation_has_record(eval, press->event) || asker.id == eval->in->bot.id)
        return true;
    CommandRecord record = { .event = press->event, .kind = COMMAND_RETEST, .argument = "" };
    if (!sha_equal(&press->head, &eval->pull->head))
        record.result = RESULT_PRESSED_ON_OLD_HEAD;
    else if (gate_is_undecided(eval) ||
             !check_right(eval, asker, &(Command){ COMMAND_RETEST, "" }, &record.result))
        return false;
    if (record.result == RESULT_ACCEPTED)
        record.result = retest_ask(eval, asker, "");
    record_command(eval, record, asker);
    return true;
}

void commands_follow(Evaluation *eval)
{
    bool is_whole;
    const List *thread = read_thread(eval, &is_whole);
    int64_t done_until_s = is_whole ? eval->seen->read_at_s - COMMENT_LAG_S : 0;
    LIST_EACH (const Comment, comment, thread) {
        /* An edit to a review does not show, so only a later refresh puts it out of reach. */
        int64_t in_reach_s = comment->at_s + COMMENT_LAG_S + 1 - eval->seen->read_at_s;
        if (comment->is_review && in_reach_s > 0)
            decision_wake_at(eval->out, eval->now_ms + in_reach_s * SECOND_MS);
        List *commands = commands_of(eval, comment);
        for (guint i = 0; i < list_size(commands); i++) {
            const char *key = command_key(eval, comment, i);
            if (!evaluation_has_record(eval, key) &&
                !follow(eval, comment, list_at(commands, i), key))
                done_until_s = MIN(done_until_s, comment->at_s);
        }
    }
    eval->pull->commands_from_s = MAX(eval->pull->commands_from_s, done_until_s);
    follow_retest_label(eval);
    LIST_EACH (const Press, press, eval->in->presses)
        if (follow_press(eval, press))
            list_add(eval->out->spent_presses, press);
}

void commands_turn_away(Evaluation *eval)
{
    bool is_whole;
    const List *thread = read_thread(eval, &is_whole);
    LIST_EACH (const Comment, comment, thread) {
        List *commands = commands_of(eval, comment);
        for (guint i = 0; i < list_size(commands); i++) {
            const Command *command = list_at(commands, i);
            CommandRecord record = { .event = command_key(eval, comment, i),
                                     .kind = command->kind,
                                     .argument = command->argument,
                                     .result = RESULT_UNCOVERED };
            if (!evaluation_has_record(eval, record.event))
                evaluation_record(eval, record, comment->author);
        }
    }
}
