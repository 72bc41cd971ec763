#include "bot/report/internal.h"

const char *link_commit(const Report *report, const char *repo, const Sha *sha)
{
    Pool *pool = report->pool;
    const char *url =
        pool_printf(pool, "%s/%s/commit/%s", report->config->github.url, repo, sha->hex);
    return md_link(pool, md_code(pool, words_short_sha(pool, sha)), url);
}

const char *link_job_url(const Report *report, const Job *job)
{
    const Build *build = job_build(job);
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
