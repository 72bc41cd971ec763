#include "bot/store/internal.h"

List *store_git_tasks(Store *store, Pool *pool, GError **error)
{
    store_begin(store, DB_READ);
    List *tasks = rows_select(store->db, pool, &git_tasks_table, "WHERE due_at > 0 ORDER BY due_at",
                              NO_VALUES);
    return store_end(store, 0, error) ? tasks : NULL;
}

bool store_git_finish(Store *store, const GitTask *task, GError **error)
{
    Db *db = store->db;
    store_begin(store, DB_WRITE);
    if (db_number(db, "SELECT count(*) FROM git_tasks " OF_PULL " AND serial = ?3",
                  VALUES(V(task->repo), V(task->number), V(task->serial)))) {
        rows_update(db, &git_tasks_table, task, OWNER_EXECUTOR);
        pulls_wake(db, task->repo, task->number);
    }
    return store_end(store, RING(TOPIC_PULLS), error);
}
