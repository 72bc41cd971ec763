#include "base/log.h"

#include <stdio.h>

#include "base/text.h"

enum {
    LONGEST_MESSAGE = 2000
};

void log_line(const char *level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = text_line(message, LONGEST_MESSAGE);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%FT%T");
    fprintf(stderr, "%s.%03dZ %s %s\n", stamp, g_date_time_get_microsecond(now) / 1000, level,
            line);
}
