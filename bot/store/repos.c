#include "base/error.h"
#include "bot/store/internal.h"

List *store_repos(Store *store, Pool *pool, GError **error)
{
    store_begin(store, DB_READ);
    List *repos = rows_select(store->db, pool, &repos_table, "ORDER BY name", NO_VALUES);
    return store_end(store, 0, error) ? repos : NULL;
}

bool store_repo_save(Store *store, const Repo *repo, const List *dormant, Refresh refresh,
                     GError **error)
{
    Db *db = store->db;
    store_begin(store, DB_WRITE);
    db_run(db, "UPDATE repos SET name = '' WHERE name = ?1 AND id <> ?2",
           VALUES(V(repo->name), V(repo->id)));
    rows_put(db, &repos_table, repo, OWNER_WORKER);
    /* A pause can come before a repository is first read, and outlasts its renaming. */
    db_run(db,
           "UPDATE controls SET repo = ?1, repo_id = ?2 WHERE " PAUSE_IS_IN_FORCE
           " AND (repo = ?1 OR repo_id = ?2)",
           VALUES(V(repo->name), V(repo->id)));
    LIST_EACH (const Pull, pull, dormant) {
        rows_put(db, &subjects_table, &(Subject){ pull->repo, pull->number }, OWNER_NOBODY);
        rows_put(db, &pulls_table, pull, OWNER_NOBODY);
        search_index_pull(db, pull);
    }
    if (refresh != REFRESH_NONE)
        subjects_wake_unhurried(db, repo->id, refresh == REFRESH_WITH_RUNS);
    return store_end(store, RING(TOPIC_REPOS) | (refresh != REFRESH_NONE ? RING(TOPIC_PULLS) : 0),
                     error);
}

const Repo *store_repo(Store *store, Pool *pool, int64_t id, GError **error)
{
    store_begin(store, DB_READ);
    const Repo *repo = rows_find(store->db, pool, &repos_table, "WHERE id = ?1", VALUES(V(id)));
    if (!store_end(store, 0, error))
        return NULL;
    if (!repo)
        error_set(error, ERROR_LOCAL, "the database has work for a repository that it lacks");
    return repo;
}

List *store_repos_in_use(Store *store, Pool *pool, GError **error)
{
    store_begin(store, DB_READ);
    List *repos = rows_select(
        store->db, pool, &repos_table,
        "WHERE EXISTS (SELECT 1 FROM pulls WHERE repo = repos.id AND open = 1)"
        " OR EXISTS (SELECT 1 FROM tested_branches WHERE repo = repos.id AND covered = 1)"
        " OR EXISTS (SELECT 1 FROM queue_entries WHERE repo = repos.id)"
        " OR EXISTS (SELECT 1 FROM merge_groups WHERE repo = repos.id AND head <> '')",
        NO_VALUES);
    return store_end(store, 0, error) ? repos : NULL;
}

bool store_repo_stop(Store *store, int64_t id, GError **error)
{
    store_begin(store, DB_WRITE);
    db_run(store->db, "UPDATE repos SET digest = '' WHERE id = ?1", VALUES(V(id)));
    db_run(store->db,
           "UPDATE builds SET wish = ?2 WHERE repo = ?1 AND verdict = 0 AND " BUILD_IS_LIVE,
           VALUES(V(id), V(WISH_STOP)));
    return store_end(store, RING(TOPIC_BUILDS), error);
}
