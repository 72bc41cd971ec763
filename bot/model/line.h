/* A server's line: its unfinished builds, with as much of each as it takes to put them in order. */
#pragma once

#include "bot/model/control.h"
#include "bot/model/run.h"

/* How long a job takes when it passes. */
typedef struct {
    int64_t repo;
    const char *name;
    int64_t typical_ms;
    int64_t updated_ms;
} JobTime;

/* Why a waiting build is passed over, even when a slot is free. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_HOLD, /* Or it is no longer wanted. */
    OBSTACLE_PAUSE,
    OBSTACLE_DISABLED,
    OBSTACLE_PUSH,  /* A push starts it, and no slot. */
    OBSTACLE_DELAY, /* It is a retry that is not due yet. */
    OBSTACLE_STUCK, /* Builds like it are stuck, and there is no room for more of those. */
} Obstacle;

/* A line can have tens of thousands of these, so it is not a whole Build. */
typedef struct {
    int64_t repo;
    int subject;
    int run;
    int job;
    int attempt;
    const char *name;
    const char *family;
    const char *runner;
    const char *path;
    JobKind kind;
    Wish wish;
    BuildState state;
    Wait wait;
    bool is_stuck;
    bool failed_last;
    int64_t wanted_ms;
    int64_t working_since_ms; /* Its start, plus its waits for agents. */
    int64_t typical_ms;       /* 0: the job has never passed. */

    /* Of a waiting one. A schedule sets the first, and a forecast the rest. */
    Obstacle obstacle;
    int turn;          /* From 1, in the order of starting. */
    int64_t starts_ms; /* 0: unknown. */

    int64_t ends_ms; /* By a forecast. 0: unknown. */
} LineBuild;

/* What a run can expect of one server. A time of 0 is unknown. */
typedef struct {
    int64_t repo;
    int subject;
    int run;
    const char *server;
    int place;          /* Among the runs that wait there for their first slot; else 0. */
    const char *runner; /* Set if that waits for a runner, while the server has slots. */
    bool is_stuck;      /* One of its builds has OBSTACLE_STUCK. */
    int64_t starts_ms;  /* Only with a place. */
    int64_t ends_ms;
    int64_t made_ms;
} Forecast;

typedef struct {
    const char *server;
    List *builds;    /* LineBuild */
    List *runs;      /* Run: those of the builds, with only what their order goes by. */
    List *pauses;    /* Control */
    List *forecasts; /* Forecast: those that are stored. */
} Line;
