/* A run with its jobs and builds, as its pull request's worker sees it. */
#include "bot/store/internal.h"

Run *runs_load(Db *db, Pool *pool, int64_t repo, int number, int run_number)
{
    Values key = VALUES(V(repo), V(number), V(run_number));
    Run *run = rows_find(db, pool, &runs_table, OF_PULL " AND run = ?3", key);
    if (!run)
        return NULL;
    run->jobs = rows_select(db, pool, &jobs_table, OF_PULL " AND run = ?3 ORDER BY job", key);
    LIST_EACH (Job, job, run->jobs)
        job->builds = pool_list(pool);

    List *builds =
        rows_select(db, pool, &builds_table, OF_PULL " AND run = ?3 ORDER BY job, attempt", key);
    LIST_EACH (const Build, build, builds) {
        const Job *job = list_at(run->jobs, build->job);
        if (job)
            list_add(job->builds, build);
    }
    return run;
}

bool runs_save(Db *db, const Run *run)
{
    bool builds_changed = false;
    rows_put(db, &runs_table, run, OWNER_WORKER);
    LIST_EACH (const Job, job, run->jobs) {
        if (job->changed)
            rows_put(db, &jobs_table, job, OWNER_WORKER);
        LIST_EACH (const Build, build, job->builds) {
            if (build->changed)
                rows_put(db, &builds_table, build, OWNER_WORKER);
            builds_changed |= build->changed;
        }
    }
    return builds_changed;
}
