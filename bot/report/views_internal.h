/* Shared by the files behind views.h. */
#pragma once

#include "bot/report/internal.h"
#include "bot/report/views.h"

/* One line with no secret and no invisible character. JSON's null for NULL and "". */
json_t *view_text(const char *text);
/* JSON's null for 0. */
json_t *view_number(int64_t number);

/* An unfinished build, as if it had ended just now. */
Build view_build_until_now(const View *view, const Build *build);

/* Why the server cannot be used, or NULL. */
const char *view_server_problem(const View *view, const char *server);

/* The subject's path in the API. */
json_t *view_subject(const View *view, int subject, const char *branch);

/* An enum's name from its table. A value that has no row there is "unknown". */
#define NAME_IN(names, value)                                                                      \
    ((size_t)(value) < G_N_ELEMENTS(names) && (names)[value] ? (names)[value] : "unknown")

/* An object from { "key", new reference } pairs. */
typedef struct {
    const char *key;
    json_t *value;
} Member;

json_t *view_object(const Member *members);
#define OBJECT(...) view_object((const Member[]){ __VA_ARGS__, { NULL, NULL } })
