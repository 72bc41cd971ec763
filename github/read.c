/* Conditional reads, of one object or of a list page by page. */
#include "base/text.h"
#include "github/gitea.h"

enum {
    MOST_KEPT_BYTES = 32 * 1024 * 1024 /* Anyone can post thousands of long comments. */
};

typedef struct {
    json_t *json; /* Pruned. */
    const char *next_url;
    bool has_more;          /* Gitea's stand-in for `next_url`. */
    const char *fresh_etag; /* NULL if the page came from the cache, or cannot go there. */
    int64_t date_s;
} Page;

static bool parse_page(const HttpResponse *response, const GithubShape *shape, Page *page,
                       GError **error)
{
    g_autoptr(GError) problem = NULL;
    page->json = github_parse_pruned(response->body, response->size, shape->fields, &problem);
    if (page->json)
        return true;
    return error_set(error,
                     error_is(problem, ERROR_TOO_LARGE) ? ERROR_TOO_LARGE : ERROR_UNAVAILABLE, "%s",
                     problem->message);
}

static bool open_fresh_page(Pool *pool, const char *url, const HttpResponse *response,
                            const GithubShape *shape, Page *page, GError **error)
{
    const char *link = github_link_next(pool, http_header(response, "link"));
    page->next_url = link ? github_url_follow(pool, url, link) : "";
    if (!page->next_url)
        return error_set(error, ERROR_UNAVAILABLE,
                         "the next page is on another server; check api_url");
    page->fresh_etag = http_header(response, "etag");
    return parse_page(response, shape, page, error);
}

/* Gitea's links name its public address, which need not be `api_url`, so they only tell us that
 * there is more. */
static bool open_gitea_page(Pool *pool, const HttpResponse *response, const GithubQuery *query,
                            Page *page, GError **error)
{
    page->has_more = github_link_next(pool, http_header(response, "link")) != NULL;
    if (query->page_size && response->size && g_str_has_prefix(response->body, "null")) {
        page->json = json_array(); /* How Go writes some empty lists. */
        return true;
    }
    return parse_page(response, query->shape, page, error);
}

/* On success the caller owns `page->json`. */
static bool fetch_page(GithubClient *github, Pool *pool, const GithubQuery *query, const char *url,
                       Page *page, GError **error)
{
    const GithubCached *cached = github_cache_get(github->cache, pool, url);
    GithubRequest request = { query->repo, "GET", url, .etag = cached ? cached->etag : NULL };
    const HttpResponse *response = github_send(github, pool, &request, error);
    if (!response)
        return false;
    page->date_s = github_response_date_s(response);
    if (!page->date_s)
        return error_set(error, ERROR_UNAVAILABLE, "the reply has no readable Date header");
    if (github->is_gitea)
        return open_gitea_page(pool, response, query, page, error);
    if (!cached || response->status != 304)
        return open_fresh_page(pool, url, response, query->shape, page, error);

    page->next_url = cached->next_url;
    page->json = json_parse(cached->json, strlen(cached->json), error);
    return page->json != NULL;
}

/* 0 if all comes in one reply. */
static int page_size(const GithubClient *github, const GithubQuery *query)
{
    if (!github->is_gitea)
        return query->page_size;
    return query->shape->is_paged_by_gitea ? MIN(query->page_size, GITEA_PAGE_SIZE) : 0;
}

static char *page_url(const GithubClient *github, const GithubQuery *query, int number)
{
    GString *url = g_string_new(github->api_url);
    g_string_append(url, query->path);
    int size = page_size(github, query);
    if (size)
        g_string_append_printf(url, "%c%s=%d", strchr(query->path, '?') ? '&' : '?',
                               github->is_gitea ? "limit" : "per_page", size);
    if (number > 1 || (size && github->is_gitea))
        g_string_append_printf(url, "&page=%d", number);
    return g_string_free(url, FALSE);
}

/* Harvests page `number` from `*url`, and replaces that with the next page's URL or NULL. Nothing
 * else of the page outlives the call. */
static bool read_page(GithubClient *github, const GithubQuery *query, int number, char **url,
                      GithubHarvest *harvest, GError **error)
{
    g_autoptr(Pool) scratch = pool_new();
    const char *this_url = pool_take(scratch, g_steal_pointer(url));
    Page page = { 0 };
    if (!fetch_page(github, scratch, query, this_url, &page, error))
        return false;
    g_autoptr(json_t) json = page.json;

    bool is_list = query->page_size > 0;
    const json_t *items = query->shape->envelope ? json_at(json, query->shape->envelope) : json;
    harvest->read_at_s = page.date_s;
    if (number == 1)
        harvest->first_read_at_s = page.date_s;
    size_t kept_before = list_size(harvest->items);
    if (!github_harvest(harvest, query->shape, items, is_list, error))
        return false;
    /* Only now, or a 304 would keep a malformed reply alive. */
    if (text_is_set(page.fresh_etag)) {
        GithubCached reply = { page.fresh_etag, json_print(scratch, json), page.next_url };
        github_cache_put(github->cache, this_url, &reply);
    }

    int size = page_size(github, query);
    if (!size || harvest->is_complete)
        return true;
    if (text_is_set(page.next_url))
        *url = g_strdup(page.next_url);
    else if (page.has_more || json_array_size(items) >= (size_t)size)
        /* The ETag does not cover the Link header, so a full last page still answers 304 once
         * another follows it. Asking for that one costs a 304 too, for as long as it is empty. */
        *url = page_url(github, query, number + 1);
    if (*url && list_size(harvest->items) > kept_before)
        harvest->kept_bytes += json_dumpb(json, NULL, 0, JSON_COMPACT);
    return harvest->kept_bytes <= MOST_KEPT_BYTES ||
           error_set(error, ERROR_TOO_LARGE, "the list holds more than %d MiB",
                     MOST_KEPT_BYTES >> 20);
}

bool github_read(GithubClient *github, const GithubQuery *query, GithubHarvest *harvest,
                 GError **error)
{
    g_autofree char *url = page_url(github, query, 1);
    for (int number = 1; number <= GITHUB_MAX_PAGES; number++) {
        if (!read_page(github, query, number, &url, harvest, error))
            return github_name_request(error, "GET", query->path);
        harvest->is_complete = !url;
        if (!url || query->first_page_only)
            return true;
    }
    error_set(error, ERROR_TOO_LARGE, "the list goes on past %d pages", GITHUB_MAX_PAGES);
    return github_name_request(error, "GET", query->path);
}

void *github_read_one(GithubClient *github, Pool *pool, const char *repo, const char *path,
                      const GithubShape *shape, GError **error)
{
    GithubQuery query = { repo, path, shape };
    GithubHarvest harvest = { pool, .since_s = INT64_MIN };
    return github_read(github, &query, &harvest, error) ? list_at(harvest.items, 0) : NULL;
}

List *github_read_all(GithubClient *github, Pool *pool, const char *repo, const char *path,
                      const GithubShape *shape, GError **error)
{
    GithubQuery query = { repo, path, shape, GITHUB_PAGE_SIZE };
    GithubHarvest harvest = { pool };
    return github_read(github, &query, &harvest, error) ? harvest.items : NULL;
}
