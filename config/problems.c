#include "config/problems.h"

#include "base/error.h"
#include "base/text.h"

enum {
    MAX_LISTED = 200,
    MAX_PROBLEM_CHARS = 500,
};

typedef struct {
    Position at;
    const char *line;
} Problem;

struct Problems {
    Pool *pool;
    const char *path;
    List *found;      /* Problem */
    GHashTable *seen; /* What an alias repeats is read again, but reported once. */
    guint count;
};

Problems *problems_new(Pool *pool, const char *path)
{
    Problems problems = { pool, path, pool_list(pool), pool_table(pool) };
    return POOL_COPY(pool, &problems);
}

bool problem_at(Problems *problems, Position at, const char *format, ...)
{
    problems->count++;
    if (list_size(problems->found) == MAX_LISTED)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = text_line(raw, MAX_PROBLEM_CHARS);
    g_autofree char *line =
        g_strdup_printf("%s:%d:%d: %s", problems->path, at.line, at.column, text);
    if (g_hash_table_contains(problems->seen, line))
        return false;
    Problem problem = { at, pool_strdup(problems->pool, line) };
    g_hash_table_add(problems->seen, (void *)problem.line);
    list_add(problems->found, POOL_COPY(problems->pool, &problem));
    return false;
}

guint problems_count(const Problems *problems)
{
    return problems->count;
}

static int in_file_order(const void *a, const void *b)
{
    Position first = (*(const Problem *const *)a)->at;
    Position second = (*(const Problem *const *)b)->at;
    return first.line != second.line ? first.line - second.line : first.column - second.column;
}

bool problems_check(Problems *problems, GError **error)
{
    if (!problems->count)
        return true;
    g_ptr_array_sort(problems->found, in_file_order);
    List *lines = pool_list(problems->pool);
    LIST_EACH (const Problem, problem, problems->found)
        list_add(lines, problem->line);
    if (list_size(lines) == MAX_LISTED)
        list_add(lines,
                 pool_printf(problems->pool, "%s: stopped after %d problems; mend these first",
                             problems->path, MAX_LISTED));
    return error_set(error, ERROR_INVALID, "%s", list_join(problems->pool, lines, "\n"));
}
