/* Pull requests as JSON. */
#include "base/clock.h"
#include "bot/report/views_internal.h"

const char *const VIEW_AWAITS[] = {
    [AWAITS_NOTHING] = "",      [AWAITS_INSPECTION] = "inspection", [AWAITS_APPROVAL] = "approval",
    [AWAITS_AUTHOR] = "author", [AWAITS_MACHINES] = "machines",     [AWAITS_MERGE] = "merge",
    [AWAITS_COUNT] = NULL,
};

const char *view_standing(Standing standing)
{
    static const char *const names[] = {
        [STANDING_UNTESTED] = "untested",
        [STANDING_MERGED] = "merged",
        [STANDING_CLOSED] = "closed",
        [STANDING_UNINSPECTED] = "uninspected",
        [STANDING_HELD] = "held",
        [STANDING_CONFLICT] = "conflict",
        [STANDING_WAITING] = "waiting",
        [STANDING_RUNNING] = "running",
        [STANDING_FAILED] = "failed",
        [STANDING_TARGET_BROKEN] = "target_broken",
        [STANDING_ERROR] = "error",
        [STANDING_CANCELLED] = "cancelled",
        [STANDING_STALE] = "stale",
        [STANDING_UNAPPROVED] = "unapproved",
        [STANDING_CHANGES_REQUESTED] = "changes_requested",
        [STANDING_READY] = "ready",
        [STANDING_QUEUED] = "in_merge_queue",
        [STANDING_EJECTED] = "ejected",
        [STANDING_REFUSED] = "merge_refused",
    };
    return NAME_IN(names, standing);
}

json_t *view_pull(const View *view, const Pull *pull, const RunTally *current)
{
    const char *repo = view->repo->full_name;
    return OBJECT({ "repo", view_text(repo) }, { "number", json_integer(pull->number) },
                  { "title", view_text(pull->title) }, { "author", view_text(pull->author) },
                  { "url", view_text(link_pull_url(view->pool, view->config, repo, pull->number)) },
                  { "open", json_boolean(pull->open) }, { "head", view_text(pull->head.hex) },
                  { "base", view_text(pull->base) }, { "reason", view_text(pull->reason) },
                  { "standing", json_string(view_standing(pull->standing)) },
                  { "waits_for", view_text(VIEW_AWAITS[pull->awaits]) },
                  { "waiting_since_ms", view_number(pull->awaits_since_ms) },
                  { "inspector", view_text(pull->inspector) },
                  { "updated_ms", view_number(pull->updated_at_s * SECOND_MS) },
                  { "current_run", current ? view_run(view, current) : json_null() });
}
