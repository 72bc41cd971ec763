/* Reading each job by itself. */
#include "config/jobs.h"

#include <string.h>

#include "config/family.h"
#include "config/names.h"
#include "config/values.h"
#include "config/variables.h"

static const NameRule JOB_NAME = { "[^[:cntrl:]]{1,255}", "use at most 255 printable characters" };
static const NameRule SERVER_NAME = { ".+", "name a server under `jenkins`" };
static const NameRule PARAMETER_NAME = { "[A-Za-z0-9_][A-Za-z0-9_.-]{0,254}",
                                         "use letters, digits, _, . and -" };
const NameRule JOB_FULL_NAME = {
    "(?=.{1,255}$)(?!(.*/)?\\.\\.?(/|$))([^/:[:cntrl:]]+)(/[^/:[:cntrl:]]+)*",
    "write the job's full name in Jenkins, such as folder/job, and not its URL",
};

static const NameRule INPUT_NAME = { "[A-Za-z_][A-Za-z0-9_-]*",
                                     "start with a letter or _, and use letters, digits, _ and -" };

const NameRule WORKFLOW_FILE = {
    "[^/[:cntrl:]]{1,250}\\.ya?ml",
    "write the name of a file in .github/workflows, such as pr.yml, with no folder",
};

static bool check_variables(Reader *reader, const Entry *entry)
{
    const Node *value = entry->value;
    const List *known = variables_of_pull(reader->scratch);
    Filled filled = variables_fill(reader->scratch, value->text, NULL);
    if (filled.unclosed)
        return problem_at(
            reader->problems, value->at,
            "parameter `%s` has a ${ with no }; close it, and put the value in quotes", entry->key);
    LIST_EACH (const char, name, filled.used)
        if (strchr(name, '.') && !list_has_name(known, name)) /* Axes are checked cell by cell. */
            return problem_at(reader->problems, value->at,
                              "parameter `%s` uses an unknown variable; %s", entry->key,
                              reader_suggest(reader, name, known));
    return true;
}

static bool check_parameter(Reader *reader, const Entry *entry)
{
    Problems *problems = reader->problems;
    const Node *value = entry->value;
    if (!check_name(reader, &PARAMETER_NAME, "this parameter's name", entry->key, entry->at))
        return false;
    if (value->kind == NODE_LIST || value->kind == NODE_MAP)
        return problem_at(problems, value->at, "parameter `%s` must be text; put it in quotes",
                          entry->key);
    if (strlen(value->text) > MAX_PARAMETER_BYTES)
        return problem_at(problems, value->at, "parameter `%s` is larger than %d KiB; shorten it",
                          entry->key, MAX_PARAMETER_BYTES / 1024);
    return check_variables(reader, entry);
}

static void read_parameters(Reader *reader, const Field *field, const Node *node, void *target)
{
    List *parameters = *(List **)target = pool_list(reader->pool);
    const List *entries = reader_entries(reader, field->name, node);
    LIST_EACH (const Entry, entry, entries) {
        if (!check_parameter(reader, entry))
            continue;
        Pair *pair = POOL_NEW(reader->pool, Pair);
        pair->name = pool_strdup(reader->pool, entry->key);
        pair->value = pool_strdup(reader->pool, entry->value->text);
        reader_note_key(reader, &pair->name, entry);
        reader_note(reader, &pair->value, entry->value);
        list_add(parameters, pair);
    }
}

static void check_for_jenkins(Reader *reader, const Pair *parameter)
{
    /* Jenkins reads these from a trigger as orders to itself. */
    static const char *const reserved[] = { "delay", "token", "cause", "json" };
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (g_ascii_strcasecmp(parameter->name, reserved[i]) == 0)
            problem_at(reader->problems, reader_position(reader, &parameter->name),
                       "Jenkins reserves the name `%s`; rename the parameter", parameter->name);
    /* The author's branch name would choose which of its own variables Jenkins puts there. */
    if (g_regex_match_simple("\\$\\w*\\$\\{", parameter->value, 0, 0))
        problem_at(reader->problems, reader_position(reader, &parameter->value),
                   "in parameter `%s`, Jenkins would read a variable's value as part of a "
                   "$NAME; remove the $ before it",
                   parameter->name);
}

/* What depends on the server that gets them. */
static void check_parameters(Reader *reader, const JobConfig *job)
{
    LIST_EACH (const Pair, parameter, job->parameters) {
        if (kind_traits(job->kind)->on_jenkins)
            check_for_jenkins(reader, parameter);
        else
            check_name(reader, &INPUT_NAME, "as a workflow's input, this name", parameter->name,
                       reader_position(reader, &parameter->name));
    }
    if (!kind_traits(job->kind)->on_jenkins && list_size(job->parameters) > MOST_INPUTS)
        problem_at(reader->problems, reader_position(reader, &job->parameters),
                   "GitHub takes at most %d inputs, and this job has %u parameters; join some",
                   MOST_INPUTS, list_size(job->parameters));
}

static void read_runs_for(Reader *reader, const Field *field, const Node *node, void *target)
{
    const List *items = reader_items(reader, node);
    LIST_EACH (const Node, item, items) {
        int chosen = 0;
        read_choice(reader, field, item, &chosen);
        *(unsigned *)target |= (unsigned)chosen;
    }
    if (!list_size(items))
        problem_at(reader->problems, node->at,
                   "`runs_for` is empty, so the job would never run; list pull, queue or branch");
}

static void read_if_labels(Reader *reader, const Field *field, const Node *node, void *target)
{
    enum {
        MOST_LABELS = 20
    };
    read_names(reader, field, node, target);
    if (list_size(*(List **)target) > MOST_LABELS)
        problem_at(reader->problems, node->at, "`%s` has more than %d names; list fewer",
                   field->name, MOST_LABELS);
}

static const Choice RUNS_FOR[] = {
    { "pull", RUN_FOR_PULL }, { "queue", RUN_FOR_QUEUE }, { "branch", RUN_FOR_BRANCH }, { 0 }
};

#define AT(member) offsetof(JobConfig, member)
static const Field JOB_FIELDS[] = {
    { "name", read_name, AT(name), .detail = &JOB_NAME },
    { "job", read_name, AT(job), .detail = &JOB_FULL_NAME },
    { "workflow", read_name, AT(job), .detail = &WORKFLOW_FILE },
    { "dispatch", read_flag, offsetof(Family, dispatch), "false" },
    { "multibranch", read_name, AT(job), .detail = &JOB_FULL_NAME },
    { "runner", read_name, AT(runner), .detail = &RUNNER_NAME },
    { "server", read_name, AT(server), .detail = &SERVER_NAME },
    { "parameters", read_parameters, AT(parameters), "" },
    { "matrix", read_matrix, offsetof(Family, matrix) },
    { "exclude", read_exclude, offsetof(Family, exclude) },
    { "needs", read_names, AT(needs), "", .detail = &JOB_NAME },
    { "branches", read_branch_patterns, AT(branches), "" },
    { "paths", read_path_patterns, AT(paths), "" },
    { "if_labels", read_if_labels, AT(if_labels), "", .detail = &LABEL_NAME },
    { "context", read_name, AT(context), .detail = &CONTEXT_NAME },
    { "required", read_flag, AT(required), "true" },
    { "manual", read_flag, AT(manual), "false" },
    { "runs_for", read_runs_for, AT(runs_for), .detail = RUNS_FOR },
    { "retries", read_number, AT(retries), "0", .least = "0", .most = "10" },
    { "queue_timeout", read_duration, AT(queue_timeout_ms), "12h", .least = "10ms", .most = "30d" },
    { "timeout", read_duration, AT(timeout_ms), "6h", .least = "10ms", .most = "30d" },
    { 0 },
};

/* `- NAME` stands for `- name: NAME`. */
static const Node *long_form(Pool *pool, const Node *node)
{
    if (node->kind == NODE_MAP)
        return node;
    Node map = { NODE_MAP, node->at, "", pool_list(pool) };
    Entry name = { "name", node->at, node };
    list_add(map.items, POOL_COPY(pool, &name));
    return POOL_COPY(pool, &map);
}

/* A job that a push starts can be told nothing, and can be neither held back nor left out. */
static void refuse_keys_for_push(Reader *reader, const Node *node, JobKind kind)
{
    static const char *const refused[] = { "job",    "parameters", "needs",    "paths",
                                           "matrix", "exclude",    "if_labels" };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        const Entry *entry = yaml_entry(node, refused[i]);
        if (entry)
            problem_at(
                reader->problems, entry->at,
                "a `%s` job is started by a push to a branch, so it takes no `%s`; remove it%s",
                kind_traits(kind)->key, refused[i],
                kind == KIND_WORKFLOW && i > 0 ? ", or add `dispatch: true`" : "");
    }
}

static void read_kind(Reader *reader, const Node *node, Family *family)
{
    JobConfig *job = &family->job;
    const Entry *plain = yaml_entry(node, "job");
    const Entry *workflow = yaml_entry(node, "workflow");
    const Entry *multibranch = yaml_entry(node, "multibranch");
    const Entry *named = workflow ?: multibranch ?: plain;
    if (named) /* The three keys fill one member, whose noted place is that of the last. */
        reader_note(reader, &job->job, named->value);
    if (family->dispatch && !workflow)
        problem_at(reader->problems, reader_position(reader, &family->dispatch),
                   "`dispatch` starts a GitHub Actions workflow; add `workflow`, or remove it");
    if (!workflow && !multibranch)
        return;
    job->kind = !workflow ? KIND_MULTIBRANCH : family->dispatch ? KIND_DISPATCH : KIND_WORKFLOW;
    if (workflow && multibranch)
        problem_at(reader->problems, multibranch->at,
                   "this job has both `workflow` and `multibranch`; make it two jobs");
    if (kind_traits(job->kind)->starts_by_push)
        refuse_keys_for_push(reader, node, job->kind);
    else if (plain)
        problem_at(reader->problems, plain->at,
                   "this job has both `workflow` and `job`; make it two jobs");
    const Entry *server = yaml_entry(node, "server");
    if (workflow && server)
        problem_at(reader->problems, server->at,
                   "a `workflow` job runs on GitHub Actions, so it takes no `server`; remove it");
    if (!yaml_entry(node, "name"))
        job->name = job->job;
}

/* Only a pull request has a branch that the bot pushes, or a thread for /test. */
static void settle_runs_for(Reader *reader, JobConfig *job)
{
    bool needs_a_pull = job->manual || kind_traits(job->kind)->starts_by_push;
    if (needs_a_pull && job->runs_for & ~RUN_FOR_PULL)
        problem_at(reader->problems, reader_position(reader, &job->runs_for),
                   "a %s job runs only for pull requests; remove `runs_for`%s",
                   job->manual ? "manual" : "`workflow` or `multibranch`",
                   !job->manual && job->kind == KIND_WORKFLOW ? ", or add `dispatch: true`" : "");
    /* A branch has no labels, so a job that waits for one runs there only if it is told to. */
    unsigned on_branch = list_size(job->if_labels) ? 0 : RUN_FOR_BRANCH;
    if (!job->runs_for)
        job->runs_for = needs_a_pull ? RUN_FOR_PULL : RUN_FOR_PULL | RUN_FOR_QUEUE | on_branch;
}

static Family *read_job(Reader *reader, const Node *node)
{
    guint problems_before = problems_count(reader->problems);
    Family *family = POOL_NEW(reader->scratch, Family);
    JobConfig *job = &family->job;
    read_fields(reader, "jobs", JOB_FIELDS, node, family);
    if (family->exclude && !family->matrix)
        problem_at(reader->problems, reader_position(reader, &family->exclude),
                   "`exclude` takes cells out of a `matrix`, and this job has none; remove it");
    read_kind(reader, node, family);
    check_parameters(reader, job);
    if (job->kind == KIND_JENKINS && !yaml_entry(node, "name") && !reader->is_partial)
        problem_at(reader->problems, node->at, "`name` is missing; add it, as in `name: cuda`");
    job->family = job->name;
    job->runner = job->runner ?: "";
    if (job->kind == KIND_JENKINS && job->name && !yaml_entry(node, "job") &&
        check_name(reader, &JOB_FULL_NAME, "with no `job`, this name", job->name,
                   reader_position(reader, &job->name)))
        job->job = job->name;
    if (!yaml_entry(node, "context"))
        job->context = job->name;
    if (job->manual && job->required && yaml_entry(node, "required"))
        problem_at(reader->problems, reader_position(reader, &job->required),
                   "a manual job is never required; remove `required` or `manual`");
    if (job->manual && list_size(job->if_labels))
        problem_at(reader->problems, reader_position(reader, &job->if_labels),
                   "a manual job runs only for `/test`; remove `if_labels` or `manual`");
    job->required &= !job->manual;
    settle_runs_for(reader, job);
    /* What a faulty job would send is unknown, so it is not compared with the others. */
    if (problems_count(reader->problems) != problems_before)
        job->job = NULL;
    return family;
}

void read_jobs(Reader *reader, const Field *field, const Node *node, void *target)
{
    List *jobs = *(List **)target = pool_list(reader->scratch);
    const List *items = reader_items(reader, node);
    if (!list_size(items))
        problem_at(reader->problems, node->at, "`%s` is empty, so nothing could pass; list a job",
                   field->name);
    LIST_EACH (const Node, item, items)
        list_add(jobs, read_job(reader, long_form(reader->scratch, item)));
}
