#include "config/axes.h"

#include <string.h>

#include "config/config.h"
#include "config/names.h"

enum {
    MAX_RULES = 1000 /* Each is tried on every cell. */
};

const Axis *row_axis(const Row *row, const char *name)
{
    LIST_EACH (const Axis, axis, row->axes)
        if (g_str_equal(axis->name, name))
            return axis;
    return NULL;
}

bool axis_check_value(Reader *reader, const char *name, const char *value, Position at)
{
    if (strlen(value) > MAX_AXIS_VALUE_BYTES)
        return problem_at(reader->problems, at, "a value of `%s` is over %d bytes; shorten it",
                          name, MAX_AXIS_VALUE_BYTES);
    /* Once inside a parameter it would be read as a variable, by a run or by Jenkins. */
    if (strchr(value, '$'))
        return problem_at(reader->problems, at,
                          "a value of `%s` cannot hold a $; put variables in `parameters`", name);
    for (const char *c = value; *c; c++)
        if (g_ascii_iscntrl(*c))
            return problem_at(reader->problems, at,
                              "a value of `%s` holds a tab or control character; remove it", name);
    return true;
}

static const char *read_axis_name(Reader *reader, const Entry *entry)
{
    if (!yaml_check_spaces(reader->problems, entry->key, entry->at) ||
        !check_name(reader, &AXIS_NAME, "this axis's name", entry->key, entry->at))
        return NULL;
    if (g_ascii_strcasecmp(entry->key, "runner") == 0)
        problem_at(reader->problems, entry->at,
                   "${runner} stands for the job's `runner`; give this axis another name");
    return pool_take(reader->pool, g_ascii_strdown(entry->key, -1));
}

static const char *read_value(Reader *reader, const char *name, const Node *node, bool is_derived)
{
    if (node->kind == NODE_TEXT && !*node->text)
        return "";
    const char *value = reader_text(reader, name, node);
    return value && (is_derived || axis_check_value(reader, name, value, node->at)) ? value : NULL;
}

static const Axis *read_axis(Reader *reader, const Entry *entry, bool is_derived)
{
    Axis axis = { read_axis_name(reader, entry), entry->value->at, pool_list(reader->scratch),
                  pool_table(reader->scratch) };
    if (!axis.name)
        return NULL;
    const List *items = reader_items(reader, entry->value);
    if (!list_size(items))
        problem_at(reader->problems, entry->at,
                   "axis `%s` has no value; give one, or \"\" for none", axis.name);
    if (is_derived && list_size(items) > 1)
        problem_at(reader->problems, axis.at, "derived axis `%s` takes one value, not a list",
                   axis.name);
    LIST_EACH (const Node, item, items) {
        const char *value = read_value(reader, axis.name, item, is_derived);
        if (value && g_hash_table_add(axis.has, (char *)value))
            list_add(axis.values, value);
    }
    return axis.values->len ? POOL_COPY(reader->scratch, &axis) : NULL;
}

static const Row *read_row(Reader *reader, const char *what, const Node *node, bool is_derived)
{
    Row row = { node->at, pool_list(reader->scratch) };
    const List *entries = reader_entries(reader, what, node);
    if (list_size(entries) > MAX_AXES)
        problem_at(reader->problems, node->at, "this row has more than %d axes; use fewer",
                   MAX_AXES);
    LIST_EACH (const Entry, entry, entries) {
        const Axis *axis = read_axis(reader, entry, is_derived);
        if (axis)
            list_add(row.axes, axis);
    }
    return POOL_COPY(reader->scratch, &row);
}

static List *read_rows(Reader *reader, const Field *field, const Node *node)
{
    List *rows = pool_list(reader->scratch);
    const List *items = reader_items(reader, node);
    LIST_EACH (const Node, item, items) {
        if (item->kind == NODE_MAP)
            list_add(rows, read_row(reader, field->name, item, false));
        else if (yaml_check_spaces(reader->problems, item->text, item->at))
            problem_at(reader->problems, item->at,
                       "a row of `%s` must be a map, such as {compiler: [gcc, clang]}",
                       field->name);
    }
    return rows;
}

void read_matrix(Reader *reader, const Field *field, const Node *node, void *target)
{
    *(List **)target = read_rows(reader, field, node);
    if (!list_size(reader_items(reader, node)))
        problem_at(reader->problems, node->at, "`matrix` is empty; list a row, or remove it");
}

void read_exclude(Reader *reader, const Field *field, const Node *node, void *target)
{
    List *rows = *(List **)target = read_rows(reader, field, node);
    if (rows->len > MAX_RULES)
        problem_at(reader->problems, node->at,
                   "`exclude` has more than %d rows; join some with lists of values", MAX_RULES);
}

static void refuse_jobs_axis(Reader *reader, const Row *row)
{
    const Axis *jobs = row_axis(row, AXIS_JOBS);
    if (jobs)
        problem_at(reader->problems, jobs->at,
                   "the axis `jobs` is the job's name unless a row of its `matrix` sets it; "
                   "set it there");
}

void read_axis_defaults(Reader *reader, const Field *field, const Node *node, void *target)
{
    AxisRules *rules = target;
    guint problems_before = problems_count(reader->problems);
    rules->defaults = read_row(reader, field->name, node, false);
    refuse_jobs_axis(reader, rules->defaults);
    rules->is_faulty |= problems_count(reader->problems) != problems_before;
}

static List *read_rules(Reader *reader, const char *source, const Node *node)
{
    List *rules = pool_list(reader->scratch);
    const List *entries = reader_entries(reader, source, node);
    if (list_size(entries) > MAX_RULES)
        problem_at(reader->problems, node->at, "`%s` has more than %d patterns; join some with *",
                   source, MAX_RULES);
    LIST_EACH (const Entry, entry, entries) {
        Rule rule = { entry->key, read_row(reader, entry->key, entry->value, true) };
        refuse_jobs_axis(reader, rule.derived);
        list_add(rules, POOL_COPY(reader->scratch, &rule));
    }
    return rules;
}

void read_derivations(Reader *reader, const Field *field, const Node *node, void *target)
{
    AxisRules *rules = target;
    guint problems_before = problems_count(reader->problems);
    rules->derivations = pool_list(reader->scratch);
    const List *entries = reader_entries(reader, field->name, node);
    if (list_size(entries) > MAX_AXES)
        problem_at(reader->problems, node->at, "`axes` names more than %d axes; use fewer",
                   MAX_AXES);
    LIST_EACH (const Entry, entry, entries) {
        Derivation derivation = { read_axis_name(reader, entry) };
        if (!derivation.source)
            continue;
        derivation.rules = read_rules(reader, derivation.source, entry->value);
        list_add(rules->derivations, POOL_COPY(reader->scratch, &derivation));
    }
    rules->is_faulty |= problems_count(reader->problems) != problems_before;
}

void read_axis_names(Reader *reader, const Field *field, const Node *node, void *target)
{
    List *typed = NULL;
    read_names(reader, field, node, &typed);
    List *names = *(List **)target = pool_list(reader->pool);
    LIST_EACH (const char, name, typed)
        list_add(names, pool_take(reader->pool, g_ascii_strdown(name, -1)));
}
