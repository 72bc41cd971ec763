#include <stdio.h>

#include "bot/cli/check.h"
#include "bot/store/store.h"

enum {
    SHOWN_NAMES = 8
};

static void print_summary(const Config *config, bool offline)
{
    guint repos = list_size(config->repos);
    guint servers = list_size(config->servers);
    guint jobs = 0;
    LIST_EACH (const RepoConfig, repo, config->repos)
        jobs += list_size(repo->jobs);
    printf("%s is valid: %u %s, %u %s, %u Jenkins %s. %s\n", config->path, repos,
           repos == 1 ? "repository" : "repositories", jobs, jobs == 1 ? "job" : "jobs", servers,
           servers == 1 ? "server" : "servers",
           offline ? "No secret was read." : "Its secrets can be read.");
}

void check_say(Check *check, Finding finding, const char *about, const char *format, ...)
{
    static const char *const words[] = {
        [FINDING_OK] = "ok",
        [FINDING_UNKNOWN] = "unknown",
        [FINDING_WARNING] = "warning",
        [FINDING_PROBLEM] = "PROBLEM",
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *line = cli_clean(check->pool, pool_printf(check->pool, "%s: %s", about, message));
    if (!g_hash_table_add(check->said, (char *)line))
        return;
    check->counts[finding]++;
    printf("%-8s %s\n", words[finding], line);
    fflush(stdout);
}

void check_say_unknown(Check *check, const char *about, const char *question, const GError *error)
{
    check_say(check, FINDING_UNKNOWN, about, "cannot tell %s (%s)", question, error->message);
    if (error_is(error, ERROR_RATE_LIMITED))
        check_say(check, FINDING_WARNING, "github",
                  "its rate limit has cut this check short; run it again later");
}

void check_say_failure(Check *check, const char *about, const GError *error, const char *cure)
{
    bool is_final = error_is_final(error);
    if (error_is(error, ERROR_RATE_LIMITED))
        check_say_unknown(check, about, "whether all is well", error);
    else
        check_say(check, FINDING_PROBLEM, about, "%s%s%s", error->message, is_final ? "; " : "",
                  is_final ? cure : "");
}

const char *check_some_of(Pool *pool, const List *names)
{
    List *shown = pool_list(pool);
    for (guint i = 0; i < MIN(names->len, SHOWN_NAMES); i++)
        list_add(shown, list_at(names, i));
    const char *text = names->len ? list_join(pool, shown, ", ") : "none";
    return names->len > shown->len
               ? pool_printf(pool, "%s and %u more", text, names->len - shown->len)
               : text;
}

static void check_database(Check *check)
{
    const char *address = check->config->database.value;
    g_autoptr(GError) error = NULL;
    bool is_empty = false;
    if (address && store_probe(address, &is_empty, &error))
        check_say(check, FINDING_OK, "database", "PostgreSQL answers, and %s",
                  is_empty ? "the bot may create its tables" : "has the bot's tables");
    else if (address)
        check_say(check, FINDING_PROBLEM, "database", "%s", error->message);
}

static int check_online(const Config *config)
{
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GithubClient) github = engine_github_client(&config->github, NULL);
    Check check = {
        .pool = pool,
        .config = config,
        .forge = forge_of(&config->github),
        .github = github,
        .servers = pool_table(pool),
        .answers = pool_table(pool),
        .default_branches = pool_table(pool),
        .asked_for_stages = pool_table(pool),
        .said = pool_table(pool),
    };
    check_machine(&check);
    check_database(&check);
    check_github(&check);
    check_jenkins(&check);
    int problems = check.counts[FINDING_PROBLEM], warnings = check.counts[FINDING_WARNING];
    printf("%d %s, %d %s. Nothing was changed.\n", problems, problems == 1 ? "problem" : "problems",
           warnings, warnings == 1 ? "warning" : "warnings");
    return problems ? EXIT_FAILED : EXIT_FINE;
}

int cli_check(int argc, char **argv)
{
    gboolean offline = FALSE;
    g_autofree char *jobs_file = NULL;
    const GOptionEntry options[] = {
        { "offline", 0, 0, G_OPTION_ARG_NONE, &offline, "Check only the file; read no secret" },
        CLI_JOBS_FILE_OPTION(&jobs_file),
        { 0 },
    };
    const CliUsage usage = {
        .operands = "[OWNER/REPO]",
        .most_operands = 1,
        .summary =
            "Checks the configuration, and what it names on GitHub and Jenkins. Changes nothing.",
        .options = options,
    };
    if (!cli_parse(&usage, &argc, &argv))
        return EXIT_USAGE;
    if (argc > 1 && !jobs_file)
        return cli_fail(EXIT_USAGE,
                        "unexpected argument '%s'; a repository is named only with --jobs-file, "
                        "and a configuration with --config",
                        argv[1]);
    g_autoptr(Config) config =
        jobs_file ? cli_load_with_jobs_file(argc > 1 ? argv[1] : NULL, jobs_file, offline)
                  : cli_load_config();
    if (!config || (!offline && !cli_read_secrets_and_ca_files(config)))
        return EXIT_USAGE;
    if (!config->is_made_up)
        print_summary(config, offline);
    if (jobs_file)
        printf("%s is a valid jobs file.\n", jobs_file);
    return offline ? EXIT_FINE : check_online(config);
}
