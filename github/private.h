/* What the files of github/ share. Only they and their unit tests include it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/json.h"
#include "github/github.h"

/* cache.c: pruned replies by URL, least recently used out first. Thread-safe. */

typedef struct GithubCache GithubCache;

typedef struct {
    const char *etag;
    const char *json;
    const char *next_url; /* "" on a last page */
} GithubCached;

GithubCache *github_cache_new(size_t max_bytes);
void github_cache_free(GithubCache *cache);

/* A copy, or NULL. */
const GithubCached *github_cache_get(GithubCache *cache, Pool *pool, const char *url);

/* Copies `reply`, unless it would take more than an eighth of the cache. */
void github_cache_put(GithubCache *cache, const char *url, const GithubCached *reply);

/* pace.c: recent reads by endpoint. Not thread-safe. Freed with g_free. */

typedef struct GithubPace GithubPace;

GithubPace *github_pace_new(void);
void github_pace_note(GithubPace *pace, const char *url, int64_t now_ms);

/* The most that one endpoint has had in the last minute. */
int github_pace_busiest(const GithubPace *pace, int64_t now_ms);

/* jwt.c: pure. */

/* The token that an App signs in with at `now_s`. ERROR_INVALID unless `key` is an RSA private key
 * in PEM. */
const char *github_jwt(Pool *pool, const char *app_id, const char *key, int64_t now_s,
                       GError **error);

/* app.c: a GitHub App's installations and their tokens. Thread-safe. Its errors are never final,
 * so that no caller takes one for the answer to its own request. */

typedef struct GithubApp GithubApp;

enum {
    GITHUB_NEW_TOKEN_S = 10 /* Octokit allows 5 s, and has a report that this is too short. */
};

GithubApp *github_app_new(GithubClient *github, const char *id, const char *key);
void github_app_free(GithubApp *app);

bool github_app_is(const GithubApp *app, const char *id, const char *key);

/* "slug[bot]" */
const char *github_app_login(GithubApp *app, Pool *pool, GError **error);

/* A new reference to what GitHub tells the App itself at `path`. */
json_t *github_app_read(GithubApp *app, Pool *pool, const char *path, GError **error);

/* A token of the installation that `repo` belongs to. */
const char *github_app_token(GithubApp *app, Pool *pool, const char *repo, GError **error);

/* Whether `token` is so new that some of GitHub's machines may not have heard of it. */
bool github_app_token_is_new(GithubApp *app, const char *token);

/* Has `token` replaced at its next use, unless that has been done already. */
void github_app_drop_token(GithubApp *app, const char *token);

/* Has the installation of `repo` looked up again at its next use. */
void github_app_doubt_installation(GithubApp *app, const char *repo);

/* client.c */

struct GithubClient {
    char *api_url; /* No slash at the end. */
    char *token;   /* Either this or `app` is NULL. */
    GithubApp *app;
    const GithubDialect *dialect;
    _Atomic int64_t clock_lead_s; /* How far GitHub's clock is ahead of ours. */
    _Atomic int64_t token_expires_s;
    _Atomic bool token_is_refused;
    _Atomic bool lacks_run_details; /* The server refuses to name the run of a dispatch. */
    HttpClient *http;
    GithubCache *cache;

    Bell limits_bell;
    Bell drain_bell; /* Rung when the client is drained, and never before. */

    pthread_mutex_t lock; /* For what follows. */
    int64_t limited_until_ms[GITHUB_LIMIT_COUNT];
    int refusals[GITHUB_LIMIT_COUNT]; /* Rate limits in a row, by the kind of request. */
    int64_t quota_low_until_ms;
    GithubPace *pace;
    int64_t self_id;
    char *self_login;
};

/* The token for requests on behalf of `repo`. */
const char *github_token(GithubClient *github, Pool *pool, const char *repo, GError **error);

/* Waits a little for GitHub to learn of a new token. `*waited_ms` starts at 0 and adds up. False,
 * with no wait, once the token cannot be new any more or the client is drained. */
bool github_pause_for_token(GithubClient *github, int64_t *waited_ms);

/* Takes note of what any response says about the time, the token and the rate limits. `kind` is the
 * narrowest limit that would hold up its request. */
void github_note_response(GithubClient *github, const HttpResponse *response, GithubLimit kind);

/* Counts a read that has got this response. */
void github_note_read(GithubClient *github, const char *url, const HttpResponse *response);

/* urls.c: pure. */

/* Percent-encodes one path segment. */
const char *github_segment(Pool *pool, const char *text);

/* "/repos/owner/name", then the rest, whose outside parts the caller has encoded. */
const char *github_repo_path(Pool *pool, const char *repo, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Where `reference` leads from `url`, or NULL if that is another scheme, host or port. */
const char *github_url_follow(Pool *pool, const char *url, const char *reference);

/* The target of rel="next" in a Link header, which may be NULL. NULL if there is none. */
const char *github_link_next(Pool *pool, const char *header);

/* response.c: what a response's status and headers mean. Pure. */

/* 0 if the header is missing or unreadable. */
int64_t github_response_date_s(const HttpResponse *response);

/* When the request's token expires; 0 if the response does not tell. */
int64_t github_response_expiry_s(const HttpResponse *response);

/* How long until the hour's quota is renewed; 0 if unknown. */
int64_t github_response_reset_ms(const HttpResponse *response, int64_t now_ms);

bool github_response_quota_is_low(const HttpResponse *response);

/* How long to send nothing, after `refusals` earlier limits in a row; 0 if this is no limit. */
int64_t github_response_wait_ms(const HttpResponse *response, int refusals, int64_t now_ms);

/* What the limit holds up that refused a request of this `kind`. */
GithubLimit github_response_limit(const HttpResponse *response, GithubLimit kind);

/* GitHub's own words, with the details of a validation failure; "" if it gave none. The caller
 * frees them. */
char *github_response_message(const HttpResponse *response);

/* Tells a transient refusal from a permanent one (error_is_final). */
ErrorCode github_response_code(const HttpResponse *response, bool is_write);

/* True for a 2xx; otherwise sets the error that the status stands for. */
bool github_response_check(const HttpResponse *response, bool is_write, GError **error);

/* request.c: every request goes through here. */

typedef struct {
    const char *repo; /* On whose behalf. */
    const char *method;
    const char *url;
    const char *body;
    const char *etag;
    const char *jwt;                    /* If set, the App itself asks, and `repo` is not used. */
    const HttpResponse **last_response; /* If set, gets GitHub's answer even if that is an error. */
    bool is_status;  /* It sets a commit status, which a limit on content may still allow. */
    bool wants_link; /* A 302 is its answer, and is not followed. */
} GithubRequest;

/* A 2xx, or a 304 if the request has an ETag. The caller adds the request's name to an error. */
const HttpResponse *github_send(GithubClient *github, Pool *pool, const GithubRequest *request,
                                GError **error);

/* Puts the request's name before `error`, and returns false. */
bool github_name_request(GError **error, const char *method, const char *path);

/* Sends `request` to `path` under the API, with `body` unless that is NULL. An error names it. */
const HttpResponse *github_call(GithubClient *github, Pool *pool, GithubRequest request,
                                const char *path, const json_t *body, GError **error);

/* `fields` (Pair, or NULL for no body) goes as a JSON object. */
const HttpResponse *github_write(GithubClient *github, Pool *pool, const char *repo,
                                 const char *method, const char *path, const List *fields,
                                 GError **error);

/* prune.c: pure. */

/* A new reference to a copy with only `fields`: dotted paths, which pass through arrays, with
 * spaces between them. A NUL in a string becomes U+FFFD, so that no string reads as its prefix. */
json_t *github_prune(const json_t *value, const char *fields);

/* The same from bytes. Fails as json_parse does. */
json_t *github_parse_pruned(const char *bytes, size_t size, const char *fields, GError **error);

/* shapes.c: from JSON to structs. Pure. */

/* What has been gathered from the replies to one question. */
typedef struct {
    Pool *pool;
    int64_t since_s;     /* Pulls and comments updated before this are left out. */
    const char *context; /* Statuses of any other context are left out; see also dialect.h. */

    List *items;
    int64_t first_read_at_s;
    int64_t read_at_s;   /* Of the current reply. */
    bool is_complete;    /* No later page matters. */
    size_t kept_bytes;   /* Of the pages that added to `items`, but for the last. */
    int unchanged_pages; /* How many from the first on were as in the cache, and not the last. */
} GithubHarvest;

typedef struct {
    const char *name;
    const char *fields; /* All that `take` reads; see github_prune. */
    /* Adds the object to the harvest, unless it is of no interest. False if it is malformed. */
    bool (*take)(GithubHarvest *harvest, const json_t *object);
    const char *envelope; /* The key of the list, where the reply is an object around it. */
    bool hides_nothing;   /* The server filters this list before it cuts it into pages. */
} GithubShape;

#define KEEP(harvest, item) list_add((harvest)->items, POOL_COPY((harvest)->pool, &(item)))

GithubUser github_user_of(Pool *pool, const json_t *user);

typedef struct {
    int64_t user_id;
    GithubPermission permission;
} GithubAccess;

typedef struct {
    int64_t user_id; /* 0 in a team's reply, which does not say. */
    bool active;
} GithubMembership;

/* Each gives the struct of its name; a ref and a tree give a Sha. */
extern const GithubShape github_user_shape, github_repo_shape, github_ref_shape, github_pull_shape,
    github_event_shape, github_push_shape, github_review_shape, github_access_shape,
    github_membership_shape, github_comment_shape, github_status_shape, github_tree_shape,
    github_merge_group_shape, github_rule_shape, github_ruleset_shape;

/* Takes one object, or each of an array. Anything malformed is ERROR_UNAVAILABLE. */
bool github_harvest(GithubHarvest *harvest, const GithubShape *shape, const json_t *reply,
                    bool is_list, GError **error);

/* read.c: conditional reads. */

enum {
    GITHUB_PAGE_SIZE = 100,
    GITHUB_MAX_PAGES = 100,
};

typedef struct {
    const char *repo;
    const char *path; /* With any query, but for paging. */
    const GithubShape *shape;
    int page_size;               /* 0: the reply is one object. */
    bool has_no_page_parameters; /* The list comes whole, or else with a link to the rest. */
    bool first_page_only;
    int cached_pages; /* So many from the first on are not asked for, if the cache has them. */
} GithubQuery;

typedef struct {
    const char *url;
    const GithubCached *cached; /* May be NULL. */
    const HttpResponse *response;
    int64_t date_s;

    /* Set by the dialect's `open_page`. */
    json_t *json; /* Pruned. */
    const char *next_url;
    bool has_more;          /* There is a next page, though `next_url` is not set. */
    const char *fresh_etag; /* NULL if the page came from the cache, or cannot go there. */
} GithubPage;

/* Sets `page->json` from the response's body. */
bool github_parse_page(const GithubQuery *query, GithubPage *page, GError **error);

bool github_read(GithubClient *github, const GithubQuery *query, GithubHarvest *harvest,
                 GError **error);

/* Whether the list had several pages when it was last read from its start. Asks only the cache. */
bool github_list_was_long(GithubClient *github, const GithubQuery *query);

/* The two common cases: one object, and a whole list. */
void *github_read_one(GithubClient *github, Pool *pool, const char *repo, const char *path,
                      const GithubShape *shape, GError **error);
List *github_read_all(GithubClient *github, Pool *pool, const char *repo, const char *path,
                      const GithubShape *shape, GError **error);

/* A whole list whose items are added at its end and never edited, though they may be deleted. It is
 * read from where the last call left off. */
List *github_read_log(GithubClient *github, Pool *pool, const char *repo, const char *path,
                      const GithubShape *shape, GError **error);

/* Reads one object. A 404 is an answer too, and leaves `*found` NULL. */
bool github_look_up(GithubClient *github, Pool *pool, const char *repo, const char *path,
                    const GithubShape *shape, const void **found, GError **error);

/* checks.c */

/* A commit status or a check run. Of those with one key, the highest id counts. */
typedef struct {
    int64_t id;
    const char *key;
    GithubCheck check;
} GithubCheckReport;

/* Each gives a GithubCheckReport. */
extern const GithubShape github_status_report_shape, gitea_status_report_shape,
    github_check_run_shape;

/* The GithubCheck of each report that counts. Pure. */
List *github_newest_checks(Pool *pool, const List *reports);

/* GithubCheckReport. ERROR_DENIED if the token may not read check runs. */
List *github_check_run_reports(GithubClient *github, Pool *pool, const char *repo, const Sha *sha,
                               GError **error);

/* check_runs.c */

/* Gives a GithubStoredCheckRun if its external id is the harvest's `context`. */
extern const GithubShape github_own_check_run_shape;

/* The summary with no secret, and of a size that GitHub takes. Pure. */
const char *github_summary_fit(Pool *pool, const char *summary);

/* merge.c */

/* What a refused merge call means, given its status and the server's words. Pure. */
GithubMerge github_merge_refusal(Pool *pool, const GithubDialect *dialect, int status,
                                 const char *words);

/* statuses.c */

/* The description as GitHub will accept it. Pure. */
const char *github_status_fit(Pool *pool, const char *description);
