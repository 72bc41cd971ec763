#include "bot/git/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bot/git/protocol.h"

static bool clear_at(int parent, const char *name, const char *const *kept, GError **error);

static bool remove_at(int parent, const char *name, GError **error)
{
    git_report_progress();
    if (unlinkat(parent, name, 0) == 0)
        return true;
    if (errno == EISDIR) {
        if (fchmodat(parent, name, S_IRWXU, 0) != 0 && errno != EPERM)
            return error_set(error, ERROR_LOCAL, "cannot remove %s: %s", name, g_strerror(errno));
        if (!clear_at(parent, name, NULL, error))
            return false;
        if (unlinkat(parent, name, AT_REMOVEDIR) == 0)
            return true;
    }
    return error_set(error, ERROR_LOCAL, "cannot remove %s: %s", name, g_strerror(errno));
}

static bool clear_at(int parent, const char *name, const char *const *kept, GError **error)
{
    int no_link = parent == AT_FDCWD ? 0 : O_NOFOLLOW;
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | no_link);
    DIR *directory = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!directory)
        return error_set(error, ERROR_LOCAL, "cannot read %s: %s", name, g_strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(directory));) {
        bool stays = g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, "..") ||
                     (kept && g_strv_contains(kept, entry->d_name));
        ok = stays || remove_at(descriptor, entry->d_name, error);
    }
    closedir(directory);
    return ok;
}

bool git_directory_clear(const char *path, const char *const *kept, GError **error)
{
    return clear_at(AT_FDCWD, path, kept, error);
}
