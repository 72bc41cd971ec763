/* The `repos` and `defaults` sections. */
#pragma once

#include "config/axes.h"
#include "config/config.h"

#define JOBS_ARE_MISSING "`jobs` is missing; add it, as in `jobs: [my-jenkins-job]`"

/* A repository, with what only loading needs. That is in the reader's scratch. */
typedef struct {
    RepoConfig repo; /* First, so that a pointer to one is a pointer to the other. */
    AxisRules axis_rules;
    const List *families; /* Family */
} RepoSection;

ReadValue read_defaults;  /* Stores nothing in its target: the reader keeps them. */
ReadValue read_repos;     /* List of RepoConfig */
ReadValue read_jobs_file; /* jobs_file.c: the key of that name, into a RepoConfig */

/* Once the whole file is read: what depends on other sections, and the digest. */
void repo_finish(Reader *reader, const Config *config, RepoConfig *repo);
