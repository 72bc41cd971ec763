/* YAML as a tree of text that knows its positions, with aliases and merge keys resolved. */
#pragma once

#include "config/problems.h"

enum {
    YAML_MAX_BYTES = 1024 * 1024,
    YAML_MAX_DEPTH = 32,
    /* These two count an alias as all that it stands for. */
    YAML_MAX_NODES = 200000,
    YAML_MAX_TEXT_BYTES = 16 * 1024 * 1024,
};

typedef enum {
    NODE_EMPTY, /* Nothing follows the colon or dash. */
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

/* Aliases share their anchor's node, so a node is never changed. */
typedef struct {
    NodeKind kind;
    Position at;
    const char *text; /* As typed; "" unless NODE_TEXT. */
    List *items;      /* Node in a list, Entry in a map. */
} Node;

/* No two keys of a map differ only in letter case. */
typedef struct {
    const char *key; /* Without surrounding space. */
    Position at;
    const Node *value;
} Entry;

/* NULL if the text cannot be read as one document. Adds to `problems` either way. */
const Node *yaml_parse(Pool *pool, Problems *problems, const char *text, size_t size);

/* Ignores case. NULL if absent, or if `map` is not a map. */
const Entry *yaml_entry(const Node *map, const char *key);

/* Adds a node's content, but not its layout, to `checksum`. */
void yaml_hash(const Node *node, GChecksum *checksum);

/* False, with a problem, if `text` holds a no-break space, as pasted text may. Ask this before
 * saying that text is not what was wanted. */
bool yaml_check_spaces(Problems *problems, const char *text, Position at);
