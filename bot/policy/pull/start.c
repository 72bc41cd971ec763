/* From an open gate to a run: fetch, merge in memory, and fix what every build will be given. */
#include "bot/policy/control.h"
#include "bot/policy/jobs_file.h"
#include "bot/policy/pull/evaluation.h"
#include "bot/policy/run/fetch.h"
#include "bot/policy/run/plan.h"

static void want_fetch(Evaluation *eval)
{
    fetch_again(eval->out->git, eval->now_ms);
    eval->out->git_is_new = true;
}

/* A merge that cannot be made, or has no good jobs file, is tried again when the target moves, and
 * at a retest. */
static void watch_target(Evaluation *eval)
{
    GitTask *task = eval->out->git;
    if (task->due_at)
        return;
    eval->pull->watched_target = task->target;
    const Fact *tip = evaluation_ask(
        eval, (Question){ ASK_BRANCH_TIP, .repo = eval->seen->base_repo, .name = task->branch });
    if (!tip || (sha_equal(&tip->sha, &task->target) && !eval->retest_was_asked))
        return;
    want_fetch(eval);
    /* A refused merge does not name its target, so the tip from just before it has to do. */
    if (task->outcome == FETCH_UNRELATED)
        task->target = tip->sha;
}

static Run *new_run(Evaluation *eval, const GitTask *task, List *support, List *job_labels,
                    Reason reason)
{
    const PullView *seen = eval->seen;
    Pull *pull = eval->pull;
    pull->run = ++pull->runs;
    Change change = { pull->repo,         pull->number,
                      pull->run,          .number = pull->number,
                      .head = pull->head, .inspector = pull->inspector };
    List *changes = pool_list(eval->pool);
    list_add(changes, POOL_COPY(eval->pool, &change));
    Run run = {
        .repo = pull->repo,
        .subject = pull->number,
        .run = pull->run,
        .head = pull->head,
        .checkout = { pull->base, task->target, task->merged, task->tree, changes },
        .author = seen->author.login,
        .reason = reason,
        .asked_by = reason == REASON_NEW_HEAD ? NULL : pull->retest_by,
        /* The base repository keeps the commit when the fork is gone. */
        .source_repo = seen->head_repo_id ? seen->head_repo : seen->base_repo,
        .source_branch = seen->head_branch,
        .target_repo = seen->base_repo,
        .labels = plan_labels(eval->pool, eval->repo, seen->labels),
        .job_labels = job_labels,
        .jobs_file = task->jobs_file,
        .support = support,
        .changed = task->changed,
        .too_many_changes = task->too_many_changes,
        .read_at_s = seen->read_at_s,
        .created_ms = eval->now_ms,
        .has_priority = eval->out->ended && eval->out->ended->has_priority,
        .jobs = pool_list(eval->pool),
    };
    return POOL_COPY(eval->pool, &run);
}

/* Goes by the jobs file that the fetch has found. If the admin has changed something since, it
 * fetches again. */
static bool use_fetched_jobs_file(Evaluation *eval)
{
    GitTask *task = eval->out->git;
    if (evaluation_go_by(eval, jobs_file_fresh_config(eval->in, eval->repo, &task->jobs_file)))
        return true;
    if (!task->due_at && task->outcome != FETCH_UNRELATED)
        want_fetch(eval);
    return false;
}

static Stage stage_of_waiting(const GitTask *task)
{
    return task->outcome == FETCH_FAILED ? STAGE_FETCH_FAILED : STAGE_FETCHING;
}

/* STAGE_RUN unless the fetched copy of the jobs file, or the lack of one, is in the way. */
static Stage stage_by_jobs_file(Evaluation *eval, const List *changed)
{
    const GitTask *task = eval->out->git;
    bool is_bad = eval->repo->jobs_file.path && task->outcome == FETCH_MERGED &&
                  text_is_set(task->own_file_problems);
    if (!is_bad && jobs_file_suffices(eval->repo, changed))
        return STAGE_RUN;
    watch_target(eval);
    return is_bad ? STAGE_BAD_JOBS_FILE : STAGE_NO_JOBS_FILE;
}

static Stage use_fetch(Evaluation *eval)
{
    Decision *out = eval->out;
    const GitTask *task = out->git;
    if (task->outcome == FETCH_UNRELATED || task->outcome == FETCH_CONFLICT) {
        watch_target(eval);
        return task->outcome == FETCH_UNRELATED ? STAGE_UNRELATED : STAGE_CONFLICT;
    }
    /* What was wrong stays on show while it is checked again. */
    if ((task->due_at && task->outcome != FETCH_MERGED) || !use_fetched_jobs_file(eval))
        return stage_of_waiting(task);
    Stage stage = stage_by_jobs_file(eval, task->changed);
    if (stage != STAGE_RUN)
        return stage;
    if (task->due_at)
        return STAGE_FETCHING;

    if (push_needs_sha(eval, task->changed, task->too_many_changes)) {
        gate_demand_sha(eval);
        if (!gate_is_open(eval)) { /* Unless its author has become trusted. */
            out->git = NULL;
            return STAGE_GATED;
        }
    }
    List *support = decision_support_tips(eval->pool, out, eval->in, eval->repo, task->branch);
    if (!support)
        return STAGE_LOOKUP_FAILED;
    /* Only the events tell whether an inspection still stands. */
    if (out->gate == GATE_INSPECTED && !eval->knows_events)
        return STAGE_EVENTS_UNREAD;
    if (fetch_is_old(task, eval->now_ms)) {
        want_fetch(eval);
        return STAGE_FETCHING;
    }
    List *job_labels = job_labels_read(eval);
    if (!job_labels)
        return STAGE_LABEL_UNREAD;
    static const Reason reasons[] = {
        [RETEST_NONE] = REASON_NEW_HEAD,
        [RETEST_UNPASSED] = REASON_RETEST,
        [RETEST_ALL] = REASON_RETEST_ALL,
        [RETEST_MERGE_LINE] = REASON_MERGE_LINE,
        [RETEST_TARGET_FIXED] = REASON_TARGET_FIXED,
        [RETEST_SELECTED] = REASON_ADMIN_RETEST,
    };
    const Run *old = out->run;
    Reason reason = reasons[eval->pull->retest];
    const List *selected = eval->pull->retest_jobs, *cancelled = eval->pull->cancelled_jobs;
    evaluation_end_run(eval, ENDING_RETESTED);
    out->run = new_run(eval, task, support, job_labels, reason);
    out->git = NULL;
    eval->pull->notice = NULL;
    RunContext context = evaluation_run_context(eval);
    run_plan(eval->pool, out->run, &context);
    if (old)
        run_carry_over(eval->pool, old, out->run, selected, &context);
    if (old && list_size(cancelled))
        control_cancel(eval->pool, out->run, cancelled, old->cancel_reason);
    return STAGE_RUN;
}

void start_fetch(Evaluation *eval)
{
    const Pull *pull = eval->pull;
    const GitTask *stored = eval->in->git;
    if (eval->out->git)
        return;
    if (stored && sha_equal(&stored->head, &pull->head) && text_equal(stored->branch, pull->base)) {
        eval->out->git = POOL_COPY(eval->pool, stored);
    } else {
        GitTask task = { pull->repo, pull->number, stored ? stored->serial : 0, pull->head,
                         pull->base };
        eval->out->git = POOL_COPY(eval->pool, &task);
        want_fetch(eval);
    }
}

void start_run(Evaluation *eval)
{
    start_fetch(eval);
    eval->out->stage = use_fetch(eval);
}

bool start_learn_jobs(Evaluation *eval)
{
    if (!eval->knows_jobs) {
        start_fetch(eval);
        use_fetched_jobs_file(eval);
    }
    return eval->knows_jobs || eval->out->git->outcome == FETCH_UNRELATED;
}

/* For a run from before the admin set `jobs_file`, or whose version is no longer good. */
static Stage take_new_jobs_file(Evaluation *eval)
{
    Decision *out = eval->out;
    start_fetch(eval);
    if (!use_fetched_jobs_file(eval)) {
        run_hold_builds(out->run);
        return out->git->outcome == FETCH_UNRELATED ? use_fetch(eval) : stage_of_waiting(out->git);
    }
    Stage stage = stage_by_jobs_file(eval, out->run->changed);
    if (stage != STAGE_RUN) {
        evaluation_suspend_run(eval, ENDING_UNCOVERED);
        return stage;
    }
    out->run->jobs_file = out->git->jobs_file;
    out->git = NULL;
    out->git_is_new = false;
    return STAGE_RUN;
}

void start_keep_run(Evaluation *eval)
{
    Decision *out = eval->out;
    bool has_jobs = jobs_file_config(eval->in, eval->repo, &out->run->jobs_file);
    out->stage = has_jobs ? STAGE_RUN : take_new_jobs_file(eval);
    if (out->stage != STAGE_RUN)
        return;
    List *labels = job_labels_read(eval);
    RunContext context = evaluation_run_context(eval);
    if (labels)
        run_set_job_labels(eval->pool, out->run, labels, &context);
    else
        out->stage = STAGE_LABEL_UNREAD;
}
