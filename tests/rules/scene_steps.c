/* The steps of a row that change something. */
#include <stdio.h>

#include "bot/policy/run/build.h"
#include "tests/rules/scene_world.h"

enum {
    REPO_ID = 1000,
    FIRST_TIP = 500,
};

Scene scene;

Person scene_person(int who)
{
    static const char *const logins[] = { "ghost",      "outsider", "stranger", "triager", "member",
                                          "maintainer", "reviewer", "admin",    "bot" };
    return (Person){ who, logins[who] };
}

Sha scene_sha(int number)
{
    Sha sha;
    snprintf(sha.hex, sizeof sha.hex, "%040d", number);
    return sha;
}

static void load(const char *settings)
{
    const char *text =
        pool_printf(scene.pool,
                    "github: {app: {id: 1, key: {env: A}}}\n"
                    "jenkins: {main: {url: 'http://127.0.0.1', user: bot, token: {env: B}}}\n"
                    "defaults: {jobs: [gcc, clang]}\n"
                    "repos: {example/project: {%s}}\n",
                    settings);
    GError *error = NULL;
    scene.config = config_parse("scene.yaml", text, strlen(text), &error);
    g_assert_no_error(error);
    pool_own(scene.pool, scene.config, (GDestroyNotify)config_free);
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

void scene_start(Pool *pool, const char *rule, int author, const char *settings)
{
    const int64_t start_s = 1800000000;
    scene = (Scene){
        .pool = pool,
        .rule = rule,
        .now_ms = start_s * SECOND_MS,
        .shown = { .title = "A change",
                   .open = true,
                   .author = scene_person(author),
                   .head = scene_sha(1),
                   .head_branch = "topic",
                   .head_repo = "someone/project",
                   .head_repo_id = REPO_ID + 1,
                   .head_owner_id = author,
                   .base = "develop",
                   .base_repo = "example/project",
                   .labels = pool_list(pool),
                   .updated_at_s = start_s },
        .events = pool_list(pool),
        .comments = pool_list(pool),
        .reviews = pool_list(pool),
        .heads = 1,
        .pushed_s = start_s,
        .tip = scene_sha(FIRST_TIP),
        .changed_path = "src/solver.c",
        .revoked = -1,
        .stored = { &scene.repo, &scene.subject, .pull = &scene.pull, .records = pool_list(pool),
                    .check_runs = pool_list(pool), .presses = pool_list(pool),
                    .bot = scene_person(BOT) },
        .repo = { REPO_ID, "example/project", "example/project", start_s - 100 },
        .pull = { REPO_ID, 1 },
        .statuses = pool_table(pool),
        .written = pool_table(pool),
        .check_runs = pool_list(pool),
        .said = pool_own(pool, g_string_new(NULL), free_text),
    };
    load(settings);
    scene_react();
    wait_s(60);
}

void wait_s(int seconds)
{
    scene_run_until(scene.now_ms + seconds * SECOND_MS);
}

void unseen(void)
{
    scene.is_unseen = true;
    scene.wakes_before_unseen = scene.subject.wake_seq;
}

void seen(void)
{
    scene.is_unseen = false;
    scene_react();
}

void never_announced(void)
{
    scene.is_unseen = false;
    scene.subject.wake_seq = scene.wakes_before_unseen;
    scene.due_ms = scene.pull.reread_ms;
}

void take_over(void)
{
    scene.repo.first_seen_s = scene_now_s();
    scene.pull.dormant = true;
}

void configure(const char *settings)
{
    load(settings);
    scene_react();
}

static void touch(void)
{
    scene.shown.updated_at_s = scene_now_s();
}

static void update(void)
{
    touch();
    scene_react();
}

static void add_event(EventKind kind, int by, const char *name)
{
    Event event = { scene.events->len + 1, kind, scene_person(by), name, scene_now_s() };
    list_add(scene.events, POOL_COPY(scene.pool, &event));
    touch();
}

void scene_set_label(const char *name, int by, bool on)
{
    if (on == list_has(scene.shown.labels, name))
        return;
    List *labels = pool_list(scene.pool); /* Earlier reads keep the old list. */
    LIST_EACH (const char, other, scene.shown.labels)
        if (!text_equal(other, name))
            list_add(labels, other);
    if (on)
        list_add(labels, name);
    scene.shown.labels = labels;
    add_event(on ? EVENT_LABELED : EVENT_UNLABELED, by, name);
}

void label(Label which, int by)
{
    scene_set_label(scene_repo()->labels[which], by, true);
    scene_react();
}

void unlabel(Label which, int by)
{
    scene_set_label(scene_repo()->labels[which], by, false);
    scene_react();
}

void set_other_label(const char *name, int by, bool on)
{
    scene_set_label(name, by, on);
    scene_react();
}

void add_other_label(const char *name)
{
    set_other_label(name, MAINTAINER, true);
}

static void add_comment(int by, const char *body, bool is_edited)
{
    Comment added = { scene.comments->len + 1, scene_person(by), body, scene_now_s(), is_edited };
    list_add(scene.comments, POOL_COPY(scene.pool, &added));
    update();
}

void comment(int by, const char *body)
{
    add_comment(by, body, false);
}

void edited_comment(int by, const char *body)
{
    add_comment(by, body, true);
}

void review(int by, ReviewState state, const char *body)
{
    Review added = { scene_person(by),       state, scene.shown.head, scene_now_s(),
                     scene.reviews->len + 1, body };
    list_add(scene.reviews, POOL_COPY(scene.pool, &added));
    update();
}

void edit_last_review(const char *body)
{
    ((Review *)list_last(scene.reviews))->body = body;
    scene_react();
}

void approve(int by)
{
    review(by, REVIEW_APPROVED, "");
}

void press(int by, const char *head, int delivery)
{
    Press pressed = { REPO_ID, scene.pull.number, pool_printf(scene.pool, "press:%d", delivery),
                      .actor = scene_person(by).login, .actor_id = by };
    sha_parse(head, &pressed.head);
    list_add(scene.stored.presses, POOL_COPY(scene.pool, &pressed));
    scene_react();
}

void push_changing(const char *path)
{
    scene.changed_path = path;
    scene.shown.head = scene_sha(++scene.heads);
    scene.pushed_s = scene.pushed_s ? scene_now_s() : 0;
    update();
}

void push(void)
{
    push_changing(scene.changed_path);
}

void force_push_away_and_back(void)
{
    add_event(EVENT_FORCE_PUSHED, OUTSIDER, NULL);
    scene_react();
}

void force_push_to(const char *head)
{
    sha_parse(head, &scene.shown.head);
    force_push_away_and_back();
}

void retarget(const char *branch)
{
    scene.shown.base = branch;
    add_event(EVENT_RETARGETED, OUTSIDER, NULL);
    scene_react();
}

void close_pull(void)
{
    scene.shown.open = false;
    update();
}

void reopen(void)
{
    scene.shown.open = true;
    add_event(EVENT_REOPENED, OUTSIDER, NULL);
    scene_react();
}

void set_draft(bool is_draft)
{
    scene.shown.draft = is_draft;
    update();
}

void move_to_fork_of(int owner)
{
    scene.shown.head_owner_id = owner;
    scene.shown.head_repo_id = owner == GHOST ? 0 : owner == BOT ? REPO_ID : REPO_ID + 1;
    push();
}

void target_moves(void)
{
    scene.tip = scene_sha(FIRST_TIP + (int)(scene_now_s() % 100000));
    scene_react();
}

void revoke_access(int of)
{
    scene.revoked = of;
    scene_react();
}

void breaks(Ask ask)
{
    scene.broken |= 1U << ask;
}

void mends(void)
{
    scene.broken = 0;
    wait_s(60); /* The bot must come back by itself. */
}

void no_push_log(void)
{
    scene.pushed_s = 0;
}

void push_that_does_not_show(void)
{
    scene.heads++;
    scene.pushed_s = scene_now_s();
}

void show_old_head(void)
{
    scene.shown.head = scene_sha(scene.heads - 1);
    scene.shown.updated_at_s = scene.pushed_s - 1;
    scene_react();
}

void read_is_from_s_ago(int seconds)
{
    scene.shown.updated_at_s = scene_now_s() - seconds;
}

void catch_up(void)
{
    scene.shown.head = scene_sha(scene.heads);
    update();
}

void conflicts(bool does)
{
    scene.conflicts = does;
}

void reviews_now_name_the_head(void)
{
    LIST_EACH (Review, each, scene.reviews)
        each->commit = scene.shown.head;
    scene_react();
}

void label_delivery_shows(const char *head)
{
    sha_parse(head, &scene.pull.labeled_head);
    scene.pull.labeled_s = scene_now_s();
}

void queue_says(EntryState state, const char *words)
{
    QueueEntry entry = { .number = scene.pull.number,
                         .head = scene.pull.head,
                         .state = state,
                         .onto = scene.tip,
                         .fetched_ms = scene.now_ms,
                         .words = words };
    scene.stored.entry = POOL_COPY(scene.pool, &entry);
    scene_react();
}

void another_was_just_merged(void)
{
    scene.stored.overtaken_ms = scene.now_ms;
}

void check_is(const char *name, CheckState state)
{
    scene.checks = scene.checks ?: pool_list(scene.pool);
    LIST_EACH (OtherCheck, check, scene.checks)
        if (text_equal(check->name, name))
            check->name = "";
    list_add(scene.checks, POOL_COPY(scene.pool, (&(OtherCheck){ name, state })));
    scene_react();
}

void statuses_are_unsent(bool are)
{
    scene.stored.unsent_statuses = are;
}

void comments_are_unsent(bool are)
{
    scene.stored.unsent_others = are;
}

void merge_calls_end_in(MergeOutcome outcome, const char *reason)
{
    scene.merge_outcome = outcome;
    scene.merge_reason = reason;
}

void just_before_reading(Ask ask, void (*change)(void))
{
    scene.interrupted = ask;
    scene.interruption = change;
}

void poll_lists_it(void)
{
    if (!sha_equal(&scene.pull.listed_head, &scene.shown.head))
        scene.pull.listed_since_s = scene.repo.cursor_s;
    scene.pull.listed_head = scene.shown.head;
    scene.repo.cursor_s = scene_now_s();
}

static void end_build(const Job *job, Verdict verdict)
{
    Build *build = job ? job_build(job) : NULL;
    bool is_running = build && build->state == BUILD_RUNNING;
    scene_expect(is_running, "a job that is to end is not running");
    if (!is_running)
        return;
    /* An error that is not worth a retry. */
    build_conclude(build, verdict, verdict == VERDICT_ERROR ? CAUSE_ABORTED : CAUSE_RESULT,
                   verdict == VERDICT_ERROR ? "admin" : "FAILURE", scene.now_ms);
    build->state = BUILD_DONE;
    build->explained = true;
}

void ends(const char *job, Verdict verdict)
{
    end_build(scene.stored.run ? run_job(scene.stored.run, job) : NULL, verdict);
    scene_react_to_build();
}

void fails_unread(const char *job, const char *result)
{
    end_build(run_job(scene.stored.run, job), VERDICT_FAILED);
    Build *build = job_build(run_job(scene.stored.run, job));
    build->detail = result;
    build->explained = false;
    scene_react_to_build();
}

void log_shows(const char *name, Fault fault, const char *excerpt, const char *test)
{
    const Job *job = run_job(scene.stored.run, name);
    LIST_EACH (Build, build, job->builds) {
        if (!build_is_unexplained(build))
            continue;
        build->explained = true;
        build->fault = fault;
        build->excerpt = excerpt;
        build->failed_test_count = test != NULL;
        build->failed_tests = pool_list(scene.pool);
        if (test)
            pairs_set(scene.pool, build->failed_tests, test, "");
        build_heed_fault(build, build != list_last(job->builds));
        scene_react_to_build();
        return;
    }
    scene_expect(false, "%s has no unread log", name);
}

void log_places_error(const char *name, const char *path, const char *message)
{
    Build *build = job_build(run_job(scene.stored.run, name));
    Location location = { path, 4, message };
    build->locations = pool_list(scene.pool);
    list_add(build->locations, POOL_COPY(scene.pool, &location));
    log_shows(name, FAULT_CHANGE, message, NULL);
}

void all_pass(void)
{
    scene_expect(scene.stored.run, "there is no run to pass");
    LIST_EACH (const Job, job, scene.stored.run ? scene.stored.run->jobs : NULL)
        if (job_build(job) && job_build(job)->state == BUILD_RUNNING)
            end_build(job, VERDICT_PASSED);
    scene_react_to_build();
}

void fails_at(const char *job, const char *places)
{
    const Job *failing = run_job(scene.stored.run, job);
    end_build(failing, VERDICT_FAILED);
    List *locations = job_build(failing)->locations = pool_list(scene.pool);
    g_auto(GStrv) parts = g_strsplit(places, " ", -1);
    for (char **place = parts; *place; place++) {
        const char *colon = strrchr(*place, ':');
        Location location = { pool_take(scene.pool, g_strndup(*place, colon - *place)),
                              (int)g_ascii_strtoll(colon + 1, NULL, 10), "it is wrong" };
        list_add(locations, POOL_COPY(scene.pool, &location));
    }
    scene_react_to_build();
}

void fails_unexplained(const char *job)
{
    fails_unread(job, "UNSTABLE");
}
