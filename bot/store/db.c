#include "bot/store/db.h"

#include <pthread.h>
#include <sqlite3.h>

#include "base/error.h"

enum {
    BUSY_TIMEOUT_MS = 5000, /* Only an outside reader, such as a backup, can make us wait. */
};

struct Db {
    char *path;
    sqlite3 *sqlite;
    GHashTable *statements; /* By SQL text. */
    pthread_mutex_t lock;
    GError *error;
};

static void fail(Db *db)
{
    if (db->error)
        return;
    int cause = sqlite3_system_errno(db->sqlite);
    int code = sqlite3_errcode(db->sqlite);
    bool has_cause = cause && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR);
    error_set(&db->error, ERROR_LOCAL, "%s: %s%s%s", db->path, sqlite3_errmsg(db->sqlite),
              has_cause ? ": " : "", has_cause ? g_strerror(cause) : "");
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static Db *open_as(const char *path, const char *name, int flags, const char *setup, GError **error)
{
    Db *db = g_new0(Db, 1);
    db->path = g_strdup(path);
    db->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    pthread_mutex_init(&db->lock, NULL);

    if (sqlite3_open_v2(name, &db->sqlite, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        fail(db);
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    db_script(db, setup);
    if (!db->error)
        return db;
    g_propagate_error(error, g_steal_pointer(&db->error));
    db_close(db);
    return NULL;
}

Db *db_open(const char *path, GError **error)
{
    return open_as(path, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                   "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL", error);
}

Db *db_open_read_only(const char *path, GError **error)
{
    /* With no write-ahead log, nobody has it open, and even a reader would make one. */
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *escaped = g_uri_escape_string(path, NULL, FALSE);
    g_autofree char *uri =
        g_strdup_printf("file:%s?immutable=%d", escaped, !g_file_test(log, G_FILE_TEST_EXISTS));
    return open_as(path, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, "", error);
}

void db_close(Db *db)
{
    g_hash_table_unref(db->statements);
    sqlite3_close(db->sqlite);
    pthread_mutex_destroy(&db->lock);
    g_free(db->path);
    g_free(db);
}

void db_begin(Db *db, DbAccess access)
{
    pthread_mutex_lock(&db->lock);
    db_run(db, access == DB_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", NO_VALUES);
}

bool db_end(Db *db, GError **error)
{
    db_run(db, "COMMIT", NO_VALUES);
    bool committed = !db->error;
    if (!committed) {
        sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
        g_propagate_error(error, g_steal_pointer(&db->error));
    }
    pthread_mutex_unlock(&db->lock);
    return committed;
}

void db_script(Db *db, const char *sql)
{
    if (!db->error && sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(db);
}

static sqlite3_stmt *prepare(Db *db, const char *sql, Values arguments)
{
    sqlite3_stmt *statement = g_hash_table_lookup(db->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) != SQLITE_OK) {
            fail(db);
            return NULL;
        }
        g_hash_table_insert(db->statements, g_strdup(sql), statement);
    }
    g_assert((size_t)sqlite3_bind_parameter_count(statement) == arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        const Value *value = &arguments.values[i];
        if (value->text)
            sqlite3_bind_text(statement, (int)i + 1, value->text, -1, SQLITE_STATIC);
        else
            sqlite3_bind_int64(statement, (int)i + 1, value->number);
    }
    return statement;
}

void db_query(Db *db, const char *sql, Values arguments,
              void (*on_row)(const Value *row, void *context), void *context)
{
    sqlite3_stmt *statement = db->error ? NULL : prepare(db, sql, arguments);
    if (!statement)
        return;

    Value row[DB_MOST_COLUMNS];
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        int columns = sqlite3_column_count(statement);
        g_assert(columns > 0 && columns <= DB_MOST_COLUMNS);
        for (int i = 0; i < columns; i++)
            row[i] = sqlite3_column_type(statement, i) == SQLITE_TEXT
                         ? value_of_text((const char *)sqlite3_column_text(statement, i))
                         : value_of_number(sqlite3_column_int64(statement, i));
        if (on_row)
            on_row(row, context);
    }
    if (status != SQLITE_DONE)
        fail(db);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

int db_run(Db *db, const char *sql, Values arguments)
{
    db_query(db, sql, arguments, NULL, NULL);
    return db->error ? 0 : sqlite3_changes(db->sqlite);
}

static void keep_number(const Value *row, void *number)
{
    *(int64_t *)number = row[0].number;
}

int64_t db_number(Db *db, const char *sql, Values arguments)
{
    int64_t number = 0;
    db_query(db, sql, arguments, keep_number, &number);
    return number;
}
