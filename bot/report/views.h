/* The JSON of /api/v1/, as docs/dashboard.md describes it. Each json_t is a new reference.
 * Every URL is built from the configuration, never taken from a server's answer. */
#pragma once

#include "base/json.h"
#include "bot/model/overview.h"
#include "bot/report/report.h"

typedef struct {
    Pool *pool;
    const Config *config;
    const Repo *repo; /* The one that the thing shown belongs to. */
    int64_t now_ms;
    BuildLink link;
    const List *pauses;  /* Control */
    const List *reports; /* HealthReport */
} View;

/* views.c */
json_t *view_repo(const View *view);
/* Of a list of Status, those that are not a job's own. */
json_t *view_statuses(const View *view, const List *statuses);
json_t *view_command_record(const View *view, const CommandRecord *record);
/* Of these two, `line` is read only if the server is configured with runners. */
json_t *view_runners(const ServerConfig *server, const Line *line);
json_t *view_server(const View *view, const ServerTally *tally, const Line *line);

/* views_health.c */
json_t *view_controls(Pool *pool, const List *controls);
/* These two add to an array, unless it has the problem already. */
void view_add_problem(json_t *problems, const char *part, const char *text);
void view_add_problems(const View *view, json_t *problems, const Troubles *troubles);
/* The earliest that any replica knows of, or 0. */
int64_t troubles_token_expires_s(const Troubles *troubles);

/* views_pull.c */
/* The name of each Awaits, and then NULL. */
extern const char *const VIEW_AWAITS[];
const char *view_standing(Standing standing);
/* `current` may be NULL. */
json_t *view_pull(const View *view, const Pull *pull, const RunTally *current);

/* views_run.c */
/* The names that `status` and the metrics use too. */
const char *view_job_state(JobState state);
const char *view_verdict(Verdict verdict, const char *if_none);

json_t *view_run(const View *view, const RunTally *tally);
/* `current` may be NULL. */
json_t *view_branch(const View *view, const Branch *branch, const List *branch_results,
                    const RunTally *current);
/* Those of a list of BranchResult that are in this state. */
json_t *view_breakages(const List *branch_results, Breakage breakage);
json_t *view_breakdown(const View *view, const Run *run);
/* `other_failures` are OtherFailure. */
json_t *view_job(const View *view, const Job *job, const List *other_failures);
/* An unfinished build, with what it belongs to and what a forecast has said of it. */
json_t *view_queued(const View *view, const Build *build, const LineBuild *in_line);

/* views_advice.c */
/* An object with `advice`, `tree` and `links`, for a run that has its jobs. */
json_t *view_advice(const View *view, const Run *run);
json_t *view_forecasts(const List *forecasts);

/* views_queue.c */
/* `entries` are QueueEntry. */
json_t *view_merge_queue(const View *view, const Queue *queue, const List *entries);
json_t *view_departure(const View *view, const Departure *departure);
json_t *view_merge_group(const View *view, const MergeGroup *group);

/* views_trends.c: how each job has done over several runs. */
typedef struct Trends Trends;
Trends *trends_new(const View *view);
/* Takes the jobs of one run, newer runs first, and keeps no pointer into them. */
void trends_add(Trends *trends, const List *jobs);
/* For view_trend: the jobs that have a result on a pull request, the most troubled first. */
List *trends_sorted(const Trends *trends);
json_t *view_machine_time(const Trends *trends);
typedef struct Trend Trend;
json_t *view_trend(const Trend *trend);
