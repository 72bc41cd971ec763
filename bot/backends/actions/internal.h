/* Shared by the files of the back end for GitHub Actions. A Build's handle has `run`, which is
 * GitHub's id, and `attempt`: the one that it follows, or has asked for. */
#pragma once

#include "bot/backends/backend.h"
#include "github/actions.h"

typedef struct {
    const Config *config;
    GithubClient *github;
} Actions;

static inline GithubClient *actions_github(const Visit *visit)
{
    return ((const Actions *)visit->server)->github;
}

static inline GithubClient *diagnosis_github(const Diagnosis *diagnosis)
{
    return ((const Actions *)diagnosis->server)->github;
}

/* actions.c */

/* Sets `seen`, and makes the run's present attempt the build's. */
void actions_see_run(const Visit *visit, Tracked *tracked, const GithubRun *run);

/* dispatch.c: for builds with a branch of their own. */

void dispatch_prepare(Visit *visit, Tracked *tracked);
void dispatch_start(Visit *visit, Tracked *tracked);
void dispatch_observe(Visit *visit, Tracked *tracked);

/* logs.c */

bool actions_read_logs(const Diagnosis *diagnosis, GError **error);

/* diagnose.c */

/* Of runs and of their jobs. */
extern const ResultWord actions_conclusions[];
extern const DiagnosisReader actions_readers[];
