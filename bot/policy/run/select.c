/* Which of the configured jobs a change gets. */
#include "bot/policy/run/select.h"

#include "bot/policy/run/plan.h"

static bool covers_change(const List *patterns, const Run *run, const List *heeded)
{
    if (run->too_many_changes)
        return true;
    if (!list_size(patterns))
        return heeded->len || !list_size(run->changed);
    LIST_EACH (const char, path, heeded)
        if (config_covers_path(patterns, path))
            return true;
    return false;
}

/* What one set of path rules makes of a change. */
typedef struct {
    const List *heeded;
    GHashTable *unselected; /* The names of projects. */
} Reach;

static Reach reach_of(Pool *pool, const RepoConfig *repo, const Run *run)
{
    Reach reach = { projects_heeded_paths(pool, repo, run), pool_table(pool) };
    const List *changes = projects_inspect(pool, repo, reach.heeded, run->too_many_changes);
    LIST_EACH (const ProjectChange, change, changes)
        if (!change->selected)
            g_hash_table_add(reach.unselected, (char *)change->project->name);
    return reach;
}

static bool has_its_label(const JobConfig *job, const Run *run)
{
    LIST_EACH (const char, label, job->if_labels)
        if (list_has_name(run->job_labels, label))
            return true;
    return !list_size(job->if_labels);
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

/* Returns whether the branch has jobs at all, be it only for its merge queue. */
static bool choose_for_change(Pool *pool, const RepoConfig *repo, const Run *run, unsigned purpose,
                              GHashTable *by_name, GHashTable *chosen)
{
    unsigned purposes = RUN_FOR_PULL | (config_runs_queue_jobs(repo) ? RUN_FOR_QUEUE : 0);
    /* A jobs file's path rules cannot turn off a job of the admin's. */
    const RepoConfig *admins = repo->jobs_file.admins;
    Reach own = reach_of(pool, repo, run);
    Reach of_admins = admins && list_size(admins->jobs) ? reach_of(pool, admins, run) : own;
    const JobConfig *previous = NULL;
    /* Only a change that mends the file gets here without one, and it may need no job. */
    bool branch_has_jobs = config_lacks_jobs_file(repo);
    bool is_wanted = false;
    LIST_EACH (const JobConfig, job, repo->jobs) {
        const Reach *reach = job->is_from_file ? &own : &of_admins;
        if (!config_same_family(previous, job)) {
            bool is_for_branch =
                !job->manual && job->runs_for & purposes &&
                (!run->checkout.base || config_covers_branch(job->branches, run->checkout.base));
            branch_has_jobs |= is_for_branch;
            is_wanted = is_for_branch && job->runs_for & purpose && has_its_label(job, run) &&
                        covers_change(job->paths, run, reach->heeded);
        }
        previous = job;
        if (is_wanted &&
            !g_hash_table_contains(reach->unselected, pairs_get(job->axes, AXIS_PROJECT) ?: ""))
            choose(by_name, chosen, job);
    }
    return branch_has_jobs;
}

GHashTable *select_for_branch(Pool *pool, const RepoConfig *repo, const char *branch)
{
    List *names = pool_list(pool);
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (job->runs_for & RUN_FOR_BRANCH && config_covers_branch(job->branches, branch))
            list_add(names, job->name);
    return select_with_needs(pool, repo, names);
}

static GHashTable *required_among(Pool *pool, const RepoConfig *repo, GHashTable *selected)
{
    GHashTable *required = pool_table(pool);
    /* With none required, a run would pass whatever happened. */
    bool any_required = false;
    LIST_EACH (const JobConfig, job, repo->jobs)
        any_required |= job->required && g_hash_table_contains(selected, job->name);
    LIST_EACH (const JobConfig, job, repo->jobs)
        if ((job->required || !any_required) && g_hash_table_contains(selected, job->name))
            g_hash_table_add(required, (char *)job->name);
    return required;
}

/* Nobody would read an optional job's result, so it is not worth a machine. */
GHashTable *select_for_queue(Pool *pool, const RepoConfig *repo, const Run *run)
{
    GHashTable *selected = pool_table(pool);
    GHashTable *with_own = pool_table(pool), *by_name = jobs_by_name(pool, repo);
    choose_for_change(pool, repo, run, RUN_FOR_QUEUE, by_name, selected);
    choose_for_change(pool, repo, run, RUN_FOR_QUEUE | RUN_FOR_PULL, by_name, with_own);
    GHashTable *required = required_among(pool, repo, with_own);
    List *names = pool_list(pool);
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (g_hash_table_contains(required, job->name) &&
            g_hash_table_contains(selected, job->name))
            list_add(names, job->name);
    return select_with_needs(pool, repo, names);
}

static Selection select_suspects(Pool *pool, const RepoConfig *repo, const Run *run,
                                 const List *suspects)
{
    GHashTable *allowed = select_for_branch(pool, repo, run->checkout.base);
    List *names = pool_list(pool);
    LIST_EACH (const char, name, suspects)
        if (g_hash_table_contains(allowed, name))
            list_add(names, name);
    GHashTable *selected = select_with_needs(pool, repo, names);
    return (Selection){ selected, selected };
}

Selection select_jobs(Pool *pool, const RepoConfig *repo, const Run *run, const List *requested)
{
    if (run->reason == REASON_SUSPECT)
        return select_suspects(pool, repo, run, requested);
    if (run_is_for(run) == RUN_FOR_QUEUE) {
        GHashTable *jobs = run->reason == REASON_QUEUE ? select_with_needs(pool, repo, requested)
                                                       : select_for_queue(pool, repo, run);
        return (Selection){ jobs, jobs, !g_hash_table_size(jobs) };
    }
    Selection selection = { pool_table(pool) };
    GHashTable *by_name = jobs_by_name(pool, repo);
    if (run->reason == REASON_NEW_TIP)
        selection.selected = select_for_branch(pool, repo, run->checkout.base);
    else if (choose_for_change(pool, repo, run, RUN_FOR_PULL, by_name, selection.selected))
        selection.needs_no_jobs = !g_hash_table_size(selection.selected);
    selection.required = required_among(pool, repo, selection.selected);
    choose_named(by_name, selection.selected, requested);
    return selection;
}
