#include "base/clock.h"

#include <glib.h>

int64_t clock_now_ms(void)
{
    return g_get_real_time() / 1000;
}

int64_t clock_monotonic_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

int64_t clock_parse_s(const char *text)
{
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    return time ? g_date_time_to_unix(time) : 0;
}

char *clock_format_s(int64_t epoch_s)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(epoch_s);
    return time ? g_date_time_format_iso8601(time) : g_strdup("");
}

int64_t clock_backoff_ms(int64_t failures, int64_t poll_ms)
{
    int64_t doubled_ms = SECOND_MS << CLAMP(failures - 1, 0, 30);
    return MIN(doubled_ms, MAX(poll_ms, 10 * SECOND_MS));
}
