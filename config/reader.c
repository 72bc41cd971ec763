#include "config/reader.h"

#include <string.h>

#include "config/config.h"

enum {
    MAX_TEXT_BYTES = 4096,
    MAX_EXPANDED_BYTES = 64 * 1024 * 1024,
    MAX_COMPARED_BYTES = 255,
    MAX_SHOWN_KEY = 24, /* Longer than any key, and shorter than a token. */
};

void reader_note(Reader *reader, const void *value, const Node *node)
{
    g_hash_table_insert(reader->sources, (void *)value, (void *)node);
}

void reader_note_key(Reader *reader, const void *value, const Entry *entry)
{
    Node key = { NODE_TEXT, entry->at, entry->key };
    reader_note(reader, value, POOL_COPY(reader->scratch, &key));
}

void reader_note_same(Reader *reader, const void *value, const void *original)
{
    reader_note(reader, value, g_hash_table_lookup(reader->sources, original));
}

bool reader_spend(Reader *reader, size_t bytes, Position at)
{
    if (reader->expanded_bytes > MAX_EXPANDED_BYTES)
        return false;
    reader->expanded_bytes += bytes;
    return reader->expanded_bytes <= MAX_EXPANDED_BYTES ||
           problem_at(reader->problems, at,
                      "the file's cells hold more than %d MiB of axes and parameters; use fewer or "
                      "shorter ones",
                      MAX_EXPANDED_BYTES / 1024 / 1024);
}

Position reader_position(const Reader *reader, const void *value)
{
    const Node *node = g_hash_table_lookup(reader->sources, value);
    return node ? node->at : (Position){ 1, 1 };
}

const List *reader_entries(Reader *reader, const char *what, const Node *node)
{
    if (node->kind == NODE_MAP || node->kind == NODE_EMPTY)
        return node->items;
    if (yaml_check_spaces(reader->problems, node->text, node->at))
        problem_at(reader->problems, node->at,
                   "`%s` must be a map; write `key: value` lines under it", what);
    return NULL;
}

const List *reader_some_entries(Reader *reader, const Field *field, const Node *node)
{
    if (node->kind == NODE_EMPTY || (node->kind == NODE_MAP && !list_size(node->items)))
        problem_at(reader->problems, node->at, "`%s` is empty; fill it, as in `%s: %s`",
                   field->name, field->name, field->required);
    return reader_entries(reader, field->name, node);
}

const List *reader_items(Reader *reader, const Node *node)
{
    if (node->kind == NODE_LIST || node->kind == NODE_EMPTY)
        return node->items;
    List *one = pool_list(reader->scratch);
    list_add(one, node);
    return one;
}

const char *reader_text(Reader *reader, const char *what, const Node *node)
{
    g_autofree char *text = g_strstrip(g_strdup(node->text));
    if (node->kind == NODE_LIST || node->kind == NODE_MAP)
        problem_at(reader->problems, node->at,
                   "`%s` takes a single value here, not a list or map; if this is text, quote it",
                   what);
    else if (!yaml_check_spaces(reader->problems, text, node->at))
        return NULL;
    else if (!*text)
        problem_at(reader->problems, node->at, "`%s` has no value; give one, or remove it", what);
    else if (strlen(text) > MAX_TEXT_BYTES || strpbrk(text, "\r\n"))
        problem_at(reader->problems, node->at,
                   "`%s` must be one line of at most %d bytes; shorten it", what, MAX_TEXT_BYTES);
    else
        return pool_strdup(reader->pool, text);
    return NULL;
}

/* Levenshtein's distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t size = strlen(b);
    g_autofree size_t *row = g_new(size_t, size + 1);
    for (size_t j = 0; j <= size; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[size];
}

const char *config_suggest(Pool *pool, const char *typed, const List *names)
{
    const char *nearest = NULL;
    size_t least = MAX(2, strlen(typed) / 3) + 1;
    LIST_EACH (const char, name, strlen(typed) <= MAX_COMPARED_BYTES ? names : NULL) {
        size_t distance = edit_distance(typed, name);
        if (distance < least) {
            least = distance;
            nearest = name;
        }
    }
    if (nearest)
        return pool_printf(pool, "did you mean `%s`?", nearest);
    return pool_printf(pool, "use one of: %s", list_join(pool, names, ", "));
}

const char *reader_suggest(Reader *reader, const char *typed, const List *names)
{
    return config_suggest(reader->scratch, typed, names);
}

static void report_unknown(Reader *reader, const Entry *entry, const List *names)
{
    /* In `{token:abc}` the whole is a key, so only its first word is shown. */
    size_t size = strspn(entry->key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./");
    g_autofree char *word = g_strndup(entry->key, size <= MAX_SHOWN_KEY ? size : 0);
    problem_at(reader->problems, entry->at, "unknown key `%s%s`; %s", word,
               g_str_equal(word, entry->key) ? "" : "…",
               entry->key[size] == ':' ? "put a space after the colon"
                                       : reader_suggest(reader, entry->key, names));
}

void read_fields(Reader *reader, const char *what, const Field *fields, const Node *node,
                 void *object)
{
    bool is_map = node->kind == NODE_MAP || node->kind == NODE_EMPTY;
    const List *entries = is_map ? node->items : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Field *field = fields; field->name; field++) {
        list_add(names, field->name);
        void *target = (char *)object + field->offset;
        const Entry *entry = yaml_entry(node, field->name);
        reader_note(reader, target, entry ? entry->value : node);
        if (entry) {
            field->read(reader, field, entry->value, target);
        } else if (field->fallback) {
            Node fallback = { *field->fallback ? NODE_TEXT : NODE_EMPTY, node->at,
                              field->fallback };
            field->read(reader, field, POOL_COPY(reader->scratch, &fallback), target);
        } else if (field->required && is_map && !reader->is_partial) {
            problem_at(reader->problems, node->at, "`%s` is missing; add it, as in `%s: %s`",
                       field->name, field->name, field->required);
        }
    }
    if (!is_map && yaml_check_spaces(reader->problems, node->text, node->at))
        problem_at(reader->problems, node->at, "`%s` must be a map, with keys among: %s", what,
                   list_join(reader->scratch, names, ", "));
    LIST_EACH (const Entry, entry, entries)
        if (!list_has_name(names, entry->key))
            report_unknown(reader, entry, names);
}

void read_section(Reader *reader, const Field *field, const Node *node, void *target)
{
    read_fields(reader, field->name, field->detail, node, target);
}
