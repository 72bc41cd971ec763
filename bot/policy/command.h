/* Finds the commands in a comment. */
#pragma once

#include "bot/policy/pull.h"

enum {
    MOST_COMMANDS_IN_A_COMMENT = 20
};

typedef struct {
    OrderKind kind;
    const char *argument; /* The rest of the line; may be "". */
} Command;

/* Command, for each whole line of plain text that is one: not in a quote, code, a list or HTML. */
List *commands_parse(Pool *pool, const char *markdown);
