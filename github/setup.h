/* What `check` asks about how GitHub is set up. All are reads, under the rules of github.h. */
#pragma once

#include "github/github.h"

typedef struct {
    const char *name; /* The present "owner/name". */
    const char *default_branch;
    bool is_private;
    bool archived;
    bool is_personal; /* It belongs to a person, not to an organisation. */
    bool can_push;    /* These two are about a token's account, and mean nothing for an App. */
    bool is_admin;
    List *refused_methods; /* Of "merge", "squash" and "rebase". */
    List *scopes;          /* Of a classic token; NULL for any other. */
} GithubRepoSetup;

const GithubRepoSetup *github_repo_setup(GithubClient *github, Pool *pool, const char *repo,
                                         GError **error);

typedef struct {
    List *permissions; /* Pair, such as "statuses" and "write". */
    List *events;      /* Names. */
} GithubInstallation;

/* Only for a client that is an App. */
const GithubInstallation *github_installation(GithubClient *github, Pool *pool, const char *repo,
                                              GError **error);

typedef struct {
    int64_t id;
    const char *path; /* Of its URL, the rest of which may hold a password. */
    bool active;
    List *events;    /* Names; "*" is all. */
    bool has_failed; /* The last delivery. */
    int last_status; /* 0 if there was no reply. */
} GithubHook;

/* GithubHook. Only the repository's admins may ask. */
List *github_hooks(GithubClient *github, Pool *pool, const char *repo, GError **error);

/* The names of the repository's labels. */
List *github_label_names(GithubClient *github, Pool *pool, const char *repo, GError **error);

typedef struct {
    const char *name;
    bool is_protected; /* By a ruleset or a classic protection. */
} GithubBranch;

/* GithubBranch, of `repo`, asked on behalf of `tested`. ERROR_TOO_LARGE past 100 pages. */
List *github_branches(GithubClient *github, Pool *pool, const char *tested, const char *repo,
                      GError **error);

typedef struct {
    const char *type; /* GitHub's word, such as "deletion". */
    int64_t ruleset;
    bool needs_up_to_date;
    bool spares_creation;      /* It does not apply to the push that makes a branch. */
    int queue_timeout_minutes; /* Of a merge queue: how long it waits for checks. */
    List *required_contexts;
} GithubRule;

typedef struct {
    bool has_merge_queue;
    int queue_timeout_minutes; /* 0 if unknown. */
    List *required_contexts;
    List *each; /* GithubRule */
} GithubBranchRules;

/* What the active rulesets ask, even those that we may bypass. The branch need not exist. A classic
 * protection is not among them, and Gitea has none. */
const GithubBranchRules *github_branch_rules(GithubClient *github, Pool *pool, const char *repo,
                                             const char *branch, GError **error);

typedef struct {
    const char *name;
    bool can_bypass; /* In a push too, and not only in a pull request. */
} GithubRuleset;

const GithubRuleset *github_ruleset(GithubClient *github, Pool *pool, const char *repo, int64_t id,
                                    GError **error);

typedef struct {
    const char *pattern; /* "" if the server does not tell. */
    bool needs_up_to_date;
} GithubProtection;

/* GitHub's classic protection, or Gitea's. `*protection` is NULL if the branch has none. Only the
 * repository's admins may ask. */
bool github_protection(GithubClient *github, Pool *pool, const char *repo, const char *branch,
                       const GithubProtection **protection, GError **error);

/* Whether github_protection can be asked about a branch that does not exist. */
bool github_shows_protection_patterns(const GithubClient *github);

/* GithubPull, open or closed: the `count` that were updated last, 50 at most. */
List *github_pulls_recent(GithubClient *github, Pool *pool, const char *repo, int count,
                          GError **error);

/* ERROR_DENIED if github_checks would leave them out. True on Gitea, which has none to hide. */
bool github_check_runs_are_visible(GithubClient *github, const char *repo, const Sha *sha,
                                   GError **error);

typedef struct {
    int64_t id;
    const char *login; /* The present one: Gitea follows a rename. */
    const char *name;
    bool is_organisation; /* Gitea does not tell. */
} GithubAccount;

/* Asked on behalf of `repo`. ERROR_NOT_FOUND if there is none, or it is hidden from us. */
const GithubAccount *github_account(GithubClient *github, Pool *pool, const char *repo,
                                    const char *login, GError **error);

typedef struct {
    const char *text; /* NULL unless it is a plain file of at most 1 MB. */
    size_t size;
    const char *path; /* Another than was asked for, if that is a link. */
} GithubFile;

/* On the default branch. ERROR_NOT_FOUND if there is none. */
const GithubFile *github_file(GithubClient *github, Pool *pool, const char *repo, const char *path,
                              GError **error);

/* Whether we can see who is in `team`, which is "org/slug". */
bool github_team_is_visible(GithubClient *github, const char *repo, const char *team,
                            GError **error);

/* "active", or GitHub's word for why it is not. `file` is a name in .github/workflows. */
const char *github_workflow_state(GithubClient *github, Pool *pool, const char *repo,
                                  const char *file, GError **error);

/* Whether git, at the site `url`, would let us fetch. Reads only the start of the list of refs. */
bool github_git_answers(GithubClient *github, const char *url, const char *repo, GError **error);

/* The same for a push, of which it sends nothing. A branch's rules may still refuse one. */
bool github_git_takes_pushes(GithubClient *github, const char *url, const char *repo,
                             GError **error);
