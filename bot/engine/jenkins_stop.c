/* Stops builds that are no longer wanted, and doubles. Only a poll shows whether it worked. */
#include <inttypes.h>

#include "bot/engine/jenkins_executor.h"

/* How long a build gets to clean up before it is asked again, and a Pipeline more firmly. */
enum {
    POLLS_BETWEEN_STOPS = 30
};

typedef struct {
    const Build *build;
    int64_t queue_id;
    int64_t number; /* 0: cancel the queue item. */
    JenkinsForce force;
    const char *why;
} Stop;

static void add_stop(Cycle *cycle, Stop stop)
{
    list_add(cycle->stops, POOL_COPY(cycle->pool, &stop));
}

void stop_if_settled(JobView *view, Build *build, bool is_pipeline)
{
    Cycle *cycle = view->cycle;
    int64_t patience_ms = POLLS_BETWEEN_STOPS * cycle->executor->config->poll_ms;
    if (!build_is_settled(build) ||
        (build->stops && cycle->now_ms < build->stopped_ms + patience_ms))
        return;
    JenkinsForce force = is_pipeline ? MIN(build->stops, JENKINS_KILL) : JENKINS_STOP;
    add_stop(cycle, (Stop){ build, build->queue_id, build->build_number, force,
                            build->wish == WISH_STOP ? "no longer wanted" : "over its time" });
    build->stops++;
    build->stopped_ms = cycle->now_ms;
    build->changed = true;
}

static bool is_double(const JobView *view, const Build *build, const JenkinsRequest *request,
                      int64_t queue_id, int64_t number)
{
    return request->by_us &&
           (build->kind == KIND_MULTIBRANCH || build_is_request(build, request->parameters)) &&
           !search_is_claimed(view, NULL, queue_id, number);
}

void stop_doubles(JobView *view, Build *build)
{
    Cycle *cycle = view->cycle;
    if (build->state != BUILD_RUNNING && build->state != BUILD_DONE)
        return; /* It is not yet known which is the one to keep. */

    guint before = cycle->stops->len;
    LIST_EACH (const JenkinsItem, item, view->items)
        if (!item->for_build && is_double(view, build, &item->request, item->id, 0))
            add_stop(cycle, (Stop){ build, item->id, 0, JENKINS_STOP, "a double" });
    LIST_EACH (const JenkinsBuild, listed, view->listing)
        if (!listed->finished && listed->number >= build->number_floor &&
            /* A branch's build may be a newer head's. */
            (build->kind != KIND_MULTIBRANCH || text_equal(listed->revision, build->head.hex)) &&
            is_double(view, build, &listed->request, listed->queue_id, listed->number))
            add_stop(cycle, (Stop){ build, 0, listed->number, JENKINS_STOP, "a double" });

    if (cycle->stops->len == before && cycle->now_ms > build->watch_until_ms) {
        build->watch_until_ms = 0;
        build->changed = true;
    }
}

void stop_send_all(Cycle *cycle)
{
    JenkinsClient *client = cycle->executor->client;
    LIST_EACH (const Stop, stop, cycle->stops) {
        g_autoptr(GError) problem = NULL;
        if (stop->number)
            jenkins_build_stop(client, stop->build->path, stop->number, stop->force, &problem);
        else
            jenkins_item_cancel(client, stop->queue_id, &problem);
        cycle_log(cycle, stop->build, "%s %s %" PRId64 ", which is %s%s%s",
                  problem ? "could not stop" : "stopping", stop->number ? "build" : "queue item",
                  stop->number ?: stop->queue_id, stop->why, problem ? ": " : "",
                  problem ? problem->message : "");
    }
}
