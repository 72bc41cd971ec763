/* Reading a small file, which may be a pipe or have no end. */
#pragma once

#include "base/pool.h"

/* The bytes and a final NUL, or NULL with an error that gives only the cause. */
char *config_file_read(Pool *pool, const char *path, size_t max_bytes, size_t *size,
                       GError **error);

/* `text` past its UTF-8 byte order mark, if it has one. */
const char *config_skip_bom(const char *text);
