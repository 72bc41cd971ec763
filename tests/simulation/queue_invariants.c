/* The merge queue's promises. Results are judged by what Jenkins has built, on which tree. */
#include "tests/simulation/simulation.h"

enum {
    ERRORS_LIKE_A_FAILURE = 6
};

static bool is_of(const ModelBuild *build, int job, Tree tree)
{
    return build->job == job && tree_equal(build->tree, tree);
}

static bool has_passed(const World *world, int job, Tree tree, int64_t fresh_at_ms)
{
    LIST_EACH (const ModelBuild, build, world->builds)
        if (is_of(build, job, tree) && build->heard == VERDICT_PASSED &&
            is_fresh(world, build, fresh_at_ms))
            return true;
    return false;
}

/* Twice; or it keeps ending in errors; or the job that it needs surely fails. */
static bool surely_fails(const World *world, int job, Tree tree)
{
    int failures[JOBS] = { 0 }, errors[JOBS] = { 0 };
    LIST_EACH (const ModelBuild, build, world->builds) {
        if (!build->queue_run || !tree_equal(build->tree, tree))
            continue;
        failures[build->job] += build->heard == VERDICT_FAILED;
        errors[build->job] += build->heard && !build->stopped && is_infrastructure_error(build);
    }
    int need = job == NEEDY_JOB ? 0 : job;
    return MAX(failures[job], failures[need]) >= 2 ||
           MAX(errors[job], errors[need]) >= ERRORS_LIKE_A_FAILURE;
}

static bool is_tested(const World *world, Tree tree, int64_t fresh_at_ms)
{
    for (int job = 0; job < world->settings.required_jobs; job++)
        if (!has_passed(world, job, tree, fresh_at_ms))
            return false;
    return true;
}

void check_gate(World *world, int commit, int base)
{
    for (const Commit *merge; (merge = commit_at(world, commit))->head; commit = merge->onto) {
        const ModelChange *change = list_at(changes_in(world, tree_of(world, merge->head)), 0);
        require(world, may_run(&world->pulls[change->number - 1], merge->head, base, 0),
                "a batch holds the uninspected commit %d", merge->head);
    }
}

static bool is_of_bare_tip(const World *world, const ModelBuild *build)
{
    LIST_EACH (const Tip, tip, world->tips[build->base])
        if (tip->from_ms <= build->asked_ms && tree_equal(build->tree, tree_of(world, tip->commit)))
            return true;
    return false;
}

static void check_source(World *world, const ModelBuild *build, int queue)
{
    const Commit *source = commit_at(world, build->head);
    bool is_head = !source->head && build->head != build->target;
    check_gate(world, is_head ? merge_commit(world, build->target, build->head) : build->head,
               build->base);
    const char *branch = pool_printf(world->pool, "%s%s", queue_branch_prefix(world->pool, queue),
                                     sha_of(build->head).hex);
    require(world, !source->head || g_hash_table_contains(world->branches, branch),
            "a build cannot fetch %d, which is on no branch", build->head);
    /* Its branch is often deleted at the merge, and a squash leaves the commit on no other. */
    require(world, !is_head || !is_of_bare_tip(world, build),
            "a build may be unable to fetch %d, whose pull request is merged", build->head);
}

void check_queue_trigger(World *world, const ModelBuild *build, int queue)
{
    check_source(world, build, queue);
    int failures = 0;
    bool is_known = false;
    LIST_EACH (const ModelBuild, other, world->builds) {
        if (!is_of(other, build->job, build->tree) || other->asked_ms <= world->reloaded_ms)
            continue;
        bool is_same_run = other->queue_run == build->queue_run;
        require(world, !is_same_run || !is_running(world, other),
                "doubled build: the last one is still running");
        if (!other->is_awaited || (!is_same_run && other->heard_ms >= build->run_ms))
            continue;
        failures += is_same_run && other->heard == VERDICT_FAILED;
        if (other->heard == VERDICT_PASSED)
            failures = 0;
        /* A job that needs another gets that built in its own run. */
        bool is_needed = !is_same_run && build->job == 0 && world->settings.jobs > NEEDY_JOB;
        if (other->heard == VERDICT_PASSED || other->heard == VERDICT_FAILED)
            is_known = other->heard == VERDICT_PASSED && !is_needed &&
                       is_fresh(world, other, world->now_ms);
    }
    /* A pass on the bare tip is repeated before the first in line is blamed. */
    require(world, !is_known || is_of_bare_tip(world, build),
            "needless build: it has passed on this tree");
    require(world, failures < 2, "needless build: it has failed twice on this tree");
}

static void check_blame(World *world, const QueueEntry *entry)
{
    int job = index_of(job_names, JOBS, entry->job);
    Tree own = tree_of(world, commit_of(entry->head.hex));
    LIST_EACH (const ModelBuild, build, world->builds) {
        Tree without = tree_without(build->tree, own);
        if (!tree_equal(without, build->tree) && surely_fails(world, job, build->tree) &&
            has_passed(world, job, without, world->now_ms))
            return;
    }
    require(world, false, "#%d is ejected without two failures of %s with it and a pass without",
            entry->number, entry->job);
}

static bool is_configured(const RepoConfig *repo, const char *name)
{
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (text_equal(job->name, name))
            return true;
    return false;
}

void check_queue_decision(World *world, const Snapshot *snapshot, const Decision *decision)
{
    LIST_EACH (const QueueEntry, entry, decision->entries) {
        bool is_new = entry_is_ejected(entry);
        LIST_EACH (const QueueEntry, old, snapshot->entries)
            is_new &= !(old->ticket == entry->ticket && entry_is_ejected(old));
        if (!is_new)
            continue;
        int head = commit_of(entry->head.hex);
        if (entry->state == ENTRY_FAILED)
            check_blame(world, entry);
        else if (entry->state == ENTRY_UNTESTED)
            require(world, !is_configured(decision->repo, entry->job),
                    "#%d is ejected for %s, which is still configured", entry->number, entry->job);
        else
            require(world, world->is_kind || conflicts(world, head, commit_of(entry->onto.hex)),
                    "#%d is ejected for a conflict that it does not have", entry->number);
        list_add(world->pulls[entry->number - 1].ejected_heads, GINT_TO_POINTER(head));
        world->ejections++;
    }
}

/* ModelPull: those whose heads make `tree` of `landed`. NULL unless all are in that queue. */
static List *companions_in(World *world, Tree tree, Tree landed, int base)
{
    if (!tree_equal(tree_union(tree, landed), tree))
        return NULL;
    List *companions = pool_list(world->pool);
    const List *rest = changes_in(world, tree_without(tree, landed));
    LIST_EACH (const ModelChange, change, rest) {
        const ModelPull *pull = change->number ? &world->pulls[change->number - 1] : NULL;
        if (!pull || pull->queued_head != change->commit || pull->queued_base != base)
            return NULL;
        list_add(companions, pull);
    }
    return companions;
}

List *check_landing(World *world, int head, int base, const List *tips, int64_t decided_ms)
{
    List *companions = NULL;
    LIST_EACH (const Tip, tip, tips) {
        Tree landed = tree_union(tree_of(world, tip->commit), tree_of(world, head));
        LIST_EACH (const ModelBuild, build, world->builds) {
            List *others = companions_in(world, build->tree, landed, base);
            if (!others || !is_tested(world, build->tree, decided_ms))
                continue;
            companions = companions ?: pool_list(world->pool);
            g_ptr_array_extend(companions, others, NULL, NULL);
        }
        /* The bot cannot know of another's push that reads do not show yet. It knows of its own. */
        if (tip->is_planned)
            break;
    }
    require(world, companions, "wrong merge: %d is in no prefix of the queue that has passed",
            head);
    return companions;
}

static void check_end_of_landing(World *world, int base)
{
    bool is_interrupted = !world->landings[base];
    LIST_EACH (const ModelPull, pull, world->landings[base])
        is_interrupted |= MAX(pull->touched_ms, world->touched_ms) >= pull->queued_ms - LAG_MS;
    require(world, is_interrupted || is_tested(world, tree_of(world, tip_of(world, base)), 0),
            "a landing has left %s on an untested tree", base_names[base]);
}

static bool target_is_broken(const World *world, int base)
{
    for (int job = 0; job < JOBS; job++)
        if (surely_fails(world, job, tree_of(world, tip_of(world, base))))
            return true;
    return false;
}

static void check_queue_status(World *world, const ModelPull *pull)
{
    const Version *version = present(pull);
    const Write *status = status_of(world, version->head, CONTEXT_QUEUE);
    const char *words = status ? status->body : "it has no status";
    if (pull->queued_head) {
        require(world,
                status && status->state == STATE_PENDING && target_is_broken(world, version->base),
                "#%d is stuck in the queue: %s", pull->number, words);
    } else if (status && status->state == STATE_FAILURE) {
        require(world,
                g_ptr_array_find(pull->ejected_heads, GINT_TO_POINTER(version->head), NULL) ||
                    (pull->was_refused && strstr(words, "refused")),
                "#%d has a false red: %s", pull->number, words);
    } else if (status) {
        require(world, status->state != STATE_SUCCESS && !g_str_has_prefix(words, "Place"),
                "#%d is not in the queue, but its status says: %s", pull->number, words);
    }
}

void check_queues_at_rest(World *world)
{
    bool is_empty = true;
    for (int i = 0; i < world->pull_count; i++) {
        const ModelPull *pull = &world->pulls[i];
        is_empty &= !pull->queued_head;
        if (world->settings.batch && is_covered(present(pull)))
            check_queue_status(world, pull);
    }
    require(world, !is_empty || !g_hash_table_size(world->branches),
            "the queues are empty, and a branch is left");
    for (int base = 0; base < BASES; base++)
        check_end_of_landing(world, base);
}
