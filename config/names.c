#include "config/names.h"

const NameRule CONTEXT_NAME = { "[^[:cntrl:]]{1,255}", "use at most 255 printable characters" };
const NameRule RUNNER_NAME = { "[^[:cntrl:]]{1,255}", "use at most 255 printable characters" };
const NameRule AXIS_NAME = { "[A-Za-z_][A-Za-z0-9_-]{0,63}",
                             "use at most 64 letters, digits, _ and -, and start with a letter" };
const NameRule LABEL_NAME = { "[^[:cntrl:]]{1,50}", "use at most 50 printable characters" };

#define LABEL(label, key, standard)                                                                \
    [label] = { key, read_name, offsetof(RepoConfig, labels[label]), standard,                     \
                .detail = &LABEL_NAME }
static const Field LABEL_FIELDS[LABEL_COUNT + 1] = {
    LABEL(LABEL_INSPECTED, "inspected", "AT: PRE-TEST INSPECTED"),
    LABEL(LABEL_RETEST, "retest", "AT: RETEST"),
    LABEL(LABEL_WIP, "wip", "AT: WIP"),
    LABEL(LABEL_AUTOMERGE, "automerge", "AT: AUTOMERGE"),
    LABEL(LABEL_STALE, "stale", "AT: STALE"),
    LABEL(LABEL_PRIORITY, "priority", "AT: PRIORITY"),
};

/* A name or a switch. `false` leaves NULL. */
static void read_context(Reader *reader, const Field *field, const Node *node, void *target)
{
    bool shown = false;
    if (!parse_flag(node->text, &shown))
        read_name(reader, field, node, target);
    else if (shown)
        *(const char **)target = field->fallback;
}

#define CONTEXT(context, key, standard)                                                            \
    [context] = { key, read_context, offsetof(RepoConfig, contexts[context]), standard,            \
                  .detail = &CONTEXT_NAME }
static const Field CONTEXT_FIELDS[CONTEXT_COUNT + 1] = {
    CONTEXT(CONTEXT_PRE_TEST, "pre_test", "Pre-Test Inspection"),
    CONTEXT(CONTEXT_TEST, "test", "Pull Request AutoTester"),
    CONTEXT(CONTEXT_PRE_MERGE, "pre_merge", "Pre-Merge Inspection"),
    CONTEXT(CONTEXT_BRANCH, "branch", "Branch AutoTester"),
    CONTEXT(CONTEXT_QUEUE, "queue", "Merge Queue"),
};

void read_labels(Reader *reader, const Field *field, const Node *node, void *target)
{
    read_fields(reader, field->name, LABEL_FIELDS, node, target);
}

void read_contexts(Reader *reader, const Field *field, const Node *node, void *target)
{
    RepoConfig *repo = target;
    read_fields(reader, field->name, CONTEXT_FIELDS, node, repo);
    for (int i = 0; i < CONTEXT_COUNT; i++) {
        repo->hides_context[i] = !repo->contexts[i];
        if (repo->hides_context[i])
            repo->contexts[i] = CONTEXT_FIELDS[i].fallback;
    }
}

typedef struct {
    const char *owner; /* For messages. */
    Position at;
    bool is_standard;
} Claim;

/* GitHub ignores case in both kinds of name. */
static void claim(Reader *reader, GHashTable *taken, const char *name, Claim ours)
{
    char *key = pool_take(reader->scratch, g_utf8_casefold(name, -1));
    const Claim *theirs = g_hash_table_lookup(taken, key);
    if (theirs)
        problem_at(reader->problems, ours.is_standard ? theirs->at : ours.at,
                   "%s and %s have the same name; give each its own", theirs->owner, ours.owner);
    else
        g_hash_table_insert(taken, key, POOL_COPY(reader->scratch, &ours));
}

/* `skipped` has a bit for each field. */
static GHashTable *claim_all(Reader *reader, const char *section, const Field *fields,
                             const char *const *names, unsigned skipped)
{
    GHashTable *taken = pool_table(reader->scratch);
    for (size_t i = 0; fields[i].name; i++)
        if (names[i] && !(skipped & 1U << i))
            claim(reader, taken, names[i],
                  (Claim){ pool_printf(reader->scratch, "`%s.%s`", section, fields[i].name),
                           reader_position(reader, &names[i]),
                           g_str_equal(names[i], fields[i].fallback) });
    return taken;
}

/* A file from before there was a queue may use its standard name for another status. */
static void yield_queue_context(RepoConfig *repo)
{
    const char *name = CONTEXT_FIELDS[CONTEXT_QUEUE].fallback;
    bool is_taken = false;
    for (int context = 0; context < CONTEXT_QUEUE; context++)
        is_taken |= g_ascii_strcasecmp(repo->contexts[context] ?: "", name) == 0;
    LIST_EACH (const JobConfig, job, repo->report.job_statuses ? repo->jobs : NULL)
        is_taken |= g_ascii_strcasecmp(job->context ?: "", name) == 0;
    if (is_taken && repo->merge.current_target && !g_strcmp0(repo->contexts[CONTEXT_QUEUE], name))
        repo->hides_context[CONTEXT_QUEUE] = true;
}

/* Where a status and a check run share a required name, GitHub wants both to pass. */
static void name_check_runs(Reader *reader, GHashTable *contexts, RepoConfig *repo)
{
    const char *name = repo->report.check_name =
        pool_printf(reader->pool, "%s (report)", repo->contexts[CONTEXT_TEST] ?: "");
    if (!repo->report.checks)
        return;
    claim(reader, contexts, name,
          (Claim){ "the check run of `report.checks`", .is_standard = true });
    LIST_EACH (const char, required, repo->merge.require)
        if (g_ascii_strcasecmp(required, name) == 0)
            problem_at(reader->problems, reader_position(reader, required),
                       "`%s` is the bot's own check run, and its verdict counts already; remove it "
                       "from `require`",
                       required);
}

void names_check(Reader *reader, RepoConfig *repo)
{
    yield_queue_context(repo);
    /* A file from before there was a priority label may use its standard name for another. */
    bool is_standard =
        !g_strcmp0(repo->labels[LABEL_PRIORITY], LABEL_FIELDS[LABEL_PRIORITY].fallback);
    claim_all(reader, "labels", LABEL_FIELDS, repo->labels, is_standard ? 1U << LABEL_PRIORITY : 0);
    /* The name of a status that is never given is free. */
    unsigned unused =
        (repo->branch_runs.when == BRANCH_RUNS_NEVER ? 1U << CONTEXT_BRANCH : 0) |
        (config_has_queue(repo) && !repo->hides_context[CONTEXT_QUEUE] ? 0 : 1U << CONTEXT_QUEUE);
    GHashTable *contexts = claim_all(reader, "contexts", CONTEXT_FIELDS, repo->contexts, unused);
    GHashTable *families = pool_table(reader->scratch); /* Whose cells last used each context. */
    LIST_EACH (const JobConfig, job, repo->report.job_statuses ? repo->jobs : NULL) {
        if (g_hash_table_lookup(families, job->context) != job->family)
            claim(reader, contexts, job->context,
                  (Claim){ pool_printf(reader->scratch, "the `context` of job `%s`", job->family),
                           reader_position(reader, &job->context) });
        g_hash_table_insert(families, (char *)job->context, (char *)job->family);
    }
    name_check_runs(reader, contexts, repo);
}
