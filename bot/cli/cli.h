/* The commands. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

#include "config/config.h"

enum {
    EXIT_FINE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2, /* Also a bad configuration. */
};

int cli_serve(int argc, char **argv);
int cli_check(int argc, char **argv);
int cli_plan(int argc, char **argv);
int cli_checkout(int argc, char **argv);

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

/* Prints "autotester: ..." on standard error, without secrets, and returns `status`. */
int cli_fail(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);
