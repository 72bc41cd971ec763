/* The rules for one build: what it is sent, what its result means, and how long it may take. */
#pragma once

#include "bot/policy/run.h"

#define BUILD_MARKER_PARAMETER "AUTOTESTER_BUILD_ID"

/* A parameter as the Jenkins job declares it. */
typedef struct {
    const char *name;
    bool is_boolean;
    const List *choices;       /* Empty: any value. */
    const char *default_value; /* NULL if unknown. */
    bool is_hidden;            /* Jenkins will not show its value on a build. */
} Declared;

/* Fills in `sent` and `defaults`, or concludes the build with an error and returns false. */
bool build_compose(Pool *pool, Build *build, const Job *job, const List *declared, int64_t now_ms);

/* Whether a queue item or build with these parameters was given what we sent. */
bool build_was_sent(const Build *build, const List *parameters);

/* The same, and nothing else differs from the defaults: so it is this very request. */
bool build_is_request(const Build *build, const List *parameters);

/* Gives the build its verdict, unless it has one. */
void build_conclude(Build *build, Verdict verdict, Cause cause, const char *detail, int64_t now_ms);

/* The same from Jenkins's result. `aborted_by` is "" unless a person stopped it. */
void build_conclude_by_result(Build *build, const char *result, const char *aborted_by,
                              int64_t now_ms);

/* The same for a Pipeline that was still waiting for an agent when last seen, if the wait is what
 * it ended in. It may instead have got one, and passed or failed, since. */
void build_conclude_if_starved(Build *build, const char *result, const char *aborted_by,
                               bool timed_out, int64_t now_ms);

/* The same if it has waited or run for too long. */
void build_conclude_if_overdue(Build *build, int64_t now_ms);

/* Whether the explainer has yet to read it. The store's BUILD_IS_UNEXPLAINED says the same. */
bool build_is_unexplained(const Build *build);

/* Whether an error with this cause is worth a retry. */
bool cause_may_pass(Cause cause);

/* The time between looks at a workflow run. One that has not changed costs no quota. */
int64_t workflow_poll_ms(const Config *config);

/* For a build that has started; and for one that has ended. */
int64_t build_waited_ms(const Build *build);
int64_t build_ran_ms(const Build *build);
