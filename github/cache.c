/* The ETag cache. A reply that is still in it costs no quota to read again. */
#include "github/private.h"

typedef struct {
    char *url;
    char *etag;
    char *json;
    char *next_url;
    size_t bytes;
    GList use; /* Its place in `by_use`. */
} Entry;

struct GithubCache {
    pthread_mutex_t lock;
    GHashTable *by_url; /* Owns the entries. */
    GQueue by_use;      /* Most recent first. */
    size_t bytes;
    size_t max_bytes;
};

enum {
    ENTRY_OVERHEAD_BYTES = 256,
    LARGEST_SHARE = 8, /* One long thread of comments must not push out every listing. */
};

static void entry_free(void *pointer)
{
    Entry *entry = pointer;
    g_free(entry->url);
    g_free(entry->etag);
    g_free(entry->json);
    g_free(entry->next_url);
    g_free(entry);
}

GithubCache *github_cache_new(size_t max_bytes)
{
    GithubCache *cache = g_new0(GithubCache, 1);
    pthread_mutex_init(&cache->lock, NULL);
    cache->by_url = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    cache->max_bytes = max_bytes;
    return cache;
}

void github_cache_free(GithubCache *cache)
{
    g_hash_table_unref(cache->by_url);
    pthread_mutex_destroy(&cache->lock);
    g_free(cache);
}

const GithubCached *github_cache_get(GithubCache *cache, Pool *pool, const char *url)
{
    GithubCached *copy = NULL;
    pthread_mutex_lock(&cache->lock);
    Entry *entry = g_hash_table_lookup(cache->by_url, url);
    if (entry) {
        g_queue_unlink(&cache->by_use, &entry->use);
        g_queue_push_head_link(&cache->by_use, &entry->use);
        copy = POOL_NEW(pool, GithubCached);
        copy->etag = pool_strdup(pool, entry->etag);
        copy->json = pool_strdup(pool, entry->json);
        copy->next_url = pool_strdup(pool, entry->next_url);
    }
    pthread_mutex_unlock(&cache->lock);
    return copy;
}

static void evict(GithubCache *cache, Entry *entry)
{
    cache->bytes -= entry->bytes;
    g_queue_unlink(&cache->by_use, &entry->use);
    g_hash_table_remove(cache->by_url, entry->url);
}

static void insert(GithubCache *cache, const char *url, const GithubCached *reply, size_t bytes)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){
        .url = g_strdup(url),
        .etag = g_strdup(reply->etag),
        .json = g_strdup(reply->json),
        .next_url = g_strdup(reply->next_url),
        .bytes = bytes,
        .use.data = entry,
    };
    g_hash_table_insert(cache->by_url, entry->url, entry);
    g_queue_push_head_link(&cache->by_use, &entry->use);
    cache->bytes += bytes;
}

void github_cache_put(GithubCache *cache, const char *url, const GithubCached *reply)
{
    size_t bytes = ENTRY_OVERHEAD_BYTES + strlen(url) + strlen(reply->etag) + strlen(reply->json) +
                   strlen(reply->next_url);

    pthread_mutex_lock(&cache->lock);
    Entry *outdated = g_hash_table_lookup(cache->by_url, url);
    if (outdated)
        evict(cache, outdated);
    if (bytes <= cache->max_bytes / LARGEST_SHARE)
        insert(cache, url, reply, bytes);
    while (cache->bytes > cache->max_bytes)
        evict(cache, g_queue_peek_tail(&cache->by_use));
    pthread_mutex_unlock(&cache->lock);
}
