#include "bot/cli/control.h"

#include <stdio.h>

#include "base/clock.h"
#include "bot/report/controls.h"
#include "bot/report/report.h"
#include "bot/store/jobs_files.h"

enum {
    LONGEST_REASON = 200
};
#define LONGEST_PAUSE_MS (365 * DAY_MS)

typedef struct {
    TypedSelector selector;
    char *reason;
    char *duration;
    gboolean all, merges, dry_run;
} Typed;

static bool parse(ControlKind kind, const char *summary, int argc, char **argv, Typed *typed)
{
    GOptionEntry options[SELECTOR_OPTIONS + 5] = { 0 }, *next = options + SELECTOR_OPTIONS;
    selector_options(&typed->selector, options);
    if (kind == CONTROL_PAUSE)
        *next++ = (GOptionEntry){ "for",
                                  0,
                                  0,
                                  G_OPTION_ARG_STRING,
                                  &typed->duration,
                                  "Resume by itself after this long, such as 90m",
                                  "DURATION" };
    *next++ = (GOptionEntry){ "all", 0, 0, G_OPTION_ARG_NONE, &typed->all, "Select everything" };
    if (kind == CONTROL_PAUSE || kind == CONTROL_RESUME)
        *next++ = (GOptionEntry){ "merges",
                                  0,
                                  0,
                                  G_OPTION_ARG_NONE,
                                  &typed->merges,
                                  "The pause is of merges, and not of builds" };
    else
        *next++ = (GOptionEntry){
            "dry-run", 0, 0, G_OPTION_ARG_NONE, &typed->dry_run, "Only print what it would do"
        };
    *next = (GOptionEntry){ "reason",
                            0,
                            0,
                            G_OPTION_ARG_STRING,
                            &typed->reason,
                            "Why; contributors may get to read this",
                            "TEXT" };
    return cli_parse(&(CliUsage){ .summary = summary, .options = options }, &argc, &argv);
}

/* Under sudo the account is the bot's own, which says nothing. */
static const char *who_is_it(Pool *pool)
{
    const char *user = g_getenv("SUDO_USER");
    return cli_clean(pool, pool_printf(pool, "%s@%s", text_is_set(user) ? user : g_get_user_name(),
                                       g_get_host_name()));
}

static int read_control(Pool *pool, const Typed *typed, Control *control)
{
    const Selector *selector = &control->selector;
    bool selects = !selector_equal(selector, &(Selector){ 0 });
    if (typed->all && selects)
        return cli_fail(EXIT_USAGE, "give either --all or selectors, and not both");
    if (!typed->all && !selects && control->kind != CONTROL_PAUSE)
        return cli_fail(EXIT_USAGE,
                        "say what to select: --repo, --pull, --server, --runner, --job or --all");
    if (typed->merges && selector_names_jobs(selector))
        return cli_fail(EXIT_USAGE, "merges are selected only by --repo or --pull");
    if (typed->reason && g_utf8_strlen(g_strstrip(typed->reason), -1) > LONGEST_REASON)
        return cli_fail(EXIT_USAGE, "--reason has more than %d characters; shorten it",
                        LONGEST_REASON);
    int64_t lasts_ms = typed->duration ? config_parse_duration_ms(g_strstrip(typed->duration)) : 0;
    if (typed->duration && (lasts_ms < SECOND_MS || lasts_ms > LONGEST_PAUSE_MS))
        return cli_fail(EXIT_USAGE,
                        "--for takes a time from 1s to 365d with its unit, such as 90m or 1h30m");
    control->is_of_merges = typed->merges;
    control->who = who_is_it(pool);
    control->reason = cli_clean(pool, typed->reason);
    control->at_ms = clock_now_ms();
    control->until_ms = lasts_ms ? control->at_ms + lasts_ms : 0;
    return EXIT_FINE;
}

static int open_store(Controlling *command)
{
    Pool *pool = command->pool;
    const Config *config = command->config;
    Selector *selector = &command->control.selector;
    g_autoptr(GError) error = NULL;
    command->store =
        pool_own(pool, store_open_beside(config->state_dir, config->database.value, &error),
                 (GDestroyNotify)store_close);
    const List *stored = command->store ? store_repos(command->store, pool, &error) : NULL;
    if (!stored)
        return cli_fail(EXIT_FAILED, "%s", error->message);
    List *repos = pool_list(pool);
    LIST_EACH (const Repo, repo, stored) {
        if (config_repo(config, repo->name))
            list_add(repos, repo);
        if (selector->repo && text_equal(selector->repo, repo->name))
            selector->repo_id = repo->id;
    }
    command->repos = repos;
    return EXIT_FINE;
}

int control_begin(Controlling *command, ControlKind kind, const char *summary, int argc,
                  char **argv)
{
    Pool *pool = command->pool;
    Typed typed = { 0 };
    bool is_parsed = parse(kind, summary, argc, argv, &typed);
    pool_take(pool, typed.reason);
    pool_take(pool, typed.duration);
    Config *config =
        is_parsed ? pool_own(pool, cli_load_config(), (GDestroyNotify)config_free) : NULL;
    command->config = config;
    command->control.kind = kind;
    command->is_dry_run = typed.dry_run;
    if (!selector_read(pool, config, &typed.selector, &command->control.selector) || !config ||
        !cli_read_database(config))
        return EXIT_USAGE;
    return read_control(pool, &typed, &command->control) ?: open_store(command);
}

static int by_number(const void *a, const void *b)
{
    return (*(const Pull *const *)a)->number - (*(const Pull *const *)b)->number;
}

static List *open_pulls(const Controlling *command, int64_t repo, GError **error)
{
    List *pulls = store_pulls_open(command->store, command->pool, repo, error);
    if (pulls)
        g_ptr_array_sort(pulls, by_number);
    return pulls;
}

/* The configuration, with the jobs of those versions of jobs files that were used last. */
static const Config *with_jobs_files(const Controlling *command, GError **error)
{
    Pool *pool = command->pool;
    Config *config = POOL_COPY(pool, command->config);
    config->repos = pool_list(pool);
    g_ptr_array_extend(config->repos, command->config->repos, NULL, NULL);
    LIST_EACH (const Repo, repo, command->repos) {
        const RepoConfig *admins = config_repo(command->config, repo->name);
        const List *files = admins->jobs_file.path
                                ? store_jobs_files(command->store, pool, repo->id, NULL, error)
                                : NULL;
        if (*error)
            return NULL;
        LIST_EACH (const StoredJobsFile, stored, files) {
            JobsFile file = { admins->jobs_file.path, stored->text, strlen(stored->text) };
            const RepoConfig *whole = config_add_jobs_file(pool, config, admins, &file, NULL);
            if (whole)
                list_add(config->repos, whole);
        }
    }
    return config;
}

int control_check_selector(const Controlling *command)
{
    Pool *pool = command->pool;
    const Selector *selector = &command->control.selector;
    g_autoptr(GError) unread = NULL;
    const Config *config = with_jobs_files(command, &unread);
    if (!config)
        return cli_fail(EXIT_FAILED, "%s", unread->message);
    if (!selector_check(pool, config, selector))
        return EXIT_USAGE;
    if (!selector->pull)
        return EXIT_FINE;
    g_autoptr(GError) error = NULL;
    const List *pulls = open_pulls(command, selector->repo_id, &error);
    if (!pulls)
        return cli_fail(EXIT_FAILED, "%s", error->message);
    List *numbers = pool_list(pool);
    LIST_EACH (const Pull, pull, pulls) {
        if (pull->number == selector->pull)
            return EXIT_FINE;
        list_add(numbers, pool_printf(pool, "#%d", pull->number));
    }
    return cli_fail(EXIT_USAGE, "the bot knows of no open pull request %s#%d; %s%s", selector->repo,
                    selector->pull, numbers->len ? "there are: " : "it knows of none there",
                    selector_some_names(pool, numbers));
}

typedef struct {
    const Controlling *command;
    const Selector *selector;
    RunVisitor *visit;
    void *context;
} Walk;

static bool visit_subject(const Walk *walk, const Repo *repo, int subject, GError **error)
{
    g_autoptr(Pool) scratch = pool_new();
    Snapshot snapshot = { 0 };
    if (!selector_selects_subject(walk->selector, repo->id, subject))
        return true;
    if (!store_load(walk->command->store, scratch, repo->id, subject, &snapshot, error))
        return false;
    List *runs = snapshot.runs ?: pool_list(scratch);
    if (snapshot.run)
        list_add(runs, control_foresee(scratch, &snapshot));
    LIST_EACH (const Run, run, runs) {
        const char *name =
            report_subject(scratch, repo->full_name, subject, snapshot.subject->name);
        if (snapshot.queue)
            name = pool_printf(scratch, "%s with %s", name, report_changes(scratch, run));
        walk->visit(scratch, cli_clean(walk->command->pool, name), run, walk->context);
    }
    return true;
}

static bool visit_repo(const Walk *walk, const Repo *repo, GError **error)
{
    const Controlling *command = walk->command;
    const List *pulls = open_pulls(command, repo->id, error);
    LIST_EACH (const Pull, pull, pulls)
        if (pull->run && !visit_subject(walk, repo, pull->number, error))
            return false;
    const List *others =
        pulls ? store_subjects_beside_pulls(command->store, command->pool, repo->id, error) : NULL;
    LIST_EACH (const Subject, subject, others)
        if (!visit_subject(walk, repo, subject->id, error))
            return false;
    return others != NULL;
}

int control_each_run(const Controlling *command, const Selector *selector, RunVisitor *visit,
                     void *context)
{
    g_autoptr(GError) error = NULL;
    LIST_EACH (const Repo, repo, command->repos)
        if (!visit_repo(&(Walk){ command, selector, visit, context }, repo, &error))
            return cli_fail(EXIT_FAILED, "%s", error->message);
    return EXIT_FINE;
}

int control_record(Controlling *command, const List *lifted, const List *tasks)
{
    g_autoptr(GError) error = NULL;
    if (!store_control_add(command->store, &command->control, lifted, tasks, &error))
        return cli_fail(EXIT_FAILED, "nothing was changed: %s", error->message);
    return EXIT_FINE;
}

int control_end(const Controlling *command)
{
    Assignments assignments;
    if (!command->is_dry_run &&
        store_assignments(command->store, command->pool, &assignments, NULL) &&
        !store_is_served(command->store, command->config->state_dir, &assignments))
        puts("The bot is not running. It will heed this when it starts.");
    return cli_finish_output("what was done");
}
