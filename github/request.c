/* The one path that every request to GitHub takes: credentials, rate limits and redirects. */
#include "base/clock.h"
#include "base/counters.h"
#include "base/text.h"
#include "github/dialect.h"

enum {
    MAX_REDIRECTS = 3,
    /* Anyone can fill a page with 100 bodies of 65,536 characters, each sent as 6 bytes. */
    MAX_REPLY_BYTES = 48 * 1024 * 1024,
};

static const List *headers_of(Pool *pool, const GithubRequest *request, const char *token)
{
    List *headers = pool_list(pool);
    list_add(headers, pool_printf(pool, "Authorization: Bearer %s", token));
    list_add(headers, "Accept: application/vnd.github+json");
    list_add(headers, "X-GitHub-Api-Version: 2022-11-28");
    if (strcmp(request->method, "GET") != 0)
        list_add(headers, "Content-Type: application/json");
    if (request->etag)
        list_add(headers, pool_printf(pool, "If-None-Match: %s", request->etag));
    return headers;
}

/* The narrowest limit that blocks the request. Getting an App's token counts as a read, since reads
 * need it. */
static GithubLimit kind_of(const GithubRequest *request)
{
    if (request->jwt || text_equal(request->method, "GET"))
        return GITHUB_LIMIT_ALL;
    return request->is_status ? GITHUB_LIMIT_WRITES : GITHUB_LIMIT_CONTENT;
}

static bool check_not_limited(GithubClient *github, const GithubRequest *request, GError **error)
{
    int64_t until_ms = github_limited_until_ms(github, kind_of(request));
    if (clock_now_ms() >= until_ms)
        return true;
    g_autofree char *until = clock_format_s(until_ms / SECOND_MS);
    return error_set(error, ERROR_RATE_LIMITED, "the rate limit holds until %s", until);
}

/* With a 303, Gitea sends an outsider to an organisation's public members. */
static bool is_redirect(int status, bool is_write)
{
    return (status == 303 && !is_write) || status == 301 || status == 302 || status == 307 ||
           status == 308;
}

/* Follows redirects. Any other response is returned, whatever its status. */
static const HttpResponse *exchange(GithubClient *github, Pool *pool, const GithubRequest *request,
                                    const char *token, GError **error)
{
    bool is_write = strcmp(request->method, "GET") != 0;
    HttpRequest http = {
        .method = request->method,
        .url = request->url,
        .headers = headers_of(pool, request, token),
        .body = request->body,
        .max_bytes = MAX_REPLY_BYTES,
    };

    for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
        const HttpResponse *response = http_send(github->http, pool, &http, error);
        counter_add(COUNTER_GITHUB_REQUESTS, response ? response->status : 0);
        if (!response)
            return NULL;
        github_note_response(github, response, kind_of(request));
        if (!is_write)
            github_note_read(github, http.url, response);
        const char *location = http_header(response, "location");
        if (!is_redirect(response->status, is_write) || !text_is_set(location) ||
            (response->status == 302 && request->wants_link))
            return response;

        http.url = github_url_follow(pool, http.url, location);
        if (!http.url) {
            error_set(error, ERROR_UNAVAILABLE, "redirected to another server; check api_url");
            return NULL;
        }
    }
    error_set(error, ERROR_UNAVAILABLE, "more than %d redirects", MAX_REDIRECTS);
    return NULL;
}

static bool may_be_about_the_token(const HttpResponse *response)
{
    int status = response->status;
    return (status == 401 || status == 403 || status == 404) &&
           github_response_code(response, false) != ERROR_RATE_LIMITED;
}

/* GitHub's machines learn of an App's new token one by one, and until then answer 401, 403 or 404.
 * So such an answer counts only if the token was no longer new when the request left. Nothing was
 * done, so even a write can be repeated. */
static const HttpResponse *exchange_as_app(GithubClient *github, Pool *pool,
                                           const GithubRequest *request, const char *token,
                                           GError **error)
{
    for (int64_t waited_ms = 0;;) {
        bool is_new = waited_ms < GITHUB_NEW_TOKEN_S * SECOND_MS &&
                      github_app_token_is_new(github->app, token);
        const HttpResponse *response = exchange(github, pool, request, token, error);
        if (!response || !is_new || !may_be_about_the_token(response))
            return response;
        if (!github_pause_for_token(github, &waited_ms)) {
            error_set(error, ERROR_UNAVAILABLE, "stopped while the App's token was still new");
            return NULL;
        }
    }
}

static const HttpResponse *exchange_for_repo(GithubClient *github, Pool *pool,
                                             const GithubRequest *request, GError **error)
{
    const char *token = github_token(github, pool, request->repo, error);
    if (!token)
        return NULL;
    if (!github->app)
        return exchange(github, pool, request, token, error);

    const HttpResponse *response = exchange_as_app(github, pool, request, token, error);
    if (response && response->status == 403)
        github_app_doubt_installation(github->app, request->repo);
    if (!response || response->status != 401)
        return response;
    github_app_drop_token(github->app, token);
    token = github_token(github, pool, request->repo, error);
    return token ? exchange_as_app(github, pool, request, token, error) : NULL;
}

const HttpResponse *github_send(GithubClient *github, Pool *pool, const GithubRequest *request,
                                GError **error)
{
    if (!check_not_limited(github, request, error))
        return NULL;
    const HttpResponse *response = request->jwt
                                       ? exchange(github, pool, request, request->jwt, error)
                                       : exchange_for_repo(github, pool, request, error);
    if (!response)
        return NULL;
    if (request->last_response)
        *request->last_response = response;
    if ((response->status == 304 && request->etag) ||
        (response->status == 302 && request->wants_link))
        return response;
    bool is_write = strcmp(request->method, "GET") != 0;
    return github_response_check(response, is_write, error) ? response : NULL;
}

bool github_name_request(GError **error, const char *method, const char *path)
{
    g_prefix_error(error, "GitHub: %s %.*s: ", method, (int)strcspn(path, "?"), path);
    return false;
}

/* A proxy's login page also has status 200. */
static bool check_json_reply(const GithubClient *github, const HttpResponse *response,
                             GError **error)
{
    if (github->dialect->sends_empty_replies && !response->size)
        return true;
    g_autoptr(json_t) reply = json_parse(response->body, response->size, NULL);
    return reply || response->status == 204 ||
           error_set(error, ERROR_UNCLEAR, "the reply is not valid JSON");
}

const HttpResponse *github_call(GithubClient *github, Pool *pool, GithubRequest request,
                                const char *path, const json_t *body, GError **error)
{
    request.url = pool_printf(pool, "%s%s", github->api_url, path);
    request.body = body ? json_print(pool, body) : NULL;
    const HttpResponse *response = github_send(github, pool, &request, error);
    if (!response || !check_json_reply(github, response, error)) {
        github_name_request(error, request.method, path);
        return NULL;
    }
    return response;
}

const HttpResponse *github_write(GithubClient *github, Pool *pool, const char *repo,
                                 const char *method, const char *path, const List *fields,
                                 GError **error)
{
    g_autoptr(json_t) body = fields ? json_from_pairs(fields) : NULL;
    return github_call(github, pool, (GithubRequest){ repo, method }, path, body, error);
}
