/* The process remembers each secret that it has been given, so that no text leaves with one. */
#pragma once

/* Thread-safe. Keeps a copy. */
void secret_remember(const char *secret);

/* The same for the two as HTTP's Basic authentication encodes them. */
void secret_remember_basic(const char *user, const char *password);

/* For a secret that no longer opens anything, so that short-lived ones do not pile up. Takes NULL.
 */
void secret_forget(const char *secret);

/* A copy of `text`, which the caller frees, with "***" for each remembered secret. */
char *secret_redact(const char *text);
