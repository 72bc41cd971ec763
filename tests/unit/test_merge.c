/* Our merge against `git merge-tree --write-tree`, on histories made from a seed.
 *
 *     test_merge                  the test
 *     test_merge COUNT [SEED]     counts the differences in that many histories of each kind
 *     test_merge REPOSITORY       the same for the merges in a real history; writes objects there
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "bot/git/directory.h"
#include "bot/git/merge.h"

enum {
    TESTED_HISTORIES = 400,
    FIRST_FILES = 8,
};

static git_repository *repository;

/* Files */

typedef struct {
    const char *path;
    git_filemode_t mode;
    bool is_binary;
    List *lines;
} File;

typedef struct {
    Pool *pool;
    GRand *random;
    bool repeats_lines; /* Then two diff algorithms can match the lines up differently. */
    int commits;
} History;

static int below(History *history, guint limit)
{
    return g_rand_int_range(history->random, 0, (int)limit);
}

#define ONE_OF(history, array) (array)[below((history), G_N_ELEMENTS(array))]

static const char *some_line(History *history)
{
    static const char *const common[] = { "", "", "}", "{", "    return 0;" };
    if (history->repeats_lines && below(history, 3) == 0)
        return ONE_OF(history, common);
    return pool_printf(history->pool, "call(%u);%*s", g_rand_int(history->random),
                       below(history, 70), "//");
}

/* Few names, so that the sides collide. "a" is a file or a folder, and "a.c" sorts between them. */
static const char *some_path(History *history)
{
    static const char *const folders[] = { "", "", "a/", "src/", "src/a/", "lib/" };
    static const char *const names[] = { "a", "a.c", "b.c", "c.c", "d.h", "e.h", "f", "g", "h" };
    const char *folder = ONE_OF(history, folders);
    return pool_printf(history->pool, "%s%s", folder, ONE_OF(history, names));
}

static bool is_inside(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

static bool is_free(const List *files, const char *path)
{
    LIST_EACH (const File, file, files)
        if (g_str_equal(file->path, path) || is_inside(file->path, path) ||
            is_inside(path, file->path))
            return false;
    return true;
}

static void add_file(History *history, List *files, const File *original)
{
    static const int sizes[] = { 0, 1, 3, 3, 8, 20, 20, 40, 40, 40 };
    File file = { some_path(history), GIT_FILEMODE_BLOB, false, pool_list(history->pool) };
    file.is_binary = below(history, 20) == 0;
    for (int i = ONE_OF(history, sizes); i > 0; i--)
        list_add(file.lines, some_line(history));
    if (original)
        file = (File){ file.path, original->mode, original->is_binary, original->lines };
    if (is_free(files, file.path))
        list_add(files, POOL_COPY(history->pool, &file));
}

static void edit(History *history, File *file)
{
    List *lines = pool_list(history->pool);
    g_ptr_array_extend(lines, file->lines, NULL, NULL);
    guint at = below(history, lines->len + 1);
    guint removed = below(history, 3);
    g_ptr_array_remove_range(lines, at, MIN(removed, lines->len - at));
    for (int i = below(history, 3); i > 0; i--)
        g_ptr_array_insert(lines, (int)at, (void *)some_line(history));
    file->lines = lines;
}

static void move(const List *files, File *file, const char *path)
{
    if (is_free(files, path))
        file->path = path;
}

static void change(History *history, List *files)
{
    int roll = below(history, 100);
    if (files->len == 0 || roll < 10) {
        add_file(history, files, NULL);
        return;
    }
    File *file = list_at(files, below(history, files->len));
    if (roll < 55) {
        edit(history, file);
    } else if (roll < 80) {
        move(files, file, some_path(history));
        if (roll < 70)
            edit(history, file);
    } else if (roll < 86) {
        g_ptr_array_remove(files, file);
    } else if (roll < 90) {
        add_file(history, files, file);
    } else if (roll < 95) {
        file->mode = GIT_FILEMODE_BLOB_EXECUTABLE;
    } else if (roll < 97) {
        file->mode = GIT_FILEMODE_LINK;
    } else {
        LIST_EACH (File, each, files)
            if (is_inside(each->path, "src"))
                move(files, each, pool_printf(history->pool, "core%s", strchr(each->path, '/')));
    }
}

/* A copy of the files, with up to `most` changes. */
static List *changed(History *history, const List *files, int most)
{
    List *copy = pool_list(history->pool);
    LIST_EACH (File, file, files)
        list_add(copy, POOL_COPY(history->pool, file));
    for (int i = 1 + below(history, most); i > 0; i--)
        change(history, copy);
    return copy;
}

/* Commits */

static git_tree *write_tree(History *history, const List *files)
{
    g_autoptr(git_index) index = NULL;
    assert_int_equal(git_index_new(&index), 0);
    LIST_EACH (const File, file, files) {
        g_autoptr(GString) text = g_string_new_len("", file->is_binary);
        LIST_EACH (const char, line, file->lines)
            g_string_append_printf(text, "%s\n", line);
        git_index_entry entry = { .path = file->path, .mode = file->mode };
        assert_int_equal(git_blob_create_from_buffer(&entry.id, repository, text->str, text->len),
                         0);
        assert_int_equal(git_index_add(index, &entry), 0);
    }
    git_oid id;
    git_tree *tree = NULL;
    assert_int_equal(git_index_write_tree_to(&id, index, repository), 0);
    assert_int_equal(git_tree_lookup(&tree, repository, &id), 0);
    return pool_own(history->pool, tree, (GDestroyNotify)git_tree_free);
}

static git_commit *commit(History *history, const List *files, git_commit *first,
                          git_commit *second)
{
    g_autoptr(git_signature) author = NULL;
    assert_int_equal(git_signature_new(&author, "a", "a@invalid", ++history->commits, 0), 0);
    git_oid id;
    git_commit *made = NULL;
    assert_int_equal(git_commit_create_v(&id, repository, NULL, author, author, NULL, "",
                                         write_tree(history, files), !!first + !!second, first,
                                         second),
                     0);
    assert_int_equal(git_commit_lookup(&made, repository, &id), 0);
    return pool_own(history->pool, made, (GDestroyNotify)git_commit_free);
}

static void make_history(History *history, Sha *target, Sha *head)
{
    List *files = pool_list(history->pool);
    while (files->len < FIRST_FILES)
        add_file(history, files, NULL);
    git_commit *ours = commit(history, files, NULL, NULL);
    git_commit *theirs = ours;

    int shape = below(history, 4);
    if (shape == 0) { /* A stack whose parent was squashed: both sides have the same changes. */
        files = changed(history, files, 4);
    } else if (shape == 1) { /* Each side has merged the other, so there are two merge bases. */
        List *left_files = changed(history, files, 2);
        guint32 seed = g_rand_int(history->random);
        g_rand_set_seed(history->random, seed);
        git_commit *right = commit(history, changed(history, files, 2), ours, NULL);
        git_commit *left = commit(history, left_files, ours, NULL);
        g_rand_set_seed(history->random, seed);
        files = changed(history, left_files, 2);
        ours = commit(history, files, left, right);
        theirs = commit(history, files, right, left);
    }
    *target = git_sha_of(git_commit_id(commit(history, changed(history, files, 4), ours, NULL)));
    *head = git_sha_of(git_commit_id(commit(history, changed(history, files, 4), theirs, NULL)));
}

/* Comparing */

typedef struct {
    int same_tree;
    int both_conflict;
    int false_conflict;
    int missed_conflict;
    int other_tree;
} Tally;

/* What git printed, or NULL if it exited with 1. */
static const char *run_git(Pool *pool, const char *arguments)
{
    g_auto(GStrv) words = g_strsplit(pool_printf(pool, "git %s", arguments), " ", -1);
    const char *environment[] = { "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
                                  pool_printf(pool, "GIT_DIR=%s", git_repository_path(repository)),
                                  NULL };
    char *output = NULL;
    int status = -1;
    /* To close descriptors GLib would fork, which is slow under AddressSanitizer. */
    assert_true(g_spawn_sync(NULL, words, (char **)environment,
                             G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                             &output, NULL, &status, NULL));
    pool_take(pool, output);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) <= 1);
    return status == 0 ? g_strstrip(output) : NULL;
}

static void compare(Pool *pool, const char *name, const Sha *target, const Sha *head, Tally *tally)
{
    GitMerge merge = { .target = *target };
    g_autoptr(GError) error = NULL;
    git_merge_make(pool, repository, head, &merge, &error);
    if (error_is(error, ERROR_REFUSED))
        return; /* A real history can join unrelated ones. */
    assert_string_equal(error ? error->message : "", "");
    g_autoptr(git_commit) made = NULL;
    git_oid id = git_id_of(&merge.merge);
    bool is_clean = sha_is_set(&merge.merge) && git_commit_lookup(&made, repository, &id) == 0;

    /* docs/commands.md says that we do not follow renamed directories. */
    const char *tree = run_git(
        pool, pool_printf(pool, "-c merge.directoryRenames=false merge-tree --write-tree %s %s",
                          target->hex, head->hex));
    if (!tree && !is_clean) {
        tally->both_conflict++;
    } else if (tree && is_clean && git_oid_streq(git_commit_tree_id(made), tree) == 0) {
        tally->same_tree++;
    } else {
        (*(!is_clean ? &tally->false_conflict
           : !tree   ? &tally->missed_conflict
                     : &tally->other_tree))++;
        print_error("%s: %s and %s: git gives %s, we give %s\n", name, target->hex, head->hex,
                    tree ?: "a conflict",
                    is_clean ? git_oid_tostr_s(git_commit_tree_id(made)) : "a conflict");
    }
}

static Tally compare_generated(int count, int first_seed, bool repeats_lines)
{
    g_autofree char *path = g_dir_make_tmp("autotester-merge-XXXXXX", NULL);
    assert_int_equal(git_repository_init(&repository, path, true), 0);
    Tally tally = { 0 };
    for (int seed = first_seed; seed < first_seed + count; seed++) {
        g_autoptr(Pool) pool = pool_new();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Sha target, head;
        make_history(&(History){ pool, random, repeats_lines }, &target, &head);
        compare(pool, pool_printf(pool, "seed %d", seed), &target, &head, &tally);
    }
    git_repository_free(repository);
    if (count == 1)
        printf("The history is kept in %s\n", path);
    else
        assert_true(git_directory_clear(path, NULL, NULL) && remove(path) == 0);
    return tally;
}

static Tally compare_real(const char *path)
{
    g_autoptr(Pool) pool = pool_new();
    assert_int_equal(git_repository_open_bare(&repository, path), 0);
    g_auto(GStrv) lines = g_strsplit(
        run_git(pool, "rev-list --parents --min-parents=2 --max-parents=2 HEAD"), "\n", -1);
    Tally tally = { 0 };
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) shas = g_strsplit(*line, " ", -1);
        Sha target, head;
        assert_true(sha_parse(shas[1], &target) && sha_parse(shas[2], &head));
        compare(pool, shas[0], &target, &head, &tally);
    }
    git_repository_free(repository);
    return tally;
}

static void print_tally(const char *kind, Tally tally)
{
    printf("%s: %d same tree, %d conflict for both, %d conflict only for us, "
           "%d conflict only for git, %d different tree\n",
           kind, tally.same_tree, tally.both_conflict, tally.false_conflict, tally.missed_conflict,
           tally.other_tree);
}

static void test_generated_histories_merge_as_in_git(G_GNUC_UNUSED void **state)
{
    Tally tally = compare_generated(TESTED_HISTORIES, 1, false);
    assert_int_equal(tally.same_tree + tally.both_conflict, TESTED_HISTORIES);
    assert_true(MIN(tally.same_tree, tally.both_conflict) > TESTED_HISTORIES / 5);
}

int main(int argc, char **argv)
{
    git_library_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_generated_histories_merge_as_in_git),
    };
    int failures = 0;
    int count = argc > 1 ? (int)g_ascii_strtoll(argv[1], NULL, 10) : 0;
    int seed = argc > 2 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : 1;
    if (argc == 1) {
        failures = cmocka_run_group_tests(tests, NULL, NULL);
    } else if (count > 0) {
        print_tally("Distinct lines", compare_generated(count, seed, false));
        print_tally("Repeated lines", compare_generated(count, seed, true));
    } else {
        print_tally(argv[1], compare_real(argv[1]));
    }
    git_libgit2_shutdown();
    return failures;
}
