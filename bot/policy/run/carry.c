/* The results that a run takes over from earlier ones, instead of building again. A result is a
 * fact about a job's definition, a tree, the scripts' labels and the support repositories' tips. */
#include "base/text.h"
#include "bot/model/subject.h"
#include "bot/policy/run/decide.h"
#include "bot/policy/run/select.h"

/* Job scripts read these from PR_LABELS, so they are part of what was tested. */
static const char *script_labels(Pool *pool, const RepoConfig *repo, const Run *run)
{
    List *labels = pool_list(pool);
    LIST_EACH (const char, label, run->labels)
        if (g_ascii_strncasecmp(label, "AT:", 3) == 0 && !config_is_own_label(repo, label))
            list_add(labels, label);
    list_sort_strings(labels);
    return list_join(pool, labels, ";");
}

static bool has_same_labels(Pool *pool, const RepoConfig *repo, const Run *a, const Run *b)
{
    return text_equal(script_labels(pool, repo, a), script_labels(pool, repo, b));
}

static bool has_same_support(const Run *a, const Run *b)
{
    LIST_EACH (const Pair, tip, a->support)
        if (!text_equal(tip->value, pairs_get(b->support, tip->name)))
            return false;
    return true;
}

bool job_has_fresh_pass(const RunContext *context, const Job *job)
{
    int64_t stale_ms = job_stale_ms(context->repo, job);
    return job->state == JOB_PASSED && (!stale_ms || context->now_ms < stale_ms);
}

static void take_result(Pool *pool, const Job *old, Job *job)
{
    Build *build = POOL_COPY(pool, job_build(old));
    build->subject = job->subject;
    build->run = job->run;
    build->job = job->job;
    build->attempt = 1;
    build->state = BUILD_DONE; /* Whatever is left to stop or watch stays with the original. */
    build->watch_until_ms = 0;
    list_add(job->builds, build);
    job->state = old->state;
    job->carried_from = old->carried_from ?: old->run;
}

/* A retest: the head is the same. */

/* Whether `job` of `old` was given the tree that `run` tests. */
static bool had_same_tree(const Run *old, const Job *job, const Run *run)
{
    const Sha *tree = &old->checkout.tree;
    bool is_same = sha_equal(&job->target, &run->checkout.target) ||
                   (!job->carried_from && sha_is_set(tree) && sha_equal(tree, &run->checkout.tree));
    return !job_tests_merge(job) || (is_same && has_same_support(old, run));
}

static bool has_unfinished_jobs(const Run *run)
{
    int over = run_count(run, JOB_DROPPED) + run_count(run, JOB_PASSED);
    return (int)list_size(run->jobs) > over || verdict_missed_job(run);
}

static bool has_result(const Job *job)
{
    return job->state == JOB_PASSED || job->state == JOB_FAILED || job->state == JOB_ERROR;
}

/* The names of the jobs that the target broke, and of their needs: what those have left for them
 * was made from the broken tree. */
static GHashTable *spoiled_by_target(Pool *pool, const RepoConfig *repo, const Run *old)
{
    List *names = pool_list(pool);
    LIST_EACH (const Job, job, old->jobs)
        if (job->blame == BLAME_FIXED_TARGET)
            list_add(names, job->name);
    return select_with_needs(pool, repo, names);
}

void run_carry_over(Pool *pool, const Run *old, Run *run, const List *selected,
                    const RunContext *context)
{
    if (!has_same_labels(pool, context->repo, old, run))
        return;
    bool carries_passes = run->reason == REASON_RETEST && has_unfinished_jobs(old);
    /* These two repeat some jobs, and leave the others as they are, also those that failed. */
    GHashTable *repeated = run->reason == REASON_TARGET_FIXED || run->reason == REASON_ADMIN_RETEST
                               ? spoiled_by_target(pool, context->repo, old)
                               : NULL;
    LIST_EACH (char, name, repeated ? selected : NULL)
        g_hash_table_add(repeated, name);
    GHashTable *old_jobs = run_jobs_by_name(pool, old->jobs);
    LIST_EACH (Job, job, run->jobs) {
        const Job *before = g_hash_table_lookup(old_jobs, job->name);
        if (!before || !text_equal(before->definition, job->definition))
            continue;
        bool is_left = repeated && !g_hash_table_contains(repeated, job->name);
        bool is_carried = repeated ? is_left && has_result(before)
                                   : carries_passes && job_has_fresh_pass(context, before);
        if (is_left && before->state == JOB_CANCELLED && run->reason == REASON_ADMIN_RETEST) {
            job->state = JOB_CANCELLED;
            job->is_cut_short = before->is_cut_short;
            run->cancelled_by = old->cancelled_by;
            run->cancel_reason = old->cancel_reason;
        }
        job->failed_before = job_has_failed(before);
        job->failed_on_other_tree =
            !job_has_failed_on_its_tree(before) || !(is_carried || had_same_tree(old, before, run));
        if (is_carried) {
            take_result(pool, before, job);
            job->target = before->target;
            job->blame = before->blame;
        }
    }
}

/* Another subject's run, or an earlier one: the tree is the same. */

static bool any_value_holds(const List *pairs, const Sha *sha)
{
    LIST_EACH (const Pair, pair, pairs)
        if (strstr(pair->value, sha->hex))
            return true;
    return false;
}

/* A job that is not told the target's commit cannot have made the run's merge, unless the bot
 * has pushed that for it. */
static bool was_built_on_runs_tree(const Run *run, const Job *job)
{
    return !job->carried_from && (kind_traits(job->kind)->has_own_branch ||
                                  sha_equal(&run->head, &run->checkout.merged) ||
                                  any_value_holds(job->offered, &job->target) ||
                                  any_value_holds(job->parameters, &job->target));
}

/* Whatever the job makes of these, it would make the same again. */
static bool was_sent_the_same_commits(const Run *other, const Job *job, const Run *run)
{
    return !job->carried_from && sha_equal(&other->head, &run->head) &&
           sha_equal(&job->target, &run->checkout.target);
}

/* By definition: the Job with the newest result that was built for this very tree. */
static GHashTable *newest_results(Pool *pool, const List *runs, const Run *run,
                                  const RepoConfig *repo)
{
    GHashTable *results = pool_table(pool);
    LIST_EACH (const Run, other, runs) {
        if (!has_same_labels(pool, repo, other, run) || !has_same_support(run, other))
            continue;
        LIST_EACH (Job, job, other->jobs)
            if ((job->state == JOB_PASSED || job->state == JOB_FAILED) &&
                (was_built_on_runs_tree(other, job) ||
                 was_sent_the_same_commits(other, job, run)) &&
                !g_hash_table_contains(results, job->definition))
                g_hash_table_insert(results, (char *)job->definition, job);
    }
    return results;
}

void run_reuse_passes(Pool *pool, const List *runs, Run *run, const RunContext *context)
{
    GHashTable *results = newest_results(pool, runs, run, context->repo);
    List *to_build = pool_list(pool);
    LIST_EACH (const Job, job, run->jobs) {
        const Job *result = g_hash_table_lookup(results, job->definition);
        if (job_is_unbuilt(job) && !(result && job_has_fresh_pass(context, result)))
            list_add(to_build, job->name);
    }
    /* A job may use what its needs have left under this commit's SHA, so those are built too. */
    GHashTable *built = select_with_needs(pool, context->repo, to_build);
    LIST_EACH (Job, job, run->jobs) {
        bool is_built = g_hash_table_contains(built, job->name);
        if (is_built && job->carried_from) {
            run_restart_job(run, job);
        } else if (!is_built && job_is_unbuilt(job)) {
            const Job *result = g_hash_table_lookup(results, job->definition);
            take_result(pool, result, job);
            job->carried_pull = subject_is_pull(result->subject) ? result->subject : 0;
        }
    }
}
