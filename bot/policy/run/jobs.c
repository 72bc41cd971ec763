#include "bot/policy/run/jobs.h"

int run_count(const Run *run, JobState state)
{
    int count = 0;
    LIST_EACH (const Job, job, run->jobs)
        count += job->state == state;
    return count;
}

bool run_is_failing(const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (job_fails_run(job))
            return true;
    return false;
}

int64_t run_rest_ms(const Run *run)
{
    enum {
        FEW_JOBS = 100,
        REST_PER_JOB_MS = 1,
    };
    int64_t jobs = run ? list_size(run->jobs) : 0;
    return jobs > FEW_JOBS ? jobs * REST_PER_JOB_MS : 0;
}

List *run_failed_last(Pool *pool, const Run *run, const List *before)
{
    enum {
        MOST_NAMES = 100
    };
    List *names = pool_list(pool);
    LIST_EACH (const Job, job, run->jobs)
        if (job->state == JOB_FAILED && names->len < MOST_NAMES)
            list_add(names, job->name);
    GHashTable *jobs = run_jobs_by_name(pool, run->jobs);
    LIST_EACH (const char, name, before) {
        const Job *job = g_hash_table_lookup(jobs, name);
        if (job && job->state != JOB_PASSED && job->state != JOB_FAILED && names->len < MOST_NAMES)
            list_add(names, name);
    }
    return names;
}

Job *run_job(const Run *run, const char *name)
{
    LIST_EACH (Job, job, run->jobs)
        if (strcmp(job->name, name) == 0)
            return job;
    return NULL;
}

static Job *job_copy(Pool *pool, const Job *job)
{
    Job *copy = POOL_COPY(pool, job);
    copy->builds = pool_list(pool);
    LIST_EACH (const Build, build, job->builds)
        list_add(copy->builds, POOL_COPY(pool, build));
    return copy;
}

Run *run_copy(Pool *pool, const Run *run)
{
    Run *copy = POOL_COPY(pool, run);
    copy->jobs = pool_list(pool);
    LIST_EACH (const Job, job, run->jobs)
        list_add(copy->jobs, job_copy(pool, job));
    return copy;
}

int run_count_blaming_target(const Run *run)
{
    int count = 0;
    LIST_EACH (const Job, job, run->jobs)
        count += job_blames_target(job);
    return count;
}

List *run_own_troubles(Pool *pool, const Run *run)
{
    GHashTable *unseen = run_jobs_by_name(pool, run->jobs);
    List *deciding = pool_list(pool), *troubles = pool_list(pool);
    LIST_EACH (const Job, job, run->jobs)
        if (job->required && g_hash_table_remove(unseen, job->name))
            list_add(deciding, job);
    for (guint i = 0; i < deciding->len; i++) {
        const Job *job = list_at(deciding, i);
        if (job_failed_or_erred(job) && !job_blames_target(job))
            list_add(troubles, job);
        LIST_EACH (const char, name, job->state == JOB_BLOCKED ? job->needs : NULL) {
            const Job *need = g_hash_table_lookup(unseen, name);
            if (g_hash_table_remove(unseen, name))
                list_add(deciding, need);
        }
    }
    return troubles;
}

bool run_fails_only_by_target(Pool *pool, const Run *run)
{
    return run_count_blaming_target(run) && !run_own_troubles(pool, run)->len;
}

bool job_is_flaky(const Job *job)
{
    return job->state == JOB_PASSED && job_has_failed_on_its_tree(job);
}

bool job_passed_on_a_retest(const Job *job)
{
    return job->state == JOB_PASSED && job_has_failed(job) && !job_is_flaky(job);
}

bool job_has_failed_on_its_tree(const Job *job)
{
    LIST_EACH (const Build, build, job->builds)
        if (build->verdict == VERDICT_FAILED && build->attempt > job->earlier_builds)
            return true;
    return job_has_failed(job) && !job->failed_on_other_tree;
}

bool job_has_failed(const Job *job)
{
    LIST_EACH (const Build, build, job->builds)
        if (build->verdict == VERDICT_FAILED)
            return true;
    return job->failed_before;
}

GHashTable *run_jobs_by_name(Pool *pool, const List *jobs)
{
    GHashTable *table = pool_table(pool);
    LIST_EACH (Job, job, jobs)
        g_hash_table_insert(table, (char *)job->name, job);
    return table;
}

static guint hash_run_id(const void *key)
{
    const RunId *id = key;
    return ((guint)id->repo * 31 + (guint)id->subject) * 31 + (guint)id->run;
}

static gboolean run_ids_equal(const void *first, const void *second)
{
    const RunId *a = first, *b = second;
    return a->repo == b->repo && a->subject == b->subject && a->run == b->run;
}

GHashTable *run_table(Pool *pool)
{
    return pool_own(pool, g_hash_table_new(hash_run_id, run_ids_equal),
                    (GDestroyNotify)g_hash_table_unref);
}

const Job *verdict_missed_job(const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (job_left_unpassed(job))
            return job;
    return NULL;
}
