#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "bot/cli/cli.h"
#include "bot/git/git.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    { "init", cli_init, "Write a starter configuration" },
    { "serve", cli_serve, "Run the bot" },
    { "check", cli_check, "Check the configuration, the tokens, the repositories and the jobs" },
    { "status", cli_status, "Show what is running and waiting, and why" },
    { "plan", cli_plan, "List the jobs that a change would run" },
    { "migrate", cli_migrate, "Copy the SQLite store into PostgreSQL" },
    { "checkout", cli_checkout, "Check out the merge of a pull request and its target" },
};

static void print_usage(FILE *stream)
{
    fputs("Usage: autotester COMMAND [OPTION...]\n       autotester --version\n\n"
          "Tests pull requests on Jenkins, once a maintainer has inspected them.\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`autotester COMMAND --help` lists a command's options.\n", stream);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then an error like a full disk. */
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h")) {
        print_usage(stdout);
        return EXIT_FINE;
    }
    if (g_str_equal(name, "--version")) {
        puts("autotester " AUTOTESTER_VERSION);
        return EXIT_FINE;
    }
    if (g_str_equal(name, "git-child"))
        return git_child_main();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    return cli_fail(EXIT_USAGE, "unknown command '%s'; see `autotester --help`", name);
}
