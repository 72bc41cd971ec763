#include "bot/policy/control.h"

#include "bot/policy/run/decide.h"

static bool same_name(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a ?: "", b ?: "") == 0;
}

static bool allows(const char *wanted, const char *name)
{
    return !text_is_set(wanted) || same_name(wanted, name);
}

bool selector_selects_subject(const Selector *selector, int64_t repo, int subject)
{
    return (!text_is_set(selector->repo) || selector->repo_id == repo) &&
           (!selector->pull || selector->pull == subject);
}

/* By its server, runner and job alone. */
static bool selector_selects_job(const Selector *selector, Selectable work)
{
    return allows(selector->server, work.server) && allows(selector->runner, work.runner) &&
           (allows(selector->job, work.name) || allows(selector->job, work.family));
}

static bool selector_selects(const Selector *selector, Selectable work)
{
    return selector_selects_subject(selector, work.repo, work.subject) &&
           selector_selects_job(selector, work);
}

List *selector_configured_jobs(Pool *pool, const Selector *selector, const Config *config)
{
    List *jobs = pool_list(pool);
    LIST_EACH (const RepoConfig, repo, config->repos)
        LIST_EACH (const JobConfig, job, allows(selector->repo, repo->name) ? repo->jobs : NULL)
            if (selector_selects_job(
                    selector,
                    (Selectable){ .server = job->server, job->runner, job->name, job->family }))
                list_add(jobs, job);
    return jobs;
}

bool selector_is_idle(Pool *pool, const Selector *selector, const Config *config)
{
    LIST_EACH (const RepoConfig, repo, config->repos)
        if (allows(selector->repo, repo->name) && config_lacks_jobs_file(repo))
            return false;
    return !selector_configured_jobs(pool, selector, config)->len;
}

bool selector_equal(const Selector *a, const Selector *b)
{
    return same_name(a->repo, b->repo) && a->pull == b->pull && same_name(a->server, b->server) &&
           same_name(a->runner, b->runner) && same_name(a->job, b->job);
}

const Control *pause_of_build(const List *pauses, Selectable work)
{
    LIST_EACH (const Control, pause, pauses)
        if (!pause->is_of_merges && selector_selects(&pause->selector, work))
            return pause;
    return NULL;
}

const Control *pause_of_run(const List *pauses, const Run *run, const Job **job)
{
    LIST_EACH (const Job, each, list_size(pauses) ? run->jobs : NULL) {
        const Control *pause =
            each->state == JOB_WAITING ? pause_of_build(pauses, SELECTABLE(each)) : NULL;
        if (pause) {
            *job = each;
            return pause;
        }
    }
    return NULL;
}

bool run_is_stalled(const Run *run, const List *pauses)
{
    bool is_stalled = false;
    LIST_EACH (const Job, job, run->jobs) {
        const Build *build = job_build(job);
        if (job_is_settled(job) || !build)
            continue;
        is_stalled = build->wait == WAIT_DISABLED ||
                     (job->state == JOB_WAITING && pause_of_build(pauses, SELECTABLE(job)));
        if (!is_stalled)
            break;
    }
    return is_stalled;
}

const Control *pause_of_merge(const List *pauses, int64_t repo, int number)
{
    LIST_EACH (const Control, pause, pauses)
        if (pause->is_of_merges && selector_selects_subject(&pause->selector, repo, number))
            return pause;
    return NULL;
}

const Control *pause_of_landing(const List *pauses, const Pull *pull, bool has_queue)
{
    LIST_EACH (const Control, pause, has_queue ? pauses : NULL)
        if (pause->selector.pull &&
            selector_selects_subject(&pause->selector, pull->repo, pull->number))
            return pause;
    return pause_of_merge(pauses, pull->repo, pull->number);
}

List *control_jobs(Pool *pool, const Control *control, const Run *run)
{
    List *jobs = pool_list(pool);
    bool is_for_run = control->kind == CONTROL_CANCEL || run_is_for(run) == RUN_FOR_PULL;
    LIST_EACH (const Job, job, is_for_run ? run->jobs : NULL) {
        bool is_in_state =
            control->kind == CONTROL_CANCEL
                ? !job_is_settled(job)
                : job_did_not_pass(job) || job->state == JOB_BLOCKED || job_left_unpassed(job);
        if (is_in_state && selector_selects(&control->selector, SELECTABLE(job)))
            list_add(jobs, job);
    }
    return jobs;
}

void control_cancel(Pool *pool, Run *run, const List *names, const char *reason)
{
    GHashTable *named = list_as_set(pool, names);
    LIST_EACH (Job, job, run->jobs)
        if (!job_is_settled(job) && g_hash_table_contains(named, job->name))
            run_cancel_job(job);
    run->cancelled_by = BY_AN_ADMIN;
    run->cancel_reason = reason;
}

static void foresee_retest(Pool *pool, Run *run, Retest retest, const List *names)
{
    bool repeats_all =
        retest == RETEST_ALL || retest == RETEST_MERGE_LINE ||
        (retest == RETEST_UNPASSED && run_count(run, JOB_PASSED) == (int)run->jobs->len);
    GHashTable *named = list_as_set(pool, names);
    LIST_EACH (Job, job, run->jobs) {
        bool is_repeated = repeats_all || g_hash_table_contains(named, job->name) ||
                           (retest == RETEST_UNPASSED && job->state != JOB_PASSED) ||
                           (retest == RETEST_TARGET_FIXED && job->blame == BLAME_FIXED_TARGET);
        if (is_repeated && job_is_settled(job) && job->state != JOB_DROPPED)
            run_restart_job(run, job);
    }
}

Run *control_foresee(Pool *pool, const Snapshot *snapshot)
{
    Run *run = snapshot->run ? run_copy(pool, snapshot->run) : NULL;
    const Pull *pull = snapshot->pull;
    if (run && pull && pull->retest != RETEST_NONE) {
        foresee_retest(pool, run, pull->retest, pull->retest_jobs);
        control_cancel(pool, run, pull->cancelled_jobs, NULL);
    }
    LIST_EACH (const ControlTask, task, snapshot->control_tasks)
        if (control_is_for(task, run) && task->kind == CONTROL_CANCEL)
            control_cancel(pool, run, task->jobs, task->reason);
        else if (control_is_for(task, run))
            foresee_retest(pool, run, RETEST_SELECTED, task->jobs);
    return run;
}
