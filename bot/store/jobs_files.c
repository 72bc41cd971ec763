#include "bot/store/jobs_files.h"

#include "bot/store/internal.h"

bool store_jobs_file_save(Store *store, const StoredJobsFile *file, GError **error)
{
    store_begin(store, DB_WRITE);
    rows_put(store->db, &jobs_files_table, file, OWNER_EXECUTOR);
    return store_end(store, 0, error);
}

List *store_jobs_files(Store *store, Pool *pool, int64_t repo, const Sha *version, GError **error)
{
    store_begin(store, DB_READ);
    List *files =
        version
            ? rows_select(store->db, pool, &jobs_files_table, "WHERE repo = ?1 AND version = ?2",
                          VALUES(V(repo), V(&version->hex[0])))
            : rows_select(store->db, pool, &jobs_files_table,
                          "WHERE repo = ?1 ORDER BY used_ms DESC LIMIT 20", VALUES(V(repo)));
    return store_end(store, 0, error) ? files : NULL;
}
