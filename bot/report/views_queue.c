/* Merge queues and merge groups as JSON. */
#include "bot/policy/queue/decide.h"
#include "bot/report/views_internal.h"

static json_t *view_entry(const QueueEntry *entry)
{
    static const char *const states[] = {
        [ENTRY_WAITING] = "waiting",      [ENTRY_TESTING] = "testing",
        [ENTRY_SEARCHING] = "searching",  [ENTRY_BLOCKED] = "target_broken",
        [ENTRY_CLASHING] = "conflicting", [ENTRY_PASSED] = "passed",
        [ENTRY_LANDING] = "landing",
    };
    return OBJECT({ "place", json_integer(entry->place) },
                  { "number", json_integer(entry->number) }, { "head", view_text(entry->head.hex) },
                  { "state", json_string(NAME_IN(states, entry->state)) },
                  { "title", view_text(entry->caption.title) },
                  { "author", view_text(entry->caption.author) },
                  { "batch", view_number(entry->batch) }, { "run", view_number(entry->run) },
                  { "job", view_text(entry->job) }, { "reason", view_text(entry->words) },
                  { "entered_ms", view_number(entry->ticket) });
}

json_t *view_merge_queue(const View *view, const Queue *queue, const List *entries)
{
    json_t *pulls = json_array();
    LIST_EACH (const QueueEntry, entry, entries)
        json_array_append_new(pulls, view_entry(entry));
    return OBJECT(
        { "repo", view_text(view->repo->full_name) }, { "branch", view_text(queue->name) },
        { "repo_url", view_text(link_repo_url(view->pool, view->config, view->repo->full_name)) },
        { "subject", view_subject(view, queue->subject, queue->name) },
        { "reason", view_text(queue->reason) }, { "pulls", pulls });
}

static const char *departure_words(Pool *pool, const Departure *departure)
{
    static const char *const words[] = {
        [LEFT_LANDED] = "Merged",
        [LEFT_MERGED_BY_OTHER] = "Someone else merged it",
        [LEFT_CLOSED] = "It was closed",
        [LEFT_PUSHED] = "There was a new push",
        [LEFT_RETARGETED] = "Its target branch changed",
        [LEFT_EJECTED] = "",
        [LEFT_REFUSED] = "GitHub refused the merge: ",
        [LEFT_HELD] = "It was put on hold",
        [LEFT_PAUSED] = "An admin paused it",
        [LEFT_RETESTED] = "It had to be tested again",
        [LEFT_UNAPPROVED] = "It lost its approval",
        [LEFT_UNLABELLED] = "Its automerge label was taken off",
        [LEFT_FOR_CHECK] = "A required check was no longer green: ",
        [LEFT_UNREADABLE] = "The bot could no longer read it",
        [LEFT_UNCONFIGURED] = "The configuration no longer has a merge queue for it",
    };
    return pool_printf(pool, "%s%s", NAME_IN(words, departure->cause), departure->detail ?: "");
}

json_t *view_departure(const View *view, const Departure *departure)
{
    Leaving cause = departure->cause;
    const char *outcome = cause == LEFT_LANDED || cause == LEFT_MERGED_BY_OTHER ? "merged"
                          : cause == LEFT_EJECTED || cause == LEFT_REFUSED      ? "ejected"
                                                                                : "withdrawn";
    return OBJECT({ "number", json_integer(departure->number) },
                  { "title", view_text(departure->caption.title) },
                  { "author", view_text(departure->caption.author) },
                  { "head", view_text(departure->head.hex) }, { "outcome", json_string(outcome) },
                  { "reason", view_text(departure_words(view->pool, departure)) },
                  { "run", view_number(departure->run) },
                  { "entered_ms", view_number(departure->ticket) },
                  { "left_ms", view_number(departure->left_ms) });
}

json_t *view_merge_group(const View *view, const MergeGroup *group)
{
    GroupName name = group_parse_name(view->pool, group->name);
    return OBJECT({ "repo", view_text(view->repo->full_name) }, { "branch", view_text(name.base) },
                  { "subject", view_subject(view, group->subject, NULL) },
                  { "ref", view_text(group->name) }, { "number", view_number(name.number) },
                  { "head", view_text(group->head.hex) }, { "run", view_number(group->run) },
                  { "reason", view_text(group->reason) });
}
