#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* jansson needs 5 times the size of real JSON, but 75 times for "[{},{},...]". */
static _Thread_local int64_t budget_bytes = INT64_MAX;

/* It never refuses: jansson aborts if memory runs out within a long number or word. */
static void *allocate_and_count(size_t size)
{
    enum {
        MALLOC_OVERHEAD = 16
    };
    budget_bytes -= (int64_t)size + MALLOC_OVERHEAD;
    return malloc(size);
}

__attribute__((constructor)) static void install_budget(void)
{
    json_set_alloc_funcs(allocate_and_count, free);
    json_object_seed(0);
}

typedef struct {
    const char *bytes;
    size_t size;
} Input;

/* Ends early once the budget is spent. */
static size_t read_within_budget(void *buffer, size_t room, void *context)
{
    Input *input = context;
    size_t size = budget_bytes < 0 ? 0 : MIN(room, input->size);
    if (size) {
        memcpy(buffer, input->bytes, size);
        input->bytes += size;
        input->size -= size;
    }
    return size;
}

json_t *json_parse(const char *bytes, size_t size, GError **error)
{
    json_error_t problem;
    budget_bytes = JSON_BUDGET_BYTES;
    /* Anyone can put \u0000 in a comment; that must not make its whole thread unreadable. */
    json_t *value =
        json_load_callback(read_within_budget, &(Input){ bytes, size }, JSON_ALLOW_NUL, &problem);
    bool over_budget = budget_bytes < 0;
    budget_bytes = INT64_MAX;

    if (over_budget) {
        json_decref(value);
        error_set(error, ERROR_TOO_LARGE, "the JSON needs more than %d MiB of memory",
                  JSON_BUDGET_BYTES >> 20);
        return NULL;
    }
    if (!value)
        error_set(error, ERROR_INVALID, "not valid JSON: %s, at byte %d", problem.text,
                  problem.position);
    return value;
}

const char *json_print(Pool *pool, const json_t *value)
{
    return pool_own(pool, json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY), free);
}

json_t *json_at(const json_t *object, const char *path)
{
    for (;;) {
        size_t length = strcspn(path, ".");
        json_t *value = json_object_getn(object, path, length);
        if (!value || !path[length])
            return json_is_null(value) ? NULL : value;
        object = value;
        path += length + 1;
    }
}

const char *json_text(const json_t *object, const char *path)
{
    const char *text = json_string_value(json_at(object, path));
    return text ? text : "";
}

const char *json_copy_text(Pool *pool, const json_t *object, const char *path)
{
    return pool_strdup(pool, json_text(object, path));
}

int64_t json_int(const json_t *object, const char *path)
{
    return json_integer_value(json_at(object, path));
}

bool json_flag(const json_t *object, const char *path)
{
    const json_t *value = json_at(object, path);
    return json_is_true(value);
}

static json_t *string_of(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_from_strings(const List *strings)
{
    json_t *array = json_array();
    LIST_EACH (const char, string, strings)
        json_array_append_new(array, string_of(string));
    return array;
}

json_t *json_from_pairs(const List *pairs)
{
    json_t *object = json_object();
    LIST_EACH (const Pair, pair, pairs)
        json_object_set_new(object, pair->name, string_of(pair->value));
    return object;
}

List *json_to_strings(Pool *pool, const json_t *array)
{
    List *strings = pool_list(pool);
    size_t index;
    const json_t *item;
    json_array_foreach (array, index, item)
        if (json_is_string(item))
            list_add(strings, pool_strdup(pool, json_string_value(item)));
    return strings;
}

List *json_to_pairs(Pool *pool, json_t *object)
{
    List *pairs = pool_list(pool);
    const char *name;
    const json_t *value;
    json_object_foreach (object, name, value)
        if (json_is_string(value))
            pairs_set(pool, pairs, pool_strdup(pool, name),
                      pool_strdup(pool, json_string_value(value)));
    return pairs;
}
