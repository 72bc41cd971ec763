#include "bot/policy/run/breakdown.h"

#include "base/text.h"
#include "bot/logs/cache.h"
#include "bot/policy/run/build.h"

static void add_time(Times *times, int64_t duration_ms)
{
    /* Whole seconds, so that a total is the sum of the times that are shown. */
    duration_ms -= duration_ms % 1000;
    times->total_ms += duration_ms;
    times->max_ms = MAX(times->max_ms, duration_ms);
}

static bool has_run(const Build *build)
{
    return build && build->started_ms && build->ended_ms;
}

static void add_job(Figures *figures, const Job *job)
{
    const Build *build = job_build(job);
    figures->jobs++;
    figures->passed += job->state == JOB_PASSED;
    figures->failed += job->state == JOB_FAILED;
    figures->errors += job->state == JOB_ERROR;
    figures->blocked += job->state == JOB_BLOCKED;
    figures->unfinished += job->state == JOB_CANCELLED || !job_is_settled(job);
    figures->retried += build && build->attempt > 1;
    figures->flaky += job_is_flaky(job);
    figures->carried += job->carried_from != 0;
    if (!has_run(build))
        return;
    add_time(&figures->ran, build_ran_ms(build));
    add_time(&figures->waited, build_waited_ms(build));
    cache_stats_add(&figures->cache, &build->cache);
}

static Mark base_mark(const Figures *figures)
{
    if (figures_failures(figures))
        return figures->passed ? MARK_YELLOW : MARK_RED;
    return figures->passed == figures->jobs ? MARK_GREEN : MARK_INCOMPLETE;
}

/* Groups in the order of their first jobs. */
typedef struct {
    List *groups;
    GHashTable *by_name;
    Figures figures;
} Grouping;

static Grouping grouping_new(Pool *pool)
{
    return (Grouping){ pool_list(pool), pool_table(pool) };
}

static void grouping_add(Pool *pool, Grouping *grouping, const char *name, const Job *job)
{
    Group *group = g_hash_table_lookup(grouping->by_name, name);
    if (!group) {
        group = POOL_NEW(pool, Group);
        *group = (Group){ .name = name, .jobs = pool_list(pool) };
        g_hash_table_insert(grouping->by_name, (char *)name, group);
        list_add(grouping->groups, group);
    }
    list_add(group->jobs, job);
    add_job(&group->figures, job);
    add_job(&grouping->figures, job);
    group->mark = base_mark(&group->figures);
}

/* Text without regard to case, digits as numbers of any length: Clang9, Clang10, GCC6. */
static int compare_naturally(const char *a, const char *b)
{
    for (bool digits = false; *a || *b; digits = !digits) {
        if (!*a || !*b)
            return *a ? 1 : -1;
        if (digits) {
            a += strspn(a, "0");
            b += strspn(b, "0");
        }
        size_t in_a = digits ? strspn(a, G_CSET_DIGITS) : strcspn(a, G_CSET_DIGITS);
        size_t in_b = digits ? strspn(b, G_CSET_DIGITS) : strcspn(b, G_CSET_DIGITS);
        int by_length = (in_a > in_b) - (in_a < in_b);
        int by_text = g_ascii_strncasecmp(a, b, MIN(in_a, in_b));
        if (by_length || by_text)
            return digits ? by_length ?: by_text : by_text ?: by_length;
        a += in_a;
        b += in_b;
    }
    return 0;
}

static int by_value(const void *left, const void *right)
{
    const Group *a = *(Group *const *)left, *b = *(Group *const *)right;
    return compare_naturally(a->name, b->name) ?: strcmp(a->name, b->name);
}

static Axis *axis_of(Pool *pool, const char *name, const Grouping *values)
{
    Axis *axis = POOL_NEW(pool, Axis);
    *axis = (Axis){ name, base_mark(&values->figures), values->groups };
    g_ptr_array_sort(axis->values, by_value);
    Group *failing = NULL;
    LIST_EACH (Group, value, axis->values)
        if (figures_failures(&value->figures)) {
            axis->failing_values++;
            failing = value;
        }
    if (failing && axis->failing_values == 1 && list_size(axis->values) > 1) {
        axis->mark = failing->mark = failing->figures.passed ? MARK_SUSPECT : MARK_CULPRIT;
        axis->singled_out = failing;
    }
    return axis;
}

static int rank(const Axis *axis)
{
    int values = (int)list_size(axis->values);
    if (axis->singled_out)
        return 0;
    if (axis->failing_values && axis->failing_values < values)
        return 1;
    return axis->failing_values && values == 1 ? 2 : 3;
}

static int by_rank(const void *left, const void *right)
{
    const Axis *a = *(Axis *const *)left, *b = *(Axis *const *)right;
    return rank(a) - rank(b) ?: strcmp(a->name, b->name);
}

static List *axes_of(Pool *pool, const List *jobs, const List *hidden_axes, bool with_project)
{
    GHashTable *by_name = pool_table(pool);
    List *names = pool_list(pool);
    LIST_EACH (const Job, job, jobs)
        LIST_EACH (const Pair, pair, job->axes) {
            if (!breakdown_shows(pair, hidden_axes) ||
                (!with_project && text_equal(pair->name, AXIS_PROJECT)))
                continue;
            Grouping *values = g_hash_table_lookup(by_name, pair->name);
            if (!values) {
                values = POOL_NEW(pool, Grouping);
                *values = grouping_new(pool);
                g_hash_table_insert(by_name, (char *)pair->name, values);
                list_add(names, pair->name);
            }
            grouping_add(pool, values, pair->value, job);
        }
    List *axes = pool_list(pool);
    LIST_EACH (const char, name, names)
        list_add(axes, axis_of(pool, name, g_hash_table_lookup(by_name, name)));
    g_ptr_array_sort(axes, by_rank);
    return axes;
}

static int by_share_of_failures(const void *left, const void *right)
{
    /* All have the same failures. */
    return (*(Hint *const *)left)->value->figures.passed -
           (*(Hint *const *)right)->value->figures.passed;
}

static List *hints_of(Pool *pool, const List *jobs, const List *hidden_axes, int failures)
{
    List *hints = pool_list(pool);
    List *axes = failures ? axes_of(pool, jobs, hidden_axes, true) : NULL;
    LIST_EACH (const Axis, axis, axes) {
        Hint hint = { axis->name, axis->singled_out };
        if (hint.value && figures_failures(&hint.value->figures) == failures)
            list_add(hints, POOL_COPY(pool, &hint));
    }
    g_ptr_array_sort(hints, by_share_of_failures);
    return hints;
}

static int by_size(const void *left, const void *right)
{
    return (*(Group *const *)right)->figures.jobs - (*(Group *const *)left)->figures.jobs;
}

static int by_failures(const void *left, const void *right)
{
    const Group *a = *(Group *const *)left, *b = *(Group *const *)right;
    return figures_failures(&b->figures) - figures_failures(&a->figures)
               ?: by_size(left, right)
                  ?: strcmp(a->name, b->name);
}

static int64_t wall_ms(const List *jobs)
{
    int64_t first_ms = INT64_MAX, last_ms = 0;
    LIST_EACH (const Job, job, jobs)
        LIST_EACH (const Build, build, job->builds)
            if (has_run(build)) {
                first_ms = MIN(first_ms, build->started_ms);
                last_ms =
                    MAX(last_ms, build->started_ms + build->agent_wait_ms + build_ran_ms(build));
            }
    return last_ms ? last_ms - first_ms : -1;
}

static const char *project_of(const Job *job, const List *hidden_axes)
{
    const char *project = pairs_get(job->axes, AXIS_PROJECT);
    return project && !list_has(hidden_axes, AXIS_PROJECT) ? project : "";
}

Breakdown breakdown_outline(Pool *pool, const Run *run, const List *hidden_axes)
{
    Grouping projects = grouping_new(pool), runners = grouping_new(pool);
    Breakdown breakdown = { .projects = projects.groups, .runners = runners.groups };
    List *jobs = pool_list(pool);
    LIST_EACH (const Job, job, run->jobs) {
        if (job->state == JOB_DROPPED)
            continue;
        list_add(jobs, job);
        add_job(&breakdown.figures, job);
        if (list_size(job->axes))
            grouping_add(pool, &projects, project_of(job, hidden_axes), job);
        if (text_is_set(job->runner))
            grouping_add(pool, &runners, job->runner, job);
    }
    g_ptr_array_sort(breakdown.projects, by_failures);
    g_ptr_array_sort(breakdown.runners, by_size); /* The sort is stable. */
    breakdown.mark = base_mark(&breakdown.figures);
    breakdown.wall_ms = wall_ms(jobs);
    return breakdown;
}

Breakdown breakdown_of(Pool *pool, const Run *run, const List *hidden_axes)
{
    Breakdown breakdown = breakdown_outline(pool, run, hidden_axes);
    List *cells = pool_list(pool);
    LIST_EACH (Group, project, breakdown.projects) {
        project->axes = axes_of(pool, project->jobs, hidden_axes, false);
        g_ptr_array_extend(cells, project->jobs, NULL, NULL);
    }
    breakdown.hints = hints_of(pool, cells, hidden_axes, figures_failures(&breakdown.figures));
    return breakdown;
}

bool breakdown_shows(const Pair *axis, const List *hidden_axes)
{
    return text_is_set(axis->value) && !list_has(hidden_axes, axis->name);
}

bool breakdown_applies(const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (list_size(job->axes) && job->state != JOB_DROPPED)
            return true;
    return false;
}
