/* `check`: each server, and each job as the bot would start it for a made-up pull request. */
#include "bot/cli/check.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/plan.h"
#include "bot/report/report.h"
#include "jenkins/setup.h"

static void check_server(Check *check, const ServerConfig *server)
{
    const char *about = pool_printf(check->pool, "jenkins.%s", server->name);
    JenkinsClient *client = backend_jenkins_client(check->pool, server);
    g_autoptr(GError) error = NULL;
    bool quieting = false;
    const char *user = jenkins_who_am_i(client, check->pool, &error);
    if (!user || !jenkins_is_quieting_down(client, &quieting, &error)) {
        check_say(check, FINDING_PROBLEM, about,
                  "%s; check its url, user and token. Its jobs are unchecked", error->message);
        return;
    }
    g_hash_table_insert(
        check->servers, (char *)server->name,
        jenkins_backend.open(check->pool, check->config, server, NULL, &(Pace){ 0 }));
    check_say(check, FINDING_OK, about, "signed in as %s", user);
    if (g_ascii_strcasecmp(user, server->user) != 0)
        check_say(check, FINDING_WARNING, about,
                  "the bot knows its builds by its user's id; set `user: %s`", user);
    if (quieting)
        check_say(check, FINDING_WARNING, about,
                  "it is preparing to shut down; builds wait until that is over or cancelled");
}

/* Asks once about each server that has a Pipeline. */
static void check_stages(Check *check, const char *name, const char *pipeline)
{
    if (!g_hash_table_add(check->asked_for_stages, (char *)name))
        return;
    const char *about = pool_printf(check->pool, "jenkins.%s", name);
    JenkinsClient *client = backend_jenkins_client(check->pool, config_server(check->config, name));
    g_autoptr(GError) error = NULL;
    bool shows = false;
    if (!jenkins_shows_stages(client, pipeline, &shows, &error))
        check_say_unknown(check, about, "whether it shows a Pipeline's stages", error);
    else if (shows)
        check_say(check, FINDING_OK, about, "it shows a Pipeline's stages");
    else
        check_say(check, FINDING_WARNING, about,
                  "comments will list no stages; install the plugin Pipeline: Stage View");
}

static void check_runners(Check *check, const ServerConfig *server)
{
    List *used = pool_list(check->pool);
    LIST_EACH (const RepoConfig, repo, check->config->repos)
        if (config_lacks_jobs_file(repo))
            return;
    LIST_EACH (const RepoConfig, repo, server->runners ? check->config->repos : NULL)
        LIST_EACH (const JobConfig, job, repo->jobs)
            if (*job->runner && config_server(check->config, job->server) == server &&
                !list_has_name(used, job->runner))
                list_add(used, job->runner);
    LIST_EACH (const RunnerConfig, runner, server->runners)
        if (!list_has_name(used, runner->name))
            check_say(check, FINDING_PROBLEM, pool_printf(check->pool, "jenkins.%s", server->name),
                      "no job on it has the runner `%s`, so that limit does nothing; %s",
                      runner->name,
                      used->len ? config_suggest(check->pool, runner->name, used)
                                : "give its jobs a `runner`");
}

/* Asks once about each job. NULL if its server has been reported as out of reach. */
static const JobCheck *answer_about(Check *check, const Job *job)
{
    Pool *pool = check->pool;
    const char *key = pool_printf(pool, "%d/%s/%s", job->kind, job->server, job->path);
    JobCheck *answer = g_hash_table_lookup(check->answers, key);
    void *server = g_hash_table_lookup(check->servers, job->server);
    if (answer || !server)
        return answer;

    g_autoptr(GError) error = NULL;
    answer = POOL_NEW(pool, JobCheck);
    *answer = jenkins_backend.check(server, pool, NULL, job->kind, job->path, &error);
    if (error)
        answer->problem = pool_strdup(pool, error->message);
    if (answer->pipeline)
        check_stages(check, job->server, answer->pipeline);
    g_hash_table_insert(check->answers, (char *)key, answer);
    return answer;
}

static Run sample_run(Check *check, const RepoConfig *repo)
{
    Run run = {
        .subject = 1,
        .run = 1,
        .checkout = { g_hash_table_lookup(check->default_branches, repo->name) ?: "main",
                      .changes = pool_list(check->pool) },
        .author = "author",
        .source_repo = repo->name,
        .source_branch = "topic",
        .target_repo = repo->name,
        .support = pool_list(check->pool),
        .too_many_changes = true,
    };
    memset(run.head.hex, '1', sizeof run.head.hex - 1);
    memset(run.checkout.target.hex, '2', sizeof run.checkout.target.hex - 1);
    list_add(run.checkout.changes, POOL_COPY(check->pool, &(Change){ .number = 1 }));
    LIST_EACH (const SupportRepo, support, repo->support_repos)
        pairs_set(check->pool, run.support, support->alias, "0");
    return run;
}

/* Whether the bot would send the job its request. `configs` has each JobConfig by name. */
static bool check_request(Check *check, const char *about, GHashTable *configs, Job job,
                          const List *declared)
{
    const JobConfig *config = g_hash_table_lookup(configs, job.name);
    const JobConfig *twin = job.same_as ? g_hash_table_lookup(configs, job.same_as) : NULL;
    if (twin && list_size(twin->branches) && list_size(config->branches))
        job.same_as = NULL; /* The two jobs may never be in the same run. */

    Build build = { .marker = "marker", .kind = job.kind };
    if (build_compose(check->pool, &build, &job, declared, 0))
        return true;
    const char *typed = build.detail ? pairs_get(config->parameters, build.detail) : NULL;
    const char *outcome = report_build_outcome(check->pool, &build);
    if (build.cause == CAUSE_BAD_VALUE && (!typed || strstr(typed, "${")))
        check_say(check, FINDING_WARNING, about,
                  "it allows only some values of %s, which varies; make that a string parameter",
                  build.detail);
    else if (build.cause == CAUSE_BAD_VALUE)
        check_say(check, FINDING_PROBLEM, about,
                  "it does not allow %s=%s; change the value, or the parameter in Jenkins",
                  build.detail, typed);
    else
        check_say(check, FINDING_PROBLEM, about, "a build would end in %s%s", outcome,
                  build.cause == CAUSE_UNDECLARED     ? "; declare it, or remove it here"
                  : build.cause == CAUSE_SAME_REQUEST ? "; give the two different parameters"
                                                      : "");
    return false;
}

static bool is_configured(const List *jobs, const char *parameter)
{
    LIST_EACH (const Job, job, jobs)
        if (pairs_get(job->parameters, parameter))
            return true;
    return false;
}

/* `jobs` (Job) all use one Jenkins job. */
static void check_job(Check *check, const RepoConfig *repo, GHashTable *configs, const List *jobs)
{
    const Job *first = list_at(jobs, 0);
    const JobCheck *answer = answer_about(check, first);
    if (!answer)
        return;
    const char *about =
        list_size(check->config->servers) > 1
            ? pool_printf(check->pool, "%s: job %s on %s", repo->name, first->path, first->server)
            : pool_printf(check->pool, "%s: job %s", repo->name, first->path);
    if (answer->problem) {
        check_say(check, FINDING_PROBLEM, about, "%s", answer->problem);
        return;
    }
    if (!answer->declared) {
        check_say(check, FINDING_OK, about, "it is a multibranch project");
        return;
    }
    bool fits = true;
    LIST_EACH (const Job, job, jobs)
        fits &= check_request(check, about, configs, *job, answer->declared);
    if (fits)
        check_say(check, FINDING_OK, about, "it takes the parameters%s",
                  jobs->len > 1 ? pool_printf(check->pool, " of all %u builds", jobs->len) : "");
    if (answer->is_disabled)
        check_say(check, FINDING_WARNING, about,
                  "it is disabled, so its builds wait until it is enabled in Jenkins");
    if (answer->is_serial)
        check_say(check, FINDING_WARNING, about,
                  "it runs one build at a time, so each waits for the last; let it run concurrent "
                  "builds in Jenkins");
    if (answer->aborts_previous)
        check_say(check, FINDING_WARNING, about,
                  "each build aborts the one before, whichever pull request that tests, so the bot "
                  "starts one at a time; remove disableConcurrentBuilds(abortPrevious: true)");
    LIST_EACH (const Declared, parameter, answer->declared)
        if (parameter->is_password && is_configured(jobs, parameter->name))
            check_say(check, FINDING_WARNING, about,
                      "the value of its Password parameter %s is in the configuration, and so in "
                      "the bot's database; keep it in Jenkins's credentials",
                      parameter->name);
}

static void check_jobs(Check *check, const RepoConfig *repo)
{
    Pool *pool = check->pool;
    List *names = pool_list(pool);
    GHashTable *configs = pool_table(pool);
    LIST_EACH (JobConfig, job, repo->jobs) {
        list_add(names, job->name);
        g_hash_table_insert(configs, (char *)job->name, job);
    }
    Run run = sample_run(check, repo);
    Plan plan = plan_jobs(pool, check->config, repo, &run, names);

    List *groups = pool_list(pool);
    GHashTable *by_key = pool_table(pool);
    LIST_EACH (const Job, job, plan.jobs) {
        if (!kind_traits(job->kind)->on_jenkins)
            continue;
        char *key = (char *)pool_printf(pool, "%d/%s/%s", job->kind, job->server, job->path);
        if (!g_hash_table_contains(by_key, key)) {
            list_add(groups, pool_list(pool));
            g_hash_table_insert(by_key, key, list_last(groups));
        }
        list_add(g_hash_table_lookup(by_key, key), job);
    }
    LIST_EACH (const List, jobs, groups)
        check_job(check, repo, configs, jobs);
}

void check_jenkins(Check *check)
{
    LIST_EACH (const ServerConfig, server, check->config->servers) {
        check_server(check, server);
        check_runners(check, server);
    }
    LIST_EACH (const RepoConfig, repo, check->config->repos)
        check_jobs(check, repo);
}
