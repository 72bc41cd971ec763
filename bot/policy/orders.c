/* Acts on the commands in new comments, each once. */
#include <inttypes.h>

#include "bot/policy/pass.h"

enum {
    /* A comment that has not been listed by then never will be. */
    COMMENT_LAG_S = 600,
    /* A younger command may name a head that our read of the pull request did not show yet. */
    HEAD_LAG_S = 2,
    /* The same, where the read is plainly from before the command. */
    STALE_HEAD_LAG_S = 60,
};

static List *commands_of(Pass *pass, const Comment *comment)
{
    int64_t from_s = MAX(pass->pull->commands_from_s, pass->in->repo->first_seen_s);
    if (comment->edited || comment->author.id == pass->in->bot.id || comment->at_s < from_s)
        return NULL;
    return commands_parse(pass->pool, comment->body);
}

bool orders_were_given(Pass *pass)
{
    LIST_EACH (const Comment, comment, pass->comments)
        if (list_size(commands_of(pass, comment)))
            return true;
    return false;
}

static bool head_may_lag(const Sighting *seen, const Comment *comment)
{
    bool is_stale = seen->updated_at_s < comment->at_s;
    return seen->read_at_s < comment->at_s + (is_stale ? STALE_HEAD_LAG_S : HEAD_LAG_S);
}

/* False if it cannot be judged yet. */
static bool follow(Pass *pass, const Comment *comment, const Command *command, const char *key)
{
    Answer is_writer = pass_is_writer(pass, comment->author);
    if (is_writer == ANSWER_UNKNOWN)
        return false;

    Ruling ruling = is_writer == ANSWER_YES ? gate_ok_to_test(pass, comment, command->argument)
                                            : RULING_NOT_A_WRITER;
    if (ruling == RULING_NOT_THE_HEAD && head_may_lag(pass->seen, comment)) {
        pass_wake_at(pass, pass->now_ms + SECOND_MS);
        return false;
    }
    Judgement judgement = {
        .event = key, .kind = command->kind, .argument = command->argument, .ruling = ruling
    };
    pass_judge(pass, judgement, comment->author);
    return true;
}

void orders_follow(Pass *pass)
{
    int64_t done_until_s = pass->seen->read_at_s - COMMENT_LAG_S;
    LIST_EACH (const Comment, comment, pass->comments) {
        List *commands = commands_of(pass, comment);
        for (guint i = 0; i < list_size(commands); i++) {
            const char *key = pool_printf(pass->pool, "comment:%" PRId64 ":%u", comment->id, i);
            if (!pass_is_judged(pass, key) && !follow(pass, comment, list_at(commands, i), key))
                done_until_s = MIN(done_until_s, comment->at_s);
        }
    }
    pass->pull->commands_from_s = MAX(pass->pull->commands_from_s, done_until_s);
}
