/* Reads the test reports and logs of one Jenkins server's failed builds. It has a thread to itself,
 * so that nothing else waits for a log. Pull requests take turns, a build at a time. */
#include "bot/engine/internal.h"
#include "bot/policy/excerpt.h"

enum {
    TRIES = 2,
    KEPT_TESTS = 25,
    TEST_NAME_CHARS = 200,
    TEST_MESSAGE_CHARS = 300,
    SEARCHED_BYTES = 128 * 1024 * 1024,
    TAIL_BYTES = 1024 * 1024,
};

typedef struct {
    Server *server;
    int64_t last_repo; /* Whose turn it was last. */
    int last_number;
} Explainer;

typedef bool (*Reader)(JenkinsClient *jenkins, Pool *pool, Build *build, GError **error);

static bool read_tests(JenkinsClient *jenkins, Pool *pool, Build *build, GError **error)
{
    const JenkinsTests *tests =
        jenkins_tests(jenkins, pool, build->path, build->build_number, error);
    if (!tests)
        return false;
    build->failed_test_count = tests->failed_count;
    build->failed_tests = pool_list(pool);
    for (guint i = 0; i < MIN(list_size(tests->failed), KEPT_TESTS); i++) {
        const Pair *test = list_at(tests->failed, i);
        pairs_set(pool, build->failed_tests, excerpt_clean(pool, test->name, TEST_NAME_CHARS),
                  excerpt_clean(pool, test->value, TEST_MESSAGE_CHARS));
    }
    return true;
}

typedef struct {
    Excerpt *excerpt;
    size_t bytes;
} Search;

static bool search_piece(const char *bytes, size_t size, void *context)
{
    Search *search = context;
    search->bytes += size;
    return excerpt_feed(search->excerpt, bytes, size) && search->bytes < SEARCHED_BYTES;
}

static bool keep_excerpt(Pool *pool, Build *build, const Excerpt *excerpt)
{
    build->excerpt = excerpt_text(pool, excerpt);
    build->excerpt_is_tail = !excerpt_has_error(excerpt);
    return true;
}

static bool read_tail(JenkinsClient *jenkins, Pool *pool, Build *build, GError **error)
{
    const JenkinsLogTail *tail =
        jenkins_log_tail(jenkins, pool, build->path, build->build_number, TAIL_BYTES, error);
    if (!tail)
        return false;
    g_autoptr(Excerpt) excerpt = excerpt_new(build->log_lines);
    excerpt_feed(excerpt, tail->bytes, tail->size);
    excerpt_end(excerpt);
    return keep_excerpt(pool, build, excerpt);
}

static bool read_log(JenkinsClient *jenkins, Pool *pool, Build *build, GError **error)
{
    g_autoptr(Excerpt) excerpt = excerpt_new(build->log_lines);
    g_autoptr(GError) problem = NULL;
    Search search = { excerpt, 0 };
    if (!jenkins_log_read(jenkins, build->path, build->build_number, search_piece, &search,
                          &problem) &&
        !search.bytes) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    bool is_whole = !problem && search.bytes < SEARCHED_BYTES;
    if (is_whole)
        excerpt_end(excerpt);
    if (is_whole || excerpt_has_error(excerpt))
        return keep_excerpt(pool, build, excerpt);
    return read_tail(jenkins, pool, build, error);
}

/* A verdict is worth more than its explanation, so this soon gives up. */
static void try_reading(const Server *server, Pool *pool, Build *build, Reader reader)
{
    Engine *engine = server->engine;
    for (int tries = 1;; tries++) {
        g_autoptr(GError) error = NULL;
        if (reader(server->client, pool, build, &error) || engine->stopping)
            return;
        if (tries == TRIES || error_is_final(error)) {
            const Repo *repo = store_repo(engine->store, pool, build->repo, NULL);
            log_warning("%s#%d: a failure is not fully explained: %s", repo ? repo->full_name : "",
                        build->number, error->message);
            return;
        }
        bell_wait(&engine->stop_bell, 0, clock_now_ms() + clock_backoff_ms(tries, 0));
    }
}

static int64_t step(void *context, Pool *pool, GError **error)
{
    Explainer *explainer = context;
    const Server *server = explainer->server;
    Store *store = server->engine->store;
    Build *build = NULL;
    if (!store_findings_next(store, pool, server->config->name, explainer->last_repo,
                             explainer->last_number, &build, error) ||
        !build)
        return 0;
    explainer->last_repo = build->repo;
    explainer->last_number = build->number;

    if (build->build_number)
        try_reading(server, pool, build, read_tests);
    if (build->build_number && build->log_lines > 0)
        try_reading(server, pool, build, read_log);
    if (server->engine->stopping)
        return 0; /* The reading was cut short; the next start repeats it. */
    build->explained = true;
    store_findings_save(store, build, error);
    return clock_now_ms();
}

void *explainer_main(void *server)
{
    Explainer explainer = { .server = server };
    Engine *engine = explainer.server->engine;
    engine_loop(engine, store_bell(engine->store, TOPIC_FINDINGS), step, &explainer);
    return NULL;
}
