#include "bot/store/build_branches.h"

#include "bot/policy/run/build_branch.h"
#include "bot/store/internal.h"

static void ask_for_pushes(Db *db, Pool *pool, const List *builds)
{
    const Table *runs = table_narrow(pool, &runs_table, " target tree ");
    const Run *run = NULL;
    List *branches = pool_list(pool);
    LIST_EACH (const Build, build, builds) {
        if (!run || run->repo != build->repo || run->subject != build->subject ||
            run->run != build->run)
            run = rows_find(db, pool, runs, OF_RUN, VALUES(RUN_KEY(build)));
        if (!run)
            continue;
        BuildBranch branch = { build->repo,          build_branch_name(pool, build),
                               build->merged,        build->head,
                               run->checkout.target, run->checkout.tree,
                               .is_wanted = true,    .due_at = clock_now_ms() };
        list_add(branches, POOL_COPY(pool, &branch));
    }
    rows_put_all(db, &build_branches_table, branches, OWNER_NOBODY);
}

/* BuildBranch: the stored rows of those with these names. */
static List *load(Db *db, Pool *pool, const List *names)
{
    return rows_select_among(db, pool, &build_branches_table, "WHERE ...", NO_VALUES,
                             (Among){ "name", names });
}

static void ask_for_deletions(Db *db, Pool *pool, const List *names)
{
    const List *branches = load(db, pool, names);
    LIST_EACH (BuildBranch, branch, branches)
        *branch = (BuildBranch){ branch->repo, branch->name, .due_at = clock_now_ms() };
    rows_update_all(db, &build_branches_table, branches, OWNER_EXECUTOR);
}

bool build_branches_follow(Db *db, const List *builds)
{
    g_autoptr(Pool) pool = pool_new();
    List *starting = pool_list(pool), *spent = pool_list(pool);
    LIST_EACH (const Build, build, builds) {
        BuildBranchChange change = build_branch_change(build->stored, build);
        if (change == BUILD_BRANCH_PUSH)
            list_add(starting, build);
        if (change == BUILD_BRANCH_DELETE)
            list_add(spent, build_branch_name(pool, build));
    }
    if (starting->len)
        ask_for_pushes(db, pool, starting);
    if (spent->len)
        ask_for_deletions(db, pool, spent);
    return starting->len || spent->len;
}

List *store_build_branches_due(Store *store, Pool *pool, GError **error)
{
    store_begin(store, DB_READ);
    List *branches = rows_select(store->db, pool, &build_branches_table,
                                 "WHERE due_at > 0 ORDER BY due_at", NO_VALUES);
    return store_end(store, 0, error) ? branches : NULL;
}

List *store_build_branches_take(Store *store, Pool *pool, int64_t repo, GError **error)
{
    store_begin(store, DB_WRITE);
    List *branches = rows_select(store->db, pool, &build_branches_table,
                                 "WHERE repo = ?1 AND due_at > 0 AND due_at <= ?2 ORDER BY due_at",
                                 VALUES(V(repo), V(clock_now_ms())));
    return store_end(store, 0, error) ? branches : NULL;
}

bool store_build_branches_finish(Store *store, const List *branches, GError **error)
{
    Db *db = store->db;
    g_autoptr(Pool) pool = pool_new();
    List *names = pool_list(pool), *current = pool_list(pool);
    GHashTable *by_name = pool_table(pool);
    LIST_EACH (BuildBranch, branch, branches) {
        list_add(names, branch->name);
        g_hash_table_insert(by_name, (char *)branch->name, branch);
    }
    store_begin(store, DB_WRITE);
    const List *stored = load(db, pool, names);
    LIST_EACH (const BuildBranch, row, stored) {
        const BuildBranch *branch = g_hash_table_lookup(by_name, row->name);
        if (branch->is_wanted == row->is_wanted)
            list_add(current, branch);
    }
    rows_update_all(db, &build_branches_table, current, OWNER_EXECUTOR);
    db_run(db, "DELETE FROM build_branches WHERE is_wanted = 0 AND due_at = 0", NO_VALUES);
    return store_end(store, RING(TOPIC_BUILDS), error);
}

bool store_build_branch_facts(Store *store, Pool *pool, const Build *build, PushFacts *facts,
                              GError **error)
{
    store_begin(store, DB_READ);
    facts->branch =
        rows_find(store->db, pool, &build_branches_table, "WHERE repo = ?1 AND name = ?2",
                  VALUES(V(build->repo), V(build_branch_name(pool, build))));
    return store_end(store, 0, error);
}
