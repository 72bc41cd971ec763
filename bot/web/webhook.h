/* POST /webhook. Private to bot/web. */
#pragma once

#include "bot/web/intake.h"

/* Used only by the listener's thread. */
typedef struct {
    const char *secret;
    Intake *intake;
    size_t buffered_bytes;
    int64_t complained_ms;
} Webhook;

typedef struct Delivery Delivery;

/* Called once for the headers, with `*delivery` NULL, then for each piece of the body. */
enum MHD_Result webhook_receive(Webhook *webhook, struct MHD_Connection *connection,
                                const char *piece, size_t *size, Delivery **delivery);

void webhook_forget(Webhook *webhook, Delivery *delivery);
