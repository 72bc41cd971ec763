/* One cell's job: its family's, with the axes filled in. */
#include <string.h>

#include "config/family.h"
#include "config/jobs.h"
#include "config/names.h"
#include "config/variables.h"

enum {
    MAX_SHOWN_VARIABLE = 24 /* Shorter than a token, so that no message can show a whole secret. */
};

static void report_unknown(Reader *reader, const char *what, const char *name, const List *values,
                           const List *later, Position at)
{
    if (!yaml_check_spaces(reader->problems, name, at))
        return;
    List *known = pool_list(reader->scratch);
    LIST_EACH (const Pair, pair, values)
        list_add(known, pair->name);
    LIST_EACH (const char, variable, later)
        list_add(known, variable);
    problem_at(reader->problems, at, "%s uses an unknown variable `${%s}`; %s%s", what,
               strlen(name) <= MAX_SHOWN_VARIABLE ? name : "…",
               pairs_get(values, AXIS_JOBS) ? "every cell must have that axis; " : "",
               known->len ? reader_suggest(reader, name, known) : "this job has no `matrix`");
}

static bool has_value(const List *values, const char *name)
{
    LIST_EACH (const Pair, pair, values)
        if (g_ascii_strcasecmp(pair->name, name) == 0)
            return true;
    return false;
}

/* The variables named in `later` stay as typed, for a run to fill in. */
static const char *fill(Reader *reader, const char *what, const char *text, const List *values,
                        const List *later, Position at)
{
    if (!strstr(text, "${"))
        return text;
    Filled filled = variables_fill(reader->scratch, text, values);
    if (filled.unclosed) {
        problem_at(reader->problems, at,
                   "%s has a ${ with no }; close it, and put the value in quotes", what);
        return NULL;
    }
    LIST_EACH (const char, name, filled.used) {
        if (!has_value(values, name) && !list_has_name(later, name)) {
            report_unknown(reader, what, name, values, later, at);
            return NULL;
        }
    }
    return reader_spend(reader, strlen(text) + strlen(filled.text), at) ? filled.text : NULL;
}

const char *cell_fill(Reader *reader, const char *what, const char *text, const List *values,
                      Position at)
{
    g_autofree char *quoted = g_strdup_printf("`%s`", what);
    return fill(reader, quoted, text, values, NULL, at);
}

/* `typed` points into the family, so that the reader can find its position in the file. */
static const char *fill_name(Reader *reader, const char *key, const char *const *typed,
                             const NameRule *rule, const List *axes)
{
    Position at = reader_position(reader, typed);
    const char *name = cell_fill(reader, key, *typed, axes, at);
    if (!name || name == *typed)
        return name;
    g_autofree char *what = g_strdup_printf("with a cell's axes filled in, `%s`", key);
    return !rule || check_name(reader, rule, what, name, at) ? pool_strdup(reader->pool, name)
                                                             : NULL;
}

static List *fill_parameters(Reader *reader, const JobConfig *job, const JobConfig *cell)
{
    g_autoptr(Pool) pool = pool_new();
    const List *later = variables_of_pull(pool);
    List *values = pool_list(pool);
    g_ptr_array_extend(values, cell->axes, NULL, NULL);
    pairs_set(pool, values, "runner", cell->runner);

    List *parameters = pool_list(reader->pool);
    LIST_EACH (const Pair, typed, job->parameters) {
        Position at = reader_position(reader, &typed->value);
        const char *what = pool_printf(pool, "parameter `%s`", typed->name);
        const char *value = fill(reader, what, typed->value, values, later, at);
        if (!value || !reader_spend(reader, strlen(typed->name) + strlen(value) + sizeof(Pair), at))
            return NULL;
        if (strlen(value) > MAX_PARAMETER_BYTES) {
            problem_at(reader->problems, at,
                       "with a cell's axes filled in, %s is larger than %d KiB; shorten it", what,
                       MAX_PARAMETER_BYTES / 1024);
            return NULL;
        }
        Pair pair = { typed->name, pool_strdup(reader->pool, value) };
        list_add(parameters, POOL_COPY(reader->pool, &pair));
    }
    return parameters;
}

/* As a JSON object, before escaping and before a run fills in its variables. */
static bool check_size_of_inputs(Reader *reader, const JobConfig *job, const JobConfig *cell)
{
    size_t chars = 1;
    LIST_EACH (const Pair, pair, cell->parameters)
        chars += strlen(pair->name) + g_utf8_strlen(pair->value, -1) + strlen("\"\":\"\",");
    return chars <= MOST_INPUT_CHARS ||
           problem_at(reader->problems, reader_position(reader, &job->parameters),
                      "GitHub takes at most %d characters of inputs, and job `%s` has %zu; "
                      "shorten its parameters",
                      MOST_INPUT_CHARS, cell->name, chars);
}

JobConfig *cell_make(Reader *reader, const Family *family, const char *name, List *axes)
{
    const JobConfig *job = &family->job;
    JobConfig *cell = POOL_COPY(reader->pool, job);
    cell->name = name;
    cell->axes = axes;
    const KindTraits *kind = kind_traits(job->kind);
    cell->job = fill_name(reader, kind->key, &job->job,
                          kind->on_jenkins ? &JOB_FULL_NAME : &WORKFLOW_FILE, axes);
    if (job->context != job->name)
        cell->context = fill_name(reader, "context", &job->context, &CONTEXT_NAME, axes);
    cell->runner = fill_name(reader, "runner", &job->runner, NULL, axes);
    if (!cell->runner ||
        !axis_check_value(reader, "runner", cell->runner, reader_position(reader, &job->runner)))
        return NULL;
    cell->parameters = fill_parameters(reader, job, cell);
    reader_note_same(reader, &cell->name, &job->name);
    reader_note_same(reader, &cell->job, &job->job);
    reader_note_same(reader, &cell->context, &job->context);
    if (!kind->on_jenkins && !check_size_of_inputs(reader, job, cell))
        return NULL;
    return cell->job && cell->context && cell->parameters ? cell : NULL;
}
