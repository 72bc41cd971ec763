/* `check`: the branches that the configuration names, against those that exist. */
#include "base/clock.h"
#include "bot/cli/check.h"
#include "bot/policy/coverage.h"

enum {
    MOST_RULE_READS = 20
};

#define QUEUE_PREFIX "gh-readonly-queue/"

typedef struct {
    Check *check;
    const RepoConfig *repo;
    const GithubRepoSetup *setup;
    List *names;   /* Of those that can be a target: the default, the protected ones, the rest. */
    guint guarded; /* How many of them are not the rest. */
    List *queued;  /* The branches that a merge queue has made. */
    GHashTable *by_name; /* GithubBranch */
} Branches;

static void sort_out(Branches *branches, const List *all)
{
    Pool *pool = branches->check->pool;
    List *rest = pool_list(pool);
    branches->names = pool_list(pool);
    branches->queued = pool_list(pool);
    branches->by_name = pool_table(pool);
    LIST_EACH (GithubBranch, branch, all) {
        g_hash_table_insert(branches->by_name, (char *)branch->name, branch);
        if (g_str_has_prefix(branch->name, BATCH_FOLDER "/queue-") ||
            g_str_has_prefix(branch->name, BUILD_BRANCH_PREFIX))
            continue;
        if (g_str_has_prefix(branch->name, QUEUE_PREFIX))
            list_add(branches->queued, branch->name);
        else if (g_str_equal(branch->name, branches->setup->default_branch))
            g_ptr_array_insert(branches->names, 0, (char *)branch->name);
        else
            list_add(branch->is_protected ? branches->names : rest, branch->name);
    }
    branches->guarded = branches->names->len;
    g_ptr_array_extend(branches->names, rest, NULL, NULL);
}

static void say_gap(const Branches *branches, const Gap *gap)
{
    Check *check = branches->check;
    const char *name = branches->repo->name;
    const char *about = gap->job ? pool_printf(check->pool, "%s: job %s", name, gap->job) : name;
    const char *present = check_some_of(check->pool, branches->names);
    switch (gap->kind) {
    case GAP_NO_BRANCH:
        check_say(check, FINDING_PROBLEM, about,
                  "`branches: [%s]` matches no branch, so %s; the repository has %s", gap->patterns,
                  gap->job ? "it never runs" : "no pull request is tested", present);
        break;
    case GAP_IDLE_PATTERN:
        check_say(check, FINDING_WARNING, about,
                  "`%s` in `branches` matches no branch yet; the repository has %s", gap->patterns,
                  present);
        break;
    case GAP_JOB_NOT_USED:
        check_say(check, FINDING_WARNING, about,
                  "it never runs; compare its `branches` and `runs_for` with the repository's "
                  "`branches` and `branch_runs`");
        break;
    case GAP_NO_JOB_AT_ALL:
        check_say(check, FINDING_PROBLEM, about,
                  "no job runs for any pull request, so each ends in an error; see the jobs' "
                  "`branches`, `runs_for` and `manual`");
        break;
    case GAP_NO_PULL_JOB:
        check_say(check, FINDING_WARNING, about,
                  "no job runs for pull requests to %s, so each ends in an error; give it one, or "
                  "leave it out of `branches`",
                  gap->branch);
        break;
    case GAP_NO_BRANCH_JOB:
        check_say(check, FINDING_PROBLEM, about,
                  "`branch_runs` has no job for %s; see the jobs' `branches` and `runs_for`",
                  gap->branch);
        break;
    }
}

static bool has_queue_branch(const Branches *branches, const char *base)
{
    const char *prefix = pool_printf(branches->check->pool, QUEUE_PREFIX "%s/pr-", base);
    LIST_EACH (const char, name, branches->queued)
        if (g_str_has_prefix(name, prefix))
            return true;
    return false;
}

/* Without `github_queue` the bot sets no status on the queue's commits, and the queue waits. */
static void say_queue(const Branches *branches, const char *about, const List *required)
{
    Check *check = branches->check;
    const RepoConfig *repo = branches->repo;
    List *ours = pool_list(check->pool);
    for (int context = 0; context < CONTEXT_BRANCH; context++)
        if (list_has_name(required, repo->contexts[context]))
            list_add(ours, repo->contexts[context]);
    LIST_EACH (const JobConfig, job, repo->report.job_statuses ? repo->jobs : NULL)
        if (list_has_name(required, job->context) && !list_has(ours, job->context))
            list_add(ours, job->context);
    if (ours->len)
        check_say(
            check, FINDING_PROBLEM, about,
            "it has GitHub's merge queue, which would stall: it requires %s, and the bot "
            "does not test the queue's commits. Set `merge.github_queue`, or turn the queue off",
            check_some_of(check->pool, ours));
    else
        check_say(check, FINDING_WARNING, about,
                  "it has GitHub's merge queue, whose commits the bot does not test; the queue "
                  "stalls if any of the bot's statuses is required. See `merge.github_queue`");
    if (repo->merge.policy != MERGE_MANUAL)
        check_say(
            check, FINDING_WARNING, about,
            "the bot does not use the merge queue, so it can merge only if it may bypass that");
}

/* GitHub ejects a pull request whose checks have not ended in time, however they then end. */
static void check_queue_timeout(const Branches *branches, const char *about, const char *branch,
                                int minutes)
{
    Check *check = branches->check;
    List *slow = pool_list(check->pool);
    LIST_EACH (const JobConfig, job, minutes ? branches->repo->jobs : NULL)
        if (job->runs_for & RUN_FOR_QUEUE && !job->manual &&
            config_covers_branch(job->branches, branch) && job->timeout_ms > minutes * MINUTE_MS &&
            !list_has(slow, job->family))
            list_add(slow, job->family);
    if (slow->len)
        check_say(check, FINDING_WARNING, about,
                  "GitHub's merge queue waits %d minutes for checks, which is less than the "
                  "`timeout` of %s; raise its status check timeout, or lower `timeout`",
                  minutes, check_some_of(check->pool, slow));
}

/* Returns whether it may have GitHub's merge queue. The rules show a ruleset's; that of a classic
 * protection shows only while it is in use. */
static bool check_target(const Branches *branches, const char *branch)
{
    Check *check = branches->check;
    const RepoConfig *repo = branches->repo;
    const char *name = branches->setup->name;
    const char *about = pool_printf(check->pool, "%s: branch %s", repo->name, branch);
    g_autoptr(GError) error = NULL;
    const GithubBranchRules *rules =
        github_branch_rules(check->github, check->pool, name, branch, &error);
    if (config_has_queue(repo))
        check_up_to_date(check, repo, name, g_hash_table_lookup(branches->by_name, branch), rules);

    if (!has_queue_branch(branches, branch) && !(rules && rules->has_merge_queue)) {
        if (!rules)
            check_say_unknown(check, about, "whether it has a merge queue", error);
        return !rules;
    }
    if (repo->merge.github_queue) {
        check_say(check, FINDING_OK, about, "it has GitHub's merge queue");
        check_queue_timeout(branches, about, branch, rules ? rules->queue_timeout_minutes : 0);
    } else {
        say_queue(branches, about, rules ? rules->required_contexts : NULL);
    }
    return true;
}

static void check_targets(const Branches *branches)
{
    Check *check = branches->check;
    const RepoConfig *repo = branches->repo;
    bool may_have_queue = false;
    int reads = 0;
    for (guint i = 0; i < branches->names->len; i++) {
        const char *branch = list_at(branches->names, i);
        if ((i >= branches->guarded && !has_queue_branch(branches, branch)) ||
            !config_covers_branch(repo->branches, branch))
            continue;
        if (++reads > MOST_RULE_READS) {
            check_say(check, FINDING_UNKNOWN, repo->name,
                      "the rules of only %d of its protected branches were checked",
                      MOST_RULE_READS);
            return;
        }
        may_have_queue |= check_target(branches, branch);
    }
    if (repo->merge.github_queue && !may_have_queue)
        check_say(check, FINDING_WARNING, repo->name,
                  "`merge.github_queue` is on, but no covered branch shows GitHub's merge queue; "
                  "require it in a ruleset. That of a classic protection shows only while in use");
}

/* `about` names the branch, and `cure` is for one that is not there. */
static void check_tip(Check *check, const char *about, const char *tested, const char *repo,
                      const char *branch, const char *cure)
{
    g_autoptr(GError) error = NULL;
    Sha tip;
    if (github_branch_tip(check->github, tested, repo, branch, &tip, &error)) {
        check_say(check, FINDING_OK, about, "%s is at %.7s", branch, tip.hex);
        return;
    }
    Branches others = { check, .setup = &(GithubRepoSetup){ .default_branch = "" } };
    if (error_is(error, ERROR_NOT_FOUND))
        sort_out(&others, github_branches(check->github, check->pool, tested, repo, NULL));
    if (list_size(others.names) && !list_has(others.names, branch))
        check_say(check, FINDING_PROBLEM, about, "there is no branch %s; %s has %s", branch, repo,
                  check_some_of(check->pool, others.names));
    else
        check_say_failure(check, about, error, cure);
}

static void check_support(Check *check, const RepoConfig *repo, const char *name,
                          const char *target, bool only_if_it_follows)
{
    LIST_EACH (const SupportRepo, support, repo->support_repos) {
        const char *branch = config_support_branch(check->pool, support, target);
        if (!only_if_it_follows || !text_equal(branch, support->branch))
            check_tip(
                check,
                pool_printf(check->pool, "%s: support repository %s", repo->name, support->repo),
                name, support->repo, branch, "check its name and branch, and let the bot read it");
    }
}

static void check_named_branches(Check *check, const RepoConfig *repo, const char *name,
                                 const char *default_branch)
{
    check_support(check, repo, name, default_branch, false);
    bool is_on = repo->branch_runs.when != BRANCH_RUNS_NEVER;
    LIST_EACH (const char, branch, is_on ? repo->branch_runs.branches : NULL)
        check_tip(check, pool_printf(check->pool, "%s: branch_runs", repo->name), name, name,
                  branch, "check the branch's name");
}

void check_branches(Check *check, const RepoConfig *repo, const GithubRepoSetup *setup)
{
    Pool *pool = check->pool;
    check_named_branches(check, repo, setup->name, setup->default_branch);
    g_autoptr(GError) error = NULL;
    const List *all = github_branches(check->github, pool, setup->name, setup->name, &error);
    if (check_pushes_batches(repo) || check_dispatches(repo))
        check_batch_branches(check, repo, setup->name, all);
    if (!all) {
        check_say_unknown(check, repo->name, "which branches it has", error);
        return;
    }
    Branches branches = { check, repo, setup };
    sort_out(&branches, all);
    List *covered = pool_list(pool);
    LIST_EACH (const char, branch, branches.names)
        if (config_covers_branch(repo->branches, branch))
            list_add(covered, branch);
    if (covered->len && list_size(repo->branches))
        check_say(check, FINDING_OK, repo->name, "`branches` covers %s",
                  check_some_of(pool, covered));
    enum {
        MOST_TARGETS = 20
    };
    /* Without `branches`, most of them are nobody's target. */
    for (guint i = 0; list_size(repo->branches) && i < MIN(covered->len, MOST_TARGETS); i++)
        check_support(check, repo, setup->name, list_at(covered, i), true);
    const List *gaps = coverage_gaps(pool, repo, branches.names, setup->default_branch);
    LIST_EACH (const Gap, gap, gaps)
        say_gap(&branches, gap);
    check_targets(&branches);
}
