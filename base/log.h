/* One line per event on standard error: time, level, then the message, free of secrets and of
 * line breaks. A message about a pull request starts "owner/name#number: ". */
#pragma once

#include <glib.h>

#define log_info(...) log_line("info", __VA_ARGS__)
#define log_warning(...) log_line("warning", __VA_ARGS__)
#define log_error(...) log_line("error", __VA_ARGS__)

void log_line(const char *level, const char *format, ...) G_GNUC_PRINTF(2, 3);
