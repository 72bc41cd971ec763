/* The diagnostics of a Jenkins build: a failed one's test report and log, a passed one's cache
 * figures, and a Pipeline's stages. */
#include "base/log.h"
#include "bot/backends/jenkins/internal.h"
#include "bot/logs/cache.h"
#include "bot/logs/console.h"
#include "bot/logs/reader.h"

enum {
    KEPT_TESTS = 25,
    TEST_NAME_CHARS = 200,
    TEST_MESSAGE_CHARS = 300,
    MOST_CELL_LOGS = 5,
    CACHE_TAIL_BYTES = 64 * 1024,
    CELL_NAME_CHARS = 200,
    KEPT_STAGES = 200,
    STAGE_STATUS_CHARS = 30,
    STAGES_RECHECK_MS = 60 * MINUTE_MS,
};

static JenkinsClient *client_of(const Diagnosis *diagnosis)
{
    return ((const Jenkins *)diagnosis->server)->client;
}

/* A build prints its own address as Jenkins knows it, which may be the internal one. */
static const char *with_public_url(const Diagnosis *diagnosis, const char *text)
{
    const ServerConfig *server = ((const Jenkins *)diagnosis->server)->config;
    if (!text || g_str_equal(server->url, server->public_url))
        return text;
    g_autofree char *url = g_regex_escape_string(server->url, -1);
    /* Not where the host, the port or the last folder goes on. */
    g_autofree char *pattern = g_strconcat(url, "(?![\\w-]|[.:]\\w)", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return pool_take(diagnosis->pool,
                     g_regex_replace_literal(regex, text, -1, 0, server->public_url, 0, NULL));
}

/* CTest's own JUnit file has no message, or just this word. */
static bool lacks_message(const Pair *test)
{
    return !test->value[strspn(test->value, " \t\r\n")] || text_equal(test->value, "Failed");
}

/* The names are worth more than these messages, so a failure here leaves the tests as they are. */
static void fill_messages(const Diagnosis *diagnosis, List *tests, JenkinsTestOutput output)
{
    const Build *build = diagnosis->build;
    g_autoptr(Pool) scratch = pool_new();
    const List *outputs = NULL;
    for (guint i = 0; i < MIN(list_size(tests), KEPT_TESTS); i++) {
        Pair *test = list_at(tests, i);
        if (!lacks_message(test))
            continue;
        g_autoptr(GError) error = NULL;
        outputs = outputs
                      ?: jenkins_test_outputs(client_of(diagnosis), scratch, build->path,
                                              build->build_number, output, &error);
        if (!outputs) {
            log_info("%s: some failed tests have no message: %s", diagnosis->repo, error->message);
            return;
        }
        const char *text = with_public_url(diagnosis, pairs_get(outputs, test->name) ?: "");
        const char *line = log_telling_line(diagnosis->pool, text, TEST_MESSAGE_CHARS);
        if (*line)
            test->value = line;
    }
}

static bool read_tests(const Diagnosis *diagnosis, GError **error)
{
    Pool *pool = diagnosis->pool;
    Build *build = diagnosis->build;
    if (build->verdict != VERDICT_FAILED)
        return true;
    /* Jenkins masks no secret in a test report, so messages that will not be shown are not fetched.
     */
    bool wants_messages = diagnosis->config && diagnosis->config->report.test_messages;
    const JenkinsTests *tests = jenkins_tests(client_of(diagnosis), pool, build->path,
                                              build->build_number, wants_messages, error);
    if (!tests)
        return false;
    if (wants_messages) {
        fill_messages(diagnosis, tests->failed, JENKINS_TEST_STACK_TRACE);
        fill_messages(diagnosis, tests->failed, JENKINS_TEST_STDOUT);
    }
    build->failed_test_count = tests->failed_count;
    build->failed_tests = pool_list(pool);
    for (guint i = 0; i < MIN(list_size(tests->failed), KEPT_TESTS); i++) {
        const Pair *test = list_at(tests->failed, i);
        pairs_set(pool, build->failed_tests, console_clean(pool, test->name, TEST_NAME_CHARS),
                  console_clean(pool, with_public_url(diagnosis, test->value), TEST_MESSAGE_CHARS));
    }
    return true;
}

static bool read_cache(const Diagnosis *diagnosis, GError **error)
{
    Build *build = diagnosis->build;
    if (build->verdict != VERDICT_PASSED || !build->cache_stats)
        return true;
    JenkinsLog log = { build->path, build->build_number };
    const JenkinsLogTail *tail =
        jenkins_log_tail(client_of(diagnosis), diagnosis->pool, log, CACHE_TAIL_BYTES, error);
    if (tail)
        build->cache = cache_stats_find(diagnosis->pool, tail->bytes, tail->size);
    return tail != NULL;
}

static const ResultWord stage_statuses[] = {
    { "SUCCESS", VERDICT_PASSED },    { "UNSTABLE", VERDICT_FAILED }, { "FAILED", VERDICT_FAILED },
    { "ABORTED", VERDICT_CANCELLED }, { NULL, VERDICT_NONE },
};

static bool read_stages(const Diagnosis *diagnosis, GError **error)
{
    Jenkins *jenkins = diagnosis->server;
    Pool *pool = diagnosis->pool;
    Build *build = diagnosis->build;
    if (!build->has_steps || clock_now_ms() < jenkins->lacks_stages_until_ms)
        return true;
    const List *stages =
        jenkins_stages(jenkins->client, pool, build->path, build->build_number, error);
    if (error_is(*error, ERROR_NOT_FOUND)) {
        g_clear_error(error);
        if (!jenkins_build(jenkins->client, pool, build->path, build->build_number, error))
            return false;
        /* The build is there and its stages are not, so the plugin is missing. */
        jenkins->lacks_stages_until_ms = clock_now_ms() + STAGES_RECHECK_MS;
        return true;
    }
    if (!stages)
        return false;
    build->steps = pool_list(pool);
    LIST_EACH (const JenkinsStage, stage, stages) {
        Step kept = {
            .name = console_clean(pool, stage->name, LOG_STAGE_NAME_CHARS),
            .verdict = result_verdict(stage_statuses, stage->status),
            .result = console_clean(pool, stage->status, STAGE_STATUS_CHARS),
            .duration_ms = CLAMP(stage->duration_ms, 0, INT32_MAX),
        };
        if (build->steps->len < (kept.verdict == VERDICT_FAILED ? 2 * KEPT_STAGES : KEPT_STAGES))
            list_add(build->steps, POOL_COPY(pool, &kept));
    }
    return true;
}

typedef struct {
    LogReader *reader;
    bool has_bytes;
    bool is_cut;
} Download;

static bool read_piece(const char *bytes, size_t size, void *context)
{
    Download *download = context;
    download->has_bytes = true;
    download->is_cut = !log_reader_feed(download->reader, bytes, size);
    return !download->is_cut;
}

/* Of a log that is too long or too slow it also reads the end, where a machine's death is. */
static bool read_one_log(const Diagnosis *diagnosis, JenkinsLog log, LogReading *reading,
                         GError **error)
{
    JenkinsClient *jenkins = client_of(diagnosis);
    Pool *pool = diagnosis->pool;
    Download download = {
        log_reader_new(pool, MAX(diagnosis_log_lines(diagnosis), 1), diagnosis->config),
    };
    g_autoptr(GError) problem = NULL;
    if (!jenkins_log_read(jenkins, log, read_piece, &download, &problem) && !download.has_bytes) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (problem || download.is_cut) {
        g_clear_error(&problem);
        const JenkinsLogTail *tail = jenkins_log_tail(jenkins, pool, log, LOG_TAIL_BYTES, &problem);
        log_reader_feed_tail(download.reader, tail ? tail->bytes : "", tail ? tail->size : 0);
    }
    *reading = log_reader_finish(download.reader);
    /* Nothing in the tail could outweigh an error in the head. */
    if (problem && reading->fault != FAULT_CHANGE) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (log.cell)
        reading->excerpt =
            pool_printf(pool, "[cell %s]\n%s", console_clean(pool, log.cell, CELL_NAME_CHARS),
                        reading->excerpt);
    return true;
}

/* A multi-configuration build's own log names only its cells' results. One cell's machine does not
 * excuse another's error. */
static bool read_logs(const Diagnosis *diagnosis, LogReading *reading, GError **error)
{
    const Build *build = diagnosis->build;
    JenkinsLog log = { build->path, build->build_number };
    if (build->has_steps)
        return read_one_log(diagnosis, log, reading, error);
    const List *cells =
        jenkins_cells(client_of(diagnosis), diagnosis->pool, log.job, log.number, error);
    const JenkinsCell *first = jenkins_cell_at_fault(cells);
    log.cell = first ? first->name : NULL;
    if (!cells || !read_one_log(diagnosis, log, reading, error))
        return false;
    int logs = 1;
    LIST_EACH (const JenkinsCell, cell, cells) {
        if (cell == first || !jenkins_cell_has_failed(cell))
            continue;
        if (!fault_is_of_machine(reading->fault) || logs++ == MOST_CELL_LOGS)
            break;
        LogReading other;
        log.cell = cell->name;
        if (!read_one_log(diagnosis, log, &other, error))
            return false;
        if (!fault_is_of_machine(other.fault))
            *reading = other;
    }
    return true;
}

/* Jenkins gives a stage that Declarative skipped the status of the one that failed before it. */
static bool may_have_skipped_stages(const Build *build)
{
    int failed = 0;
    LIST_EACH (const Step, step, build->steps)
        failed += step->verdict == VERDICT_FAILED;
    return failed > 1;
}

/* A matrix repeats its stages' names. Of those with one name, the shortest were skipped. */
static void mark_skipped_stages(Pool *pool, Build *build, const List *names)
{
    GHashTable *taken =
        pool_own(pool, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    LIST_EACH (const char, name, names) {
        Step *shortest = NULL;
        LIST_EACH (Step, step, build->steps)
            if (text_equal(step->name, name) && !g_hash_table_contains(taken, step) &&
                (!shortest || step->duration_ms <= shortest->duration_ms))
                shortest = step;
        if (!shortest)
            continue;
        g_hash_table_add(taken, shortest);
        shortest->verdict = VERDICT_NONE;
        shortest->result = "SKIPPED";
    }
}

static void keep_lines(const Diagnosis *diagnosis, const LogReading *reading)
{
    Build *build = diagnosis->build;
    build->excerpt = with_public_url(diagnosis, reading->excerpt);
    build->excerpt_is_tail = reading->is_tail;
    LIST_EACH (Location, location, reading->locations)
        location->message = with_public_url(diagnosis, location->message);
    build->locations = reading->locations;
}

static bool read_log(const Diagnosis *diagnosis, GError **error)
{
    Build *build = diagnosis->build;
    bool has_failed = build->verdict == VERDICT_FAILED;
    bool shows_lines = has_failed && diagnosis_log_lines(diagnosis) > 0;
    if (!shows_lines && !build_may_be_machines_fault(build) && !may_have_skipped_stages(build))
        return true;
    LogReading reading;
    if (!read_logs(diagnosis, &reading, error))
        return false;
    diagnosis_note_slow_patterns(diagnosis, &reading);
    mark_skipped_stages(diagnosis->pool, build, reading.skipped_stages);
    if (has_failed)
        build->fault = reading.fault;
    if (shows_lines)
        keep_lines(diagnosis, &reading);
    return true;
}

/* read_log comes after the stages, since it marks the skipped ones. */
const DiagnosisReader jenkins_readers[] = { read_tests, read_stages, read_log, read_cache, NULL };
