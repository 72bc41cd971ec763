/* A cell needs those cells of a family that agree with it on all shared axes but `jobs`. They are
 * looked up by those values, since comparing every pair would be quadratic. */
#include "config/family.h"

enum {
    MAX_NEEDS = 100000,
    MAX_SHAPES = 100, /* Each is searched on its own. */
};

/* The cells of one family that have the same axes. */
typedef struct {
    List *cells;
    GHashTable *indexes; /* Names of some axes -> their values -> List of the cells' names. */
} Shape;

typedef struct {
    Reader *reader;
    GHashTable *shapes; /* A family's name -> List of Shape. Faulty families are absent. */
    guint count;
} Resolver;

/* The names or values of those of a cell's axes that `other` has too. */
static char *shared(const JobConfig *cell, const JobConfig *other, bool wants_values)
{
    GString *key = g_string_new(NULL);
    LIST_EACH (const Pair, axis, cell->axes)
        if (!g_str_equal(axis->name, AXIS_JOBS) && pairs_get(other->axes, axis->name))
            g_string_append_c(g_string_append(key, wants_values ? axis->value : axis->name), '\n');
    return g_string_free(key, FALSE);
}

static List *shapes_of(Pool *pool, const Family *family)
{
    List *shapes = pool_list(pool);
    GHashTable *by_axes = pool_table(pool);
    LIST_EACH (const JobConfig, cell, family->cells) {
        char *axes = pool_take(pool, shared(cell, cell, false));
        Shape *shape = g_hash_table_lookup(by_axes, axes);
        if (!shape) {
            shape = POOL_NEW(pool, Shape);
            *shape = (Shape){ pool_list(pool), pool_table(pool) };
            g_hash_table_insert(by_axes, axes, shape);
            list_add(shapes, shape);
        }
        list_add(shape->cells, cell);
    }
    return shapes;
}

static GHashTable *index_for(Pool *pool, const Shape *shape, const JobConfig *needing)
{
    GHashTable *index = pool_table(pool);
    LIST_EACH (const JobConfig, cell, shape->cells) {
        char *values = pool_take(pool, shared(cell, needing, true));
        if (!g_hash_table_contains(index, values))
            g_hash_table_insert(index, values, pool_list(pool));
        list_add(g_hash_table_lookup(index, values), cell->name);
    }
    return index;
}

static const List *agreeing(Pool *pool, const Shape *shape, const JobConfig *cell)
{
    const JobConfig *sample = list_at(shape->cells, 0);
    g_autofree char *names = shared(cell, sample, false);
    g_autofree char *values = shared(cell, sample, true);
    if (!g_hash_table_contains(shape->indexes, names))
        g_hash_table_insert(shape->indexes, (char *)pool_strdup(pool, names),
                            index_for(pool, shape, cell));
    return g_hash_table_lookup(g_hash_table_lookup(shape->indexes, names), values);
}

static bool resolve_cell(Resolver *resolver, const Family *family, JobConfig *cell)
{
    Reader *reader = resolver->reader;
    Position at = reader_position(reader, &family->job.needs);
    cell->needs = pool_list(reader->pool);
    LIST_EACH (const char, needed, family->job.needs) {
        const List *shapes = g_hash_table_lookup(resolver->shapes, needed);
        if (list_size(shapes) > MAX_SHAPES)
            return problem_at(reader->problems, at,
                              "the rows of `%s` name more than %d different sets of axes; give "
                              "the axes `axis_defaults`",
                              needed, MAX_SHAPES);
        guint before = cell->needs->len;
        LIST_EACH (const Shape, shape, shapes) {
            const List *names = agreeing(reader->scratch, shape, cell);
            LIST_EACH (const char, name, names)
                list_add(cell->needs, name);
        }
        if (shapes && cell->needs->len == before)
            return problem_at(reader->problems, at,
                              "no cell of `%s` agrees with `%s` on the axes that they share; add "
                              "one, or exclude this cell",
                              needed, cell->name);
    }
    resolver->count += cell->needs->len;
    return resolver->count <= MAX_NEEDS ||
           problem_at(reader->problems, at,
                      "with these, the repository's cells have more than 100,000 `needs` in all; "
                      "let the jobs share more axes, so that each cell waits for fewer");
}

void cell_needs_resolve(Reader *reader, const List *families, const List *known)
{
    Resolver resolver = { reader, pool_table(reader->scratch) };
    LIST_EACH (const Family, family, known)
        if (family->cells->len)
            g_hash_table_insert(resolver.shapes, (char *)family->job.name,
                                shapes_of(reader->scratch, family));
    LIST_EACH (const Family, family, families)
        LIST_EACH (JobConfig, cell, resolver.count <= MAX_NEEDS ? family->cells : NULL)
            if (!resolve_cell(&resolver, family, cell))
                break;
}
