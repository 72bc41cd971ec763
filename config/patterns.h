/* Patterns for branches and paths, matched by libgit2's .gitignore rules. */
#pragma once

#include "config/reader.h"

/* Whether one .gitignore line, with no `!`, takes `path` or a folder above it. Thread-safe. */
bool pattern_takes_path(const char *pattern, const char *path);

ReadValue read_branch_patterns; /* List of strings, for config_covers_branch */
ReadValue read_path_patterns;   /* List of strings, for config_covers_path */
