#pragma once

#include "base/error.h"

/* Removes all that is in a directory but the entries named in `kept`, which ends in NULL. Follows
 * no link inside it, and gets through directories that a build made read-only. */
bool git_directory_clear(const char *path, const char *const *kept, GError **error);
