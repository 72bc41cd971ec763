/* Chooses the comments. Whatever comes up together shares one, and nothing is said twice. */
#include "bot/policy/pass.h"

/* The acceptance of an inspection waits this long for a STARTED comment to share. */
enum {
    FETCH_FAILURES_BEFORE_TELLING = 3
};

static void say(Pass *pass, int comment, unsigned parts, const Run *run)
{
    Message message = { comment, parts, run };
    list_add(pass->out->messages, POOL_COPY(pass->pool, &message));
}

static int new_comment(Pull *pull)
{
    pull->notice_comment = 0;
    return ++pull->comments;
}

/* Keeps the STARTED comment up to date for as long as the run changes. */
static void tell_progress(Pass *pass, const Run *run)
{
    const Run *stored = pass->in->run;
    bool was_over = stored && stored->run == run->run && stored->ended_ms && run->ended_ms;
    if (run->comment && !was_over)
        say(pass, run->comment, PART_STARTED | (run->tells_inspection ? PART_INSPECTED : 0), run);
}

static bool take_untold_inspection(Pull *pull)
{
    bool untold = text_is_set(pull->inspector) && !pull->inspection_told;
    pull->inspection_told |= untold;
    return untold;
}

static bool run_is_about_to_start(const Decision *out)
{
    return out->stage == STAGE_FETCHING ||
           (out->stage == STAGE_FETCH_FAILED && out->git->failures < FETCH_FAILURES_BEFORE_TELLING);
}

static bool take_new_notice(Pass *pass)
{
    const Decision *out = pass->out;
    Pull *pull = pass->pull;
    bool awaits_label = pass->pull->label_seen_ms + SECOND_MS > pass->now_ms;
    bool has_notice = out->stage == STAGE_CONFLICT || out->stage == STAGE_UNRELATED ||
                      (out->stage == STAGE_GATED && out->gate == GATE_SHUT && !awaits_label);
    const char *notice =
        pool_printf(pass->pool, "%d %s %s", out->stage, pull->head.hex, pull->base);
    if (!has_notice || text_equal(notice, pull->notice))
        return false;
    pull->notice = notice;
    return true;
}

static bool take_new_approval(Pass *pass)
{
    const Run *run = pass->out->run;
    if (!run || run->verdict != VERDICT_PASSED || !pass->out->approval.granted ||
        pass->pull->approval_told == run->run)
        return false;
    pass->pull->approval_told = run->run;
    return true;
}

static void tell_news(Pass *pass)
{
    Decision *out = pass->out;
    Pull *pull = pass->pull;
    unsigned parts = 0;
    if (list_size(out->replies))
        parts |= PART_REPLIES;
    if (!run_is_about_to_start(out) && take_untold_inspection(pull))
        parts |= PART_INSPECTED;
    if (take_new_notice(pass))
        parts |= PART_NOTICE;
    if (pass->verdict_is_new)
        parts |= PART_VERDICT;
    if (take_new_approval(pass))
        parts |= PART_APPROVED;

    if (parts == PART_NOTICE) {
        int comment = pull->notice_comment ?: new_comment(pull);
        pull->notice_comment = comment;
        say(pass, comment, parts, NULL);
    } else if (parts) {
        say(pass, new_comment(pull), parts, out->run);
    }
}

void announce(Pass *pass)
{
    Decision *out = pass->out;
    if (out->ended)
        tell_progress(pass, out->ended);
    if (out->stage < STAGE_GATED)
        return;

    Run *run = out->run;
    if (run && !run->comment && !run->ended_ms) {
        run->comment = new_comment(pass->pull);
        run->tells_inspection = take_untold_inspection(pass->pull);
    }
    if (run) {
        pass->pull->notice = NULL;
        tell_progress(pass, run);
    }
    tell_news(pass);
}
