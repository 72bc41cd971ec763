/* Which jobs a pull request gets from a jobs file and from labels, and who may inspect it. */
#include "tests/rules/rules.h"
#include "tests/rules/scene_world.h"

#define WITH_FILE "jobs: [gcc], jobs_file: {path: jobs.yaml, allow: ['ci/**']}"
#define ALLOWING(patterns) "jobs: [gcc], jobs_file: {path: jobs.yaml, allow: " patterns "}"
#define ONE "jobs: [{name: one, job: ci/one}]"
#define TWO "jobs: [{name: one, job: ci/one}, {name: two, job: ci/two}]"
#define SECRET "jobs:\n  - {name: one, job: ci/one}\n  - {name: deploy, job: deploy}"
#define GPU "jobs: [gcc, {name: cuda, if_labels: [gpu, all]}]"
#define QUEUED_GPU                                                                                 \
    "jobs: [gcc, {name: cuda, if_labels: [gpu], runs_for: [queue]}], merge: {policy: always, "     \
    "queue: {}}"
#define ONLY_ADMIN "inspection: {inspectors: {users: [Admin]}}"

/* The jobs that have a build which runs now, in order, with spaces between them. */
static void running(const char *names)
{
    List *found = pool_list(scene.pool);
    LIST_EACH (const Job, job, scene.stored.run ? scene.stored.run->jobs : NULL)
        if (job_build(job) && job_build(job)->state == BUILD_RUNNING)
            list_add(found, job->name);
    const char *shown = list_join(scene.pool, found, " ");
    scene_expect(text_equal(shown, names), "\"%s\" should run, and \"%s\" do", names, shown);
}

/* A target with no good file is read again only now and then. */
static void begins_with(const char *text)
{
    target_gets_file(text);
    wait_s(600);
}

static void whose_copy(void)
{
    RULE("the target's jobs are added to the admin's", MAINTAINER, WITH_FILE, begins_with(ONE),
         running("gcc one"), all_pass(), test_is(STATE_SUCCESS, "2 jobs"));
    RULE("a pull request's copy adds no job", MAINTAINER, WITH_FILE, begins_with(ONE),
         push_file(TWO), running("gcc one"));
    RULE("and takes none away", MAINTAINER, WITH_FILE, begins_with(TWO), push_file(ONE),
         running("gcc one two"));
    RULE("nor can it ask for a job of its own", MAINTAINER, WITH_FILE, begins_with(ONE),
         push_file(TWO), comment(MAINTAINER, "/test two"), said("was not accepted"),
         running("gcc one"));
    RULE("a job outside `allow` fails it, with the line", MAINTAINER, WITH_FILE, begins_with(ONE),
         push_file(SECRET), test_is(STATE_FAILURE, "jobs.yaml:3:"), said("is not allowed"),
         running(""));
    RULE("a stranger's copy is not read before the inspection", OUTSIDER, WITH_FILE,
         begins_with(ONE), push_file(SECRET), gate_is_shut(), did_not_say("is not allowed"));
    RULE("a mended copy is tested", MAINTAINER, WITH_FILE, begins_with(ONE), push_file("jobs: ["),
         test_is(STATE_FAILURE, "jobs.yaml:"), push_file(TWO), running("gcc one"));
    RULE("and so is one that the admin then allows", MAINTAINER, WITH_FILE, begins_with(ONE),
         push_file(SECRET), configure(ALLOWING("'**'")), running("gcc one"));
    RULE("the file's path rules spare no job of the admin's", MAINTAINER, WITH_FILE,
         begins_with("ignore_paths: [/src/]\n" ONE), running("gcc"));
}

static void when_the_target_changes(void)
{
    RULE("a new version starts no build", MAINTAINER, WITH_FILE, begins_with(ONE), all_pass(),
         begins_with(TWO), comment(MAINTAINER, "hello"), builds_are(2), test_is(STATE_SUCCESS, ""));
    RULE("until a retest", MAINTAINER, WITH_FILE, begins_with(ONE), all_pass(), begins_with(TWO),
         comment(MAINTAINER, "/retest"), running("gcc one two"));
    RULE("a broken one leaves the last good one in use", MAINTAINER, WITH_FILE, begins_with(ONE),
         begins_with(SECRET), push(), running("gcc one"),
         test_is(STATE_PENDING, "last good jobs file"), all_pass(),
         test_is(STATE_SUCCESS, "last good jobs file"));
    RULE("with none, it is an error", MAINTAINER, WITH_FILE, begins_with(SECRET),
         test_is(STATE_ERROR, "no good jobs file"), builds_are(0));
    RULE("that ends when the target is mended", MAINTAINER, WITH_FILE, begins_with(SECRET),
         begins_with(ONE), running("gcc one"));
    RULE("which a change to the file alone can do", MAINTAINER, WITH_FILE, begins_with(SECRET),
         push_file(ONE), running("gcc"), all_pass(), test_is(STATE_SUCCESS, "mends"));
    RULE("a missing file is asked for once", MAINTAINER, WITH_FILE, said("no such file"),
         wait_s(3600), fetches_are(1), comments_are(1));
}

static void is_missing_in_jenkins(const char *name)
{
    Build *build = job_build(run_job(scene.stored.run, name));
    *build = (Build){ .name = build->name,
                      .state = BUILD_DONE,
                      .verdict = VERDICT_ERROR,
                      .cause = CAUSE_NO_ACCESS,
                      .detail = "HTTP 404",
                      .explained = true };
    scene_react_to_build();
}

static void when_the_file_is_wrong(void)
{
#define CHAIN "jobs: [{name: one, job: ci/one}, {name: two, job: ci/two, needs: [one]}]"
    RULE("a job that cannot start is an error", MAINTAINER, WITH_FILE, begins_with(TWO),
         is_missing_in_jenkins("two"), all_pass(), test_is(STATE_ERROR, "two"));
    RULE("but not for a change to the file alone", MAINTAINER, WITH_FILE, begins_with(TWO),
         push_file(ONE), is_missing_in_jenkins("two"), test_is(STATE_PENDING, ""), all_pass(),
         test_is(STATE_SUCCESS, "2 required jobs"), said("do not count"));
    RULE("nor is a job that it blocks", MAINTAINER, WITH_FILE, begins_with(CHAIN), push_file(ONE),
         is_missing_in_jenkins("one"), all_pass(), test_is(STATE_SUCCESS, ""));
    RULE("the admin's jobs still count", MAINTAINER, WITH_FILE, begins_with(ONE), push_file(TWO),
         is_missing_in_jenkins("gcc"), all_pass(), test_is(STATE_ERROR, "gcc"));
    RULE("and so do failures", MAINTAINER, WITH_FILE, begins_with(TWO), push_file(ONE),
         ends("two", VERDICT_FAILED), all_pass(), test_is(STATE_FAILURE, "two"));
    RULE("and other errors", MAINTAINER, WITH_FILE, begins_with(TWO), push_file(ONE),
         ends("two", VERDICT_ERROR), all_pass(), test_is(STATE_ERROR, "two"));
}

static void when_the_admin_changes(void)
{
    RULE("a mending that is no longer allowed fails", MAINTAINER, ALLOWING("'**'"),
         begins_with("["), push_file(SECRET), all_pass(), configure(WITH_FILE),
         test_is(STATE_FAILURE, "jobs.yaml:3"));
    RULE("a bad copy stops counting once there is no `jobs_file`", MAINTAINER, WITH_FILE,
         begins_with(ONE), push_file("["), configure(""), running("gcc clang"));
    RULE("an optional job is stopped though the run has passed", MAINTAINER, WITH_FILE,
         begins_with("jobs: [{name: ci/one, required: false}]"), ends("gcc", VERDICT_PASSED),
         configure(ALLOWING("[]")), stopped_are(1));
    RULE("a job that is no longer allowed is stopped", MAINTAINER, WITH_FILE, begins_with(ONE),
         begins_with(TWO), push(), configure(ALLOWING("ci/one")), running("gcc one"), all_pass(),
         test_is(STATE_ERROR, "two"));
    RULE("and all are, with no good version left", MAINTAINER, WITH_FILE, begins_with(ONE),
         configure(ALLOWING("[]")), stopped_are(2), test_is(STATE_ERROR, "no good jobs file"));
    RULE("a pass outlasts a slip of the admin's", MAINTAINER, WITH_FILE, begins_with(ONE),
         all_pass(), configure(ALLOWING("[]")), test_is(STATE_ERROR, ""), configure(WITH_FILE),
         test_is(STATE_SUCCESS, ""), builds_are(2));
    RULE("jobs that move into the file are not built again", MAINTAINER,
         "jobs: [gcc, {name: one, job: ci/one}]", target_gets_file(ONE), configure(WITH_FILE),
         running("gcc one"), builds_are(2), all_pass(), test_is(STATE_SUCCESS, "2 jobs"));
    RULE("nor are those that move out", MAINTAINER, WITH_FILE, begins_with(ONE),
         configure("jobs: [gcc, {name: one, job: ci/one}]"), running("gcc one"), builds_are(2));
}

static void by_label(void)
{
    RULE("without its label a job is not needed", MAINTAINER, GPU, running("gcc"), all_pass(),
         test_is(STATE_SUCCESS, ""));
    RULE("the label starts just that job, and ends the pass", MAINTAINER, GPU, all_pass(),
         add_other_label("GPU"), running("cuda"), test_is(STATE_PENDING, ""), all_pass(),
         test_is(STATE_SUCCESS, "2 jobs"), builds_are(2));
    RULE("any one of the labels will do", MAINTAINER, GPU, add_other_label("all"),
         add_other_label("gpu"), set_other_label("all", MAINTAINER, false), running("gcc cuda"),
         builds_are(2));
    RULE("it outlasts a push", MAINTAINER, GPU, add_other_label("gpu"), push(),
         running("gcc cuda"));
    RULE("a triager's does not count", MAINTAINER, GPU, set_other_label("gpu", TRIAGER, true),
         running("gcc"), said("selects no job"), push(), running("gcc"),
         did_not_say("selects no job"));
    RULE("it opens no gate", OUTSIDER, GPU, add_other_label("gpu"), gate_is_shut(),
         label(LABEL_INSPECTED, MAINTAINER), running("gcc cuda"));
    RULE("taking it off stops the build", MAINTAINER, GPU, add_other_label("gpu"),
         set_other_label("gpu", MAINTAINER, false), stopped_are(1), all_pass(),
         test_is(STATE_SUCCESS, ""));
    RULE("but after a failure gives no pass", MAINTAINER, GPU, add_other_label("gpu"),
         ends("cuda", VERDICT_FAILED), all_pass(), set_other_label("gpu", MAINTAINER, false),
         test_is(STATE_ERROR, "lost its label"), comment(MAINTAINER, "/retest"), running(""),
         test_is(STATE_SUCCESS, ""));
    RULE("nor after an error", MAINTAINER, GPU, add_other_label("gpu"), ends("cuda", VERDICT_ERROR),
         all_pass(), set_other_label("gpu", MAINTAINER, false), test_is(STATE_ERROR, ""));
    RULE("nor before the other jobs have ended", MAINTAINER, GPU, add_other_label("gpu"),
         ends("cuda", VERDICT_FAILED), set_other_label("gpu", MAINTAINER, false), all_pass(),
         test_is(STATE_ERROR, "lost its label"));
    RULE("a pass comes back with the label", MAINTAINER, GPU, add_other_label("gpu"), all_pass(),
         set_other_label("gpu", MAINTAINER, false), add_other_label("gpu"), builds_are(2),
         test_is(STATE_SUCCESS, "2 jobs"));
    RULE("no pass stands while it is unknown who set it", MAINTAINER, GPU, all_pass(),
         breaks(ASK_IS_MAINTAINER), set_other_label("gpu", REVIEWER, true),
         test_is(STATE_PENDING, ""), builds_are(1), mends(), running("cuda"));
    RULE("a triager cannot take the job from a run", MAINTAINER, GPU, add_other_label("gpu"),
         set_other_label("gpu", TRIAGER, false), running("gcc cuda"),
         set_other_label("gpu", TRIAGER, true), running("gcc cuda"));
    RULE("but the next run goes without it", MAINTAINER, GPU, add_other_label("gpu"),
         set_other_label("gpu", TRIAGER, false), push(), running("gcc"));
    RULE("it comes off a retest without another", MAINTAINER, GPU, add_other_label("gpu"),
         ends("cuda", VERDICT_FAILED), all_pass(), comment(MAINTAINER, "/retest"),
         set_other_label("gpu", MAINTAINER, false), test_is(STATE_SUCCESS, ""));
    RULE("one that only the events show yet holds the merge", MAINTAINER,
         GPU ", merge: {policy: always}", all_pass(), unseen(), add_other_label("gpu"),
         scene.shown.labels = pool_list(scene.pool), approve(REVIEWER), seen(), wait_s(30),
         merge_calls_are(0));
    RULE("a doubt about one costs no place in the queue", MAINTAINER, QUEUED_GPU, all_pass(),
         approve(REVIEWER), breaks(ASK_IS_MAINTAINER), set_other_label("gpu", TRIAGER, true),
         is_in_line(true));
    RULE("a turn to land is for the labels that it was given with", MAINTAINER, QUEUED_GPU,
         all_pass(), approve(REVIEWER), unseen(), queue_says(ENTRY_LANDING, ""),
         add_other_label("gpu"), seen(), wait_s(30), merge_calls_are(0));
    RULE("`/test` needs no label", MAINTAINER, GPU, comment(MAINTAINER, "/test cuda"),
         running("gcc cuda"));
}

static void on_a_draft(void)
{
#define STAGED "jobs: [gcc, clang, {name: cuda, needs: [gcc]}]"
    RULE("`/test` starts just that job", MAINTAINER, STAGED, set_draft(true), push(), running(""),
         comment(MAINTAINER, "/test clang"), running("clang"), all_pass(),
         test_is(STATE_PENDING, "raft"));
    RULE("a second one is accepted too", MAINTAINER, STAGED, set_draft(true), push(),
         comment(MAINTAINER, "/test clang"), comment(MAINTAINER, "/test gcc"), reactions_are(2),
         running("gcc clang"), comment(MAINTAINER, "/test gcc"), said("still under way"));
    RULE("and what it needs", MAINTAINER, STAGED, set_draft(true), push(),
         comment(MAINTAINER, "/test cuda"), running("gcc"), all_pass(), running("cuda"));
    RULE("the others follow when it is ready", MAINTAINER, STAGED, set_draft(true), push(),
         comment(MAINTAINER, "/test clang"), all_pass(), set_draft(false), running("gcc"));
    RULE("a push starts none", MAINTAINER, STAGED, set_draft(true), push(),
         comment(MAINTAINER, "/test clang"), push(), running(""));
    RULE("the gate still applies", OUTSIDER, STAGED, set_draft(true),
         comment(MAINTAINER, "/test clang"), builds_are(0));
}

static void by_inspectors(void)
{
    RULE("an inspector opens the gate", OUTSIDER, ONLY_ADMIN, said("`Admin`"),
         label(LABEL_INSPECTED, ADMIN), builds_are(2));
    RULE("another maintainer's label does not", OUTSIDER, ONLY_ADMIN,
         label(LABEL_INSPECTED, MAINTAINER), gate_is_shut(), said("only some maintainers"),
         label_is(LABEL_INSPECTED, false));
    RULE("nor does their command", OUTSIDER, ONLY_ADMIN, comment(MAINTAINER, "/ok-to-test " HEAD_1),
         gate_is_shut(), comment(ADMIN, "/ok-to-test " HEAD_1), builds_are(2));
    RULE("an inspector must be a maintainer", OUTSIDER, "inspection: {inspectors: {teams: [core]}}",
         comment(MEMBER, "/ok-to-test " HEAD_1), gate_is_shut());
    RULE("a team that cannot be read refuses nobody", OUTSIDER,
         "inspection: {inspectors: {teams: [core]}}", breaks(ASK_IS_MEMBER),
         label(LABEL_INSPECTED, MAINTAINER), gate_is_shut(), label_is(LABEL_INSPECTED, true),
         mends(), label_is(LABEL_INSPECTED, false), gate_is_shut());
    RULE("other maintainers keep their other commands", OUTSIDER, ONLY_ADMIN,
         label(LABEL_INSPECTED, ADMIN), comment(MAINTAINER, "/cancel"), stopped_are(2));
    RULE("and their own pull requests are tested", MAINTAINER, ONLY_ADMIN, builds_are(2));
}

void rules_of_choosing(void)
{
    whose_copy();
    when_the_target_changes();
    when_the_file_is_wrong();
    when_the_admin_changes();
    by_label();
    on_a_draft();
    by_inspectors();
}
