#include "bot/policy/parameters.h"

/* Job scripts put values into shell commands unquoted, and Jenkins expands `$` in them. */
static bool is_safe_word(const char *value)
{
    for (const char *at = value; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("._-/+@:,=%", *at) && !(*at & 0x80))
            return false;
    return *value != '-' && g_utf8_validate(value, -1, NULL);
}

static void offer(Offer *set, const char *name, const char *value)
{
    pairs_set(set->pool, set->pairs, name, value);
}

/* For a value in which the author has a say. */
static void offer_checked(Offer *set, const char *name, const char *value, const char *their_part)
{
    offer(set, name, value);
    if (!is_safe_word(their_part))
        list_add(set->unsafe, name);
}

static void offer_head(Offer *set, const char *name, const Run *run)
{
    offer(set, name, run->head.hex);
    list_add(set->carriers, name);
}

static const char *web_url(Pool *pool, const Config *config, const char *repo)
{
    return pool_printf(pool, "%s/%s", config->github.url, repo);
}

static void offer_sandia(Offer *set, const Config *config, const RepoConfig *repo, const Run *run)
{
    Pool *pool = set->pool;
    const char *alias = repo->alias;
    offer_checked(set, pool_printf(pool, "%s_SOURCE_REPO", alias),
                  web_url(pool, config, run->source_repo), run->source_repo);
    offer_head(set, pool_printf(pool, "%s_SOURCE_SHA", alias), run);
    offer(set, pool_printf(pool, "%s_TARGET_REPO", alias), web_url(pool, config, run->target_repo));
    offer_checked(set, pool_printf(pool, "%s_TARGET_BRANCH", alias), run->base, run->base);
    offer(set, pool_printf(pool, "%s_TARGET_SHA", alias), run->target.hex);
    offer(set, "PULLREQUESTNUM", pool_printf(pool, "%d", run->number));
    offer(set, "TEST_REPO_ALIAS", alias);
    offer(set, "PR_LABELS", list_join(pool, run->labels, ";"));

    LIST_EACH (const SupportRepo, support, repo->support_repos) {
        const char *tip = pairs_get(run->support, support->alias);
        if (!tip)
            continue; /* Configured after the run began. */
        offer(set, pool_printf(pool, "%s_SOURCE_REPO", support->alias),
              web_url(pool, config, support->repo));
        offer(set, pool_printf(pool, "%s_SOURCE_SHA", support->alias), tip);
    }
}

Offer parameters_offered(Pool *pool, const Config *config, const RepoConfig *repo, const Run *run)
{
    Offer set = { pool, pool_list(pool), pool_list(pool), pool_list(pool) };
    if (repo->parameter_set == PARAMETERS_SANDIA)
        offer_sandia(&set, config, repo, run);
    return set;
}

Offer parameters_of_job(const Offer *offered, G_GNUC_UNUSED const Config *config,
                        const JobConfig *job, G_GNUC_UNUSED const Run *run)
{
    return (Offer){ offered->pool, job->parameters, offered->unsafe, offered->carriers };
}
