/* What to do about a run that has not passed. Comments and the dashboard say the same. */
#include "bot/report/internal.h"

const char *advice_retest(Pool *pool, const RepoConfig *repo, const Run *run, Quote quote)
{
    if (run->verdict == VERDICT_PASSED || run_fails_only_by_target(pool, run))
        return NULL;
    const char *lead = "Push a fix or, if the change is not to blame,";
    if (run->verdict == VERDICT_ERROR)
        lead = verdict_missed_job(run)
                   ? pool_printf(pool, "If this change may do without %s,",
                                 quote(pool, verdict_missed_job(run)->name))
                   : "The change has neither passed nor failed. Once the cause is mended,";
    if (run->verdict == VERDICT_CANCELLED)
        lead = "Testing was stopped. When it should go on,";
    return pool_printf(pool, "%s comment %s or add the label %s to %s.", lead,
                       quote(pool, "/retest"), quote(pool, repo->labels[LABEL_RETEST]),
                       verdict_missed_job(run) ? "get a verdict on the jobs that remain"
                                               : "repeat what did not pass");
}

bool advice_target_is_broken(const Run *run)
{
    LIST_EACH (const Job, job, run->jobs)
        if (job->blame == BLAME_TARGET)
            return true;
    return false;
}

const char *advice_target_retest(Pool *pool, const Run *run, Quote quote)
{
    const char *jobs = run_count_blaming_target(run) == 1 ? "that job" : "those jobs";
    if (!advice_target_is_broken(run))
        return pool_printf(pool, "This pull request will be retested for %s.", jobs);
    return pool_printf(pool,
                       "This pull request stays red. It will be retested for %s once %s is fixed.",
                       jobs, quote(pool, run->checkout.base));
}

const char *advice_own_troubles(Pool *pool, const Run *run)
{
    int own = (int)run_own_troubles(pool, run)->len;
    return own ? pool_printf(pool, "The target does not explain %s that did not pass.",
                             md_count(pool, own, "other job"))
               : NULL;
}

/* The merge is that of docs/jenkins.md. Each command names the directory and needs the one before,
 * so that none can act on the repository that they are pasted in. */
TreeCommands advice_tree(Pool *pool, const Config *config, const Run *run)
{
    const char *url = link_repo_url(pool, config, run->target_repo);
    const char *target = run->checkout.target.hex;
    const char *directory = run_pull_number(run) ? pool_printf(pool, "pr-%d", run_pull_number(run))
                                                 : pool_printf(pool, "commit-%.10s", target);
    const char *fetch = pool_printf(pool, "fetch -q %s %s", url, target);
    LIST_EACH (const Change, change, run->checkout.changes)
        fetch = pool_printf(pool, "%s %s", fetch, change->head.hex);
    List *steps = pool_list(pool);
    list_add(steps, fetch);
    list_add(steps, pool_printf(pool, "checkout -qf --detach %s", target));
    list_add(steps, "clean -qffdx");
    LIST_EACH (const Change, change, run->checkout.changes)
        list_add(steps,
                 pool_printf(
                     pool,
                     "-c user.name=autotester -c user.email=autotester@invalid \\\n"
                     "    -c merge.directoryRenames=false merge -q --ff --no-edit --no-gpg-sign %s",
                     change->head.hex));
    TreeCommands commands = { directory, pool_printf(pool, "git init -q %s", directory) };
    LIST_EACH (const char, step, steps)
        commands.git = pool_printf(pool, "%s &&\ngit -C %s %s", commands.git, directory, step);
    if (list_size(run->checkout.changes) == 1)
        commands.autotester =
            pool_printf(pool, "autotester checkout --repo %s --source %s --target %s %s", url,
                        run->head.hex, target, directory);
    return commands;
}
