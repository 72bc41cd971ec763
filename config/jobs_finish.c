/* What can be settled about a repository's jobs only once the whole file is read. */
#include <string.h>

#include "config/family.h"
#include "config/forge.h"
#include "config/jobs.h"
#include "config/variables.h"

static void settle_server(Reader *reader, const Config *config, const List *names, JobConfig *job)
{
    if (!kind_traits(job->kind)->on_jenkins) {
        if (!forge_of(&config->github)->has_actions)
            problem_at(reader->problems, reader_position(reader, &job->job),
                       "a `workflow` job needs GitHub Actions, as Gitea's API can neither cancel "
                       "nor repeat a run; use a Jenkins job");
        job->server = ACTIONS_SERVER;
        return;
    }
    const char *typed = job->server;
    const ServerConfig *server = typed                   ? config_server(config, typed)
                                 : list_size(names) == 1 ? list_at(config->servers, 0)
                                                         : NULL;
    job->server = server ? server->name : NULL;
    if (config->is_made_up)
        job->server = typed ? pool_take(reader->pool, g_ascii_strdown(typed, -1)) : job->server;
    else if (!server && list_size(names))
        problem_at(reader->problems, reader_position(reader, &job->server), "%s; %s",
                   typed ? "`jenkins` has no server of this name"
                         : "with several servers, this job needs a `server`",
                   reader_suggest(reader, typed ? typed : "", names));
}

static void add_sandia_names(Pool *pool, List *names, const RepoConfig *repo)
{
    static const char *const fixed[] = { "PULLREQUESTNUM", "TEST_REPO_ALIAS", "PR_LABELS" };
    static const char *const aliased[] = { "SOURCE_REPO", "SOURCE_SHA", "TARGET_REPO",
                                           "TARGET_BRANCH", "TARGET_SHA" };
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        list_add(names, fixed[i]);
    for (size_t i = 0; repo->alias && i < G_N_ELEMENTS(aliased); i++)
        list_add(names, pool_printf(pool, "%s_%s", repo->alias, aliased[i]));
    LIST_EACH (const SupportRepo, support, repo->support_repos) {
        list_add(names, pool_printf(pool, "%s_SOURCE_REPO", support->alias));
        list_add(names, pool_printf(pool, "%s_SOURCE_SHA", support->alias));
    }
}

/* The parameters that the bot fills in. */
static const List *own_parameters(Pool *pool, const RepoConfig *repo)
{
    static const char *const ghprb[] = {
        "sha1",
        "ghprbActualCommit",
        "ghprbPullId",
        "ghprbTargetBranch",
        "ghprbSourceBranch",
        "ghprbGhRepository",
        "ghprbPullLink",
        "ghprbPullAuthorLogin",
        "ghprbAuthorRepoGitUrl",
    };
    List *names = pool_list(pool);
    list_add(names, "AUTOTESTER_BUILD_ID");
    if (repo->parameter_set == PARAMETERS_SANDIA)
        add_sandia_names(pool, names, repo);
    for (size_t i = 0; repo->parameter_set == PARAMETERS_GHPRB && i < G_N_ELEMENTS(ghprb); i++)
        list_add(names, ghprb[i]);
    return names;
}

static void check_head_is_sent(Reader *reader, const JobConfig *job)
{
    LIST_EACH (const Pair, pair, job->parameters)
        if (list_has_name(variables_fill(reader->scratch, pair->value, NULL).used,
                          VARIABLE_HEAD_SHA))
            return;
    problem_at(reader->problems, reader_position(reader, &job->name),
               "with `parameter_set: none`, job `%s` is not told which commit to test; add a "
               "parameter such as COMMIT: \"${" VARIABLE_HEAD_SHA "}\"",
               job->name);
}

/* Equal for two jobs that would send the same request. Jenkins ignores case in a job's name. */
static const char *request_key(Pool *pool, const JobConfig *job)
{
    List *parts = pool_list(pool);
    LIST_EACH (const Pair, pair, job->parameters)
        list_add(parts,
                 pool_printf(pool, "%s=%zu:%s", pair->name, strlen(pair->value), pair->value));
    list_sort_strings(parts);
    g_autofree char *name = g_utf8_casefold(job->job, -1);
    return pool_printf(pool, "%s\n%d\n%s\n%s", job->server, kind_traits(job->kind)->has_own_branch,
                       name, list_join(pool, parts, "\n"));
}

/* The first job with this key, or NULL if that is this one. */
static const JobConfig *earlier_with(GHashTable *seen, const char *key, const JobConfig *job)
{
    const JobConfig *earlier = g_hash_table_lookup(seen, key);
    if (!earlier)
        g_hash_table_insert(seen, (void *)key, (void *)job);
    return earlier;
}

static bool check_name_is_new(Reader *reader, GHashTable *names, const JobConfig *job)
{
    const char *name = pool_take(reader->scratch, g_utf8_casefold(job->name, -1));
    const JobConfig *earlier = earlier_with(names, name, job);
    if (earlier && earlier->is_from_file != job->is_from_file)
        return problem_at(reader->problems, reader_position(reader, &job->name),
                          "the bot's admin has a job `%s`, and this file cannot replace it; choose "
                          "another name",
                          earlier->name);
    return !earlier || problem_at(reader->problems, reader_position(reader, &job->name),
                                  "job `%s` is a duplicate of line %d; rename or remove one",
                                  job->name, reader_position(reader, &earlier->name).line);
}

static bool check_request_is_new(Reader *reader, GHashTable *requests, const JobConfig *job)
{
    const JobConfig *earlier =
        job->server ? earlier_with(requests, request_key(reader->scratch, job), job) : NULL;
    if (!earlier)
        return true;
    Position at = reader_position(reader, &job->name);
    int line = reader_position(reader, &earlier->name).line;
    if (earlier->is_from_file != job->is_from_file)
        return problem_at(reader->problems, at,
                          "job `%s` would make the same builds as the admin's job `%s`; remove it",
                          job->name, earlier->name);
    if (kind_traits(job->kind)->starts_by_push)
        return problem_at(reader->problems, at,
                          "job `%s` follows the same builds as line %d; remove one", job->name,
                          line);
    if (kind_traits(job->kind)->has_own_branch)
        return problem_at(reader->problems, at,
                          "job `%s` has the same workflow and parameters as `%s`, so both would "
                          "test the same; remove one, or vary a parameter",
                          job->name, earlier->name);
    if (earlier->family == job->family)
        return problem_at(
            reader->problems, at,
            "two cells have the same server, job and parameters, so Jenkins would make one "
            "build of both; use each ${axis} in a parameter or in `job`, to tell `%s` from `%s`",
            earlier->name, job->name);
    return problem_at(
        reader->problems, at,
        "job `%s` has the same server, job and parameters as line %d, so Jenkins would "
        "make one build of both; remove one, or vary a parameter",
        job->name, line);
}

static void check_labels(Reader *reader, const RepoConfig *repo, const JobConfig *job)
{
    LIST_EACH (const char, label, job->if_labels)
        for (int own = 0; own < LABEL_COUNT; own++)
            if (g_ascii_strcasecmp(label, repo->labels[own] ?: "") == 0)
                problem_at(reader->problems, reader_position(reader, label),
                           "`%s` is one of the bot's own labels; choose another", label);
}

static void check_families(Reader *reader, const Config *config, const RepoConfig *repo,
                           const List *admins)
{
    const List *own = own_parameters(reader->scratch, repo);
    GHashTable *names = pool_table(reader->scratch);
    LIST_EACH (const JobConfig, job, admins)
        check_name_is_new(reader, names, job);
    List *servers = pool_list(reader->scratch);
    LIST_EACH (const ServerConfig, server, config->servers)
        list_add(servers, server->name);

    LIST_EACH (JobConfig, job, repo->jobs) {
        settle_server(reader, config, servers, job);
        check_labels(reader, repo, job);
        if (job->name)
            check_name_is_new(reader, names, job);
        if (job->name && job->job && job->kind == KIND_JENKINS &&
            repo->parameter_set == PARAMETERS_NONE)
            check_head_is_sent(reader, job);
        if (job->name && kind_traits(job->kind)->starts_by_push && repo->merge.current_target)
            problem_at(reader->problems,
                       job->is_from_file ? reader_position(reader, &job->job)
                                         : reader_position(reader, &repo->merge.current_target),
                       "job `%s` tests the head and not its merge with the target, so "
                       "`current_target` cannot hold; remove one of them",
                       job->name);
        LIST_EACH (const Pair, pair, job->parameters)
            if (kind_traits(job->kind)->on_jenkins && list_has_name(own, pair->name))
                problem_at(reader->problems, reader_position(reader, &pair->name),
                           "the bot sets the parameter `%s` itself; remove it", pair->name);
    }
}

/* The admin's families and then the others. Settling `needs` changes a family, so those of the
 * admin are copies. They have none, since they cannot need a job of the file's. */
static List *with_admins(Pool *pool, const List *admins, const List *families)
{
    List *known = pool_list(pool);
    LIST_EACH (const Family, family, admins) {
        Family *copy = POOL_COPY(pool, family);
        copy->job.needs = NULL;
        list_add(known, copy);
    }
    LIST_EACH (const Family, family, families)
        list_add(known, family);
    return known;
}

void jobs_finish(Reader *reader, const Config *config, RepoConfig *repo, const AxisRules *rules,
                 const List *admins)
{
    const List *families = repo->jobs, *known = with_admins(reader->scratch, admins, families);
    check_families(reader, config, repo, admins);
    needs_settle(reader, known);
    matrix_expand(reader, repo, rules, families);
    cell_needs_resolve(reader, families, known);

    GHashTable *names = pool_table(reader->scratch);
    GHashTable *requests = pool_table(reader->scratch);
    GHashTable *labels = pool_table(reader->scratch);
    repo->jobs = pool_list(reader->pool);
    repo->job_labels = pool_list(reader->pool);
    LIST_EACH (const Family, family, known) {
        g_ptr_array_extend(repo->jobs, family->cells, NULL, NULL);
        LIST_EACH (const char, label, family->job.if_labels)
            if (g_hash_table_add(labels, pool_take(reader->scratch, g_ascii_strdown(label, -1))))
                list_add(repo->job_labels, label);
        LIST_EACH (const JobConfig, cell, family->cells)
            if (!check_name_is_new(reader, names, cell) ||
                !check_request_is_new(reader, requests, cell))
                break;
    }
}
