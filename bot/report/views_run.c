/* Branches, runs, jobs and builds as JSON. */
#include "bot/policy/control.h"
#include "bot/policy/run/alike.h"
#include "bot/policy/run/breakdown.h"
#include "bot/policy/run/build.h"
#include "bot/report/views_internal.h"

const char *view_job_state(JobState state)
{
    static const char *const names[] = {
        [JOB_WAITING] = "waiting",     [JOB_QUEUED] = "queued",   [JOB_RUNNING] = "running",
        [JOB_PASSED] = "passed",       [JOB_FAILED] = "failed",   [JOB_ERROR] = "error",
        [JOB_CANCELLED] = "cancelled", [JOB_DROPPED] = "dropped", [JOB_BLOCKED] = "blocked",
    };
    return NAME_IN(names, state);
}

const char *view_verdict(Verdict verdict, const char *if_none)
{
    static const char *const names[] = {
        [VERDICT_PASSED] = "passed",
        [VERDICT_FAILED] = "failed",
        [VERDICT_ERROR] = "error",
        [VERDICT_CANCELLED] = "cancelled",
    };
    return verdict == VERDICT_NONE ? if_none : NAME_IN(names, verdict);
}

json_t *view_run(const View *view, const RunTally *tally)
{
    static const char *const reasons[] = {
        [REASON_NEW_HEAD] = "new_head",         [REASON_RETEST] = "retest",
        [REASON_RETEST_ALL] = "retest_all",     [REASON_MERGE_LINE] = "merge_line",
        [REASON_TARGET_FIXED] = "target_fixed", [REASON_NEW_TIP] = "new_tip",
        [REASON_SUSPECT] = "suspect",           [REASON_ADMIN_RETEST] = "admin_retest",
        [REASON_QUEUE] = "merge_queue",         [REASON_MERGE_GROUP] = "merge_group",
    };
    static const char *const endings[] = {
        [ENDING_PUSHED] = "pushed",       [ENDING_RETARGETED] = "retargeted",
        [ENDING_CLOSED] = "closed",       [ENDING_RETESTED] = "retested",
        [ENDING_UNCOVERED] = "uncovered", [ENDING_REPO_REMOVED] = "removed",
        [ENDING_DEQUEUED] = "dequeued",
    };
    const Run *run = tally->run;
    json_t *counts = json_object();
    for (int state = 0; state < JOB_STATES; state++)
        json_object_set_new(counts, view_job_state(state), json_integer(tally->jobs[state]));
    json_t *pulls = json_array();
    LIST_EACH (const Change, change, run->checkout.changes)
        json_array_append_new(pulls, json_integer(change->number));
    const char *state = view_verdict(run->verdict, run->ending ? "cancelled" : "running");
    return OBJECT(
        { "repo", view_text(view->repo->full_name) },
        { "repo_url", view_text(link_repo_url(view->pool, view->config, view->repo->full_name)) },
        { "number", view_number(run_pull_number(run)) },
        { "branch", view_text(subject_is_pull(run->subject) ? NULL : run->checkout.base) },
        { "subject", view_subject(view, run->subject, run->checkout.base) }, { "pulls", pulls },
        { "run", json_integer(run->run) }, { "state", json_string(state) },
        { "started_for", json_string(NAME_IN(reasons, run->reason)) },
        { "ending", view_text(run->ending ? NAME_IN(endings, run->ending) : NULL) },
        { "head", view_text(run->head.hex) }, { "source_branch", view_text(run->source_branch) },
        { "base", view_text(run->checkout.base) },
        { "target", view_text(run->checkout.target.hex) },
        { "inspector", view_text(run_inspector(run)) }, { "asked_by", view_text(run->asked_by) },
        { "cancelled_by", view_text(run->cancelled_by) },
        { "cancel_reason", view_text(run->cancel_reason) },
        { "created_ms", view_number(run->created_ms) }, { "ended_ms", view_number(run->ended_ms) },
        { "counts", counts });
}

json_t *view_breakages(const List *branch_results, Breakage breakage)
{
    json_t *array = json_array();
    LIST_EACH (const BranchResult, job, branch_results)
        if (job->breakage == breakage)
            json_array_append_new(array,
                                  OBJECT({ "job", view_text(job->name) },
                                         { "last_good", view_text(job->last_good.hex) },
                                         { "first_bad", view_text(job->first_bad.hex) },
                                         { "fixed_at", view_text(job->fixed_on.hex) },
                                         { "failed_tests", json_from_strings(job->failed_tests) }));
    return array;
}

json_t *view_branch(const View *view, const Branch *branch, const List *branch_results,
                    const RunTally *current)
{
    return OBJECT(
        { "repo", view_text(view->repo->full_name) }, { "branch", view_text(branch->name) },
        { "subject", view_subject(view, branch->subject, branch->name) },
        { "repo_url", view_text(link_repo_url(view->pool, view->config, view->repo->full_name)) },
        { "tested", json_boolean(branch->covered) }, { "reason", view_text(branch->reason) },
        { "broken", view_breakages(branch_results, BREAKAGE_OPEN) },
        { "fixed", view_breakages(branch_results, BREAKAGE_FIXED) },
        { "current_run", current ? view_run(view, current) : json_null() });
}

static json_t *figures_of(const Figures *figures)
{
    const CacheStats *cache = &figures->cache;
    return OBJECT(
        { "jobs", json_integer(figures->jobs) }, { "passed", json_integer(figures->passed) },
        { "failed", json_integer(figures->failed) }, { "error", json_integer(figures->errors) },
        { "blocked", json_integer(figures->blocked) },
        { "unfinished", json_integer(figures->unfinished) },
        { "flaky", json_integer(figures->flaky) }, { "carried", json_integer(figures->carried) },
        { "ran_ms", json_integer(figures->ran.total_ms) },
        { "longest_ms", json_integer(figures->ran.max_ms) },
        { "waited_ms", json_integer(figures->waited.total_ms) },
        { "cache_hits", cache->counted ? json_integer(cache->hits) : json_null() },
        { "cache_requests", cache->counted ? json_integer(cache->requests) : json_null() });
}

static json_t *groups_of(const List *groups)
{
    json_t *array = json_array();
    LIST_EACH (const Group, group, groups)
        json_array_append_new(array,
                              OBJECT({ "name", view_text(group->name) },
                                     { "suspect", json_boolean(group->mark >= MARK_SUSPECT) },
                                     { "figures", figures_of(&group->figures) }));
    return array;
}

static json_t *project_of(const Group *project)
{
    json_t *axes = json_array();
    LIST_EACH (const Axis, axis, project->axes)
        json_array_append_new(
            axes, OBJECT({ "name", view_text(axis->name) }, { "values", groups_of(axis->values) }));
    return OBJECT({ "name", view_text(project->name) },
                  { "figures", figures_of(&project->figures) }, { "axes", axes });
}

Build view_build_until_now(const View *view, const Build *build)
{
    Build timed = *build;
    timed.ended_ms = build->ended_ms ?: view->now_ms;
    timed.started_ms = build->started_ms ?: timed.ended_ms;
    return timed;
}

json_t *view_breakdown(const View *view, const Run *run)
{
    const RepoConfig *repo = config_repo(view->config, view->repo->name);
    Run *timed = run_copy(view->pool, run);
    LIST_EACH (const Job, job, timed->jobs)
        LIST_EACH (Build, build, job->builds)
            *build = view_build_until_now(view, build);
    Breakdown breakdown = breakdown_of(view->pool, timed, repo ? repo->report.hide_axes : NULL);
    json_t *projects = json_array(), *hints = json_array();
    LIST_EACH (const Group, project, breakdown.projects)
        json_array_append_new(projects, project_of(project));
    LIST_EACH (const Hint, hint, breakdown.hints)
        json_array_append_new(hints, OBJECT({ "axis", view_text(hint->axis) },
                                            { "value", view_text(hint->value->name) }));
    return OBJECT({ "figures", figures_of(&breakdown.figures) }, { "hints", hints },
                  { "projects", projects }, { "runners", groups_of(breakdown.runners) });
}

static const char *build_state(const Build *build)
{
    if (build_is_settled(build))
        return view_verdict(build->verdict, "cancelled");
    if (build->state == BUILD_WANTED)
        return "waiting";
    return build->started_ms && build->wait != WAIT_AGENT ? "running" : "queued";
}

static const Control *pause_of(const View *view, const Build *build)
{
    bool waits = build->state == BUILD_WANTED && !build_is_settled(build);
    return waits ? pause_of_build(view->pauses, SELECTABLE(build)) : NULL;
}

static const char *build_waits_for(const View *view, const Build *build)
{
    static const char *const names[] = {
        [WAIT_SLOT] = "slot",   [WAIT_SERVER] = "server", [WAIT_QUEUE] = "queue",
        [WAIT_AGENT] = "agent", [WAIT_BRANCH] = "branch", [WAIT_DISABLED] = "disabled",
    };
    if (build_is_settled(build))
        return NULL;
    if (build->wish == WISH_HOLD && build->state == BUILD_WANTED)
        return "hold";
    if (pause_of(view, build))
        return "pause";
    return build->wait == WAIT_NONE ? NULL : NAME_IN(names, build->wait);
}

static const char *why_it_waits(const View *view, const Build *build)
{
    const Control *pause = pause_of(view, build);
    if (pause)
        return pause->reason;
    return build->wait == WAIT_SERVER ? view_server_problem(view, build->server) : build->why;
}

/* What a failed build's `log` is, or why it has none. */
static const char *log_kind(const Build *build, bool shows_logs)
{
    if (build->verdict != VERDICT_FAILED && build->cause != CAUSE_MACHINE)
        return NULL;
    if (!shows_logs || !build->log_lines)
        return "withheld";
    if (text_is_set(build->excerpt))
        return build->excerpt_is_tail ? "end" : "cause";
    return build_is_unexplained(build) ? "unread" : "unreadable";
}

static json_t *failed_tests_of(const Build *build, bool shows_messages)
{
    json_t *array = json_array();
    LIST_EACH (const Pair, test, build->failed_tests)
        json_array_append_new(
            array, OBJECT({ "name", view_text(test->name) },
                          { "message", view_text(shows_messages ? test->value : NULL) }));
    return array;
}

static json_t *lines_of(const char *text)
{
    json_t *array = json_array();
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            json_array_append_new(array, view_text(*line));
    return array;
}

static json_t *steps_of(const Build *build)
{
    json_t *array = json_array();
    LIST_EACH (const Step, step, build->steps)
        json_array_append_new(array,
                              OBJECT({ "name", view_text(step->name) },
                                     { "state", view_text(view_verdict(step->verdict, NULL)) },
                                     { "ran_ms", json_integer(step->duration_ms) }));
    return array;
}

static json_t *build_outline(const View *view, const Build *build)
{
    Build timed = view_build_until_now(view, build);
    const char *url = view->link(view->pool, view->config, view->repo->full_name, build);
    return OBJECT(
        { "attempt", json_integer(build->attempt) }, { "state", json_string(build_state(build)) },
        { "waits_for", view_text(build_waits_for(view, build)) },
        { "why", view_text(why_it_waits(view, build)) }, { "server", view_text(build->server) },
        { "build_number", view_number(build->build_number) }, { "url", view_text(url) },
        { "wanted_ms", view_number(build->wanted_ms) },
        { "started_ms", view_number(build->started_ms) },
        { "ended_ms", view_number(build->ended_ms) },
        { "waited_ms", json_integer(build_waited_ms(&timed)) },
        { "ran_ms", json_integer(build_ran_ms(&timed)) });
}

static json_t *build_of(const View *view, const Build *build)
{
    /* Messages and log lines may have been stored under another configuration. */
    const RepoConfig *repo = config_repo(view->config, view->repo->name);
    bool shows_logs = repo && repo->report.log_lines;
    json_t *object = build_outline(view, build);
    json_object_update_new(
        object,
        OBJECT({ "cause", view_text(words_cause(view->pool, build, words_plain)) },
               { "failed_test_count", json_integer(build->failed_test_count) },
               { "failed_tests", failed_tests_of(build, repo && repo->report.test_messages) },
               { "log", lines_of(shows_logs ? build->excerpt : NULL) },
               { "log_kind", view_text(log_kind(build, shows_logs)) },
               { "steps", steps_of(build) }));
    return object;
}

json_t *view_job(const View *view, const Job *job, const List *other_failures)
{
    json_t *builds = json_array(), *others = json_array();
    LIST_EACH (const OtherFailure, other, job->state == JOB_FAILED ? other_failures : NULL)
        if (alike_other_failure(job, other))
            json_array_append_new(others, json_integer(other->number));
    LIST_EACH (const Build, build, job->builds)
        json_array_append_new(builds, build_of(view, build));
    return OBJECT(
        { "name", view_text(job->name) }, { "family", view_text(job->family) },
        { "axes", json_from_pairs(job->axes) }, { "runner", view_text(job->runner) },
        { "needs", json_from_strings(job->needs) }, { "required", json_boolean(job->required) },
        { "state", json_string(view_job_state(job->state)) },
        { "flaky", json_boolean(job_is_flaky(job)) },
        { "passed_on_retest", json_boolean(job_passed_on_a_retest(job)) },
        { "target_broken_at", view_text(job_blames_target(job) ? job->broken_at.hex : NULL) },
        { "also_failing_on", others }, { "carried_from", view_number(job->carried_from) },
        { "carried_from_pull", view_number(job->carried_pull) }, { "builds", builds });
}

json_t *view_queued(const View *view, const Build *build, const LineBuild *in_line)
{
    bool is_pull = subject_is_pull(build->subject);
    json_t *object =
        OBJECT({ "repo", view_text(view->repo->full_name) },
               { "number", view_number(is_pull ? build->subject : 0) },
               { "branch", view_text(is_pull ? NULL : build->base) },
               { "subject", view_subject(view, build->subject, build->base) },
               { "run", json_integer(build->run) }, { "job", view_text(build->name) },
               { "runner", view_text(build->runner) }, { "turn", view_number(in_line->turn) },
               { "expected_start_ms", view_number(in_line->starts_ms) },
               { "expected_end_ms", view_number(in_line->ends_ms) });
    json_object_update_new(object, build_outline(view, build));
    if (in_line->obstacle == OBSTACLE_STUCK)
        json_object_set_new(object, "waits_for", json_string("agent"));
    return object;
}
