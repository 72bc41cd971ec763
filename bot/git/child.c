/* The child's `main`: reads a request, does the work of its kind and writes the answer. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/secret.h"
#include "bot/git/library.h"
#include "bot/git/protocol.h"

static json_t *work(const json_t *request, GError **error)
{
    static const struct {
        const char *kind;
        json_t *(*run)(Pool *pool, const json_t *request, GError **error);
    } kinds[] = {
        { "pull", git_child_pull },         { "push", git_child_push },
        { "stack", git_child_stack },       { "versions", git_child_versions },
        { "checkout", git_child_checkout }, { "merge push", git_child_merge_push },
    };
    g_autoptr(Pool) pool = pool_new();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(json_text(request, "kind"), kinds[i].kind))
            return kinds[i].run(pool, request, error);
    error_set(error, ERROR_INVALID, "unknown kind of git request");
    return NULL;
}

int git_child_main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "autotester-git");
    signal(SIGPIPE, SIG_IGN);

    g_autoptr(json_t) request = json_loadf(stdin, 0, NULL);
    /* The parent may have died before the line above tied us to it. */
    if (!request || json_int(request, "parent") != getppid()) {
        fputs("autotester: git-child works only for the autotester that started it\n", stderr);
        return EXIT_FAILURE;
    }
    secret_remember(json_text(request, "remote.token"));

    git_library_start();
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = work(request, &error) ?: git_encode_error(error);
    git_libgit2_shutdown();
    return json_dumpf(answer, stdout, JSON_COMPACT) == 0 && fflush(stdout) == 0 ? EXIT_SUCCESS
                                                                                : EXIT_FAILURE;
}
