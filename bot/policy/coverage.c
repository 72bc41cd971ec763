#include "bot/policy/coverage.h"

typedef struct {
    Pool *pool;
    const RepoConfig *repo;
    const List *branches;
    const List *covered; /* Whose pull requests are tested. */
    const List *tested;  /* By branch runs. */
    List *gaps;
} Coverage;

static void add(const Coverage *coverage, Gap gap)
{
    list_add(coverage->gaps, POOL_COPY(coverage->pool, &gap));
}

static List *taken_by(Pool *pool, const List *patterns, const List *branches)
{
    List *taken = pool_list(pool);
    LIST_EACH (const char, branch, branches)
        if (config_covers_branch(patterns, branch))
            list_add(taken, branch);
    return taken;
}

/* Returns whether the patterns take any branch. */
static bool look_at_patterns(const Coverage *coverage, const List *patterns, const char *job)
{
    Pool *pool = coverage->pool;
    if (!taken_by(pool, patterns, coverage->branches)->len) {
        List *texts = pool_list(pool);
        LIST_EACH (const void, pattern, patterns)
            list_add(texts, config_pattern_text(pattern));
        add(coverage, (Gap){ GAP_NO_BRANCH, job, .patterns = list_join(pool, texts, ", ") });
        return false;
    }
    List *so_far = pool_list(pool);
    guint taken_before = 0;
    LIST_EACH (const void, pattern, patterns) {
        List *alone = pool_list(pool);
        list_add(alone, pattern);
        list_add(so_far, pattern);
        guint taken = taken_by(pool, so_far, coverage->branches)->len;
        if (taken == taken_before && !taken_by(pool, alone, coverage->branches)->len)
            add(coverage, (Gap){ GAP_IDLE_PATTERN, job, .patterns = config_pattern_text(pattern) });
        taken_before = taken;
    }
    return true;
}

/* The kinds of run that test a pull request. */
static unsigned pull_purposes(const RepoConfig *repo)
{
    return RUN_FOR_PULL | (config_runs_queue_jobs(repo) ? RUN_FOR_QUEUE : 0);
}

static bool is_used(const Coverage *coverage, const JobConfig *job)
{
    Pool *pool = coverage->pool;
    return (job->runs_for & pull_purposes(coverage->repo) &&
            taken_by(pool, job->branches, coverage->covered)->len) ||
           (job->runs_for & RUN_FOR_BRANCH && taken_by(pool, job->branches, coverage->tested)->len);
}

/* A job that another needs runs with that one, whatever its own `branches` and `runs_for` say. */
static GHashTable *needed_families(Pool *pool, const RepoConfig *repo)
{
    GHashTable *names = pool_table(pool), *families = pool_table(pool);
    LIST_EACH (const JobConfig, job, repo->jobs)
        LIST_EACH (char, name, job->needs)
            g_hash_table_add(names, name);
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (g_hash_table_contains(names, job->name))
            g_hash_table_add(families, (char *)job->family);
    return families;
}

static bool has_job(const List *families, const char *branch, unsigned purposes)
{
    LIST_EACH (const JobConfig, job, families)
        if (job->runs_for & purposes && !(job->manual && purposes & RUN_FOR_PULL) &&
            config_covers_branch(job->branches, branch))
            return true;
    return false;
}

static void look_at_targets(const Coverage *coverage, const List *families,
                            const char *default_branch)
{
    List *bare = pool_list(coverage->pool);
    LIST_EACH (const char, branch, coverage->covered)
        if (!has_job(families, branch, pull_purposes(coverage->repo)))
            list_add(bare, branch);
    if (bare->len && bare->len == coverage->covered->len) {
        add(coverage, (Gap){ GAP_NO_JOB_AT_ALL });
        return;
    }
    /* With no `branches`, every topic branch is covered too, and few are ever a target. */
    LIST_EACH (const char, branch, bare)
        if (list_size(coverage->repo->branches) || g_str_equal(branch, default_branch))
            add(coverage, (Gap){ GAP_NO_PULL_JOB, .branch = branch });
}

static List *tested_branches(Pool *pool, const RepoConfig *repo, const List *branches,
                             const char *default_branch)
{
    const List *named = repo->branch_runs.branches;
    List *tested = pool_list(pool);
    LIST_EACH (const char, branch, repo->branch_runs.when == BRANCH_RUNS_NEVER ? NULL : branches)
        if (list_size(named) ? list_has(named, branch) : g_str_equal(branch, default_branch))
            list_add(tested, branch);
    return tested;
}

List *coverage_gaps(Pool *pool, const RepoConfig *repo, const List *branches,
                    const char *default_branch)
{
    Coverage coverage = {
        .pool = pool,
        .repo = repo,
        .branches = branches,
        .covered = taken_by(pool, repo->branches, branches),
        .tested = tested_branches(pool, repo, branches, default_branch),
        .gaps = pool_list(pool),
    };
    bool covers_any = look_at_patterns(&coverage, repo->branches, NULL);
    GHashTable *needed = needed_families(pool, repo);
    List *families = pool_list(pool);
    LIST_EACH (const JobConfig, job, repo->jobs) {
        if (config_same_family(list_last(families), job))
            continue;
        list_add(families, job);
        if (g_hash_table_contains(needed, job->family))
            continue;
        bool takes_any =
            !list_size(job->branches) || look_at_patterns(&coverage, job->branches, job->family);
        if (covers_any && takes_any && !is_used(&coverage, job))
            add(&coverage, (Gap){ GAP_JOB_NOT_USED, job->family });
    }
    if (config_lacks_jobs_file(repo))
        return coverage.gaps;
    look_at_targets(&coverage, families, default_branch);
    LIST_EACH (const char, branch, coverage.tested)
        if (!has_job(families, branch, RUN_FOR_BRANCH))
            add(&coverage, (Gap){ GAP_NO_BRANCH_JOB, .branch = branch });
    return coverage.gaps;
}
