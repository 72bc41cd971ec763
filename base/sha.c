#include "base/sha.h"

#include <glib.h>

bool sha_parse(const char *text, Sha *sha)
{
    *sha = (Sha){ 0 };
    if (!text || strspn(text, "0123456789abcdefABCDEF") != SHA_DIGITS || text[SHA_DIGITS])
        return false;
    for (int i = 0; i < SHA_DIGITS; i++)
        sha->hex[i] = g_ascii_tolower(text[i]);
    return true;
}
