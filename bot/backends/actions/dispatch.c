/* Workflows that the bot starts by `workflow_dispatch`. A build's run is the one that GitHub names
 * in its reply, or else the one on the build's own branch. */
#include <inttypes.h>

#include "bot/backends/actions/internal.h"
#include "bot/policy/run/build_branch.h"

/* GitHub is asked nothing: only a dispatch tells whether the workflow takes these inputs. */
void dispatch_prepare(Visit *visit, Tracked *tracked)
{
    bool is_limited =
        clock_now_ms() < github_limited_until_ms(actions_github(visit), GITHUB_LIMIT_CONTENT);
    tracked->seen =
        is_limited ? (Observation){ SEEN_BUSY, .wait = WAIT_SERVER } : (Observation){ SEEN_READY };
}

void dispatch_start(Visit *visit, Tracked *tracked)
{
    Build *build = tracked->build;
    GithubDispatch dispatch = { build->path, build_branch_name(visit->pool, build), build->form };
    g_autoptr(GError) problem = NULL;
    if (!github_workflow_dispatch(actions_github(visit), tracked->repo, &dispatch, &problem)) {
        Cause cause = dispatch.is_branch_unknown           ? CAUSE_NO_BRANCH
                      : error_is(problem, ERROR_NOT_FOUND) ? CAUSE_NO_WORKFLOW
                                                           : CAUSE_NOT_DISPATCHED;
        tracked_note_failed_trigger(visit, tracked, cause, problem);
        return;
    }
    List *handle = pool_list(visit->pool);
    handle_set(visit->pool, handle, "run", dispatch.run);
    build->handle = handle;
    tracked->seen = (Observation){ SEEN_ACCEPTED, .wait = WAIT_QUEUE };
    tracked_log(tracked, "dispatched for %s, on %s", build->merged.hex, dispatch.branch);
}

/* Leaves `*run` NULL if GitHub shows none. */
static bool look_up(const Visit *visit, const Tracked *tracked, const GithubRun **run,
                    GError **error)
{
    const Build *build = tracked->build;
    GithubClient *github = actions_github(visit);
    int64_t id = handle_get(build->handle, "run");
    if (!id)
        return github_run_find_dispatched(github, visit->pool, tracked->repo, build->path,
                                          build_branch_name(visit->pool, build), run, error);
    *run = github_run(github, visit->pool, tracked->repo, id, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        g_clear_error(error);
    return !*error;
}

static void see_run(const Visit *visit, Tracked *tracked, const GithubRun *run)
{
    Observation *seen = &tracked->seen;
    actions_see_run(visit, tracked, run);
    /* Its first jobs have ended, and all the rest wait for runners. */
    if (seen->sight == SEEN_RUNNING && run->status == GITHUB_RUN_QUEUED)
        seen->wait = WAIT_AGENT;
    if (seen->sight == SEEN_ENDED && !sha_equal(&run->head, &tracked->build->merged)) {
        seen->cause = CAUSE_BRANCH_MOVED;
        seen->detail = pool_printf(visit->pool, "%.7s", run->head.hex);
    }
}

void dispatch_observe(Visit *visit, Tracked *tracked)
{
    const Build *build = tracked->build;
    const GithubRun *run = NULL;
    int64_t attempt = handle_get(build->handle, "attempt");
    g_autoptr(GError) problem = NULL;
    if (!look_up(visit, tracked, &run, &problem)) {
        tracked_note_problem(visit, tracked, CAUSE_NO_ACCESS, problem);
    } else if (!run) {
        /* A run that GitHub has promised may take long to show. */
        bool is_promised = build->state == BUILD_QUEUED && !build->build_number;
        tracked->seen = (Observation){ SEEN_ABSENT, .is_doubtful = is_promised };
    } else if (attempt && run->attempt > attempt && build_is_settled(build)) {
        tracked->seen.sight = SEEN_NOT_OURS; /* Someone has run it again by hand. */
    } else if (run->attempt >= attempt) {
        see_run(visit, tracked, run);
    } /* Otherwise the read is older than an earlier one, and says nothing. */
}
