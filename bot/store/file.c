/* Opens the SQLite file for serving. One that is damaged must never pass for a new one: the bot
 * would forget its builds, and take every repository over afresh. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "bot/store/internal.h"

#define ADVICE "restore a backup, or delete autotester.db* to start afresh"

/* Made under another name, so that a file of the real name is always complete. */
static bool create(const char *path, GError **error)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    if (access(log, F_OK) == 0)
        return error_set(error, ERROR_LOCAL, "%s is missing, though its log is there; " ADVICE,
                         path);

    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    Db *db = sqlite_open(draft, error);
    if (!db)
        return false;
    bool is_made = schema_migrate(db, error);
    db_close(db);
    return is_made &&
           (rename(draft, path) == 0 ||
            error_set(error, ERROR_LOCAL, "cannot create %s: %s", path, g_strerror(errno)));
}

static bool examine(Db *db, int64_t *version, GError **error)
{
    db_begin(db, DB_READ);
    bool is_sound =
        db_number(db, "SELECT quick_check = 'ok' FROM pragma_quick_check LIMIT 1", NO_VALUES);
    *version = schema_version(db);
    return db_end(db, error) &&
           (is_sound || error_set(error, ERROR_LOCAL, "its pages do not fit together"));
}

/* Only reads, so a file that is refused is left exactly as it was. */
static bool vet(const char *path, GError **error)
{
    if (access(path, R_OK | W_OK) != 0)
        return error_set(error, ERROR_LOCAL, "cannot write to %s: %s", path, g_strerror(errno));
    g_autoptr(GError) problem = NULL;
    int64_t version = 0;
    Db *db = sqlite_open_read_only(path, &problem);
    if (db) {
        examine(db, &version, &problem);
        db_close(db);
    }
    if (!problem && version)
        return schema_check_not_newer(version, error);
    const char *detail = problem ? problem->message : "it names no format";
    return error_set(error, ERROR_LOCAL, "%s is damaged, or is not the bot's (%s); " ADVICE, path,
                     g_str_has_prefix(detail, path) ? detail + strlen(path) + strlen(": ")
                                                    : detail);
}

char *file_path(const char *state_dir)
{
    return g_build_filename(state_dir, "autotester.db", NULL);
}

Db *file_open(const char *path, GError **error)
{
    bool is_there = access(path, F_OK) == 0;
    Db *db = (is_there ? vet : create)(path, error) ? sqlite_open(path, error) : NULL;
    if (db && !schema_migrate(db, error))
        g_clear_pointer(&db, db_close);
    return db;
}
