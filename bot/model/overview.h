/* Counts of what the store holds, for people to look at. */
#pragma once

#include "bot/model/run.h"

enum {
    JOB_STATES = JOB_BLOCKED + 1
};

typedef struct {
    const Run *run; /* Without its jobs. */
    int jobs[JOB_STATES];
} RunTally;

/* A server's unfinished builds. */
typedef struct {
    const char *server;
    int waiting; /* Not yet handed to it. */
    int queued;
    int running;
} ServerTally;

/* One of a queue's runs that has a result for the job that is being searched, or awaits one. */
typedef struct {
    int run;
    JobState state;
} SearchStep;

/* What the store knows of the bot's troubles. */
typedef struct {
    List *reports; /* HealthReport, of the replicas that are alive. */
    List *pauses;  /* Control */
    List *held_up; /* Build: those whose job is disabled, or that get no agent. */
} Troubles;
