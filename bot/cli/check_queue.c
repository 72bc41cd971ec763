/* `check`: what the bot's own merge queue, and its other branches under BATCH_FOLDER, need of a
 * repository. */
#include <inttypes.h>

#include "bot/cli/check.h"

/* One kind of branch that the bot pushes. */
typedef struct {
    const char *pusher;
    const char *example;
    const char *obstacles; /* Matches the names of the folders that they are in. */
} OwnBranches;

static const OwnBranches BATCHES = { "the queue",
                                     BATCH_FOLDER
                                     "/queue-1/0123456789abcdef0123456789abcdef01234567",
                                     "^" BATCH_FOLDER "(/queue-[0-9]+)?$" };
static const OwnBranches BUILDS = { "the bot",
                                    BUILD_BRANCH_PREFIX "pr-1-01234567-89ab-4def-8123-456789abcdef",
                                    "^" BATCH_FOLDER "(/build)?$" };

bool check_pushes_batches(const RepoConfig *repo)
{
    return repo->merge.queue.batch > 1 || repo->merge.queue.depth > 1;
}

bool check_dispatches(const RepoConfig *repo)
{
    LIST_EACH (const JobConfig, job, repo->jobs)
        if (kind_traits(job->kind)->has_own_branch)
            return true;
    return false;
}

/* One that cannot be read is known by its number, and taken to bind the bot. */
static GithubRuleset ruleset_of(Check *check, const char *name, const GithubRule *rule)
{
    const GithubRuleset *found =
        github_ruleset(check->github, check->pool, name, rule->ruleset, NULL);
    if (found)
        return (GithubRuleset){ pool_printf(check->pool, "`%s`", found->name), found->can_bypass };
    return (GithubRuleset){ pool_printf(check->pool, "%" PRId64, rule->ruleset) };
}

static void say_up_to_date(Check *check, const RepoConfig *repo, const char *about,
                           const char *source)
{
    check_say(check, FINDING_WARNING, about,
              "%s requires branches to be up to date, so %s. Turn that off: the queue tests with "
              "the present target anyway",
              source,
              check_pushes_batches(repo)
                  ? "after each merge the rest of the queue is refused"
                  : "a pull request that is behind needs a rebase before it can be merged");
}

void check_up_to_date(Check *check, const RepoConfig *repo, const char *name,
                      const GithubBranch *branch, const GithubBranchRules *rules)
{
    const char *about = pool_printf(check->pool, "%s: branch %s", repo->name, branch->name);
    LIST_EACH (const GithubRule, rule, rules ? rules->each : NULL) {
        if (!rule->needs_up_to_date)
            continue;
        GithubRuleset ruleset = ruleset_of(check, name, rule);
        if (!ruleset.can_bypass)
            say_up_to_date(check, repo, about,
                           pool_printf(check->pool, "the ruleset %s", ruleset.name));
    }
    if (!branch->is_protected)
        return;
    g_autoptr(GError) error = NULL;
    const GithubProtection *protection = NULL;
    if (github_protection(check->github, check->pool, name, branch->name, &protection, &error)) {
        if (protection && protection->needs_up_to_date)
            say_up_to_date(check, repo, about, "its protection");
    } else if (error_is_final(error)) {
        check_say(check, FINDING_UNKNOWN, about,
                  "only admins can see whether its protection requires branches to be up to date; "
                  "with the queue, that should be off");
    } else {
        check_say_unknown(check, about, "whether it requires branches to be up to date", error);
    }
}

RuleEffect check_rule_effect(const GithubRule *rule)
{
    static const struct {
        const char *type;
        RuleEffect effect;
    } rules[] = {
        { "creation", RULE_REFUSES_PUSH },
        { "required_signatures", RULE_REFUSES_PUSH },     /* The bot signs nothing. */
        { "required_linear_history", RULE_REFUSES_PUSH }, /* A batch is made of merges. */
        { "required_status_checks", RULE_REFUSES_PUSH },
        { "deletion", RULE_REFUSES_DELETION },
        { "update", RULE_HARMLESS }, /* A branch is named after its commit, and never moves. */
        { "non_fast_forward", RULE_HARMLESS },
        { "copilot_code_review", RULE_HARMLESS },
    };

    if (rule->spares_creation)
        return RULE_HARMLESS;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (text_equal(rule->type, rules[i].type))
            return rules[i].effect;
    return RULE_MAY_REFUSE_PUSH;
}

static void check_batch_rulesets(Check *check, const OwnBranches *own, const char *about,
                                 const char *name)
{
    static const struct {
        Finding finding;
        const char *before, *after; /* Round whoever pushes. */
    } effects[] = {
        [RULE_REFUSES_PUSH] = { FINDING_PROBLEM, "refuses", "'s pushes" },
        [RULE_MAY_REFUSE_PUSH] = { FINDING_WARNING, "may refuse", "'s pushes" },
        [RULE_REFUSES_DELETION] = { FINDING_WARNING, "keeps", " from deleting its branches" },
    };
    g_autoptr(GError) error = NULL;
    const GithubBranchRules *rules =
        github_branch_rules(check->github, check->pool, name, own->example, &error);
    if (!rules) {
        check_say_unknown(check, about, "whether a ruleset covers them", error);
        return;
    }
    LIST_EACH (const GithubRule, rule, rules->each) {
        RuleEffect effect = check_rule_effect(rule);
        if (effect == RULE_HARMLESS)
            continue;
        GithubRuleset ruleset = ruleset_of(check, name, rule);
        if (!ruleset.can_bypass)
            check_say(check, effects[effect].finding, about,
                      "the rule `%s` of the ruleset %s %s %s%s; exclude `" BATCH_FOLDER
                      "/**/*` from it, or let the bot bypass it",
                      rule->type, ruleset.name, effects[effect].before, own->pusher,
                      effects[effect].after);
    }
}

static void check_batch_protection(Check *check, const OwnBranches *own, const char *about,
                                   const char *name)
{
    g_autoptr(GError) error = NULL;
    const GithubProtection *protection = NULL;
    if (!github_shows_protection_patterns(check->github))
        check_say(check, FINDING_UNKNOWN, about,
                  "a classic protection does not show until the branch exists; see that no "
                  "pattern, such as `**/*`, covers them");
    else if (!github_protection(check->github, check->pool, name, own->example, &protection,
                                &error))
        check_say_unknown(check, about, "whether a protection covers them", error);
    else if (protection)
        check_say(check, FINDING_PROBLEM, about,
                  "the protection `%s` covers them, and %s must push and delete them; "
                  "narrow its pattern",
                  protection->pattern, own->pusher);
}

static void check_batch_names(Check *check, const OwnBranches *own, const char *about,
                              const List *branches)
{
    LIST_EACH (const GithubBranch, branch, branches)
        if (g_regex_match_simple(own->obstacles, branch->name, 0, 0))
            check_say(check, FINDING_PROBLEM, about,
                      "git can make no branch under `%s/` while there is a branch `%s`; rename or "
                      "delete that one",
                      branch->name, branch->name);
}

/* This also tests a token that does not list its permissions. */
static void check_push_right(Check *check, const char *about, const char *name)
{
    g_autoptr(GError) error = NULL;
    if (github_git_takes_pushes(check->github, check->config->github.url, name, &error))
        check_say(check, FINDING_OK, about, "git lets the bot push");
    else if (error_is_final(error))
        check_say(check, FINDING_PROBLEM, about,
                  "git does not let the bot push (%s); give it the permission to write contents",
                  error->message);
    else
        check_say_unknown(check, about, "whether git lets the bot push", error);
}

void check_batch_branches(Check *check, const RepoConfig *repo, const char *name,
                          const List *branches)
{
    const char *about =
        pool_printf(check->pool, "%s: branches under " BATCH_FOLDER "/", repo->name);
    check_push_right(check, about, name);
    const OwnBranches *kinds[] = { check_pushes_batches(repo) ? &BATCHES : NULL,
                                   check_dispatches(repo) ? &BUILDS : NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!kinds[i])
            continue;
        check_batch_names(check, kinds[i], about, branches);
        check_batch_rulesets(check, kinds[i], about, name);
        check_batch_protection(check, kinds[i], about, name);
    }
}
