/* Chooses the comments. Whatever comes up together shares one, and nothing is said twice. */
#include "bot/policy/pull/evaluation.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/progress.h"

/* An accepted inspection is announced in the STARTED comment, unless this many fetches fail. */
enum {
    FETCH_FAILURES_BEFORE_TELLING = 3
};

static void say(Evaluation *eval, int comment, unsigned parts, const Run *run)
{
    Message message = { comment, parts, run };
    list_add(eval->out->messages, POOL_COPY(eval->pool, &message));
}

static int new_comment(Pull *pull)
{
    pull->notice_comment = 0;
    return ++pull->comments;
}

/* Keeps the STARTED comment up to date for as long as the run changes. */
static void tell_progress(Evaluation *eval, const Run *run)
{
    const Run *stored = eval->in->run;
    bool was_over = stored && stored->run == run->run && stored->ended_ms && run->ended_ms;
    if (run->comment && !was_over)
        say(eval, run->comment, PART_STARTED | (run->tells_inspection ? PART_INSPECTED : 0), run);
}

static bool take_untold_inspection(Pull *pull)
{
    bool untold = text_is_set(pull->inspector) && !pull->inspection_told;
    pull->inspection_told |= untold;
    return untold;
}

static bool run_is_about_to_start(const Decision *out)
{
    return out->stage == STAGE_FETCHING || out->stage == STAGE_LABEL_UNREAD ||
           (out->stage == STAGE_HELD && out->hold == HOLD_DELAY) ||
           (out->stage == STAGE_FETCH_FAILED && out->git->tries < FETCH_FAILURES_BEFORE_TELLING);
}

static bool has_notice(const Evaluation *eval)
{
    const Decision *out = eval->out;

    if (out->stage == STAGE_GATED) /* Whoever sets a hold does not want mail. */
        return !gate_is_undecided(eval) && out->hold == HOLD_NONE;
    return out->stage == STAGE_CONFLICT || out->stage == STAGE_UNRELATED ||
           out->stage == STAGE_BAD_JOBS_FILE || out->stage == STAGE_NO_JOBS_FILE ||
           out->merging == MERGING_REFUSED;
}

static bool take_new_notice(Evaluation *eval)
{
    const Decision *out = eval->out;
    Pull *pull = eval->pull;
    const char *notice =
        pool_printf(eval->pool, "%d %s %s %s", out->stage, pull->head.hex, pull->base,
                    out->merging == MERGING_REFUSED ? pull->merge_refusal : "");
    if (!has_notice(eval) || text_equal(notice, pull->notice))
        return false;
    pull->notice = notice;
    return true;
}

/* Also finds out who else is failing. */
static bool builds_are_explained(Evaluation *eval, const Run *run, int64_t since_ms)
{
    bool all_explained = true;
    LIST_EACH (const Job, job, run->jobs)
        all_explained &= !(job_is_settled(job) || job_awaits_log(job)) || !job_build(job) ||
                         !build_is_unexplained(job_build(job));
    if (!all_explained && !evaluation_has_waited(eval, since_ms + EXPLANATION_WAIT_MS))
        return false;
    const Fact *others =
        run_count(run, JOB_FAILED)
            ? evaluation_ask(eval, (Question){ ASK_OTHER_FAILURES, .name = eval->pull->base })
            : NULL;
    eval->out->other_failures = others ? others->list : NULL;
    return true;
}

static bool has_optional_results(const Evaluation *eval, const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (!job->required &&
            (job_failed_or_erred(job) ||
             (job->state == JOB_PASSED && list_has(eval->pull->requested, job->name))))
            return true;
    return false;
}

static unsigned take_results(Evaluation *eval, Run *run)
{
    if (run->verdict == VERDICT_NONE ||
        (run->verdict == VERDICT_CANCELLED && !run->optional_untold))
        return 0;
    if (!run->verdict_told && run->verdict != VERDICT_CANCELLED) {
        run->verdict_told = builds_are_explained(eval, run, run->verdict_ms);
        run->optional_untold = !run->ended_ms;
        return run->verdict_told ? PART_VERDICT : 0;
    }
    run->optional_untold |= !run->ended_ms;
    if (!run->optional_untold || !run->ended_ms || !builds_are_explained(eval, run, run->ended_ms))
        return 0;
    run->optional_untold = false;
    return has_optional_results(eval, run) ? PART_OPTIONAL : 0;
}

static int64_t last_failure_ms(const Run *run)
{
    int64_t ended_ms = 0;
    LIST_EACH (const Job, job, run->jobs)
        if (job->state == JOB_FAILED)
            ended_ms = MAX(ended_ms, job_build(job)->ended_ms);
    return ended_ms;
}

static void tell_first_failure(Evaluation *eval, Run *run)
{
    if (!run_is_failing(run)) {
        first_failure_close(run);
        return;
    }
    /* Jobs that fail together are told together, but a stream of failures must not put it off. */
    const Job *first = progress_of(run).first_failure;
    int64_t since_ms =
        run->failure_comment || !first ? last_failure_ms(run) : job_build(first)->ended_ms;
    if (run->verdict != VERDICT_NONE || !first_failure_has_more(run) ||
        !builds_are_explained(eval, run, since_ms))
        return;
    first_failure_note_shown(eval->pool, run);
    run->failure_comment = run->failure_comment ?: new_comment(eval->pull);
    say(eval, run->failure_comment, PART_FAILURE, run);
}

/* Returns the parts that are left for a new comment. */
static unsigned edit_first_failure(Evaluation *eval, Run *run, unsigned parts)
{
    if (!(parts & PART_VERDICT))
        return parts;
    if (run->failure_comment && first_failure_has_told_all(eval->pool, run)) {
        say(eval, run->failure_comment, PART_VERDICT, run);
        parts &= ~PART_VERDICT;
    }
    first_failure_close(run);
    return parts;
}

static bool take_broken_target(Run *run)
{
    bool is_new = run->verdict_told && !run->target_told && run_count_blaming_target(run);
    run->target_told |= is_new;
    return is_new;
}

static bool take_new_approval(Evaluation *eval, const Run *run)
{
    if (run->verdict != VERDICT_PASSED || !run->verdict_told || eval->out->is_stale ||
        !eval->out->approval.granted || eval->pull->approval_told == run->run)
        return false;
    eval->pull->approval_told = run->run;
    return true;
}

static void tell_what_is_new(Evaluation *eval)
{
    Decision *out = eval->out;
    Pull *pull = eval->pull;
    unsigned parts = 0;
    if (list_size(out->replies))
        parts |= PART_REPLIES;
    if (!run_is_about_to_start(out) && take_untold_inspection(pull))
        parts |= PART_INSPECTED;
    if (take_new_notice(eval))
        parts |= PART_NOTICE;
    Run *run = out->stage == STAGE_RUN ? out->run : NULL;
    if (run) {
        tell_first_failure(eval, run);
        parts |= edit_first_failure(eval, run, take_results(eval, run));
    }
    if (run && take_broken_target(run) && !(parts & PART_VERDICT))
        parts |= PART_TARGET;
    if (run && take_new_approval(eval, run))
        parts |= PART_APPROVED;

    if (out->is_newly_ejected) /* Its comment is about another run. */
        say(eval, new_comment(pull), PART_EJECTED, eval->in->queue_run);
    if (parts == PART_NOTICE) {
        int comment = pull->notice_comment ?: new_comment(pull);
        pull->notice_comment = comment;
        say(eval, comment, parts, NULL);
    } else if (parts) {
        say(eval, new_comment(pull), parts, run);
    }
}

void announce(Evaluation *eval)
{
    Decision *out = eval->out;
    if (out->ended)
        tell_progress(eval, out->ended);
    if (out->stage == STAGE_UNCOVERED && eval->pull->notice_comment) {
        say(eval, eval->pull->notice_comment, PART_NOTICE, NULL); /* It asks for nothing now. */
        eval->pull->notice = NULL;
    }
    if (out->stage == STAGE_UNCOVERED && list_size(out->replies))
        say(eval, new_comment(eval->pull), PART_REPLIES, NULL);
    if (!stage_is_reported(out->stage))
        return;

    Run *run = out->run;
    if (run && !run->comment && !run->ended_ms) {
        run->comment = new_comment(eval->pull);
        run->tells_inspection = take_untold_inspection(eval->pull);
    }
    if (run)
        tell_progress(eval, run);
    tell_what_is_new(eval);
}
