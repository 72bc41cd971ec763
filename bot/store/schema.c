/* The schema, as numbered migrations. A released migration never changes: add another. */
#include "base/error.h"
#include "bot/store/internal.h"

/* Where the dialects differ, a migration has a word that the driver's own replaces. */
#define TEXT_TYPE "{text}"

/* clang-format off */
#define NUMBER_COLUMN " BIGINT NOT NULL DEFAULT 0"
#define TEXT_COLUMN " " TEXT_TYPE " NOT NULL DEFAULT ''"
#define NUMBER NUMBER_COLUMN ","
#define TEXT TEXT_COLUMN ","
#define ADD(table, column) "ALTER TABLE " table " ADD COLUMN " column ";"
#define RENAME(table, old, new) "ALTER TABLE " table " RENAME COLUMN " old " TO " new ";"
#define ADD_FILE_CHOICE(table) ADD(table, "file_version" TEXT_COLUMN) \
    ADD(table, "file_problem" TEXT_COLUMN) ADD(table, "file_judged_for" TEXT_COLUMN)

/* What formats 1 and 2 had in place of the column `has_diagnostics`. */
#define HAD_DIAGNOSTICS "(verdict = 2 OR is_pipeline = 1 OR (verdict = 1 AND cache_stats = 1 AND kind <> 1))"
/* One member of the JSON object in `handle`. */
#define MEMBER(name, value) "'\"" name "\":\"' || " value " || '\"'"

G_STATIC_ASSERT(KIND_WORKFLOW == 1 && VERDICT_PASSED == 1);
G_STATIC_ASSERT(FETCH_FAILED == 1 && FETCH_MERGED == 2 && FETCH_CONFLICT == 3 && FETCH_UNRELATED == 4);
G_STATIC_ASSERT(STANDING_MERGED == 1 && STANDING_CLOSED == 2);

static const char *const migrations[] = {
    "CREATE TABLE repos (id" NUMBER "name" TEXT "full_name" TEXT "first_seen_s" NUMBER
    "cursor_s" NUMBER "digest" TEXT "PRIMARY KEY (id));"

    "CREATE TABLE pulls (repo" NUMBER "number" NUMBER "title" TEXT "author" TEXT "open" NUMBER
    "dormant" NUMBER "head" TEXT "base" TEXT "updated_at" NUMBER "read_at_s" NUMBER
    "head_seen_s" NUMBER "previous_head" TEXT "previous_head_s" NUMBER "retargeted_s" NUMBER
    "reopened_s" NUMBER "label_event" NUMBER "label_seen_ms" NUMBER "commands_from_s" NUMBER
    "inspector" TEXT "inspected" TEXT "inspected_s" NUMBER "inspection_told" NUMBER "run" NUMBER
    "runs" NUMBER "watched_target" TEXT "comments" NUMBER "notice" TEXT "notice_comment" NUMBER
    "approval_told" NUMBER "failures" NUMBER "reason" TEXT "wake_seq" NUMBER "hinted_ms" NUMBER
    "labeled_head" TEXT "labeled_s" NUMBER "due_at" NUMBER "unhurried" NUMBER
    "head_seen_ms" NUMBER "retest" NUMBER "retest_by" TEXT "requested" TEXT "ready_ms" NUMBER
    "in_line" NUMBER "line_ticket" NUMBER "merge_ms" NUMBER "merged_onto" TEXT "merge_tries" NUMBER
    "merge_basis" TEXT "merge_refusal" TEXT "inspected_by_sha" NUMBER "needs_sha" NUMBER
    "PRIMARY KEY (repo, number));"
    "CREATE INDEX pulls_due ON pulls (unhurried, due_at) WHERE due_at > 0;"
    "CREATE INDEX pulls_open ON pulls (repo) WHERE open = 1;"
    "CREATE INDEX pulls_line ON pulls (repo, base, line_ticket) WHERE line_ticket > 0;"
    "CREATE INDEX pulls_merged ON pulls (repo, merge_ms) WHERE merge_ms > 0;"

    "CREATE TABLE judgements (repo" NUMBER "number" NUMBER "event" TEXT "kind" NUMBER
    "argument" TEXT "actor" TEXT "actor_id" NUMBER "head" TEXT "base" TEXT "ruling" NUMBER
    "judged_ms" NUMBER "PRIMARY KEY (repo, number, event));"

    "CREATE TABLE git_tasks (repo" NUMBER "number" NUMBER "serial" NUMBER "head" TEXT
    "branch" TEXT "due_at" NUMBER "failures" NUMBER "error" TEXT "finished_ms" NUMBER
    "target" TEXT "merged" TEXT "conflicts" TEXT "changed" TEXT "too_many_changes" NUMBER
    "PRIMARY KEY (repo, number));"
    "CREATE INDEX git_tasks_due ON git_tasks (due_at) WHERE due_at > 0;"

    "CREATE TABLE branches (repo" NUMBER "number" NUMBER "serial" NUMBER "wanted" TEXT
    "since_s" NUMBER "due_at" NUMBER "failures" NUMBER "error" TEXT "pushed_ms" NUMBER
    "PRIMARY KEY (repo, number));"
    "CREATE INDEX branches_due ON branches (due_at) WHERE due_at > 0;"

    "CREATE TABLE runs (repo" NUMBER "number" NUMBER "run" NUMBER "head" TEXT "base" TEXT
    "target" TEXT "merged" TEXT "author" TEXT "inspector" TEXT "source_repo" TEXT
    "source_branch" TEXT "target_repo" TEXT "labels" TEXT "support" TEXT "changed" TEXT
    "too_many_changes" NUMBER "read_at_s" NUMBER "created_ms" NUMBER "ended_ms" NUMBER
    "verdict" NUMBER "ending" NUMBER "comment" NUMBER "tells_inspection" NUMBER "reason" NUMBER
    "asked_by" TEXT "verdict_ms" NUMBER "verdict_told" NUMBER "needs_no_jobs" NUMBER
    "cancelled_by" TEXT "optional_untold" NUMBER
    "PRIMARY KEY (repo, number, run));"

    "CREATE TABLE jobs (repo" NUMBER "number" NUMBER "run" NUMBER "job" NUMBER "name" TEXT
    "definition" TEXT "server" TEXT "path" TEXT "parameters" TEXT "offered" TEXT "unsafe" TEXT
    "carriers" TEXT "same_as" TEXT "queue_timeout_ms" NUMBER "timeout_ms" NUMBER
    "required" NUMBER "state" NUMBER "needs" TEXT "retries" NUMBER "context" TEXT
    "earlier_builds" NUMBER "target" TEXT "carried_from" NUMBER "failed_before" NUMBER
    "family" TEXT "axes" TEXT "runner" TEXT "kind" NUMBER
    "PRIMARY KEY (repo, number, run, job));"

    "CREATE TABLE builds (repo" NUMBER "number" NUMBER "run" NUMBER "job" NUMBER "attempt" NUMBER
    "server" TEXT "path" TEXT "head" TEXT "queue_timeout_ms" NUMBER "timeout_ms" NUMBER
    "wanted_ms" NUMBER "wish" NUMBER "state" NUMBER "verdict" NUMBER "cause" NUMBER "detail" TEXT
    "wait" NUMBER "place" NUMBER "marker" TEXT "sent" TEXT "defaults" TEXT "posts" NUMBER
    "number_floor" NUMBER "session" TEXT "queue_id" NUMBER "build_number" NUMBER
    "jenkins_started_ms" NUMBER "posted_ms" NUMBER "started_ms" NUMBER "ended_ms" NUMBER
    "duration_ms" NUMBER "agent_wait_ms" NUMBER "excused_ms" NUMBER "missing_ms" NUMBER
    "stopped_ms" NUMBER "stops" NUMBER "watch_until_ms" NUMBER "log_lines" NUMBER
    "explained" NUMBER "failed_test_count" NUMBER "failed_tests" TEXT "excerpt" TEXT
    "excerpt_is_tail" NUMBER "kind" NUMBER "cache_stats" NUMBER "repeats_all" NUMBER
    "workflow_run" NUMBER "workflow_attempt" NUMBER "cache_counted" NUMBER "cache_hits" NUMBER
    "cache_requests" NUMBER "cache_percentage" TEXT "steps" TEXT "artifacts" TEXT
    "is_pipeline" NUMBER
    "PRIMARY KEY (repo, number, run, job, attempt));"
    "CREATE INDEX builds_live ON builds (server) WHERE " BUILD_IS_LIVE ";"
    "CREATE INDEX builds_unexplained ON builds (server, (verdict = 2), repo, number)"
    " WHERE explained = 0 AND verdict > 0 AND " HAD_DIAGNOSTICS ";"
    "CREATE INDEX runs_recent ON runs (repo, base, created_ms);"

    "CREATE TABLE statuses (repo" NUMBER "number" NUMBER "context" TEXT "head" TEXT "state" NUMBER
    "description" TEXT "url" TEXT "PRIMARY KEY (repo, number, context));"
    "CREATE INDEX statuses_head ON statuses (repo, head, context);"

    "CREATE TABLE outbox (repo" NUMBER "name" TEXT "number" NUMBER "kind" NUMBER "comment" NUMBER
    "subject" TEXT "head" TEXT "state" NUMBER "body" TEXT "url" TEXT "urgency" NUMBER
    "wanted_seq" NUMBER "wanted_ms" NUMBER "due_at" NUMBER "marker" TEXT "unclear" NUMBER
    "remote_id" NUMBER "sent_digest" TEXT "sent_ms" NUMBER "failures" NUMBER
    "PRIMARY KEY (repo, name));"
    "CREATE INDEX outbox_due ON outbox (urgency, wanted_ms) WHERE due_at > 0;"
    "CREATE INDEX outbox_pull ON outbox (repo, number);",

    "CREATE TABLE replicas (name" TEXT "roles" TEXT "expires_ms" NUMBER "blocked_until_ms" NUMBER
    "PRIMARY KEY (name));"
    "CREATE TABLE leases (role" TEXT "holder" TEXT "term" NUMBER "PRIMARY KEY (role));"
    "ALTER TABLE outbox ADD COLUMN rested_ms BIGINT NOT NULL DEFAULT 0;"
    "CREATE INDEX outbox_unsent ON outbox (repo, number) WHERE due_at > 0;",

    ADD("pulls", "listed_head" TEXT_COLUMN) ADD("pulls", "listed_since_s" NUMBER_COLUMN)
    ADD("pulls", "merge_delay" TEXT_COLUMN) ADD("pulls", "merge_delays" NUMBER_COLUMN)
    ADD("pulls", "removed" NUMBER_COLUMN) ADD("outbox", "refusals" NUMBER_COLUMN)
    ADD("runs", "label_suffices_for" TEXT_COLUMN)
    "UPDATE pulls SET listed_head = head;"

    /* SQLite 3.34 cannot drop a column, so those that move stay behind, unused. */
    "CREATE TABLE subjects (repo" NUMBER "id" NUMBER "kind" NUMBER "name" TEXT "wake_seq" NUMBER
    "due_at" NUMBER "priority" NUMBER "PRIMARY KEY (repo, id));"
    "INSERT INTO subjects (repo, id, wake_seq, due_at, priority)"
    " SELECT repo, number, wake_seq, due_at, unhurried FROM pulls;"
    "DROP INDEX pulls_due;"
    "CREATE INDEX subjects_due ON subjects (repo, priority, due_at, id) WHERE due_at > 0;"
    ADD("repos", "digest_before_run" TEXT_COLUMN)
    RENAME("outbox", "subject", "about") RENAME("outbox", "number", "subject")
    RENAME("statuses", "number", "subject") RENAME("git_tasks", "number", "subject")
    RENAME("runs", "number", "subject") RENAME("jobs", "number", "subject")
    RENAME("builds", "number", "subject")

    ADD("subjects", "work_wakes" NUMBER_COLUMN) ADD("pulls", "other_wakes" NUMBER_COLUMN)
    ADD("pulls", "reread_ms" NUMBER_COLUMN) ADD("pulls", "only_builds" NUMBER_COLUMN)
    ADD("pulls", "bot_id" NUMBER_COLUMN) ADD("subjects", "write_wakes" NUMBER_COLUMN)
    ADD("pulls", "work_wakes" NUMBER_COLUMN) ADD("pulls", "write_wakes" NUMBER_COLUMN)

    "CREATE TABLE changes (repo" NUMBER "subject" NUMBER "run" NUMBER "place" NUMBER "number" NUMBER
    "head" TEXT "inspector" TEXT "PRIMARY KEY (repo, subject, run, place));"
    "INSERT INTO changes (repo, subject, run, number, head, inspector)"
    " SELECT repo, subject, run, subject, head, inspector FROM runs;"
    ADD("runs", "tree" TEXT_COLUMN) ADD("runs", "planned_for" TEXT_COLUMN)
    ADD("builds", "base" TEXT_COLUMN)

    ADD("builds", "handle" TEXT_COLUMN) ADD("builds", "has_diagnostics" NUMBER_COLUMN)
    "UPDATE builds SET has_diagnostics = 1 WHERE verdict > 0 AND " HAD_DIAGNOSTICS ";"
    "DROP INDEX builds_unexplained;"
    "CREATE INDEX builds_unexplained ON builds (server, (verdict = 2), repo, subject)"
    " WHERE " BUILD_IS_UNEXPLAINED ";"
    RENAME("builds", "is_pipeline", "has_steps") RENAME("builds", "missing_ms", "absent_since_ms")
    "UPDATE builds SET has_steps = 1, handle = '{' || " MEMBER("run", "workflow_run")
    " || ',' || " MEMBER("attempt", "workflow_attempt") " || '}' WHERE workflow_run > 0;"
    /* A workflow's build now gets its number only when the attempt that it asked for shows. */
    "UPDATE builds SET build_number = 0 WHERE kind = 1 AND posts > 0 AND state <> 4;"
    "UPDATE builds SET handle = '{' || " MEMBER("floor", "number_floor")
    " || ',' || " MEMBER("session", "replace(replace(session, '\\', '\\\\'), '\"', '\\\"')")
    " || ',' || " MEMBER("queue_id", "queue_id")
    " || ',' || " MEMBER("started_ms", "jenkins_started_ms") " || '}' WHERE kind <> 1;"

    ADD("subjects", "rests_until_ms" NUMBER_COLUMN)
    "DROP INDEX builds_live;"
    "CREATE INDEX builds_live ON builds (server, (CASE WHEN state = 0 AND wish = 0 AND wait = 1 AND"
    " place = 0 AND watch_until_ms = 0 THEN 1 ELSE 0 END), repo, subject, (attempt > 1), wanted_ms, job)"
    " WHERE " BUILD_IS_LIVE ";"

    "CREATE TABLE tested_branches (repo" NUMBER "subject" NUMBER "name" TEXT "covered" NUMBER
    "run" NUMBER "runs" NUMBER "requested" TEXT "watched_tip" TEXT "failures" NUMBER "reason" TEXT
    "hinted_ms" NUMBER "PRIMARY KEY (repo, subject));"
    "CREATE TABLE branch_results (repo" NUMBER "branch" TEXT "name" TEXT "passed_on" TEXT
    "passed_run_ms" NUMBER "pass_stale_ms" NUMBER "breakage" NUMBER "last_good" TEXT
    "first_bad" TEXT "fixed_on" TEXT "since_ms" NUMBER "until_ms" NUMBER "failed_tests" TEXT
    "failed_test_count" NUMBER "PRIMARY KEY (repo, branch, name));"
    "CREATE INDEX runs_tree ON runs (repo, tree);"
    ADD("repos", "default_branch" TEXT_COLUMN) ADD("runs", "target_told" NUMBER_COLUMN)
    ADD("jobs", "carried_pull" NUMBER_COLUMN) ADD("jobs", "failed_on_other_tree" NUMBER_COLUMN)
    ADD("jobs", "blame" NUMBER_COLUMN) ADD("jobs", "broken_at" TEXT_COLUMN)

    "CREATE TABLE paces (lane" NUMBER "ahead" NUMBER "at_ms" NUMBER "slow_until_ms" NUMBER
    "PRIMARY KEY (lane));"
    "CREATE TABLE content_writes (repo" NUMBER "at_ms" NUMBER_COLUMN ");"
    ADD("outbox", "since_s" NUMBER_COLUMN)
    "DROP INDEX outbox_due;"
    "CREATE INDEX outbox_due ON outbox (repo, urgency, " WRITE_LANE ", wanted_ms) WHERE due_at > 0;"
    "CREATE INDEX outbox_later ON outbox (due_at) WHERE due_at > 0;"

    RENAME("git_tasks", "failures", "tries") ADD("git_tasks", "tree" TEXT_COLUMN)
    ADD("git_tasks", "outcome" NUMBER_COLUMN)
    "UPDATE git_tasks SET outcome = CASE WHEN error <> '' AND tries = 0 THEN 4"
    " WHEN conflicts NOT IN ('', '[]') THEN 3 WHEN error <> '' THEN 1"
    " WHEN finished_ms > 0 THEN 2 ELSE 0 END;",

    "CREATE TABLE controls (id" NUMBER "kind" NUMBER "repo" TEXT "repo_id" NUMBER "pull" NUMBER
    "server" TEXT "runner" TEXT "job" TEXT "is_of_merges" NUMBER "who" TEXT "reason" TEXT
    "at_ms" NUMBER "until_ms" NUMBER "ended_ms" NUMBER "PRIMARY KEY (id));"
    "CREATE INDEX controls_pauses ON controls (id) WHERE " PAUSE_IS_IN_FORCE ";"
    "CREATE TABLE control_tasks (repo" NUMBER "subject" NUMBER "control" NUMBER "kind" NUMBER
    "run" NUMBER "head" TEXT "jobs" TEXT "reason" TEXT "PRIMARY KEY (repo, subject, control));"
    "CREATE TABLE health_reports (replica" TEXT "problems" TEXT "token_expires_s" NUMBER
    "PRIMARY KEY (replica));"
    "CREATE TABLE forecasts (repo" NUMBER "subject" NUMBER "run" NUMBER "server" TEXT "place" NUMBER
    "runner" TEXT "is_stuck" NUMBER "starts_ms" NUMBER "ends_ms" NUMBER "made_ms" NUMBER
    "PRIMARY KEY (repo, subject, run, server));"
    "CREATE TABLE job_times (repo" NUMBER "name" TEXT "typical_ms" NUMBER "updated_ms" NUMBER
    "PRIMARY KEY (repo, name));"
    "INSERT INTO job_times (repo, name, typical_ms, updated_ms)"
    " SELECT b.repo, j.name, CAST(avg(b.duration_ms - b.agent_wait_ms) AS BIGINT), max(b.ended_ms)"
    " FROM builds b JOIN jobs j ON (j.repo, j.subject, j.run, j.job) = (b.repo, b.subject, b.run, b.job)"
    " WHERE b.verdict = 1 AND b.duration_ms > b.agent_wait_ms GROUP BY b.repo, j.name;"

    ADD("pulls", "retest_jobs" TEXT_COLUMN) ADD("pulls", "failed_last" TEXT_COLUMN)
    ADD("pulls", "cancelled_jobs" TEXT_COLUMN)
    ADD("runs", "active_ms" NUMBER_COLUMN) ADD("runs", "has_priority" NUMBER_COLUMN)
    ADD("runs", "cancel_reason" TEXT_COLUMN) ADD("jobs", "is_cut_short" NUMBER_COLUMN)
    "UPDATE runs SET active_ms = created_ms;"
    ADD("builds", "name" TEXT_COLUMN) ADD("builds", "family" TEXT_COLUMN)
    ADD("builds", "runner" TEXT_COLUMN) ADD("builds", "failed_last" NUMBER_COLUMN)
    ADD("builds", "why" TEXT_COLUMN) ADD("builds", "is_stuck" NUMBER_COLUMN)
    ADD("builds", "fails_fast" NUMBER_COLUMN)
    "UPDATE builds SET (name, family, runner) = (SELECT name, family, runner FROM jobs j"
    " WHERE (j.repo, j.subject, j.run, j.job) = (builds.repo, builds.subject, builds.run, builds.job))"
    " WHERE " BUILD_IS_LIVE ";"
    "DROP INDEX builds_live;"
    "CREATE INDEX builds_live ON builds (server, " BUILD_IS_PARKED ", repo, subject, run)"
    " WHERE " BUILD_IS_LIVE ";"

    ADD("builds", "fault" NUMBER_COLUMN) ADD("builds", "locations" TEXT_COLUMN)
    ADD("runs", "failure_comment" NUMBER_COLUMN) ADD("runs", "told_failures" TEXT_COLUMN)
    ADD("runs", "shown_failures" NUMBER_COLUMN)

    "CREATE TABLE check_runs (repo" NUMBER "number" NUMBER "head" TEXT "serial" NUMBER "name" TEXT
    "run" NUMBER "state" NUMBER "PRIMARY KEY (repo, number, head));"
    "CREATE TABLE presses (repo" NUMBER "number" NUMBER "event" TEXT "head" TEXT "actor" TEXT
    "actor_id" NUMBER "at_ms" NUMBER "PRIMARY KEY (repo, number, event));"
    ADD("pulls", "check_runs" NUMBER_COLUMN) ADD("outbox", "check_run" NUMBER_COLUMN)
    ADD("outbox", "title" TEXT_COLUMN) ADD("outbox", "conclusion" TEXT_COLUMN)
    ADD("outbox", "annotations" TEXT_COLUMN) ADD("outbox", "suite_id" NUMBER_COLUMN)

    "CREATE TABLE queues (repo" NUMBER "subject" NUMBER "name" TEXT "runs" NUMBER "watched_tip" TEXT
    "failures" NUMBER "refetches" NUMBER "fetch_after_ms" NUMBER "is_landing" NUMBER "landing_on" TEXT
    "landing_tree" TEXT "was_upset" NUMBER "has_branches" NUMBER "push_failures" NUMBER
    "push_error" TEXT "narrowed_on" TEXT "reason" TEXT "hinted_ms" NUMBER "PRIMARY KEY (repo, subject));"
    "CREATE TABLE queue_entries (repo" NUMBER "subject" NUMBER "number" NUMBER "ticket" NUMBER
    "head" TEXT "place" NUMBER "state" NUMBER "batch" NUMBER "run" NUMBER "job" TEXT "conflicts" TEXT
    "onto" TEXT "fetched_ms" NUMBER "ends_batch" NUMBER "is_under_test" NUMBER "set_aside_on" TEXT
    "words" TEXT "PRIMARY KEY (repo, subject, number));"
    "CREATE TABLE merge_groups (repo" NUMBER "subject" NUMBER "name" TEXT "head" TEXT "run" NUMBER
    "runs" NUMBER "failures" NUMBER "refetches" NUMBER "reason" TEXT "hinted_ms" NUMBER
    "PRIMARY KEY (repo, subject));"
    "CREATE INDEX merge_groups_name ON merge_groups (repo, name);"
    "CREATE TABLE layers (repo" NUMBER "subject" NUMBER "place" NUMBER "number" NUMBER "head" TEXT
    "merged" TEXT "tree" TEXT "conflicts" TEXT "is_pushed" NUMBER "asked_ms" NUMBER
    "PRIMARY KEY (repo, subject, place));"
    "CREATE INDEX runs_of_queues ON runs (repo, subject) WHERE " RUN_IS_KEPT_BY_QUEUE ";"
    ADD("git_tasks", "heads" TEXT_COLUMN) ADD("git_tasks", "to_push" TEXT_COLUMN)
    ADD("git_tasks", "squashes" NUMBER_COLUMN)
    ADD("git_tasks", "has_branches" NUMBER_COLUMN) ADD("jobs", "redefined_after" NUMBER_COLUMN)
    ADD("pulls", "ejection" TEXT_COLUMN) ADD("pulls", "ejected_for" TEXT_COLUMN)
    ADD("pulls", "watched_checks" TEXT_COLUMN) ADD("pulls", "tried_on" TEXT_COLUMN)
    ADD("pulls", "landed" TEXT_COLUMN) ADD("pulls", "is_cleared" NUMBER_COLUMN)
    ADD("pulls", "is_approved" NUMBER_COLUMN)
    "UPDATE pulls SET line_ticket = line_ticket + (SELECT max(updated_at) * 1000 FROM pulls)"
    " WHERE line_ticket > 0;"
    "UPDATE pulls SET is_cleared = 1 WHERE line_ticket > 0 AND EXISTS (SELECT 1 FROM runs r"
    " WHERE (r.repo, r.subject, r.run) = (pulls.repo, pulls.number, pulls.run) AND r.verdict = 1);"
    "UPDATE pulls SET tried_on = (SELECT target FROM runs r"
    " WHERE (r.repo, r.subject, r.run) = (pulls.repo, pulls.number, pulls.run))"
    " WHERE merge_refusal <> '' AND EXISTS (SELECT 1 FROM runs r"
    " WHERE (r.repo, r.subject, r.run) = (pulls.repo, pulls.number, pulls.run));",

    /* An open pull request gets its standing at the refresh that follows every upgrade. */
    ADD("pulls", "standing" NUMBER_COLUMN) ADD("pulls", "awaits" NUMBER_COLUMN)
    ADD("pulls", "awaits_since_ms" NUMBER_COLUMN) ADD("pulls", "search_text" TEXT_COLUMN)
    "UPDATE pulls SET search_text = lower(title) || ' @' || lower(author) || ' #' || number || ' ',"
    " standing = CASE WHEN open = 1 THEN 0 WHEN reason = 'Merged' THEN 1 ELSE 2 END;"
    "CREATE TABLE departures (repo" NUMBER "number" NUMBER "ticket" NUMBER "base" TEXT "head" TEXT
    "cause" NUMBER "detail" TEXT "run" NUMBER "left_ms" NUMBER "PRIMARY KEY (repo, number, ticket));"

    "CREATE TABLE jobs_files (repo" NUMBER "version" TEXT "text" TEXT "used_ms" NUMBER
    "PRIMARY KEY (repo, version));"
    ADD("queue_entries", "job_labels" TEXT_COLUMN)
    ADD_FILE_CHOICE("git_tasks") ADD_FILE_CHOICE("layers") ADD_FILE_CHOICE("runs")
    ADD_FILE_CHOICE("tested_branches") ADD("tested_branches", "jobs_file_tip" TEXT_COLUMN)
    ADD("git_tasks", "own_file_problems" TEXT_COLUMN) ADD("runs", "job_labels" TEXT_COLUMN)

    "CREATE TABLE build_branches (repo" NUMBER "name" TEXT "merged" TEXT "head" TEXT "target" TEXT
    "tree" TEXT "is_wanted" NUMBER "due_at" NUMBER "failures" NUMBER "error" TEXT
    "PRIMARY KEY (repo, name));"
    ADD("builds", "merged" TEXT_COLUMN) ADD("builds", "has_asked_for_branch" NUMBER_COLUMN)
    ADD("builds", "branch_pushed_ms" NUMBER_COLUMN),
};
/* clang-format on */

int64_t schema_version(Db *db)
{
    return db_number(db, "SELECT coalesce(max(version), 0) FROM migrations", NO_VALUES);
}

bool schema_check_not_newer(int64_t version, GError **error)
{
    const int64_t newest = G_N_ELEMENTS(migrations);
    if (version > newest)
        return error_set(error, ERROR_LOCAL,
                         "the database has format %d, from a newer autotester; this one reads up "
                         "to format %d. Upgrade, or restore a backup",
                         (int)version, (int)newest);
    return true;
}

bool schema_migrate(Db *db, GError **error)
{
    const int64_t newest = G_N_ELEMENTS(migrations);
    db_begin(db, DB_UPGRADE); /* Replicas that start together take turns here. */
    db_script(db, "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)");
    int64_t version = schema_version(db);
    for (int64_t next = version + 1; next <= newest; next++) {
        g_autoptr(GString) sql = g_string_new(migrations[next - 1]);
        g_string_replace(sql, TEXT_TYPE, db_text_type(db), 0);
        db_script(db, sql->str);
        db_run(db, "INSERT INTO migrations (version) VALUES (?1)", VALUES(V(next)));
    }
    if (!db_end(db, error))
        return false;
    return schema_check_not_newer(version, error);
}

bool schema_check(Db *db, GError **error)
{
    db_begin(db, DB_READ);
    int64_t version = schema_version(db);
    if (!db_end(db, error) || !schema_check_not_newer(version, error))
        return false;
    return version == G_N_ELEMENTS(migrations) ||
           error_set(error, ERROR_LOCAL,
                     "the database has the older format %d; `autotester serve` upgrades it",
                     (int)version);
}
