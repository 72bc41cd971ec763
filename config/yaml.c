/* The tree is built from libfyaml's events: its own resolver copies each alias, with no bound. */
#include "config/yaml.h"

#include <libfyaml.h>
#include <string.h>

#include "config/file.h"

typedef struct fy_event Event;

typedef struct {
    size_t nodes;
    size_t bytes;
} Weight;

typedef struct {
    const Node *node;
    Weight weight;
    int height;
} Anchor;

typedef struct {
    Pool *pool;
    Problems *problems;
    const char *text;
    struct fy_diag *diag;
    struct fy_parser *parser;
    Event *event; /* The present one. */
    Position at;
    GHashTable *anchors; /* Anchor */
    Weight weight;
    int deepest; /* Within the node being built. */
} Loader;

static const Node *load_node(Loader *loader, int depth);

bool yaml_check_spaces(Problems *problems, const char *text, Position at)
{
    return !strstr(text, "\u00A0") ||
           problem_at(problems, at,
                      "this line holds a no-break space (U+00A0); type a plain space");
}

static char *copy_line(const char *text, int line)
{
    for (int i = 1; i < line && strchr(text, '\n'); i++)
        text = strchr(text, '\n') + 1;
    return g_strndup(text, strcspn(text, "\n"));
}

static bool report_syntax(Loader *loader)
{
    void *iterator = NULL;
    const struct fy_diag_error *error = fy_diag_errors_iterate(loader->diag, &iterator);
    Position at = error ? (Position){ MAX(error->line, 1), MAX(error->column, 1) } : loader->at;
    g_autofree char *line = copy_line(loader->text, at.line);
    if (!yaml_check_spaces(loader->problems, line, at))
        return false;
    if (line[strspn(line, " ")] == '\t')
        return problem_at(loader->problems, at, "this line is indented with a tab; use spaces");
    return problem_at(loader->problems, at,
                      "this is not valid YAML (%s); check the indentation, brackets and quotes%s",
                      error ? error->msg : "cannot parse it",
                      strstr(line, "${") ? ". Inside brackets, a value with ${ needs quotes" : "");
}

static bool advance(Loader *loader)
{
    fy_parser_event_free(loader->parser, loader->event);
    loader->event = fy_parser_parse(loader->parser);
    if (!loader->event)
        return report_syntax(loader);
    const struct fy_mark *mark = fy_event_start_mark(loader->event);
    if (mark)
        loader->at = (Position){ mark->line + 1, mark->column + 1 };
    return true;
}

static const char *token_text(Loader *loader, struct fy_token *token)
{
    size_t size = 0;
    const char *text = token ? fy_token_get_text(token, &size) : NULL;
    if (!size)
        return "";
    if (!g_utf8_validate_len(text, size, NULL))
        problem_at(loader->problems, loader->at,
                   "this text holds a NUL or a bad escape; remove it");
    return pool_take(loader->pool, g_strndup(text, size));
}

static bool spend(Loader *loader, Weight weight, int depth)
{
    loader->weight.nodes += weight.nodes;
    loader->weight.bytes += weight.bytes;
    loader->deepest = MAX(loader->deepest, depth);
    if (depth > YAML_MAX_DEPTH)
        return problem_at(loader->problems, loader->at,
                          "this is nested more than %d levels deep; flatten it", YAML_MAX_DEPTH);
    if (loader->weight.nodes > YAML_MAX_NODES || loader->weight.bytes > YAML_MAX_TEXT_BYTES)
        return problem_at(loader->problems, loader->at,
                          "with its aliases expanded, the file has more than %d values or %d MiB "
                          "of text; repeat less",
                          YAML_MAX_NODES, YAML_MAX_TEXT_BYTES / 1024 / 1024);
    return true;
}

static const Node *load_alias(Loader *loader, int depth)
{
    const Anchor *anchor =
        g_hash_table_lookup(loader->anchors, token_text(loader, loader->event->alias.anchor));
    if (!anchor) {
        problem_at(loader->problems, loader->at,
                   "this alias has no complete anchor above it; define one, or put text that "
                   "starts with * in quotes");
        return NULL;
    }
    return spend(loader, anchor->weight, depth + anchor->height) ? anchor->node : NULL;
}

static bool load_list(Loader *loader, Node *list, int depth)
{
    list->kind = NODE_LIST;
    list->items = pool_list(loader->pool);
    while (advance(loader)) {
        if (loader->event->type == FYET_SEQUENCE_END)
            return true;
        const Node *item = load_node(loader, depth + 1);
        if (!item)
            return false;
        list_add(list->items, item);
    }
    return false;
}

/* Returns the entry that already has this key, if one does. */
static const Entry *add_entry(Node *map, GHashTable *keys, const Entry *entry)
{
    g_autofree char *folded = g_ascii_strdown(entry->key, -1);
    const Entry *earlier = g_hash_table_lookup(keys, folded);
    if (!earlier) {
        g_hash_table_insert(keys, g_steal_pointer(&folded), (void *)entry);
        list_add(map->items, entry);
    }
    return earlier;
}

static void merge_into(Loader *loader, Node *map, GHashTable *keys, const Node *source)
{
    if (source->kind == NODE_LIST) {
        LIST_EACH (const Node, item, source->items)
            merge_into(loader, map, keys, item);
    } else if (source->kind == NODE_MAP) {
        LIST_EACH (const Entry, entry, source->items)
            add_entry(map, keys, entry);
    } else {
        problem_at(loader->problems, source->at, "only a map can be merged; write `<<: *anchor`");
    }
}

static const Entry *load_entry(Loader *loader, int depth)
{
    const Node *key = load_node(loader, depth);
    const Node *value = key && advance(loader) ? load_node(loader, depth) : NULL;
    if (!value)
        return NULL;
    if (key->kind != NODE_TEXT) {
        problem_at(loader->problems, key->at, "a key must be text; write `key: value`");
        return NULL;
    }
    yaml_check_spaces(loader->problems, key->text, key->at);
    if (value->kind == NODE_EMPTY) /* It has no position of its own. */
        value = POOL_COPY(loader->pool, (&(Node){ NODE_EMPTY, key->at, "" }));
    Entry entry = { g_strstrip(pool_take(loader->pool, g_strdup(key->text))), key->at, value };
    return POOL_COPY(loader->pool, &entry);
}

static bool load_map(Loader *loader, Node *map, int depth)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) merged = g_ptr_array_new();
    map->kind = NODE_MAP;
    map->items = pool_list(loader->pool);
    while (advance(loader)) {
        if (loader->event->type == FYET_MAPPING_END) {
            LIST_EACH (const Node, source, merged)
                merge_into(loader, map, keys, source);
            return true;
        }
        const Entry *entry = load_entry(loader, depth + 1);
        if (!entry)
            return false;
        if (g_str_equal(entry->key, "<<")) {
            list_add(merged, entry->value);
            continue;
        }
        const Entry *earlier = add_entry(map, keys, entry);
        if (earlier)
            problem_at(loader->problems, entry->at, "this key is a duplicate of line %d; keep one",
                       earlier->at.line);
        else if (list_size(map->items) == 1)
            map->at = entry->at;
    }
    return false;
}

static bool load_content(Loader *loader, Node *node, int depth)
{
    if (!spend(loader, (Weight){ .nodes = 1 }, depth))
        return false;
    if (loader->event->type == FYET_SEQUENCE_START)
        return load_list(loader, node, depth);
    if (loader->event->type == FYET_MAPPING_START)
        return load_map(loader, node, depth);
    struct fy_token *token = loader->event->scalar.value;
    node->text = token_text(loader, token);
    if (*node->text || (token && fy_token_scalar_style(token) != FYSS_PLAIN))
        node->kind = NODE_TEXT;
    return spend(loader, (Weight){ .bytes = strlen(node->text) }, depth);
}

static const Node *load_node(Loader *loader, int depth)
{
    if (loader->event->type == FYET_ALIAS)
        return load_alias(loader, depth);
    struct fy_token *tag = fy_event_get_tag_token(loader->event);
    if (tag) {
        const struct fy_mark *mark = fy_token_start_mark(tag);
        problem_at(loader->problems, (Position){ mark->line + 1, mark->column + 1 },
                   "YAML reads this as a tag; put text that starts with ! in quotes");
        return NULL;
    }
    const char *name = token_text(loader, fy_event_get_anchor_token(loader->event));
    Weight before = loader->weight;
    int deepest_outside = loader->deepest;
    loader->deepest = depth;

    Node *node = POOL_COPY(loader->pool, (&(Node){ NODE_EMPTY, loader->at, "" }));
    if (!load_content(loader, node, depth))
        return NULL;
    if (*name) {
        Weight own = { loader->weight.nodes - before.nodes, loader->weight.bytes - before.bytes };
        Anchor anchor = { node, own, loader->deepest - depth };
        g_hash_table_insert(loader->anchors, (void *)name, POOL_COPY(loader->pool, &anchor));
    }
    loader->deepest = MAX(loader->deepest, deepest_outside);
    return node;
}

static const Node *load_stream(Loader *loader)
{
    const Node *root = NULL;
    while (advance(loader)) {
        if (loader->event->type == FYET_STREAM_END) {
            if (!root)
                problem_at(loader->problems, (Position){ 1, 1 }, "the file is empty");
            return root;
        }
        if (loader->event->type != FYET_DOCUMENT_START)
            continue;
        Position start = loader->at;
        const Node *document = advance(loader) ? load_node(loader, 1) : NULL;
        if (!document)
            return NULL;
        if (document->kind == NODE_EMPTY)
            continue;
        if (root) {
            problem_at(loader->problems, start,
                       "a second YAML document starts here; remove the `---` to make them one");
            return NULL;
        }
        root = document;
    }
    return NULL;
}

static bool check_encoding(Problems *problems, const char *text, size_t size)
{
    const char *end = NULL;
    if (g_utf8_validate_len(text, size, &end))
        return true;
    Position at = { 1, 1 };
    for (const char *c = text; c < end; c = g_utf8_next_char(c))
        at = *c == '\n' ? (Position){ at.line + 1, 1 } : (Position){ at.line, at.column + 1 };
    return problem_at(problems, at,
                      "the file is not UTF-8 text (UTF-16 or Latin-1, perhaps); save it as UTF-8");
}

static void discard_output(struct fy_diag *diag G_GNUC_UNUSED, void *user G_GNUC_UNUSED,
                           const char *text G_GNUC_UNUSED, size_t size G_GNUC_UNUSED)
{
}

/* libfyaml takes a tab on an otherwise blank line for indentation. */
static char *without_stray_tabs(const char *text)
{
    g_autoptr(GRegex) blank = g_regex_new(
        "^ *+\\t[ \\t]*+$", G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
    return g_regex_replace_literal(blank, text, -1, 0, "", 0, NULL) ?: g_strdup(text);
}

const Node *yaml_parse(Pool *pool, Problems *problems, const char *text, size_t size)
{
    if (size > YAML_MAX_BYTES) {
        problem_at(problems, (Position){ 1, 1 }, "the file is larger than %d KiB; shorten it",
                   YAML_MAX_BYTES / 1024);
        return NULL;
    }
    if (!check_encoding(problems, text, size))
        return NULL;
    g_autofree char *terminated = g_strdup_printf("%.*s\n", (int)size, text);
    g_autofree char *clean = without_stray_tabs(config_skip_bom(terminated));
    Loader loader = { pool, problems, clean, .at = { 1, 1 }, .anchors = pool_table(pool) };

    /* libfyaml's own output quotes the source line, which may hold a secret. */
    loader.diag = fy_diag_create(&(struct fy_diag_cfg){
        .output_fn = discard_output, .level = FYET_ERROR, .module_mask = ~0U });
    fy_diag_set_collect_errors(loader.diag, true);
    loader.parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION,
        .diag = loader.diag });
    fy_parser_set_string(loader.parser, loader.text, strlen(loader.text));
    const Node *root = load_stream(&loader);
    fy_parser_event_free(loader.parser, loader.event);
    fy_parser_destroy(loader.parser);
    fy_diag_destroy(loader.diag);
    return root;
}

const Entry *yaml_entry(const Node *map, const char *key)
{
    LIST_EACH (const Entry, entry, map->kind == NODE_MAP ? map->items : NULL)
        if (g_ascii_strcasecmp(entry->key, key) == 0)
            return entry;
    return NULL;
}

void yaml_hash(const Node *node, GChecksum *checksum)
{
    g_autofree char *head =
        g_strdup_printf("%d %u %s", node->kind, list_size(node->items), node->text);
    g_checksum_update(checksum, (const guchar *)head, strlen(head) + 1);
    if (node->kind == NODE_LIST) {
        LIST_EACH (const Node, item, node->items)
            yaml_hash(item, checksum);
        return;
    }
    LIST_EACH (const Entry, entry, node->items) {
        g_checksum_update(checksum, (const guchar *)entry->key, strlen(entry->key) + 1);
        yaml_hash(entry->value, checksum);
    }
}
