/* Phrases that comments, statuses and the log have in common. */
#include "bot/policy/run/plan.h"
#include "bot/report/internal.h"

const char *words_plain(G_GNUC_UNUSED Pool *pool, const char *text)
{
    return text ?: "";
}

const char *words_short_sha(Pool *pool, const Sha *sha)
{
    return pool_printf(pool, "%.10s", sha->hex);
}

const char *words_ending(Ending ending)
{
    static const char *const words[] = {
        [ENDING_NONE] = "it was cancelled",
        [ENDING_PUSHED] = "there was a new push",
        [ENDING_RETARGETED] = "the target branch changed",
        [ENDING_CLOSED] = "the pull request was closed",
        [ENDING_RETESTED] = "a retest took its place",
        [ENDING_UNCOVERED] = "the bot no longer tests its target branch",
        [ENDING_REPO_REMOVED] = "the bot no longer tests this repository",
        [ENDING_DEQUEUED] = "the merge queue no longer needs it",
    };
    return words[ending];
}

const char *words_awaited_check(const Report *report)
{
    static const char *const states[] = {
        [CHECK_ABSENT] = "has not reported",
        [CHECK_PENDING] = "has not finished",
        [CHECK_FAILED] = "has failed",
    };
    const OtherCheck *check = &report->decision->awaited_check;
    return pool_printf(report->pool, "the required check %.60s %s", check->name,
                       states[check->state]);
}

bool words_has_only_queue_jobs(const Report *report, const Run *run)
{
    return run->needs_no_jobs && run_is_for(run) == RUN_FOR_PULL &&
           plan_has_queue_jobs(report->pool, report->repo, run);
}

const char *words_hold(const Report *report)
{
    if (report->decision->hold == HOLD_WIP)
        return pool_printf(report->pool, "On hold until the label %s is taken off",
                           report->repo->labels[LABEL_WIP]);
    if (report->decision->hold == HOLD_DRAFT && list_size(report->decision->pull.requested))
        return "Until this draft is marked ready for review, only /test starts jobs";
    return report->decision->hold == HOLD_DRAFT
               ? "On hold until this draft is marked ready for review"
               : "Starting after the configured start_delay";
}

void words_flag(const Report *report, GString *comment, Context context, const char *flag,
                const char *sentence)
{
    if (report->repo->report.flags)
        g_string_append_printf(comment, "Status Flag '%s' - %s\n\n",
                               report->repo->contexts[context], flag ?: sentence);
    else if (sentence)
        g_string_append_printf(comment, "%s\n\n", sentence);
}

bool words_needs_sha(const Report *report)
{
    return report->repo->inspection.require_sha || report->decision->pull.needs_sha;
}

const char *words_inspector(const Report *report)
{
    return config_has_inspectors(report->repo) ? "an inspector" : "a maintainer";
}

const char *words_inspectors(const Report *report)
{
    enum {
        MOST_NAMES = 30
    };
    Pool *pool = report->pool;
    List *names = pool_list(pool);
    LIST_EACH (const char, login, report->repo->inspection.inspectors.users)
        list_add(names, md_code(pool, login));
    LIST_EACH (const char, team, report->repo->inspection.inspectors.teams)
        list_add(names, pool_printf(pool, "the team %s", md_code(pool, team)));
    if (names->len > MOST_NAMES) {
        g_ptr_array_set_size(names, MOST_NAMES);
        list_add(names, "and more");
    }
    return names->len ? pool_printf(pool, " The inspectors are: %s.", list_join(pool, names, ", "))
                      : "";
}

const char *words_how_it_left(const RepoConfig *repo, const Job *job)
{
    LIST_EACH (const JobConfig, configured, repo ? repo->jobs : NULL)
        if (text_equal(configured->name, job->name) && list_size(configured->if_labels))
            return "lost its label";
    return "left the configuration";
}

const char *words_how_to_inspect(const Report *report)
{
    Pool *pool = report->pool;
    const char *command = pool_printf(pool, "`/ok-to-test %s`", report->decision->pull.head.hex);
    if (words_needs_sha(report))
        return pool_printf(pool, "comment %s", command);
    return pool_printf(pool, "add the label %s, or comment %s",
                       md_code(pool, report->repo->labels[LABEL_INSPECTED]), command);
}

const char *words_in_brackets(Pool *pool, const List *notes)
{
    return list_size(notes) ? pool_printf(pool, " (%s)", list_join(pool, notes, ", ")) : "";
}

const char *words_job_status(Pool *pool, const Job *job)
{
    static const char *const states[] = {
        [JOB_WAITING] = "⏳ WAITING",      [JOB_QUEUED] = "⏳ QUEUED",
        [JOB_RUNNING] = "▶️ STARTED", [JOB_PASSED] = "✅ PASSED",
        [JOB_FAILED] = "❌ FAILED",        [JOB_ERROR] = "⚠️ ERROR",
        [JOB_CANCELLED] = "🚫 CANCELLED",  [JOB_DROPPED] = "➖ NO LONGER SELECTED",
        [JOB_BLOCKED] = "⛔ BLOCKED",
    };
    const Build *build = job_build(job);
    List *notes = pool_list(pool);
    if (job->carried_from)
        list_add(notes, "carried over");
    if (job_is_flaky(job))
        list_add(notes, "flaky");
    if (job_passed_on_a_retest(job))
        list_add(notes, "passed on a retest");
    if (job_blames_target(job))
        list_add(notes, "on the target too");
    if (job->state == JOB_DROPPED && build && build->verdict == VERDICT_FAILED)
        list_add(notes, "it had failed");
    if (job->is_cut_short)
        list_add(notes, "since a required job failed");
    if (build && build->attempt > 1)
        list_add(notes, pool_printf(pool, "try %d", build->attempt));
    if (!job->required && job->state != JOB_DROPPED)
        list_add(notes, "optional");
    if (!build && list_size(job->needs) && (job->state == JOB_WAITING || job->state == JOB_BLOCKED))
        list_add(notes,
                 pool_printf(pool, "needs %s", md_cell(pool, list_join(pool, job->needs, ", "))));
    return pool_printf(pool, "%s%s", states[job->state], words_in_brackets(pool, notes));
}

const char *words_progress(Pool *pool, const Progress *progress)
{
    bool is_rough = progress->at_least && progress->at_least < progress->jobs;
    return pool_printf(pool, "%d%s of %s finished", progress->at_least, is_rough ? "+" : "",
                       md_count(pool, progress->jobs, "job"));
}

bool words_tests_merge(const Run *run)
{
    bool any_job = false;
    LIST_EACH (const Job, job, run->jobs) {
        if (job->state != JOB_DROPPED && !kind_traits(job->kind)->starts_by_push)
            return true;
        any_job |= job->state != JOB_DROPPED;
    }
    return !any_job;
}

/* NULL where the words for any build will do. */
static const char *workflow_cause(Pool *pool, const Build *build, const char *detail)
{
    switch (build->cause) {
    case CAUSE_RESULT:
        return pool_printf(pool, "GitHub Actions reports %s", detail);
    case CAUSE_QUEUE_TIMEOUT:
        return pool_printf(pool, "it never got a runner within its queue_timeout of %s",
                           md_duration(pool, build->queue_timeout_ms));
    case CAUSE_LOST:
        return kind_traits(build->kind)->has_own_branch && !build->build_number
                   ? "GitHub showed no run for its dispatch"
                   : "its run was deleted before its result was read";
    case CAUSE_NOT_QUEUED:
        return pool_printf(pool, "GitHub did not answer its dispatch, and showed no run: %s",
                           detail);
    case CAUSE_MACHINE:
        return build->fault == FAULT_AGENT_LOST ? "GitHub lost its connection to the runner" : NULL;
    case CAUSE_PUSH_REJECTED:
        return kind_traits(build->kind)->has_own_branch
                   ? pool_printf(pool, "its branch could not be pushed: %s", detail)
                   : NULL;
    case CAUSE_ABORTED:
        return "its run was cancelled on GitHub, and not by the bot";
    case CAUSE_NO_ACCESS:
        return pool_printf(pool, "the bot may not read the workflow's runs: %s", detail);
    default:
        return NULL;
    }
}

static const char *jenkins_result(Pool *pool, const Build *build, const char *detail)
{
    if (text_equal(build->detail, "UNSTABLE"))
        return "the code built, but tests failed";
    return build->fault == FAULT_TIMEOUT ? report_fault(build->fault)
                                         : pool_printf(pool, "Jenkins reports %s", detail);
}

const char *words_cause(Pool *pool, const Build *build, Quote quote)
{
    const char *detail = quote(pool, build->detail);
    const char *own =
        !kind_traits(build->kind)->on_jenkins ? workflow_cause(pool, build, detail) : NULL;
    if (own)
        return own;
    switch (build->cause) {
    case CAUSE_NONE:
        break;
    case CAUSE_RESULT:
        return jenkins_result(pool, build, detail);
    case CAUSE_TIMEOUT:
        return pool_printf(pool, "it ran past its timeout of %s and was stopped",
                           md_duration(pool, build->timeout_ms));
    case CAUSE_QUEUE_TIMEOUT:
        return pool_printf(pool, "it never got an agent within its queue_timeout of %s",
                           md_duration(pool, build->queue_timeout_ms));
    case CAUSE_OWN_TIMEOUT:
        return "it ran past the Jenkins job's own time limit";
    case CAUSE_PART_FAILED:
        return "a part of it failed, and another never got an agent";
    case CAUSE_MACHINE:
        return report_fault(build->fault);
    case CAUSE_NO_AGENT:
        return pool_printf(pool, "it never got an agent, and ended as %s while it waited", detail);
    case CAUSE_ABORTED_WAITING:
        return pool_printf(pool, "it never got an agent, and was aborted in Jenkins by %s", detail);
    case CAUSE_NO_REVISION:
        return pool_printf(pool, "it ended as %s before Jenkins had looked up the commit", detail);
    case CAUSE_LOST:
        return "Jenkins lost the build, or discarded it before its result was read";
    case CAUSE_ABORTED:
        return text_is_set(build->detail)
                   ? pool_printf(pool, "it was aborted in Jenkins by %s", detail)
                   : "someone cancelled it in Jenkins's queue";
    case CAUSE_NOT_QUEUED:
        return pool_printf(pool, "Jenkins did not queue it: %s", detail);
    case CAUSE_NO_ACCESS:
        return pool_printf(pool, "the Jenkins job is missing or closed to the bot: %s", detail);
    case CAUSE_JOB_DISABLED:
        return "the Jenkins job is disabled";
    case CAUSE_HEAD_NOT_SENT:
        return pool_printf(pool,
                           "the Jenkins job would drop the commit's SHA; an admin must declare %s",
                           text_is_set(build->detail) ? detail : "a parameter that carries it");
    case CAUSE_UNDECLARED:
        return pool_printf(pool, "the Jenkins job does not declare the parameter %s", detail);
    case CAUSE_UNSAFE_VALUE:
        return pool_printf(pool,
                           "the value of %s is unsafe in a shell; use a branch name of letters, "
                           "digits, dots, dashes and slashes",
                           detail);
    case CAUSE_BAD_VALUE:
        return pool_printf(pool, "the Jenkins job does not allow the configured value of %s",
                           detail);
    case CAUSE_SAME_REQUEST:
        return pool_printf(pool, "it would send Jenkins the same request as %s", detail);
    case CAUSE_PUSH_REJECTED:
        return pool_printf(pool, "the push to pull-request/%d was rejected: %s", build->subject,
                           detail);
    case CAUSE_NEVER_STARTED:
        return pool_printf(
            pool, "the push to pull-request/%d did not start it; an admin must check its trigger",
            build->subject);
    case CAUSE_NO_RERUN:
        return pool_printf(pool, "GitHub would not run it again: %s", detail);
    case CAUSE_NO_WORKFLOW:
        return "GitHub does not know the workflow; its file must be on the default branch";
    case CAUSE_NOT_DISPATCHED:
    case CAUSE_NO_BRANCH:
        return pool_printf(pool, "GitHub refused it: %s", detail);
    case CAUSE_BRANCH_MOVED:
        return pool_printf(pool, "someone pushed to its branch, so it tested %s instead", detail);
    case CAUSE_NO_SERVER:
        return "its Jenkins server is no longer configured";
    }
    return "";
}

const char *report_build_outcome(Pool *pool, const Build *build)
{
    static const char *const words[] = {
        [VERDICT_NONE] = "under way",      [VERDICT_PASSED] = "passed",
        [VERDICT_FAILED] = "failed",       [VERDICT_ERROR] = "error",
        [VERDICT_CANCELLED] = "cancelled",
    };
    const char *cause = words_cause(pool, build, words_plain);
    return pool_printf(pool, "%s%s%s", words[build->verdict], *cause ? ": " : "", cause);
}

const char *report_subject(Pool *pool, const char *repo, int subject, const char *branch)
{
    return subject_is_pull(subject)
               ? pool_printf(pool, "%s#%d", repo, subject)
               : pool_printf(pool, "%s@%s%s", repo, branch,
                             subject_kind(subject) == SUBJECT_QUEUE ? " (merge queue)" : "");
}
