/* GitHub Actions: a workflow's runs and what is in them. The rules of github.h hold here too. */
#pragma once

#include "github/github.h"

typedef enum {
    GITHUB_RUN_QUEUED, /* Also any status that we do not know. */
    GITHUB_RUN_IN_PROGRESS,
    GITHUB_RUN_COMPLETED,
} GithubRunStatus;

/* A run as of its newest attempt. */
typedef struct {
    int64_t id;
    int64_t number;
    int attempt; /* From 1. */
    const char *path;
    const char *event;
    const char *branch;
    Sha head;
    GithubRunStatus status;
    const char *conclusion;
    int64_t created_at_s; /* Of the first attempt. */
    int64_t started_at_s;
    int64_t updated_at_s;
} GithubRun;

/* Sets `run` to the newest that a push of `head` to `branch` started, or to NULL. `workflow` is the
 * name of a file in .github/workflows. */
bool github_run_find(GithubClient *github, Pool *pool, const char *repo, const char *workflow,
                     const char *branch, const Sha *head, const GithubRun **run, GError **error);

/* Sets `run` to the first that a dispatch on `branch` started, or to NULL. */
bool github_run_find_dispatched(GithubClient *github, Pool *pool, const char *repo,
                                const char *workflow, const char *branch, const GithubRun **run,
                                GError **error);

typedef struct {
    const char *workflow;
    const char *branch;
    const List *inputs; /* Pair */

    /* What GitHub has answered. */
    int64_t run;            /* 0 from a server that does not tell. */
    bool is_branch_unknown; /* That is why it refused. */
} GithubDispatch;

/* ERROR_NOT_FOUND if the default branch has no such workflow. ERROR_REFUSED if it is disabled, has
 * no such trigger, or does not take these inputs. */
bool github_workflow_dispatch(GithubClient *github, const char *repo, GithubDispatch *dispatch,
                              GError **error);

const GithubRun *github_run(GithubClient *github, Pool *pool, const char *repo, int64_t run,
                            GError **error);

/* Asks for another attempt. ERROR_UNAVAILABLE if one is under way. */
bool github_run_repeat(GithubClient *github, const char *repo, int64_t run, bool only_failed,
                       GError **error);

/* ERROR_REFUSED if it has ended, or is too new to be cancelled. */
bool github_run_cancel(GithubClient *github, const char *repo, int64_t run, bool by_force,
                       GError **error);

typedef struct {
    int64_t id;
    int64_t check_run; /* 0 if unknown. */
    const char *name;
    const char *conclusion; /* "" until it has ended. */
    int64_t started_at_s;
    int64_t completed_at_s;
} GithubJob;

/* GithubJob of the newest attempt, which include the passes that it kept. */
List *github_run_jobs(GithubClient *github, Pool *pool, const char *repo, int64_t run,
                      GError **error);

typedef struct {
    int64_t id;
    const char *name;
} GithubArtifact;

/* GithubArtifact that have not expired. */
List *github_run_artifacts(GithubClient *github, Pool *pool, const char *repo, int64_t run,
                           GError **error);

/* The messages that a job printed with ::notice::. */
List *github_job_notices(GithubClient *github, Pool *pool, const char *repo, const GithubJob *job,
                         GError **error);

/* The messages of its errors, which include GitHub's own, such as that the runner was lost. */
List *github_job_errors(GithubClient *github, Pool *pool, const char *repo, const GithubJob *job,
                        GError **error);

/* Gives an ended job's log to `sink`, as an HttpRequest does. */
bool github_job_log_read(GithubClient *github, const char *repo, const GithubJob *job,
                         bool (*sink)(const char *bytes, size_t size, void *context), void *context,
                         GError **error);
