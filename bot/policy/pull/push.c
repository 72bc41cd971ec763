/* Jobs that are started by pointing pull-request/N at the head. They run the pull request's own
 * pipeline files with the repository's secrets, as dispatched workflows do. */
#include "bot/policy/control.h"
#include "bot/policy/pull/evaluation.h"

/* A file in the place of one of these folders may be a link to another. */
static bool is_pipeline_file(const RepoConfig *repo, const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autofree char *top = g_strndup(lower, strcspn(lower, "/"));
    const char *slash = strrchr(lower, '/');
    const List *patterns = repo->inspection.pipeline_paths;
    return g_str_equal(top, ".github") || g_str_equal(top, ".jenkins") ||
           strstr(slash ? slash + 1 : lower, "jenkinsfile") ||
           (list_size(patterns) && config_covers_path(patterns, path));
}

/* A job that is needed runs whatever its own `branches` say. */
static bool has_branch_jobs(const Evaluation *eval)
{
    bool has_needs = false, has_dispatched = false;
    LIST_EACH (const JobConfig, job, eval->repo->jobs) {
        const KindTraits *kind = kind_traits(job->kind);
        if ((kind->starts_by_push || kind->has_own_branch) &&
            config_covers_branch(job->branches, eval->pull->base))
            return true;
        has_needs |= list_size(job->needs) > 0;
        has_dispatched |= kind->has_own_branch;
    }
    return has_needs && has_dispatched;
}

static bool rests_on_label(const Evaluation *eval)
{
    return eval->out->gate == GATE_INSPECTED && !eval->pull->inspected_by_sha;
}

bool push_needs_sha(const Evaluation *eval, const List *changed, bool too_many_changes)
{
    if (!rests_on_label(eval) || !has_branch_jobs(eval))
        return false;
    LIST_EACH (const char, path, changed)
        if (is_pipeline_file(eval->repo, path))
            return true;
    return too_many_changes;
}

bool push_run_needs_sha(const Evaluation *eval, Run *run)
{
    if (!rests_on_label(eval) || text_equal(run->label_suffices_for, eval->repo->digest))
        return false;
    if (push_needs_sha(eval, run->changed, run->too_many_changes))
        return true;
    run->label_suffices_for = eval->repo->digest;
    return false;
}

static void want(Evaluation *eval, Sha sha)
{
    const PushTask *stored = eval->in->push;
    PushTask push = {
        .repo = eval->pull->repo,
        .number = eval->pull->number,
        .serial = stored ? stored->serial + 1 : 1,
        .wanted = sha,
        .since_s = eval->seen->read_at_s,
        .due_at = eval->now_ms,
    };
    eval->out->push = POOL_COPY(eval->pool, &push);
}

static bool awaits_push(const Job *job)
{
    const Build *build = job ? job_build(job) : NULL;
    return build && kind_traits(job->kind)->starts_by_push && build->state == BUILD_WANTED &&
           build->wish == WISH_GO;
}

/* Whether a build waits for the branch, and whether one has only now begun to. */
static bool is_awaited(const Run *run, const Run *stored, bool *by_new_build)
{
    bool awaited = false;
    LIST_EACH (const Job, job, run->jobs) {
        if (!awaits_push(job))
            continue;
        const Job *before =
            stored && stored->run == run->run ? list_at(stored->jobs, job->job) : NULL;
        awaited = true;
        *by_new_build |= !awaits_push(before) || before->builds->len != job->builds->len;
    }
    return awaited;
}

/* One push starts all such jobs, so a pause of one keeps them all waiting. */
static bool is_paused(const Evaluation *eval)
{
    LIST_EACH (const Job, job, eval->out->run->jobs)
        if (awaits_push(job) && pause_of_build(eval->in->pauses, SELECTABLE(job)))
            return true;
    return false;
}

void push_steer(Evaluation *eval)
{
    const Decision *out = eval->out;
    const PushTask *stored = eval->in->push;
    bool exists = stored && sha_is_set(&stored->wanted);
    if (out->stage == STAGE_STALE_READ)
        return;

    bool by_new_build = false;
    if (out->stage == STAGE_RUN && !is_paused(eval) &&
        is_awaited(out->run, eval->in->run, &by_new_build)) {
        if (!exists || !sha_equal(&stored->wanted, &out->run->head) ||
            (by_new_build && push_was_rejected(stored)))
            want(eval, out->run->head);
        return;
    }
    /* A push that is still being retried would start something that no one follows. */
    bool is_abandoned = exists && stored->due_at && stored->failures;
    if (exists && (out->stage == STAGE_CLOSED || out->stage == STAGE_UNCOVERED || is_abandoned))
        want(eval, (Sha){ 0 });
}
