/* What to do about a run, as JSON. */
#include "bot/policy/run/links.h"
#include "bot/report/views_internal.h"

static const char *in_quotes(Pool *pool, const char *text)
{
    return pool_printf(pool, "“%s”", text);
}

static void advise(json_t *advice, const char *kind, const char *text)
{
    if (text)
        json_array_append_new(advice,
                              OBJECT({ "kind", json_string(kind) }, { "text", view_text(text) }));
}

static const char *broken_target(Pool *pool, const Run *run)
{
    int count = run_count_blaming_target(run);
    if (!count)
        return NULL;
    bool is_broken = advice_target_is_broken(run);
    return pool_printf(pool, "The target %s broken: %s also %s on %s by itself. %s %s",
                       is_broken ? "is" : "was", md_count(pool, count, "job"),
                       !is_broken   ? "failed"
                       : count == 1 ? "fails"
                                    : "fail",
                       in_quotes(pool, run->checkout.base),
                       run->ending ? "" : advice_target_retest(pool, run, in_quotes),
                       advice_own_troubles(pool, run) ?: "");
}

static const char *errors(Pool *pool, const Run *run)
{
    int count = run_count(run, JOB_ERROR);
    return count ? pool_printf(pool, "%s could not be tested. That is not the change's fault.",
                               md_count(pool, count, "job"))
                 : NULL;
}

static const char *missed_job(Pool *pool, const RepoConfig *repo, const Run *run)
{
    const Job *job = run->verdict == VERDICT_ERROR ? verdict_missed_job(run) : NULL;
    return job ? pool_printf(
                     pool, "The job %s %s before it had passed.", in_quotes(pool, job->name),
                     repo && repo->jobs_file.path ? "was dropped" : words_how_it_left(repo, job))
               : NULL;
}

static json_t *advice_of(const View *view, const RepoConfig *repo, const Run *run)
{
    Pool *pool = view->pool;
    json_t *advice = json_array();
    advise(advice, "target_broken", broken_target(pool, run));
    advise(advice, "not_the_change", errors(pool, run));
    advise(advice, "job_removed", missed_job(pool, repo, run));
    if (text_is_set(run->jobs_file.problem))
        advise(advice, "jobs_file",
               jobs_file_prefix(pool, &run->jobs_file, run->jobs_file.problem));
    bool has_outcome = run->verdict != VERDICT_NONE || run_is_failing(run);
    if (repo && run_is_for(run) == RUN_FOR_PULL && !run->ending && has_outcome)
        advise(advice, "retest", advice_retest(pool, repo, run, in_quotes));
    if (run_count(run, JOB_FAILED) && !(repo && repo->report.log_lines))
        advise(advice, "logs_withheld",
               "Logs are withheld, since report.log_lines is not set. Open the build, or ask a "
               "maintainer for its log.");
    return advice;
}

static json_t *tree_of(const View *view, const Run *run)
{
    if (!words_tests_merge(run))
        return json_null();
    TreeCommands commands = advice_tree(view->pool, view->config, run);
    return OBJECT({ "directory", json_string(commands.directory) },
                  { "git", json_string(commands.git) },
                  { "autotester", view_text(commands.autotester) });
}

json_t *view_advice(const View *view, const Run *run)
{
    const RepoConfig *repo = config_repo(view->config, view->repo->name);
    const List *configured = repo ? run_links(view->pool, view->config, repo, run) : NULL;
    json_t *links = json_array();
    LIST_EACH (const Pair, link, configured)
        json_array_append_new(
            links, OBJECT({ "name", view_text(link->name) }, { "url", view_text(link->value) }));
    return OBJECT({ "advice", advice_of(view, repo, run) }, { "tree", tree_of(view, run) },
                  { "links", links });
}

json_t *view_forecasts(const List *forecasts)
{
    json_t *array = json_array();
    LIST_EACH (const Forecast, forecast, forecasts)
        json_array_append_new(array,
                              OBJECT({ "server", view_text(forecast->server) },
                                     { "runner", view_text(forecast->runner) },
                                     { "place", view_number(forecast->place) },
                                     { "expected_start_ms", view_number(forecast->starts_ms) },
                                     { "expected_end_ms", view_number(forecast->ends_ms) }));
    return array;
}
