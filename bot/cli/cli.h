/* The commands. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

#include "config/config.h"

enum {
    EXIT_FINE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2, /* Also a bad configuration. */
};

#define CLI_LOCAL_CONFIG "autotester.yaml"

int cli_init(int argc, char **argv);
int cli_status(int argc, char **argv);
int cli_serve(int argc, char **argv);
int cli_check(int argc, char **argv);
int cli_plan(int argc, char **argv);
int cli_checkout(int argc, char **argv);
int cli_explain(int argc, char **argv);
int cli_migrate(int argc, char **argv);
int cli_backup(int argc, char **argv);
int cli_pause(int argc, char **argv);
int cli_resume(int argc, char **argv);
int cli_cancel(int argc, char **argv);
int cli_retest(int argc, char **argv);

typedef struct {
    const char *operands; /* For --help, such as "DIR". */
    const char *summary;
    const GOptionEntry *options; /* Besides --config and --help. May be NULL. */
    int least_operands;
    int most_operands;
} CliUsage;

/* Leaves the operands in argv[1...]. On bad usage it says why and returns false. */
bool cli_parse(const CliUsage *usage, int *argc, char ***argv);

/* The file that --config named, or the first default that exists. On failure it prints every
 * problem and returns NULL. */
Config *cli_load_config(void);

/* Prints every problem with what the configuration refers to on this machine. */
bool cli_read_secrets_and_ca_files(Config *config);

/* The same for the secret `database` alone, if there is one. */
bool cli_read_database(Config *config);

/* Why `state_dir` is unsafe for the SQLite file, or NULL. The folder need not exist yet. */
const char *cli_state_dir_warning(Pool *pool, const Config *config);

/* NULL unless the disk of `state_dir` is full, or nearly so. */
const char *cli_disk_problem(Pool *pool, const Config *config);

/* Prints "autotester: ..." on standard error, without secrets, and returns `status`. */
int cli_fail(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The exit status of a command that has printed `what`. A reader that left early is no failure. */
int cli_finish_output(const char *what);

/* What --config said, or NULL. */
const char *cli_named_config(void);

/* NULL, after saying which names there are. */
const RepoConfig *cli_find_repo(Pool *pool, const Config *config, const char *name);

/* Outside text, which may be NULL, as one line that is safe to show in a terminal. */
const char *cli_clean(Pool *pool, const char *text);

/* The file that cli_load_config would read, or NULL. */
const char *cli_find_config(void);

/* jobs_file.c */

#define CLI_JOBS_FILE_OPTION(path)                                                                 \
    {                                                                                              \
        "jobs-file", 0, 0, G_OPTION_ARG_FILENAME, (path),                                          \
            "Take this for the repository's jobs file", "FILE"                                     \
    }

/* cli_load_config, with this jobs file added to the repository of that name. With no `name`, that
 * is the only one which has `jobs_file`. With `may_make_up`, there need not be a configuration. */
Config *cli_load_with_jobs_file(const char *name, const char *path, bool may_make_up);
