/* `autotester plan` */
#include <stdio.h>

#include "base/json.h"
#include "bot/cli/cli.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/plan.h"

/* Only Jenkins knows which are Password parameters, and `plan` asks no server. */
static List *shown_parameters(Pool *pool, const JobConfig *job)
{
    List *shown = pool_list(pool);
    LIST_EACH (const Pair, pair, job->parameters)
        pairs_set(pool, shown, pair->name,
                  build_name_suggests_password(pair->name) ? BUILD_BLANKED : pair->value);
    return shown;
}

static void print_json(Pool *pool, const List *jobs)
{
    json_t *array = json_array();
    g_autoptr(json_t) plan = json_pack("{s:o}", "jobs", array);
    LIST_EACH (const JobConfig, job, jobs)
        json_array_append_new(array, json_pack("{s:s, s:s, s:o, s:s, s:o, s:o}", "name", job->name,
                                               "job", job->job, "axes", json_from_pairs(job->axes),
                                               "runner", job->runner, "needs",
                                               json_from_strings(job->needs), "parameters",
                                               json_from_pairs(shown_parameters(pool, job))));
    puts(json_print(pool, plan));
}

static void print_job(Pool *pool, const JobConfig *job)
{
    printf("%s\n  %s: %s\n", job->name, kind_traits(job->kind)->key, job->job);
    if (*job->runner)
        printf("  runner: %s\n", job->runner);
    LIST_EACH (const char, name, job->needs)
        printf("  needs: %s\n", name);
    const List *parameters = shown_parameters(pool, job);
    LIST_EACH (const Pair, pair, parameters)
        printf("  %s=%s\n", pair->name, pair->value);
    putchar('\n');
}

/* Sorts `values`, and says how often each occurs. */
static void print_counts(const char *heading, List *values)
{
    if (values->len)
        printf("By %s:\n", heading);
    list_sort_strings(values);
    for (guint first = 0, end = 0; first < values->len; first = end) {
        const char *value = list_at(values, first);
        while (g_strcmp0(list_at(values, end), value) == 0)
            end++;
        printf("%6u  %s\n", end - first, value);
    }
}

static void print_text(Pool *pool, const List *jobs)
{
    List *projects = pool_list(pool);
    List *runners = pool_list(pool);
    LIST_EACH (const JobConfig, job, jobs) {
        print_job(pool, job);
        const char *project = pairs_get(job->axes, AXIS_PROJECT);
        if (project && *project)
            list_add(projects, project);
        if (*job->runner)
            list_add(runners, job->runner);
    }
    print_counts("project", projects);
    print_counts("runner", runners);
    printf("%u %s\n", jobs->len, jobs->len == 1 ? "job" : "jobs");
}

/* As git would list them; or NULL, after saying why not. */
static List *read_changed(Pool *pool, char **typed)
{
    List *paths = pool_list(pool);
    for (; typed && *typed; typed++) {
        const char *path = *typed;
        char *clean = pool_take(pool, g_canonicalize_filename(path, "/"));
        if (*path == '/' || g_str_has_prefix(path, "../") || !clean[1]) {
            cli_fail(EXIT_USAGE,
                     "--changed '%s' is not a path from the repository's root, such as "
                     "src/main.c",
                     path);
            return NULL;
        }
        list_add(paths,
                 pool_printf(pool, "%s%s", clean + 1, g_str_has_suffix(path, "/") ? "/" : ""));
    }
    return paths;
}

static List *jobs_for(Pool *pool, const RepoConfig *repo, const Run *run)
{
    if (run->checkout.base && !config_covers_branch(repo->branches, run->checkout.base)) {
        cli_fail(EXIT_FINE,
                 "the `branches` of %s leave out '%s', so its pull requests are not tested",
                 repo->name, run->checkout.base);
        return pool_list(pool);
    }
    return plan_preview(pool, repo, run);
}

int cli_plan(int argc, char **argv)
{
    g_autofree char *branch = NULL;
    g_autofree char *jobs_file = NULL;
    g_auto(GStrv) changed = NULL;
    g_auto(GStrv) labels = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {
        { "branch", 0, 0, G_OPTION_ARG_FILENAME, &branch, "The target branch (default: any)",
          "NAME" },
        { "changed", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &changed,
          "A changed file; give it once for each (default: everything)", "PATH" },
        { "label", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &labels,
          "A label that is on, for `if_labels`; give it once for each", "NAME" },
        CLI_JOBS_FILE_OPTION(&jobs_file),
        { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON" },
        { 0 },
    };
    const CliUsage usage = {
        .operands = "OWNER/REPO",
        .summary =
            "Lists the jobs that a change would run. Reads no secret and contacts no server.",
        .options = options,
        .least_operands = 1,
        .most_operands = 1,
    };
    if (!cli_parse(&usage, &argc, &argv))
        return EXIT_USAGE;
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(Config) config =
        jobs_file ? cli_load_with_jobs_file(argv[1], jobs_file, true) : cli_load_config();
    const RepoConfig *repo = config ? cli_find_repo(pool, config, argv[1]) : NULL;
    Run run = { .checkout.base = branch,
                .changed = read_changed(pool, changed),
                .too_many_changes = !changed,
                .job_labels = pool_list(pool) };
    if (!repo || !run.changed)
        return EXIT_USAGE;
    for (char **label = labels; label && *label; label++)
        list_add(run.job_labels, g_strstrip(*label));
    LIST_EACH (const char, label, run.job_labels)
        if (!list_has_name(repo->job_labels, label))
            cli_fail(EXIT_FINE, "no job has '%s' in its `if_labels`", label);
    if (!labels && list_size(repo->job_labels))
        cli_fail(EXIT_FINE,
                 "this leaves out the jobs that need a label (%s); give one with --label",
                 list_join(pool, repo->job_labels, ", "));
    if (config_lacks_jobs_file(repo))
        cli_fail(EXIT_FINE, "this leaves out the jobs of %s; give a copy of it with --jobs-file",
                 repo->jobs_file.path);

    (as_json ? print_json : print_text)(pool, jobs_for(pool, repo, &run));
    return cli_finish_output("the plan");
}
