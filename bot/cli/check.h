/* Shared by the files of `autotester check`. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "bot/backends/backend.h"
#include "bot/cli/cli.h"
#include "bot/engine/engine.h"
#include "config/forge.h"
#include "github/setup.h"

typedef enum {
    FINDING_OK,
    FINDING_UNKNOWN, /* The server does not tell us. */
    FINDING_WARNING, /* The bot will work, but worse than it could. */
    FINDING_PROBLEM,
    FINDING_COUNT,
} Finding;

typedef struct {
    Pool *pool;
    const Config *config;
    const Forge *forge;
    GithubClient *github;
    GHashTable *servers;          /* The back end's state by name, of those that answer. */
    GHashTable *answers;          /* What Jenkins has said about each job. */
    GHashTable *default_branches; /* By the repository's configured name. */
    GHashTable *asked_for_stages; /* Names of servers. */
    GHashTable *said;
    int counts[FINDING_COUNT];
} Check;

/* Prints one clean line, unless the same has been printed before. */
void check_say(Check *check, Finding finding, const char *about, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* For a question that the server has not answered, such as "whether it exists". */
void check_say_unknown(Check *check, const char *about, const char *question, const GError *error);

/* A problem, unless it is a rate limit. `cure` is for a definite no; any other error speaks for
 * itself. */
void check_say_failure(Check *check, const char *about, const GError *error, const char *cure);

/* The first few of these names, and how many more there are. */
const char *check_some_of(Pool *pool, const List *names);

void check_machine(Check *check);
void check_github(Check *check);
void check_jenkins(Check *check);

void check_branches(Check *check, const RepoConfig *repo, const GithubRepoSetup *setup);
void check_required(Check *check, const RepoConfig *repo, const GithubRepoSetup *setup);

/* `name` is the repository's present one. The first returns the repository with its file's jobs,
 * which from then on has its place in the configuration. */
const RepoConfig *check_jobs_file(Check *check, const RepoConfig *repo, const char *name);
void check_people(Check *check, const RepoConfig *repo, const char *name);
void check_repo_hooks(Check *check, const RepoConfig *repo, const char *name);
void check_app_events(Check *check, const RepoConfig *repo, const List *events);

/* check_queue.c: the bot's own merge queue. */

#define BATCH_FOLDER "autotester"

/* Whether the queue pushes branches under BATCH_FOLDER. */
bool check_pushes_batches(const RepoConfig *repo);

/* Whether builds get branches of their own there. */
bool check_dispatches(const RepoConfig *repo);

/* What a ruleset's rule does to those branches, if it covers them. */
typedef enum {
    RULE_HARMLESS,
    RULE_REFUSES_PUSH,
    RULE_MAY_REFUSE_PUSH, /* Also a rule that we do not know. */
    RULE_REFUSES_DELETION,
} RuleEffect;

RuleEffect check_rule_effect(const GithubRule *rule);

/* `branches` has each GithubBranch that exists. */
void check_batch_branches(Check *check, const RepoConfig *repo, const char *name,
                          const List *branches);

/* `rules` is NULL if they could not be read. */
void check_up_to_date(Check *check, const RepoConfig *repo, const char *name,
                      const GithubBranch *branch, const GithubBranchRules *rules);
