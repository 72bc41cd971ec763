/* The parts of a repository that a change can select. */
#pragma once

#include "config/reader.h"

ReadValue read_projects; /* List of ProjectConfig, with exact names in `depends_on` */
