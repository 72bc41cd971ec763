/* Keeps the store's database in memory and open, which saves a long run a third of its time. The
 * linker sends the store's calls of file_open and db_close here. */
#include "bot/store/internal.h"
#include "tests/simulation/simulation.h"

static Db *memory;
static bool is_in_use;

Db *__real_file_open(const char *path, GError **error);
Db *__wrap_file_open(const char *path, GError **error);
void __real_db_close(Db *db);
void __wrap_db_close(Db *db);

Db *__wrap_file_open(const char *path, GError **error)
{
    return is_in_use ? memory : __real_file_open(path, error);
}

void __wrap_db_close(Db *db)
{
    if (db != memory)
        __real_db_close(db);
}

static void add_deletion(const Value *row, void *script)
{
    g_string_append_printf(script, "DELETE FROM %s;", row[0].text);
}

void keep_store_in_memory(World *world, bool wanted)
{
    is_in_use = wanted;
    if (!wanted)
        return;
    if (!memory) {
        memory = sqlite_open(":memory:", NULL);
        require(world, memory && schema_migrate(memory, NULL), "no database in memory");
    }
    g_autoptr(GString) script = g_string_new(NULL);
    db_begin(memory, DB_WRITE);
    db_query(memory, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'migrations'",
             NO_VALUES, add_deletion, script);
    db_script(memory, script->str);
    require(world, db_end(memory, NULL), "the database in memory cannot be emptied");
}
