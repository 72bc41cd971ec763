#include "bot/logs/job_log.h"

#include "base/text.h"
#include "bot/logs/console.h"

enum {
    TITLE_BYTES = 200 /* A longer title may be cut elsewhere than the line that repeats it. */
};

struct JobLog {
    LogReader *reader;
    Console console;
    char title[TITLE_BYTES + 1]; /* Of a group "Run ...", until its first line. */
    bool is_in_script;           /* The runner is listing a step's script and environment. */
    bool has_failed;             /* A step has. */
    bool is_over;                /* Only the cleanup after that is left. */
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

/* The runner's listing starts with the script, whose first line is the title, or with an action's
 * settings. A group that a script opens by `::group::Run tests` holds real output. */
static bool starts_listing(const char *title, const char *line)
{
    return strncmp(line, title, TITLE_BYTES) == 0 || text_equal(line, "with:") ||
           text_equal(line, "env:");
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
    const char *words = line + strspn(line, " \t");
    if (*log->title && *words) {
        log->is_in_script = starts_listing(log->title, words);
        *log->title = '\0';
    }
    if (!log->is_in_script && (rest = after(line, "##[group]Run "))) {
        g_strlcpy(log->title, rest, sizeof log->title);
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

bool job_log_has_failed_step(const JobLog *log)
{
    return log->has_failed;
}

LogReading job_log_finish(JobLog *log)
{
    console_end(&log->console);
    if (log->is_cut)
        log_reader_feed_tail(log->reader, log->tail->str, log->tail->len);
    return log_reader_finish(log->reader);
}
