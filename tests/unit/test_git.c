/* git_merge_pull on local repositories, which git itself makes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "bot/git/git.h"

static Pool *pool;
static const char *root;
static GitPullRequest request;

/* Runs a script in the remote repository, and returns what it printed. */
static const char *sh(const char *script)
{
    const char *whole =
        pool_printf(pool,
                    "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1\n"
                    "put() { echo \"$2\" > \"$1\"; git add -A; git commit -qm \"$1\"; }\n%s",
                    script);
    char *output = NULL;
    int status = -1;
    assert_true(g_spawn_sync(request.remote.url,
                             (char *[]){ "/bin/sh", "-ec", (char *)whole, NULL }, NULL, 0, NULL,
                             NULL, &output, NULL, &status, NULL));
    assert_int_equal(status, 0);
    return pool_take(pool, g_strstrip(output));
}

/* Runs a script on the pull request's branch, and takes the result as the head. */
static void push(const char *script)
{
    const char *head = sh(pool_printf(pool,
                                      "git checkout -q change; %s; git rev-parse HEAD\n"
                                      "git update-ref refs/pull/7/head HEAD; git checkout -q dev",
                                      script));
    assert_true(sha_parse(head, &request.head));
}

static int set_up(G_GNUC_UNUSED void **state)
{
    pool = pool_new();
    root = pool_take(pool, g_dir_make_tmp("autotester-git-XXXXXX", NULL));
    request = (GitPullRequest){ .mirror = pool_printf(pool, "%s/mirror", root),
                                .remote.url = pool_printf(pool, "%s/remote", root),
                                .number = 7,
                                .branch = "dev" };
    g_mkdir_with_parents(request.remote.url, 0700);
    sh("git init -qb dev; git config user.name maintainer; git config user.email m@invalid\n"
       "put old 1; git branch change; put theirs 1");
    push("put ours 1");
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    sh(pool_printf(pool, "rm -rf '%s'", root));
    pool_free(pool);
    return 0;
}

static const GitMerge *merged(void)
{
    g_autoptr(GError) error = NULL;
    const GitMerge *merge = git_merge_pull(pool, &request, NULL, &error);
    assert_string_equal(error ? error->message : "", "");
    return merge;
}

static void assert_fails(ErrorCode code, const char *words, const atomic_bool *give_up)
{
    g_autoptr(GError) error = NULL;
    assert_null(git_merge_pull(pool, &request, give_up, &error));
    assert_string_equal(strstr(error->message, words) ? words : error->message, words);
    assert_int_equal(error->code, code);
}

static void test_the_merge_is_the_one_that_git_and_a_checkout_make(G_GNUC_UNUSED void **state)
{
    const GitMerge *merge = merged();
    assert_string_equal(merge->target.hex, sh("git rev-parse dev"));
    assert_string_equal(
        merge->merge.hex,
        sh("export GIT_AUTHOR_NAME=autotester GIT_AUTHOR_EMAIL=autotester@invalid\n"
           "export GIT_COMMITTER_NAME=autotester GIT_COMMITTER_EMAIL=autotester@invalid\n"
           "export GIT_AUTHOR_DATE=2000-01-01T00:00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00:00Z\n"
           "git commit-tree -p dev -p change $(git merge-tree --write-tree dev change)"
           " -m \"Merge $(git rev-parse change) into $(git rev-parse dev)\""));

    GitCheckoutRequest checkout = { pool_printf(pool, "%s/workspace", root), request.remote,
                                    request.head, merge->target, GIT_STALL_S };
    assert_string_equal(git_checkout_merge(pool, &checkout, NULL)->merge.hex, merge->merge.hex);
}

static void test_changes_are_the_heads_own_with_both_names_of_a_rename(G_GNUC_UNUSED void **state)
{
    push("git mv old new; git commit -qm rename");
    assert_string_equal(list_join(pool, merged()->changed, " "), "new old ours");
}

static void test_too_many_changes_are_not_listed(G_GNUC_UNUSED void **state)
{
    const char *head =
        sh("blob=$(git rev-parse dev:old)\n"
           "tree=$(seq -f \"100644 blob $blob\t%g\" 20001 | git mktree)\n"
           "git update-ref refs/pull/7/head $(git commit-tree -p dev -m many $tree)\n"
           "git rev-parse refs/pull/7/head");
    sha_parse(head, &request.head);
    const GitMerge *merge = merged();
    assert_true(merge->too_many_changes);
    assert_int_equal(list_size(merge->changed), 0);
}

static void test_conflicts_are_listed_up_to_the_limit(G_GNUC_UNUSED void **state)
{
    push("put theirs 2");
    const GitMerge *merge = merged();
    assert_false(sha_is_set(&merge->merge));
    assert_string_equal(list_join(pool, merge->conflicts, " "), "theirs");

    sh("for i in $(seq 60); do echo a > $i; done; put last a");
    push("for i in $(seq 60); do echo b > $i; done; put last b");
    assert_int_equal(list_size(merged()->conflicts), GIT_MOST_CONFLICTS);
}

static void test_a_side_that_contains_the_other_is_the_merge(G_GNUC_UNUSED void **state)
{
    push("git merge -q --no-edit dev");
    assert_string_equal(merged()->merge.hex, request.head.hex);
    sh("git merge -q change; put later 1");
    assert_string_equal(merged()->merge.hex, sh("git rev-parse dev"));
}

static void test_unrelated_histories_are_refused(G_GNUC_UNUSED void **state)
{
    push("git checkout -q --orphan alone; put alone 1");
    assert_fails(ERROR_REFUSED, "share no history", NULL);
}

static void test_the_target_is_never_taken_from_an_earlier_fetch(G_GNUC_UNUSED void **state)
{
    merged();
    sh("git reset -q --hard HEAD~");
    assert_string_equal(merged()->target.hex, sh("git rev-parse dev"));
    sh("git branch -m dev dev2");
    assert_fails(ERROR_UNAVAILABLE, "the target branch dev does not exist", NULL);
}

static void test_a_branch_name_is_no_refspec(G_GNUC_UNUSED void **state)
{
    const char *names[] = { "dev:refs/heads/x", "*", "../dev", "" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        request.branch = names[i];
        assert_fails(ERROR_INVALID, "not a valid branch name", NULL);
    }
    sh("git branch '+fix/#1-é' dev");
    request.branch = "+fix/#1-é";
    assert_string_equal(merged()->target.hex, sh("git rev-parse dev"));
}

static void test_the_head_counts_and_not_the_pull_ref(G_GNUC_UNUSED void **state)
{
    Sha earlier = request.head;
    push("put newer 1");
    request.head = earlier;
    assert_string_equal(list_join(pool, merged()->changed, " "), "ours");
    sha_parse("1234567890123456789012345678901234567890", &request.head);
    assert_fails(ERROR_UNAVAILABLE, "does not have commit 1234567", NULL);
}

static void test_a_damaged_mirror_is_made_anew(G_GNUC_UNUSED void **state)
{
    const char *damages[] = {
        "rm HEAD",
        "rm -f objects/pack/*",
        "rm -f objects/pack/*.pack",
        "chmod u+w objects/pack/*; truncate -s 40 objects/pack/*.pack",
        "chmod u+w objects/pack/*; truncate -s 40 objects/pack/*.idx",
        "for ref in refs/autotester/*; do echo junk > $ref; done",
    };
    Sha expected = merged()->merge;
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        sh(pool_printf(pool, "cd ../mirror; %s", damages[i]));
        assert_string_equal(merged()->merge.hex, expected.hex);
    }
}

static void test_nothing_piles_up_in_a_mirror(G_GNUC_UNUSED void **state)
{
    static const char files[] = "find ../mirror/objects ../mirror/refs -type f | sort";
    merged();
    const char *before = sh(files);
    assert_string_equal(sh("git -C ../mirror count-objects"), "0 objects, 0 kilobytes");

    sh("cd ../mirror; touch kept objects/pack/pack_git2_abcdef\n"
       "for ref in refs/autotester/*; do touch $ref.lock; done");
    merged();
    assert_string_equal(sh(files), before);

    sh("cd ../mirror; test -e kept; seq -f objects/pack/pack-%g.pack 300 | xargs touch");
    merged();
    assert_string_equal(sh(files), before);
}

static void *give_up_once_the_child_waits(void *give_up)
{
    sh("until grep -q -- \"-> FLOCK.*:$(stat -c %i ../mirror/autotester-cache) \" /proc/locks\n"
       "do sleep 0.01; done");
    *(atomic_bool *)give_up = true;
    return NULL;
}

static void test_a_child_waits_for_a_mirror_in_use_until_given_up(G_GNUC_UNUSED void **state)
{
    merged();
    int lock = open(pool_printf(pool, "%s/autotester-cache", request.mirror), O_RDONLY);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    atomic_bool give_up = false;
    pthread_t thread;
    pthread_create(&thread, NULL, give_up_once_the_child_waits, &give_up);
    assert_fails(ERROR_UNAVAILABLE, "called off", &give_up);
    pthread_join(thread, NULL);
    close(lock);
    merged();
}

static void test_an_unusable_mirror_is_reported_without_its_path(G_GNUC_UNUSED void **state)
{
    sh("touch ../mirror");
    assert_fails(ERROR_LOCAL, "cannot write to (mirror): Not a directory", NULL);
}

int main(int argc, char **argv)
{
    if (argc > 1 && g_str_equal(argv[1], "git-child"))
        return git_child_main();
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(test_the_merge_is_the_one_that_git_and_a_checkout_make),
        TEST(test_changes_are_the_heads_own_with_both_names_of_a_rename),
        TEST(test_too_many_changes_are_not_listed),
        TEST(test_conflicts_are_listed_up_to_the_limit),
        TEST(test_a_side_that_contains_the_other_is_the_merge),
        TEST(test_unrelated_histories_are_refused),
        TEST(test_the_target_is_never_taken_from_an_earlier_fetch),
        TEST(test_a_branch_name_is_no_refspec),
        TEST(test_the_head_counts_and_not_the_pull_ref),
        TEST(test_a_damaged_mirror_is_made_anew),
        TEST(test_nothing_piles_up_in_a_mirror),
        TEST(test_a_child_waits_for_a_mirror_in_use_until_given_up),
        TEST(test_an_unusable_mirror_is_reported_without_its_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
