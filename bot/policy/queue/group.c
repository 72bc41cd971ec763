/* One of GitHub's merge groups. Nothing tells which commits GitHub has put into it, so the bot
 * makes the same merge from the heads that have passed the gate, and builds only if the trees are
 * equal. */
#include "base/text.h"
#include "bot/policy/control.h"
#include "bot/policy/decision.h"
#include "bot/policy/jobs_file.h"
#include "bot/policy/queue/decide.h"
#include "bot/policy/queue/stack.h"
#include "bot/policy/run/decide.h"

enum {
    MOST_MEMBERS = 100, /* GitHub builds no more groups at once. */
    MOST_PATHS = 20000,
    /* The tip can move between GitHub's merge and ours, and then the group is about to go. */
    MERGES_BEFORE_REFUSING = 4,
};

typedef struct {
    Pool *pool;
    const Snapshot *in;
    Decision *out;
    MergeGroup *group; /* &out->group */
    RunContext context;
    GroupName name;
    const List *groups; /* Pair: the branch and head of each. */
} Evaluation;

GroupName group_parse_name(Pool *pool, const char *branch)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^" GROUP_PREFIX "(.+)/pr-([1-9][0-9]{0,8})-([0-9a-f]+)\\z", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GroupName name = { 0 };
    if (!g_regex_match(regex, branch, 0, &match) ||
        !sha_parse(pool_take(pool, g_match_info_fetch(match, 3)), &name.parent))
        return name;
    name.base = pool_take(pool, g_match_info_fetch(match, 1));
    name.number = (int)g_ascii_strtoll(pool_take(pool, g_match_info_fetch(match, 2)), NULL, 10);
    return name;
}

static const Fact *ask(Evaluation *eval, Question question)
{
    return decision_ask(eval->pool, eval->out, eval->in, question);
}

/* NULL unless its head has passed the gate. */
static Candidate *ask_for_member(Evaluation *eval, int number)
{
    const Fact *fact =
        ask(eval, (Question){ ASK_MEMBER, .name = pool_printf(eval->pool, "%d", number) });
    return fact ? list_at(fact->list, 0) : NULL;
}

static GroupName group_at(const Evaluation *eval, const Sha *head)
{
    LIST_EACH (const Pair, other, eval->groups) {
        GroupName name = text_equal(other->value, head->hex)
                             ? group_parse_name(eval->pool, other->name)
                             : (GroupName){ 0 };
        if (text_equal(name.base, eval->name.base))
            return name;
    }
    return (GroupName){ 0 };
}

/* Follows the groups' parents down to the tip. Returns the commit that the first stands on. */
static Sha find_members(Evaluation *eval, const Sha *tip)
{
    List *members = eval->out->members;
    Sha bottom = { 0 };
    GroupName name = eval->name;
    for (int count = 0; name.base && count < MOST_MEMBERS; count++) {
        Candidate *member = ask_for_member(eval, name.number);
        if (member && text_equal(member->run->checkout.base, name.base))
            g_ptr_array_insert(members, 0, member);
        else
            eval->out->unfit_pull = name.number;
        bottom = name.parent;
        name = sha_equal(&bottom, tip) ? (GroupName){ 0 } : group_at(eval, &bottom);
    }
    return bottom;
}

static void add_paths(Pool *pool, Run *run, const List *members)
{
    GHashTable *seen = pool_table(pool);
    run->changed = pool_list(pool);
    LIST_EACH (const Candidate, member, members) {
        run->too_many_changes |= member->run->too_many_changes;
        LIST_EACH (char, path, member->run->changed)
            if (g_hash_table_add(seen, path))
                list_add(run->changed, path);
    }
    run->too_many_changes |= run->changed->len > MOST_PATHS;
    if (run->too_many_changes)
        run->changed = NULL;
}

static void start_run(Evaluation *eval, const Sha *tree, const FileChoice *jobs_file, List *support)
{
    MergeGroup *group = eval->group;
    const char *repo = eval->in->repo->full_name;
    Run *run = eval->out->run = POOL_NEW(eval->pool, Run);
    *run = (Run){
        .repo = group->repo,
        .subject = group->subject,
        .run = ++group->runs,
        .head = group->head,
        .checkout = { eval->name.base, eval->name.parent, group->head, *tree },
        .reason = REASON_MERGE_GROUP,
        .source_repo = repo,
        .source_branch = group->name,
        .target_repo = repo,
        .jobs_file = *jobs_file,
        .support = support,
        .created_ms = eval->context.now_ms,
    };
    stack_fill_run(eval->pool, run, eval->out->members);
    add_paths(eval->pool, run, eval->out->members);
    run_plan(eval->pool, run, &eval->context);
    const Fact *runs = ask(eval, (Question){ ASK_RUNS_OF_TREE, .name = tree->hex });
    run_reuse_passes(eval->pool, runs ? runs->list : NULL, run, &eval->context);
    group->refetches = 0;
}

static GroupStage merge_again(Evaluation *eval, List *heads)
{
    MergeGroup *group = eval->group;
    const GitTask *old = eval->in->git;
    int64_t now_ms = eval->context.now_ms;
    bool is_repeat = old && stack_is_asked(old, heads);
    int64_t due_ms = is_repeat ? stack_repeat_ms(old, group->refetches, eval->context.config) : 0;
    eval->out->git = old ? POOL_COPY(eval->pool, old) : NULL;
    if (!is_repeat || (!old->due_at && now_ms >= due_ms)) {
        group->refetches = is_repeat ? group->refetches + 1 : 0;
        stack_ask(eval->pool, eval->out, eval->in,
                  (GitTask){ .branch = eval->name.base, .heads = heads }, now_ms);
    } else if (!old->due_at) {
        decision_wake_at(eval->out, due_ms);
    }
    return group->refetches >= MERGES_BEFORE_REFUSING ? GROUP_DIFFERS : GROUP_VERIFYING;
}

static GroupStage verify(Evaluation *eval)
{
    Decision *out = eval->out;
    const Fact *tree = ask(eval, (Question){ ASK_COMMIT_TREE, .name = eval->group->head.hex });
    const Fact *tip = ask(eval, (Question){ ASK_BRANCH_TIP, .repo = eval->in->repo->full_name,
                                            .name = eval->name.base });
    List *support =
        decision_support_tips(eval->pool, out, eval->in, eval->context.repo, eval->name.base);
    if (!tree || !tip || !support)
        return GROUP_LOOKUP_FAILED;
    Sha bottom = find_members(eval, &tip->sha);
    if (out->unfit_pull)
        return out->trouble ? GROUP_LOOKUP_FAILED : GROUP_GATED;

    List *heads = stack_heads(eval->pool, out->members);
    const Layer *first = list_at(eval->in->layers, 0), *last = list_last(eval->in->layers);
    if (!first || !last || !stack_is_of(eval->in, heads) || !sha_equal(&first->merged, &bottom) ||
        !sha_equal(&last->tree, &tree->sha))
        return merge_again(eval, heads);
    out->repo = jobs_file_fresh_config(eval->in, eval->context.repo, &first->jobs_file);
    if (!out->repo)
        return merge_again(eval, heads);
    eval->context.repo = out->repo;
    LIST_EACH (const Candidate, member, out->members)
        if (!jobs_file_suffices(out->repo, member->run->changed))
            return GROUP_WITHOUT_JOBS_FILE;
    start_run(eval, &tree->sha, &first->jobs_file, support);
    return GROUP_TESTING;
}

/* Its own pull request is the last. Those ahead have groups, and statuses, of their own. */
static void read_approval(Evaluation *eval)
{
    const Candidate *member = ask_for_member(eval, eval->name.number);
    const Change *change = list_last(eval->out->run->checkout.changes);
    eval->out->approval.known = member != NULL;
    eval->out->approval.granted =
        member && change && member->is_approved && sha_equal(&member->run->head, &change->head);
}

/* A group gains labels and loses none, since those ahead of it may have been merged and closed. */
static void take_new_labels(Evaluation *eval)
{
    Run *run = eval->out->run;
    if (!list_size(eval->context.repo->job_labels))
        return;
    List *members = pool_list(eval->pool);
    Candidate so_far = { .run = run };
    list_add(members, &so_far);
    LIST_EACH (const Change, change, run->checkout.changes) {
        const Candidate *member = ask_for_member(eval, change->number);
        if (member)
            list_add(members, member);
    }
    run_set_job_labels(eval->pool, run, stack_job_labels(eval->pool, members), &eval->context);
}

static GroupStage evaluate(Evaluation *eval)
{
    Decision *out = eval->out;
    MergeGroup *group = eval->group;
    const RepoConfig *repo = eval->context.repo;
    int64_t now_ms = eval->context.now_ms;
    if (!repo->merge.github_queue || !eval->name.base ||
        !config_covers_branch(repo->branches, eval->name.base)) {
        decision_end_run(out, ENDING_UNCOVERED, now_ms);
        group->head = (Sha){ 0 };
        return GROUP_GONE;
    }
    decision_echo_hint(out, group->hinted_ms, now_ms);
    const Fact *groups = ask(eval, (Question){ ASK_MERGE_GROUPS });
    if (groups) {
        eval->groups = groups->list;
        group->head = (Sha){ 0 };
        sha_parse(pairs_get(groups->list, group->name) ?: "", &group->head);
    }
    if (out->run && !sha_equal(&out->run->head, &group->head))
        decision_end_run(out, ENDING_DEQUEUED, now_ms);
    if (!sha_is_set(&group->head))
        return GROUP_GONE;
    out->repo = out->run ? jobs_file_config(eval->in, repo, &out->run->jobs_file) : NULL;
    eval->context.repo = out->repo ?: repo;
    if (!out->repo)
        decision_end_run(out, ENDING_UNCOVERED, now_ms);
    GroupStage stage = out->run ? GROUP_TESTING : groups ? verify(eval) : GROUP_LOOKUP_FAILED;
    if (stage != GROUP_TESTING)
        return stage;
    LIST_EACH (const ControlTask, task, eval->in->control_tasks)
        if (control_is_for(task, out->run))
            control_cancel(eval->pool, out->run, task->jobs, task->reason);
    take_new_labels(eval);
    out->run = run_decide(eval->pool, out->run, &eval->context).run;
    decision_wake_at(out, run_log_wait_ends_ms(out->run));
    read_approval(eval);
    return stage;
}

static Decision *new_decision(Pool *pool, const Snapshot *snapshot)
{
    Decision *out = POOL_NEW(pool, Decision);
    *out = (Decision){
        .questions = pool_list(pool),
        .group = *snapshot->group,
        .run = snapshot->run ? run_copy(pool, snapshot->run) : NULL,
        .members = pool_list(pool),
        .spends_control_tasks = true,
    };
    return out;
}

Decision *group_decide(Pool *pool, const Snapshot *snapshot, const Config *config,
                       const RepoConfig *repo, int64_t now_ms)
{
    Decision *out = new_decision(pool, snapshot);
    MergeGroup *group = &out->group;
    Evaluation eval = { pool,
                        snapshot,
                        out,
                        group,
                        { config, repo, .now_ms = now_ms },
                        group_parse_name(pool, group->name) };
    out->group_stage = evaluate(&eval);
    group->run = out->run ? out->run->run : 0;

    /* A pull request does not wake its group, so one that waits for it asks again. */
    bool waits = out->trouble || out->group_stage == GROUP_GATED ||
                 (out->group_stage == GROUP_TESTING && !out->approval.granted);
    group->failures = waits ? group->failures + 1 : 0;
    if (waits)
        decision_wake_at(out, now_ms + clock_backoff_ms(group->failures, config->github.poll_ms));
    return out;
}

Decision *group_decide_removal(Pool *pool, const Snapshot *snapshot, int64_t now_ms)
{
    Decision *out = new_decision(pool, snapshot);
    decision_end_run(out, ENDING_REPO_REMOVED, now_ms);
    out->group.head = (Sha){ 0 };
    out->group.run = 0;
    return out;
}
