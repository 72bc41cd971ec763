/* The back end for `workflow` jobs. A build's run is the one that its push started, or a new
 * attempt of an earlier one; or, for `dispatch: true`, see dispatch.c. */
#include <inttypes.h>

#include "bot/backends/actions/internal.h"
#include "github/setup.h"

enum {
    POLLS_BEFORE_ASKING_AGAIN = 6, /* Reads lag. */
    NEW_RUN_WITHIN_MS = MINUTE_MS, /* Until then, an old run of the same commit is passed over. */
    LATE_RUN_WITHIN_MS = 10 * MINUTE_MS,
    POLLS_BEFORE_FORCE = 12, /* Steps with `if: always()` outlive a plain cancel. */
    MOST_CANCELS = 15,
    DIAGNOSE_WITHIN_MS = 30 * SECOND_MS, /* Without its jobs, a failure says nothing. */
    CONCLUSION_CHARS = 40,
};

static void *open_server(Pool *pool, const Config *config, G_GNUC_UNUSED const ServerConfig *server,
                         GithubClient *github, Pace *pace)
{
    int64_t poll_ms = workflow_poll_ms(config);
    *pace = (Pace){ poll_ms,
                    .absent_ms = POLLS_BEFORE_ASKING_AGAIN * poll_ms,
                    .start_ms = NEW_RUN_WITHIN_MS,
                    .late_ms = LATE_RUN_WITHIN_MS,
                    .stop_ms = POLLS_BEFORE_FORCE * poll_ms,
                    .most_stops = MOST_CANCELS,
                    .diagnose_ms = DIAGNOSE_WITHIN_MS };
    Actions actions = { config, github };
    return POOL_COPY(pool, &actions);
}

static const List *handle_for(Pool *pool, const GithubRun *run, int attempt)
{
    List *handle = pool_list(pool);
    handle_set(pool, handle, "run", run->id);
    handle_set(pool, handle, "attempt", attempt);
    return handle;
}

/* From the first job of this attempt, since the run's own start includes the wait for a runner. 0
 * if the jobs cannot be read. */
static int64_t read_duration_ms(const Visit *visit, const Tracked *tracked, const GithubRun *run)
{
    const List *jobs =
        github_run_jobs(actions_github(visit), visit->pool, tracked->repo, run->id, NULL);
    int64_t first_s = run->updated_at_s;
    LIST_EACH (const GithubJob, job, jobs)
        if (job->started_at_s && job->started_at_s >= run->started_at_s)
            first_s = MIN(first_s, job->started_at_s);
    return (run->updated_at_s - first_s) * SECOND_MS;
}

void actions_see_run(const Visit *visit, Tracked *tracked, const GithubRun *run)
{
    Observation *seen = &tracked->seen;
    tracked->build->handle = handle_for(visit->pool, run, run->attempt);
    *seen = (Observation){ SEEN_RUNNING, .number = run->number, .has_steps = true };
    if (run->status == GITHUB_RUN_COMPLETED) {
        seen->sight = SEEN_ENDED;
        seen->duration_ms = read_duration_ms(visit, tracked, run);
        seen->outcome =
            (BuildOutcome){ result_verdict(actions_conclusions, run->conclusion),
                            pool_take(visit->pool, text_line(run->conclusion, CONCLUSION_CHARS)) };
        /* GitHub does not say who cancelled it. */
        seen->cause = seen->outcome.verdict == VERDICT_CANCELLED ? CAUSE_ABORTED : CAUSE_NONE;
    } else if (run->status == GITHUB_RUN_QUEUED && tracked->build->state != BUILD_RUNNING) {
        /* A run shows as queued again whenever all its jobs wait for runners. */
        seen->sight = SEEN_QUEUED;
        seen->wait = WAIT_QUEUE;
    }
    seen->started_ms = visit->now_ms - seen->duration_ms;
}

/* The build has no attempt of its own yet, and `run` could be given another. */
static void offer_repeat(const Visit *visit, Tracked *tracked, const GithubRun *run)
{
    tracked->found = run;
    tracked->seen.trigger_handle = handle_for(visit->pool, run, run->attempt + 1);
    tracked->seen.is_paused =
        visit->now_ms < github_limited_until_ms(actions_github(visit), GITHUB_LIMIT_CONTENT);
    if (tracked->seen.is_paused)
        tracked->seen.wait = WAIT_QUEUE;
}

static void follow_run(Visit *visit, Tracked *tracked)
{
    const Build *build = tracked->build;
    int64_t attempt = handle_get(build->handle, "attempt");
    g_autoptr(GError) problem = NULL;
    const GithubRun *run = github_run(actions_github(visit), visit->pool, tracked->repo,
                                      handle_get(build->handle, "run"), &problem);
    if (!run) {
        Cause cause = error_is(problem, ERROR_NOT_FOUND) ? CAUSE_LOST : CAUSE_NO_ACCESS;
        tracked_note_problem(visit, tracked, cause, problem);
    } else if (run->attempt > attempt && build_is_settled(build)) {
        tracked->seen.sight = SEEN_NOT_OURS;
    } else if (run->attempt >= attempt) { /* Someone may have run it again by hand. */
        actions_see_run(visit, tracked, run);
    } else if (build->posts && !build->build_number) {
        tracked->seen = (Observation){ SEEN_ABSENT, .wait = build->wait, .cause = CAUSE_NO_RERUN,
                                       .detail = "no new attempt began" };
        if (build->state == BUILD_POSTING)
            offer_repeat(visit, tracked, run);
    } /* Otherwise the read is older than an earlier one, and says nothing. */
}

/* Whether an earlier build of ours has had this attempt, or a later one. */
static bool is_spent(const Tracked *tracked, const GithubRun *run)
{
    LIST_EACH (const Build, twin, tracked->facts.twins) {
        int64_t id = handle_get(twin->handle, "run");
        if (tracked_comes_after(tracked, twin) &&
            (run->id == id ? run->attempt <= handle_get(twin->handle, "attempt") : run->id < id))
            return true;
    }
    return false;
}

/* An earlier build that is still being stopped would cancel a new attempt, and one that is still
 * being explained would get the new attempt's jobs. */
static bool is_still_in_use(const Tracked *tracked)
{
    LIST_EACH (const Build, twin, tracked->facts.twins)
        if (tracked_comes_after(tracked, twin) &&
            (twin->state != BUILD_DONE || build_is_unexplained(twin)))
            return true;
    return false;
}

static void find_run(Visit *visit, Tracked *tracked)
{
    const Build *build = tracked->build;
    const PushTask *push = tracked->facts.push;
    const GithubRun *run = NULL;
    g_autoptr(GError) problem = NULL;
    if (!github_run_find(actions_github(visit), visit->pool, tracked->repo, build->path,
                         push_branch_name(visit->pool, build->subject), &build->head, &run,
                         &problem)) {
        tracked_note_problem(visit, tracked, CAUSE_NO_ACCESS, problem);
        return;
    }
    tracked->seen = (Observation){ SEEN_ABSENT, .wait = WAIT_BRANCH };
    bool is_pushed = push_is_at(push, &build->head);
    bool predates_push = run && is_pushed && run->created_at_s < push->since_s;
    if (run && !predates_push && !is_spent(tracked, run)) {
        actions_see_run(visit, tracked, run);
    } else if (!run || !is_pushed || build_is_settled(build)) {
        return;
    } else if (run->status != GITHUB_RUN_COMPLETED || is_still_in_use(tracked)) {
        tracked->seen = (Observation){ SEEN_BUSY, .wait = WAIT_QUEUE, .cause = CAUSE_NO_RERUN,
                                       .detail = "its last attempt has not ended" };
    } else {
        bool has_new_push = predates_push || push->pushed_ms >= build->wanted_ms;
        tracked->seen.is_repeat =
            !has_new_push || visit->now_ms - push->pushed_ms - build->paused_ms > NEW_RUN_WITHIN_MS;
        offer_repeat(visit, tracked, run);
    }
}

static void observe(Visit *visit)
{
    LIST_EACH (Tracked, tracked, visit->builds) {
        const Build *build = tracked->build;
        tracked->seen = (Observation){ SEEN_NO_ANSWER };
        /* GitHub refuses to repeat a run that is under way, and no dispatch is repeated. So there
         * are no doubles to watch for. */
        if (build->build_number ? build->state == BUILD_DONE
                                : build_is_settled(build) && tracked_has_successor(tracked))
            tracked->seen.sight = SEEN_NOT_OURS;
        else if (visit->now_ms < github_blocked_until_ms(actions_github(visit)))
            continue;
        else if (kind_traits(build->kind)->has_own_branch)
            dispatch_observe(visit, tracked);
        else if (handle_get(build->handle, "run"))
            follow_run(visit, tracked);
        else
            find_run(visit, tracked);
    }
}

/* Other endings, such as a workflow file that does not parse, leave no failed job to repeat. */
static bool has_failed_jobs(const GithubRun *run)
{
    return text_equal(run->conclusion, "failure") || text_equal(run->conclusion, "timed_out") ||
           text_equal(run->conclusion, "cancelled");
}

static void repeat(Visit *visit, Tracked *tracked)
{
    const GithubRun *run = tracked->found;
    bool only_failed = !tracked->build->repeats_all && has_failed_jobs(run);
    g_autoptr(GError) problem = NULL;
    if (!github_run_repeat(actions_github(visit), tracked->repo, run->id, only_failed, &problem)) {
        tracked_note_failed_trigger(visit, tracked, CAUSE_NO_RERUN, problem);
        return;
    }
    tracked->seen = (Observation){ SEEN_ACCEPTED, .wait = WAIT_QUEUE };
    tracked_log(tracked, "repeating %s of run #%" PRId64, only_failed ? "the failed jobs" : "all",
                run->number);
}

static void start(Visit *visit, Tracked *tracked)
{
    (kind_traits(tracked->build->kind)->has_own_branch ? dispatch_start : repeat)(visit, tracked);
}

static void cancel(Visit *visit, Tracked *tracked)
{
    const Build *build = tracked->build;
    bool by_force = build->stops > 0;
    g_autoptr(GError) problem = NULL;
    github_run_cancel(actions_github(visit), tracked->repo, handle_get(build->handle, "run"),
                      by_force, &problem);
    /* A run that is only just there refuses. One that refuses for good must not be asked for ever.
     */
    bool is_new = visit->now_ms - MAX(build->posted_ms, build->wanted_ms) < NEW_RUN_WITHIN_MS;
    bool is_denied = error_is_final(problem) && !error_is(problem, ERROR_REFUSED);
    if (!is_denied && (error_is(problem, ERROR_RATE_LIMITED) || (problem && is_new))) {
        tracked->seen = (Observation){ SEEN_NO_ANSWER };
        return;
    }
    tracked->seen = (Observation){ is_denied ? SEEN_NOT_OURS : SEEN_STOP_HEARD };
    tracked_log(tracked, "%s run #%" PRId64 "%s%s%s", problem ? "could not cancel" : "cancelling",
                build->build_number, by_force ? " by force" : "", problem ? ": " : "",
                problem ? problem->message : "");
}

static const char *page_of(Pool *pool, const Config *config, const char *repo, const Build *build)
{
    const char *actions = pool_printf(pool, "%s/%s/actions", config->github.url, repo);
    int64_t id = handle_get(build->handle, "run");
    if (!id)
        return pool_printf(pool, "%s/workflows/%s", actions, http_escape(pool, build->path));
    const char *run = pool_printf(pool, "%s/runs/%" PRId64, actions, id);
    /* An attempt that has only been asked for has no page. */
    return build->started_ms ? pool_printf(pool, "%s/attempts/%" PRId64, run,
                                           handle_get(build->handle, "attempt"))
                             : run;
}

static JobCheck check(void *server, Pool *pool, const char *repo, G_GNUC_UNUSED JobKind kind,
                      const char *path, GError **error)
{
    const char *state = github_workflow_state(((Actions *)server)->github, pool, repo, path, error);
    bool is_off = state && !text_equal(state, "active");
    return (JobCheck){ is_off ? pool_printf(pool, "it is %s; enable it under Actions", state)
                              : NULL };
}

const Backend actions_backend = {
    .open = open_server,
    .observe = observe,
    .prepare = dispatch_prepare,
    .start = start,
    .stop = cancel,
    .diagnose = actions_readers,
    .link = page_of,
    .check = check,
};
