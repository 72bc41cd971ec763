#include "bot/policy/run/alike.h"

#include <pthread.h>

#include "base/text.h"

/* What differs from job to job when one fault fails them all. */
#define NOISE                                                                                      \
    "^(\\[[^]\\n]*\\] )+"            /* Times, progress and the names of cells */                  \
    "|(?<!\\S)\\S*/(?=\\S*\\.[a-z])" /* The folders before a file's name */                        \
    "|\\b[\\d.]+ ?(ms|s|sec)\\b"     /* Durations */

#define COMPILED_FILE "\\.([ch](c|h|pp|xx)?|cuh?|f\\d*)$"

/* A matrix can have hundreds of failed jobs, each with dozens of places. */
static pthread_once_t once = PTHREAD_ONCE_INIT;
static GRegex *noise, *compiled_file;

static void compile(void)
{
    noise = g_regex_new(NOISE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    compiled_file = g_regex_new(COMPILED_FILE, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
}

static const char *without_noise(Pool *pool, const char *text)
{
    pthread_once(&once, compile);
    return pool_take(pool, g_regex_replace_literal(noise, text, -1, 0, "", 0, NULL));
}

const char *alike_tests_key(Pool *pool, const Build *build)
{
    if (!list_size(build->failed_tests))
        return NULL;
    List *tests = pool_list(pool);
    LIST_EACH (const Pair, test, build->failed_tests)
        list_add(tests, pool_printf(pool, "%s: %s", test->name, test->value));
    list_sort_strings(tests);
    list_add(tests, pool_printf(pool, "%d", build->failed_test_count));
    return without_noise(pool, list_join(pool, tests, "\n"));
}

/* Compilers have their own words for one mistake, but agree on its place. A script's helper reports
 * many mistakes in one place. */
static const char *location_key(Pool *pool, const Location *location)
{
    pthread_once(&once, compile);
    bool is_compiled = g_regex_match(compiled_file, location->path, 0, NULL);
    return pool_printf(pool, "%s:%d %s", location->path, location->line,
                       is_compiled ? "" : location->message);
}

const char *alike_log_key(Pool *pool, const Build *build)
{
    List *places = pool_list(pool);
    LIST_EACH (const Location, location, build->locations) {
        const char *place = location_key(pool, location);
        if (!text_equal(place, list_last(places)))
            list_add(places, place);
    }
    const char *text = places->len ? list_join(pool, places, "\n") : build->excerpt;
    return text_is_set(text) ? without_noise(pool, text) : NULL;
}

bool alike_other_failure(const Job *job, const OtherFailure *other)
{
    const Build *build = list_last(job->builds);
    if (!text_equal(job->name, other->job))
        return false;
    LIST_EACH (const Pair, test, build->failed_tests)
        if (pairs_get(other->failed_tests, test->name))
            return true;
    return !list_size(build->failed_tests) || !list_size(other->failed_tests);
}
