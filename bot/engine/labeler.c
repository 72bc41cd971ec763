/* Nothing here is stored: asking again after a restart costs a few reads, and changes nothing. */
#include "bot/engine/labeler.h"

#include "bot/report/labels.h"

typedef struct {
    const char *repo;
    const LabelLook *look;
    int64_t due_ms;
    int failures;
} Chore;

struct Labeler {
    Engine *engine;
    pthread_t thread;
    Bell bell;
    int64_t rested_ms;

    pthread_mutex_t lock; /* For what follows. */
    Pool *pool;
    List *chores;
};

static Chore *next_chore(Labeler *labeler)
{
    pthread_mutex_lock(&labeler->lock);
    Chore *next = NULL;
    LIST_EACH (Chore, chore, labeler->chores)
        if (!next || chore->due_ms < next->due_ms)
            next = chore;
    pthread_mutex_unlock(&labeler->lock);
    return next;
}

static void attempt(Labeler *labeler, Chore *chore)
{
    const LabelLook *look = chore->look;
    g_autoptr(GError) error = NULL;
    if (github_label_ensure(labeler->engine->github, chore->repo, look->name, look->color,
                            look->description, &error)) {
        pthread_mutex_lock(&labeler->lock);
        g_ptr_array_remove(labeler->chores, chore);
        pthread_mutex_unlock(&labeler->lock);
        return;
    }
    if (!chore->failures && !labeler->engine->stopping)
        log_warning("%s: could not create the label %s, and will try again: %s", chore->repo,
                    look->name, error->message);
    chore->failures++;
    chore->due_ms = clock_now_ms() +
                    (error_is_final(error) ? HOUR_MS : clock_backoff_ms(chore->failures, HOUR_MS));
}

static int64_t step(void *context, G_GNUC_UNUSED Pool *pool, G_GNUC_UNUSED GError **error)
{
    Labeler *labeler = context;
    Engine *engine = labeler->engine;
    Chore *chore = next_chore(labeler);
    if (!chore)
        return 0;
    int64_t due_ms = MAX(chore->due_ms, labeler->rested_ms);
    due_ms = MAX(due_ms, github_blocked_until_ms(engine->github));
    if (due_ms > clock_now_ms())
        return due_ms;

    attempt(labeler, chore);
    labeler->rested_ms = clock_now_ms() + engine->config->github.write_interval_ms;
    return labeler->rested_ms;
}

static void *labeler_main(void *context)
{
    Labeler *labeler = context;
    engine_loop(labeler->engine, &labeler->bell, step, labeler);
    return NULL;
}

Labeler *labeler_start(Engine *engine)
{
    Labeler *labeler = g_new0(Labeler, 1);
    labeler->engine = engine;
    labeler->pool = pool_new();
    labeler->chores = pool_list(labeler->pool);
    bell_init(&labeler->bell);
    pthread_mutex_init(&labeler->lock, NULL);
    labeler->thread = thread_start("labeler", labeler_main, labeler);
    return labeler;
}

void labeler_add(Labeler *labeler, const RepoConfig *config, const char *full_name)
{
    if (labeler->engine->is_dry_run)
        return;
    pthread_mutex_lock(&labeler->lock);
    List *looks = report_labels(labeler->pool, config);
    LIST_EACH (const LabelLook, look, looks) {
        Chore chore = { pool_strdup(labeler->pool, full_name), look };
        list_add(labeler->chores, POOL_COPY(labeler->pool, &chore));
    }
    pthread_mutex_unlock(&labeler->lock);
    bell_ring(&labeler->bell);
}

void labeler_stop(Labeler *labeler)
{
    bell_ring(&labeler->bell);
    pthread_join(labeler->thread, NULL);
    pthread_mutex_destroy(&labeler->lock);
    bell_clear(&labeler->bell);
    pool_free(labeler->pool);
    g_free(labeler);
}
