#include "bot/policy/run/forecast.h"

#include "base/clock.h"
#include "base/text.h"
#include "bot/policy/run/jobs.h"
#include "bot/policy/run/schedule.h"

/* A build with no end in sight takes this long, so that those behind it still get their order. */
#define UNENDING_MS (1000 * DAY_MS)
#define ROUGHNESS_MS (5 * MINUTE_MS)
#define TOO_SOON_TO_TELL_MS (2 * MINUTE_MS)

typedef struct {
    Forecast forecast;
    bool holds_slot;
    bool has_unknown_end;
} Outlook;

typedef struct {
    int64_t at_ms;
    const LineBuild *build;
} End;

typedef struct {
    Pool *pool;
    Schedule *schedule;
    GHashTable *outlooks; /* By RunId. */
    GSequence *ends;      /* End, the earliest first. */
    int64_t now_ms;
    int64_t guess_ms; /* For a job that has never passed. */
} Playing;

static int by_time(const void *first, const void *second, G_GNUC_UNUSED void *unused)
{
    const End *a = first, *b = second;
    return COMPARE(a->at_ms, b->at_ms);
}

/* The mean of the others, unless most have no history. */
static int64_t guess_ms_for(const List *builds)
{
    int64_t total_ms = 0;
    guint known = 0;
    LIST_EACH (const LineBuild, build, builds) {
        total_ms += build->typical_ms;
        known += build->typical_ms > 0;
    }
    return known && 2 * known >= list_size(builds) ? total_ms / known : UNENDING_MS;
}

static int64_t if_known(const Playing *playing, int64_t at_ms)
{
    return at_ms < playing->now_ms + UNENDING_MS / 8 ? at_ms : 0;
}

static Outlook *outlook_of(const Playing *playing, const LineBuild *build)
{
    return g_hash_table_lookup(playing->outlooks, &RUN_ID(build));
}

static void expect_end(Playing *playing, LineBuild *build, int64_t start_ms)
{
    Outlook *outlook = outlook_of(playing, build);
    int64_t takes_ms = schedule_expects_stuck(playing->schedule, build)
                           ? UNENDING_MS
                           : build->typical_ms ?: playing->guess_ms;
    End end = { start_ms + takes_ms, build };
    int64_t late_ms = playing->now_ms - end.at_ms;
    if (late_ms > 0)
        end.at_ms = playing->now_ms + takes_ms / 10;
    /* How long the server itself will keep a build waiting, the line does not show. */
    bool waits_on_server = build->wait != WAIT_NONE && build->wait != WAIT_SLOT;
    bool is_unknown = waits_on_server || late_ms > MAX(ROUGHNESS_MS, takes_ms / 4);
    outlook->has_unknown_end |= is_unknown;
    build->ends_ms = is_unknown ? 0 : if_known(playing, end.at_ms);
    outlook->forecast.ends_ms = MAX(outlook->forecast.ends_ms, end.at_ms);
    g_sequence_insert_sorted(playing->ends, POOL_COPY(playing->pool, &end), by_time, NULL);
}

static void note_present(Playing *playing, LineBuild *build)
{
    if (build->state == BUILD_WANTED)
        return;
    outlook_of(playing, build)->holds_slot |= !build->is_stuck;
    expect_end(playing, build,
               build->state == BUILD_RUNNING ? build->working_since_ms : playing->now_ms);
}

/* Returns the Outlook of each run that gets a place, in that order. */
static List *play(Playing *playing, const ServerConfig *server)
{
    List *placed = pool_list(playing->pool);
    bool is_now = true, has_free_slot = false;
    int turn = 0;
    for (int64_t at_ms = playing->now_ms;;) {
        for (LineBuild *build; (build = schedule_next(playing->schedule));) {
            build->turn = ++turn;
            build->starts_ms = if_known(playing, at_ms);
            expect_end(playing, build, at_ms);
            Outlook *outlook = outlook_of(playing, build);
            if (!is_now && !outlook->holds_slot) {
                const RunnerConfig *runner = config_runner(server, build->runner);
                list_add(placed, outlook);
                outlook->forecast.place = (int)placed->len;
                outlook->forecast.starts_ms = build->starts_ms;
                outlook->forecast.runner = has_free_slot && runner ? runner->name : "";
            }
            outlook->holds_slot = true;
        }
        if (is_now)
            has_free_slot = schedule_has_free_slot(playing->schedule);
        is_now = false;
        if (g_sequence_is_empty(playing->ends))
            return placed;
        GSequenceIter *first = g_sequence_get_begin_iter(playing->ends);
        const End *end = g_sequence_get(first);
        g_sequence_remove(first);
        schedule_release(playing->schedule, end->build);
        at_ms = end->at_ms;
    }
}

List *forecast_line(Pool *pool, const Line *line, const ServerConfig *server, int64_t now_ms)
{
    g_autoptr(Pool) scratch = pool_new();
    g_autoptr(GSequence) ends = g_sequence_new(NULL);
    Playing playing = { scratch,
                        schedule_new(scratch, line, server, now_ms),
                        run_table(scratch),
                        ends,
                        now_ms,
                        guess_ms_for(line->builds) };
    LIST_EACH (const Run, run, line->runs) {
        Outlook outlook = { { run->repo, run->subject, run->run, line->server,
                              .made_ms = now_ms } };
        g_hash_table_insert(playing.outlooks, POOL_COPY(scratch, &RUN_ID(run)),
                            POOL_COPY(scratch, &outlook));
    }
    LIST_EACH (LineBuild, build, line->builds)
        note_present(&playing, build);
    List *outlooks = play(&playing, server);
    LIST_EACH (const LineBuild, build, line->builds) {
        Outlook *outlook = outlook_of(&playing, build);
        outlook->forecast.is_stuck |= build->obstacle == OBSTACLE_STUCK;
        outlook->has_unknown_end |= build->obstacle != OBSTACLE_NONE;
    }
    LIST_EACH (const Run, run, line->runs) {
        const Outlook *outlook = g_hash_table_lookup(playing.outlooks, &RUN_ID(run));
        if (!outlook->forecast.place)
            list_add(outlooks, outlook);
    }

    List *forecasts = pool_list(pool);
    LIST_EACH (Outlook, outlook, outlooks) {
        Forecast *forecast = &outlook->forecast;
        forecast->ends_ms = outlook->has_unknown_end ? 0 : if_known(&playing, forecast->ends_ms);
        list_add(forecasts, POOL_COPY(pool, forecast));
    }
    return forecasts;
}

static int64_t rank_of(const LineBuild *build)
{
    return build->state == BUILD_RUNNING && build->wait != WAIT_AGENT ? -1
           : build->state != BUILD_WANTED ? 0
                                          : build->turn ?: INT_MAX;
}

static int by_rank(const void *first, const void *second)
{
    const LineBuild *a = *(LineBuild *const *)first, *b = *(LineBuild *const *)second;
    return COMPARE(rank_of(a), rank_of(b)) ?: COMPARE(a->wanted_ms, b->wanted_ms) ?: COMPARE(a->repo, b->repo)
           ?: COMPARE(a->subject, b->subject) ?: COMPARE(a->job, b->job);
}

void forecast_sort(List *builds)
{
    g_ptr_array_sort(builds, by_rank);
}

static int64_t rough_ms(int64_t at_ms, int64_t now_ms)
{
    if (at_ms < now_ms + TOO_SOON_TO_TELL_MS)
        return 0;
    return (at_ms + ROUGHNESS_MS - 1) / ROUGHNESS_MS * ROUGHNESS_MS;
}

/* The further off a time is, the rougher it may be. */
static bool is_near_enough(int64_t told_ms, int64_t fresh_ms, int64_t now_ms)
{
    if (!told_ms)
        return !rough_ms(fresh_ms, now_ms);
    if (!fresh_ms) /* A matrix loses its end each time that a cell passes through Jenkins's queue.
                    */
        return now_ms <= told_ms + ROUGHNESS_MS;
    return ABS(told_ms - fresh_ms) <= MAX(ROUGHNESS_MS, (fresh_ms - now_ms) / 4);
}

const Forecast *forecast_for_status(Pool *pool, const Forecast *stored, const Forecast *fresh)
{
    Forecast rough = *fresh;
    int64_t now_ms = fresh->made_ms;
    if (rough.place > EXACT_PLACES)
        rough.place = (rough.place + EXACT_PLACES - 1) / EXACT_PLACES * EXACT_PLACES;
    if (stored && stored->place == rough.place && text_equal(stored->runner, rough.runner) &&
        stored->is_stuck == rough.is_stuck &&
        is_near_enough(stored->starts_ms, fresh->starts_ms, now_ms) &&
        is_near_enough(stored->ends_ms, fresh->ends_ms, now_ms))
        return stored;
    rough.starts_ms = rough_ms(fresh->starts_ms, now_ms);
    rough.ends_ms = rough_ms(fresh->ends_ms, now_ms);
    return rough.place || rough.is_stuck || rough.ends_ms ? POOL_COPY(pool, &rough) : NULL;
}

/* How long the job and its needs will take once the run's present builds have ended; -1 if that is
 * unknown. `known` has the answers so far. */
static int64_t later_ms(Pool *pool, GHashTable *jobs, GHashTable *known, const Job *job)
{
    if (job->state != JOB_WAITING || job_build(job))
        return 0;
    const int64_t *answer = g_hash_table_lookup(known, job->name);
    if (answer)
        return *answer;
    int64_t total_ms = job->typical_ms ?: -1;
    LIST_EACH (const char, name, job->needs) {
        const Job *need = g_hash_table_lookup(jobs, name);
        int64_t need_ms = need ? later_ms(pool, jobs, known, need) : 0;
        total_ms = total_ms < 0 || need_ms < 0 ? -1 : MAX(total_ms, need_ms + job->typical_ms);
    }
    g_hash_table_insert(known, (char *)job->name, POOL_COPY(pool, &total_ms));
    return total_ms;
}

static int64_t end_on_server_ms(const List *forecasts, const char *server)
{
    LIST_EACH (const Forecast, forecast, forecasts)
        if (text_equal(forecast->server, server))
            return forecast->ends_ms;
    return 0;
}

int64_t forecast_run_end_ms(Pool *pool, const Run *run, const List *forecasts)
{
    if (!list_size(forecasts))
        return 0;
    GHashTable *jobs = run_jobs_by_name(pool, run->jobs), *known = pool_table(pool);
    int64_t ends_ms = 0, longest_later_ms = 0;
    LIST_EACH (const Job, job, run->jobs) {
        if (job_is_settled(job))
            continue;
        const Build *build = job_build(job);
        int64_t job_ms = build ? end_on_server_ms(forecasts, build->server) ?: -1
                               : later_ms(pool, jobs, known, job);
        if (job_ms < 0)
            return 0;
        if (build)
            ends_ms = MAX(ends_ms, job_ms);
        else
            longest_later_ms = MAX(longest_later_ms, job_ms);
    }
    return ends_ms ? ends_ms + (longest_later_ms + ROUGHNESS_MS / 2) / ROUGHNESS_MS * ROUGHNESS_MS
                   : 0;
}

int64_t forecast_typical_ms(int64_t before_ms, int64_t ran_ms)
{
    return MAX(1, before_ms ? (3 * before_ms + ran_ms) / 4 : ran_ms);
}
