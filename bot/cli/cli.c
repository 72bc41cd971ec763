#include "bot/cli/cli.h"

#include <errno.h>
#include <stdio.h>

#include "base/secret.h"
#include "base/text.h"
#include "bot/cli/service.h"

static const char SYSTEM_CONFIG[] = SERVICE_CONFIG;

static char *config_path;

int cli_fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *redacted = secret_redact(message);
    fprintf(stderr, "autotester: %s\n", redacted);
    return status;
}

int cli_finish_output(const char *what)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        return cli_fail(EXIT_FAILED, "cannot write %s: %s", what, g_strerror(errno));
    return EXIT_FINE;
}

bool cli_parse(const CliUsage *usage, int *argc, char ***argv)
{
    static const GOptionEntry common[] = {
        { "config", 'c', 0, G_OPTION_ARG_FILENAME, &config_path,
          "The configuration (default: autotester.yaml, then /etc/autotester/autotester.yaml)",
          "FILE" },
        { 0 },
    };
    g_autofree char *command = g_strconcat("autotester ", (*argv)[0], NULL);
    g_set_prgname(command);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    if (usage->options)
        g_option_context_add_main_entries(context, usage->options, NULL);
    g_option_context_add_main_entries(context, common, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, argc, argv, &error))
        cli_fail(EXIT_USAGE, "%s; see `%s --help`", error->message, command);
    else if (*argc - 1 < usage->least_operands)
        cli_fail(EXIT_USAGE, "%s is missing; see `%s --help`", usage->operands, command);
    else if (*argc - 1 > usage->most_operands)
        cli_fail(EXIT_USAGE, "unexpected argument '%s'; see `%s --help`",
                 (*argv)[usage->most_operands + 1], command);
    else
        return true;
    return false;
}

const char *cli_find_config(void)
{
    if (config_path)
        return config_path;
    return g_file_test(CLI_LOCAL_CONFIG, G_FILE_TEST_EXISTS) ? CLI_LOCAL_CONFIG
           : g_file_test(SYSTEM_CONFIG, G_FILE_TEST_EXISTS)  ? SYSTEM_CONFIG
                                                             : NULL;
}

Config *cli_load_config(void)
{
    const char *path = cli_find_config();
    if (!path) {
        cli_fail(EXIT_USAGE, "found neither %s nor %s; name the file with --config",
                 CLI_LOCAL_CONFIG, SYSTEM_CONFIG);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    Config *config = config_load(path, &error);
    if (!config)
        fprintf(stderr, "%s\n", error->message);
    return config;
}

const char *cli_named_config(void)
{
    return config_path;
}

const RepoConfig *cli_find_repo(Pool *pool, const Config *config, const char *name)
{
    const RepoConfig *repo = config_repo(config, name);
    if (repo)
        return repo;
    List *names = pool_list(pool);
    LIST_EACH (const RepoConfig, known, config->repos)
        list_add(names, known->name);
    cli_fail(EXIT_USAGE, "%s has no repository '%s'; %s", config->path, name,
             config_suggest(pool, name, names));
    return NULL;
}

const char *cli_clean(Pool *pool, const char *text)
{
    enum {
        MOST_CHARS = 1000
    };
    return pool_take(pool, text_line(text ?: "", MOST_CHARS));
}
