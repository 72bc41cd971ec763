/* Patterns for branches and paths, matched by libgit2's .gitignore rules. */
#pragma once

#include "config/reader.h"

ReadValue read_branch_patterns; /* List of strings, for config_covers_branch */
ReadValue read_path_patterns;   /* List of strings, for config_covers_path */
