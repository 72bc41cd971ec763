/* The verdict's summary of a run with axes, cut down until it fits. */
#include "bot/report/internal.h"

enum {
    SHOWN_HINTS = 3,
    /* For what follows the summary. */
    RESERVED_BYTES = 3000,
};

typedef enum {
    DETAIL_FULL,
    DETAIL_BRIEF,
    DETAIL_HEADING,
} Detail;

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
