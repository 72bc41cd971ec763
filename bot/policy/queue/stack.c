#include "bot/policy/queue/stack.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    MOST_POLLS_BETWEEN_REPEATS = 10
};

List *stack_heads(Pool *pool, const List *members)
{
    List *heads = pool_list(pool);
    LIST_EACH (const Candidate, member, members)
        pairs_set(pool, heads, pool_printf(pool, "%d", member->number), member->run->head.hex);
    return heads;
}

bool stack_is_of(const Snapshot *snapshot, const List *heads)
{
    if (list_size(snapshot->layers) != list_size(heads) + 1)
        return false;
    for (guint i = 0; i < list_size(heads); i++) {
        const Pair *head = list_at(heads, i);
        const Layer *layer = list_at(snapshot->layers, i + 1);
        if (layer->number != g_ascii_strtoll(head->name, NULL, 10) ||
            !text_equal(layer->head.hex, head->value))
            return false;
    }
    return true;
}

bool stack_is_asked(const GitTask *task, const List *heads)
{
    if (list_size(task->heads) != list_size(heads))
        return false;
    for (guint i = 0; i < list_size(heads); i++) {
        const Pair *asked = list_at(task->heads, i), *head = list_at(heads, i);
        if (!text_equal(asked->name, head->name) || !text_equal(asked->value, head->value))
            return false;
    }
    return true;
}

int64_t stack_repeat_ms(const GitTask *done, int repeats, const Config *config)
{
    return done->finished_ms +
           clock_backoff_ms(repeats + 1, MOST_POLLS_BETWEEN_REPEATS * config->github.poll_ms);
}

void stack_ask(Pool *pool, Decision *out, const Snapshot *snapshot, GitTask task, int64_t now_ms)
{
    task.repo = snapshot->subject->repo;
    task.subject = snapshot->subject->id;
    task.serial = MAX(snapshot->git ? snapshot->git->serial + 1 : 0, now_ms);
    task.due_at = now_ms;
    out->git = POOL_COPY(pool, &task);
    out->git_is_new = true;
}

/* A label that makes a job's script skip something must not do so for the others. */
static List *shared_labels(Pool *pool, const List *members)
{
    const Candidate *first = list_at(members, 0);
    List *shared = pool_list(pool);
    LIST_EACH (const char, label, first ? first->run->labels : NULL) {
        bool is_shared = true;
        LIST_EACH (const Candidate, member, members)
            is_shared &= list_has_name(member->run->labels, label);
        if (is_shared)
            list_add(shared, label);
    }
    return shared;
}

List *stack_job_labels(Pool *pool, const List *members)
{
    List *labels = pool_list(pool);
    LIST_EACH (const Candidate, member, members)
        LIST_EACH (const char, label, member->run->job_labels)
            if (!list_has_name(labels, label))
                list_add(labels, label);
    return labels;
}

void stack_fill_run(Pool *pool, Run *run, const List *members)
{
    run->checkout.changes = pool_list(pool);
    run->labels = shared_labels(pool, members);
    run->jobs = pool_list(pool);
    run->job_labels = stack_job_labels(pool, members);
    LIST_EACH (const Candidate, member, members) {
        Change change = { run->repo,
                          run->subject,
                          run->run,
                          (int)run->checkout.changes->len,
                          member->number,
                          member->run->head,
                          run_inspector(member->run) };
        list_add(run->checkout.changes, POOL_COPY(pool, &change));
        run->author = member->run->author;
        run->has_priority |= member->run->has_priority;
    }
}
