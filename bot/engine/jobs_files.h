/* The versions of repositories' jobs files, each read once. Thread-safe. Every RepoConfig that it
 * hands out lasts as long as the caller's pool. */
#pragma once

#include "bot/engine/internal.h"
#include "bot/git/git.h"

JobsFiles *jobs_files_new(Engine *engine);

/* For a repository with `jobs_file`: chooses the version for a tip that is in the mirror, and
 * stores its text. Fails if git or the store does. */
bool jobs_files_choose(Engine *engine, Pool *pool, const GitMirror *mirror, const Repo *repo,
                       const Sha *tip, FileChoice *choice, GError **error);

/* What is wrong with this copy, one problem a line; or NULL. */
const char *jobs_files_check(Engine *engine, Pool *pool, const RepoConfig *repo,
                             const GitFile *file);

/* Fills in `snapshot->jobs_files`. Fails if the store does. */
bool jobs_files_load(Engine *engine, Pool *pool, const RepoConfig *repo, Snapshot *snapshot,
                     GError **error);
