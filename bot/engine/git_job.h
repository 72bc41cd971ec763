/* One piece of a mirror's work: a push, builds' own branches, a stack, or a batch of merges. */
#pragma once

#include "bot/engine/internal.h"

#define GIT_JOB_NO_ROOM "the bot's disk is too full for this repository; an admin must act"

typedef struct {
    Engine *engine;
    Pool *pool;
    int64_t repo;
    const char *repo_name;
    const char *role;
    List *tasks;   /* GitTask. One of these three */
    PushTask push; /* is filled in. */
    bool is_of_build_branches;
    bool is_held; /* It fails for want of room, without trying. */
    bool ran_out_of_room;
    pthread_t thread;
    atomic_bool done;
} GitJob;

/* Of the mirrors. */
const char *git_job_folder(Pool *pool, const Engine *engine);

/* The main function of a GitJob's thread. */
void *git_job_main(void *context);
