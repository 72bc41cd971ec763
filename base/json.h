/* JSON from outside: parsed within a memory budget, and read without trusting its shape. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/pool.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

enum {
    JSON_BUDGET_BYTES = 96 * 1024 * 1024
};

/* A new reference, or NULL with ERROR_INVALID, or ERROR_TOO_LARGE past JSON_BUDGET_BYTES. */
json_t *json_parse(const char *bytes, size_t size, GError **error);

/* Compact text. */
const char *json_print(Pool *pool, const json_t *value);

/* Each takes a dotted path such as "head.repo.id". Whatever is missing, null or of another type
 * gives NULL, "", 0 or false. Results are borrowed from `object`, but for `json_copy_text`. */
json_t *json_at(const json_t *object, const char *path);
const char *json_text(const json_t *object, const char *path);
const char *json_copy_text(Pool *pool, const json_t *object, const char *path);
int64_t json_int(const json_t *object, const char *path);
bool json_flag(const json_t *object, const char *path);

/* Between a list of strings and an array, and between a list of Pair and an object. */
json_t *json_from_strings(const List *strings);
json_t *json_from_pairs(const List *pairs);
List *json_to_strings(Pool *pool, const json_t *array);
List *json_to_pairs(Pool *pool, json_t *object);
