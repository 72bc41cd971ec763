/* Stores the wakes of webhook deliveries. All that arrive during one commit share the next, so a
 * slow disk limits the delay and not the rate. Private to bot/web. */
#pragma once

#include <microhttpd.h>

#include "bot/store/store.h"

typedef struct Intake Intake;

typedef struct {
    struct MHD_Connection *connection;
    Wake wake;
    bool stored;
} Pending;

Intake *intake_start(Store *store);

/* Suspends the connection, and resumes it once `stored` is known. False if the intake is closed. */
bool intake_add(Intake *intake, Pending *pending);

/* Resumes every connection, as it must be before its listener stops. */
void intake_close(Intake *intake);
void intake_free(Intake *intake);
