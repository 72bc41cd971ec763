/* GET /api/v1/. Private to bot/web. */
#pragma once

#include "bot/web/site.h"

#define API_PREFIX "/api/v1/"

/* The JSON for the path after API_PREFIX and a query, which is a list of Pair. NULL with
 * ERROR_NOT_FOUND, ERROR_INVALID or ERROR_LOCAL. */
const char *api_answer(Pool *pool, const Site *site, const Config *config, const char *path,
                       const List *query, GError **error);
