/* What went wrong in a run, for someone who may have no access to Jenkins. */
#include "bot/policy/run/alike.h"
#include "bot/report/internal.h"

enum {
    FAILURES_BYTES = COMMENT_BUDGET_BYTES / 2,
    SUMMARY_BYTES = FAILURES_BYTES / 4, /* For the list of jobs. */
    SHOWN_TESTS = 10,
    SHOWN_PULLS = 5,
    SHOWN_JOBS = 5, /* Of those that fail alike; of a matrix, only one. */
};

/* The other pull requests on which the job fails or, if it is given, that test of it. NULL if there
 * are none. They are named in code, where GitHub makes no cross-reference. */
static const char *others_with(const Report *report, const Job *job, const char *test)
{
    Pool *pool = report->pool;
    List *names = pool_list(pool);
    int count = 0;
    LIST_EACH (const OtherFailure, other, report->decision->other_failures)
        if (alike_other_failure(job, other) && (!test || pairs_get(other->failed_tests, test)) &&
            ++count <= SHOWN_PULLS)
            list_add(names, pool_printf(pool, "`#%d`", other->number));
    if (count > SHOWN_PULLS)
        list_add(names, pool_printf(pool, "and %d more", count - SHOWN_PULLS));
    return count ? list_join(pool, names, ", ") : NULL;
}

typedef const char *(*KeyOf)(const Report *report, const Job *job);

/* Lists of Job, in the order of their first ones. A job with no key has a list to itself. */
static List *grouped(const Report *report, const List *jobs, KeyOf key_of)
{
    List *groups = pool_list(report->pool);
    GHashTable *by_key = pool_table(report->pool);
    LIST_EACH (const Job, job, jobs) {
        const char *key = key_of(report, job);
        List *group = key ? g_hash_table_lookup(by_key, key) : NULL;
        if (!group) {
            group = pool_list(report->pool);
            list_add(groups, group);
        }
        if (key)
            g_hash_table_insert(by_key, (char *)key, group);
        list_add(group, job);
    }
    return groups;
}

/* "a", "a and b", "a, b and c" */
static const char *in_a_row(Pool *pool, List *names)
{
    const char *last = g_ptr_array_steal_index(names, names->len - 1);
    return names->len ? pool_printf(pool, "%s and %s", list_join(pool, names, ", "), last) : last;
}

/* Those of `group` from `first` on, of which there is at least one. */
static const char *names_of(const Report *report, const List *group, guint first,
                            const List *shared)
{
    List *names = pool_list(report->pool);
    guint shown = list_size(((const Job *)list_at(group, 0))->axes) ? 1 : SHOWN_JOBS, i = first;
    for (; i < MIN(group->len, shown); i++)
        list_add(names, summary_job_name(report, list_at(group, i), shared));
    if (i < group->len)
        list_add(names, md_count(report->pool, (int)(group->len - i), "more job"));
    return in_a_row(report->pool, names);
}

static const char *outcome_of(const Report *report, const Job *job)
{
    Pool *pool = report->pool;
    bool failed = job->state == JOB_FAILED;
    const char *others = failed ? others_with(report, job, NULL) : NULL;
    const char *note = "";
    if (job_blames_target(job))
        note = " It fails on the target too.";
    else if (others)
        note = pool_printf(pool, " It is also failing on %s, so this change may not be the cause.",
                           others);
    return pool_printf(pool, "%s: %s.%s", failed ? "failed" : "could not be tested",
                       words_cause(pool, list_last(job->builds), md_code), note);
}

/* A cell's name is too long to share a line. */
static const char *outcome_key(const Report *report, const Job *job)
{
    return list_size(job->axes) ? NULL : outcome_of(report, job);
}

/* `shared` holds the axes that are said once, and left out of the names. */
static void add_summary(const Report *report, GString *text, const List *jobs, const List *shared)
{
    Pool *pool = report->pool;
    if (list_size(shared))
        g_string_append_printf(text, "The matrix jobs below all have %s.\n\n",
                               md_code(pool, summary_axes_text(report, shared, NULL)));
    else if (list_size(jobs) && breakdown_applies(report->decision->run))
        g_string_append(text, "What did not pass:\n\n");
    int left_out = 0;
    const List *groups = grouped(report, jobs, outcome_key);
    LIST_EACH (const List, group, groups) {
        List *links = pool_list(pool);
        size_t bytes = text->len;
        LIST_EACH (const Job, job, group) {
            if (bytes >= SUMMARY_BYTES)
                break;
            list_add(links, link_job(report, job, summary_job_name(report, job, shared)));
            bytes += strlen(list_last(links));
        }
        left_out += (int)(group->len - links->len);
        if (links->len)
            g_string_append_printf(text, "- %s %s\n", in_a_row(pool, links),
                                   outcome_of(report, list_at(group, 0)));
    }
    if (left_out)
        g_string_append_printf(text, "- %s did not fit in this list.\n",
                               md_count(pool, left_out, "more job"));
    if (text->len)
        g_string_append_c(text, '\n');
}

static const char *failed_tests(const Report *report, const List *group, const List *shared)
{
    Pool *pool = report->pool;
    const Job *job = list_at(group, 0);
    const Build *build = list_last(job->builds);
    if (!build->failed_test_count)
        return "";
    int shown = (int)MIN(list_size(build->failed_tests), SHOWN_TESTS);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s failed in %s%s\n", md_count(pool, build->failed_test_count, "test"),
                    names_of(report, group, 0, shared),
                    shown ? ":\n" : "; the report is too large to read their names.");
    for (int i = 0; i < shown; i++) {
        const Pair *test = list_at(build->failed_tests, i);
        const char *others = others_with(report, job, test->name);
        g_string_append_printf(text, "- %s", md_code(pool, test->name));
        if (report->repo->report.test_messages && text_is_set(test->value))
            g_string_append_printf(text, ": %s", md_code(pool, test->value));
        if (others)
            g_string_append_printf(text, " (also failing on %s)", others);
        g_string_append_c(text, '\n');
    }
    if (shown && shown < build->failed_test_count)
        g_string_append_printf(text, "- and %d more\n", build->failed_test_count - shown);
    return pool_take(pool, g_string_free(g_string_append_c(text, '\n'), FALSE));
}

static const char *log_lines(const Report *report, const List *group, const List *shared)
{
    Pool *pool = report->pool;
    const Job *job = list_at(group, 0);
    const Build *build = list_last(job->builds);
    const char *name = summary_job_name(report, job, shared);
    if (!report->repo->report.log_lines)
        return ""; /* Lines may have been stored under another configuration. */
    if (!text_is_set(build->excerpt))
        return build->log_lines
                   ? pool_printf(pool, "The log of %s %s.\n\n", name,
                                 build->explained ? "could not be read" : "was not read in time")
                   : "";
    const char *alike =
        group->len > 1 ? pool_printf(pool, " (the same for %s)", names_of(report, group, 1, shared))
                       : "";
    return pool_printf(pool, "%s the log of %s%s:\n\n%s\n",
                       build->excerpt_is_tail ? "The end of" : "From", name, alike,
                       md_block(pool, build->excerpt));
}

static const char *tests_key(const Report *report, const Job *job)
{
    return alike_tests_key(report->pool, list_last(job->builds));
}

static const char *log_key(const Report *report, const Job *job)
{
    return alike_log_key(report->pool, list_last(job->builds));
}

static bool add_if_room(GString *text, const char *addition, size_t most_bytes)
{
    bool fits = !*addition || text->len + strlen(addition) <= most_bytes;
    if (fits)
        g_string_append(text, addition);
    return fits;
}

static void add_details(const Report *report, GString *text, const List *failed, const List *shared)
{
    GHashTable *left_out = pool_table(report->pool);
    static const struct {
        KeyOf key_of;
        const char *(*render)(const Report *, const List *group, const List *shared);
    } parts[] = { { tests_key, failed_tests }, { log_key, log_lines } };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const List *groups = grouped(report, failed, parts[i].key_of);
        LIST_EACH (const List, group, groups) {
            /* Tests leave half of the room to the logs. */
            size_t most_bytes = i ? FAILURES_BYTES : FAILURES_BYTES / 2;
            bool fits = add_if_room(text, parts[i].render(report, group, shared), most_bytes);
            LIST_EACH (const Job, job, fits ? NULL : group)
                g_hash_table_add(left_out, (char *)job->name);
        }
    }
    if (g_hash_table_size(left_out))
        g_string_append_printf(
            text, "Tests or log lines of %s did not fit in this comment.\n\n",
            md_count(report->pool, (int)g_hash_table_size(left_out), "failed job"));
}

static void add_checkout(const Report *report, GString *text)
{
    Pool *pool = report->pool;
    TreeCommands commands = advice_tree(pool, report->config, report->decision->run);
    g_string_append_printf(text,
                           "<details><summary>Get the tree that was tested</summary>\n\n"
                           "This replaces whatever is in the folder `%s`:\n\n%s\n",
                           commands.directory, md_block(pool, commands.git));
    if (commands.autotester)
        g_string_append_printf(text, "Or, with the bot's program:\n\n%s\n",
                               md_block(pool, commands.autotester));
    g_string_append(text, "</details>\n\n");
}

void failures_explain(const Report *report, GString *comment, const List *jobs)
{
    List *failed = pool_list(report->pool), *listed = pool_list(report->pool);
    bool merge_failed = false;
    LIST_EACH (const Job, job, jobs) {
        if (job->state == JOB_FAILED ||
            (job->state == JOB_ERROR && job_build(job)->cause == CAUSE_MACHINE))
            list_add(failed, job);
        if (job_failed_or_erred(job))
            list_add(listed, job);
        merge_failed |= job->state == JOB_FAILED && !kind_traits(job->kind)->starts_by_push;
    }
    const List *shared = summary_shared_axes(report, listed);

    g_autoptr(GString) text = g_string_new(NULL);
    add_summary(report, text, listed, shared);
    add_details(report, text, failed, shared);
    if (merge_failed)
        add_checkout(report, text);
    g_string_append(comment, text->str);
}
