/* The file says where a secret is kept, and never holds one. */
#pragma once

#include "config/reader.h"

ReadValue read_secret; /* Secret */
