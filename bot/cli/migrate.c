/* `autotester migrate` */
#include <inttypes.h>
#include <stdio.h>

#include "bot/cli/cli.h"
#include "bot/store/store.h"

int cli_migrate(int argc, char **argv)
{
    const CliUsage usage = {
        .summary = "Copies the SQLite store in `state_dir` into the empty PostgreSQL `database`. "
                   "Stop the bot first.",
    };
    if (!cli_parse(&usage, &argc, &argv))
        return EXIT_USAGE;
    g_autoptr(Config) config = cli_load_config();
    if (!config || !cli_read_database(config))
        return EXIT_USAGE;
    if (!config->database.value)
        return cli_fail(EXIT_USAGE, "%s has no `database` to copy to; add `database: {env: NAME}`",
                        config->path);

    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GError) error = NULL;
    List *tables = store_transfer(pool, config->state_dir, config->database.value, &error);
    if (!tables)
        return cli_fail(EXIT_FAILED, "nothing was copied: %s", error->message);
    LIST_EACH (const Tally, table, tables)
        if (table->count)
            printf("%8" PRId64 " %s\n", table->count, table->name);
    puts("Copied. `autotester serve` now goes on from PostgreSQL, and no longer uses the SQLite "
         "file.");
    return EXIT_FINE;
}
