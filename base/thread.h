#pragma once

#include <pthread.h>

/* Starts a named thread, which the caller joins. Aborts if the system has none left. */
pthread_t thread_start(const char *name, void *(*main)(void *), void *argument);
