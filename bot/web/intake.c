#include "bot/web/intake.h"

#include "base/log.h"
#include "base/thread.h"

struct Intake {
    Store *store;
    pthread_t thread;
    Bell bell;
    pthread_mutex_t lock;
    List *waiting; /* Pending */
    bool closed;
};

static void commit(Intake *intake, const List *batch)
{
    g_autoptr(GPtrArray) wakes = g_ptr_array_new();
    LIST_EACH (const Pending, pending, batch)
        list_add(wakes, &pending->wake);
    g_autoptr(GError) error = NULL;
    bool stored = store_wake(intake->store, wakes, &error);
    if (!stored)
        log_error("webhook: could not store %u deliveries: %s", wakes->len, error->message);
    LIST_EACH (Pending, pending, batch) {
        pending->stored = stored;
        MHD_resume_connection(pending->connection);
    }
}

static void *intake_main(void *context)
{
    Intake *intake = context;
    for (;;) {
        uint64_t seen = bell_count(&intake->bell);
        pthread_mutex_lock(&intake->lock);
        g_autoptr(GPtrArray) batch = intake->waiting;
        intake->waiting = g_ptr_array_new();
        bool closed = intake->closed;
        pthread_mutex_unlock(&intake->lock);

        commit(intake, batch);
        if (closed)
            return NULL;
        bell_wait(&intake->bell, seen, 0);
    }
}

Intake *intake_start(Store *store)
{
    Intake *intake = g_new0(Intake, 1);
    intake->store = store;
    intake->waiting = g_ptr_array_new();
    bell_init(&intake->bell);
    pthread_mutex_init(&intake->lock, NULL);
    intake->thread = thread_start("intake", intake_main, intake);
    return intake;
}

bool intake_add(Intake *intake, Pending *pending)
{
    pthread_mutex_lock(&intake->lock);
    bool is_open = !intake->closed;
    if (is_open) {
        MHD_suspend_connection(pending->connection);
        list_add(intake->waiting, pending);
    }
    pthread_mutex_unlock(&intake->lock);
    bell_ring(&intake->bell);
    return is_open;
}

void intake_close(Intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    intake->closed = true;
    pthread_mutex_unlock(&intake->lock);
    bell_ring(&intake->bell);
    pthread_join(intake->thread, NULL);
}

void intake_free(Intake *intake)
{
    g_ptr_array_unref(intake->waiting);
    pthread_mutex_destroy(&intake->lock);
    bell_clear(&intake->bell);
    g_free(intake);
}
