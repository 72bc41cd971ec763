/* Who is in the queue, in what order, and where each one stands. */
#include "bot/policy/queue/evaluation.h"
#include "bot/policy/run/schedule.h"
#include "config/forge.h"

#define TEST_MERGE_WAIT_MS (6 * SECOND_MS)

/* Beyond those that the batches can hold, since some may conflict. */
enum {
    SPARE_LAYERS = 8
};

/* It may get jobs that it has yet to pass. And a label that comes off after a failure must not
 * spare it the search for whose that is. */
static void take_labels(const QueueEvaluation *eval, QueueEntry *entry)
{
    Run *run = POOL_COPY(eval->pool, entry->member->run);
    bool was_ready = entry->state == ENTRY_PASSED || entry->state == ENTRY_LANDING;
    if (was_ready && !run_labels_are_among(run, entry->job_labels))
        entry->state = ENTRY_TESTING;
    List *labels = pool_list(eval->pool);
    LIST_EACH (const char, label, run->job_labels)
        list_add(labels, label);
    LIST_EACH (const char, label, entry->job_labels)
        if (!list_has_name(labels, label) && batches_have_failed_with(eval, entry->number))
            list_add(labels, label);
    entry->job_labels = run->job_labels = labels;
    Candidate *member = POOL_COPY(eval->pool, entry->member);
    member->run = run;
    entry->member = member;
}

static QueueEntry *entry_of(const QueueEvaluation *eval, const Candidate *member)
{
    const Queue *queue = eval->queue;
    QueueEntry entry = { queue->repo, queue->subject, member->number, member->ticket,
                         member->run->head };
    LIST_EACH (const QueueEntry, stored, eval->in->entries)
        if (stored->ticket == member->ticket && sha_equal(&stored->head, &entry.head))
            entry = *stored;
    entry.member = member;
    take_labels(eval, &entry);
    return POOL_COPY(eval->pool, &entry);
}

/* Priority overtakes only those for which no machine has worked yet. */
static int by_turn(const void *left, const void *right)
{
    const QueueEntry *a = *(QueueEntry *const *)left, *b = *(QueueEntry *const *)right;
    return COMPARE(entry_is_ejected(b), entry_is_ejected(a))
               ?: COMPARE(b->is_under_test, a->is_under_test)
               ?: (a->is_under_test ? COMPARE(a->place, b->place) : 0)
               ?: COMPARE(b->member->run->has_priority, a->member->run->has_priority)
               ?: COMPARE(a->ticket, b->ticket);
}

static bool is_set_aside(const QueueEvaluation *eval, const QueueEntry *entry)
{
    /* The admin can mend a jobs file too, as by allowing a job. */
    bool has_cause = text_is_set(entry->job) || config_lacks_jobs_file(eval->context.repo);
    return eval->tip && has_cause && sha_equal(&entry->set_aside_on, &eval->tip->tree);
}

void entries_line_up(QueueEvaluation *eval)
{
    List *entries = eval->out->entries;
    if (!entries->len)
        LIST_EACH (const Candidate, member, eval->in->members)
            list_add(entries, entry_of(eval, member));
    g_ptr_array_sort(entries, by_turn);
    eval->stacked = pool_list(eval->pool);
    int place = 0,
        most = sha_is_set(&eval->queue->narrowed_on) ? 1 : eval->batch * eval->depth + SPARE_LAYERS;
    LIST_EACH (QueueEntry, entry, entries) {
        entry->place = entry_is_ejected(entry) ? 0 : ++place;
        if (!entry->place || is_set_aside(eval, entry))
            continue;
        if (sha_is_set(&entry->set_aside_on)) {
            entry->set_aside_on = (Sha){ 0 };
            entry->state = ENTRY_WAITING;
        }
        if ((int)eval->stacked->len < most)
            list_add(eval->stacked, entry);
        else
            entry->state = ENTRY_WAITING;
    }
}

void entries_eject(QueueEvaluation *eval, QueueEntry *entry, EntryState state)
{
    entry->state = state;
    entry->onto = eval->tip->merged;
    entry->ends_batch = entry->is_under_test = false;
}

/* GitHub's test merge can overrule a conflict, but comes some seconds after the tip has moved. */
static bool conflict_is_sure(QueueEvaluation *eval, QueueEntry *entry)
{
    const GithubConfig *github = &eval->context.config->github;
    if (!sha_equal(&entry->onto, &eval->tip->merged)) {
        entry->onto = eval->tip->merged;
        entry->fetched_ms = eval->tip->asked_ms;
    }
    bool is_sure =
        !forge_of(github)->has_test_merges ||
        eval->tip->asked_ms >= entry->fetched_ms + MIN(TEST_MERGE_WAIT_MS, github->poll_ms);
    eval->wants_fetch |= !is_sure;
    return is_sure;
}

bool entries_meet_stack(QueueEvaluation *eval)
{
    Pool *pool = eval->pool;
    bool has_ejected = false;
    eval->prefixes = pool_list(pool);
    LIST_EACH (const Layer, layer, eval->in->layers) {
        QueueEntry *entry = layer->place ? list_at(eval->stacked, layer->place - 1) : NULL;
        if (!entry || sha_is_set(&layer->merged)) {
            list_add(eval->prefixes, POOL_COPY(pool, (&(Prefix){ layer, entry })));
            continue;
        }
        entry->conflicts = layer->conflicts;
        entry->state = ENTRY_CLASHING;
        entry->ends_batch = false;
        if (eval->prefixes->len == 1 && conflict_is_sure(eval, entry)) {
            entries_eject(eval, entry, ENTRY_CONFLICTING);
            has_ejected = true;
        }
    }
    return !has_ejected;
}

/* The longest prefix that the plan has any use for. */
static int reach_of(const QueueEvaluation *eval, const QueuePlan *plan)
{
    int reach = plan->lands;
    for (int prefix = 1; prefix < (int)eval->prefixes->len; prefix++)
        reach = plan->ends_batch[prefix] ? MAX(reach, prefix) : reach;
    LIST_EACH (const Probe, probe, plan->wanted)
        reach = MAX(reach, probe->prefix);
    return plan->target_is_broken ? reach : MAX(reach, plan->doomed);
}

/* 0 if it is in none. */
static int end_of_batch(const QueueEvaluation *eval, const QueuePlan *plan, int prefix)
{
    int longest = plan->doomed ? plan->doomed - 1 : (int)eval->prefixes->len - 1;
    for (int end = prefix; end <= longest; end++)
        if (plan->ends_batch[end])
            return end;
    return 0;
}

void entries_follow_plan(QueueEvaluation *eval, const QueuePlan *plan, const char *failing_job)
{
    int reach = reach_of(eval, plan), last_place = 0;
    for (int prefix = 1; prefix < (int)eval->prefixes->len; prefix++) {
        QueueEntry *entry = ((Prefix *)list_at(eval->prefixes, prefix))->entry;
        int end = prefix <= plan->lands ? plan->lands : end_of_batch(eval, plan, prefix);
        const Run *run = end ? batches_find(eval, end) : NULL;
        entry->state = prefix <= plan->lands             ? ENTRY_PASSED
                       : end                             ? ENTRY_TESTING
                       : plan->target_is_broken          ? ENTRY_BLOCKED
                       : plan->doomed && prefix <= reach ? ENTRY_SEARCHING
                                                         : ENTRY_WAITING;
        entry->ends_batch = plan->ends_batch[prefix];
        entry->batch = end;
        entry->run = run ? run->run : 0;
        entry->job = end ? NULL : failing_job;
        entry->conflicts = NULL;
        last_place = prefix <= reach ? entry->place : last_place;
    }
    LIST_EACH (QueueEntry, entry, eval->stacked)
        entry->is_under_test = entry->place <= last_place;
}
