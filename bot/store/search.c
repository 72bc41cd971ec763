/* Finding pull requests, for the dashboard. */
#include "bot/store/internal.h"

/* SQL's own lower() knows only ASCII, at least in SQLite. */
static const char *folded(Pool *pool, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *lower = g_utf8_casefold(valid, -1);
    return pool_take(pool, g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC));
}

void search_index_pull(Db *db, const Pull *pull)
{
    g_autoptr(Pool) pool = pool_new();
    const char *text =
        pool_printf(pool, "%s @%s #%d ", pull->title ?: "", pull->author ?: "", pull->number);
    db_run(db, "UPDATE pulls SET search_text = ?3 " OF_PULL,
           VALUES(V(pull->repo), V(pull->number), V(folded(pool, text))));
}

/* Where the number begins in "#12" or "owner/repo#12"; else NULL. */
static const char *number_in(const char *word)
{
    const char *hash = strrchr(word, '#');
    return hash && g_ascii_string_to_unsigned(hash + 1, 10, 1, G_MAXINT, NULL, NULL) ? hash : NULL;
}

static void count_waits(const Value *row, void *context)
{
    PullSearch *search = context;
    if (row[0].number >= 0 && row[0].number < AWAITS_COUNT)
        search->counts[row[0].number] = row[1].number;
}

List *history_pulls(Store *store, Pool *pool, PullSearch *search, Slice *slice, GError **error)
{
    static const char *const conditions[] = {
        [PULLS_OPEN] = "open = 1 AND",
        [PULLS_CLOSED] = "open = 0 AND",
        [PULLS_ALL] = "",
    };
    static const char *const orders[] = {
        [PULLS_LAST_UPDATED] = "updated_at DESC, repo, number DESC",
        [PULLS_LONGEST_WAITING] =
            "CASE WHEN awaits = 0 THEN 1 ELSE 0 END, awaits_since_ms, repo, number",
    };
    /* One with no head has been woken, and not yet read. */
    const char *where = pool_printf(pool, "WHERE %s head <> '' AND repo %s ?1",
                                    conditions[search->filter], search->repo ? "=" : "<>");
    Value *values = pool_take(pool, g_new(Value, 2 * list_size(search->words) + 2));
    size_t count = 0;
    values[count++] = V(search->repo);
    LIST_EACH (const char, word, search->words) {
        const char *number = number_in(word); /* With a space after it, #12 does not find #120. */
        values[count++] = V(number ? pool_printf(pool, "%s ", number) : folded(pool, word));
        where =
            pool_printf(pool, "%s AND replace(search_text, ?%zu, '') <> search_text", where, count);
        if (!number || !memchr(word, '/', number - word))
            continue;
        values[count++] = V(folded(pool, pool_take(pool, g_strndup(word, number - word))));
        where =
            pool_printf(pool, "%s AND repo IN (SELECT id FROM repos WHERE lower(full_name) = ?%zu)",
                        where, count);
    }
    store_begin(store, DB_READ);
    db_query(store->db,
             pool_printf(pool, "SELECT awaits, count(*) FROM pulls %s GROUP BY awaits", where),
             (Values){ values, count }, count_waits, search);
    if (search->awaits != AWAITS_NOTHING) {
        values[count++] = V(search->awaits);
        where = pool_printf(pool, "%s AND awaits = ?%zu", where, count);
    }
    List *pulls = history_select(store->db, pool, &pulls_table, where, orders[search->order],
                                 (Values){ values, count }, slice);
    return store_end(store, 0, error) ? pulls : NULL;
}
