/* Which of the configured jobs a change gets. */
#include "bot/policy/select.h"

static bool covers_change(const List *patterns, const Run *run)
{
    if (!list_size(patterns) || run->too_many_changes)
        return true;
    LIST_EACH (const char, path, run->changed)
        if (config_covers_path(patterns, path))
            return true;
    return false;
}

/* Adds the job and all that it needs to `chosen`. */
static void choose(GHashTable *by_name, GHashTable *chosen, const JobConfig *first)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    list_add(pending, first);
    while (pending->len) {
        const JobConfig *job = g_ptr_array_steal_index(pending, pending->len - 1);
        if (g_hash_table_add(chosen, (char *)job->name))
            LIST_EACH (const char, name, job->needs)
                list_add(pending, g_hash_table_lookup(by_name, name));
    }
}

static GHashTable *jobs_by_name(Pool *pool, const RepoConfig *repo)
{
    GHashTable *by_name = pool_table(pool);
    LIST_EACH (JobConfig, job, repo->jobs)
        g_hash_table_insert(by_name, (char *)job->name, job);
    return by_name;
}

static void choose_named(GHashTable *by_name, GHashTable *chosen, const List *names)
{
    LIST_EACH (const char, name, names) {
        const JobConfig *job = g_hash_table_lookup(by_name, name);
        if (job)
            choose(by_name, chosen, job);
    }
}

GHashTable *select_with_needs(Pool *pool, const RepoConfig *repo, const List *names)
{
    GHashTable *chosen = pool_table(pool);
    choose_named(jobs_by_name(pool, repo), chosen, names);
    return chosen;
}

Selection select_jobs(Pool *pool, const RepoConfig *repo, const Run *run, const List *requested)
{
    Selection selection = { pool_table(pool), pool_table(pool) };
    GHashTable *by_name = jobs_by_name(pool, repo);

    bool branch_has_jobs = false;
    LIST_EACH (const JobConfig, job, repo->jobs) {
        if (job->manual || !config_covers_branch(job->branches, run->base))
            continue;
        branch_has_jobs = true;
        if (covers_change(job->paths, run))
            choose(by_name, selection.selected, job);
    }
    selection.needs_no_jobs = branch_has_jobs && !g_hash_table_size(selection.selected);

    /* With none required, a run would pass whatever happened. */
    bool any_required = false;
    LIST_EACH (const JobConfig, job, repo->jobs)
        any_required |= job->required && g_hash_table_contains(selection.selected, job->name);
    LIST_EACH (const JobConfig, job, repo->jobs)
        if ((job->required || !any_required) &&
            g_hash_table_contains(selection.selected, job->name))
            g_hash_table_add(selection.required, (char *)job->name);

    choose_named(by_name, selection.selected, requested);
    return selection;
}
