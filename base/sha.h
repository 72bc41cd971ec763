/* A full commit id. It is either 40 lower-case hex digits or unset (""), so it is safe anywhere. */
#pragma once

#include <stdbool.h>
#include <string.h>

enum {
    SHA_DIGITS = 40
};

typedef struct {
    char hex[SHA_DIGITS + 1];
} Sha;

/* Takes exactly 40 hex digits in either case. Otherwise, and for NULL, unsets `sha`. */
bool sha_parse(const char *text, Sha *sha);

static inline bool sha_is_set(const Sha *sha)
{
    return sha->hex[0] != '\0';
}

static inline bool sha_equal(const Sha *a, const Sha *b)
{
    return strcmp(a->hex, b->hex) == 0;
}
