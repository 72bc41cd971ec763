/* The jobs that a repository keeps in a file of its own. They are added to the admin's. */
#include <string.h>

#include "config/file.h"
#include "config/jobs.h"
#include "config/merge.h"
#include "config/names.h"
#include "config/repos.h"

G_STATIC_ASSERT((int)JOBS_FILE_MAX_BYTES == (int)YAML_MAX_BYTES);

static const NameRule FILE_PATH = {
    "(?=.{1,255}$)(?!(.*/)?\\.\\.?(/|$))[^/\\\\[:cntrl:]]+(/[^/\\\\[:cntrl:]]+)*",
    "write the file's path from the repository's root, such as .ci/autotester.yaml",
};

#define AT(member) offsetof(RepoConfig, member)

static const Field SETTING_FIELDS[] = {
    { "path", read_name, AT(jobs_file.path), .required = ".ci/autotester.yaml",
      .detail = &FILE_PATH },
    { "allow", read_job_patterns, AT(jobs_file.allow), "" },
    { 0 },
};

void read_jobs_file(Reader *reader, const Field *field, const Node *node, void *target)
{
    read_fields(reader, field->name, SETTING_FIELDS, node, target);
}

/* With no default, a key that the file leaves out keeps the admin's value. */
static const Field FILE_FIELDS[] = {
    { "ignore_paths", read_path_patterns, AT(ignore_paths) },
    { "projects", read_projects, AT(projects) },
    { "axis_defaults", read_axis_defaults, offsetof(RepoSection, axis_rules) },
    { "axes", read_derivations, offsetof(RepoSection, axis_rules) },
    { "jobs", read_jobs, AT(jobs) },
    { 0 },
};

static bool is_allowed(const RepoConfig *repo, const JobConfig *job)
{
    return !kind_traits(job->kind)->on_jenkins ||
           patterns_take_job(repo->jobs_file.allow, job->job);
}

/* Of cells, since an axis can be part of a Jenkins job's name. */
static void check_allowed(Reader *reader, const RepoConfig *repo)
{
    List *patterns = pool_list(reader->scratch);
    LIST_EACH (const void, pattern, repo->jobs_file.allow)
        list_add(patterns, config_pattern_text(pattern));
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (job->is_from_file && !is_allowed(repo, job))
            problem_at(reader->problems, reader_position(reader, &job->job),
                       "the Jenkins job `%s` is not allowed here; the bot's admin has set `allow` "
                       "to [%s]",
                       job->job, list_join(reader->scratch, patterns, ", "));
}

static void read_file(Reader *reader, const Config *config, const Node *root, RepoSection *section)
{
    RepoConfig *repo = &section->repo;
    repo->jobs = NULL;
    read_fields(reader, "the file", FILE_FIELDS, root, section);
    if (!repo->jobs && !section->families && !problems_count(reader->problems))
        problem_at(reader->problems, root->at, JOBS_ARE_MISSING);
    LIST_EACH (JobConfig, job, repo->jobs)
        job->is_from_file = true;
    jobs_finish(reader, config, repo, &section->axis_rules, section->families);
    check_allowed(reader, repo);
    merge_check(reader, config, repo);
    names_check(reader, repo);
}

const RepoConfig *config_add_jobs_file(Pool *pool, const Config *config, const RepoConfig *repo,
                                       const JobsFile *file, GError **error)
{
    RepoSection *section = POOL_COPY(pool, (const RepoSection *)repo);
    RepoConfig *whole = &section->repo;
    whole->jobs_file.admins = repo;
    whole->jobs_file.version = file->version;
    const char *sources = pool_printf(pool, "%s\n%s", repo->digest, file->version.hex);
    whole->digest = pool_take(pool, g_compute_checksum_for_string(G_CHECKSUM_SHA256, sources, -1));

    g_autoptr(Pool) scratch = pool_new();
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    Reader reader = { pool, scratch, problems_new(scratch, file->name), .sources = positions };
    const Node *root = yaml_parse(scratch, reader.problems, file->text, file->size);
    if (root)
        read_file(&reader, config, root, section);
    return problems_check(reader.problems, error) ? whole : NULL;
}

void config_use_jobs_file(const Config *config, const RepoConfig *whole)
{
    guint index;
    if (g_ptr_array_find(config->repos, whole->jobs_file.admins, &index))
        config->repos->pdata[index] = (void *)whole;
}

const RepoConfig *config_try_jobs_file(Config *config, const RepoConfig *repo, const char *path,
                                       GError **error)
{
    g_autoptr(Pool) scratch = pool_new();
    JobsFile file = { path };
    file.text = config_file_read(scratch, path, JOBS_FILE_MAX_BYTES, &file.size, error);
    if (!file.text) {
        g_prefix_error(error, "%s: cannot read the jobs file: ", path);
        return NULL;
    }
    const RepoConfig *whole = config_add_jobs_file(config->pool, config, repo, &file, error);
    if (whole)
        config_use_jobs_file(config, whole);
    return whole;
}

Config *config_make_up(const char *repo, GError **error)
{
    g_autofree char *name = g_strescape(repo, NULL);
    g_autofree char *text = g_strdup_printf(
        "github: {token: {env: UNUSED}}\n"
        "jenkins: {main: {url: 'http://localhost', user: a, token: {env: UNUSED}}}\n"
        "repos: {\"%s\": {jobs_file: {path: unused, allow: '**'}}}\n",
        name);
    Config *config = config_parse("a made-up configuration", text, strlen(text), error);
    if (config)
        config->is_made_up = true;
    return config;
}
