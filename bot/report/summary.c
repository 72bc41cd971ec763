/* A run with axes: the plan in its STARTED comment, and the summary in its verdict, which is cut
 * down until it fits. docs/matrices.md describes both. */
#include <inttypes.h>

#include "bot/report/internal.h"

enum {
    SHOWN_HINTS = 3,
    VALUE_COLUMNS = 18,
    LONGEST_NAME = 400,
    BRIEF_VALUES = 10,
    PLAN_BYTES = 2500,
    /* For what follows the summary. */
    RESERVED_BYTES = 3000,
};

typedef enum {
    DETAIL_FULL,
    DETAIL_BRIEF,
    DETAIL_HEADING,
} Detail;

static const char *summary_mark(Mark mark)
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

/* "Pass:  75%/4   | Total: ...", padded to line up in a fixed-width font. */
static const char *summary_figures(Pool *pool, const Figures *figures)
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

void summary_hints(const Report *report, GString *comment, const Breakdown *breakdown)
{
    Pool *pool = report->pool;
    if (!list_size(breakdown->hints))
        return;
    g_string_append(comment, "Every failure has:\n\n");
    for (guint i = 0; i < MIN(list_size(breakdown->hints), SHOWN_HINTS); i++) {
        const Hint *hint = list_at(breakdown->hints, i);
        const Figures *figures = &hint->value->figures;
        g_string_append_printf(
            comment, "- %s %s, with which %d of %s passed\n", summary_mark(hint->value->mark),
            md_code(pool, pool_printf(pool, "%s: %s", hint->axis, hint->value->name)),
            figures->passed, md_count(pool, figures->jobs, "job"));
        if (hint->value->mark == MARK_CULPRIT)
            break; /* Any other is wider, and would only distract. */
    }
    g_string_append_c(comment, '\n');
}

/* What the line of figures leaves out, as a paragraph; "" if there is nothing. */
static const char *notes(Pool *pool, const Figures *figures)
{
    List *parts = pool_list(pool);
    if (figures->waited.total_ms)
        list_add(parts, pool_printf(pool, "Waited to start: %s in all, %s on average, %s at most",
                                    md_duration(pool, figures->waited.total_ms),
                                    md_duration(pool, figures->waited.total_ms / figures->jobs),
                                    md_duration(pool, figures->waited.max_ms)));
    if (figures->retried)
        list_add(parts, pool_printf(pool, "Retried: %d", figures->retried));
    if (figures->flaky)
        list_add(parts, pool_printf(pool, "Flaky: %d", figures->flaky));
    if (figures->carried)
        list_add(parts, pool_printf(pool, "Carried over: %d", figures->carried));
    return parts->len ? pool_printf(pool, "%s.\n\n", list_join(pool, parts, ". ")) : "";
}

static const char *project_item(Pool *pool, const Group *project, Detail detail)
{
    const char *heading =
        pool_printf(pool, "%s %s: %s", summary_mark(project->mark),
                    summary_project_html(pool, project), summary_figures(pool, &project->figures));
    const char *block =
        detail == DETAIL_HEADING ? "" : summary_block(pool, project, detail == DETAIL_BRIEF);
    if (!*block)
        return pool_printf(pool, "<li>%s</li>", heading);
    return pool_printf(pool, "<li><details><summary><h3>%s</h3></summary>\n\n%s%s\n</details></li>",
                       heading, notes(pool, &project->figures), md_block(pool, block));
}

static void add_projects(Pool *pool, GString *comment, const List *projects, size_t room)
{
    /* Each is applied from the last project up, and only for as long as it is needed. */
    static const struct {
        bool has_failures;
        Detail detail;
    } cuts[] = { { false, DETAIL_HEADING }, { true, DETAIL_BRIEF }, { true, DETAIL_HEADING } };

    List *items = pool_list(pool);
    size_t size = 0;
    LIST_EACH (const Group, project, projects) {
        list_add(items, project_item(pool, project, DETAIL_FULL));
        size += strlen(list_last(items)) + 1;
    }
    bool is_cut = size > room;
    for (size_t cut = 0; cut < G_N_ELEMENTS(cuts); cut++)
        for (guint i = items->len; i-- > 0 && size > room;) {
            const Group *project = list_at(projects, i);
            if ((figures_failures(&project->figures) > 0) != cuts[cut].has_failures)
                continue;
            const char *item = project_item(pool, project, cuts[cut].detail);
            size = size - strlen(list_at(items, i)) + strlen(item);
            items->pdata[i] = (char *)item;
        }
    g_string_append(comment, "<ul>\n");
    md_add_lines_within(comment, items, room);
    g_string_append(comment, "</ul>\n\n");
    if (is_cut)
        g_string_append(comment, "Some detail is left out, to fit GitHub's limit on comments.\n\n");
}

void summary_add(const Report *report, GString *comment, const Run *run, const Breakdown *breakdown)
{
    Pool *pool = report->pool;
    g_string_append_printf(
        comment, "<details><summary>%s CI finished in %s: %s</summary>\n\n%s",
        summary_mark(breakdown->mark),
        breakdown->wall_ms < 0 ? "[unknown]" : md_duration(pool, breakdown->wall_ms),
        summary_figures(pool, &breakdown->figures), notes(pool, &breakdown->figures));
    if (breakdown->figures.blocked)
        g_string_append(comment, "*Blocked:* a job that it needs did not pass. Blocked jobs lower "
                                 "the pass rate, but are not counted as failures.\n\n");

    const char *sections = summary_sections(report, run, breakdown);
    if (!md_has_room(comment, sections))
        sections = "";
    size_t taken = comment->len + strlen(sections) + RESERVED_BYTES;
    add_projects(pool, comment, breakdown->projects,
                 COMMENT_BUDGET_BYTES - MIN(taken, COMMENT_BUDGET_BYTES));
    g_string_append_printf(comment, "%s</details>\n\n", sections);
}

static int by_size(const void *left, const void *right)
{
    const Group *a = *(Group *const *)left, *b = *(Group *const *)right;
    return b->figures.jobs - a->figures.jobs ?: strcmp(a->name, b->name);
}

static const char *plan_row(Pool *pool, const char *name, int jobs, int carried)
{
    return pool_printf(pool, "| %s | %d%s |", name, jobs - carried,
                       carried ? pool_printf(pool, " (%d carried over)", carried) : "");
}

static void add_plan_table(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    Breakdown breakdown = breakdown_outline(pool, run, report->repo->report.hide_axes);
    g_ptr_array_sort(breakdown.projects, by_size); /* Failures must not move the rows. */
    int other_jobs = breakdown.figures.jobs, other_carried = breakdown.figures.carried;
    List *rows = pool_list(pool);
    LIST_EACH (const Group, project, breakdown.projects) {
        const Figures *figures = &project->figures;
        list_add(rows, plan_row(pool, *project->name ? summary_cell(pool, project->name) : "matrix",
                                figures->jobs, figures->carried));
        other_jobs -= figures->jobs;
        other_carried -= figures->carried;
    }
    if (other_jobs)
        list_add(rows, plan_row(pool, "*outside the matrix*", other_jobs, other_carried));
    g_string_append(comment, "| Project | Jobs |\n|---|--:|\n");
    md_add_lines_within(comment, rows, PLAN_BYTES);
    g_string_append_c(comment, '\n');
}

/* Each change to the STARTED comment costs a write, so it shows little that changes. */
void summary_plan(const Report *report, GString *comment, const Run *run)
{
    Progress progress = progress_of(run);
    const Job *failed = progress.first_failure;
    add_plan_table(report, comment, run);
    if (run->verdict != VERDICT_CANCELLED)
        g_string_append_printf(comment, "**%s.** The results come in a comment of their own.\n\n",
                               words_progress(report->pool, &progress));
    if (failed)
        g_string_append_printf(comment, "❌ First to fail: %s\n\n",
                               link_job(report, failed, summary_job_name(report, failed, NULL)));
}
