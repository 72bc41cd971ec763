#include "bot/policy/jobs_file.h"
#include "bot/policy/pull/evaluation.h"
#include "bot/policy/run/build_branch.h"

static bool is_our_label(const Evaluation *eval, const char *label)
{
    return config_is_own_label(eval->repo, label) || g_ascii_strncasecmp(label, "AT:", 3) == 0;
}

/* Whether anyone has touched, in a way that concerns us, a pull request from before our time. */
static bool is_taken_up(Evaluation *eval)
{
    int64_t first_seen_s = eval->in->repo->first_seen_s;
    LIST_EACH (const Event, event, eval->events) {
        bool is_label = event->kind == EVENT_LABELED || event->kind == EVENT_UNLABELED;
        if (event->at_s >= first_seen_s && (!is_label || is_our_label(eval, event->label)))
            return true;
    }
    if (eval->repo->backfill || commands_were_given(eval))
        return true;
    const Fact *reviews = evaluation_ask(eval, (Question){ ASK_REVIEWS });
    const Review *newest = reviews ? list_last(reviews->list) : NULL;
    return newest && newest->at_s >= first_seen_s;
}

/* False while it has only been asked for. A part that cannot be read holds up only what needs it.
 */
static bool read_thread(Evaluation *eval)
{
    const Fact *events = evaluation_ask(eval, (Question){ ASK_EVENTS });
    evaluation_ask(eval, (Question){ ASK_COMMENTS });
    eval->knows_events = events != NULL;
    eval->events = events ? events->list : NULL;
    if (!list_size(eval->out->questions))
        return true;
    /* These will be needed whatever the thread says, so they share its round trip. */
    evaluation_ask(eval, (Question){ ASK_REVIEWS });
    if (!eval->pull->dormant)
        gate_assess(eval);
    return false;
}

static Hold hold_of(Evaluation *eval)
{
    if (evaluation_has_label(eval, LABEL_WIP))
        return HOLD_WIP;
    if (eval->seen->draft && !eval->repo->drafts)
        return HOLD_DRAFT;
    bool may_start = eval->out->run || evaluation_has_waited(eval, eval->pull->head_seen_ms +
                                                                       eval->repo->start_delay_ms);
    return may_start ? HOLD_NONE : HOLD_DELAY;
}

static void start_if_wanted(Evaluation *eval)
{
    Decision *out = eval->out;
    gate_assess(eval); /* Again, since a retest is a new run. */
    bool keeps_run = out->run && eval->pull->retest == RETEST_NONE;
    if (keeps_run)
        start_keep_run(eval);
    /* The configuration may have gained such a job since the run began. */
    if (out->run && eval->knows_jobs && push_run_needs_sha(eval, out->run))
        gate_demand_sha(eval);
    else if (keeps_run)
        return;
    bool is_asked_for = out->hold == HOLD_DRAFT && list_size(eval->pull->requested);
    if (!gate_is_open(eval))
        out->stage = STAGE_GATED;
    else if (out->hold != HOLD_NONE && !is_asked_for)
        out->stage = STAGE_HELD;
    else
        start_run(eval);
}

static void update_run(Evaluation *eval)
{
    RunContext context = evaluation_run_context(eval);
    RunUpdate update = run_decide(eval->pool, eval->out->run, &context);
    eval->out->run = update.run;
    /* Branch protection may want the status green, and the queue has just tested it. */
    eval->out->is_stale = update.is_stale &&
                          !(eval->in->entry && eval->in->entry->state == ENTRY_LANDING) &&
                          !sha_equal(&eval->pull->landed, &eval->pull->head);
    decision_wake_at(eval->out, update.due_at_ms);
    blame_judge(eval);
}

static void work(Evaluation *eval)
{
    Decision *out = eval->out;
    /* Only now, since the run of an earlier head or target says nothing of this one's jobs. */
    evaluation_go_by(
        eval, jobs_file_config(eval->in, eval->repo, out->run ? &out->run->jobs_file : NULL));
    out->hold = hold_of(eval);
    gate_assess(eval);
    inspection_label_judge(eval);
    admin_follow(eval);
    commands_follow(eval);
    start_if_wanted(eval);
    if (out->stage == STAGE_RUN)
        update_run(eval);
    Answer has_priority = labelling_gives_priority(eval);
    if (out->run && has_priority != ANSWER_UNKNOWN)
        out->run->has_priority = has_priority == ANSWER_YES;
    labelling_show_staleness(eval);
    approval_assess(eval);
    out->merging = merge_consider(eval);
    eval->pull->is_cleared = out->stage == STAGE_RUN || eval->pull->in_line;
    eval->pull->is_approved =
        out->approval.known ? out->approval.granted
                            : eval->in->pull->is_approved && eval->in->pull->run == eval->pull->run;
    /* A fixed target has just asked for a retest, so evaluate it again now. */
    if (out->stage == STAGE_RUN && eval->pull->retest != RETEST_NONE)
        decision_wake_at(eval->out, eval->now_ms);
}

/* With nothing new to go by, what is under way stays so. */
static void stand_still(Evaluation *eval)
{
    eval->out->stage = STAGE_STALE_READ;
    eval->pull->watched_target = eval->in->pull->watched_target;
    eval->pull->watched_checks = eval->in->pull->watched_checks;
    eval->pull->in_line = eval->in->pull->in_line;
    eval->pull->is_cleared = eval->in->pull->is_cleared;
    if (eval->in->git)
        eval->out->git = POOL_COPY(eval->pool, eval->in->git);
}

static void evaluate(Evaluation *eval)
{
    Decision *out = eval->out;
    Pull *pull = eval->pull;
    if (head_read_is_stale(eval)) {
        if (!sha_equal(&eval->seen->head, &pull->head))
            pull->previous_head_s = eval->seen->read_at_s;
        stand_still(eval);
        return;
    }
    head_observe(eval);
    out->spends_control_tasks = true;
    if (!pull->open || !target_is_covered(eval->repo, pull->base)) {
        const Pull *stored = eval->in->pull;
        if (pull->open && stored->open && target_is_covered(eval->repo, stored->base))
            commands_turn_away(eval);
        evaluation_end_run(eval, ENDING_UNCOVERED);
        out->spent_presses = eval->in->presses;
        if (eval->seen->merged)
            pull->landed = pull->head;
        pull->commands_from_s = pull->updated_at_s;
        out->stage = pull->open ? STAGE_UNCOVERED : STAGE_CLOSED;
        if (pull->open)
            labelling_show_staleness(eval);
        return;
    }
    if (!read_thread(eval))
        return;
    head_apply_events(eval);
    pull->dormant = pull->dormant && !is_taken_up(eval);
    if (pull->dormant)
        out->stage = STAGE_DORMANT;
    else
        work(eval);
}

static void plan_next_refresh(Evaluation *eval)
{
    Pull *pull = eval->pull;
    bool failed = eval->out->trouble || eval->out->stage == STAGE_STALE_READ;
    pull->failures = failed ? pull->failures + 1 : 0;
    if (failed)
        decision_wake_at(eval->out, eval->now_ms + clock_backoff_ms(pull->failures,
                                                                    eval->config->github.poll_ms));

    int64_t age_s = MAX(0, eval->seen->read_at_s - eval->seen->updated_at_s);
    if (age_s < ECHO_S)
        decision_wake_at(eval->out, eval->now_ms + (ECHO_S - age_s) * SECOND_MS);
    decision_echo_hint(eval->out, pull->hinted_ms, eval->now_ms);
}

static int64_t count_other_wakes(const Subject *subject)
{
    return subject->wake_seq - subject->work_wakes - subject->write_wakes;
}

/* What pull_decide_without_reads goes by. */
static void note_reads(Evaluation *eval)
{
    const Decision *out = eval->out;
    Pull *pull = eval->pull;
    pull->work_wakes = eval->in->subject->work_wakes;
    pull->write_wakes = eval->in->subject->write_wakes;
    pull->other_wakes = count_other_wakes(eval->in->subject);
    pull->reread_ms = out->due_at_ms;
    pull->only_builds =
        out->stage == STAGE_RUN && out->hold == HOLD_NONE && out->run->verdict == VERDICT_NONE;
    pull->bot_id = eval->in->bot.id;
}

static Decision *new_decision(Pool *pool, const Snapshot *snapshot)
{
    Decision *out = POOL_NEW(pool, Decision);
    *out = (Decision){
        .questions = pool_list(pool),
        .pull = *snapshot->pull,
        .run = snapshot->run ? run_copy(pool, snapshot->run) : NULL,
        .records = pool_list(pool),
        .check_runs = pool_list(pool),
        .spent_presses = pool_list(pool),
        .replies = pool_list(pool),
        .reactions = pool_list(pool),
        .messages = pool_list(pool),
        .label_changes = pool_list(pool),
    };
    /* These last only as long as each evaluation renews them. */
    out->pull.watched_target = (Sha){ 0 };
    out->pull.watched_checks = NULL;
    out->pull.in_line = out->pull.is_cleared = false;
    out->pull.ready_ms = 0;
    out->pull.only_builds = false;
    return out;
}

Decision *pull_decide(Pool *pool, const Snapshot *snapshot, const Config *config,
                      const RepoConfig *repo, int64_t now_ms)
{
    Decision *out = new_decision(pool, snapshot);
    Evaluation eval = { pool, snapshot, &snapshot->seen, config, repo, now_ms, out, &out->pull };
    evaluate(&eval);
    push_steer(&eval);
    announce(&eval);
    check_run_steer(&eval);

    /* The reads are not made at one instant, so together they can show a state that never was. */
    bool is_torn = eval.needs_confirming && !list_size(out->questions) && !head_is_confirmed(&eval);
    if (is_torn && !list_size(out->questions)) {
        const char *trouble = out->trouble;
        *out = *new_decision(pool, snapshot);
        out->trouble = trouble;
        stand_still(&eval);
    }
    departure_note(&eval);
    standing_assess(&eval);
    plan_next_refresh(&eval);
    note_reads(&eval);
    return out;
}

static guint count_builds(const Run *run)
{
    guint count = 0;
    LIST_EACH (const Job, job, run->jobs)
        count += job->builds->len;
    return count;
}

/* False if it comes to more than a report: a new plan, build or push, or a verdict. */
static bool report_progress(Evaluation *eval)
{
    Decision *out = eval->out;
    const Run *stored = eval->in->run;
    if (!evaluation_go_by(eval, jobs_file_config(eval->in, eval->repo, &stored->jobs_file)))
        return false;
    out->stage = STAGE_RUN;
    gate_assess(eval);
    update_run(eval);
    push_steer(eval);
    announce(eval);
    standing_assess(eval);
    return text_is_set(stored->planned_for) &&
           text_equal(out->run->planned_for, stored->planned_for) &&
           count_builds(out->run) == count_builds(stored) && !out->push &&
           out->run->verdict == VERDICT_NONE && !list_size(out->questions);
}

Decision *pull_decide_without_reads(Pool *pool, const Snapshot *snapshot, const Config *config,
                                    const RepoConfig *repo, int64_t now_ms)
{
    const Subject *subject = snapshot->subject;
    const Pull *pull = snapshot->pull;
    bool has_worked = subject->work_wakes != pull->work_wakes;
    bool has_written = subject->write_wakes != pull->write_wakes;
    if (count_other_wakes(subject) != pull->other_wakes || !(has_worked || has_written) ||
        pull->failures || list_size(snapshot->control_tasks))
        return NULL;

    Decision *out = new_decision(pool, snapshot);
    out->pull = *pull;
    out->due_at_ms = pull->reread_ms;
    /* Nobody waits for the bot to read back its own writes, so one read after the last will do. */
    if (has_written)
        decision_wake_at(out, pull->hinted_ms + ECHO_S * SECOND_MS);
    if (out->due_at_ms && now_ms >= out->due_at_ms)
        return NULL;

    Evaluation eval = { pool, snapshot, &(PullView){ 0 }, config, repo, now_ms, out, &out->pull };
    if (has_worked && pull->only_builds)
        return report_progress(&eval) ? out : NULL;
    /* The end of a fetch can wait only for a label's second read. */
    if (has_worked && pull->reread_ms != pull->label_seen_ms + SECOND_READ_MS)
        return NULL;
    stand_still(&eval);
    return out;
}

Decision *pull_decide_removal(Pool *pool, const Snapshot *snapshot, int64_t now_ms)
{
    Decision *out = new_decision(pool, snapshot);
    Evaluation eval = { pool, snapshot, .now_ms = now_ms, out, &out->pull };
    evaluation_suspend_run(&eval, ENDING_REPO_REMOVED);
    out->stage = STAGE_CLOSED;
    out->pull.open = false;
    out->pull.removed = true;
    out->pull.commands_from_s = MAX(out->pull.commands_from_s, out->pull.updated_at_s + 1);
    out->spent_presses = snapshot->presses;
    check_run_steer(&eval);
    departure_note(&eval);
    standing_assess(&eval);
    return out;
}

Postponement pull_postpone(const Pull *pull, Unread unread, int64_t poll_ms, int64_t now_ms)
{
    enum {
        /* A pull request that has just been announced can be missing for a moment. */
        TRIES_FOR_A_NEW_PULL = 5,
        /* One that stays missing was deleted, or we have lost access: from then on, try hourly. */
        TRIES_FOR_A_KNOWN_PULL = 60,
        /* Others are waiting behind it. */
        TRIES_WHILE_IN_LINE = 5,
    };
    Postponement next = {
        .due_at_ms = now_ms + clock_backoff_ms(pull->failures + 1, poll_ms),
        .leaves_line =
            unread != UNREAD_FOR_NOW && pull->in_line && pull->failures >= TRIES_WHILE_IN_LINE,
    };
    if (unread == UNREAD_MISSING && !pull->open && pull->failures >= TRIES_FOR_A_NEW_PULL)
        next.due_at_ms = 0;
    else if (unread == UNREAD_MISSING && pull->failures >= TRIES_FOR_A_KNOWN_PULL)
        next.due_at_ms = now_ms + HOUR_MS;
    return next;
}
