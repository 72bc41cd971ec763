/* Why a dispatched workflow failed, from the logs of its failed jobs. */
#include "bot/backends/actions/internal.h"
#include "bot/logs/console.h"
#include "bot/logs/job_log.h"

enum {
    MOST_LOGS = 5,
    JOB_NAME_CHARS = 200,
};

static bool read_piece(const char *bytes, size_t size, void *log)
{
    job_log_feed(log, bytes, size);
    return true;
}

static JobLog *new_log(const Diagnosis *diagnosis)
{
    return job_log_new(diagnosis->pool, MAX(diagnosis_log_lines(diagnosis), 1), diagnosis->config);
}

/* A runner that dies uploads no log, or only its start. GitHub then says so among the job's errors.
 */
static LogReading read_errors(const Diagnosis *diagnosis, const GithubJob *job)
{
    JobLog *log = new_log(diagnosis);
    const List *messages =
        github_job_errors(diagnosis_github(diagnosis), diagnosis->pool, diagnosis->repo, job, NULL);
    LIST_EACH (const char, message, messages) {
        job_log_feed(log, message, strlen(message));
        job_log_feed(log, "\n", 1);
    }
    return job_log_finish(log);
}

static bool read_log(const Diagnosis *diagnosis, const GithubJob *job, LogReading *reading,
                     GError **error)
{
    JobLog *log = new_log(diagnosis);
    g_autoptr(GError) problem = NULL;
    github_job_log_read(diagnosis_github(diagnosis), diagnosis->repo, job, read_piece, log,
                        &problem);
    *reading = job_log_finish(log);
    if (!problem && reading->fault == FAULT_UNKNOWN && !job_log_has_failed_step(log)) {
        LogReading errors = read_errors(diagnosis, job);
        if (errors.fault == FAULT_AGENT_LOST)
            *reading = errors;
    }
    /* Nothing in the part that is missing could outweigh an error before it. */
    if (!problem || reading->fault == FAULT_CHANGE)
        return true;
    if (error_is(problem, ERROR_NOT_FOUND)) {
        *reading = read_errors(diagnosis, job);
        if (fault_is_of_machine(reading->fault))
            return true;
        problem->code = ERROR_UNAVAILABLE; /* It may be a moment late. */
    }
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

/* One job's machine does not excuse another's error. Sets `*chosen` to the job that `reading` is
 * of, if any has failed. */
static bool read_failed_jobs(const Diagnosis *diagnosis, const List *jobs, LogReading *reading,
                             const GithubJob **chosen, GError **error)
{
    int logs = 0;
    LIST_EACH (const GithubJob, job, jobs) {
        if (result_verdict(actions_conclusions, job->conclusion) != VERDICT_FAILED)
            continue;
        if (logs++ == MOST_LOGS || (*chosen && !fault_is_of_machine(reading->fault)))
            break;
        LogReading other;
        if (!read_log(diagnosis, job, &other, error))
            return false;
        if (!*chosen || !fault_is_of_machine(other.fault)) {
            *reading = other;
            *chosen = job;
        }
    }
    return true;
}

bool actions_read_logs(const Diagnosis *diagnosis, GError **error)
{
    Pool *pool = diagnosis->pool;
    Build *build = diagnosis->build;
    bool shows_lines = build->verdict == VERDICT_FAILED && diagnosis_log_lines(diagnosis) > 0;
    if (!kind_traits(build->kind)->has_own_branch ||
        (!shows_lines && !build_may_be_machines_fault(build)))
        return true;
    const List *jobs = github_run_jobs(diagnosis_github(diagnosis), pool, diagnosis->repo,
                                       handle_get(build->handle, "run"), error);
    LogReading reading = { 0 };
    const GithubJob *job = NULL;
    if (!jobs || !read_failed_jobs(diagnosis, jobs, &reading, &job, error))
        return false;
    diagnosis_note_slow_patterns(diagnosis, &reading);
    build->fault = reading.fault;
    if (!job || !shows_lines)
        return true;
    build->excerpt = jobs->len == 1 ? reading.excerpt
                                    : pool_printf(pool, "[job %s]\n%s",
                                                  console_clean(pool, job->name, JOB_NAME_CHARS),
                                                  reading.excerpt);
    build->excerpt_is_tail = reading.is_tail;
    build->locations = reading.locations;
    return true;
}
