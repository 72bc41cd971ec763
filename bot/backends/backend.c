#include "bot/backends/backend.h"

#include <inttypes.h>

#include "base/log.h"
#include "bot/report/report.h"

void tracked_log(const Tracked *tracked, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Pool) pool = pool_new();
    const Build *build = tracked->build;
    log_info("%s: %s: %s", report_subject(pool, tracked->repo, build->subject, build->base),
             build->path, message);
}

bool visit_is_broken_off(Visit *visit, const GError *problem)
{
    if (!problem || error_is_final(problem))
        return false;
    if (!error_is(problem, ERROR_RATE_LIMITED)) /* That is logged once, and has its own wait. */
        visit->problem = pool_strdup(visit->pool, problem->message);
    return true;
}

/* Without the request's name: a status has little room, and names the job already. */
static const char *answer_in(Pool *pool, const GError *problem)
{
    return pool_strdup(pool, g_strrstr(problem->message, "HTTP ") ?: problem->message);
}

void tracked_note_problem(Visit *visit, Tracked *tracked, Cause cause, const GError *problem)
{
    if (visit_is_broken_off(visit, problem))
        tracked->seen = (Observation){ SEEN_NO_ANSWER };
    else
        tracked->seen =
            (Observation){ SEEN_ERROR, .cause = cause, .detail = answer_in(visit->pool, problem) };
}

void tracked_note_failed_trigger(Visit *visit, Tracked *tracked, Cause cause, const GError *problem)
{
    if (!error_is(problem, ERROR_UNCLEAR)) {
        tracked_note_problem(visit, tracked, cause, problem);
        return;
    }
    tracked->seen = (Observation){ SEEN_REPLY_LOST, .detail = answer_in(visit->pool, problem) };
    tracked_log(tracked, "will search before triggering again: %s", problem->message);
}

bool tracked_has_successor(const Tracked *tracked)
{
    LIST_EACH (const Build, twin, tracked->facts.twins)
        if (!build_is_settled(twin))
            return true;
    return false;
}

bool tracked_comes_after(const Tracked *tracked, const Build *twin)
{
    const Build *build = tracked->build;
    return twin->build_number &&
           (twin->run == build->run ? twin->attempt < build->attempt : twin->run < build->run);
}

/* The admin may have lowered it since the build began. */
int diagnosis_log_lines(const Diagnosis *diagnosis)
{
    const RepoConfig *config = diagnosis->config;
    return config ? MIN(diagnosis->build->log_lines, config->report.log_lines) : 0;
}

void diagnosis_note_slow_patterns(const Diagnosis *diagnosis, const LogReading *reading)
{
    if (reading->has_slow_pattern)
        log_warning("%s: a pattern in `report.errors` or `report.infrastructure` was too slow for "
                    "some lines of a log of %s",
                    diagnosis->repo, diagnosis->build->path);
}

int64_t handle_get(const List *handle, const char *name)
{
    return g_ascii_strtoll(pairs_get(handle, name) ?: "0", NULL, 10);
}

void handle_set(Pool *pool, List *handle, const char *name, int64_t number)
{
    pairs_set(pool, handle, name, pool_printf(pool, "%" PRId64, number));
}

Verdict result_verdict(const ResultWord *table, const char *word)
{
    while (table->word && !text_equal(table->word, word))
        table++;
    return table->verdict;
}
