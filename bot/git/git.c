/* The calls that the rest of the program makes. Each starts a child, hands it the request,
 * watches it and ends it. */
#include "bot/git/git.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/lease.h"
#include "bot/git/mirror.h"
#include "bot/git/protocol.h"

enum {
    GIVE_UP_CHECK_MS = 50,
    MOST_OUTPUT_BYTES = 32 * 1024 * 1024,
    MOST_PUSH_RETRIES = 3, /* About seven seconds. */
};

typedef struct {
    const char *input;
    int stall_s;                /* Any output counts as progress. */
    const atomic_bool *give_up; /* May be NULL. */
    bool crashed;               /* Set if the child died of a fault of its own. */
} Process;

/* All that a child gets of our environment, where tokens and passwords may be. */
/* clang-format off */
static const char *const INHERITED[] = {
    /* Reaching the server */
    "http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY",
    "HOSTALIASES", "LOCALDOMAIN", "RES_OPTIONS",
    /* TLS */
    "SSL_CERT_DIR", "SSL_CERT_FILE", "OPENSSL_CONF", "OPENSSL_ENGINES", "OPENSSL_MODULES",
    "OPENSSL_FORCE_FIPS_MODE",
    /* Place and language */
    "LANG", "LC_ALL", "LC_CTYPE", "LOCPATH", "TMPDIR", "TZ",
    /* The loader, and the runtime libraries that a build may use */
    "LD_LIBRARY_PATH", "LD_PRELOAD", "GLIBC_TUNABLES", "G_DEBUG", "G_SLICE",
    "ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS",
};
/* clang-format on */

static char **child_environment(void)
{
    char **environment = g_new0(char *, G_N_ELEMENTS(INHERITED) + 1);
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(INHERITED); i++)
        if (g_getenv(INHERITED[i]))
            environment[count++] = g_strconcat(INHERITED[i], "=", g_getenv(INHERITED[i]), NULL);
    return environment;
}

/* Returns an errno value. */
static int spawn(int channel, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, channel, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    char *arguments[] = { "autotester", "git-child", NULL };
    g_auto(GStrv) environment = child_environment();
    int problem = posix_spawn(pid, "/proc/self/exe", &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return problem;
}

/* Returns the socket that the child writes to, or -1. The input is queued before the child starts,
 * so that sending it can never block. */
static int start(const char *input, pid_t *pid, GError **error)
{
    int ends[2];
    int problem = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? errno : 0;
    if (!problem) {
        ssize_t size = (ssize_t)strlen(input);
        ssize_t sent = send(ends[0], input, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        problem = sent < 0 ? errno : sent < size ? EMSGSIZE : 0;
        shutdown(ends[0], SHUT_WR);
        problem = problem ?: spawn(ends[1], pid);
        close(ends[1]);
        if (!problem)
            return ends[0];
        close(ends[0]);
    }
    error_set(error, ERROR_LOCAL, "cannot start a process for git: %s", g_strerror(problem));
    return -1;
}

static bool read_to_end(const Process *process, int channel, GString *output, GError **error)
{
    int64_t started_ms = clock_monotonic_ms();
    int64_t heard_ms = started_ms;
    for (;;) {
        if ((process->give_up && *process->give_up) || lease_has_lapsed())
            return error_set(error, ERROR_UNAVAILABLE, "the git work was called off");
        if (poll(&(struct pollfd){ channel, POLLIN }, 1, GIVE_UP_CHECK_MS) > 0) {
            char bytes[16 * 1024];
            ssize_t size = read(channel, bytes, sizeof bytes);
            if (size <= 0)
                return true;
            g_string_append_len(output, bytes, size);
            heard_ms = clock_monotonic_ms();
        } else if (clock_monotonic_ms() - heard_ms > process->stall_s * SECOND_MS) {
            return error_set(error, ERROR_UNAVAILABLE, "git made no progress for %d s",
                             process->stall_s);
        }
        if (output->len > MOST_OUTPUT_BYTES)
            return error_set(error, ERROR_TOO_LARGE, "git's answer is larger than %d MiB",
                             MOST_OUTPUT_BYTES >> 20);
        if (clock_monotonic_ms() - started_ms > GIT_DEADLINE_S * SECOND_MS)
            return error_set(error, ERROR_UNAVAILABLE, "git did not finish in %d minutes",
                             GIT_DEADLINE_S / 60);
    }
}

static bool check_exit(Process *process, int status, GError **error)
{
    if (WIFSIGNALED(status)) {
        int number = WTERMSIG(status);
        process->crashed = number == SIGSEGV || number == SIGBUS || number == SIGABRT;
        return error_set(error, ERROR_LOCAL, "the git process was ended by signal %d", number);
    }
    if (WEXITSTATUS(status) != 0)
        return error_set(error, ERROR_LOCAL, "the git process exited with status %d",
                         WEXITSTATUS(status));
    return true;
}

/* All that the child wrote, once it has exited with 0. No child outlives the call. */
static const char *run_child(Pool *pool, Process *process, GError **error)
{
    pid_t pid = 0;
    int channel = start(process->input, &pid, error);
    if (channel < 0)
        return NULL;

    g_autoptr(GString) output = g_string_new(NULL);
    bool is_done = read_to_end(process, channel, output, error);
    if (!is_done)
        kill(pid, SIGKILL);
    close(channel);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return is_done && check_exit(process, status, error) ? pool_strdup(pool, output->str) : NULL;
}

/* Takes `request`. Returns a new reference. */
static json_t *ask_child(json_t *request, Process *process, GError **error)
{
    if (!request) {
        error_set(error, ERROR_INVALID, "a path, URL or token for git is not valid UTF-8");
        return NULL;
    }
    g_autoptr(Pool) scratch = pool_new();
    process->input = json_print(scratch, request);
    json_decref(request);
    const char *output = run_child(scratch, process, error);
    g_autoptr(json_t) answer = output ? json_parse(output, strlen(output), error) : NULL;
    return answer && !git_decode_error(answer, error) ? g_steal_pointer(&answer) : NULL;
}

static json_t *ask_in_mirror(json_t *request, const GitMirror *mirror, const atomic_bool *give_up,
                             GError **error)
{
    Process process = { .stall_s = GIT_STALL_S, .give_up = give_up };
    json_t *answer = ask_child(request, &process, error);
    if (process.crashed)
        git_mirror_suspect(mirror->path);
    return answer;
}

void git_merge_pulls(Pool *pool, const GitMirror *mirror, const List *pulls,
                     const atomic_bool *give_up)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) answer =
        ask_in_mirror(git_encode_pulls("pull", mirror, pulls), mirror, give_up, &problem);
    for (guint i = 0; i < pulls->len; i++) {
        GitPull *pull = list_at(pulls, i);
        const json_t *merge = json_array_get(json_at(answer, "merges"), i);
        GError *error = answer ? NULL : g_error_copy(problem);
        pull->merge =
            error || git_decode_error(merge, &error) ? NULL : git_decode_merge(pool, merge);
        pull->error = pool_own(pool, error, (GDestroyNotify)g_error_free);
    }
}

const GitStack *git_merge_stack(Pool *pool, const GitMirror *mirror, const GitStackRequest *request,
                                const atomic_bool *give_up, GError **error)
{
    g_autoptr(json_t) answer =
        ask_in_mirror(git_encode_stack_request(mirror, request), mirror, give_up, error);
    return answer ? git_decode_stack(pool, answer) : NULL;
}

List *git_file_versions(Pool *pool, const GitMirror *mirror, const GitVersionsRequest *request,
                        const atomic_bool *give_up, GError **error)
{
    g_autoptr(json_t) answer =
        ask_in_mirror(git_encode_versions_request(mirror, request), mirror, give_up, error);
    const json_t *array = json_at(answer, "versions");
    List *versions = answer ? pool_list(pool) : NULL;
    for (size_t i = 0; i < json_array_size(array); i++)
        list_add(versions, git_decode_file(pool, json_array_get(array, i)));
    return versions;
}

/* A rule or a hook will reject it again. Other rejections are often transient: GitHub's check of
 * workflow files times out, a ref is locked, an App's new token is not yet known. They get a few
 * retries. */
bool git_refusal_is_lasting(const char *reason, int failures)
{
    return strstr(reason, "refusing to allow") || strstr(reason, "declined") ||
           failures >= MOST_PUSH_RETRIES;
}

static bool ask_for_push(json_t *request, const GitMirror *mirror, int failures,
                         const atomic_bool *give_up, GError **error)
{
    GError *problem = NULL;
    g_autoptr(json_t) answer = ask_in_mirror(request, mirror, give_up, &problem);
    if (answer)
        return true;
    if (error_is(problem, ERROR_REFUSED) && !git_refusal_is_lasting(problem->message, failures))
        problem->code = ERROR_UNAVAILABLE;
    g_propagate_error(error, problem);
    return false;
}

bool git_push_branch(const GitMirror *mirror, const GitPull *pull, int failures,
                     const atomic_bool *give_up, GError **error)
{
    g_autoptr(GPtrArray) pulls = g_ptr_array_new();
    list_add(pulls, pull);
    return ask_for_push(git_encode_pulls("push", mirror, pulls), mirror, failures, give_up, error);
}

bool git_push_merge(const GitMirror *mirror, const GitMergePush *request, int failures,
                    const atomic_bool *give_up, GError **error)
{
    return ask_for_push(git_encode_merge_push(mirror, request), mirror, failures, give_up, error);
}

const GitMerge *git_checkout_merge(Pool *pool, const GitCheckoutRequest *request, GError **error)
{
    Process process = { .stall_s = request->stall_s };
    g_autoptr(json_t) answer = ask_child(git_encode_checkout(request), &process, error);
    return answer ? git_decode_merge(pool, answer) : NULL;
}
