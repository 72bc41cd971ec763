/* How cells and projects are named. A cell's full name is too long to read in a list. */
#include "bot/report/internal.h"

#define PLAIN_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS " +-"

enum {
    LONGEST_NAME = 100
};

List *summary_shared_axes(const Report *report, const List *jobs)
{
    List *shared = NULL;
    int cells = 0;
    LIST_EACH (const Job, job, jobs) {
        if (!list_size(job->axes))
            continue;
        List *kept = pool_list(report->pool);
        LIST_EACH (const Pair, pair, shared ?: job->axes)
            if (breakdown_shows(pair, report->repo->report.hide_axes) &&
                text_equal(pairs_get(job->axes, pair->name), pair->value))
                list_add(kept, pair);
        shared = kept;
        cells++;
    }
    return cells > 1 ? shared : NULL;
}

const char *summary_axes_text(const Report *report, const List *axes, const List *shared)
{
    List *parts = pool_list(report->pool);
    LIST_EACH (const Pair, pair, axes)
        if (breakdown_shows(pair, report->repo->report.hide_axes) && !pairs_get(shared, pair->name))
            list_add(parts, pool_printf(report->pool, "%s=%s", pair->name, pair->value));
    return list_join(report->pool, parts, ", ");
}

const char *summary_job_name(const Report *report, const Job *job, const List *shared)
{
    Pool *pool = report->pool;
    if (!list_size(job->axes))
        return md_code(pool, job->name);
    List *telling = pool_list(pool);
    LIST_EACH (const Pair, pair, job->axes)
        if (!text_equal(pair->name, AXIS_JOBS) || !text_equal(pair->value, job->family))
            list_add(telling, pair);
    const char *axes = summary_axes_text(report, telling, shared);
    return md_code(pool, *axes ? pool_printf(pool, "%s (%s)", job->family, axes) : job->family);
}

static bool is_plain(const char *name)
{
    size_t length = strlen(name);
    bool is_reference = strcasestr(name, "GH-"); /* GH-7 means #7. */
    return length <= LONGEST_NAME && strspn(name, PLAIN_CHARACTERS) == length && !is_reference;
}

const char *summary_cell(Pool *pool, const char *name)
{
    return is_plain(name) ? name : md_cell(pool, name);
}

const char *summary_project_html(Pool *pool, const Group *project)
{
    if (is_plain(project->name))
        return *project->name ? project->name : "matrix";
    g_autofree char *line = text_line(project->name, LONGEST_NAME);
    g_autofree char *escaped = g_markup_escape_text(line, -1);
    return pool_printf(pool, "<code>%s</code>", escaped);
}
