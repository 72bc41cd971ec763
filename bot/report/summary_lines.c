/* The summary's lines of figures, which line up in a fixed-width font. */
#include <inttypes.h>

#include "bot/report/internal.h"

enum {
    VALUE_COLUMNS = 18,
    LONGEST_NAME = 400,
    BRIEF_VALUES = 10,
};

const char *summary_mark(Mark mark)
{
    static const char *const marks[] = {
        [MARK_GREEN] = "🟩", [MARK_INCOMPLETE] = "⬜", [MARK_YELLOW] = "🟨",
        [MARK_RED] = "🟥",   [MARK_SUSPECT] = "🔍",    [MARK_CULPRIT] = "🚨",
    };
    return marks[mark];
}

static void add_count(GString *text, const char *label, int count)
{
    if (count)
        g_string_append_printf(text, " | %s: %d", label, count);
}

static const char *share(Pool *pool, const char *label, int64_t part, int64_t whole)
{
    return pool_printf(pool, "%s: %3" PRId64 "%%/%" PRId64, label, whole ? 100 * part / whole : 0,
                       whole);
}

const char *summary_figures(Pool *pool, const Figures *figures)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%-14s", share(pool, "Pass", figures->passed, figures->jobs));
    if (figures->ran.total_ms)
        g_string_append_printf(text, " | Total: %7s | Avg: %7s | Max: %7s",
                               md_duration(pool, figures->ran.total_ms),
                               md_duration(pool, figures->ran.total_ms / figures->jobs),
                               md_duration(pool, figures->ran.max_ms));
    if (figures->cache.counted)
        g_string_append_printf(text, " | %-17s",
                               share(pool, "Hits", figures->cache.hits, figures->cache.requests));
    add_count(text, "Errors", figures->errors);
    add_count(text, "Blocked", figures->blocked);
    add_count(text, "Unfinished", figures->unfinished);
    return pool_take(pool, g_string_free(text, FALSE));
}

static const char *clean(Pool *pool, const char *name)
{
    return pool_take(pool, text_line(name, LONGEST_NAME));
}

static const char *axis_line(Pool *pool, const Axis *axis)
{
    const char *mark = summary_mark(axis->mark), *name = clean(pool, axis->name);
    if (!axis->singled_out)
        return pool_printf(pool, "%s %s", mark, name);
    return pool_printf(pool, "%s %s: %s %s", mark, name, clean(pool, axis->singled_out->name),
                       mark);
}

static const char *value_line(Pool *pool, const Group *value)
{
    const char *name = clean(pool, value->name);
    int padding = MAX(0, VALUE_COLUMNS - (int)g_utf8_strlen(name, -1));
    return pool_printf(pool, "  %s %s%*s %s",
                       value->mark == MARK_CULPRIT ? "🔥" : summary_mark(value->mark), name, padding,
                       "", summary_figures(pool, &value->figures));
}

const char *summary_block(Pool *pool, const Group *project, bool is_brief)
{
    List *lines = pool_list(pool);
    LIST_EACH (const Axis, axis, project->axes) {
        if (is_brief && !axis->failing_values)
            continue;
        list_add(lines, axis_line(pool, axis));
        int shown = 0;
        LIST_EACH (const Group, value, axis->values)
            if (!is_brief || (figures_failures(&value->figures) && shown < BRIEF_VALUES)) {
                list_add(lines, value_line(pool, value));
                shown++;
            }
        int left_out = (int)list_size(axis->values) - shown;
        if (left_out)
            list_add(lines, pool_printf(pool, "  and %s, %d with failures",
                                        md_count(pool, left_out, "more value"),
                                        axis->failing_values - shown));
    }
    return list_join(pool, lines, "\n");
}
