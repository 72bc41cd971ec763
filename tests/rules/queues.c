/* queue_decide and group_decide, with a model of git and the store.
 *
 * A commit is a set of changes, one bit each, and is its own tree. Pull request N is bit N. A build
 * is written "job:123", for the tip with pull requests 1, 2 and 3. */
#include "bot/backends/backend.h"
#include "bot/policy/queue/decide.h"
#include "bot/policy/run/build.h"
#include "bot/policy/subjects.h"
#include "bot/report/report.h"
#include "tests/rules/rules.h"
#include "tests/rules/scene_world.h"

enum {
    ROOT = 1,
    FOREIGN = 1 << 10, /* Someone's push to the target. */
};

static struct {
    Snapshot stored;
    Subject subject;
    Queue queue;
    MergeGroup group;
    int tip, tip_in_git;
    int clashing; /* These two conflict. */
    bool refuses_pushes;
    List *branches;
    List *groups; /* Pair */
    int group_tree;
    List *ejected;
    List *old_runs;
    int tickets, builds, stops;
    int64_t due_ms;
} world;

static Sha sha_of(int changes)
{
    Sha sha;
    sha_parse(pool_printf(scene.pool, "%040x", changes), &sha);
    return sha;
}

static int changes_of(const char *hex)
{
    return (int)g_ascii_strtoll(hex, NULL, 16);
}

static const char *name_of(const Run *run, const Job *job)
{
    const char *name = pool_printf(scene.pool, "%s:", job->name);
    for (int number = 1; number <= 9; number++)
        if (changes_of(run->checkout.tree.hex) & ~world.tip & 1 << number)
            name = pool_printf(scene.pool, "%s%d", name, number);
    return name;
}

static Candidate *candidate(int number)
{
    LIST_EACH (Candidate, member, world.stored.members)
        if (member->number == number)
            return member;
    return NULL;
}

static Fact answer(const Question *question)
{
    Fact fact = { *question, .list = pool_list(scene.pool) };
    if (question->ask == ASK_BRANCH_TIP)
        fact.sha = sha_of(world.tip);
    else if (question->ask == ASK_COMMIT_TREE)
        fact.sha = sha_of(world.group_tree);
    else if (question->ask == ASK_MERGE_GROUPS)
        fact.list = world.groups;
    else if (question->ask == ASK_MEMBER && candidate(changes_of(question->name)))
        list_add(fact.list, candidate(changes_of(question->name)));
    LIST_EACH (const Run, run, question->ask == ASK_RUNS_OF_TREE ? world.old_runs : NULL)
        if (text_equal(run->checkout.tree.hex, question->name))
            g_ptr_array_insert(fact.list, 0, (void *)run);
    return fact;
}

static void make_stack(GitTask *task)
{
    Pool *pool = scene.pool;
    List *layers = world.stored.layers = pool_list(pool), *branches = pool_list(pool);
    int top = world.tip_in_git;
    if (text_is_set(task->branch))
        list_add(layers, POOL_COPY(pool, (&(Layer){ .merged = sha_of(top), sha_of(top) })));
    LIST_EACH (const Pair, head, task->heads) {
        Layer layer = { .place = (int)layers->len,
                        changes_of(head->name),
                        sha_of(changes_of(head->value)),
                        .conflicts = pool_list(pool) };
        int merged = top | changes_of(head->value);
        if (world.clashing && (merged & world.clashing) == world.clashing)
            list_add(layer.conflicts, "solver.c");
        else
            layer.merged = layer.tree = sha_of(top = merged);
        list_add(layers, POOL_COPY(pool, &layer));
    }
    LIST_EACH (const char, merge, task->to_push)
        if (!world.refuses_pushes)
            list_add(branches, merge);
    world.branches = task->has_branches ? branches : world.branches;
    LIST_EACH (Layer, layer, layers) {
        layer->asked_ms = task->serial;
        layer->is_pushed = list_has(world.branches, layer->merged.hex);
    }
    task->error = world.refuses_pushes && list_size(task->to_push) ? "declined" : NULL;
    task->outcome = FETCH_MERGED;
    task->finished_ms = scene.now_ms;
    task->due_at = 0;
}

static void execute_builds(const Run *run)
{
    LIST_EACH (const Job, job, run ? run->jobs : NULL) {
        LIST_EACH (Build, build, job->builds) {
            if (build->state == BUILD_RUNNING && build->wish == WISH_STOP) {
                build->state = BUILD_DONE;
                world.stops++;
            } else if (build->state == BUILD_WANTED && build->wish == WISH_GO) {
                scene_expect(!g_str_has_prefix(run->source_branch, "autotester/") ||
                                 list_has(world.branches, run->head.hex),
                             "%s has no branch", name_of(run, job));
                build->state = BUILD_RUNNING;
                world.builds++;
            }
        }
    }
}

static void commit(Decision *decision)
{
    Snapshot *stored = &world.stored;
    Report report = { scene.pool, scene.config, decision->repo ?: scene_repo(),
                      stored,     decision,     backend_link };
    report_reasons(&report, decision);
    world.queue = decision->queue;
    world.group = decision->group;
    world.due_ms = decision->git_is_new ? scene.now_ms : decision->due_at_ms;
    stored->entries = decision->entries;
    stored->run = decision->run;
    stored->git = decision->git;
    stored->runs = pool_list(scene.pool);
    if (!decision->git)
        stored->layers = NULL;
    else if (decision->git_is_new)
        make_stack(decision->git);
    execute_builds(decision->run);
    execute_builds(decision->ended);
    LIST_EACH (const Run, run, decision->runs) {
        list_add(run->ending ? world.old_runs : stored->runs, run);
        execute_builds(run);
    }
    LIST_EACH (const QueueEntry, entry, decision->entries)
        if (entry_is_ejected(entry) &&
            g_ptr_array_remove(stored->members, candidate(entry->number))) {
            list_add(world.ejected, pool_printf(scene.pool, "%d", entry->number));
            world.due_ms = scene.now_ms;
        }
}

static void run_for(int64_t span_ms)
{
    int64_t end_ms = scene.now_ms + span_ms;
    for (int refreshes = 0; world.due_ms && world.due_ms <= end_ms; refreshes++) {
        g_assert_cmpint(refreshes, <, 1000);
        scene.now_ms = MAX(scene.now_ms + 1, world.due_ms);
        world.stored.pauses = scene.stored.pauses;
        world.stored.facts = pool_list(scene.pool);
        Decision *decision;
        while ((decision = subject_decide(scene.pool, &world.stored, scene.config, scene_repo(),
                                          scene.now_ms))
                   ->questions->len)
            LIST_EACH (const Question, question, decision->questions) {
                Fact fact = answer(question);
                list_add(world.stored.facts, POOL_COPY(scene.pool, &fact));
            }
        commit(decision);
    }
    scene.now_ms = MAX(scene.now_ms, end_ms);
}

static void woken(void)
{
    world.due_ms = scene.now_ms;
    run_for(100);
}

static void begin(SubjectKind kind, const char *name)
{
    Pool *pool = scene.pool;
    int id = kind == SUBJECT_QUEUE ? FIRST_QUEUE_ID : FIRST_GROUP_ID;
    world = (typeof(world)){
        .stored = { &scene.repo, &world.subject, .members = pool_list(pool),
                    .queue = kind == SUBJECT_QUEUE ? &world.queue : NULL,
                    .group = kind == SUBJECT_GROUP ? &world.group : NULL },
        .subject = { scene.repo.id, id, kind, name },
        .queue = { scene.repo.id, id, name },
        .group = { scene.repo.id, id, name },
        .tip = ROOT,
        .tip_in_git = ROOT,
        .groups = pool_list(pool),
        .ejected = pool_list(pool),
        .old_runs = pool_list(pool),
    };
}

static Run *admit(int number, const char *path)
{
    Run *run = POOL_NEW(scene.pool, Run);
    *run = (Run){ .head = sha_of(ROOT | 1 << number),
                  .checkout.base = "develop",
                  .author = "author",
                  .source_repo = "author/project",
                  .source_branch = "topic",
                  .labels = pool_list(scene.pool),
                  .changed = pool_list(scene.pool) };
    list_add(run->changed, path);
    Candidate member = { number, ++world.tickets, true, run };
    list_add(world.stored.members, POOL_COPY(scene.pool, &member));
    return run;
}

static void enter(const char *numbers)
{
    for (const char *at = numbers; *at; at++)
        admit(*at - '0', "solver.c");
    woken();
}

static void leaves(int number)
{
    g_ptr_array_remove(world.stored.members, candidate(number));
    woken();
}

static const List *all_runs(void)
{
    List *runs = pool_list(scene.pool);
    if (world.stored.run)
        list_add(runs, world.stored.run);
    return world.stored.queue ? world.stored.runs : runs;
}

static Build *running(const char *name, List *names)
{
    Build *found = NULL;
    const List *runs = all_runs();
    LIST_EACH (const Run, run, runs)
        LIST_EACH (const Job, job, run->jobs) {
            if (!job_build(job) || job_build(job)->state != BUILD_RUNNING)
                continue;
            list_add(names, name_of(run, job));
            found = text_equal(list_last(names), name) ? job_build(job) : found;
        }
    return found;
}

static void end_in(Verdict verdict, const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++) {
        Build *build = running(*name, pool_list(scene.pool));
        scene_expect(build, "%s is not running", *name);
        if (build) {
            build->state = BUILD_DONE;
            build->verdict = verdict;
            build->cause = verdict == VERDICT_ERROR ? CAUSE_NO_ACCESS : CAUSE_RESULT;
            build->detail = "FAILURE";
            build->ended_ms = scene.now_ms;
        }
        woken();
    }
}
#define PASS(names) end_in(VERDICT_PASSED, names)
#define FAIL(names) end_in(VERDICT_FAILED, names)

/* It fails, and its log says why a few seconds later. */
static void dies(const char *name)
{
    Build *build = running(name, pool_list(scene.pool));
    build->has_diagnostics = true;
    FAIL(name);
    run_for(2 * SECOND_MS);
    LIST_EACH (const Run, run, world.stored.runs)
        LIST_EACH (const Job, job, run->jobs)
            LIST_EACH (Build, unread, job->builds)
                if (build_is_unexplained(unread)) {
                    unread->explained = true;
                    unread->fault = FAULT_AGENT_LOST;
                    build_heed_fault(unread, unread != list_last(job->builds));
                }
    woken();
    run_for(5 * MINUTE_MS);
}

static void runs(const char *expected)
{
    List *names = pool_list(scene.pool);
    running("", names);
    list_sort_strings(names);
    const char *found = list_join(scene.pool, names, " ");
    scene_expect(text_equal(found, expected), "it runs \"%s\", and not \"%s\"", found, expected);
}

static const QueueEntry *entry(int number)
{
    LIST_EACH (const QueueEntry, each, world.stored.entries)
        if (each->number == number)
            return each;
    return POOL_NEW(scene.pool, QueueEntry);
}

static void says(int number, const char *words)
{
    const char *said = (number ? entry(number)->words : world.group.reason) ?: "";
    scene_expect(strstr(said, words), "it says \"%s\", and not \"%s\"", said, words);
}

static void has_turn(int number, bool has)
{
    scene_expect((entry(number)->state == ENTRY_LANDING) == has, "#%d should%s have its turn",
                 number, has ? "" : " not");
}

static void moves_to(int tip)
{
    world.tip = world.tip_in_git = tip;
    world.stored.overtaken_ms = 0;
    woken();
}

static void lands_with(int number, int other_changes)
{
    has_turn(number, true);
    g_ptr_array_remove(world.stored.members, candidate(number));
    moves_to(world.tip | 1 << number | other_changes);
}
#define LANDS(number) lands_with(number, 0)

/* Neither git nor the API shows it yet. */
static void lands_unseen(int number)
{
    has_turn(number, true);
    world.stored.overtaken_ms = scene.now_ms;
    leaves(number);
}

static void ejected(const char *expected)
{
    const char *found = list_join(scene.pool, world.ejected, "");
    scene_expect(text_equal(found, expected), "it has ejected \"%s\"", found);
}

static void counts(int builds, int stops)
{
    scene_expect(world.builds == builds && world.stops == stops, "%d builds and %d stops",
                 world.builds, world.stops);
}

static void branches(guint count)
{
    scene_expect(list_size(world.branches) == count, "%u branches", list_size(world.branches));
}

static void is_sent(const char *name, const char *value)
{
    const Run *run = list_last(all_runs());
    const char *sent = run ? pairs_get(((Job *)list_at(run->jobs, 0))->offered, name) : NULL;
    scene_expect(text_equal(sent, value), "%s is %s", name, sent ?: "not sent");
}

static void keeps_erring(const char *name)
{
    for (int round = 0; round < 6; round++) {
        end_in(VERDICT_ERROR, name);
        run_for(11 * MINUTE_MS);
    }
}

static void is_merged_by_hand(int number)
{
    ((QueueEntry *)entry(number))->is_merged = true;
    g_ptr_array_remove(world.stored.members, candidate(number));
    moves_to(world.tip | 1 << number);
}

#define SETTINGS(queue, jobs) "merge: {policy: always, queue: {" queue "}}, jobs: [" jobs "]"
#define QUEUE(name, settings, ...)                                                                 \
    RULE(name, MAINTAINER, settings, begin(SUBJECT_QUEUE, "develop"), __VA_ARGS__)
#define ONE SETTINGS("depth: 1", "a")
#define TWO SETTINGS("depth: 1", "a, b")

static void has_labels(int number, const char *label)
{
    Run *run = (Run *)candidate(number)->run;
    run->job_labels = pool_list(scene.pool);
    if (label)
        list_add(run->job_labels, label);
    woken();
}

static void labels(void)
{
#define GPU SETTINGS("depth: 1", "a, {name: b, if_labels: [gpu]}")
    QUEUE("one label adds its job to the batch", GPU, enter("12"), runs("a:12"),
          has_labels(2, "gpu"), runs("a:12 b:12"), has_labels(2, NULL), runs("a:12"));
    QUEUE("it takes back a turn to land", GPU, enter("1"), PASS("a:1"), has_turn(1, true),
          has_labels(1, "gpu"), has_turn(1, false), PASS("b:1"), LANDS(1));
    QUEUE("taking it off does not end the search for a failure", GPU, enter("1"),
          has_labels(1, "gpu"), PASS("a:1"), FAIL("b:1"), has_labels(1, NULL), has_turn(1, false));
}

static void batches(void)
{
    QUEUE("a batch is tested once, and lands one by one", TWO, enter("123"), runs("a:123 b:123"),
          branches(1), says(2, "Place 2, tested with #1, #3"), PASS("a:123"), has_turn(1, false),
          PASS("b:123"), has_turn(2, false), LANDS(1), LANDS(2), LANDS(3), counts(2, 0),
          branches(0));
    QUEUE("a batch of one is sent its head, and needs no branch", ONE, enter("1"), branches(0),
          is_sent("PROJECT_SOURCE_REPO", "https://github.com/author/project"));
    QUEUE("a larger one is sent its merge, and the labels that all have", ONE,
          list_add(admit(1, "x")->labels, "AT: NO CUDA"), enter("2"),
          is_sent("PROJECT_SOURCE_REPO", "https://github.com/example/project"),
          is_sent("PR_LABELS", ""), is_sent("PULLREQUESTNUM", "2"),
          is_sent("AUTOTESTER_PULLS", "1,2"));
    QUEUE("the batch behind runs on through a landing", SETTINGS("batch: 2", "a"), enter("12345"),
          runs("a:12 a:1234"), says(5, "waiting for a batch"), PASS("a:12"), LANDS(1), LANDS(2),
          runs("a:34 a:345"), counts(3, 0));
    QUEUE("jobs go by all the changed paths, and optional ones do not run",
          SETTINGS("depth: 1",
                   "{name: a, paths: [docs]}, {name: b, paths: [gpu]}, {name: c, paths: [x]}, "
                   "{name: d, required: false, paths: [gpu]}, {name: e, runs_for: [pull]}"),
          admit(1, "docs"), admit(2, "gpu"), woken(), runs("a:12 b:12"));
    QUEUE("one that needs no job lands at once", SETTINGS("", "{name: a, paths: [gpu]}"),
          enter("1"), LANDS(1), counts(0, 0));
    QUEUE("one that leaves takes its batch along", ONE, enter("123"), leaves(2), runs("a:13"),
          counts(2, 1), branches(1));
    QUEUE("and the turn of those that passed with it", ONE, enter("12"), PASS("a:12"), leaves(2),
          has_turn(1, false), runs("a:1"));
    QUEUE("a pass is found again when its tree comes back", ONE, enter("1"), PASS("a:1"), leaves(1),
          enter("1"), says(1, "1 reused"), LANDS(1), counts(1, 0));
    QUEUE("priority overtakes only those that are in no batch", SETTINGS("batch: 1, depth: 1", "a"),
          enter("12"), admit(3, "x")->has_priority = true, woken(), PASS("a:1"), LANDS(1),
          runs("a:3"), counts(2, 0));
    QUEUE("a pause starts no batch and takes back a turn", ONE, enter("1"), PASS("a:1"),
          pause_merges(), enter("2"), has_turn(1, false), says(2, "paused"), runs(""), resume_all(),
          woken(), LANDS(1), runs("a:2"));
    QUEUE("a redefined job starts again, without its failures", TWO, enter("1"), FAIL("a:1"),
          PASS("b:1"), configure(SETTINGS("depth: 1", "{name: a, job: other}, b")), woken(),
          counts(4, 1), FAIL("a:1"), runs("a:1"));
    QUEUE("a job that goes before it has passed lands nothing", TWO, enter("12"), PASS("a:12"),
          configure(ONE), woken(), ejected("12"), runs(""));
    QUEUE("nor does one that has failed", TWO, enter("1"), PASS("a:1"), FAIL("b:1"), FAIL("b:1"),
          configure(ONE), woken(), ejected("1"), runs(""));
    QUEUE("one that has passed may go", TWO, enter("1"), PASS("b:1"), configure(ONE), woken(),
          PASS("a:1"), LANDS(1));
    QUEUE("a new job must pass too", ONE, enter("1"), PASS("a:1"), configure(TWO), woken(),
          has_turn(1, false), runs("b:1"));
    QUEUE("without a queue all is cleared away", ONE, enter("12"), configure(""), woken(), runs(""),
          branches(0));
    QUEUE("where pushes are refused it goes one at a time", ONE, world.refuses_pushes = true,
          enter("12"), run_for(2 * SECOND_MS), says(1, "declined"), run_for(MINUTE_MS),
          runs("a:1"));
}

static void failures(void)
{
    QUEUE("an optional job ejects nobody, even if it is the only one for the queue",
          SETTINGS("", "{name: a, runs_for: [pull]}, {name: b, required: false}"), enter("1"),
          LANDS(1));
    QUEUE("a search goes on one at a time if pushes are refused", ONE, enter("1234"),
          world.refuses_pushes = true, FAIL("a:1234 a:1234"), run_for(MINUTE_MS), runs("a:1"));
    QUEUE("a flake costs one build", TWO, enter("12"), FAIL("a:12"), runs("a:12 b:12"),
          says(1, "repeating job a"), PASS("a:12 b:12"), LANDS(1), counts(3, 0));
    QUEUE("a machine's fault is no failure", ONE, enter("12"), FAIL("a:12"), dies("a:12"),
          runs("a:12"), dies("a:12"), runs("a:12"), counts(4, 0));
    QUEUE("the search is by the failed job alone", TWO, enter("1234"), FAIL("a:1234 a:1234"),
          runs("a:12"), says(4, "looking for the cause"), PASS("a:12"), FAIL("a:123"), ejected(""),
          FAIL("a:123"), ejected("3"), runs("a:124 b:124"));
    QUEUE("and by what that needs", SETTINGS("depth: 1", "a, {name: b, needs: [a]}, c"),
          enter("12"), PASS("a:12"), FAIL("b:12 b:12"), runs("a:1"), FAIL("a:1"), PASS("a:1"),
          runs("b:1"), PASS("b:1"), ejected("2"));
    QUEUE("a job's retries come before a search", SETTINGS("depth: 1", "{name: a, retries: 2}"),
          enter("12"), FAIL("a:12 a:12"), runs("a:12"), FAIL("a:12"), runs("a:1"));
    QUEUE("the first is blamed only after a new pass of the tip", ONE, enter("1"), PASS("a:1"),
          enter("2"), LANDS(1), FAIL("a:2 a:2"), runs("a:"), is_sent("PULLREQUESTNUM", "0"),
          ejected(""), PASS("a:"), ejected("2"));
    QUEUE("a broken target ejects nobody, and each is tried as its fix", TWO, enter("1"),
          FAIL("a:1 a:1 a: a:"), runs(""), says(1, "fails on develop by itself"), enter("23"),
          runs("a:2"), FAIL("a:2"), PASS("a:3"), runs("b:3"), PASS("b:3"), LANDS(3),
          runs("a:12 b:12"), ejected(""));
    QUEUE("or it waits for a push", ONE, enter("1"), FAIL("a:1 a:1 a: a:"), run_for(DAY_MS),
          runs(""), moves_to(ROOT | FOREIGN), runs("a:1"));
    QUEUE("an error blames nobody, and is tried again later", ONE, enter("12"),
          end_in(VERDICT_ERROR, "a:12"), runs(""), says(1, "could not run"),
          run_for(11 * MINUTE_MS), PASS("a:12"), LANDS(1));
    QUEUE("one that lasts is searched for, but blames only if it outlasts a pass", ONE, enter("12"),
          keeps_erring("a:12"), runs("a:1"), PASS("a:1"), ejected(""), LANDS(1), runs("a:2"));
    QUEUE("as it does if the change is the cause", TWO, enter("12"), keeps_erring("a:12"),
          PASS("a:1"), end_in(VERDICT_ERROR, "a:12"), ejected("2"));
    QUEUE("errors on the tip are tried for as long as it takes", ONE, enter("1"),
          keeps_erring("a:1"), keeps_erring("a:"), PASS("a:"), PASS("a:1"), LANDS(1));
    QUEUE("a conflict ejects only once the other has landed", ONE, world.clashing = 1 << 1 | 1 << 2,
          enter("123"), runs("a:13"), run_for(MINUTE_MS), says(2, "solver.c"), ejected(""),
          PASS("a:13"), ejected(""), LANDS(1), ejected(""), run_for(10 * SECOND_MS), ejected("2"),
          LANDS(3), counts(1, 0));
}

static void moving_tips(void)
{
    QUEUE("merging the first by hand wastes no build", ONE, enter("12"), is_merged_by_hand(1),
          runs("a:2"), counts(1, 0));
    QUEUE("a push to the target has all tested anew", ONE, enter("12"), moves_to(ROOT | FOREIGN),
          runs("a:12"), counts(2, 1));
    QUEUE("also one that only git shows, when the batch has passed", ONE, enter("12"),
          world.tip_in_git |= FOREIGN, PASS("a:12"), has_turn(1, false), counts(2, 0));
    QUEUE("and one in mid-landing, which is told", ONE, enter("12"), PASS("a:12"),
          lands_with(1, FOREIGN), has_turn(2, false), runs("a:2"), says(2, "mid-landing"));
    QUEUE("a landing that does not show yet is waited for", ONE, enter("12"), PASS("a:12"),
          lands_unseen(1), run_for(30 * SECOND_MS), runs(""), has_turn(2, false),
          moves_to(ROOT | 1 << 1), LANDS(2), counts(1, 0));
}

/* Pull request 2's group, which stands on that of 1. */
static void group_of_two(int tree)
{
    Pool *pool = scene.pool;
    Sha first = sha_of(ROOT | 1 << 1), tip = sha_of(ROOT);
    begin(SUBJECT_GROUP, pool_printf(pool, GROUP_PREFIX "develop/pr-2-%s", first.hex));
    pairs_set(pool, world.groups, pool_printf(pool, GROUP_PREFIX "develop/pr-1-%s", tip.hex),
              pool_strdup(pool, first.hex));
    pairs_set(pool, world.groups, world.group.name, pool_printf(pool, "%040x", tree));
    world.group_tree = tree;
}

#define GROUP(name, tree, ...)                                                                     \
    RULE(name, MAINTAINER, "merge: {github_queue: true}, jobs: [a]", group_of_two(tree),           \
         __VA_ARGS__)
#define BOTH (ROOT | 1 << 1 | 1 << 2)

static void groups(void)
{
    GROUP("a group of admitted heads is built", BOTH, enter("12"), runs("a:12"),
          is_sent("AUTOTESTER_PULLS", "1,2"), PASS("a:12"), says(0, "passed"));
    GROUP("a failure is told only after a repeat", BOTH, enter("12"), FAIL("a:12"),
          says(0, "Testing"), FAIL("a:12"), says(0, "failed"));
    GROUP("it waits for one ahead to be admitted", BOTH, enter("2"), runs(""),
          says(0, "It holds #1"), admit(1, "x"), run_for(MINUTE_MS), runs("a:12"));
    GROUP("one that holds anything else is never built", BOTH | FOREIGN, enter("12"),
          run_for(HOUR_MS), counts(0, 0), says(0, "Not tested"));
    GROUP("nor one that stands on something else than the tip", BOTH,
          world.tip = world.tip_in_git = ROOT | 1 << 1 | 1 << 2, enter("12"), run_for(HOUR_MS),
          counts(0, 0));
    GROUP("one that goes is stopped", BOTH, enter("12"), g_ptr_array_set_size(world.groups, 0),
          woken(), counts(1, 1));
    GROUP("so is one whose setting goes", BOTH, enter("12"), configure(""), woken(), counts(1, 1));
}

void rules_of_queues(void)
{
    batches();
    labels();
    failures();
    moving_tips();
    groups();
}
