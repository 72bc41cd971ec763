/* The state behind scene.h, shared by the files that change it and check it. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "bot/policy/pull/decide.h"
#include "tests/rules/scene.h"

typedef struct {
    Pool *pool;
    const char *rule;
    bool has_failed;
    Config *config;
    int64_t now_ms;
    bool is_unseen;
    int64_t wakes_before_unseen;

    /* GitHub and git. */
    PullView shown;
    List *events;
    List *comments;
    List *reviews;
    List *checks;
    List *late_labels; /* Write: those held back. NULL while none is. */
    int heads;
    int64_t pushed_s; /* 0: there is no push log. */
    Sha tip;
    const char *changed_path;
    bool conflicts;
    List *jobs_files;     /* The text of each version that the target has had, oldest first. */
    const char *own_file; /* The pull request's, if it changes the file. */
    int revoked;
    unsigned broken; /* A bit for each Ask. */
    MergeOutcome merge_outcome;
    const char *merge_reason;
    Ask interrupted;
    void (*interruption)(void);

    /* The store. */
    Snapshot stored;
    Repo repo;
    Subject subject;
    Pull pull;
    Departure departure; /* The last. */
    int64_t due_ms;

    /* What the bot has done. */
    GHashTable *statuses; /* What GitHub shows, by context. */
    GHashTable *written;  /* The name of each other write, and its body. */
    List *check_runs;     /* Write, as last written. */
    GString *said;
    int new_comments;
    int builds;
    int stops;
    int reactions;
    int merge_calls;
    int resends;
    int fetches;
    int pushes;
    int controls;
    int readings; /* Refreshes that read GitHub. */
} Scene;

extern Scene scene;

void scene_start(Pool *pool, const char *rule, int author, const char *settings);
Person scene_person(int who);
Sha scene_sha(int number);
void scene_set_label(const char *name, int by, bool on);
void scene_expect(bool holds, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* scene_jobs_file.c: plays the engine's part. */
FileChoice scene_choose_jobs_file(void);
const char *scene_own_file_problems(void);
List *scene_good_jobs_files(void);

/* Refreshes, and goes on doing so as the bot asks, for a few seconds. */
void scene_react(void);
/* The same after a change in a build. */
void scene_react_to_build(void);
void scene_run_until(int64_t end_ms);

static inline const RepoConfig *scene_repo(void)
{
    return list_at(scene.config->repos, 0);
}

static inline int64_t scene_now_s(void)
{
    return scene.now_ms / SECOND_MS;
}
