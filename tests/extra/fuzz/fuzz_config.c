/* The input is a configuration file, and also a jobs file. No secret is read. */
#include "config/config.h"
#include "tests/extra/fuzz/fuzz.h"

static void check_problems(Pool *pool, const GError *error)
{
    static GRegex *placed;
    if (!placed)
        placed = g_regex_new("^a\\.yaml(:[1-9]\\d*:[1-9]\\d*: .|: stopped after )", 0, 0, NULL);
    REQUIRE(error_is(error, ERROR_INVALID));
    char **lines = pool_own(pool, g_strsplit(error->message, "\n", 0), (GDestroyNotify)g_strfreev);
    REQUIRE(g_strv_length(lines) <= 201);
    for (char **line = lines; *line; line++) {
        require_fit_line(*line, 540);
        REQUIRE(g_regex_match(placed, *line, 0, NULL));
    }
}

static void check_repo(Pool *pool, const Config *config, const RepoConfig *repo)
{
    REQUIRE(config_repo(config, repo->name) == (repo->jobs_file.admins ?: repo));
    REQUIRE((list_size(repo->jobs) > 0 || config_lacks_jobs_file(repo)) && *repo->digest);
    GHashTable *names = pool_table(pool);
    LIST_EACH (const JobConfig, job, repo->jobs)
        REQUIRE(g_hash_table_add(names, (void *)job->name));
    LIST_EACH (const JobConfig, job, repo->jobs) {
        require_text(job->name);
        require_text(job->job);
        REQUIRE(!kind_traits(job->kind)->on_jenkins || config_server(config, job->server));
        REQUIRE(!job->manual || !job->required);
        LIST_EACH (const char, need, job->needs)
            REQUIRE(g_hash_table_contains(names, need) && !g_str_equal(need, job->name));
        config_covers_path(job->paths, "src/a/b.c");
        config_covers_branch(job->branches, "release/1.0");
    }
}

static void read_as_jobs_file(Pool *pool, const JobsFile *file)
{
    static const char admins[] =
        "github: {token: {env: A}}\n"
        "jenkins: {main: {url: 'http://127.0.0.1', user: a, token: {env: B}}}\n"
        "repos: {a/b: {jobs: [gcc], jobs_file: {path: a.yaml, allow: 'ci/*'}}}\n";
    static const Config *config;
    config = config ?: config_parse("admin.yaml", admins, strlen(admins), NULL);
    g_autoptr(GError) error = NULL;
    const RepoConfig *repo =
        config_add_jobs_file(pool, config, list_at(config->repos, 0), file, &error);
    require_result_or_error(repo, error);
    if (error)
        return check_problems(pool, error);
    check_repo(pool, config, repo);
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (job->is_from_file && kind_traits(job->kind)->on_jenkins)
            REQUIRE(g_ascii_strncasecmp(job->job, "ci/", 3) == 0 && !strchr(job->job + 3, '/'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_parse("a.yaml", (const char *)data, size, &error);
    require_result_or_error(config, error);
    if (error)
        check_problems(pool, error);
    LIST_EACH (const RepoConfig, repo, config ? config->repos : NULL)
        check_repo(pool, config, repo);
    read_as_jobs_file(pool, &(JobsFile){ "a.yaml", (const char *)data, size });
    return 0;
}
