/* Making outside text fit to pass on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* One line of valid UTF-8 of at most `max_chars` characters, which the caller frees. Secrets are
 * blanked, control and invisible formatting characters become spaces, and a cut ends in "…". */
char *text_line(const char *text, size_t max_chars);

static inline bool text_is_set(const char *text)
{
    return text && *text;
}

/* NULL reads as "". */
static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}
