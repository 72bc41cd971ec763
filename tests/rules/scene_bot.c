/* Plays the worker, the store and the writer for a scene. */
#include "bot/backends/backend.h"
#include "bot/policy/control.h"
#include "bot/policy/writes.h"
#include "bot/report/report.h"
#include "tests/rules/scene_world.h"

enum {
    REACTION_MS = 4000,
    MOST_REFRESHES = 10000,
};

static void interrupt(void)
{
    void (*change)(void) = g_steal_pointer(&scene.interruption);
    bool was_unseen = scene.is_unseen;
    scene.is_unseen = true;
    change();
    scene.is_unseen = was_unseen;
}

static List *copy_of(List *list)
{
    List *copy = pool_list(scene.pool);
    g_ptr_array_extend(copy, list, NULL, NULL);
    return copy;
}

static Fact *answer(const Question *question)
{
    Fact *fact = POOL_NEW(scene.pool, Fact);
    int64_t who = question->person.id;
    *fact = (Fact){ .question = *question };
    if (scene.interruption && question->ask == scene.interrupted)
        interrupt();
    if (scene.broken & 1U << question->ask) {
        fact->error = "HTTP 502";
        return fact;
    }
    switch (question->ask) {
    case ASK_PULL_AGAIN:
        fact->seen = &scene.shown;
        break;
    case ASK_EVENTS:
    case ASK_EVENTS_AGAIN:
        fact->list = copy_of(scene.events);
        break;
    case ASK_COMMENTS:
        fact->list = copy_of(scene.comments);
        break;
    case ASK_REVIEWS:
        fact->list = copy_of(scene.reviews);
        break;
    case ASK_IS_MAINTAINER:
        fact->yes = who >= MAINTAINER && who != scene.revoked;
        break;
    case ASK_IS_ADMIN:
        fact->yes = who == ADMIN;
        break;
    case ASK_IS_MEMBER:
        fact->yes = who == MEMBER && g_str_has_prefix("example/core", question->name);
        break;
    case ASK_LAST_PUSH:
        fact->sha = scene.pushed_s ? scene_sha(scene.heads) : (Sha){ 0 };
        fact->at_s = scene.pushed_s;
        break;
    case ASK_BRANCH_TIP:
        fact->sha = scene.tip;
        break;
    case ASK_CHECKS:
        fact->list = scene.checks;
        break;
    case ASK_MERGE_GROUPS:
    case ASK_COMMIT_TREE:
    case ASK_MEMBER:
    case ASK_OTHER_FAILURES:
    case ASK_RUNS_OF_TREE:
        break;
    }
    return fact;
}

static Decision *decide(Snapshot *snapshot)
{
    snapshot->facts = pool_list(scene.pool);
    for (;;) {
        Decision *decision =
            pull_decide(scene.pool, snapshot, scene.config, scene_repo(), scene.now_ms);
        if (!list_size(decision->questions))
            return decision;
        LIST_EACH (const Question, question, decision->questions)
            list_add(snapshot->facts, answer(question));
    }
}

static void execute_builds(const Run *run)
{
    LIST_EACH (Job, job, run ? run->jobs : NULL) {
        LIST_EACH (Build, build, job->builds) {
            if (build->state == BUILD_WANTED && build->wish == WISH_GO &&
                !pause_of_build(scene.stored.pauses, SELECTABLE(build))) {
                build->state = BUILD_RUNNING;
                build->build_number = scene.builds + 1;
                scene.builds++;
            } else if (build->state == BUILD_RUNNING && build->wish == WISH_STOP) {
                build->state = BUILD_DONE;
                build->verdict = VERDICT_CANCELLED;
                scene.stops++;
            }
        }
    }
}

static void wake(bool is_for_work)
{
    scene.subject.wake_seq++;
    scene.subject.work_wakes += is_for_work;
    scene.due_ms = scene.now_ms;
}

static void fetch(GitTask *task)
{
    scene.fetches++;
    *task = (GitTask){ task->repo,
                       task->subject,
                       task->serial,
                       task->head,
                       task->branch,
                       .finished_ms = scene.now_ms,
                       .target = scene.tip,
                       .jobs_file = scene_choose_jobs_file(),
                       .own_file_problems = scene_own_file_problems(),
                       .conflicts = pool_list(scene.pool),
                       .changed = pool_list(scene.pool) };
    task->too_many_changes = !scene.changed_path;
    if (scene.changed_path)
        list_add(scene.conflicts ? task->conflicts : task->changed, scene.changed_path);
    task->outcome = scene.conflicts ? FETCH_CONFLICT : FETCH_MERGED;
    wake(true);
}

static bool is_given(const Outgoing *outgoing, const char *context)
{
    LIST_EACH (const Status, status, outgoing->statuses)
        if (text_equal(status->context, context))
            return true;
    return false;
}

static void write_check_run(const Write *write)
{
    const Write *before = list_at(scene.check_runs, write->check_run - 1);
    scene_expect(!before || (!before->conclusion && write->conclusion),
                 "check run %d is written again, and not to conclude it", write->check_run);
    if (before)
        scene.check_runs->pdata[write->check_run - 1] = (void *)write;
    else
        list_add(scene.check_runs, write);
}

static void store_check_runs(const Decision *decision)
{
    List *stored = scene.stored.check_runs, *waiting = pool_list(scene.pool);
    LIST_EACH (const CheckRun, check, decision->check_runs) {
        for (guint i = stored->len; i-- > 0;)
            if (sha_equal(&((CheckRun *)stored->pdata[i])->head, &check->head))
                g_ptr_array_remove_index(stored, i);
        CheckRun row = { check->repo, check->number, check->head, check->serial,
                         check->name, check->run,    check->state };
        list_add(stored, POOL_COPY(scene.pool, &row));
    }
    LIST_EACH (const Press, each, scene.stored.presses)
        if (!g_ptr_array_find(decision->spent_presses, each, NULL))
            list_add(waiting, each);
    scene.stored.presses = waiting;
}

static void write_out(const Outgoing *outgoing)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, scene.statuses);
    for (void *context, *shown; g_hash_table_iter_next(&each, &context, &shown);)
        if (!is_given(outgoing, context))
            g_hash_table_iter_replace(
                &each, (void *)status_withdrawn(scene.pool, shown, outgoing->withdrawal));
    LIST_EACH (Status, status, outgoing->statuses) {
        bool has_spoken = g_hash_table_contains(scene.statuses, status->context);
        bool is_said = status->claim == CLAIM_STANDING ||
                       status->claim == (has_spoken ? CLAIM_AMENDMENT : CLAIM_FALLBACK);
        if (is_said)
            g_hash_table_insert(scene.statuses, (char *)status->context, status);
    }
    for (guint i = list_size(scene.late_labels); i-- > 0;)
        if (text_equal(((Write *)list_at(scene.late_labels, i))->about, outgoing->kept_label))
            g_ptr_array_remove_index(scene.late_labels, i);
    LIST_EACH (const Write, write, outgoing->writes) {
        if (write->kind == WRITE_CHECK_RUN) {
            write_check_run(write);
            continue;
        }
        const char *before = g_hash_table_lookup(scene.written, write->name);
        if (before && text_equal(before, write->body))
            continue;
        g_hash_table_insert(scene.written, (char *)write->name, (char *)(write->body ?: ""));
        scene.new_comments += write->kind == WRITE_COMMENT && !before;
        if (write->kind == WRITE_COMMENT)
            g_string_append_printf(scene.said, "%s\n", write->body);
        else if (write->kind == WRITE_REACTION)
            scene.reactions++;
        else if (scene.late_labels)
            list_add(scene.late_labels, write);
        else
            scene_set_label(write->about, BOT, write->kind == WRITE_LABEL_ON);
    }
}

static void merge(void)
{
    scene.merge_calls++;
    merge_note_outcome(&scene.pull, scene.merge_outcome, scene.merge_reason);
    scene.shown.merged = scene.merge_outcome == MERGE_DONE;
    scene.shown.open = !scene.shown.merged;
    wake(false);
}

static void commit(Decision *decision, Outgoing (*outgoing_of)(const Report *))
{
    Snapshot *snapshot = &scene.stored;
    Report report = { scene.pool, scene.config, decision->repo ?: scene_repo(),
                      snapshot,   decision,     backend_link };
    Outgoing outgoing = outgoing_of(&report);
    report_reasons(&report, decision);

    if (scene.pull.in_line && !decision->pull.in_line)
        scene.departure = decision->departure;
    scene.pull = decision->pull;
    snapshot->entry = scene.pull.in_line ? snapshot->entry : NULL;
    scene.due_ms = decision->due_at_ms;
    scene.resends += decision->resends;
    snapshot->run = decision->run;
    snapshot->git = decision->git;
    scene.pushes += decision->push != NULL;
    if (decision->spends_control_tasks)
        snapshot->control_tasks = NULL;
    g_ptr_array_extend(snapshot->records, decision->records, NULL, NULL);
    store_check_runs(decision);
    execute_builds(decision->ended);
    execute_builds(decision->run);
    if (decision->git_is_new)
        fetch(decision->git);
    write_out(&outgoing);
    if (decision->merging == MERGING_NOW)
        merge();
}

void refresh_once(void)
{
    scene.stored.seen = (PullView){ 0 };
    scene.stored.facts = NULL;
    scene.stored.jobs_files = scene_good_jobs_files();
    Decision *decision = pull_decide_without_reads(scene.pool, &scene.stored, scene.config,
                                                   scene_repo(), scene.now_ms);
    if (decision) {
        commit(decision, report_outgoing);
        return;
    }
    scene.readings++;
    scene.stored.seen = scene.shown;
    scene.stored.seen.read_at_s = scene_now_s();
    commit(decide(&scene.stored), report_outgoing);
}

void repository_is_removed(void)
{
    commit(pull_decide_removal(scene.pool, &scene.stored, scene.now_ms), report_removal);
}

void scene_run_until(int64_t end_ms)
{
    for (int refreshes = 0; !scene.is_unseen && scene.due_ms && scene.due_ms <= end_ms;
         refreshes++) {
        g_assert_cmpint(refreshes, <, MOST_REFRESHES);
        scene.now_ms = MAX(scene.now_ms, scene.due_ms);
        refresh_once();
    }
    scene.now_ms = end_ms;
}

static void react(bool is_to_work)
{
    wake(is_to_work);
    if (!scene.is_unseen)
        scene_run_until(scene.now_ms + REACTION_MS);
}

void scene_react(void)
{
    react(false);
}

void label_changes_are_late(bool are)
{
    LIST_EACH (const Write, write, scene.late_labels)
        scene_set_label(write->about, BOT, write->kind == WRITE_LABEL_ON);
    scene.late_labels = are ? pool_list(scene.pool) : NULL;
    scene_react();
}

void own_write_is_delivered(void)
{
    scene.subject.write_wakes++;
    scene.pull.hinted_ms = scene.now_ms;
    wake(false);
    scene_run_until(scene.now_ms);
}

void scene_react_to_build(void)
{
    react(true);
}
