/* The end of a run's comment: its builds' inner jobs or stages, artifacts and cache figures, and
 * its parameters and repositories. */
#include <inttypes.h>

#include "bot/report/internal.h"

/* NULL if there are none. */
static const char *cache_figures(Pool *pool, const CacheStats *cache)
{
    if (cache->counted)
        return pool_printf(pool, "%" PRId64 "%% of %" PRId64,
                           cache->requests ? 100 * cache->hits / cache->requests : 0,
                           cache->requests);
    return text_is_set(cache->percentage) ? md_cell(pool, cache->percentage) : NULL;
}

static int by_verdict(const void *a, const void *b)
{
    static const int ranks[] = {
        [VERDICT_FAILED] = 0, [VERDICT_ERROR] = 1, [VERDICT_CANCELLED] = 2,
        [VERDICT_PASSED] = 3, [VERDICT_NONE] = 3,
    };
    return ranks[(*(Step *const *)a)->verdict] - ranks[(*(Step *const *)b)->verdict];
}

static const char *step_row(Pool *pool, const Step *step, bool shows_cache)
{
    static const char *const marks[] = {
        [VERDICT_FAILED] = "❌", [VERDICT_ERROR] = "⚠️", [VERDICT_CANCELLED] = "🚫",
        [VERDICT_PASSED] = "✅", [VERDICT_NONE] = "➖",
    };
    const char *name = md_cell(pool, step->name);
    return pool_printf(
        pool, "| %s | %s %s | %s |%s",
        text_is_set(step->url) ? md_link(pool, name, step->url) : name, marks[step->verdict],
        md_cell(pool, step->result), md_duration(pool, step->duration_ms),
        shows_cache ? pool_printf(pool, " %s |", cache_figures(pool, &step->cache) ?: "") : "");
}

static void add_step_table(Pool *pool, GString *comment, const Job *job, const Build *build)
{
    bool is_workflow = !kind_traits(job->kind)->on_jenkins, shows_cache = false;
    int64_t total_ms = 0;
    List *steps = pool_list(pool);
    LIST_EACH (const Step, step, build->steps) {
        shows_cache |= cache_figures(pool, &step->cache) != NULL;
        total_ms += step->duration_ms;
        list_add(steps, step);
    }
    g_ptr_array_sort(steps, by_verdict);

    /* Stages can hold one another, so their times do not add up. */
    const char *total =
        is_workflow ? pool_printf(pool, ", which ran for %s in all", md_duration(pool, total_ms))
                    : "";
    const char *head = pool_printf(
        pool, "%s has %s%s.\n\n| %s | Result | Ran |%s\n|---|---|--:|%s\n",
        md_code(pool, job->name), md_count(pool, (int)steps->len, is_workflow ? "job" : "stage"),
        total, is_workflow ? "Job" : "Stage", shows_cache ? " Cache hits |" : "",
        shows_cache ? "--:|" : "");
    if (!steps->len || !md_has_room(comment, head))
        return;
    g_string_append(comment, head);
    List *rows = pool_list(pool);
    LIST_EACH (const Step, step, steps)
        list_add(rows, step_row(pool, step, shows_cache));
    md_add_lines(comment, rows);
    g_string_append_c(comment, '\n');
}

static void add_list(GString *comment, const char *title, const List *lines)
{
    if (!list_size(lines) || !md_has_room(comment, title))
        return;
    g_string_append_printf(comment, "%s\n", title);
    md_add_lines(comment, lines);
    g_string_append_c(comment, '\n');
}

static void add_steps(Pool *pool, GString *comment, const List *jobs, bool passed)
{
    LIST_EACH (const Job, job, jobs)
        if ((job->state == JOB_PASSED) == passed)
            add_step_table(pool, comment, job, job_build(job));
}

void run_details_steps(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    List *jobs = pool_list(pool), *artifacts = pool_list(pool), *figures = pool_list(pool);
    bool any_passed = false;
    LIST_EACH (const Job, job, run->jobs) {
        const Build *build = job_build(job);
        /* A matrix has its summary instead, but for where a cell went wrong. */
        if (!build || job->state == JOB_DROPPED ||
            (list_size(job->axes) && job->state == JOB_PASSED))
            continue;
        if (list_size(build->steps))
            list_add(jobs, job);
        any_passed |= list_size(build->steps) && job->state == JOB_PASSED;
        LIST_EACH (const Pair, artifact, build->artifacts)
            list_add(artifacts,
                     pool_printf(pool, "- %s",
                                 md_link(pool, md_code(pool, artifact->name), artifact->value)));
        const char *cache = cache_figures(pool, &build->cache);
        if (cache && !list_size(job->axes))
            list_add(figures, pool_printf(pool, "- %s: %s", md_code(pool, job->name), cache));
    }
    add_steps(pool, comment, jobs, false);
    add_list(comment, "Cache hits:", figures);
    add_list(comment, "Artifacts:", artifacts);
    if (any_passed) {
        g_string_append(comment, "<details><summary>Inside the builds that passed</summary>\n\n");
        add_steps(pool, comment, jobs, true);
        g_string_append(comment, "</details>\n\n");
    }
}

static const char *repository_row(Pool *pool, const char *alias, const char *role, const char *repo,
                                  const char *branch, const char *sha)
{
    return pool_printf(pool, "| %s %s | %s | %s | `%s` |", md_cell(pool, alias), role,
                       md_cell(pool, repo), md_cell(pool, branch), sha);
}

static void add_repositories(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    const char *alias = report->repo->alias;
    List *rows = pool_list(pool);
    list_add(rows, repository_row(pool, alias, "source", run->source_repo, run->source_branch,
                                  run->head.hex));
    list_add(rows, repository_row(pool, alias, "target", run->target_repo, run->checkout.base,
                                  run->checkout.target.hex));
    LIST_EACH (const SupportRepo, support, report->repo->support_repos) {
        const char *tip = pairs_get(run->support, support->alias);
        if (tip)
            list_add(rows,
                     repository_row(pool, support->alias, "support", support->repo,
                                    config_support_branch(pool, support, run->checkout.base), tip));
    }
    g_string_append(comment, "| Alias | Repository | Branch | SHA |\n|---|---|---|---|\n");
    md_add_lines(comment, rows);
    g_string_append_printf(comment, "\nAuthor: %s.", md_login(pool, run->author));
    if (words_tests_merge(run))
        g_string_append_printf(comment, " The merge of source and target is `%s`.",
                               run->checkout.merged.hex);
    g_string_append(comment, "\n\n");
}

static const List *sent_by(const Job *job)
{
    const Build *build = job_build(job);
    return build ? build->sent : NULL;
}

/* Pair: what every job that has been sent anything was sent. */
static List *shared_parameters(Pool *pool, const Run *run)
{
    List *shared = NULL;
    LIST_EACH (const Job, job, run->jobs) {
        const List *sent = sent_by(job);
        if (!list_size(sent))
            continue;
        List *kept = pool_list(pool);
        LIST_EACH (const Pair, pair, shared ?: sent)
            if (g_strcmp0(pairs_get(sent, pair->name), pair->value) == 0)
                list_add(kept, pair);
        shared = kept;
    }
    return shared;
}

static const char *parameter_row(Pool *pool, const char *jobs, const Pair *pair)
{
    return pool_printf(pool, "| %s | %s | %s |", md_cell(pool, pair->name),
                       md_cell(pool, pair->value), jobs);
}

static void add_parameters(Pool *pool, GString *comment, const Run *run)
{
    List *shared = shared_parameters(pool, run);
    if (!shared)
        return;
    List *rows = pool_list(pool);
    LIST_EACH (const Pair, pair, shared)
        list_add(rows, parameter_row(pool, "all jobs", pair));
    LIST_EACH (const Job, job, run->jobs)
        /* A matrix's would be thousands of rows. */
        LIST_EACH (const Pair, pair, list_size(job->axes) ? NULL : sent_by(job))
            if (!pairs_get(shared, pair->name))
                list_add(rows, parameter_row(pool, md_cell(pool, job->name), pair));
    g_string_append(comment, "| Parameter | Value | Sent to |\n|---|---|---|\n");
    md_add_lines(comment, rows);
    g_string_append_c(comment, '\n');
}

void run_details(const Report *report, GString *comment, const Run *run)
{
    g_string_append(comment, "<details><summary>Repositories and parameters</summary>\n\n");
    add_repositories(report, comment, run);
    add_parameters(report->pool, comment, run);
    g_string_append(comment, "</details>\n\n");
}
