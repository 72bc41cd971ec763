/* The read-only listener: the pages, /api/v1/ and /metrics. */
#pragma once

#include "bot/web/site.h"

typedef struct Dashboard Dashboard;

/* Borrows the site. Without `dashboard.listen` it listens nowhere, and still succeeds. */
Dashboard *dashboard_start(Site *site, GError **error);

/* Takes NULL. */
void dashboard_stop(Dashboard *dashboard);
