#include "bot/store/rows.h"

#include "base/json.h"

#define FIELD(Type, row, column) (*(Type *)((char *)(row) + (column)->offset))

static const char *print_and_free(Pool *pool, json_t *value)
{
    const char *text = json_print(pool, value);
    json_decref(value);
    return text;
}

static Value value_of_field(Pool *pool, const void *row, const Column *column)
{
    switch (column->type) {
    case COLUMN_INT:
        return V(FIELD(int, row, column));
    case COLUMN_INT64:
        return V(FIELD(int64_t, row, column));
    case COLUMN_BOOL:
        return V(FIELD(bool, row, column));
    case COLUMN_TEXT:
        return V(FIELD(const char *, row, column));
    case COLUMN_SHA:
        return V(FIELD(Sha, row, column).hex);
    case COLUMN_STRINGS:
        return V(print_and_free(pool, json_from_strings(FIELD(List *, row, column))));
    case COLUMN_PAIRS:
        return V(print_and_free(pool, json_from_pairs(FIELD(List *, row, column))));
    case COLUMN_STEPS:
        return V(print_and_free(pool, steps_to_json(FIELD(List *, row, column))));
    }
    g_assert_not_reached();
}

typedef struct {
    Pool *pool;
    const Table *table;
    List *rows;
    GHashTable *lists; /* By JSON text: the jobs of a run have most of theirs in common. */
} Reading;

static List *read_list(Reading *reading, const char *text, ColumnType type)
{
    List *list = g_hash_table_lookup(reading->lists, text);
    if (list)
        return list;
    g_autoptr(json_t) json = json_parse(text, strlen(text), NULL);
    list = type == COLUMN_STEPS   ? steps_from_json(reading->pool, json)
           : type == COLUMN_PAIRS ? json_to_pairs(reading->pool, json)
                                  : json_to_strings(reading->pool, json);
    g_hash_table_insert(reading->lists, g_strdup(text), list);
    return list;
}

static void set_field(Reading *reading, void *row, const Column *column, const Value *value)
{
    const char *text = value->text ?: "";
    switch (column->type) {
    case COLUMN_INT:
        FIELD(int, row, column) = (int)value->number;
        break;
    case COLUMN_INT64:
        FIELD(int64_t, row, column) = value->number;
        break;
    case COLUMN_BOOL:
        FIELD(bool, row, column) = value->number != 0;
        break;
    case COLUMN_TEXT:
        FIELD(const char *, row, column) = *text ? pool_strdup(reading->pool, text) : "";
        break;
    case COLUMN_SHA:
        sha_parse(text, &FIELD(Sha, row, column));
        break;
    case COLUMN_STRINGS:
    case COLUMN_PAIRS:
    case COLUMN_STEPS:
        FIELD(List *, row, column) = read_list(reading, text, column->type);
        break;
    }
}

static void read_row(const Value *values, void *context)
{
    Reading *reading = context;
    const Table *table = reading->table;
    void *row = pool_take(reading->pool, g_malloc0(table->row_size));
    for (size_t i = 0; i < table->count; i++)
        set_field(reading, row, &table->columns[i], &values[i]);
    list_add(reading->rows, row);
}

static void append_names(GString *sql, const Table *table)
{
    for (size_t i = 0; i < table->count; i++)
        g_string_append(g_string_append(sql, i ? ", " : ""), table->columns[i].name);
}

List *rows_select(Db *db, Pool *pool, const Table *table, const char *clauses, Values arguments)
{
    g_autoptr(GString) sql = g_string_new("SELECT ");
    append_names(sql, table);
    g_string_append_printf(sql, " FROM %s %s", table->name, clauses);

    g_autoptr(GHashTable) lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reading reading = { pool, table, pool_list(pool), lists };
    db_query(db, sql->str, arguments, read_row, &reading);
    return reading.rows;
}

void *rows_find(Db *db, Pool *pool, const Table *table, const char *clauses, Values arguments)
{
    return list_at(rows_select(db, pool, table, clauses, arguments), 0);
}

/* A statement in the making, with its arguments. */
typedef struct {
    Pool *pool;
    const Table *table;
    const void *row;
    GString *sql;
    Value *values;
    size_t count;
} Writing;

static Writing start_writing(Pool *pool, const Table *table, const void *row)
{
    return (Writing){ pool, table, row, g_string_new(NULL),
                      pool_take(pool, g_new(Value, table->count)) };
}

static void append_argument(Writing *writing, const Column *column)
{
    writing->values[writing->count++] = value_of_field(writing->pool, writing->row, column);
    g_string_append_printf(writing->sql, "?%zu", writing->count);
}

typedef enum {
    AS_NAME,
    AS_ARGUMENT,
    AS_EXCLUDED
} Form;

static void append_columns(Writing *writing, Owner owner, Form form, const char *separator)
{
    const char *before = "";
    for (size_t i = 0; i < writing->table->count; i++) {
        const Column *column = &writing->table->columns[i];
        if (column->owner != owner)
            continue;
        g_string_append(g_string_append(writing->sql, before), column->name);
        if (form == AS_EXCLUDED)
            g_string_append(g_string_append(writing->sql, " = excluded."), column->name);
        if (form == AS_ARGUMENT) {
            g_string_append(writing->sql, " = ");
            append_argument(writing, column);
        }
        before = separator;
    }
}

static void finish_writing(Db *db, Writing *writing)
{
    db_run(db, writing->sql->str, (Values){ writing->values, writing->count });
    g_string_free(writing->sql, TRUE);
}

void rows_put(Db *db, const Table *table, const void *row, Owner owner)
{
    g_autoptr(Pool) pool = pool_new();
    Writing writing = start_writing(pool, table, row);
    g_string_printf(writing.sql, "INSERT INTO %s (", table->name);
    append_names(writing.sql, table);
    for (size_t i = 0; i < table->count; i++) {
        g_string_append(writing.sql, i ? ", " : ") VALUES (");
        append_argument(&writing, &table->columns[i]);
    }
    g_string_append(writing.sql, ") ON CONFLICT (");
    append_columns(&writing, OWNER_KEY, AS_NAME, ", ");
    g_string_append(writing.sql, owner == OWNER_NOBODY ? ") DO NOTHING" : ") DO UPDATE SET ");
    if (owner != OWNER_NOBODY)
        append_columns(&writing, owner, AS_EXCLUDED, ", ");
    finish_writing(db, &writing);
}

void rows_update(Db *db, const Table *table, const void *row, Owner owner)
{
    g_autoptr(Pool) pool = pool_new();
    Writing writing = start_writing(pool, table, row);
    g_string_printf(writing.sql, "UPDATE %s SET ", table->name);
    append_columns(&writing, owner, AS_ARGUMENT, ", ");
    g_string_append(writing.sql, " WHERE ");
    append_columns(&writing, OWNER_KEY, AS_ARGUMENT, " AND ");
    finish_writing(db, &writing);
}
