/* The top-level `defaults`, laid under each repository's section. */
#pragma once

#include "config/reader.h"

/* Whether `copies` of the defaults keep to the limits of a file. Reports if not. */
bool defaults_fit(Reader *reader, const Node *defaults, guint copies);

/* Maps merge, and anything else in `own` replaces its default. Each value keeps the position at
 * which it was typed. */
const Node *defaults_apply(Pool *pool, const Node *defaults, const Node *own);
