/* The waiting builds are kept in lanes: one for each runner that has a limit, and one for all the
 * rest. A lane has a queue for each run, in the order of the runs. So the next build is always at
 * the front of one of the first few queues of some lane, however long the line is. */
#include "bot/policy/run/schedule.h"

#include "base/clock.h"
#include "bot/policy/control.h"
#include "bot/policy/run/jobs.h"

#define RISES_AFTER_MS (6 * HOUR_MS)

/* Not stored. The first goes first. */
typedef enum {
    CLASS_PRIORITY,
    CLASS_HOLDS_UP_OTHERS,
    CLASS_PULL,
    CLASS_BRANCH,
} Class;

typedef struct {
    int limit;
    int used;
    GQueue queues; /* RunQueue: those that are not empty. */
} Lane;

typedef struct {
    const Run *run;
    Class class;
    /* When it would end, had it begun its waiting builds at its start, one after another. Runs of
     * one size thus go by age, and no run is overtaken for ever. */
    int64_t due_ms;
    int slots;    /* Of the server's, that it holds. */
    List *queues; /* RunQueue */
} RunState;

/* One run's builds in one lane. */
typedef struct {
    RunState *run;
    Lane *lane;
    List *waiting; /* LineBuild, the next one last. */
    int slots;     /* Of the lane's, that it holds. */
} RunQueue;

struct Schedule {
    Pool *pool;
    const ServerConfig *server;
    int limit;
    int used;
    List *lanes;
    GHashTable *lanes_by_runner; /* By the runner as builds have it. */
    GHashTable *queue_of;        /* RunQueue, by LineBuild. */
    GHashTable *stuck_kinds;     /* The kind_of each stuck build. */
    GHashTable *stuck_paths;     /* Their Jenkins jobs. */
    Lane *doubtful;
    GHashTable *slotless; /* LineBuild: stuck ones, which use no slot of the server's. */
    int room_for_stuck;
};

static Class class_of(const Run *run, int64_t now_ms)
{
    if (run->has_priority)
        return CLASS_PRIORITY;
    Class class = run->reason == REASON_SUSPECT || run_is_for(run) == RUN_FOR_QUEUE
                      ? CLASS_HOLDS_UP_OTHERS
                  : run_is_for(run) == RUN_FOR_PULL ? CLASS_PULL
                                                    : CLASS_BRANCH;
    return now_ms - run->active_ms >= RISES_AFTER_MS ? class - 1 : class;
}

static int compare_runs(const RunState *a, const RunState *b)
{
    return COMPARE(a->class, b->class) ?: COMPARE(a->due_ms, b->due_ms)
           ?: COMPARE(a->run->repo, b->run->repo) ?: COMPARE(a->run->subject, b->run->subject)
           ?: COMPARE(a->run->run, b->run->run);
}

/* A job with no history may be the longest. */
static int compare_builds(const LineBuild *a, const LineBuild *b)
{
    return COMPARE(b->failed_last, a->failed_last)
           ?: COMPARE(b->typical_ms ?: INT64_MAX, a->typical_ms ?: INT64_MAX)
           ?: COMPARE(a->job, b->job);
}

static int by_run(const void *a, const void *b)
{
    return compare_runs(*(RunState *const *)a, *(RunState *const *)b);
}

static int by_build_reversed(const void *a, const void *b)
{
    return compare_builds(*(LineBuild *const *)b, *(LineBuild *const *)a);
}

static Obstacle obstacle_of(const Line *line, const LineBuild *build, int64_t now_ms)
{
    Selectable work = { build->repo,   build->subject, line->server,
                        build->runner, build->name,    build->family };
    if (build->wish != WISH_GO)
        return OBSTACLE_HOLD;
    if (pause_of_build(line->pauses, work))
        return OBSTACLE_PAUSE;
    if (build->wait == WAIT_DISABLED)
        return OBSTACLE_DISABLED;
    if (kind_traits(build->kind)->starts_by_push || build->wait == WAIT_BRANCH)
        return OBSTACLE_PUSH;
    return build->wanted_ms > now_ms ? OBSTACLE_DELAY : OBSTACLE_NONE;
}

/* Builds of one kind are taken to need the same agents. */
static char *kind_of(const LineBuild *build)
{
    return (char *)(text_is_set(build->runner) ? build->runner : build->name);
}

static bool shares_a_stuck_job(const Schedule *schedule, const LineBuild *build)
{
    return !text_is_set(build->runner) && g_hash_table_contains(schedule->stuck_paths, build->path);
}

bool schedule_expects_stuck(const Schedule *schedule, const LineBuild *build)
{
    return build->is_stuck ||
           (build->state != BUILD_RUNNING &&
            (text_is_set(build->runner) || shares_a_stuck_job(schedule, build)) &&
            g_hash_table_contains(schedule->stuck_kinds, kind_of(build)));
}

static Lane *new_lane(Schedule *schedule, int limit)
{
    Lane *lane = POOL_NEW(schedule->pool, Lane);
    lane->limit = limit;
    pool_own(schedule->pool, &lane->queues, (GDestroyNotify)g_queue_clear);
    list_add(schedule->lanes, lane);
    return lane;
}

static Lane *lane_of_runner(Schedule *schedule, const char *runner)
{
    Lane *lane = g_hash_table_lookup(schedule->lanes_by_runner, runner);
    if (lane)
        return lane;
    const RunnerConfig *limited = config_runner(schedule->server, runner);
    char *name = (char *)(limited ? limited->name : "");
    lane = g_hash_table_lookup(schedule->lanes_by_runner, name);
    if (!lane) {
        lane = new_lane(schedule, limited ? limited->max_builds : INT_MAX - 1);
        g_hash_table_insert(schedule->lanes_by_runner, name, lane);
    }
    g_hash_table_insert(schedule->lanes_by_runner, (char *)runner, lane);
    return lane;
}

/* One Jenkins job can send its builds to different nodes. So when others of its builds are stuck,
 * these are still tried, but may not take the last slot. */
static Lane *lane_of(Schedule *schedule, const LineBuild *build)
{
    bool is_in_doubt = schedule->room_for_stuck <= 0 && shares_a_stuck_job(schedule, build) &&
                       (build->state != BUILD_RUNNING || build->is_stuck) &&
                       !g_hash_table_contains(schedule->slotless, build);
    if (!is_in_doubt)
        return lane_of_runner(schedule, build->runner);
    schedule->doubtful = schedule->doubtful ?: new_lane(schedule, MAX(1, schedule->limit - 1));
    return schedule->doubtful;
}

static RunQueue *queue_in(Schedule *schedule, RunState *run, Lane *lane)
{
    LIST_EACH (RunQueue, queue, run->queues)
        if (queue->lane == lane)
            return queue;
    RunQueue *queue = POOL_NEW(schedule->pool, RunQueue);
    *queue = (RunQueue){ run, lane, pool_list(schedule->pool) };
    list_add(run->queues, queue);
    return queue;
}

static void count_slots(Schedule *schedule, const LineBuild *build, int change)
{
    if (build->wait == WAIT_DISABLED) /* A pushed one stays queued meanwhile. */
        return;
    RunQueue *queue = g_hash_table_lookup(schedule->queue_of, build);
    queue->slots += change;
    queue->lane->used += change;
    if (g_hash_table_contains(schedule->slotless, build))
        return;
    queue->run->slots += change;
    schedule->used += change;
}

static void find_stuck(Schedule *schedule, const List *builds)
{
    LIST_EACH (LineBuild, build, builds) {
        if (build->state == BUILD_WANTED || !build->is_stuck)
            continue;
        g_hash_table_add(schedule->stuck_kinds, kind_of(build));
        g_hash_table_add(schedule->stuck_paths, (char *)build->path);
        if ((int)g_hash_table_size(schedule->slotless) < schedule->limit)
            g_hash_table_add(schedule->slotless, build);
    }
    schedule->room_for_stuck = schedule->limit;
    LIST_EACH (const LineBuild, build, builds)
        schedule->room_for_stuck -=
            build->state != BUILD_WANTED && schedule_expects_stuck(schedule, build);
}

static GHashTable *pointer_table(Pool *pool)
{
    return pool_own(pool, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
}

static void line_up(Schedule *schedule, const Line *line, int64_t now_ms)
{
    Pool *pool = schedule->pool;
    List *runs = pool_list(pool);
    GHashTable *by_key = run_table(pool);
    LIST_EACH (const Run, run, line->runs) {
        RunState state = { run, class_of(run, now_ms), run->active_ms, .queues = pool_list(pool) };
        list_add(runs, POOL_COPY(pool, &state));
        g_hash_table_insert(by_key, POOL_COPY(pool, &RUN_ID(run)), list_last(runs));
    }
    LIST_EACH (LineBuild, build, line->builds) {
        RunQueue *queue = queue_in(schedule, g_hash_table_lookup(by_key, &RUN_ID(build)),
                                   lane_of(schedule, build));
        g_hash_table_insert(schedule->queue_of, build, queue);
        bool waits = build->state == BUILD_WANTED;
        build->obstacle = waits ? obstacle_of(line, build, now_ms) : OBSTACLE_NONE;
        if (!waits) {
            count_slots(schedule, build, 1);
        } else if (build->obstacle == OBSTACLE_NONE) {
            list_add(queue->waiting, build);
            queue->run->due_ms += build->typical_ms;
        }
    }
    g_ptr_array_sort(runs, by_run);
    LIST_EACH (const RunState, run, runs)
        LIST_EACH (RunQueue, queue, run->queues) {
            g_ptr_array_sort(queue->waiting, by_build_reversed);
            if (queue->waiting->len)
                g_queue_push_tail(&queue->lane->queues, queue);
        }
}

Schedule *schedule_new(Pool *pool, const Line *line, const ServerConfig *server, int64_t now_ms)
{
    Schedule *schedule = POOL_NEW(pool, Schedule);
    *schedule = (Schedule){
        .pool = pool,
        .server = server,
        .limit = server ? server->max_builds : INT_MAX - 1,
        .lanes = pool_list(pool),
        .lanes_by_runner = pool_table(pool),
        .queue_of = pointer_table(pool),
        .stuck_kinds = pool_table(pool),
        .stuck_paths = pool_table(pool),
        .slotless = pointer_table(pool),
    };
    find_stuck(schedule, line->builds);
    line_up(schedule, line, now_ms);
    return schedule;
}

static bool has_its_share(const Schedule *schedule, const RunQueue *queue)
{
    const Lane *lane = queue->lane;
    return queue->run->slots >= (schedule->limit + 1) / 2 ||
           (lane->queues.length > 1 && queue->slots >= (lane->limit + 1) / 2);
}

static bool goes_before(const RunQueue *a, const RunQueue *b)
{
    return (compare_runs(a->run, b->run)
                ?: compare_builds(list_last(a->waiting), list_last(b->waiting))) < 0;
}

static RunQueue *first_queue(const Schedule *schedule, bool heeds_shares)
{
    RunQueue *first = NULL;
    LIST_EACH (const Lane, lane, schedule->lanes) {
        const GList *link = lane->used < lane->limit ? lane->queues.head : NULL;
        while (link && heeds_shares && has_its_share(schedule, link->data))
            link = link->next;
        if (link && (!first || goes_before(link->data, first)))
            first = link->data;
    }
    return first;
}

bool schedule_has_free_slot(const Schedule *schedule)
{
    return schedule->used < schedule->limit;
}

LineBuild *schedule_next(Schedule *schedule)
{
    while (schedule_has_free_slot(schedule)) {
        /* A run goes past its share only for a slot that would otherwise stand idle. */
        RunQueue *queue = first_queue(schedule, true) ?: first_queue(schedule, false);
        if (!queue)
            break;
        LineBuild *build = g_ptr_array_steal_index(queue->waiting, queue->waiting->len - 1);
        if (!queue->waiting->len)
            g_queue_remove(&queue->lane->queues, queue);
        if (schedule_expects_stuck(schedule, build) && schedule->room_for_stuck-- <= 0) {
            build->obstacle = OBSTACLE_STUCK;
            continue;
        }
        count_slots(schedule, build, 1);
        return build;
    }
    return NULL;
}

void schedule_release(Schedule *schedule, const LineBuild *build)
{
    count_slots(schedule, build, -1);
}
