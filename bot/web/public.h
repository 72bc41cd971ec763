/* The listener that may face the internet: POST /webhook, GET /healthz and GET /readyz. */
#pragma once

#include "bot/web/site.h"

typedef struct PublicWeb PublicWeb;

/* Borrows the site. */
PublicWeb *public_web_start(Site *site, GError **error);
void public_web_stop(PublicWeb *web);
