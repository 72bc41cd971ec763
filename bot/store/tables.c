/* Which fields each table keeps, and who may update them. */
#include "bot/model/branch.h"
#include "bot/model/check_run.h"
#include "bot/model/line.h"
#include "bot/model/outgoing.h"
#include "bot/model/queue.h"
#include "bot/policy/assignments.h"
#include "bot/store/rows.h"

/* clang-format off */
#define TYPE_OF(field) _Generic(((ROW *)0)->field, int: COLUMN_INT, unsigned: COLUMN_INT, \
    int64_t: COLUMN_INT64, bool: COLUMN_BOOL, const char *: COLUMN_TEXT, Sha: COLUMN_SHA, \
    List *: COLUMN_STRINGS, const List *: COLUMN_STRINGS)
#define COLUMN(field, owner) { #field, TYPE_OF(field), offsetof(ROW, field), owner }
#define STORED_AS(name, field, owner) { name, TYPE_OF(field), offsetof(ROW, field), owner }
#define PAIRS(field, owner) { #field, COLUMN_PAIRS, offsetof(ROW, field), owner }
#define CACHE(field) { "cache_" #field, TYPE_OF(cache.field), offsetof(ROW, cache.field), OWNER_EXPLAINER }
#define CHECKOUT(field) STORED_AS(#field, checkout.field, OWNER_NOBODY)
#define FILE_CHOICE(owner) STORED_AS("file_version", jobs_file.version, owner), \
    STORED_AS("file_problem", jobs_file.problem, owner), STORED_AS("file_judged_for", jobs_file.judged_for, owner)
#define KEY(field) COLUMN(field, OWNER_KEY)
#define ONCE(field) COLUMN(field, OWNER_NOBODY)
#define WORKER(field) COLUMN(field, OWNER_WORKER)
#define EXECUTOR(field) COLUMN(field, OWNER_EXECUTOR)
#define EXPLAINER(field) COLUMN(field, OWNER_EXPLAINER)
#define TABLE(name, ...) TABLE_STORED_AS(#name, name, __VA_ARGS__)
#define TABLE_STORED_AS(stored_name, name, ...) \
    static const Column name##_columns[] = { __VA_ARGS__ }; \
    G_STATIC_ASSERT(G_N_ELEMENTS(name##_columns) <= DB_MOST_COLUMNS); \
    const Table name##_table = { stored_name, sizeof(ROW), name##_columns, G_N_ELEMENTS(name##_columns), \
                                 &(Statements){ 0 } }

#define ROW Repo
TABLE(repos, KEY(id), WORKER(name), WORKER(full_name), ONCE(first_seen_s), WORKER(cursor_s),
      WORKER(default_branch), WORKER(digest), WORKER(digest_before_run));
#undef ROW

#define ROW Subject
TABLE(subjects, KEY(repo), KEY(id), ONCE(kind), ONCE(name), ONCE(wake_seq), ONCE(work_wakes),
      ONCE(write_wakes));
#undef ROW

#define ROW Pull
TABLE(pulls, KEY(repo), KEY(number), WORKER(title), WORKER(author), WORKER(open), WORKER(dormant),
      WORKER(head), WORKER(base), STORED_AS("updated_at", updated_at_s, OWNER_WORKER),
      WORKER(read_at_s), WORKER(head_seen_s), WORKER(previous_head), WORKER(previous_head_s),
      WORKER(retargeted_s), WORKER(reopened_s), WORKER(label_event), WORKER(label_seen_ms),
      WORKER(commands_from_s), WORKER(inspector), WORKER(inspected), WORKER(inspected_s),
      WORKER(inspection_told), WORKER(run), WORKER(runs), WORKER(watched_target), WORKER(comments),
      WORKER(notice), WORKER(notice_comment), WORKER(approval_told), WORKER(failures),
      WORKER(reason), WORKER(head_seen_ms), WORKER(retest), WORKER(retest_by), WORKER(requested),
      WORKER(ready_ms), WORKER(in_line), WORKER(merge_ms), WORKER(merged_onto), WORKER(merge_tries),
      WORKER(merge_basis), WORKER(merge_refusal), WORKER(inspected_by_sha), WORKER(needs_sha),
      WORKER(merge_delay), WORKER(merge_delays), WORKER(removed),
      WORKER(work_wakes), WORKER(write_wakes), WORKER(other_wakes),
      WORKER(reread_ms), WORKER(only_builds), WORKER(bot_id), WORKER(retest_jobs),
      WORKER(cancelled_jobs), WORKER(failed_last), WORKER(ejection), WORKER(ejected_for),
      WORKER(watched_checks), WORKER(tried_on), WORKER(landed), WORKER(is_cleared), WORKER(is_approved),
      WORKER(check_runs), WORKER(standing), WORKER(awaits), WORKER(awaits_since_ms), ONCE(line_ticket),
      ONCE(hinted_ms), ONCE(labeled_head), ONCE(labeled_s), ONCE(listed_head),
      ONCE(listed_since_s));
#undef ROW

#define ROW Branch
TABLE(tested_branches, KEY(repo), KEY(subject), ONCE(name), WORKER(covered), WORKER(run), WORKER(runs),
      WORKER(requested), WORKER(watched_tip), WORKER(failures), WORKER(reason), ONCE(hinted_ms),
      FILE_CHOICE(OWNER_WORKER), WORKER(jobs_file_tip));
#undef ROW

#define ROW BranchResult
TABLE(branch_results, KEY(repo), KEY(branch), KEY(name), WORKER(passed_on), WORKER(passed_run_ms),
      WORKER(pass_stale_ms), WORKER(breakage), WORKER(last_good), WORKER(first_bad),
      WORKER(fixed_on), WORKER(since_ms), WORKER(until_ms), WORKER(failed_tests),
      WORKER(failed_test_count));
#undef ROW

#define ROW Queue
TABLE(queues, KEY(repo), KEY(subject), ONCE(name), WORKER(runs), WORKER(watched_tip), WORKER(failures),
      WORKER(refetches), WORKER(fetch_after_ms), WORKER(is_landing), WORKER(landing_on),
      WORKER(landing_tree), WORKER(was_upset), WORKER(has_branches), WORKER(push_failures),
      WORKER(push_error), WORKER(narrowed_on), WORKER(reason), ONCE(hinted_ms));
#undef ROW

#define ROW QueueEntry
TABLE(queue_entries, KEY(repo), KEY(subject), KEY(number), WORKER(ticket), WORKER(head), WORKER(place),
      WORKER(state), WORKER(batch), WORKER(run), WORKER(job), WORKER(conflicts), WORKER(onto),
      WORKER(fetched_ms), WORKER(ends_batch), WORKER(is_under_test), WORKER(set_aside_on), WORKER(words),
      WORKER(job_labels));
#undef ROW

#define ROW Departure
TABLE(departures, KEY(repo), KEY(number), KEY(ticket), ONCE(base), ONCE(head), ONCE(cause), ONCE(detail),
      ONCE(run), ONCE(left_ms));
#undef ROW

#define ROW MergeGroup
TABLE(merge_groups, KEY(repo), KEY(subject), ONCE(name), WORKER(head), WORKER(run), WORKER(runs),
      WORKER(failures), WORKER(refetches), WORKER(reason), ONCE(hinted_ms));
#undef ROW

#define ROW Layer
TABLE(layers, KEY(repo), KEY(subject), KEY(place), ONCE(number), ONCE(head), ONCE(merged), ONCE(tree),
      ONCE(conflicts), ONCE(is_pushed), ONCE(asked_ms), FILE_CHOICE(OWNER_NOBODY));
#undef ROW

#define ROW CommandRecord
TABLE_STORED_AS("judgements", command_records,
      KEY(repo), KEY(number), KEY(event), ONCE(kind), ONCE(argument), ONCE(actor),
      ONCE(actor_id), ONCE(head), ONCE(base), STORED_AS("ruling", result, OWNER_NOBODY), ONCE(judged_ms));
#undef ROW

#define ROW CheckRun
TABLE(check_runs, KEY(repo), KEY(number), KEY(head), WORKER(serial), WORKER(name), WORKER(run),
      WORKER(state));
#undef ROW

#define ROW Press
TABLE(presses, KEY(repo), KEY(number), KEY(event), ONCE(head), ONCE(actor), ONCE(actor_id), ONCE(at_ms));
#undef ROW

#define ROW GitTask
TABLE(git_tasks, KEY(repo), KEY(subject), ONCE(serial), ONCE(head), ONCE(branch), EXECUTOR(due_at),
      EXECUTOR(outcome), EXECUTOR(tries), EXECUTOR(error), EXECUTOR(finished_ms), EXECUTOR(tree),
      EXECUTOR(target),
      EXECUTOR(merged), EXECUTOR(conflicts), EXECUTOR(changed), EXECUTOR(too_many_changes),
      FILE_CHOICE(OWNER_EXECUTOR), EXECUTOR(own_file_problems),
      PAIRS(heads, OWNER_NOBODY), ONCE(squashes), ONCE(to_push), ONCE(has_branches));
#undef ROW

#define ROW StoredJobsFile
TABLE(jobs_files, KEY(repo), KEY(version), ONCE(text), EXECUTOR(used_ms));
#undef ROW

#define ROW PushTask
TABLE_STORED_AS("branches", pushes, KEY(repo), KEY(number), ONCE(serial), ONCE(wanted), ONCE(since_s), EXECUTOR(due_at),
      EXECUTOR(failures), EXECUTOR(error), EXECUTOR(pushed_ms));
#undef ROW

#define ROW BuildBranch
TABLE(build_branches, KEY(repo), KEY(name), ONCE(merged), ONCE(head), ONCE(target), ONCE(tree),
      EXECUTOR(is_wanted), EXECUTOR(due_at), EXECUTOR(failures), EXECUTOR(error));
#undef ROW

#define ROW Run
TABLE(runs, KEY(repo), KEY(subject), KEY(run), ONCE(head), CHECKOUT(base), CHECKOUT(target),
      CHECKOUT(merged), CHECKOUT(tree), ONCE(author),
      ONCE(source_repo), ONCE(source_branch), ONCE(target_repo),
      ONCE(labels), PAIRS(support, OWNER_NOBODY), ONCE(changed), ONCE(too_many_changes),
      ONCE(read_at_s), ONCE(created_ms), ONCE(reason), ONCE(asked_by),
      WORKER(verdict_ms), WORKER(verdict_told), WORKER(needs_no_jobs), WORKER(cancelled_by),
      WORKER(optional_untold), WORKER(planned_for), WORKER(target_told), WORKER(label_suffices_for),
      WORKER(active_ms), WORKER(has_priority), WORKER(cancel_reason),
      WORKER(failure_comment), WORKER(told_failures), WORKER(shown_failures),
      FILE_CHOICE(OWNER_WORKER), WORKER(job_labels),
      WORKER(ended_ms), WORKER(verdict), WORKER(ending), WORKER(comment), WORKER(tells_inspection));
#undef ROW

#define ROW Change
TABLE(changes, KEY(repo), KEY(subject), KEY(run), KEY(place), ONCE(number), ONCE(head),
      ONCE(inspector));
#undef ROW

#define ROW Job
TABLE(jobs, KEY(repo), KEY(subject), KEY(run), KEY(job), ONCE(name), WORKER(definition),
      WORKER(server), WORKER(path), PAIRS(parameters, OWNER_WORKER), PAIRS(offered, OWNER_WORKER),
      WORKER(unsafe), WORKER(carriers), WORKER(same_as),
      WORKER(queue_timeout_ms), WORKER(timeout_ms),
      WORKER(needs), WORKER(retries), WORKER(context), WORKER(required), WORKER(state),
      WORKER(earlier_builds), WORKER(target), WORKER(carried_from), WORKER(failed_before),
      WORKER(carried_pull), WORKER(failed_on_other_tree), WORKER(blame), WORKER(broken_at),
      WORKER(family), PAIRS(axes, OWNER_WORKER), WORKER(runner), WORKER(kind), WORKER(is_cut_short),
      WORKER(redefined_after));
#undef ROW

#define ROW Build
TABLE(builds, KEY(repo), KEY(subject), KEY(run), KEY(job), KEY(attempt), ONCE(server),
      EXECUTOR(path), EXECUTOR(has_steps), EXECUTOR(has_diagnostics),
      ONCE(head), ONCE(base), ONCE(queue_timeout_ms), ONCE(timeout_ms), ONCE(wanted_ms), ONCE(log_lines),
      ONCE(kind), ONCE(cache_stats), ONCE(repeats_all), ONCE(name), ONCE(family), ONCE(failed_last),
      WORKER(wish), WORKER(runner), WORKER(fails_fast),
      EXECUTOR(state), EXECUTOR(verdict), EXECUTOR(cause), EXECUTOR(detail), EXECUTOR(wait),
      EXECUTOR(why), EXECUTOR(is_stuck), EXECUTOR(marker), PAIRS(sent, OWNER_EXECUTOR),
      PAIRS(defaults, OWNER_EXECUTOR), EXECUTOR(posts), PAIRS(handle, OWNER_EXECUTOR),
      EXECUTOR(build_number), EXECUTOR(posted_ms),
      EXECUTOR(started_ms), EXECUTOR(ended_ms), EXECUTOR(duration_ms), EXECUTOR(agent_wait_ms),
      STORED_AS("excused_ms", paused_ms, OWNER_EXECUTOR), EXECUTOR(absent_since_ms), EXECUTOR(stopped_ms), EXECUTOR(stops),
      EXECUTOR(watch_until_ms), ONCE(merged), EXECUTOR(has_asked_for_branch), EXECUTOR(branch_pushed_ms),
      EXPLAINER(explained), EXPLAINER(failed_test_count), PAIRS(failed_tests, OWNER_EXPLAINER),
      EXPLAINER(excerpt), EXPLAINER(excerpt_is_tail), CACHE(counted), CACHE(hits), CACHE(requests),
      CACHE(percentage), { "steps", COLUMN_STEPS, offsetof(ROW, steps), OWNER_EXPLAINER },
      PAIRS(artifacts, OWNER_EXPLAINER), EXPLAINER(fault),
      { "locations", COLUMN_LOCATIONS, offsetof(ROW, locations), OWNER_EXPLAINER });
#undef ROW

#define ROW JobTime
TABLE(job_times, KEY(repo), KEY(name), EXECUTOR(typical_ms), EXECUTOR(updated_ms));
#undef ROW

#define ROW Forecast
TABLE(forecasts, KEY(repo), KEY(subject), KEY(run), KEY(server), EXECUTOR(place), EXECUTOR(runner),
      EXECUTOR(is_stuck), EXECUTOR(starts_ms), EXECUTOR(ends_ms), EXECUTOR(made_ms));
#undef ROW

#define ROW Control
#define SELECTOR(field) STORED_AS(#field, selector.field, OWNER_NOBODY)
TABLE(controls, KEY(id), ONCE(kind), SELECTOR(repo), SELECTOR(repo_id), SELECTOR(pull), SELECTOR(server),
      SELECTOR(runner), SELECTOR(job), ONCE(is_of_merges), ONCE(who), ONCE(reason), ONCE(at_ms),
      ONCE(until_ms), ONCE(ended_ms));
#undef ROW

#define ROW ControlTask
TABLE(control_tasks, KEY(repo), KEY(subject), KEY(control), ONCE(kind), ONCE(run), ONCE(head),
      ONCE(jobs), ONCE(reason));
#undef ROW

#define ROW HealthReport
TABLE(health_reports, KEY(replica), PAIRS(problems, OWNER_WORKER), WORKER(token_expires_s));
#undef ROW

#define ROW Status
TABLE(statuses, KEY(repo), KEY(subject), KEY(context), WORKER(head), WORKER(state),
      WORKER(description), WORKER(url));
#undef ROW

#define ROW Write
TABLE(outbox, KEY(repo), KEY(name), WORKER(subject), ONCE(kind), ONCE(comment), ONCE(about),
      ONCE(head), WORKER(state), WORKER(body), WORKER(url), WORKER(urgency), WORKER(wanted_seq),
      WORKER(wanted_ms), WORKER(due_at), ONCE(since_s), ONCE(check_run), WORKER(title), WORKER(conclusion),
      { "annotations", COLUMN_LOCATIONS, offsetof(ROW, annotations), OWNER_WORKER }, EXECUTOR(suite_id),
      EXECUTOR(marker), EXECUTOR(unclear), EXECUTOR(remote_id), EXECUTOR(sent_digest),
      EXECUTOR(sent_ms), EXECUTOR(failures), EXECUTOR(refusals));
#undef ROW

#define ROW LanePace
TABLE(paces, KEY(lane), EXECUTOR(ahead), EXECUTOR(at_ms), EXECUTOR(slow_until_ms));
#undef ROW

#define ROW Replica
TABLE(replicas, KEY(name), ONCE(roles), WORKER(expires_ms), WORKER(blocked_until_ms));
#undef ROW

#define ROW Holding
TABLE(leases, KEY(role), WORKER(holder), WORKER(term));
#undef ROW
/* clang-format on */
