/* The lock on `state_dir`. The kernel lets go of it when the process ends, however it ends. Unlike
 * one from flock, it can be asked about without being taken. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "bot/store/internal.h"

int lock_take(const char *state_dir, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, "lock", NULL);
    int fd = g_mkdir_with_parents(state_dir, 0700) == 0
                 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                 : -1;
    if (fd < 0) {
        error_set(error, ERROR_LOCAL, "cannot write to state_dir %s: %s", state_dir,
                  g_strerror(errno));
        return -1;
    }
    if (fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) == 0)
        return fd;
    if (errno == EAGAIN || errno == EACCES)
        error_set(error, ERROR_LOCAL, "another autotester is already serving from state_dir %s",
                  state_dir);
    else
        error_set(error, ERROR_LOCAL, "cannot lock state_dir %s: %s", state_dir, g_strerror(errno));
    close(fd);
    return -1;
}

bool store_is_locked(const char *state_dir)
{
    g_autofree char *path = g_build_filename(state_dir, "lock", NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct flock lock = { .l_type = F_RDLCK };
    bool is_held = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return is_held;
}
