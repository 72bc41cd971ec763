#include "config/merge.h"

#include "config/forge.h"
#include "config/names.h"
#include "config/values.h"

enum {
    MOST_REQUIRED_CHECKS = 100
};

static const Choice POLICIES[] = {
    { "manual", MERGE_MANUAL }, { "label", MERGE_ON_LABEL }, { "always", MERGE_ALWAYS }, { 0 }
};
static const Choice METHODS[] = {
    { "merge", METHOD_MERGE }, { "squash", METHOD_SQUASH }, { "rebase", METHOD_REBASE }, { 0 }
};

static void read_duration_or_never(Reader *reader, const Field *field, const Node *node,
                                   void *target)
{
    g_autofree char *word = g_strstrip(g_strdup(node->text));
    if (g_ascii_strcasecmp(word, "never") == 0)
        *(int64_t *)target = 0;
    else
        read_duration(reader, field, node, target);
}

#define AT(member) offsetof(RepoConfig, merge.member)

static const Field QUEUE_FIELDS[] = {
    { "batch", read_number, AT(queue.batch), "8", .least = "1", .most = "32" },
    { "depth", read_number, AT(queue.depth), "2", .least = "1", .most = "8" },
    { 0 },
};

/* Its presence turns the queue on. `false` takes back one that `defaults` gave. */
static void read_queue(Reader *reader, const Field *field, const Node *node, void *target)
{
    bool is_on = true;
    bool is_flag = parse_flag(node->text, &is_on);
    if (is_on)
        read_fields(reader, field->name, QUEUE_FIELDS,
                    is_flag ? POOL_COPY(reader->scratch, (&(Node){ NODE_EMPTY, node->at, "" }))
                            : node,
                    target);
}

static void read_require(Reader *reader, const Field *field, const Node *node, void *target)
{
    read_names(reader, field, node, target);
    if (list_size(*(List **)target) > MOST_REQUIRED_CHECKS)
        problem_at(reader->problems, node->at, "`%s` has more than %d names; list fewer",
                   field->name, MOST_REQUIRED_CHECKS);
}

static const Field FIELDS[] = {
    { "policy", read_choice, AT(policy), "manual", .detail = POLICIES },
    { "method", read_choice, AT(method), "merge", .detail = METHODS },
    { "approvals", read_number, AT(approvals), "1", .least = "0", .most = "100" },
    { "stale_after", read_duration_or_never, AT(stale_after_ms), "7d", .least = "0s",
      .most = "3650d" },
    { "current_target", read_flag, AT(current_target), "false" },
    { "queue", read_queue },
    { "require", read_require, AT(require), "", .detail = &CONTEXT_NAME },
    { "github_queue", read_flag, AT(github_queue), "false" },
    { 0 },
};

static void check_policy(Reader *reader, const Node *node, const RepoConfig *repo)
{
    const char *key = config_has_queue(repo)           ? "queue"
                      : repo->merge.current_target     ? "current_target"
                      : list_size(repo->merge.require) ? "require"
                                                       : NULL;
    bool is_manual = repo->merge.policy == MERGE_MANUAL;
    if (repo->merge.github_queue && (key || !is_manual))
        problem_at(reader->problems, reader_position(reader, &repo->merge.github_queue),
                   "with `github_queue`, GitHub merges and the bot does not; remove `%s`, or set "
                   "this to false",
                   key ?: "policy");
    else if (key && is_manual)
        problem_at(reader->problems, yaml_entry(node, key)->value->at,
                   "`%s` governs only the bot's own merges, and `policy` is manual; set `policy` "
                   "to label or always, or remove this",
                   key);
}

void read_merge(Reader *reader, const Field *field, const Node *node, void *target)
{
    RepoConfig *repo = target;
    guint problems_before = problems_count(reader->problems);
    read_fields(reader, field->name, FIELDS, node, repo);
    if (!reader->is_partial && problems_count(reader->problems) == problems_before)
        check_policy(reader, node, repo);
    if (repo->merge.current_target && !config_has_queue(repo))
        repo->merge.queue.batch = repo->merge.queue.depth = 1;
}

static void check_queue_jobs(Reader *reader, const RepoConfig *repo)
{
    bool has_any = false;
    const JobConfig *previous = NULL;
    LIST_EACH (const JobConfig, job, repo->jobs) {
        has_any |= (job->runs_for & RUN_FOR_QUEUE) != 0;
        if (job->runs_for == RUN_FOR_QUEUE && !config_runs_queue_jobs(repo) &&
            !config_same_family(previous, job))
            problem_at(reader->problems,
                       reader_position(reader, job->is_from_file ? &job->name : &repo->name),
                       "job `%s` runs only for a merge queue, and there is none; add `merge.queue` "
                       "or `merge.github_queue`, or change its `runs_for`",
                       job->family);
        previous = job;
    }
    if (!has_any && config_runs_queue_jobs(repo) && !repo->merge.current_target &&
        !config_lacks_jobs_file(repo))
        problem_at(reader->problems, reader_position(reader, &repo->merge.policy),
                   "no job runs for the merge queue, so it would test nothing; add `queue` to the "
                   "`runs_for` of a Jenkins job");
}

void merge_check(Reader *reader, const Config *config, const RepoConfig *repo)
{
    if (!problems_count(reader->problems) && !config->is_made_up)
        check_queue_jobs(reader, repo);
    if (repo->merge.github_queue && config->github.flavor != FLAVOR_GITHUB)
        problem_at(reader->problems, reader_position(reader, &repo->merge.github_queue),
                   "%s has no merge queue of its own; use `merge.queue` instead",
                   forge_of(&config->github)->name);
    LIST_EACH (const char, name, repo->merge.require)
        if (g_ascii_strcasecmp(name, repo->contexts[CONTEXT_QUEUE]) == 0 && config_has_queue(repo))
            problem_at(reader->problems, reader_position(reader, name),
                       "`%s` is the queue's own status, so nothing could enter the queue; remove "
                       "it from `require`",
                       name);
}
