/* What every HTTP listener needs. Private to bot/web. */
#pragma once

#include <microhttpd.h>

#include "config/config.h"

typedef struct Listener Listener;

typedef struct {
    MHD_AccessHandlerCallback on_request;
    MHD_RequestCompletedCallback on_completed; /* May be NULL. */
    void *context;
} ListenerHandlers;

/* Serves on one thread of its own, and logs "WHAT on URL". */
Listener *listener_start(const Address *address, const char *what, ListenerHandlers handlers,
                         GError **error);

void listener_stop(Listener *listener);

/* Answers with a line of plain text. */
enum MHD_Result listener_say(struct MHD_Connection *connection, unsigned status, const char *text);

/* NULL if absent. */
const char *listener_header(struct MHD_Connection *connection, const char *name);
