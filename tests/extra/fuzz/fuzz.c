#include "tests/extra/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count G_GNUC_UNUSED, char ***arguments G_GNUC_UNUSED)
{
    json_object_seed(1);
    secret_remember(SECRET);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return 0;
}

void require_text(const char *text)
{
    REQUIRE(text && g_utf8_validate(text, -1, NULL));
}

void require_fit_line(const char *line, long most_chars)
{
    require_text(line);
    REQUIRE(g_utf8_strlen(line, -1) <= most_chars);
    REQUIRE(!strstr(line, SECRET));
    for (const char *at = line; *at; at = g_utf8_next_char(at))
        REQUIRE(!g_unichar_iscntrl(g_utf8_get_char(at)));
}

void require_sha(const Sha *sha)
{
    REQUIRE(!sha_is_set(sha) || strspn(sha->hex, "0123456789abcdef") == SHA_DIGITS);
}

void require_result_or_error(bool has_result, const GError *error)
{
    REQUIRE(has_result == !error);
    REQUIRE(!error || (error->domain == AT_ERROR && *error->message));
}

HttpResponse message_of(Pool *pool, const uint8_t *data, size_t size)
{
    char *text = pool_take(pool, g_string_free(g_string_new_len((char *)data, size), FALSE));
    const char *end = text + size;
    List *headers = pool_list(pool);
    for (char *line_end; (line_end = strchr(text, '\n'));) {
        const char *name = text;
        *line_end = '\0';
        text = line_end + 1;
        char *colon = strchr(name, ':');
        if (!colon)
            break;
        *colon = '\0';
        pairs_set(pool, headers, name, colon + 1);
    }
    int64_t status = g_ascii_strtoll(pairs_get(headers, "status") ?: "200", NULL, 10);
    return (HttpResponse){ (int)CLAMP(status, 100, 999), text, end - text, headers };
}
