/* The listener that may face the internet: POST /webhook, GET /healthz and GET /readyz. */
#pragma once

#include "base/health.h"
#include "bot/store/store.h"

typedef struct PublicWeb PublicWeb;

/* Borrows all three. */
PublicWeb *public_web_start(const Config *config, Store *store, Health *health, GError **error);
void public_web_stop(PublicWeb *web);
