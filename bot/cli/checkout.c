/* `autotester checkout` */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/secret.h"
#include "base/text.h"
#include "bot/cli/cli.h"
#include "bot/git/git.h"

enum {
    MOST_PATH_CHARS = 500
};

/* NULL if there is nothing but spaces. */
static const char *trimmed(Pool *pool, const char *text)
{
    char *copy = pool_take(pool, g_strdup(text ?: ""));
    return *g_strstrip(copy) ? copy : NULL;
}

/* No message repeats the text, which may hold a password. */
static bool read_repository(Pool *pool, const char *text, GitRemote *remote, GError **error)
{
    if (!text)
        return error_set(error, ERROR_INVALID, "--repo is missing");
    if (g_file_test(text, G_FILE_TEST_IS_DIR)) {
        remote->url = pool_own(pool, realpath(text, NULL), free) ?: text;
        return true;
    }
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL);
    if (uri && g_uri_get_userinfo(uri) && g_str_has_prefix(g_uri_get_scheme(uri), "http"))
        return error_set(error, ERROR_INVALID,
                         "--repo must not hold a user or password; "
                         "put the token in AUTOTESTER_GIT_TOKEN");
    const char *const schemes[] = { "https", "http", "file", NULL };
    if (!uri || !g_strv_contains(schemes, g_uri_get_scheme(uri)) || !g_uri_get_host(uri) ||
        g_uri_get_userinfo(uri))
        return error_set(error, ERROR_INVALID,
                         "--repo is neither an http(s) URL nor an existing directory");
    remote->url = pool_take(pool, g_uri_to_string(uri));
    return true;
}

static bool read_sha(const char *option, const char *text, Sha *sha, GError **error)
{
    if (!text)
        return error_set(error, ERROR_INVALID, "%s is missing", option);
    return sha_parse(text, sha) ||
           error_set(error, ERROR_INVALID, "%s must be a full SHA of 40 hex digits", option);
}

static bool read_environment(Pool *pool, GitRemote *remote, GError **error)
{
    /* Not GITHUB_TOKEN: many machines set it for other uses, and --repo may be any server. */
    remote->token = trimmed(pool, g_getenv("AUTOTESTER_GIT_TOKEN"));
    if (remote->token)
        secret_remember(remote->token);
    const char *name = text_is_set(g_getenv("GIT_SSL_CAINFO")) ? "GIT_SSL_CAINFO" : "SSL_CERT_FILE";
    const char *file = remote->route.ca_file = trimmed(pool, g_getenv(name));
    if (file && g_str_has_prefix(remote->url, "https:") && access(file, R_OK) < 0)
        return error_set(error, ERROR_INVALID, "cannot read %s, which %s names: %s", file, name,
                         g_strerror(errno));
    return true;
}

static bool read_request(Pool *pool, int argc, char **argv, GitCheckoutRequest *request)
{
    g_autofree char *repo = NULL;
    g_autofree char *source = NULL;
    g_autofree char *target = NULL;
    const GOptionEntry options[] = {
        { "repo", 0, 0, G_OPTION_ARG_FILENAME, &repo, "The repository, or a local path", "URL" },
        { "source", 0, 0, G_OPTION_ARG_FILENAME, &source, "The pull request's head", "SHA" },
        { "target", 0, 0, G_OPTION_ARG_FILENAME, &target, "The commit to merge it into", "SHA" },
        { "stall-timeout", 0, 0, G_OPTION_ARG_INT, &request->stall_s,
          "Give up after this long without progress (default: 120)", "SECONDS" },
        { 0 },
    };
    const CliUsage usage = {
        .operands = "DIR",
        .summary = "Checks out the merge of two commits in DIR, and prints its SHA. DIR is new,\n"
                   "empty, or an earlier checkout, whose files are all replaced.\n"
                   "A private repository's token is read from AUTOTESTER_GIT_TOKEN.",
        .options = options,
        .least_operands = 1,
        .most_operands = 1,
    };
    if (!cli_parse(&usage, &argc, &argv))
        return false;
    request->directory = argv[1];

    g_autoptr(GError) error = NULL;
    if (!*request->directory)
        error_set(&error, ERROR_INVALID, "DIR is an empty string");
    else if (request->stall_s < 1 || request->stall_s > GIT_DEADLINE_S)
        error_set(&error, ERROR_INVALID, "--stall-timeout must be from 1 to %d", GIT_DEADLINE_S);
    else if (read_repository(pool, trimmed(pool, repo), &request->remote, &error) &&
             read_sha("--source", trimmed(pool, source), &request->source, &error) &&
             read_sha("--target", trimmed(pool, target), &request->target, &error) &&
             read_environment(pool, &request->remote, &error))
        return true;
    cli_fail(EXIT_USAGE, "%s; see `autotester checkout --help`", error->message);
    return false;
}

static int report_conflicts(const GitCheckoutRequest *request, const List *paths)
{
    cli_fail(EXIT_FAILED, "%.7s conflicts with %.7s in:", request->source.hex, request->target.hex);
    LIST_EACH (const char, path, paths) {
        g_autofree char *line = text_line(path, MOST_PATH_CHARS);
        fprintf(stderr, "  %s\n", line);
    }
    if (list_size(paths) == GIT_MOST_CONFLICTS)
        fprintf(stderr, "Only the first %d paths are listed.\n", GIT_MOST_CONFLICTS);
    return EXIT_FAILED;
}

int cli_checkout(int argc, char **argv)
{
    g_autoptr(Pool) pool = pool_new();
    GitCheckoutRequest request = { .stall_s = GIT_STALL_S };
    if (!read_request(pool, argc, argv, &request))
        return EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    const GitMerge *merge = git_checkout_merge(pool, &request, &error);
    if (!merge)
        return cli_fail(error_is(error, ERROR_INVALID) ? EXIT_USAGE : EXIT_FAILED, "%s",
                        error->message);
    if (!sha_is_set(&merge->merge))
        return report_conflicts(&request, merge->conflicts);
    if (puts(merge->merge.hex) < 0 || fflush(stdout) != 0)
        return cli_fail(EXIT_FAILED, "cannot print the merge's SHA: %s", g_strerror(errno));
    return EXIT_FINE;
}
