#include "bot/policy/plan.h"

#include "bot/policy/parameters.h"
#include "bot/policy/select.h"

List *plan_labels(Pool *pool, const RepoConfig *repo, const List *labels)
{
    List *taken_off = pool_list(pool);
    list_add(taken_off, repo->labels[LABEL_INSPECTED]);
    list_add(taken_off, repo->labels[LABEL_RETEST]);
    list_add(taken_off, repo->labels[LABEL_STALE]);

    List *kept = pool_list(pool);
    LIST_EACH (const char, label, labels)
        if (!list_has_name(taken_off, label) && !strpbrk(label, ";$'\"`\\\r\n"))
            list_add(kept, label);
    return kept;
}

/* Equal for two jobs exactly when they name the same Jenkins job and parameters. */
static const char *request_key(Pool *pool, const JobConfig *job, const List *parameters)
{
    List *lines = pool_list(pool);
    LIST_EACH (const Pair, pair, parameters)
        list_add(lines,
                 pool_printf(pool, "%s=%zu:%s", pair->name, strlen(pair->value), pair->value));
    list_sort_strings(lines);
    return pool_printf(pool, "%s\n%s\n%s", job->server, job->job, list_join(pool, lines, "\n"));
}

static const char *definition_of(Pool *pool, const RepoConfig *repo, const JobConfig *job)
{
    g_autoptr(GString) text = g_string_new(request_key(pool, job, job->parameters));
    g_string_append_printf(text, "\n%d %d %s", job->kind, repo->parameter_set, repo->alias);
    LIST_EACH (const SupportRepo, support, repo->support_repos)
        g_string_append_printf(text, "\n%s %s %s", support->alias, support->repo, support->branch);
    return pool_take(pool, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1));
}

Plan plan_jobs(Pool *pool, const Config *config, const RepoConfig *repo, const Run *run,
               const List *requested)
{
    Selection selection = select_jobs(pool, repo, run, requested);
    Offer offer = parameters_offered(pool, config, repo, run);
    GHashTable *requests = pool_table(pool);
    Plan plan = { pool_list(pool), selection.needs_no_jobs };

    LIST_EACH (const JobConfig, configured, repo->jobs) {
        if (!g_hash_table_contains(selection.selected, configured->name))
            continue;
        Offer own = parameters_of_job(&offer, config, configured, run);
        const char *key = request_key(pool, configured, own.pairs);
        Job job = {
            .repo = run->repo,
            .number = run->number,
            .run = run->run,
            .name = configured->name,
            .family = configured->family,
            .axes = configured->axes,
            .runner = configured->runner,
            .kind = configured->kind,
            .definition = definition_of(pool, repo, configured),
            .server = configured->server,
            .path = configured->job,
            .parameters = own.pairs,
            .offered = offer.pairs,
            .unsafe = own.unsafe,
            .carriers = own.carriers,
            .same_as = g_hash_table_lookup(requests, key),
            .queue_timeout_ms = configured->queue_timeout_ms,
            .timeout_ms = configured->timeout_ms,
            .needs = configured->needs,
            .retries = configured->retries,
            .context = configured->context,
            .required = g_hash_table_contains(selection.required, configured->name),
            .target = run->target,
            .builds = pool_list(pool),
        };
        g_hash_table_insert(requests, (char *)key, (char *)job.name);
        list_add(plan.jobs, POOL_COPY(pool, &job));
    }
    return plan;
}

List *plan_names_for(Pool *pool, const RepoConfig *repo, const char *branch, const char *typed)
{
    List *names = pool_list(pool);
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (g_ascii_strcasecmp(job->name, typed) == 0 &&
            config_covers_branch(job->branches, branch))
            list_add(names, job->name);
    return names;
}
