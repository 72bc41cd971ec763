/* The running bot's end of the admin's commands, which come from another process. It notices new
 * ones in the store, ends pauses whose time is up, and stores what `status` is to know. */
#include <inttypes.h>

#include "bot/engine/internal.h"
#include "bot/policy/control.h"
#include "bot/report/controls.h"
#include "bot/store/controls.h"

enum {
    LOOK_EVERY_MS = 400,
    MOST_LOGGED = 100, /* At one time. */
};

typedef struct {
    Engine *engine;
    bool has_looked;
    int64_t last_id;
    int64_t next_end_ms; /* Of a pause; 0 for none. */
    char *reported;      /* What the store has of this replica's health. */
    int64_t reported_ms;
} Watch;

static bool end_pauses(Watch *watch, Pool *pool, GError **error)
{
    Store *store = watch->engine->store;
    const List *pauses = store_pauses(store, pool, error);
    int64_t next_end_ms = 0;
    LIST_EACH (const Control, pause, pauses) {
        if (!watch->has_looked)
            log_info("still in force: %s", report_control(pool, pause));
        if (!watch->has_looked && selector_is_idle(pool, &pause->selector, watch->engine->config))
            log_warning("pause: %s", report_idle_pause(pool, pause));
        if (pause->until_ms > clock_now_ms())
            next_end_ms = MIN(pause->until_ms, next_end_ms ?: INT64_MAX);
        else if (pause->until_ms && !store_pause_expire(store, pause, error))
            return false;
    }
    if (pauses)
        watch->next_end_ms = next_end_ms;
    return pauses != NULL;
}

static bool notice_commands(Watch *watch, Pool *pool, GError **error)
{
    Store *store = watch->engine->store;
    const List *news = store_controls(store, pool, watch->last_id, MOST_LOGGED, error);
    bool is_due = watch->next_end_ms && watch->next_end_ms <= clock_now_ms();
    if (!news || ((news->len || is_due) && !end_pauses(watch, pool, error)))
        return false;
    for (guint i = news->len; i-- > 0;) {
        const Control *control = list_at(news, i);
        if (watch->has_looked)
            log_info("%s", report_control(pool, control));
        LIST_EACH (Server, server, control->kind == CONTROL_CANCEL ? watch->engine->servers : NULL)
            server->is_hurried = true;
        watch->last_id = control->id;
    }
    watch->has_looked = true;
    if (news->len) {
        bell_ring(store_bell(store, TOPIC_BUILDS));
        bell_ring(store_bell(store, TOPIC_PULLS));
    }
    return true;
}

static bool report_health(Watch *watch, Pool *pool, GError **error)
{
    Engine *engine = watch->engine;
    HealthReport report = { roles_replica(engine->roles), pool_list(pool),
                            github_token_expires_s(engine->github) };
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64, report.token_expires_s);
    List *problems = health_problems(engine->health, pool);
    if (github_token_is_refused(engine->github)) /* The next poll may be far off. */
        pairs_set(pool, problems, "GitHub token",
                  "GitHub answers 401; replace it, and reload the bot");
    const List *lesser = health_problems(engine->lesser_problems, pool);
    LIST_EACH (const Pair, problem, lesser)
        pairs_set(pool, problems, problem->name, problem->value);
    LIST_EACH (const Pair, problem, problems) {
        if (text_equal(problem->value, HEALTH_STARTING))
            continue;
        list_add(report.problems, problem);
        g_string_append_printf(text, "\n%s\n%s", problem->name, problem->value);
    }
    /* Another replica drops the report of one that has been out of touch. */
    bool may_be_dropped =
        store_is_shared(engine->store) && clock_now_ms() > watch->reported_ms + MINUTE_MS;
    if (text_equal(text->str, watch->reported) && !may_be_dropped)
        return true;
    if (!store_health_save(engine->store, &report, error))
        return false;
    g_free(watch->reported);
    watch->reported = g_strdup(text->str);
    watch->reported_ms = clock_now_ms();
    return true;
}

void watch_main(void *context)
{
    Engine *engine = context;
    Watch watch = { engine };
    for (uint64_t seen; seen = bell_count(&engine->stop_bell), !engine->stopping;) {
        g_autoptr(Pool) pool = pool_new();
        /* The other threads report a failing store. This one only tries again. */
        g_autoptr(GError) unread = NULL, unwritten = NULL;
        notice_commands(&watch, pool, &unread);
        report_health(&watch, pool, &unwritten);
        bell_wait_for(&engine->stop_bell, seen, LOOK_EVERY_MS);
    }
    g_free(watch.reported);
}
