/* The `repos` and `defaults` sections. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

ReadValue read_defaults; /* Stores nothing in its target: the reader keeps them. */
ReadValue read_repos;    /* List of RepoConfig */

/* Once the whole file is read: what depends on other sections, and the digest. */
void repo_finish(Reader *reader, const Config *config, RepoConfig *repo);
