/* A back end talks to one kind of server, and says what it saw. It decides nothing: the rules are
 * in build_decide, and bot/engine's executor joins the two.
 *
 * Of a Build it writes only the handle, the diagnostics and the blanks for passwords. Visits of
 * different jobs run at the same time. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "bot/logs/reader.h"
#include "bot/policy/run/build.h"
#include "github/github.h"
#include "jenkins/jenkins.h"

/* A build, and the latest that is known of it. */
typedef struct {
    Build *build;
    const char *repo;
    PushFacts facts; /* Only for a build that needs a push, until it has a number. */
    bool is_covered_by_pause;
    Observation seen;
    const List *declared; /* Declared: the parameters that `prepare` found its job to take. */
    const void *found;    /* The back end's own. */
} Tracked;

typedef struct {
    int64_t number; /* From 1, since the bot started; only those that reached the server count. */
    const void *survey;
} Poll;

/* One thread's dealings with one job, in one poll or one round of starts. */
typedef struct {
    void *server; /* What `open` returned. */
    Pool *pool;
    const char *path;
    List *builds;     /* Tracked: those that the server has, or may have. */
    const Poll *poll; /* NULL in a round of starts. */
    int64_t now_ms;
    const char *problem; /* A request has failed in a way that may pass, so no more are made. */
    void *notes;         /* The back end's own. */
} Visit;

/* An ended build, whose diagnostics are to be filled in. */
typedef struct {
    void *server;
    Pool *pool;
    Build *build;
    const char *repo;
    const RepoConfig *config; /* NULL if the repository is no longer configured. */
} Diagnosis;

/* Reads one part of the diagnostics, if the build has that part. */
typedef bool (*DiagnosisReader)(const Diagnosis *diagnosis, GError **error);

/* What `autotester check` learns of a job. */
typedef struct {
    const char *problem;  /* Why it cannot be used, and the cure; or NULL. */
    const List *declared; /* Declared; NULL if it is sent no parameters. */
    bool is_serial;       /* It runs one build at a time. */
    bool aborts_previous;
    bool is_disabled;
    const char *pipeline; /* The job if it is a Pipeline, or one of a project's; else NULL. */
} JobCheck;

typedef struct {
    /* `server` is NULL for GitHub Actions. The result lives in the pool. */
    void *(*open)(Pool *pool, const Config *config, const ServerConfig *server,
                  GithubClient *github, Pace *pace);
    /* See http_client_drain. May be NULL. */
    void (*drain)(void *server);

    /* Only where a server is read as a whole. `survey` begins each poll of these builds (Build),
     * and all the builds of one job then share a visit. */
    const void *(*survey)(void *server, Pool *pool, const List *builds, int64_t poll_number,
                          GError **error);
    bool (*is_reachable)(void *server, Pool *pool);

    /* These set `seen`. */

    /* For all of the visit's builds, with as few requests as will do. */
    void (*observe)(Visit *visit);
    /* Reads what that left as MORE_UNREAD. */
    void (*examine)(Visit *visit, Tracked *tracked);
    /* Whether a build that waits for a slot could start. Not needed for those that a push starts.
     */
    void (*prepare)(Visit *visit, Tracked *tracked);
    /* Sends one trigger. */
    void (*start)(Visit *visit, Tracked *tracked);
    /* Asks the server to look for the build's branch. */
    void (*scan)(Visit *visit, Tracked *tracked);
    /* The more firmly, the more often the build has been asked. */
    void (*stop)(Visit *visit, Tracked *tracked);

    /* Stops what `seen` has as doubles. */
    void (*stop_doubles)(Visit *visit, const Tracked *tracked);

    /* Where a pushed branch is built, if not at `path` itself. May be NULL. */
    const char *(*branch_path)(Pool *pool, const char *path, const char *branch);

    const DiagnosisReader *diagnose; /* Ends in NULL. */

    const char *(*link)(Pool *pool, const Config *config, const char *repo, const Build *build);

    JobCheck (*check)(void *server, Pool *pool, const char *repo, JobKind kind, const char *path,
                      GError **error);
} Backend;

extern const Backend jenkins_backend, actions_backend;

/* The page of a build; until it has started, perhaps its job's. "" if its server is not configured.
 * It is made from the configuration, and never taken from a server's answer. */
static inline const char *backend_link(Pool *pool, const Config *config, const char *repo,
                                       const Build *build)
{
    const Backend *backend =
        kind_traits(build->kind)->on_jenkins ? &jenkins_backend : &actions_backend;
    return backend->link(pool, config, repo, build);
}

/* For `check` and `init`, so that they see what the bot will see. It lives in the pool. */
JenkinsClient *backend_jenkins_client(Pool *pool, const ServerConfig *server);

/* What the back ends have in common. */

void tracked_log(const Tracked *tracked, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets `seen` after a failed request: SEEN_ERROR with `cause` if the answer is final. */
void tracked_note_problem(Visit *visit, Tracked *tracked, Cause cause, const GError *problem);

/* The same after a failed trigger, whose reply may also be lost. */
void tracked_note_failed_trigger(Visit *visit, Tracked *tracked, Cause cause,
                                 const GError *problem);

/* Whether `problem` is one that may pass. It then becomes the visit's. */
bool visit_is_broken_off(Visit *visit, const GError *problem);

/* Whether another build of the same job and head is wanted, and so takes over what there is. */
bool tracked_has_successor(const Tracked *tracked);

/* Whether that twin came before it and got a build on the server, whose result is thus spent. */
bool tracked_comes_after(const Tracked *tracked, const Build *twin);

/* How many lines of the build's log may be kept. */
int diagnosis_log_lines(const Diagnosis *diagnosis);

void diagnosis_note_slow_patterns(const Diagnosis *diagnosis, const LogReading *reading);

/* One number in a Build's handle; 0 if it is not there. */
int64_t handle_get(const List *handle, const char *name);
void handle_set(Pool *pool, List *handle, const char *name, int64_t number);

/* A server's word for a result, and what it means. A table of them ends with a NULL word. */
typedef struct {
    const char *word;
    Verdict verdict;
} ResultWord;

/* The last row's verdict if no other has the word. */
Verdict result_verdict(const ResultWord *table, const char *word);
