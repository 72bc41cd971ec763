/* The kinds of work that a child does. Each returns its answer, or NULL with `error` set. */
#pragma once

#include "base/json.h"

json_t *git_child_pull(Pool *pool, const json_t *json, GError **error);
json_t *git_child_checkout(Pool *pool, const json_t *json, GError **error);
json_t *git_child_push(Pool *pool, const json_t *json, GError **error);
