#include "base/thread.h"

#include <glib.h>

pthread_t thread_start(const char *name, void *(*main)(void *), void *argument)
{
    pthread_t thread;
    int problem = pthread_create(&thread, NULL, main, argument);
    if (problem)
        g_error("cannot start a thread: %s", g_strerror(problem));
    pthread_setname_np(thread, name);
    return thread;
}
