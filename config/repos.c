#include "config/repos.h"

#include <string.h>

#include "config/defaults.h"
#include "config/forge.h"
#include "config/jobs.h"
#include "config/merge.h"
#include "config/names.h"
#include "config/values.h"
#include "config/variables.h"

#define LOGIN "[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}"

enum {
    MOST_TESTED_BRANCHES = 100 /* Each can cost a request at every poll. */
};

static const NameRule REPO_NAME = { LOGIN "/(?!\\.\\.?$)(?!.*\\.git$)[A-Za-z0-9_.-]{1,100}",
                                    "write owner/name, with no host and no .git" };
static const NameRule ALIAS = { "[A-Za-z0-9_]{1,100}", "use letters, digits and _" };
static const NameRule USER = { LOGIN "(\\[bot\\])?", "write one login to an item, with no @" };
static const NameRule ORG = { LOGIN, "write one organization to an item, with no @" };
static const NameRule TEAM = { "(" LOGIN "/)?" LOGIN,
                               "write slug or org/slug, as in the team's URL, with no @" };
static const NameRule BRANCH = {
    "(?=.{1,255}$)(?![/.-]|refs/heads/)(?!.*(\\.\\.|//|@\\{))[^[:cntrl:] ~^:?*[\\\\]+(?<![/.])",
    "write the bare name of one branch, and no pattern",
};

static const Choice PERMISSIONS[] = {
    { "write", TRUST_WRITE },
    { "admin", TRUST_ADMIN },
    { "none", TRUST_NO_PERMISSION },
    { 0 },
};
static const Choice PARAMETER_SETS[] = {
    { "sandia", PARAMETERS_SANDIA },
    { "ghprb", PARAMETERS_GHPRB },
    { "none", PARAMETERS_NONE },
    { 0 },
};
static const Choice BRANCH_RUN_TIMES[] = {
    { "never", BRANCH_RUNS_NEVER },
    { "suspect", BRANCH_RUNS_SUSPECT },
    { "always", BRANCH_RUNS_ALWAYS },
    { 0 },
};

const char *config_support_branch(Pool *pool, const SupportRepo *support, const char *base)
{
    List *values = pool_list(pool);
    pairs_set(pool, values, VARIABLE_TARGET_BRANCH, base);
    return variables_fill(pool, support->branch, values).text;
}

static void read_support_branch(Reader *reader, const Field *field, const Node *node, void *target)
{
    SupportRepo typed = { .branch = reader_text(reader, field->name, node) };
    if (!typed.branch)
        return;
    const char *filled = config_support_branch(reader->scratch, &typed, "main");
    if (strstr(filled, "${"))
        problem_at(reader->problems, node->at,
                   "`branch` can use no other variable than \"${" VARIABLE_TARGET_BRANCH "}\"");
    else if (check_name(reader, &BRANCH, "`branch`", filled, node->at))
        *(const char **)target = typed.branch;
}

static const Field SUPPORT_FIELDS[] = {
    { "repo", read_name, offsetof(SupportRepo, repo), .required = "owner/name",
      .detail = &REPO_NAME },
    { "branch", read_support_branch, offsetof(SupportRepo, branch), .required = "main" },
    { 0 },
};

static void read_support_repos(Reader *reader, const Field *field, const Node *node, void *target)
{
    List *repos = *(List **)target = pool_list(reader->pool);
    const List *entries = reader_entries(reader, field->name, node);
    LIST_EACH (const Entry, entry, entries) {
        SupportRepo *support = POOL_NEW(reader->pool, SupportRepo);
        check_name(reader, &ALIAS, "this alias", entry->key, entry->at);
        support->alias = pool_strdup(reader->pool, entry->key);
        reader_note_key(reader, &support->alias, entry);
        read_fields(reader, support->alias, SUPPORT_FIELDS, entry->value, support);
        if (support->repo)
            list_add(repos, support);
    }
}

#define AT(member) offsetof(RepoConfig, member)

static const Field TRUSTED_FIELDS[] = {
    { "permission", read_choice, AT(trusted.permission), "write", .detail = PERMISSIONS },
    { "users", read_names, AT(trusted.users), "", .detail = &USER },
    { "teams", read_names, AT(trusted.teams), "", .detail = &TEAM },
    { "orgs", read_names, AT(trusted.orgs), "", .detail = &ORG },
    { "everyone", read_flag, AT(trusted.everyone), "false" },
    { 0 },
};

static const Field INSPECTORS_FIELDS[] = {
    { "users", read_names, AT(inspection.inspectors.users), "", .detail = &USER },
    { "teams", read_names, AT(inspection.inspectors.teams), "", .detail = &TEAM },
    { 0 },
};

static const Field INSPECTION_FIELDS[] = {
    { "settle", read_duration, AT(inspection.settle_ms), "15s", .least = "0s", .most = "1h" },
    { "require_sha", read_flag, AT(inspection.require_sha), "false" },
    { "pipeline_paths", read_path_patterns, AT(inspection.pipeline_paths), "" },
    { "inspectors", read_section, 0, "", .detail = INSPECTORS_FIELDS },
    { 0 },
};

static void read_tested_branches(Reader *reader, const Field *field, const Node *node, void *target)
{
    read_names(reader, field, node, target);
    if (list_size(*(List **)target) > MOST_TESTED_BRANCHES)
        problem_at(reader->problems, node->at, "`%s` has more than %d names; list fewer",
                   field->name, MOST_TESTED_BRANCHES);
}

static const Field BRANCH_RUNS_FIELDS[] = {
    { "when", read_choice, AT(branch_runs.when), "never", .detail = BRANCH_RUN_TIMES },
    { "branches", read_tested_branches, AT(branch_runs.branches), "", .detail = &BRANCH },
    { 0 },
};

static const Field REPORT_FIELDS[] = {
    { "log_lines", read_number, AT(report.log_lines), "0", .least = "0", .most = "500" },
    { "test_messages", read_flag, AT(report.test_messages) },
    { "job_statuses", read_flag, AT(report.job_statuses), "false" },
    { "cache_stats", read_flag, AT(report.cache_stats), "false" },
    { "hide_axes", read_axis_names, AT(report.hide_axes), "", .detail = &AXIS_NAME },
    { "errors", read_log_patterns, AT(report.errors), "" },
    { "infrastructure", read_log_patterns, AT(report.infrastructure), "" },
    { "flags", read_flag, AT(report.flags), "true" },
    { "links", read_links, AT(report.links), "" },
    { "checks", read_flag, AT(report.checks), "false" },
    { 0 },
};

/* Test messages can hold what a log does, so by default they are as public as the log. */
static void read_report(Reader *reader, const Field *field, const Node *node, void *target)
{
    RepoConfig *repo = target;
    read_fields(reader, field->name, REPORT_FIELDS, node, repo);
    if (!yaml_entry(node, "test_messages"))
        repo->report.test_messages = repo->report.log_lines > 0;
}

static const Field REPO_FIELDS[] = {
    { "alias", read_name, AT(alias), .detail = &ALIAS },
    { "branches", read_branch_patterns, AT(branches), "" },
    { "trusted", read_section, 0, "", .detail = TRUSTED_FIELDS },
    { "inspection", read_section, 0, "", .detail = INSPECTION_FIELDS },
    { "drafts", read_flag, AT(drafts), "false" },
    { "backfill", read_flag, AT(backfill), "false" },
    { "fail_fast", read_flag, AT(fail_fast), "false" },
    { "start_delay", read_duration, AT(start_delay_ms), "0s", .least = "0s", .most = "1d" },
    { "parameter_set", read_choice, AT(parameter_set), "sandia", .detail = PARAMETER_SETS },
    { "branch_runs", read_section, 0, "", .detail = BRANCH_RUNS_FIELDS },
    { "merge", read_merge, 0, "" },
    { "report", read_report, 0, "" },
    { "labels", read_labels, 0, "" },
    { "contexts", read_contexts, 0, "" },
    { "support_repos", read_support_repos, AT(support_repos), "" },
    { "ignore_paths", read_path_patterns, AT(ignore_paths), "" },
    { "projects", read_projects, AT(projects), "" },
    { "axis_defaults", read_axis_defaults, offsetof(RepoSection, axis_rules), "" },
    { "axes", read_derivations, offsetof(RepoSection, axis_rules), "" },
    { "jobs_file", read_jobs_file },
    { "jobs", read_jobs, AT(jobs) },
    { 0 },
};

static void default_alias(Reader *reader, RepoConfig *repo, Position at)
{
    g_autoptr(GString) alias = g_string_new(NULL);
    for (const char *c = strchr(repo->name, '/'); *c; c++)
        if (g_ascii_isalnum(*c))
            g_string_append_c(alias, g_ascii_toupper(*c));
    if (alias->len)
        repo->alias = pool_strdup(reader->pool, alias->str);
    else
        problem_at(reader->problems, at, "this name has no letter or digit; add an `alias`");
}

static void qualify_teams(Pool *pool, const RepoConfig *repo, List *teams)
{
    int owner_size = (int)strcspn(repo->name, "/");
    for (guint i = 0; i < list_size(teams); i++) {
        const char *team = list_at(teams, i);
        if (!strchr(team, '/'))
            teams->pdata[i] = (void *)pool_printf(pool, "%.*s/%s", owner_size, repo->name, team);
    }
}

/* The tested repository is skipped, so that several can share one list. */
static void settle_support_repos(Reader *reader, RepoConfig *repo)
{
    List *others = pool_list(reader->pool);
    LIST_EACH (const SupportRepo, support, repo->support_repos) {
        if (g_ascii_strcasecmp(support->repo, repo->name) == 0)
            continue;
        list_add(others, support);
        if (repo->alias && g_ascii_strcasecmp(support->alias, repo->alias) == 0)
            problem_at(reader->problems, reader_position(reader, &support->alias),
                       "`%s` is also the tested repository's alias; choose another", repo->alias);
    }
    repo->support_repos = others;
}

static const char *digest_of(Pool *pool, const Node *node)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    yaml_hash(node, checksum);
    return pool_strdup(pool, g_checksum_get_string(checksum));
}

/* Leaves out the keys that only say what a run is made of. */
static const char *digest_before_run_of(Pool *pool, const RepoConfig *repo, const Node *node)
{
    static const char *const for_runs[] = {
        "jobs",          "axes",          "axis_defaults", "projects", "ignore_paths",
        "support_repos", "parameter_set", "fail_fast",     NULL,
    };
    Node rest = { NODE_MAP, .text = pool_printf(pool, AUTOTESTER_VERSION " %s", repo->name),
                  .items = pool_list(pool) };
    LIST_EACH (const Entry, entry, node->kind == NODE_MAP ? node->items : NULL)
        /* A job's own status is also kept up between runs. */
        if (repo->report.job_statuses || !g_strv_contains(for_runs, entry->key))
            list_add(rest.items, entry);
    return digest_of(pool, &rest);
}

static RepoConfig *read_repo(Reader *reader, const Entry *entry)
{
    const Node *node = reader->defaults
                           ? defaults_apply(reader->scratch, reader->defaults, entry->value)
                           : entry->value;
    RepoConfig *repo = &POOL_NEW(reader->pool, RepoSection)->repo;
    repo->name = pool_strdup(reader->pool, entry->key);
    bool named = check_name(reader, &REPO_NAME, "this repository's name", repo->name, entry->at);
    read_fields(reader, named ? repo->name : "repos", REPO_FIELDS, node, repo);
    reader_note_key(reader, &repo->name, entry);
    if (named && !repo->alias)
        default_alias(reader, repo, entry->at);
    if (!yaml_entry(node, "jobs") && !yaml_entry(node, "jobs_file") &&
        (node->kind == NODE_MAP || node->kind == NODE_EMPTY))
        problem_at(reader->problems, node->at, JOBS_ARE_MISSING);
    qualify_teams(reader->pool, repo, repo->trusted.teams);
    qualify_teams(reader->pool, repo, repo->inspection.inspectors.teams);
    settle_support_repos(reader, repo);
    repo->digest = digest_of(reader->pool, node);
    repo->digest_before_run = digest_before_run_of(reader->pool, repo, node);
    return repo;
}

/* Read once alone, so that a mistake shows even where every repository overrides it. */
void read_defaults(Reader *reader, const Field *field, const Node *node, void *target G_GNUC_UNUSED)
{
    Reader alone = *reader;
    alone.is_partial = true;
    read_fields(&alone, field->name, REPO_FIELDS, node, POOL_NEW(reader->scratch, RepoSection));
    reader->defaults = node;
}

void read_repos(Reader *reader, const Field *field, const Node *node, void *target)
{
    List *repos = *(List **)target = pool_list(reader->pool);
    const List *entries = reader_some_entries(reader, field, node);
    if (reader->defaults && !defaults_fit(reader, reader->defaults, list_size(entries)))
        return;
    LIST_EACH (const Entry, entry, entries)
        list_add(repos, read_repo(reader, entry));
}

static void check_app_for_checks(Reader *reader, const Config *config, const RepoConfig *repo)
{
    const Forge *forge = forge_of(&config->github);
    if (!repo->report.checks || config->github.app.id)
        return;
    Position at = reader_position(reader, &repo->report.checks);
    if (forge->has_apps)
        problem_at(reader->problems, at,
                   "only a GitHub App can write check runs, and a token cannot; use `github.app`, "
                   "or remove `checks`");
    else
        problem_at(reader->problems, at, "%s has no check runs; remove `checks`", forge->name);
}

void repo_finish(Reader *reader, const Config *config, RepoConfig *repo)
{
    RepoSection *section = (RepoSection *)repo;
    section->families = repo->jobs;
    jobs_finish(reader, config, repo, &section->axis_rules, NULL);
    merge_check(reader, config, repo);
    names_check(reader, repo);
    check_app_for_checks(reader, config, repo);

    /* The repository's own section, and all that it takes from elsewhere: defaults change with the
     * version. */
    g_autoptr(GString) sources = g_string_new(AUTOTESTER_VERSION);
    g_string_append_printf(sources, "\n%s\n%s", repo->digest, repo->name);
    LIST_EACH (const JobConfig, job, repo->jobs)
        g_string_append_printf(sources, "\n%s", job->server ? job->server : "");
    /* Whether a jobs file is good depends on all of that, and on the servers. */
    LIST_EACH (const ServerConfig, server, repo->jobs_file.path ? config->servers : NULL)
        g_string_append_printf(sources, "\n%s", server->name);
    repo->digest =
        pool_take(reader->pool, g_compute_checksum_for_string(G_CHECKSUM_SHA256, sources->str, -1));
    if (repo->jobs_file.path)
        repo->digest_before_run = repo->digest;
}
