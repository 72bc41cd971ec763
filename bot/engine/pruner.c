/* Forgets what is older than `keep_history`, hourly and a little at a time. */
#include "bot/engine/internal.h"

enum {
    PAUSE_MS = 50
}; /* Between batches, so that others get the store. */

static int64_t step(void *context, G_GNUC_UNUSED Pool *pool, GError **error)
{
    Engine *engine = context;
    bool has_more = false;
    store_prune(engine->store, clock_now_ms() - engine->config->keep_history_ms, &has_more, error);
    return clock_now_ms() + (has_more ? PAUSE_MS : HOUR_MS);
}

void *pruner_main(void *context)
{
    Engine *engine = context;
    engine_loop(engine, &engine->stop_bell, step, engine);
    return NULL;
}
