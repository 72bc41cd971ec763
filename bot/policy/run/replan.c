/* Keeps a run's jobs in step with the configuration. */
#include "base/text.h"
#include "bot/policy/run/decide.h"
#include "bot/policy/run/plan.h"
#include "bot/policy/run/select.h"

/* A change of the configuration must not turn a run green, so a required job stays so until it
 * has passed. */
static bool owes_a_pass(const Job *job)
{
    const Build *build = job_build(job);
    return job->required && !(build && build->verdict == VERDICT_PASSED);
}

/* A job keeps the definition that it started with, unless that has led nowhere. Returns whether it
 * now is as planned. */
static bool replan_job(Run *run, Job *job, const Job *planned)
{
    bool is_required = planned->required || owes_a_pass(job);
    bool redefined = !text_equal(job->definition, planned->definition);
    bool is_untried = !job_build(job) && job->state != JOB_CANCELLED;
    if (job->state == JOB_DROPPED || (redefined && (job->state == JOB_ERROR || is_untried))) {
        Job fresh = *planned;
        fresh.job = job->job;
        fresh.builds = job->builds;
        fresh.redefined_after = redefined ? (int)job->builds->len : job->redefined_after;
        *job = fresh;
        run_restart_job(run, job);
    }
    job->required = is_required;
    job->context = planned->context;
    job->needs = planned->needs;
    if (!redefined)
        job->runner = planned->runner;
    return text_equal(job->definition, planned->definition) && is_required == planned->required;
}

static const char *digest_of(Pool *pool, const RunContext *context)
{
    const char *text = pool_printf(pool, "%s\n%s", context->repo->digest,
                                   list_join(pool, context->requested, "\n"));
    return pool_take(pool, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
}

void run_plan(Pool *pool, Run *run, const RunContext *context)
{
    const char *digest = digest_of(pool, context);
    if (text_equal(run->planned_for, digest))
        return;
    run->planned_for = digest;
    Plan plan = plan_jobs(pool, context->config, context->repo, run, context->requested);
    run->needs_no_jobs = plan.needs_no_jobs;
    GHashTable *unmet = run_jobs_by_name(pool, plan.jobs);

    LIST_EACH (Job, job, run->jobs) {
        const Job *planned = g_hash_table_lookup(unmet, job->name);
        g_hash_table_remove(unmet, job->name);
        if (planned) {
            if (!replan_job(run, job, planned))
                run->planned_for = NULL; /* How its build ends may change that. */
        } else if (job->state != JOB_DROPPED) {
            job->required = owes_a_pass(job);
            advance_stop_job(job, JOB_DROPPED);
        }
    }
    LIST_EACH (Job, planned, plan.jobs) {
        if (!g_hash_table_contains(unmet, planned->name))
            continue;
        planned->job = (int)run->jobs->len;
        list_add(run->jobs, planned);
    }
}

static bool has_bad_result(const Job *job)
{
    LIST_EACH (const Build, build, job->builds)
        if (build->verdict == VERDICT_FAILED)
            return true;
    return job_failed_or_erred(job);
}

bool run_labels_are_among(const Run *run, const List *labels)
{
    LIST_EACH (const char, label, run->job_labels)
        if (!list_has_name(labels, label))
            return false;
    return true;
}

void run_set_job_labels(Pool *pool, Run *run, List *labels, const RunContext *context)
{
    if (list_size(labels) == list_size(run->job_labels) && run_labels_are_among(run, labels))
        return;
    Selection before = select_jobs(pool, context->repo, run, context->requested);
    run->job_labels = labels;
    run->planned_for = NULL;
    Selection after = select_jobs(pool, context->repo, run, context->requested);
    LIST_EACH (Job, job, run->jobs) {
        bool was_required = g_hash_table_contains(before.required, job->name);
        if (was_required && !g_hash_table_contains(after.required, job->name))
            job->required &= has_bad_result(job);
        /* A label that comes back does not cost a second build. */
        const Build *build = job_build(job);
        if (job->state == JOB_DROPPED && g_hash_table_contains(after.selected, job->name) &&
            build && build->verdict == VERDICT_PASSED)
            job->state = JOB_PASSED;
    }
    /* Its new jobs have not been waiting since it began. */
    if (run->ended_ms && g_hash_table_size(after.selected) > g_hash_table_size(before.selected))
        run->active_ms = 0;
}
