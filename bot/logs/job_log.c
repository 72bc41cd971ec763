#include "bot/logs/job_log.h"

#include "base/text.h"
#include "bot/logs/console.h"

struct JobLog {
    LogReader *reader;
    Console console;
    bool is_in_script; /* The runner is listing a step's script and environment. */
    bool has_failed;   /* A step has. */
    bool is_over;      /* Only the cleanup after that is left. */
    bool is_cut;
    GString *tail;
};

static const char *after(const char *line, const char *prefix)
{
    size_t size = strlen(prefix);
    return strncmp(line, prefix, size) == 0 ? line + size : NULL;
}

/* Each line starts with a time such as 2024-01-01T00:00:00.1234567Z, and the first with a BOM. */
static const char *skip_time(const char *line)
{
    line = after(line, "\xEF\xBB\xBF") ?: line;
    size_t size = strspn(line, "0123456789-T:.");
    if (size < strlen("2024-01-01T00:00:00") || line[size] != 'Z')
        return line;
    return line + size + 1 + (line[size + 1] == ' ');
}

static void pass_on(JobLog *log, const char *prefix, const char *text)
{
    g_autofree char *line = g_strconcat(prefix, text, "\n", NULL);
    if (!log->is_cut) {
        log->is_cut = !log_reader_feed(log->reader, line, strlen(line));
        return;
    }
    g_string_append(log->tail, line);
    if (log->tail->len > (size_t)2 * LOG_TAIL_BYTES) {
        const char *end = strchr(log->tail->str + log->tail->len - LOG_TAIL_BYTES, '\n');
        g_string_erase(log->tail, 0, end + 1 - log->tail->str);
    }
}

/* A script can quote errors that never happened, so only its first line is passed on, as a shell's
 * trace would show it. */
static void read_line(const char *stamped, void *context)
{
    JobLog *log = context;
    const char *line = skip_time(stamped), *rest = NULL;
    log->is_over |= log->has_failed && text_equal(line, "Post job cleanup.");
    if (log->is_over || after(line, "##[debug]"))
        return;
    if ((rest = after(line, "##[group]Run "))) {
        log->is_in_script = true;
        pass_on(log, "$ ", rest);
    } else if (after(line, "##[endgroup]")) {
        log->is_in_script = false;
    } else if ((rest = after(line, "##[error]"))) {
        log->is_in_script = false;
        log->has_failed |= after(rest, "Process completed with exit code ") != NULL;
        pass_on(log, "", rest);
    } else if (!log->is_in_script) {
        pass_on(log, "", after(line, "##[group]") ?: after(line, "##[warning]") ?: line);
    }
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

JobLog *job_log_new(Pool *pool, int lines, const RepoConfig *config)
{
    JobLog *log = POOL_NEW(pool, JobLog);
    log->reader = log_reader_new(pool, lines, config);
    log->console.sink = read_line;
    log->console.context = log;
    log->tail = pool_own(pool, g_string_new(NULL), free_string);
    return log;
}

void job_log_feed(JobLog *log, const char *bytes, size_t size)
{
    console_feed(&log->console, bytes, size);
}

LogReading job_log_finish(JobLog *log)
{
    console_end(&log->console);
    if (log->is_cut)
        log_reader_feed_tail(log->reader, log->tail->str, log->tail->len);
    return log_reader_finish(log->reader);
}
