/* The order among a repository's jobs. */
#pragma once

#include "config/reader.h"

/* Rewrites the `needs` of each JobConfig to the exact names of jobs, each once, and reports those
 * that could never be met. */
void needs_settle(Reader *reader, const List *jobs);
