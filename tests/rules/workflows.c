/* Workflows with `dispatch: true`. What becomes of their builds is in builds.c. */
#include "base/text.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/build_branch.h"
#include "tests/rules/rules.h"
#include "tests/rules/scene_world.h"

#define CI "{name: ci, workflow: pr.yml, dispatch: true"
#define INSPECT_CHANGE(path) push_changing(path), wait_s(20), label(LABEL_INSPECTED, MAINTAINER)
#define WORKFLOW_FILE ".github/workflows/pr.yml"

static void gate(void)
{
    RULE("the label does not dispatch a changed workflow", OUTSIDER, "jobs: [" CI "}]",
         INSPECT_CHANGE(WORKFLOW_FILE), gate_is_shut(), said("changes pipeline files"),
         comment(MAINTAINER, "/ok-to-test " HEAD_2), builds_are(1));
    RULE("it does for any other change", OUTSIDER, "jobs: [" CI "}]", INSPECT_CHANGE("src/a.c"),
         builds_are(1));
    RULE("a workflow for another target does not count", OUTSIDER,
         "jobs: [gcc, " CI ", branches: [other]}]", INSPECT_CHANGE(WORKFLOW_FILE), builds_are(1));
    RULE("unless it may be needed", OUTSIDER,
         "jobs: [{name: gcc, needs: [ci]}, " CI ", branches: [other]}]",
         INSPECT_CHANGE(WORKFLOW_FILE), gate_is_shut());
}

/* Each of `due` is a commit's letter, or - for a deletion. */
static void batch_is(const char *due, const char *expected)
{
    g_autoptr(Pool) pool = pool_new();
    List *branches = pool_list(pool), *names = pool_list(pool);
    for (const char *at = due; *at; at++) {
        BuildBranch branch = { .name = pool_printf(pool, "%c", *at), .is_wanted = *at != '-' };
        sha_parse(pool_take(pool, g_strnfill(40, *at == '-' ? 'a' : *at)), &branch.merged);
        list_add(branches, POOL_COPY(pool, &branch));
    }
    const List *batch = build_branch_batch(pool, branches);
    LIST_EACH (const BuildBranch, branch, batch)
        list_add(names, branch->name);
    scene_expect(text_equal(list_join(pool, names, ""), expected), "the batch %s", expected);
}

static void try_leaves(const char *error, bool is_lasting, int failures, bool is_due)
{
    BuildBranch branch = { .due_at = 1, .failures = 1, .error = "earlier" };
    build_branch_note_try(&branch, error, is_lasting, 1000, 5000);
    scene_expect(branch.error == error && branch.failures == failures &&
                     (is_due ? branch.due_at > 5000 : !branch.due_at),
                 "%d failures, and %s try", failures, is_due ? "a later" : "no further");
}

static void target_is(const char *branch, bool is_covered)
{
    scene_expect(target_is_covered(&(RepoConfig){ 0 }, branch) == is_covered, "%s to be %scovered",
                 branch, is_covered ? "" : "un");
}

static void branches(void)
{
    RULE("branches of one merge share a push", MAINTAINER, "", batch_is("ab-a", "aa"));
    RULE("deletions share another", MAINTAINER, "", batch_is("-a-b", "--"));
    RULE("a push that works clears the error", MAINTAINER, "", try_leaves(NULL, false, 0, false));
    RULE("one that fails is repeated", MAINTAINER, "", try_leaves("503", false, 2, true));
    RULE("a rejected one is not", MAINTAINER, "", try_leaves("declined", true, 0, false));
    RULE("a build's branch is no target", MAINTAINER, "",
         target_is(BUILD_BRANCH_PREFIX "pr-1-x", false), target_is("autotester/topic", true));
}

/* The job has this parameter, and is offered another. `shown` is NULL if it is unsafe. */
static void input_is_shown_as(const char *name, const char *shown)
{
    g_autoptr(Pool) pool = pool_new();
    List *own = pool_list(pool), *offered = pool_list(pool), *unsafe = pool_list(pool);
    pairs_set(pool, own, name, "value");
    pairs_set(pool, offered, "PULLREQUESTNUM", "1");
    list_add(unsafe, shown ? "PULLREQUESTNUM" : name);
    Build build = { .kind = KIND_DISPATCH };
    Job job = { .parameters = own, .offered = offered, .unsafe = unsafe };
    bool is_sent = build_compose(pool, &build, &job, NULL, 1);
    scene_expect(shown ? is_sent && list_size(build.form) == 1 &&
                             text_equal(pairs_get(build.form, name), "value") &&
                             text_equal(pairs_get(build.sent, name), shown)
                       : !is_sent && build.cause == CAUSE_UNSAFE_VALUE,
                 "the input %s to be %s", name, shown ?: "refused");
}

static void full_disk_leaves(JobKind kind, const char *conclusion, Verdict verdict)
{
    Build build = { .kind = kind,
                    .verdict = VERDICT_FAILED,
                    .cause = CAUSE_RESULT,
                    .detail = conclusion,
                    .fault = FAULT_DISK_FULL };
    build_heed_fault(&build, false);
    scene_expect(build.verdict == verdict, "the verdict %d", verdict);
}

static void requests_and_results(void)
{
    RULE("only its own parameters are inputs", MAINTAINER, "", input_is_shown_as("cxx", "value"));
    RULE("one that is named like a password is not kept", MAINTAINER, "",
         input_is_shown_as("api_key", BUILD_BLANKED));
    RULE("an unsafe one is not sent", MAINTAINER, "", input_is_shown_as("branch", NULL));
    RULE("a runner's fault turns a failure into an error", MAINTAINER, "",
         full_disk_leaves(KIND_DISPATCH, "failure", VERDICT_ERROR),
         full_disk_leaves(KIND_DISPATCH, "timed_out", VERDICT_FAILED),
         full_disk_leaves(KIND_WORKFLOW, "failure", VERDICT_FAILED));
}

void rules_of_dispatched_workflows(void)
{
    gate();
    branches();
    requests_and_results();
}
