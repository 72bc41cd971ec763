/* What a repository calls its labels and status contexts. */
#pragma once

#include "config/config.h"
#include "config/values.h"

extern const NameRule LABEL_NAME;
extern const NameRule CONTEXT_NAME;
extern const NameRule RUNNER_NAME;
extern const NameRule AXIS_NAME;

ReadValue read_labels;   /* RepoConfig */
ReadValue read_contexts; /* RepoConfig */

/* Reports two labels, or two statuses, of one name. */
void names_check(Reader *reader, RepoConfig *repo);
