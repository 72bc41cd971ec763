/* Gives repositories the labels that they lack, on a thread of its own so that nothing waits. */
#pragma once

#include "bot/engine/internal.h"

typedef struct Labeler Labeler;

Labeler *labeler_start(Engine *engine);

/* Once for each repository. `full_name` is its present name. */
void labeler_add(Labeler *labeler, const RepoConfig *config, const char *full_name);

/* Frees it. The engine must be stopping. */
void labeler_stop(Labeler *labeler);
