/* What a run had in it: inner jobs, artifacts and cache figures. Links are built from ids. */
#include <inttypes.h>

#include "bot/backends/actions/internal.h"
#include "bot/logs/cache.h"

enum {
    NAME_CHARS = 200,
    MOST_JOBS_WITH_NOTICES = 500, /* Each costs a request. */
};

const ResultWord actions_conclusions[] = {
    { "success", VERDICT_PASSED },
    { "failure", VERDICT_FAILED },
    { "timed_out", VERDICT_FAILED },
    { "startup_failure", VERDICT_FAILED },
    { "cancelled", VERDICT_CANCELLED },
    { "skipped", VERDICT_NONE },
    { "", VERDICT_NONE },
    { NULL, VERDICT_ERROR },
};

static int64_t run_of(const Diagnosis *diagnosis)
{
    return handle_get(diagnosis->build->handle, "run");
}

static const char *clean(const Diagnosis *diagnosis, const char *text)
{
    return pool_take(diagnosis->pool, text_line(text, NAME_CHARS));
}

static const char *page_of(const Diagnosis *diagnosis, const char *kind, int64_t id)
{
    const Actions *actions = diagnosis->server;
    return pool_printf(diagnosis->pool, "%s/%s/actions/runs/%" PRId64 "/%s/%" PRId64,
                       actions->config->github.url, diagnosis->repo, run_of(diagnosis), kind, id);
}

static List *steps_of(const Diagnosis *diagnosis, const List *jobs)
{
    List *steps = pool_list(diagnosis->pool);
    LIST_EACH (const GithubJob, job, jobs) {
        int64_t ran_s = job->started_at_s ? job->completed_at_s - job->started_at_s : 0;
        Step step = { .name = clean(diagnosis, job->name),
                      .verdict = result_verdict(actions_conclusions, job->conclusion),
                      .result = clean(diagnosis, job->conclusion),
                      .duration_ms = MAX(0, ran_s) * SECOND_MS,
                      .url = page_of(diagnosis, "job", job->id) };
        list_add(steps, POOL_COPY(diagnosis->pool, &step));
    }
    return steps;
}

static CacheStats cache_stats_of(Pool *pool, const List *notices)
{
    CacheStats sum = { 0 };
    const char *percentage = NULL;
    LIST_EACH (const char, notice, notices) {
        CacheStats found = cache_stats_find(pool, notice, strlen(notice));
        cache_stats_add(&sum, &found);
        percentage = found.percentage ?: percentage;
    }
    sum.percentage = sum.counted ? NULL : percentage;
    return sum;
}

/* The build gets a sum only if every job's notices were read. */
static bool read_cache_stats(const Diagnosis *diagnosis, const List *jobs, GError **problem)
{
    GithubClient *github = diagnosis_github(diagnosis);
    Build *build = diagnosis->build;
    if (list_size(jobs) > MOST_JOBS_WITH_NOTICES || github_quota_is_low(github)) {
        tracked_log(&(Tracked){ build, diagnosis->repo },
                    "no cache figures: the run has over %d jobs, or GitHub's quota is low",
                    MOST_JOBS_WITH_NOTICES);
        return true;
    }
    CacheStats sum = { 0 };
    for (guint i = 0; i < list_size(jobs); i++) {
        Step *step = list_at(build->steps, i);
        if (step->verdict == VERDICT_NONE)
            continue;
        List *notices =
            github_job_notices(github, diagnosis->pool, diagnosis->repo, list_at(jobs, i), problem);
        if (!notices)
            return false;
        step->cache = cache_stats_of(diagnosis->pool, notices);
        cache_stats_add(&sum, &step->cache);
    }
    build->cache = sum;
    return true;
}

static bool read_jobs(const Diagnosis *diagnosis, GError **error)
{
    const Actions *actions = diagnosis->server;
    if (diagnosis->build->verdict == VERDICT_CANCELLED) /* Not worth the quota. */
        return true;
    const List *jobs = github_run_jobs(actions->github, diagnosis->pool, diagnosis->repo,
                                       run_of(diagnosis), error);
    if (!jobs)
        return false;
    diagnosis->build->steps = steps_of(diagnosis, jobs);
    return !diagnosis->build->cache_stats || read_cache_stats(diagnosis, jobs, error);
}

static bool read_artifacts(const Diagnosis *diagnosis, GError **error)
{
    const Actions *actions = diagnosis->server;
    Pool *pool = diagnosis->pool;
    if (diagnosis->build->verdict == VERDICT_CANCELLED)
        return true;
    const List *artifacts =
        github_run_artifacts(actions->github, pool, diagnosis->repo, run_of(diagnosis), error);
    List *links = pool_list(pool);
    LIST_EACH (const GithubArtifact, artifact, artifacts)
        pairs_set(pool, links, clean(diagnosis, artifact->name),
                  page_of(diagnosis, "artifacts", artifact->id));
    diagnosis->build->artifacts = links;
    return artifacts != NULL;
}

const DiagnosisReader actions_readers[] = { read_jobs, actions_read_logs, read_artifacts, NULL };
