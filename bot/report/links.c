/* Links to commits, jobs and builds. */
#include "bot/policy/run/links.h"
#include "bot/report/internal.h"
#include "config/forge.h"

const char *link_repo_url(Pool *pool, const Config *config, const char *repo)
{
    return pool_printf(pool, "%s/%s", config->github.url, repo);
}

const char *link_pull_url(Pool *pool, const Config *config, const char *repo, int number)
{
    return pool_printf(pool, "%s/%s/%d", link_repo_url(pool, config, repo),
                       forge_of(&config->github)->pull_pages, number);
}

const char *link_subject_path(Pool *pool, const char *repo, int subject, const char *branch)
{
    SubjectKind kind = subject_kind(subject);
    if (kind == SUBJECT_PULL)
        return pool_printf(pool, "repos/%s/pulls/%d", repo, subject);
    if (kind == SUBJECT_GROUP)
        return pool_printf(pool, "repos/%s/merge-groups/%d", repo, FIRST_GROUP_ID - subject + 1);
    return pool_printf(pool, "repos/%s/%s/%s", repo,
                       kind == SUBJECT_QUEUE ? "merge-queues" : "branches",
                       (char *)pool_take(pool, g_uri_escape_string(branch, NULL, FALSE)));
}

static const char *link_page(const Report *report, int subject, const char *branch, int run)
{
    Pool *pool = report->pool;
    if (!report->config->dashboard.url)
        return NULL;
    return pool_printf(pool, "%s/#/%s%s", report->config->dashboard.url,
                       link_subject_path(pool, report->snapshot->repo->full_name, subject, branch),
                       run ? pool_printf(pool, "/runs/%d", run) : "");
}

const char *link_dashboard(const Report *report, const Run *run)
{
    const Subject *subject = report->snapshot->subject;
    return link_page(report, subject->id, subject->name, run ? run->run : 0);
}

const char *link_queue(const Report *report, const char *branch, int run)
{
    return link_page(report, FIRST_QUEUE_ID, branch, run);
}

const char *link_commit(const Report *report, const char *repo, const Sha *sha)
{
    Pool *pool = report->pool;
    const char *url =
        pool_printf(pool, "%s/commit/%s", link_repo_url(pool, report->config, repo), sha->hex);
    return md_link(pool, md_code(pool, words_short_sha(pool, sha)), url);
}

const char *link_job_url(const Report *report, const Job *job)
{
    Build unstarted = { .kind = job->kind, .server = job->server, .path = job->path };
    return report->link(report->pool, report->config, report->snapshot->repo->full_name,
                        job_build(job) ?: &unstarted);
}

const char *link_job(const Report *report, const Job *job, const char *label)
{
    const char *url = link_job_url(report, job);
    return *url ? md_link(report->pool, label, url) : label;
}

void link_add_configured(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    const List *links = run_links(pool, report->config, report->repo, run);
    List *shown = pool_list(pool);
    LIST_EACH (const Pair, link, links)
        list_add(shown, md_link(pool, summary_cell(pool, link->name), link->value));
    if (shown->len)
        g_string_append_printf(comment, "See also: %s\n\n", list_join(pool, shown, " · "));
}
