/* Follows all of a server's builds with the queue's listing and one ranged listing for each job. */
#include <stdlib.h>

#include "bot/engine/jenkins_executor.h"

static bool has_no_number(const Build *build)
{
    return build->state == BUILD_POSTING || build->state == BUILD_QUEUED;
}

static int compare_with_listed(const void *number, const void *entry)
{
    int64_t wanted = *(const int64_t *)number, listed = (*(JenkinsBuild *const *)entry)->number;
    return (wanted < listed) - (wanted > listed); /* Newest first. */
}

static const JenkinsBuild *find_listed(const JobView *view, const Build *build)
{
    const List *listed = view->listing;
    if (!list_size(listed))
        return NULL;
    JenkinsBuild *const *found = bsearch(&build->build_number, listed->pdata, listed->len,
                                         sizeof *listed->pdata, compare_with_listed);
    /* A job that was deleted and made again uses its numbers again. */
    return found && (*found)->started_at_ms == build->jenkins_started_ms ? *found : NULL;
}

static bool waits_for_agent(const JobView *view, const Build *build)
{
    LIST_EACH (const JenkinsItem, item, view->items)
        if (item->for_build == build->build_number)
            return true;
    return false;
}

static void excuse(const Cycle *cycle, Build *build)
{
    build->excused_ms += cycle->gap_ms;
    build->changed = true;
}

static void note_running(JobView *view, Build *build, const JenkinsBuild *seen)
{
    Cycle *cycle = view->cycle;
    bool is_paused = cycle->executor->quieting && seen->is_pipeline;
    bool was_waiting = build->wait != WAIT_NONE;
    build_set_wait(build, is_paused                      ? WAIT_SERVER
                          : waits_for_agent(view, build) ? WAIT_AGENT
                                                         : WAIT_NONE);
    if (is_paused)
        excuse(cycle, build);
    if (build->wait == WAIT_AGENT) {
        int64_t unaccounted_ms = cycle->now_ms - build->started_ms - build->agent_wait_ms;
        build->agent_wait_ms += CLAMP(unaccounted_ms, 0, cycle->gap_ms);
        build->changed = true;
    }
    /* Nothing tells how long it waited while the bot was down, so its timeout begins anew. */
    if (cycle->executor->polls == 1 && (was_waiting || build->wait != WAIT_NONE)) {
        build->excused_ms = MAX(0, cycle->now_ms - build->started_ms - build->agent_wait_ms);
        build->changed = true;
    }
    build_conclude_if_overdue(build, cycle->now_ms);
    stop_if_settled(view, build, seen->is_pipeline);
}

static void note_finished(Cycle *cycle, Build *build, const JenkinsBuild *seen)
{
    build->changed = true;
    /* A Pipeline shows an early result for a moment before its final one and its duration. */
    if (!seen->duration_ms && !build->ended_ms) {
        build->ended_ms = cycle->now_ms;
        return;
    }
    build->duration_ms = seen->duration_ms;
    /* One that hits its own limit leaves the queue a moment before it ends. */
    bool was_waiting = build->wait == WAIT_AGENT ||
                       (seen->timed_out && build->agent_wait_ms > build_ran_ms(build) &&
                        build_ran_ms(build) < search_grace_ms(cycle));
    if (build->wish != WISH_STOP && was_waiting)
        build_conclude_if_starved(build, seen->result, seen->aborted_by, seen->timed_out,
                                  cycle->now_ms);
    if (build->wish != WISH_STOP)
        build_conclude_by_result(build, seen->result, seen->aborted_by, cycle->now_ms);
    cycle_finish(cycle, build);
}

/* For one that the listing lacks, which does not yet mean that it is gone. */
static const JenkinsBuild *read_directly(Cycle *cycle, Build *build)
{
    g_autoptr(GError) problem = NULL;
    const JenkinsBuild *read = jenkins_build(cycle->executor->client, cycle->pool, build->path,
                                             build->build_number, &problem);
    if (read && build_was_sent(build, read->request.parameters) &&
        ((read->request.by_us && build->kind == KIND_JENKINS) ||
         read->started_at_ms == build->jenkins_started_ms))
        return read;
    if (problem && !error_is_final(problem))
        return NULL;

    build->missing_ms = build->missing_ms ?: cycle->now_ms;
    build->changed = true;
    if (cycle->now_ms - build->missing_ms >= search_grace_ms(cycle)) {
        build_conclude(build, VERDICT_ERROR, CAUSE_LOST, NULL, cycle->now_ms);
        cycle_finish(cycle, build);
    }
    return NULL;
}

static void follow_running(JobView *view, Build *build)
{
    const JenkinsBuild *seen = find_listed(view, build) ?: read_directly(view->cycle, build);
    if (!seen)
        return;
    const char *session = view->cycle->queue->session;
    build->changed |= build->missing_ms || !text_equal(build->session, session);
    build->missing_ms = 0;
    build->session = session;
    if (seen->finished)
        note_finished(view->cycle, build, seen);
    else
        note_running(view, build, seen);
}

/* Only the details say whether a person aborted a build. */
static bool has_unexplained_result(const JobView *view)
{
    LIST_EACH (const Build, build, view->builds) {
        const JenkinsBuild *listed =
            build->state == BUILD_RUNNING ? find_listed(view, build) : NULL;
        if (listed && listed->finished && !build_is_settled(build) &&
            !text_equal(listed->result, "SUCCESS"))
            return true;
    }
    return false;
}

static bool read_listing(JobView *view, int64_t lowest)
{
    Cycle *cycle = view->cycle;
    if (cycle_job_is_troubled(cycle, view->path) || cycle->executor->failures)
        return false;
    g_autoptr(GError) problem = NULL;
    int64_t asked_ms = clock_now_ms();
    view->listing = jenkins_builds(cycle->executor->client, cycle->pool, view->path, lowest,
                                   view->has_details, &problem);
    if (!view->listing && error_is_final(problem)) /* The job is gone, and its builds with it. */
        view->listing = pool_list(cycle->pool);
    if (!view->listing) {
        cycle_note_job_trouble(cycle, view->path, asked_ms, problem);
        return false;
    }
    if (view->has_details || !has_unexplained_result(view))
        return true;
    view->has_details = true;
    return read_listing(view, lowest);
}

/* Returns those that are not in the queue, for which the job's builds must be listed. */
static List *follow_queue(JobView *view)
{
    Cycle *cycle = view->cycle;
    List *unseen = pool_list(cycle->pool);
    LIST_EACH (Build, build, view->builds) {
        /* A crash of Jenkins can bring back a queue item that had already started. */
        if (build_holds_slot(build) && !text_equal(build->session, cycle->queue->session))
            cycle_watch_for_doubles(cycle, build);
        if (!has_no_number(build) || build->kind == KIND_MULTIBRANCH ||
            !search_queue(view, build)) {
            list_add(unseen, build);
            continue;
        }
        if (cycle->executor->quieting)
            excuse(cycle, build);
        build_conclude_if_overdue(build, cycle->now_ms);
        stop_if_settled(view, build, false);
    }
    return unseen;
}

static void follow_job(JobView *view)
{
    /* The queue comes first. The other order misses an item that starts between the two reads. */
    List *unseen = follow_queue(view);
    int64_t lowest = INT64_MAX;
    LIST_EACH (const Build, build, unseen) {
        bool searches = has_no_number(build) || build->watch_until_ms;
        /* A branch's build is among its child's newest, which every listing has. */
        if (!searches || build->kind != KIND_MULTIBRANCH)
            lowest = MIN(lowest, searches ? build->number_floor : build->build_number);
        view->has_details |= searches;
    }
    if (!unseen->len)
        return;
    if (!read_listing(view, lowest)) {
        LIST_EACH (Build, build, unseen) {
            excuse(view->cycle, build);
            build->missing_ms = 0;
        }
        return;
    }
    LIST_EACH (Build, build, unseen)
        if (has_no_number(build) && build->kind == KIND_MULTIBRANCH)
            multibranch_search(view, build);
        else if (has_no_number(build))
            search_builds(view, build);
    LIST_EACH (Build, build, unseen)
        if (build->state == BUILD_RUNNING)
            follow_running(view, build);
    LIST_EACH (Build, build, unseen)
        if (build->watch_until_ms && view->has_details)
            stop_doubles(view, build);
}

/* The list of a job's queue items. Jenkins ignores the case of names. */
static List *items_of(Pool *pool, GHashTable *by_job, const char *job)
{
    char *key = pool_take(pool, g_ascii_strdown(job, -1));
    if (!g_hash_table_contains(by_job, key))
        g_hash_table_insert(by_job, key, pool_list(pool));
    return g_hash_table_lookup(by_job, key);
}

static List *jobs_to_follow(Cycle *cycle)
{
    Pool *pool = cycle->pool;
    GHashTable *items = pool_table(pool);
    LIST_EACH (const JenkinsItem, item, cycle->queue->items)
        list_add(items_of(pool, items, item->job), item);

    GHashTable *by_path = pool_table(pool);
    List *views = pool_list(pool);
    LIST_EACH (Build, build, cycle->builds) {
        if (build->state == BUILD_WANTED ||
            g_hash_table_contains(cycle->executor->followed, build->path))
            continue;
        JobView *view = g_hash_table_lookup(by_path, build->path);
        if (!view) {
            view = POOL_NEW(pool, JobView);
            *view = (JobView){ cycle, build->path, pool_list(pool),
                               items_of(pool, items, build->path) };
            g_hash_table_insert(by_path, (char *)build->path, view);
            list_add(views, view);
        }
        list_add(view->builds, build);
    }
    return views;
}

void jenkins_follow_builds(Cycle *cycle)
{
    GHashTable *followed = cycle->executor->followed;
    int64_t began_ms = clock_now_ms();
    List *views = jobs_to_follow(cycle);
    LIST_EACH (JobView, view, views) {
        follow_job(view);
        g_hash_table_add(followed, g_strdup(view->path));
        if (view != list_last(views) && cycle_has_news(cycle) &&
            clock_now_ms() >= began_ms + SHORTEST_SPELL_MS)
            return;
    }
    g_hash_table_remove_all(followed);
}
