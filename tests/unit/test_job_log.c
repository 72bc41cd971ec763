/* What is read from the log of a GitHub Actions job. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/text.h"
#include "bot/logs/job_log.h"

#define AT "2024-05-01T12:00:00.1234567Z "
#define END AT "##[endgroup]\n"
#define QUOTE AT "echo 'a.c:1:1: error: quoted'\n"
#define STEP AT "##[group]Run make\n" AT "\033[36;1mmake\033[0m\n" QUOTE END
#define EXIT_1 "Process completed with exit code 1."
#define EXITS AT "##[error]" EXIT_1 "\n"
#define SHUTDOWN "The runner has received a shutdown signal. This can happen when it is stopped."

static const struct {
    const char *log;
    Fault fault;
    const char *excerpt;
} rows[] = {
    { "\xEF\xBB\xBF" STEP AT "no luck\n" EXITS, FAULT_UNKNOWN, "$ make\nno luck\n" EXIT_1 },
    { STEP AT "##[error]b.c:2:3: error: real\r\n" EXITS, FAULT_CHANGE,
      "$ make\nb.c:2:3: error: real\n" EXIT_1 },
    { EXITS AT "Post job cleanup.\n" AT "No space left on device\n", FAULT_UNKNOWN, EXIT_1 },
    { AT "No space left on device\n" EXITS, FAULT_DISK_FULL, "No space left on device\n" EXIT_1 },
    { AT "##[error]" SHUTDOWN "\n", FAULT_AGENT_LOST, SHUTDOWN },
    { AT "##[group]Run unended\n" AT "unended\n" EXITS, FAULT_UNKNOWN, "$ unended\n" EXIT_1 },
    { AT "##[group]Run a\n" AT "\n" AT "  a\n" QUOTE END, FAULT_UNKNOWN, "$ a" },
    { AT "##[group]Run a/b@v1\n" AT "with:\n" QUOTE END, FAULT_UNKNOWN, "$ a/b@v1" },
    { AT "##[group]Run a/b@v1\n" AT "env:\n" QUOTE END, FAULT_UNKNOWN, "$ a/b@v1" },
    /* A script's own `::group::Run tests`. */
    { STEP AT "##[group]Run tests\n" AT "b.c:2:3: error: real\n" END EXITS, FAULT_CHANGE,
      "$ make\n$ tests\nb.c:2:3: error: real\n" EXIT_1 },
    { AT "##[debug]x\n" AT "\nunstamped\n" AT "##[group]Tests", FAULT_UNKNOWN, "unstamped\nTests" },
};

static void each_row_holds_however_it_is_cut(G_GNUC_UNUSED void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Pool) pool = pool_new();
        JobLog *whole = job_log_new(pool, 20, NULL), *cut = job_log_new(pool, 20, NULL);
        job_log_feed(whole, rows[i].log, strlen(rows[i].log));
        for (const char *at = rows[i].log; *at; at++)
            job_log_feed(cut, at, 1);
        LogReading reading = job_log_finish(whole);
        assert_string_equal(reading.excerpt, rows[i].excerpt);
        assert_int_equal(reading.fault, rows[i].fault);
        assert_string_equal(job_log_finish(cut).excerpt, rows[i].excerpt);
    }
}

static void the_end_of_a_log_past_the_limit_is_read(G_GNUC_UNUSED void **state)
{
    g_autoptr(Pool) pool = pool_new();
    JobLog *log = job_log_new(pool, 20, NULL);
    for (int i = 0; i < LOG_HEAD_LINES; i++)
        job_log_feed(log, "[x]\n", 4);
    const char *filler = pool_printf(pool, "%1000s\n", "filler");
    for (int i = 0; i < 3 * LOG_TAIL_BYTES / 1000; i++)
        job_log_feed(log, filler, strlen(filler));
    job_log_feed(log, SHUTDOWN, strlen(SHUTDOWN));
    assert_int_equal(job_log_finish(log).fault, FAULT_AGENT_LOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_holds_however_it_is_cut),
        cmocka_unit_test(the_end_of_a_log_past_the_limit_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
