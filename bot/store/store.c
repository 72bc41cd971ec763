#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "bot/store/internal.h"

/* The kernel lets go of the lock when the process ends, however it ends. Unlike one from
 * flock, it can be asked about without being taken. */
static int lock_directory(const char *state_dir, GError **error)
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

Store *store_open(const char *state_dir, GError **error)
{
    int lock_fd = lock_directory(state_dir, error);
    if (lock_fd < 0)
        return NULL;

    g_autoptr(Store) store = g_new0(Store, 1);
    store->lock_fd = lock_fd;
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        bell_init(&store->bells[topic]);

    g_autofree char *path = g_build_filename(state_dir, "autotester.db", NULL);
    store->db = file_open(path, error);
    return store->db ? g_steal_pointer(&store) : NULL;
}

Store *store_open_read_only(const char *state_dir, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, "autotester.db", NULL);
    if (access(path, R_OK) != 0) {
        error_set(error, ERROR_LOCAL, "cannot read %s: %s; %s", path, g_strerror(errno),
                  errno == EACCES ? "run this as the bot's user"
                                  : "`autotester serve` makes it on its first start");
        return NULL;
    }
    g_autoptr(Store) store = g_new0(Store, 1);
    store->lock_fd = -1;
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        bell_init(&store->bells[topic]);
    store->db = db_open_read_only(path, error);
    return store->db && schema_check(store->db, error) ? g_steal_pointer(&store) : NULL;
}

bool store_is_served(const char *state_dir)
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

void store_close(Store *store)
{
    if (store->db)
        db_close(store->db);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        bell_clear(&store->bells[topic]);
    if (store->lock_fd >= 0)
        close(store->lock_fd);
    g_free(store);
}

Bell *store_bell(Store *store, Topic topic)
{
    return &store->bells[topic];
}

bool store_end(Store *store, unsigned topics, GError **error)
{
    if (!db_end(store->db, error))
        return false;
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        if (topics & RING(topic))
            bell_ring(&store->bells[topic]);
    return true;
}
