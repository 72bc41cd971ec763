/* Readers of single values, for the tables of config/reader.h. Each comment names the target. */
#pragma once

#include "config/reader.h"

/* What a name must look like. */
typedef struct {
    const char *regex; /* Matched against the whole name. */
    const char *advice;
} NameRule;

/* A list of these ends with a row of zeros. */
typedef struct {
    const char *name;
    int value;
} Choice;

ReadValue read_name;     /* const char *; `detail` is a NameRule */
ReadValue read_names;    /* List of strings; the same */
ReadValue read_path;     /* const char *, absolute */
ReadValue read_flag;     /* bool */
ReadValue read_number;   /* int, from `least` to `most` */
ReadValue read_duration; /* int64_t milliseconds, from `least` to `most` */
ReadValue read_choice;   /* an enum; `detail` is a list of Choice */
ReadValue read_url;      /* const char *, http(s), with no slash at the end */
ReadValue read_proxy;    /* the same */
ReadValue read_address;  /* Address */

ReadValue read_secret;   /* secrets.c: Secret */
ReadValue read_links;    /* links.c: List of Pair */
ReadValue read_projects; /* projects.c: List of ProjectConfig, with exact names in `depends_on` */

ReadValue read_log_patterns; /* log_patterns.c: List of GRegex */

/* patterns.c: List of compiled patterns, not of strings, for config_covers_branch and
 * config_covers_path. */
ReadValue read_branch_patterns;
ReadValue read_path_patterns;
ReadValue read_job_patterns;
/* By a Jenkins job's full name. An empty list takes none. */
bool patterns_take_job(const List *patterns, const char *job);

/* False if `text` is not one of the words for a switch. */
bool parse_flag(const char *text, bool *value);

/* Reports a name that breaks the rule. `what` says which name, such as "a server's name". */
bool check_name(Reader *reader, const NameRule *rule, const char *what, const char *name,
                Position at);
