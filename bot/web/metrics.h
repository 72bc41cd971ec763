/* GET /metrics. Private to bot/web. */
#pragma once

#include "bot/web/site.h"

/* In Prometheus's text format, version 0.0.4. */
const char *metrics_render(Pool *pool, const Site *site, const Config *config, GError **error);
