/* What the queue's runs know, in the planner's terms. */
#include "bot/policy/jobs_file.h"
#include "bot/policy/queue/evaluation.h"
#include "bot/policy/run/plan.h"
#include "bot/policy/run/select.h"

enum {
    POLLS_AFTER_AN_ERROR = 10,
    ERRORS_LIKE_A_FAILURE = 6,
};

/* A batch that has waited this long for a machine is not about to start. */
#define ABOUT_TO_START_MS MINUTE_MS

int64_t queue_error_retry_ms(const Config *config, const Job *job)
{
    return job_build(job)->ended_ms + POLLS_AFTER_AN_ERROR * config->github.poll_ms;
}

static int count_failures(const Job *job, int retries)
{
    int failures = 0;
    LIST_EACH (const Build, build, job->builds)
        if (build->verdict == VERDICT_PASSED) /* Those before it were flakes. */
            failures = 0;
        else
            failures += build->attempt > job->redefined_after && build->verdict == VERDICT_FAILED;
    failures -= job_awaits_log(job);
    return failures > MAX(1, retries) ? FAILURES_TO_BE_SURE : MIN(failures, 1);
}

/* An error says nothing about a change, but one that a change causes must not hold the queue for
 * good. So lasting errors are searched for as a failure is, unless the job has passed anywhere
 * since the last: then its machines may simply have come back. */
static bool errs_for_good(const QueueEvaluation *eval, const Job *job)
{
    int errors = 0;
    LIST_EACH (const Build, build, job->builds)
        errors += build->attempt > job->redefined_after && build->verdict == VERDICT_ERROR;
    if (job->state != JOB_ERROR || errors < ERRORS_LIKE_A_FAILURE)
        return false;
    LIST_EACH (const Run, run, eval->out->runs) {
        const Job *other = run_job(run, job->name);
        if (other && other->state == JOB_PASSED &&
            job_build(other)->ended_ms > job_build(job)->ended_ms)
            return false;
    }
    return true;
}

static bool is_building(const QueueEvaluation *eval, const Job *job)
{
    const Build *build = job_build(job);
    if (job->state == JOB_ERROR)
        return true; /* It will be, and its errors must go on counting. */
    return !job_is_settled(job) && build &&
           (build->state != BUILD_WANTED ||
            eval->context.now_ms < build->wanted_ms + ABOUT_TO_START_MS);
}

/* A job cannot be tried where one that it needs surely fails, which is as bad as failing. */
static void heed_needs(const Board *board, int prefix, const List *jobs, GHashTable *columns)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int column = 0; column < board->jobs; column++) {
            Trial *trial = board_trial(board, prefix, column);
            const JobConfig *job = list_at(jobs, column);
            LIST_EACH (const char, name, trial->has_passed ? NULL : job->needs) {
                const Trial *need =
                    board_trial(board, prefix, GPOINTER_TO_INT(g_hash_table_lookup(columns, name)));
                if (!need->has_passed && need->failures >= FAILURES_TO_BE_SURE &&
                    trial->failures < FAILURES_TO_BE_SURE) {
                    trial->failures = FAILURES_TO_BE_SURE;
                    has_changed = true;
                }
            }
        }
    }
}

static void read_run(const QueueEvaluation *eval, const Board *board, int prefix, const List *jobs,
                     GHashTable *columns)
{
    const Run *run = batches_find(eval, prefix);
    if (!run)
        return;
    const QueueEntry *first = prefix == 1 ? ((Prefix *)list_at(eval->prefixes, 1))->entry : NULL;
    GHashTable *excused = jobs_file_excused(eval->pool, eval->context.repo,
                                            first ? first->member->run->changed : NULL, run);
    LIST_EACH (const Job, job, run->jobs) {
        void *column = NULL;
        if (job->state == JOB_DROPPED ||
            !g_hash_table_lookup_extended(columns, job->name, NULL, &column))
            continue;
        const JobConfig *configured = list_at(jobs, GPOINTER_TO_INT(column));
        Trial *trial = board_trial(board, prefix, GPOINTER_TO_INT(column));
        trial->has_passed =
            job_has_fresh_pass(&eval->context, job) || g_hash_table_contains(excused, job->name);
        /* Errors never show the target to be broken: nothing would try it again. */
        trial->failures = prefix && errs_for_good(eval, job)
                              ? FAILURES_TO_BE_SURE
                              : count_failures(job, configured->retries);
        trial->is_building = is_building(eval, job);
    }
    heed_needs(board, prefix, jobs, columns);
}

static int64_t first_failure_ms(const Job *job)
{
    LIST_EACH (const Build, build, job->builds)
        if (build->attempt > job->redefined_after &&
            (build->verdict == VERDICT_FAILED || build->verdict == VERDICT_ERROR))
            return build->ended_ms;
    return 0;
}

/* A job can break with no commit, as when its machine does. So the first in line is blamed only by
 * a pass on the bare tip that is newer than its failure. */
static void doubt_passes_of_tip(const QueueEvaluation *eval, const Board *board, const List *jobs)
{
    const Run *tip = batches_find(eval, 0), *first = board->length ? batches_find(eval, 1) : NULL;
    for (int column = 0; tip && first && column < board->jobs; column++) {
        const char *name = ((const JobConfig *)list_at(jobs, column))->name;
        Trial *trial = board_trial(board, 0, column);
        if (trial->has_passed && board_trial(board, 1, column)->failures &&
            !board_trial(board, 1, column)->has_passed && run_job(first, name))
            trial->has_passed =
                job_build(run_job(tip, name))->ended_ms >= first_failure_ms(run_job(first, name));
    }
}

/* By job: the first prefix that needs it. */
static GHashTable *first_needs(const QueueEvaluation *eval)
{
    GHashTable *firsts = pool_table(eval->pool);
    for (guint prefix = eval->prefixes->len - 1; prefix > 0; prefix--) {
        const QueueEntry *entry = ((Prefix *)list_at(eval->prefixes, prefix))->entry;
        GHashTableIter each;
        g_hash_table_iter_init(
            &each, select_for_queue(eval->pool, eval->context.repo, entry->member->run));
        for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
            g_hash_table_insert(firsts, name, GUINT_TO_POINTER(prefix));
    }
    return firsts;
}

Board board_of(QueueEvaluation *eval, List **jobs)
{
    Pool *pool = eval->pool;
    GHashTable *firsts = first_needs(eval), *columns = pool_table(pool);
    *jobs = pool_list(pool);
    LIST_EACH (const JobConfig, job, eval->context.repo->jobs) {
        if (!g_hash_table_contains(firsts, job->name))
            continue;
        g_hash_table_insert(columns, (char *)job->name, GUINT_TO_POINTER((*jobs)->len));
        list_add(*jobs, job);
    }
    Board board =
        board_new(pool, (int)eval->prefixes->len - 1, (int)(*jobs)->len, eval->batch, eval->depth);
    for (int prefix = 0; prefix <= board.length; prefix++) {
        const QueueEntry *entry = ((Prefix *)list_at(eval->prefixes, prefix))->entry;
        board.ends_batch[prefix] = entry && entry->ends_batch;
        for (int column = 0; column < board.jobs; column++) {
            const JobConfig *job = list_at(*jobs, column);
            board_trial(&board, prefix, column)->is_needed =
                prefix >= GPOINTER_TO_INT(g_hash_table_lookup(firsts, job->name));
        }
        read_run(eval, &board, prefix, *jobs, columns);
    }
    doubt_passes_of_tip(eval, &board, *jobs);
    return board;
}
