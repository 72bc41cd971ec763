/* Shared by the files of bot/store. */
#pragma once

#include "base/clock.h"
#include "bot/store/history.h"
#include "bot/store/rows.h"
#include "bot/store/store.h"

/* Builds that their executor still has to look after. The index `builds_live` has this very
 * condition, and 4 is BUILD_DONE. */
#define BUILD_IS_LIVE "(state <> 4 OR watch_until_ms > 0)"
G_STATIC_ASSERT(BUILD_DONE == 4);

/* 1 for a live build that needs nothing but a slot. Such builds can be thousands, so `builds_live`
 * keeps them apart, and only what a LineBuild has is read of them. */
#define BUILD_IS_PARKED                                                                            \
    "(CASE WHEN state = 0 AND wish = 0 AND wait = 1 AND watch_until_ms = 0 THEN 1 ELSE 0 END)"
G_STATIC_ASSERT(BUILD_WANTED == 0 && WISH_GO == 0 && WAIT_SLOT == 1);

#define RUN_IS_KEPT_BY_QUEUE "reason = 8 AND ending = 0"
G_STATIC_ASSERT(REASON_QUEUE == 8 && ENDING_NONE == 0);

#define PAUSE_IS_IN_FORCE "kind = 0 AND ended_ms = 0"
G_STATIC_ASSERT(CONTROL_PAUSE == 0);

/* For the explainer and the index `builds_unexplained`. */
#define BUILD_IS_UNEXPLAINED "has_diagnostics = 1 AND explained = 0"
G_STATIC_ASSERT(VERDICT_FAILED == 2);

#define OF_PULL "WHERE repo = ?1 AND number = ?2"
#define OF_SUBJECT "WHERE repo = ?1 AND subject = ?2"
#define OF_RUN OF_SUBJECT " AND run = ?3"
#define RUN_KEY(row) V((row)->repo), V((row)->subject), V((row)->run)
#define OF_JOB OF_RUN " AND job = ?4"
#define OF_BUILD OF_JOB " AND attempt = ?5"
#define JOB_KEY(build) V((build)->repo), V((build)->subject), V((build)->run), V((build)->job)
#define BUILD_KEY(build) JOB_KEY(build), V((build)->attempt)

/* A write's Lane. A migration indexes this very expression, so changing it needs a new one. */
#define WRITE_LANE "(CASE kind WHEN 0 THEN 0 ELSE 1 END)"

typedef struct Notifier Notifier;

struct Store {
    Pool *pool;
    Db *db;
    int lock_fd;
    Bell bells[TOPIC_COUNT];

    /* Only on PostgreSQL. */
    const char *place;
    DbAddress address;
    Notifier *notifier;
    _Atomic bool is_listening;
};

/* On PostgreSQL, with no lock taken and nothing checked. */
Store *store_connect(const char *database, GError **error);

/* Returns a descriptor, or -1. */
int lock_take(const char *state_dir, GError **error);

/* Of the SQLite file. The caller frees it. */
char *file_path(const char *state_dir);

/* Creates, checks and migrates it as needed. */
Db *file_open(const char *path, GError **error);

/* Inside a transaction. */
int64_t schema_version(Db *db);
bool schema_check_not_newer(int64_t version, GError **error);
bool schema_migrate(Db *db, GError **error);

/* Fails unless the database has just the format that we write. */
bool schema_check(Db *db, GError **error);

void store_begin(Store *store, DbAccess access);

/* Ends the transaction and, if it was committed, rings each topic whose bit is set. */
bool store_end(Store *store, unsigned topics, GError **error);
void store_ring(Store *store, unsigned topics);
#define RING(topic) (1u << (topic))
#define RING_ALL (RING(TOPIC_COUNT) - 1)

Notifier *notify_start(Store *store);
void notify_stop(Notifier *notifier);
/* After the commit of a notify_send that the listener is expected to hear. */
void notify_count_probe(Notifier *notifier);

/* These work inside a transaction. */
void notify_send(const Notifier *notifier, Db *db, unsigned topics);
/* Fails it if the calling thread has bound a lease that has passed on. */
void leases_check(Db *db);
void subjects_wake(Db *db, int64_t repo, int id);
/* For a change in one of its builds, which says that nothing is new on GitHub. */
void subjects_wake_for_work(Db *db, int64_t repo, int id);
/* The same for the end of its fetch, which does not wait for subjects_rest. */
void subjects_wake_for_fetch(Db *db, int64_t repo, int id);
/* Does nothing to a subject that is not due. */
void subjects_set_priority(Db *db, int64_t repo, int id, Priority priority);
void subjects_wake_unhurried(Db *db, int64_t repo, bool only_with_runs);
/* Has no effect if it has been woken since `subject` was loaded. */
void subjects_set_due(Db *db, const Subject *subject, int64_t due_at_ms);
/* Keeps wakes for work from making it due for this long, also those since `subject` was loaded.
 * `due_at_ms` is what subjects_set_due has been given. */
void subjects_rest(Db *db, const Subject *subject, int64_t rest_ms, int64_t due_at_ms);
/* Asks for the pushes and deletions that these changed builds call for. Returns whether any do. */
bool build_branches_follow(Db *db, const List *builds);
/* Does nothing unless the branch is a subject. */
void branches_wake(Db *db, int64_t repo, const char *name, bool hinted);
List *branches_load_results(Db *db, Pool *pool, int64_t repo, const char *name,
                            bool only_once_broken);
/* Returns whether it woke any pull request. */
bool branches_save(Db *db, const Snapshot *snapshot, const Decision *decision);
Run *runs_load(Db *db, Pool *pool, int64_t repo, int subject, int run);
void runs_load_changes(Db *db, Pool *pool, Run *run);
/* Writes what differs from `stored`, the subject's run as it was loaded. Either may be NULL.
 * Returns whether any build changed, or their order. */
bool runs_save(Db *db, const Run *run, const Run *stored);
/* With no task, the subject's is dropped. Returns whether there is new work. */
bool git_tasks_save(Db *db, const Subject *subject, const GitTask *task, bool is_new);
/* Returns whether there is anything new to write. */
bool outbox_save(Db *db, const Subject *subject, const Sha *head, const Outgoing *outgoing);
/* Makes the statuses and comments that have failed due at once. Returns whether there were any. */
bool outbox_resend(Db *db, const Pull *pull, const Run *run);
void outbox_count_unsent(Db *db, Snapshot *snapshot);
/* Fills in the check runs and presses of a snapshot that has its pull request. */
void check_runs_load(Db *db, Pool *pool, Snapshot *snapshot);
void check_runs_save(Db *db, const Decision *decision);
/* Stores a press of the re-run button, and wakes its pull request, if the check run is ours. */
void check_runs_note_press(Db *db, const Wake *wake);
Caption pulls_caption(Db *db, Pool *pool, int64_t repo, int number);
/* Stores the text by which a search finds it. */
void search_index_pull(Db *db, const Pull *pull);
/* A slice of the rows that `where` selects. Sets the slice's `total`. */
List *history_select(Db *db, Pool *pool, const Table *table, const char *where, const char *order,
                     Values arguments, Slice *slice);
/* Control, oldest first. */
List *pauses_load(Db *db, Pool *pool);
/* Fills in the snapshot's forecasts, and the typical times of its run's jobs. */
void forecasts_load(Db *db, Pool *pool, Snapshot *snapshot);
/* Takes in the times of these builds, which have just passed. */
void job_times_note(Db *db, const List *passed);
/* Makes a subject of this kind and name, with the next free id, and returns that. */
int subjects_add(Db *db, int64_t repo, SubjectKind kind, const char *name);
/* Fills in what a pull request's snapshot says about its queue. */
void line_load(Db *db, Pool *pool, Snapshot *snapshot);
/* Puts the pull request into its queue or takes it out. Returns whether it woke a queue. */
bool line_save(Db *db, const Snapshot *snapshot, const Decision *decision);
/* The last merge call onto this tip that was not refused, by another pull request than `but`. */
int64_t line_overtaken_ms(Db *db, int64_t repo, const char *base, const Sha *tip, int but);
/* Does nothing unless the branch has a queue; with `creates`, it gets one. */
void queues_wake(Db *db, int64_t repo, const char *name, bool creates);
void queues_load(Db *db, Pool *pool, Values key, Snapshot *snapshot);
/* Returns the topics to ring. */
unsigned queues_save(Db *db, const Snapshot *snapshot, const Decision *decision);
/* Makes it a subject, unless it is one. */
void groups_wake(Db *db, int64_t repo, const char *name, bool hinted);
void groups_load(Db *db, Pool *pool, Values key, Snapshot *snapshot);
