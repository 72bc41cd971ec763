/* A branch has one run at a time. When that has ended, the next is for whatever is the tip then. */
#include "bot/policy/branch/decide.h"

#include "base/text.h"
#include "bot/policy/branch/breakage.h"
#include "bot/policy/control.h"
#include "bot/policy/decision.h"
#include "bot/policy/jobs_file.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/decide.h"
#include "bot/policy/run/fetch.h"
#include "bot/policy/run/select.h"

/* A branch that does not exist costs a request of the quota at each try. */
enum {
    POLLS_BETWEEN_TRIES = 10
};

typedef struct {
    Pool *pool;
    const Snapshot *in;
    Decision *out;
    Branch *branch; /* &out->branch */
    RunContext context;
    GHashTable *jobs;     /* The names of those that may run on it. */
    GHashTable *records;  /* Of `out->branch_results`, by name. */
    const List *suspects; /* Names */
    bool git_differs;     /* GitHub shows a new tip, and git does not. */
} Evaluation;

const List *branch_names(Pool *pool, const RepoConfig *config, const Repo *repo)
{
    if (config->branch_runs.when == BRANCH_RUNS_NEVER)
        return NULL;
    if (list_size(config->branch_runs.branches) || !text_is_set(repo->default_branch))
        return config->branch_runs.branches;
    List *names = pool_list(pool);
    list_add(names, repo->default_branch);
    return names;
}

bool branch_is_covered(Pool *pool, const RepoConfig *config, const Repo *repo, const char *name)
{
    return list_has(branch_names(pool, config, repo), name);
}

static const Fact *ask(Evaluation *eval, Question question)
{
    return decision_ask(eval->pool, eval->out, eval->in, question);
}

static const Fact *ask_for_tip(Evaluation *eval)
{
    return ask(eval, (Question){ ASK_BRANCH_TIP, .repo = eval->in->repo->full_name,
                                 .name = eval->branch->name });
}

static bool is_of_tip(Evaluation *eval, const Run *run)
{
    const Fact *tip = ask_for_tip(eval);
    return tip && sha_equal(&tip->sha, &run->head);
}

static bool tests_every_tip(const Evaluation *eval)
{
    return eval->context.repo->branch_runs.when == BRANCH_RUNS_ALWAYS;
}

static BranchResult *record_of(Evaluation *eval, const char *name)
{
    BranchResult *record = g_hash_table_lookup(eval->records, name);
    if (record)
        return record;
    record = POOL_NEW(eval->pool, BranchResult);
    *record = (BranchResult){ eval->branch->repo, eval->branch->name, name };
    g_hash_table_insert(eval->records, (char *)name, record);
    list_add(eval->out->branch_results, record);
    return record;
}

static bool is_broken(const Evaluation *eval, const char *name)
{
    const BranchResult *record = g_hash_table_lookup(eval->records, name);
    return record && record->breakage == BREAKAGE_OPEN;
}

/* Returns whether the run has no more to tell, for now. */
static bool note_results(Evaluation *eval, const Run *run)
{
    /* Jobs count as fixed together, so that a pull request that waits for several is retested once.
     */
    bool may_fix = true, is_over = run->ended_ms || run_is_stalled(run, eval->in->pauses);
    LIST_EACH (const Job, job, run->jobs)
        may_fix &= job_is_settled(job) || !is_broken(eval, job->name);
    LIST_EACH (const Job, job, run->jobs) {
        if (!g_hash_table_contains(eval->jobs, job->name))
            continue;
        /* Pull requests are compared with a failure by its tests, so it counts once those are
         * known. */
        if (decision_awaits_explanation(eval->out, job, eval->context.now_ms))
            is_over = false;
        else if (job->state == JOB_FAILED && (job->required || is_broken(eval, job->name)))
            breakage_note_failure(eval->pool, record_of(eval, job->name), run, job_build(job));
        else if (job->state == JOB_PASSED && (may_fix || !is_broken(eval, job->name)))
            breakage_note_pass(record_of(eval, job->name), run,
                               job_stale_ms(eval->context.repo, job));
    }
    return is_over;
}

/* Returns whether the branch is free for another run. */
static bool advance(Evaluation *eval)
{
    Decision *out = eval->out;
    if (!out->run)
        return true;
    /* Since `always` was given up, its last run may be of any age. It must not gain jobs. */
    if (out->run->ended_ms && out->run->reason == REASON_NEW_TIP && !tests_every_tip(eval))
        return note_results(eval, out->run);
    Run *before = out->run;
    out->run = run_copy(eval->pool, before);
    eval->context.requested = eval->branch->requested;
    run_plan(eval->pool, out->run, &eval->context);
    /* Nothing is merged on this verdict, so it can do without a job that has left. */
    LIST_EACH (Job, job, out->run->jobs)
        job->required &= job->state != JOB_DROPPED;
    if (!run_count_configured(out->run)) {
        decision_end_run(out, ENDING_UNCOVERED, eval->context.now_ms);
        return true;
    }
    if (out->run->jobs->len > before->jobs->len) {
        const Fact *runs =
            ask(eval, (Question){ ASK_RUNS_OF_TREE, .name = out->run->checkout.tree.hex });
        run_reuse_passes(eval->pool, runs ? runs->list : NULL, out->run, &eval->context);
    }
    out->run = run_decide(eval->pool, out->run, &eval->context).run;
    decision_wake_at(out, run_log_wait_ends_ms(out->run));
    /* A change of the configuration is no reason to build a commit that is no longer the tip. */
    if (before->ended_ms && !out->run->ended_ms && !is_of_tip(eval, before))
        out->run = before;
    return note_results(eval, out->run);
}

static void find_suspects(Evaluation *eval)
{
    const Fact *failures = ask(eval, (Question){ ASK_OTHER_FAILURES, .name = eval->branch->name });
    const List *all =
        failures ? breakage_suspects(eval->pool, failures->list, eval->records) : NULL;
    List *suspects = pool_list(eval->pool);
    LIST_EACH (const char, name, all)
        if (g_hash_table_contains(eval->jobs, name) && !is_broken(eval, name))
            list_add(suspects, name);
    eval->suspects = suspects;
}

/* A run that is still of the tip takes new suspects in, so that its commit has one status for all.
 * Returns whether it did. */
static bool add_suspects_to_run(Evaluation *eval)
{
    const Run *run = eval->out->run;
    if (!run || run->reason != REASON_SUSPECT)
        return false;
    GHashTable *present = run_jobs_by_name(eval->pool, run->jobs);
    List *requested = pool_list(eval->pool);
    LIST_EACH (const char, name, eval->suspects)
        if (!g_hash_table_contains(present, name))
            list_add(requested, name);
    if (!requested->len || !is_of_tip(eval, run))
        return false;
    g_ptr_array_extend(requested, eval->branch->requested, NULL, NULL);
    eval->branch->requested = requested;
    return true;
}

static List *jobs_in_doubt(const Evaluation *eval)
{
    List *names = pool_list(eval->pool);
    LIST_EACH (const BranchResult, record, eval->out->branch_results)
        if (record->breakage == BREAKAGE_OPEN)
            list_add(names, record->name);
    LIST_EACH (const char, name, eval->suspects)
        list_add(names, name);
    return names;
}

static bool wants_run_on(const Evaluation *eval, const Sha *tip)
{
    const Run *run = eval->out->run;
    if (!run || !sha_equal(&run->head, tip))
        return true;
    if (tests_every_tip(eval))
        return run->reason != REASON_NEW_TIP;
    /* A job that has passed here is suspect again only if the pass has gone stale. */
    GHashTable *jobs = run_jobs_by_name(eval->pool, run->jobs);
    LIST_EACH (const char, name, eval->suspects) {
        const Job *job = g_hash_table_lookup(jobs, name);
        if (job && job->state == JOB_PASSED)
            return true;
    }
    return false;
}

static Run *new_run(Evaluation *eval, const GitTask *task, List *support)
{
    Branch *branch = eval->branch;
    const char *repo = eval->in->repo->full_name;
    Run run = {
        .repo = branch->repo,
        .subject = branch->subject,
        .run = ++branch->runs,
        .head = task->target,
        .checkout = { branch->name, task->target, task->target, task->tree, pool_list(eval->pool) },
        .reason = tests_every_tip(eval) ? REASON_NEW_TIP : REASON_SUSPECT,
        .source_repo = repo,
        .source_branch = branch->name,
        .target_repo = repo,
        .jobs_file = task->jobs_file,
        .support = support,
        .created_ms = eval->context.now_ms,
        .jobs = pool_list(eval->pool),
    };
    branch->requested = tests_every_tip(eval) ? NULL : jobs_in_doubt(eval);
    return POOL_COPY(eval->pool, &run);
}

/* Takes up the jobs of the branch's own FileChoice. Without a good jobs file it has none, but keeps
 * its records. */
static void take_up_jobs(Evaluation *eval, const List *records)
{
    Decision *out = eval->out;
    out->repo = jobs_file_config(eval->in, eval->context.repo, &eval->branch->jobs_file);
    eval->context.repo = out->repo ?: eval->context.repo;
    bool has_all = out->repo && !config_lacks_jobs_file(out->repo);
    eval->jobs = has_all ? select_for_branch(eval->pool, out->repo, eval->branch->name)
                         : pool_table(eval->pool);
    out->branch_results = pool_list(eval->pool);
    LIST_EACH (const BranchResult, record, records)
        if (!has_all || g_hash_table_contains(eval->jobs, record->name))
            list_add(out->branch_results, POOL_COPY(eval->pool, record));
    eval->records = branch_results_by_name(eval->pool, out->branch_results);
}

/* The API only says when to fetch. What git has is what the jobs will get. NULL until it is done.
 */
static const GitTask *fetch_tip(Evaluation *eval)
{
    Decision *out = eval->out;
    int64_t now_ms = eval->context.now_ms;
    GitTask blank = { eval->branch->repo, eval->branch->subject, .branch = eval->branch->name };
    GitTask *task = out->git = POOL_COPY(eval->pool, eval->in->git ?: &blank);
    if (!task->due_at &&
        (task->outcome != FETCH_MERGED || fetch_is_old(task, now_ms) ||
         !jobs_file_fresh_config(eval->in, eval->context.repo, &task->jobs_file))) {
        fetch_again(task, now_ms);
        out->git_is_new = true;
    }
    if (task->due_at)
        return NULL;
    eval->branch->jobs_file = task->jobs_file;
    eval->branch->jobs_file_tip = task->target;
    take_up_jobs(eval, out->branch_results);
    return task;
}

static BranchStage stage_without_jobs(const Evaluation *eval)
{
    return config_lacks_jobs_file(eval->context.repo) ? BRANCH_WITHOUT_JOBS_FILE
                                                      : BRANCH_WITHOUT_JOBS;
}

static BranchStage fetch_and_start(Evaluation *eval)
{
    Decision *out = eval->out;
    int64_t now_ms = eval->context.now_ms;
    const GitTask *task = fetch_tip(eval);
    if (!task)
        return BRANCH_FETCHING;
    if (!g_hash_table_size(eval->jobs)) {
        decision_wake_at(out, now_ms);
        return stage_without_jobs(eval);
    }
    List *support =
        decision_support_tips(eval->pool, out, eval->in, eval->context.repo, task->branch);
    if (!support)
        return BRANCH_LOOKUP_FAILED;
    out->git = NULL;
    if (!wants_run_on(eval, &task->target)) {
        eval->git_differs = true;
        return BRANCH_IDLE;
    }
    decision_end_run(out, ENDING_PUSHED, now_ms);
    out->run = new_run(eval, task, support);
    if (advance(eval)) /* Every pass was reused, and the tip may have moved meanwhile. */
        decision_wake_at(out, now_ms);
    return BRANCH_TESTING;
}

/* For a branch that is about to decide by its jobs whether to test anything. Returns whether it
 * knows those of the tip, or cannot. The fetch stays, for the run that may follow. */
static bool keep_up_with_jobs_file(Evaluation *eval)
{
    const Fact *tip = ask_for_tip(eval);
    bool is_fresh = jobs_file_fresh_config(eval->in, eval->context.repo, &eval->branch->jobs_file);
    if (!tip || (is_fresh && sha_equal(&tip->sha, &eval->branch->jobs_file_tip))) {
        eval->branch->watched_tip = tip && !g_hash_table_size(eval->jobs) ? tip->sha : (Sha){ 0 };
        return true;
    }
    const GitTask *task = fetch_tip(eval);
    if (!task)
        return false;
    eval->git_differs = !sha_equal(&task->target, &tip->sha);
    if (eval->git_differs)
        eval->out->git = NULL;
    else if (!g_hash_table_size(eval->jobs))
        eval->branch->watched_tip = tip->sha;
    return true;
}

static BranchStage evaluate(Evaluation *eval)
{
    if (!eval->out->repo && !fetch_tip(eval)) {
        run_hold_builds(eval->out->run);
        return BRANCH_FETCHING;
    }
    bool is_free = advance(eval);
    bool goes_by_jobs = !g_hash_table_size(eval->jobs) || (is_free && !tests_every_tip(eval));
    if (eval->context.repo->jobs_file.path && goes_by_jobs && !keep_up_with_jobs_file(eval))
        return BRANCH_FETCHING;
    if (!g_hash_table_size(eval->jobs))
        return stage_without_jobs(eval);
    if (!tests_every_tip(eval))
        find_suspects(eval);
    if (add_suspects_to_run(eval)) {
        is_free = advance(eval);
        find_suspects(eval);
    }
    if (!is_free)
        return BRANCH_TESTING;
    if (!tests_every_tip(eval) && !jobs_in_doubt(eval)->len)
        return BRANCH_IDLE;

    const Fact *tip = ask_for_tip(eval);
    if (!tip)
        return BRANCH_LOOKUP_FAILED;
    if (wants_run_on(eval, &tip->sha))
        return fetch_and_start(eval);
    eval->branch->watched_tip = tip->sha;
    decision_echo_hint(eval->out, eval->branch->hinted_ms, eval->context.now_ms);
    return BRANCH_IDLE;
}

/* As for a branch that is not covered, which keeps no record of its jobs. */
static Decision *new_decision(Pool *pool, const Snapshot *snapshot)
{
    Decision *out = POOL_NEW(pool, Decision);
    *out = (Decision){
        .questions = pool_list(pool),
        .branch = *snapshot->branch,
        .branch_results = pool_list(pool),
        .run = snapshot->run ? run_copy(pool, snapshot->run) : NULL,
        .spends_control_tasks = true,
        .branch_stage = BRANCH_UNCOVERED,
    };
    out->branch.covered = false;
    out->branch.watched_tip = (Sha){ 0 };
    out->branch.run = 0;
    return out;
}

Decision *branch_decide(Pool *pool, const Snapshot *snapshot, const Config *config,
                        const RepoConfig *repo, int64_t now_ms)
{
    Decision *out = new_decision(pool, snapshot);
    Branch *branch = &out->branch;
    if (!branch_is_covered(pool, repo, snapshot->repo, branch->name)) {
        decision_end_run(out, ENDING_UNCOVERED, now_ms);
        return out;
    }
    Evaluation eval = { pool, snapshot, out, branch, { config, repo, .now_ms = now_ms } };
    take_up_jobs(&eval, snapshot->branch_results);

    eval.context.failed_last = jobs_in_doubt(&eval);
    LIST_EACH (const ControlTask, task, snapshot->control_tasks)
        if (control_is_for(task, out->run))
            control_cancel(pool, out->run, task->jobs, task->reason);

    out->branch_stage = evaluate(&eval);
    branch->covered = true;
    branch->run = out->run ? out->run->run : 0;
    if (out->trouble || eval.git_differs)
        decision_wake_at(out,
                         now_ms + clock_backoff_ms(++branch->failures,
                                                   POLLS_BETWEEN_TRIES * config->github.poll_ms));
    else if (out->branch_stage != BRANCH_FETCHING)
        branch->failures = 0;
    return out;
}

Decision *branch_decide_removal(Pool *pool, const Snapshot *snapshot, int64_t now_ms)
{
    Decision *out = new_decision(pool, snapshot);
    decision_end_run(out, ENDING_REPO_REMOVED, now_ms);
    return out;
}
