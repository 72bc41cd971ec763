/* `check`: what the bot may do on GitHub, and what it will find there. */
#include "base/clock.h"
#include "bot/cli/check.h"
#include "bot/policy/token.h"

/* What a repository's configuration asks of GitHub. */
typedef struct {
    bool pushes; /* Merges, or moves pull-request/N. */
    bool batches;
    bool branch_jobs; /* Those that pull-request/N starts. */
    bool dispatches;
    bool workflows;
    bool members;
} Uses;

static Uses uses_of(const RepoConfig *repo)
{
    Uses uses = { .pushes = repo->merge.policy != MERGE_MANUAL,
                  .batches = check_pushes_batches(repo),
                  .members = list_size(repo->trusted.teams) || list_size(repo->trusted.orgs) ||
                             list_size(repo->inspection.inspectors.teams) };
    LIST_EACH (const JobConfig, job, repo->jobs) {
        uses.branch_jobs |= kind_traits(job->kind)->starts_by_push;
        uses.workflows |= !kind_traits(job->kind)->on_jenkins;
    }
    uses.dispatches = check_dispatches(repo);
    uses.pushes |= uses.branch_jobs || uses.dispatches;
    return uses;
}

/* What needs the permission for workflows, if `pushes` does. */
static const char *workflow_purpose(Uses uses)
{
    if (uses.branch_jobs)
        return "push pull-request/N";
    if (uses.dispatches)
        return "push the branches of dispatched workflows";
    return uses.batches ? "push or merge a batch that changes workflow files"
                        : "merge changed workflows";
}

static void check_app(Check *check, const RepoConfig *repo, const char *name)
{
    g_autoptr(GError) error = NULL;
    const GithubInstallation *app = github_installation(check->github, check->pool, name, &error);
    if (!app) {
        check_say_failure(check, repo->name, error, "check the App's installation");
        return;
    }
    Uses uses = uses_of(repo);
    bool has_hook = check->config->github.webhook_secret.value;
    const struct {
        bool applies;
        const char *name, *level, *purpose;
        Finding if_missing;
    } needs[] = {
        { true, "pull_requests", "write", "comment and label", FINDING_PROBLEM },
        { true, "statuses", "write", "set commit statuses", FINDING_PROBLEM },
        { !uses.pushes, "contents", "read", "fetch", FINDING_PROBLEM },
        { uses.pushes, "contents", "write", "merge or push", FINDING_PROBLEM },
        { uses.members, "members", "read", "see whom to trust", FINDING_PROBLEM },
        { uses.workflows, "actions", "write",
          uses.dispatches ? "start and cancel workflows" : "follow and repeat workflows",
          FINDING_PROBLEM },
        /* GitHub asks for it even if a branch is merely behind a change to a workflow. */
        { uses.pushes, "workflows", "write", workflow_purpose(uses),
          uses.branch_jobs || uses.dispatches ? FINDING_PROBLEM : FINDING_WARNING },
        { list_size(repo->merge.require) > 0, "checks", "read",
          "read check runs for `merge.require`", FINDING_WARNING },
        { uses.workflows && repo->report.cache_stats, "checks", "read", "read cache figures",
          FINDING_WARNING },
        { repo->report.checks, "checks", "write", "write check runs for `report.checks`",
          FINDING_PROBLEM },
        { has_hook, "issues", "read", "hear of comments at once", FINDING_WARNING },
    };
    bool has_all = true;
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        const char *level = pairs_get(app->permissions, needs[i].name);
        if (!needs[i].applies || text_equal(level, "write") || text_equal(level, needs[i].level))
            continue;
        has_all = false;
        check_say(check, needs[i].if_missing, repo->name,
                  "the App cannot %s; give it `%s: %s`, and accept that in the installation",
                  needs[i].purpose, needs[i].name, needs[i].level);
    }
    if (has_all)
        check_say(check, FINDING_OK, repo->name, "the App has the permissions that it needs");
    if (has_hook)
        check_app_events(check, repo, app->events);
    else if (repo->report.checks)
        check_say(check, FINDING_WARNING, repo->name,
                  "polling cannot see the re-run button of `report.checks`, so it does nothing; "
                  "set github.webhook_secret, and give the App a webhook");
}

/* A fine-grained token reaches only what its account owns, or an organisation of which it is a
 * member. It can read any public repository all the same, so no read shows that it cannot write. */
static void check_token_owner(Check *check, const RepoConfig *repo, const GithubRepoSetup *setup)
{
    const char *owner =
        pool_printf(check->pool, "%.*s", (int)strcspn(setup->name, "/"), setup->name);
    const GithubUser *self = github_self(check->github, check->pool, setup->name, NULL);
    if (!setup->is_personal)
        check_say(check, FINDING_UNKNOWN, "github",
                  "a fine-grained token works only if it was made for %s, by a member of %s and "
                  "not an outside collaborator, and approved if that is required",
                  owner, owner);
    else if (self && g_ascii_strcasecmp(self->login, owner) != 0)
        check_say(check, FINDING_PROBLEM, repo->name,
                  "a fine-grained token cannot write to another person's repository; use a classic "
                  "token or an App");
}

static void check_unlisted_permissions(Check *check, const RepoConfig *repo,
                                       const GithubRepoSetup *setup)
{
    check_say(check, FINDING_UNKNOWN, "github",
              "this kind of token does not list its permissions, and only a write would test "
              "them; compare them with docs/github.md");
    if (uses_of(repo).branch_jobs)
        check_say(check, FINDING_UNKNOWN, repo->name,
                  "pushing pull-request/N needs Workflows write, and GitHub does not tell whether "
                  "the token has it");
    if (uses_of(repo).dispatches)
        check_say(check, FINDING_UNKNOWN, repo->name,
                  "`dispatch` needs Actions write and Workflows write, and GitHub does not tell "
                  "whether the token has them");
    if (uses_of(repo).batches)
        check_say(check, FINDING_UNKNOWN, repo->name,
                  "pushing a batch that changes workflow files needs Workflows write, and GitHub "
                  "does not tell whether the token has it");
    if (g_str_has_prefix(check->config->github.token.value, "github_pat_"))
        check_token_owner(check, repo, setup);
}

static void check_scopes(Check *check, const RepoConfig *repo, const GithubRepoSetup *setup)
{
    const List *scopes = setup->scopes;
    if (!scopes) {
        check_unlisted_permissions(check, repo, setup);
        return;
    }
    Uses uses = uses_of(repo);
    if (!list_has(scopes, "repo") && (setup->is_private || !list_has(scopes, "public_repo")))
        check_say(check, FINDING_PROBLEM, "github", "the token cannot write; add the scope `repo`");
    if (uses.members && !list_has(scopes, "read:org") && !list_has(scopes, "write:org") &&
        !list_has(scopes, "admin:org"))
        check_say(check, FINDING_PROBLEM, "github",
                  "the token cannot see whom to trust; add the scope `read:org`");
    if (uses.pushes && !list_has(scopes, "workflow"))
        check_say(check, uses.branch_jobs || uses.dispatches ? FINDING_PROBLEM : FINDING_WARNING,
                  "github", "the token cannot %s; add the scope `workflow`",
                  workflow_purpose(uses));
}

static void check_account(Check *check, const RepoConfig *repo, const GithubRepoSetup *setup)
{
    if (check->forge->needs_admin && !setup->is_admin)
        check_say(check, FINDING_PROBLEM, repo->name,
                  "%s tells only admins who may write; make the bot's account an admin of it",
                  check->forge->name);
    else if (!setup->can_push)
        check_say(check, FINDING_PROBLEM, repo->name,
                  "the bot's account cannot write to it; give it the Write role");
    else
        check_say(check, FINDING_OK, repo->name, "the bot's account can write to it");
    if (check->forge->checks_scopes)
        check_scopes(check, repo, setup);
}

static void check_state(Check *check, const RepoConfig *repo, const GithubRepoSetup *setup)
{
    static const char *const methods[] = {
        [METHOD_MERGE] = "merge", [METHOD_SQUASH] = "squash", [METHOD_REBASE] = "rebase"
    };
    if (g_ascii_strcasecmp(setup->name, repo->name) != 0)
        check_say(check, FINDING_WARNING, repo->name,
                  "it is now called %s; use that name, with `alias: %s` to keep its parameters",
                  setup->name, repo->alias);
    if (setup->archived)
        check_say(check, FINDING_PROBLEM, repo->name,
                  "it is archived, so nothing can be written; unarchive it, or remove it here");
    const char *method = methods[repo->merge.method];
    if (repo->merge.policy != MERGE_MANUAL && list_has(setup->refused_methods, method))
        check_say(check, FINDING_PROBLEM, repo->name,
                  "it does not allow the method `%s`; change merge.method, or its settings",
                  method);

    g_autoptr(GError) error = NULL;
    if (github_git_answers(check->github, check->config->github.url, setup->name, &error))
        check_say(check, FINDING_OK, repo->name, "git can fetch it");
    else
        check_say(check, FINDING_PROBLEM, repo->name,
                  "git cannot fetch it (%s); check github.url, and the permission to read contents",
                  error->message);
}

static void check_labels(Check *check, const RepoConfig *repo, const char *name)
{
    g_autoptr(GError) error = NULL;
    const List *present = github_label_names(check->github, check->pool, name, &error);
    List *missing = pool_list(check->pool);
    for (int label = 0; label < LABEL_COUNT; label++)
        if (!list_has_name(present, repo->labels[label]))
            list_add(missing, pool_printf(check->pool, "`%s`", repo->labels[label]));
    if (!present)
        check_say_failure(check, repo->name, error, "let the bot read its labels");
    else if (missing->len)
        check_say(check, FINDING_WARNING, repo->name,
                  "it has no label %s; `serve` creates them, or name yours under `labels`",
                  list_join(check->pool, missing, ", "));
    else
        check_say(check, FINDING_OK, repo->name, "it has the bot's labels");
    LIST_EACH (const char, label, present ? repo->job_labels : NULL)
        if (!list_has_name(present, label))
            check_say(check, FINDING_WARNING, repo->name,
                      "it has no label `%s`, which a job's `if_labels` names; create it", label);
}

static void check_workflows(Check *check, const RepoConfig *repo, const char *name)
{
    GHashTable *seen = pool_table(check->pool);
    void *actions =
        actions_backend.open(check->pool, check->config, NULL, check->github, &(Pace){ 0 });
    LIST_EACH (const JobConfig, job, repo->jobs) {
        if (kind_traits(job->kind)->on_jenkins ||
            !g_hash_table_add(seen, (char *)pool_printf(check->pool, "%d %s", job->kind, job->job)))
            continue;
        const char *about = pool_printf(check->pool, "%s: workflow %s", repo->name, job->job);
        g_autoptr(GError) error = NULL;
        JobCheck found =
            actions_backend.check(actions, check->pool, name, job->kind, job->job, &error);
        if (error)
            check_say_failure(check, about, error,
                              "name a file in .github/workflows on the default branch");
        else if (found.problem)
            check_say(check, FINDING_PROBLEM, about, "%s", found.problem);
        else
            check_say(check, FINDING_OK, about, "it is active");
        if (!error && kind_traits(job->kind)->has_own_branch)
            check_say(check, FINDING_UNKNOWN, about,
                      "only a dispatch shows whether it has the trigger `workflow_dispatch`, with "
                      "an input for each parameter");
    }
}

static void check_expiry(Check *check)
{
    int64_t expires_s = github_token_expires_s(check->github);
    const char *when = pool_take(check->pool, clock_format_s(expires_s));
    if (token_expires_soon(expires_s, clock_now_ms()))
        check_say(check, FINDING_WARNING, "github",
                  "the token expires at %s, and then nothing is tested; replace it", when);
    else if (expires_s)
        check_say(check, FINDING_OK, "github", "the token lasts until %s", when);
}

static bool check_identity(Check *check, const RepoConfig *repo)
{
    g_autoptr(GError) error = NULL;
    const GithubUser *self = github_self(check->github, check->pool, repo->name, &error);
    if (self)
        check_say(check, FINDING_OK, "github", "signed in as %s", self->login);
    else
        check_say(check, FINDING_PROBLEM, "github", "%s; check the settings for %s", error->message,
                  check->config->github.api_url);
    check_expiry(check);
    return self != NULL;
}

static void check_repo(Check *check, const RepoConfig *repo)
{
    const GithubConfig *github = &check->config->github;
    g_autoptr(GError) error = NULL;
    const GithubRepoSetup *setup =
        github_repo_setup(check->github, check->pool, repo->name, &error);
    if (!setup) {
        check_say_failure(check, repo->name, error,
                          "check the name, and give the bot access to it");
        return;
    }
    if (*setup->default_branch)
        g_hash_table_insert(check->default_branches, (char *)repo->name,
                            (char *)setup->default_branch);
    repo = check_jobs_file(check, repo, setup->name);
    if (github->app.id)
        check_app(check, repo, setup->name);
    else
        check_account(check, repo, setup);
    check_state(check, repo, setup);
    check_labels(check, repo, setup->name);
    if (github->webhook_secret.value && !github->app.id)
        check_repo_hooks(check, repo, setup->name);
    check_branches(check, repo, setup);
    if (list_size(repo->merge.require))
        check_required(check, repo, setup);
    check_people(check, repo, setup->name);
    check_workflows(check, repo, setup->name);
}

void check_github(Check *check)
{
    const GithubConfig *github = &check->config->github;
    LIST_EACH (const RepoConfig, repo, check->config->repos) {
        if (check_identity(check, repo))
            check_repo(check, repo);
        else if (!github->app.id) /* An App may well be installed on the next. */
            return;
    }
    if (!github->webhook_secret.value)
        check_say(check, FINDING_OK, "github",
                  "with no webhook_secret, the bot polls and needs no webhook");
}
