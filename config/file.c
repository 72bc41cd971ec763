#include "config/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

char *config_file_read(Pool *pool, const char *path, size_t max_bytes, size_t *size, GError **error)
{
    char *bytes = pool_take(pool, g_malloc0(max_bytes + 1));
    g_autoptr(FILE) file = fopen(path, "re");
    *size = file ? fread(bytes, 1, max_bytes + 1, file) : 0;
    if (!file || ferror(file))
        error_set(error, ERROR_INVALID, "%s", g_strerror(errno));
    else if (*size > max_bytes)
        error_set(error, ERROR_INVALID, "it is larger than %zu KiB", max_bytes / 1024);
    else
        return bytes;
    return NULL;
}

const char *config_skip_bom(const char *text)
{
    static const char BOM[] = "\xEF\xBB\xBF";
    return g_str_has_prefix(text, BOM) ? text + strlen(BOM) : text;
}
