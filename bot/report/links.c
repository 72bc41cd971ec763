/* Links to commits, jobs and builds. */
#include <inttypes.h>

#include "bot/report/internal.h"

const char *link_commit(const Report *report, const char *repo, const Sha *sha)
{
    Pool *pool = report->pool;
    const char *url =
        pool_printf(pool, "%s/%s/commit/%s", report->config->github.url, repo, sha->hex);
    return md_link(pool, md_code(pool, words_short_sha(pool, sha)), url);
}

static const char *workflow_url(const Report *report, const Job *job, const Build *build)
{
    Pool *pool = report->pool;
    const char *actions = pool_printf(pool, "%s/%s/actions", report->config->github.url,
                                      report->snapshot->repo->full_name);
    if (!build || !build->workflow_run)
        return pool_printf(pool, "%s/workflows/%s", actions,
                           (char *)pool_take(pool, g_uri_escape_string(job->path, NULL, FALSE)));
    const char *run = pool_printf(pool, "%s/runs/%" PRId64, actions, build->workflow_run);
    /* An attempt that has only been asked for has no page. */
    return build->started_ms ? pool_printf(pool, "%s/attempts/%d", run, build->workflow_attempt)
                             : run;
}

const char *link_job_url(const Report *report, const Job *job)
{
    const Build *build = job_build(job);
    if ((build ? build->kind : job->kind) == KIND_WORKFLOW)
        return workflow_url(report, job, build);
    const ServerConfig *server = config_server(report->config, build ? build->server : job->server);
    if (!server)
        return "";
    return report->jenkins_url(report->pool, server->url, build ? build->path : job->path,
                               build ? build->build_number : 0);
}

const char *link_job(const Report *report, const Job *job, const char *label)
{
    const char *url = link_job_url(report, job);
    return *url ? md_link(report->pool, label, url) : label;
}
