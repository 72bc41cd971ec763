/* `check`: the users, teams and organisations under `trusted` and `inspectors`. */
#include "bot/cli/check.h"

static void check_may_inspect(Check *check, const char *about, const char *name,
                              const GithubAccount *account)
{
    g_autoptr(GError) error = NULL;
    GithubPermission permission;
    if (!github_permission(check->github, name, &(GithubUser){ account->id, account->login },
                           &permission, &error))
        check_say_unknown(check, about, "whether it has write access", error);
    else if (permission == GITHUB_PERMISSION_NONE)
        check_say(check, FINDING_PROBLEM, about, "it has no write access, and so cannot inspect");
    else
        check_say(check, FINDING_OK, about, "it has write access");
}

static void check_user(Check *check, const RepoConfig *repo, const char *name, bool is_inspector,
                       const char *login)
{
    const char *about = pool_printf(check->pool, "%s: %s %s", repo->name,
                                    is_inspector ? "inspector" : "trusted user", login);
    g_autoptr(GError) error = NULL;
    const GithubAccount *account = github_account(check->github, check->pool, name, login, &error);
    if (error_is(error, ERROR_NOT_FOUND))
        check_say(check, FINDING_PROBLEM, about,
                  "the bot finds no such account%s; check its spelling",
                  is_inspector ? "" : ", and whoever takes that login would be trusted");
    else if (!account)
        check_say_unknown(check, about, "whether it exists", error);
    else if (account->is_organisation)
        check_say(check, FINDING_PROBLEM, about, "it is an organisation; %s",
                  is_inspector ? "name a person or a team" : "put it in `trusted.orgs`");
    else if (g_ascii_strcasecmp(account->login, login) != 0)
        check_say(check, FINDING_PROBLEM, about, "it is now called %s; use that login",
                  account->login);
    else if (is_inspector)
        check_may_inspect(check, about, name, account);
    else /* A slip may well be someone else's login, which only the name can show. */
        check_say(check, FINDING_OK, about, "the account exists%s%s",
                  *account->name ? ", with the name " : "", account->name);
}

static void check_team(Check *check, const RepoConfig *repo, const char *name, const char *team)
{
    const char *about = pool_printf(check->pool, "%s: team %s", repo->name, team);
    g_autoptr(GError) error = NULL;
    if (github_team_is_visible(check->github, name, team, &error))
        check_say(check, FINDING_OK, about, "its members can be read");
    else
        check_say_failure(check, about, error,
                          "use the slug in the team's URL, and let the bot see its members");
}

/* An App is a member of nothing, but it is refused if it may not ask. */
static void check_org(Check *check, const RepoConfig *repo, const char *name, const char *org)
{
    const char *about = pool_printf(check->pool, "%s: organisation %s", repo->name, org);
    bool is_app = check->config->github.app.id, is_member = false;
    const char *cure =
        is_app ? "check the name; an App sees only the members of the repository's owner"
               : "check the name, and make the bot's account a member";
    g_autoptr(GError) error = NULL;
    const GithubAccount *account =
        is_app ? github_account(check->github, check->pool, name, org, &error) : NULL;
    const GithubUser *self = error ? NULL : github_self(check->github, check->pool, name, &error);
    if (account && !account->is_organisation)
        check_say(check, FINDING_PROBLEM, about, "it is a person; put it in `trusted.users`");
    else if (!self || !github_is_member(check->github, name, org, self, &is_member, &error))
        check_say_failure(check, about, error, cure);
    else if (is_member || is_app)
        check_say(check, FINDING_OK, about, "its members can be read");
    else
        check_say(check, FINDING_PROBLEM, about, "only members can see who else is one; %s", cure);
}

void check_people(Check *check, const RepoConfig *repo, const char *name)
{
    LIST_EACH (const char, login, repo->trusted.users)
        check_user(check, repo, name, false, login);
    LIST_EACH (const char, login, repo->inspection.inspectors.users)
        check_user(check, repo, name, true, login);
    LIST_EACH (const char, team, repo->inspection.inspectors.teams)
        check_team(check, repo, name, team);
    LIST_EACH (const char, team, repo->trusted.teams)
        check_team(check, repo, name, team);
    LIST_EACH (const char, org, repo->trusted.orgs)
        check_org(check, repo, name, org);
}
