/* What the fuzz targets share. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/http.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/sha.h"

/* The seeds and dictionaries hold it too. */
#define SECRET "hunter2hunter2"

/* Aborts, since libFuzzer keeps the input only then. */
#define REQUIRE(property) g_assert(property)

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Valid UTF-8 with no control code and no remembered secret. */
void require_fit_line(const char *line, long most_chars);
void require_text(const char *text);
void require_sha(const Sha *sha);

/* Exactly one of the two, and an error has words. */
void require_result_or_error(bool has_result, const GError *error);

/* Reads "name:value" lines, an empty line and a body. The status is the header `status`, or 200. */
HttpResponse message_of(Pool *pool, const uint8_t *data, size_t size);
