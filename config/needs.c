/* The order among a repository's jobs. */
#include "config/family.h"

enum {
    MAX_SUGGESTIONS = 20, /* Each suggestion compares every job's name. */
    MAX_CYCLE_SHOWN = 8,
};

typedef struct Vertex {
    JobConfig *job;
    List *needs;  /* Vertex */
    guint walked; /* How many of them the walk has followed. */
    guint depth;  /* Its place on the walk's path, from 1; 0 when off it. */
    const struct Vertex *last_needed_by;
} Vertex;

static const char *folded(Reader *reader, const char *name)
{
    return pool_take(reader->scratch, g_utf8_casefold(name, -1));
}

static void report_dangling(Reader *reader, const List *jobs, const JobConfig *job,
                            const char *typed)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    bool suggests = problems_count(reader->problems) < MAX_SUGGESTIONS;
    LIST_EACH (const JobConfig, other, suggests ? jobs : NULL)
        if (other != job && other->name)
            list_add(others, other->name);
    problem_at(reader->problems, reader_position(reader, typed),
               "`needs` names a job that is not listed; %s",
               list_size(others) ? reader_suggest(reader, typed, others) : "list it, or remove it");
}

/* Otherwise the job would bring the one that it needs into runs that lack its label. */
static bool has_labels_of(const JobConfig *job, const JobConfig *needed)
{
    if (job->manual || !list_size(needed->if_labels))
        return true;
    LIST_EACH (const char, label, job->if_labels)
        if (!list_has_name(needed->if_labels, label))
            return false;
    return list_size(job->if_labels) > 0;
}

static void link_needs(Reader *reader, const List *jobs, GHashTable *by_name, Vertex *vertex)
{
    JobConfig *job = vertex->job;
    List *exact = pool_list(reader->pool);
    LIST_EACH (const char, typed, job->needs) {
        Vertex *needed = g_hash_table_lookup(by_name, folded(reader, typed));
        if (!needed)
            report_dangling(reader, jobs, job, typed);
        if (!needed || needed->last_needed_by == vertex)
            continue;
        if (needed->job->manual && !job->manual)
            problem_at(reader->problems, reader_position(reader, typed),
                       "job `%s` needs `%s`, which is manual; make both manual, or neither",
                       job->name, needed->job->name);
        if (kind_traits(needed->job->kind)->starts_by_push)
            problem_at(reader->problems, reader_position(reader, typed),
                       "`%s` is started by a push to a branch, so no job can need it; remove it "
                       "from `needs`",
                       needed->job->name);
        unsigned lacking = job->runs_for & ~needed->job->runs_for;
        if (!has_labels_of(job, needed->job))
            problem_at(reader->problems, reader_position(reader, typed),
                       "job `%s` needs `%s`, which has `if_labels`; give it the same", job->name,
                       needed->job->name);
        else if (!needed->job->manual && !kind_traits(needed->job->kind)->starts_by_push && lacking)
            problem_at(reader->problems, reader_position(reader, typed),
                       "job `%s` needs `%s`, which does not run for %s; change the `runs_for` of "
                       "either",
                       job->name, needed->job->name,
                       lacking & RUN_FOR_PULL     ? "pull requests"
                       : lacking & RUN_FOR_BRANCH ? "branches"
                                                  : "the merge queue");
        needed->last_needed_by = vertex;
        list_add(vertex->needs, needed);
        list_add(exact, needed->job->name);
    }
    job->needs = exact;
}

/* The last on the path needs `first`, which is on it too. */
static void report_cycle(Reader *reader, const List *path, const Vertex *first)
{
    g_autoptr(GString) names = g_string_new(NULL);
    guint end = MIN(list_size(path), first->depth - 1 + MAX_CYCLE_SHOWN);
    for (guint i = first->depth - 1; i < end; i++)
        g_string_append_printf(names, "`%s` -> ", ((Vertex *)list_at(path, i))->job->name);
    const Vertex *last = list_last(path);
    problem_at(reader->problems, reader_position(reader, &last->job->needs),
               "`needs` forms a cycle, %s%s`%s`; remove one of these needs", names->str,
               end < list_size(path) ? "… -> " : "", first->job->name);
}

/* Depth first, with the path in a list, since a chain may be as long as the file. */
static void find_cycles(Reader *reader, Vertex *start)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    list_add(path, start);
    start->depth = 1;
    for (Vertex *last = start; last; last = list_last(path)) {
        Vertex *next = list_at(last->needs, last->walked++);
        if (!next) {
            last->depth = 0;
            g_ptr_array_remove_index(path, path->len - 1);
        } else if (next->depth) {
            report_cycle(reader, path, next);
        } else {
            list_add(path, next);
            next->depth = list_size(path);
        }
    }
}

void needs_settle(Reader *reader, const List *jobs)
{
    GHashTable *by_name = pool_table(reader->scratch);
    List *vertices = pool_list(reader->scratch);
    LIST_EACH (JobConfig, job, jobs) {
        if (!job->name)
            continue;
        Vertex *vertex = POOL_NEW(reader->scratch, Vertex);
        *vertex = (Vertex){ job, pool_list(reader->scratch) };
        list_add(vertices, vertex);
        g_hash_table_insert(by_name, (void *)folded(reader, job->name), vertex);
    }
    LIST_EACH (Vertex, vertex, vertices)
        link_needs(reader, jobs, by_name, vertex);
    LIST_EACH (Vertex, vertex, vertices)
        find_cycles(reader, vertex);
}
