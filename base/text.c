#include "base/text.h"

#include <glib.h>

#include "base/secret.h"

static bool is_invisible(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_line(const char *text, size_t max_chars)
{
    g_autofree char *redacted = secret_redact(text); /* Before a cut can halve a secret. */
    g_autofree char *valid = g_utf8_make_valid(redacted, -1);
    GString *line = g_string_new(NULL);
    size_t count = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (++count == max_chars && *g_utf8_next_char(at)) {
            g_string_append(line, "…");
            break;
        }
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, is_invisible(character) ? ' ' : character);
    }
    return g_string_free(line, FALSE);
}
