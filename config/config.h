/* The configuration file, checked and with its defaults filled in. Immutable once loaded.
 * docs/configuration.md describes each key. */
#pragma once

#include <stdint.h>

#include "base/http.h"
#include "base/pool.h"
#include "base/sha.h"
#include "config/kinds.h"

/* Where a secret is kept. With neither `env` nor `file`, it was not configured. */
typedef struct {
    const char *env;
    const char *file;  /* Absolute. */
    const char *value; /* NULL until config_read_secrets. */
} Secret;

typedef struct {
    const char *host; /* Numeric, with no brackets. */
    int port;         /* 0 lets the system choose. */
} Address;

typedef enum {
    FLAVOR_GITHUB,
    FLAVOR_GITEA,
} Flavor;

/* URLs have no slash at the end, and paths are absolute. */
typedef struct {
    Flavor flavor;
    const char *url;
    const char *api_url;
    Secret token; /* Either this or `app` is configured. */
    struct {
        const char *id; /* The App's number or client id; NULL if there is no App. */
        Secret key;     /* PEM */
    } app;
    Secret webhook_secret;
    int64_t poll_ms;
    int64_t write_interval_ms;
    HttpRoute route;
} GithubConfig;

/* A kind of machine, of which a server has only so many. */
typedef struct {
    const char *name;
    int max_builds;
} RunnerConfig;

typedef struct {
    const char *name;
    const char *url;
    const char *public_url; /* For links. */
    const char *user;
    Secret token;
    int64_t poll_ms;
    int max_builds;
    List *runners; /* RunnerConfig */
    HttpRoute route;
} ServerConfig;

/* No Jenkins server can have this name. */
#define ACTIONS_SERVER "(actions)"

/* What a run is for. A job's `runs_for` is a set of these. */
typedef enum {
    RUN_FOR_PULL = 1 << 0,
    RUN_FOR_BRANCH = 1 << 1,
    RUN_FOR_QUEUE = 1 << 2, /* The bot's merge queue, or GitHub's. */
} RunFor;

/* The two axes that mean something to the bot. */
#define AXIS_JOBS "jobs"
#define AXIS_PROJECT "project"

/* A job, or one cell of a matrix job. */
typedef struct {
    const char *name;
    const char *family; /* The name in the file, which the cells of a matrix share. */
    List *axes;         /* Pair, sorted by name, derived ones too; empty with no matrix. */
    const char *runner; /* "" for none. */
    JobKind kind;
    const char *job;    /* Jenkins's full name, with folders; or the workflow's file name. */
    const char *server; /* The name of a configured server; ACTIONS_SERVER for a workflow. */
    List *parameters;   /* Pair; values may hold ${pr.*}. */
    List *needs;        /* Names, exactly as in those jobs' `name`. There is no cycle. */
    List *branches;     /* Patterns; empty covers every branch. */
    List *paths;        /* Patterns; empty covers every change. */
    List *if_labels;    /* It is selected only while one of them is on; empty asks for none. */
    bool is_from_file;  /* From the repository's jobs file, and not from the admin. */
    const char *context;
    bool required; /* False for a manual job. */
    bool manual;
    unsigned runs_for;
    int retries;
    int64_t queue_timeout_ms;
    int64_t timeout_ms;
} JobConfig;

/* A family's cells are listed together, and share `branches`, `paths`, `if_labels` and `manual`.
 * `previous` may be NULL. */
static inline bool config_same_family(const JobConfig *previous, const JobConfig *job)
{
    return previous && g_str_equal(previous->family, job->family);
}

typedef struct {
    const char *alias;
    const char *repo;
    const char *branch; /* May hold ${pr.target_branch}. */
} SupportRepo;

/* Its branch, for a run whose target is the branch `base`. */
const char *config_support_branch(Pool *pool, const SupportRepo *support, const char *base);

typedef struct {
    const char *name;
    const char *title;
    List *paths;      /* Patterns. A project with none owns what no other does. */
    List *depends_on; /* Names; cycles are allowed. */
} ProjectConfig;

typedef enum {
    TRUST_NO_PERMISSION, /* `permission: none`: no permission makes an author trusted. */
    TRUST_WRITE,
    TRUST_ADMIN,
} TrustedPermission;

typedef enum {
    PARAMETERS_SANDIA,
    PARAMETERS_NONE,
    PARAMETERS_GHPRB,
} ParameterSet;

typedef enum {
    MERGE_MANUAL,
    MERGE_ON_LABEL,
    MERGE_ALWAYS,
} MergePolicy;

typedef enum {
    METHOD_MERGE,
    METHOD_SQUASH,
    METHOD_REBASE,
} MergeMethod;

typedef enum {
    BRANCH_RUNS_NEVER,
    BRANCH_RUNS_SUSPECT,
    BRANCH_RUNS_ALWAYS,
} BranchRuns;

typedef enum {
    LABEL_INSPECTED,
    LABEL_RETEST,
    LABEL_WIP,
    LABEL_AUTOMERGE,
    LABEL_STALE,
    LABEL_PRIORITY,
    LABEL_COUNT,
} Label;

typedef enum {
    CONTEXT_PRE_TEST,
    CONTEXT_TEST,
    CONTEXT_PRE_MERGE,
    CONTEXT_BRANCH, /* The others are a pull request's. */
    CONTEXT_QUEUE,
    CONTEXT_COUNT,
} Context;

typedef struct RepoConfig {
    const char *name; /* "owner/name", as typed. */
    const char *alias;
    List *branches; /* Patterns; empty covers every branch. */
    struct {
        TrustedPermission permission;
        List *users;
        List *teams; /* "org/slug"; a bare slug in the file gets the repository's owner. */
        List *orgs;
        bool everyone;
    } trusted;
    struct {
        int64_t settle_ms;
        bool require_sha;
        List *pipeline_paths; /* Patterns, beside the built-in names; empty adds none. */
        struct {
            List *users;
            List *teams; /* As in `trusted`. */
        } inspectors;    /* With both empty, every maintainer is one. */
    } inspection;
    struct {
        const char *path; /* From the repository's root. NULL: there is no such file. */
        List *allow;      /* Patterns; empty allows no Jenkins job. */
        /* These two only in what config_add_jobs_file returns. */
        Sha version;
        const struct RepoConfig *admins; /* What it was added to. */
    } jobs_file;
    bool drafts;
    bool backfill;
    bool fail_fast;
    int64_t start_delay_ms;
    ParameterSet parameter_set;
    struct {
        BranchRuns when;
        List *branches; /* Exact names; empty stands for the default branch. */
    } branch_runs;
    struct {
        MergePolicy policy;
        MergeMethod method;
        int approvals;
        int64_t stale_after_ms; /* 0: never. */
        bool current_target;
        struct {
            int batch; /* 0: there is no queue. `current_target` makes both 1. */
            int depth;
        } queue;
        List *require; /* The names of other systems' checks. */
        bool github_queue;
    } merge;
    struct {
        int log_lines;
        bool test_messages;
        bool job_statuses;
        bool cache_stats;
        List *hide_axes;
        List *errors;         /* GRegex, for one line of a log */
        List *infrastructure; /* The same */
        bool flags;
        List *links; /* Pair: a label, and a URL that may hold ${pr.*}. */
        bool checks;
        const char *check_name; /* Of the check runs. */
    } report;
    const char *labels[LABEL_COUNT];
    const char *contexts[CONTEXT_COUNT]; /* A hidden one keeps its standard name, for comments. */
    bool hides_context[CONTEXT_COUNT];
    List *projects;      /* ProjectConfig, in the order of the file. */
    List *ignore_paths;  /* Patterns; empty ignores nothing. */
    List *support_repos; /* SupportRepo, without the repository itself. */
    List *jobs;          /* JobConfig; empty only if a jobs file has yet to be added. */
    List *job_labels;    /* All of the jobs' `if_labels`, each once. */
    /* Changes whenever any of the above does. */
    const char *digest;
    /* The same, but only for what can matter to a pull request that has no run. */
    const char *digest_before_run;
} RepoConfig;

static inline bool config_has_inspectors(const RepoConfig *repo)
{
    return list_size(repo->inspection.inspectors.users) ||
           list_size(repo->inspection.inspectors.teams);
}

/* Whether it has jobs that this RepoConfig does not show. */
static inline bool config_lacks_jobs_file(const RepoConfig *repo)
{
    return repo->jobs_file.path && !repo->jobs_file.admins;
}

static inline bool config_has_queue(const RepoConfig *repo)
{
    return repo->merge.queue.batch > 0;
}

/* Whether anything runs the jobs that have `queue` in `runs_for`. */
static inline bool config_runs_queue_jobs(const RepoConfig *repo)
{
    return config_has_queue(repo) || repo->merge.github_queue;
}

typedef struct {
    Pool *pool;
    const char *path;
    Address listen;
    const char *state_dir;
    Secret database; /* The address of a PostgreSQL database. Not configured: SQLite. */
    int64_t keep_history_ms;
    struct {
        Address listen;  /* With no host, there is no dashboard. */
        const char *url; /* NULL: statuses do not link to it. */
        Secret password;
        bool is_public;
    } dashboard;
    GithubConfig github;
    List *servers;         /* ServerConfig */
    ServerConfig *actions; /* Only its name and its limits. NULL: GitHub Actions has none. */
    List *repos;           /* RepoConfig */
    bool is_made_up;       /* By config_make_up, so it does not know the admin's servers. */
} Config;

/* Reads no secret and touches no network. On failure the ERROR_INVALID message lists every
 * problem, one "file:line:column: what, and what to do" to a line. */
Config *config_load(const char *path, GError **error);

/* The same for text in memory; `path` names it in messages and anchors relative paths. */
Config *config_parse(const char *path, const char *text, size_t size, GError **error);

enum {
    JOBS_FILE_MAX_BYTES = 1024 * 1024
};

/* One version of a repository's jobs file. */
typedef struct {
    const char *name; /* For messages. */
    const char *text;
    size_t size;
    Sha version;
} JobsFile;

/* The repository's configuration with the file's jobs added. It lives in the pool, and borrows from
 * `config`. Fails as config_load does. Several threads may call it at once. */
const RepoConfig *config_add_jobs_file(Pool *pool, const Config *config, const RepoConfig *repo,
                                       const JobsFile *file, GError **error);

/* Gives such a result the repository's place in `config`, which no other thread may be using. */
void config_use_jobs_file(const Config *config, const RepoConfig *whole);

/* Both of those, for a file on this machine. */
const RepoConfig *config_try_jobs_file(Config *config, const RepoConfig *repo, const char *path,
                                       GError **error);

/* For trying a jobs file without the admin's configuration: one repository, which allows all. */
Config *config_make_up(const char *repo, GError **error);

/* Fills in and remembers (base/secret.h) every secret, or lists all that cannot be read. */
bool config_read_secrets(Config *config, GError **error);

/* The same for `database` alone. */
bool config_read_database(Config *config, GError **error);

void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* NULL if there is none. All three ignore case. */
const RepoConfig *config_repo(const Config *config, const char *name);
const ServerConfig *config_server(const Config *config, const char *name);
const RunnerConfig *config_runner(const ServerConfig *server, const char *name);

/* What has the limits of a Jenkins server, or of ACTIONS_SERVER. NULL if there are none. */
static inline const ServerConfig *config_limits(const Config *config, const char *server)
{
    return g_strcmp0(server, ACTIONS_SERVER) == 0 ? config->actions : config_server(config, server);
}

/* Whether it is one of `labels`, in any case. */
bool config_is_own_label(const RepoConfig *repo, const char *name);

/* False if another label has the priority label's standard name. */
bool config_has_priority_label(const RepoConfig *repo);

/* "did you mean `x`?" if one of `names` is near `typed`, else "use one of: x, y". */
const char *config_suggest(Pool *pool, const char *typed, const List *names);

/* Reads a duration as the file would have it. -1 if it is none; INT64_MAX if it is too long. */
int64_t config_parse_duration_ms(const char *text);

/* Whether a list of path patterns takes `path`: the last that matches decides. */
bool config_covers_path(const List *patterns, const char *path);

/* Whether a list of branch patterns takes `branch`. An empty list takes all. */
bool config_covers_branch(const List *patterns, const char *branch);

/* One of such a list, as it was typed. */
const char *config_pattern_text(const void *pattern);
