/* Plays the worker, the store, git and Jenkins for the scene's branch. */
#include "tests/rules/scene_branch.h"

#include "bot/backends/backend.h"
#include "bot/policy/branch/decide.h"
#include "bot/report/report.h"
#include "tests/rules/scene_world.h"

static struct {
    Snapshot stored;
    Subject subject;
    Branch branch;
    List *tips; /* Sha */
    bool git_lags;
    bool tip_is_unreadable;
    List *failures; /* OtherFailure */
    List *runs;     /* Of the tip's tree. */
    int next_count;
    bool next_is_unexplained;
    List *builds;
    int stops;
} world;

static int number_of(const Sha *tip)
{
    int number = 1;
    while (!sha_equal(list_at(world.tips, number - 1), tip))
        number++;
    return number;
}

static Decision *decide(void)
{
    world.stored.facts = pool_list(scene.pool);
    for (;;) {
        Decision *decision =
            branch_decide(scene.pool, &world.stored, scene.config, scene_repo(), scene.now_ms);
        if (!list_size(decision->questions))
            return decision;
        LIST_EACH (const Question, question, decision->questions) {
            Fact fact = { *question, .sha = scene.tip };
            fact.list = question->ask == ASK_OTHER_FAILURES ? world.failures : world.runs;
            if (question->ask == ASK_BRANCH_TIP && world.tip_is_unreadable)
                fact.error = "HTTP 404";
            list_add(world.stored.facts, POOL_COPY(scene.pool, &fact));
        }
    }
}

static void execute_builds(const Run *run)
{
    LIST_EACH (const Job, job, run ? run->jobs : NULL) {
        Build *build = job_build(job);
        if (build && build->state == BUILD_WANTED) {
            build->state = BUILD_RUNNING;
            list_add(world.builds,
                     pool_printf(scene.pool, "%s@%d", job->name, number_of(&run->head)));
        } else if (build && build->state == BUILD_RUNNING && build->wish == WISH_STOP) {
            build->state = BUILD_DONE;
            world.stops++;
        }
    }
}

/* Returns whether another refresh is due at once. */
static bool refresh(void)
{
    Decision *decision = decide();
    Report report = { scene.pool,    scene.config, decision->repo ?: scene_repo(),
                      &world.stored, decision,     backend_link };
    report_reasons(&report, decision);
    world.branch = decision->branch;
    world.stored.run = decision->run;
    world.stored.branch_results = decision->branch_results;
    world.stored.git = decision->git;
    execute_builds(decision->ended);
    execute_builds(decision->run);
    if (!decision->git_is_new)
        return decision->due_at_ms == scene.now_ms;
    const Sha *tip = list_at(world.tips, world.tips->len - 1 - world.git_lags);
    *decision->git = (GitTask){
        .outcome = FETCH_MERGED, .finished_ms = scene.now_ms, .target = *tip, .tree = *tip
    };
    return true;
}

void branch_is_woken(void)
{
    for (int refreshes = 0; refresh(); refreshes++)
        g_assert_cmpint(refreshes, <, 10);
    scene.stored.branch_results = pool_list(scene.pool);
    LIST_EACH (const BranchResult, record, world.stored.branch_results)
        if (record->breakage != BREAKAGE_NONE)
            list_add(scene.stored.branch_results, record);
    scene_react();
}

void branch_begins(void)
{
    Pool *pool = scene.pool;
    scene.repo.default_branch = scene.pull.base;
    world = (typeof(world)){
        .stored = { .repo = &scene.repo, .subject = &world.subject, .branch = &world.branch },
        .subject = { scene.repo.id, -1, SUBJECT_BRANCH, scene.pull.base },
        .branch = { scene.repo.id, -1, scene.pull.base },
        .tips = pool_list(pool),
        .failures = pool_list(pool),
        .runs = pool_list(pool),
        .builds = pool_list(pool),
    };
    list_add(world.tips, POOL_COPY(pool, &scene.tip));
    branch_is_woken();
}

static void add_tip(void)
{
    scene.tip = scene_sha(900 + (int)world.tips->len);
    list_add(world.tips, POOL_COPY(scene.pool, &scene.tip));
    world.runs = pool_list(scene.pool);
    world.git_lags = world.tip_is_unreadable = false;
}

void tip_moves(void)
{
    add_tip();
    branch_is_woken();
}

void git_lags(void)
{
    add_tip();
    world.git_lags = true;
    branch_is_woken();
}

void tip_cannot_be_read(void)
{
    world.tip_is_unreadable = true;
    branch_is_woken();
}

void pull_is_merged(void)
{
    add_tip();
    list_add(world.runs, scene.stored.run);
    branch_is_woken();
}

static List *tests_named(const char *names)
{
    List *tests = pool_list(scene.pool);
    char **split = pool_own(scene.pool, g_strsplit(names, " ", -1), (GDestroyNotify)g_strfreev);
    for (; *split; split++)
        pairs_set(scene.pool, tests, *split, "");
    return tests;
}

void another_pull_fails(const char *job, const char *tests)
{
    int number = 100 + (int)world.failures->len;
    OtherFailure failure = { number,    job,         tests_named(tests), true, scene_sha(number),
                             scene.tip, scene.now_ms };
    list_add(world.failures, POOL_COPY(scene.pool, &failure));
    branch_is_woken();
}

void that_one_was_optional(void)
{
    ((OtherFailure *)list_last(world.failures))->required = false;
}

void that_one_had_the_same_head(void)
{
    ((OtherFailure *)list_last(world.failures))->head = scene_sha(100 + (int)world.failures->len);
}

void next_failure_counts(int tests)
{
    world.next_count = tests;
}

void next_failure_is_unexplained(void)
{
    world.next_is_unexplained = true;
}

static void end(const Run *run, const char *name, Verdict verdict, const char *tests)
{
    const Job *job = run ? run_job(run, name) : NULL;
    Build *build = job ? job_build(job) : NULL;
    scene_expect(build && build->state == BUILD_RUNNING, "%s is not running", name);
    if (!build)
        return;
    build->state = BUILD_DONE;
    build->verdict = verdict;
    build->cause = verdict == VERDICT_ERROR ? CAUSE_NO_ACCESS : CAUSE_NONE;
    build->ended_ms = scene.now_ms;
    build->failed_tests = tests_named(tests);
    build->failed_test_count = world.next_count ?: (int)build->failed_tests->len;
    build->has_diagnostics = world.next_is_unexplained;
    world.next_count = 0;
    world.next_is_unexplained = false;
    branch_is_woken();
}

void pull_fails(const char *job, const char *tests)
{
    end(scene.stored.run, job, VERDICT_FAILED, tests);
}

void tip_fails(const char *job, const char *tests)
{
    end(world.stored.run, job, VERDICT_FAILED, tests);
}

void tip_ends(const char *job, Verdict verdict)
{
    end(world.stored.run, job, verdict, "");
}

void tip_builds_are(const char *builds)
{
    const char *started = list_join(scene.pool, world.builds, " ");
    scene_expect(text_equal(started, builds), "the branch's builds are \"%s\", not \"%s\"", started,
                 builds);
}

void tip_builds_stopped_are(int count)
{
    scene_expect(world.stops == count, "%d builds were stopped, not %d", world.stops, count);
}

void tip_is_watched(bool is)
{
    scene_expect(sha_is_set(&world.branch.watched_tip) == is, "its tip is %swatched",
                 is ? "not " : "");
}

void branch_says(const char *containing)
{
    scene_expect(strstr(world.branch.reason, containing), "the branch says \"%s\", not \"%s\"",
                 world.branch.reason, containing);
}
