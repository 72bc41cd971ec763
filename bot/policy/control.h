/* What an admin's selector selects, and what a pause, a cancel and a retest mean for it. */
#pragma once

#include "base/text.h"
#include "bot/model/snapshot.h"

/* A job or a build, by what a selector can name. */
typedef struct {
    int64_t repo;
    int subject;
    const char *server;
    const char *runner;
    const char *name;
    const char *family;
} Selectable;

/* Of a Job or a Build. */
#define SELECTABLE(work)                                                                           \
    ((Selectable){ (work)->repo, (work)->subject, (work)->server, (work)->runner, (work)->name,    \
                   (work)->family })

bool selector_selects_subject(const Selector *selector, int64_t repo, int subject);
/* JobConfig: those that it selects, whatever its pull request. */
List *selector_configured_jobs(Pool *pool, const Selector *selector, const Config *config);
/* Whether it surely selects no job. It may select those of a jobs file. */
bool selector_is_idle(Pool *pool, const Selector *selector, const Config *config);
bool selector_equal(const Selector *a, const Selector *b);

static inline bool selector_names_jobs(const Selector *selector)
{
    return text_is_set(selector->server) || text_is_set(selector->runner) ||
           text_is_set(selector->job);
}

/* The oldest of `pauses` that keeps this from starting, or NULL. */
const Control *pause_of_build(const List *pauses, Selectable work);

/* The same for any of the run's waiting jobs. Sets `job` to the first such job. */
const Control *pause_of_run(const List *pauses, const Run *run, const Job **job);

/* Whether the run has nothing under way, and waits for a pause to end or a job to be enabled. That
 * has no time limit, so whatever waits for the run's end must not wait for this. */
bool run_is_stalled(const Run *run, const List *pauses);

const Control *pause_of_merge(const List *pauses, int64_t repo, int number);

/* The same, but with a queue any pause of this pull request alone comes first: that keeps it out of
 * the batches, where it would be built and would hold up the others. */
const Control *pause_of_landing(const List *pauses, const Pull *pull, bool has_queue);

/* Job: those of the run that this cancel or retest is for. */
List *control_jobs(Pool *pool, const Control *control, const Run *run);

static inline bool control_is_for(const ControlTask *task, const Run *run)
{
    return run && sha_equal(&task->head, &run->head);
}

/* Cancels those of the named jobs that are not settled, for an admin. */
void control_cancel(Pool *pool, Run *run, const List *names, const char *reason);

/* A copy of the snapshot's run, with the job states that it will have once the bot has got to the
 * retests and cancels that are asked for. A new command goes by this. NULL if there is no run. */
Run *control_foresee(Pool *pool, const Snapshot *snapshot);
