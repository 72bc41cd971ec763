#include "config/defaults.h"

#include <string.h>

static void measure(const Node *node, size_t *nodes, size_t *bytes)
{
    *nodes += 1;
    *bytes += strlen(node->text);
    LIST_EACH (const Node, item, node->kind == NODE_LIST ? node->items : NULL)
        measure(item, nodes, bytes);
    LIST_EACH (const Entry, entry, node->kind == NODE_MAP ? node->items : NULL) {
        *nodes += 1;
        *bytes += strlen(entry->key);
        measure(entry->value, nodes, bytes);
    }
}

bool defaults_fit(Reader *reader, const Node *defaults, guint copies)
{
    size_t nodes = 0;
    size_t bytes = 0;
    measure(defaults, &nodes, &bytes);
    return (nodes * copies <= YAML_MAX_NODES && bytes * copies <= YAML_MAX_TEXT_BYTES) ||
           problem_at(reader->problems, defaults->at,
                      "`defaults`, counted once for each repository, holds more than %d keys and "
                      "values or %d MiB of text; shorten it",
                      YAML_MAX_NODES, YAML_MAX_TEXT_BYTES / 1024 / 1024);
}

static const char *folded(Pool *pool, const Entry *entry)
{
    return pool_take(pool, g_ascii_strdown(entry->key, -1));
}

const Node *defaults_apply(Pool *pool, const Node *defaults, const Node *own)
{
    if (defaults->kind != NODE_MAP || (own->kind != NODE_MAP && own->kind != NODE_EMPTY))
        return own;
    Node merged = { NODE_MAP, own->at, "", pool_list(pool) };
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    LIST_EACH (const Entry, entry, own->items) {
        Entry *copy = POOL_COPY(pool, entry);
        list_add(merged.items, copy);
        g_hash_table_insert(by_key, (void *)folded(pool, entry), copy);
    }
    LIST_EACH (const Entry, fallback, defaults->items) {
        const char *key = folded(pool, fallback);
        Entry *entry = g_hash_table_lookup(by_key, key);
        if (!entry)
            list_add(merged.items, fallback);
        else if (!g_str_equal(key, "jobs")) /* A map there is a list of one. */
            entry->value = defaults_apply(pool, fallback->value, entry->value);
    }
    return POOL_COPY(pool, &merged);
}
