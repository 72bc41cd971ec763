/* Reads the log of a GitHub Actions job: takes out the runner's markup, and gives the rest to a
 * LogReader. */
#pragma once

#include "bot/logs/reader.h"

typedef struct JobLog JobLog;

/* As log_reader_new. */
JobLog *job_log_new(Pool *pool, int lines, const RepoConfig *config);

/* Takes the next piece, cut anywhere. Past the reader's limit it keeps only the end. */
void job_log_feed(JobLog *log, const char *bytes, size_t size);

LogReading job_log_finish(JobLog *log);

/* Whether the log shows a script's bad exit. */
bool job_log_has_failed_step(const JobLog *log);
