#include "config/patterns.h"

#include <git2.h>
#include <git2/sys/repository.h>
#include <pthread.h>
#include <string.h>

#include "config/config.h"
#include "config/values.h"

enum {
    MAX_DOUBLE_STARS = 4 /* Each one doubles the rules that a branch pattern needs. */
};

/* A .gitignore rule also takes all that is below a folder that it matches. With this mark, which
 * no branch may hold, at the end of both rule and name, only the whole name can match. */
#define END_MARK "~"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static git_repository *matcher; /* In memory, for the life of the process. */

/* This fails only for lack of memory, and a guess could test the wrong branch. */
static void must(int status)
{
    if (status < 0)
        g_error("matching a pattern: %s", git_error_last() ? git_error_last()->message : "failed");
}

static git_repository *matcher_new(void)
{
    git_odb *objects = NULL;
    git_config *settings = NULL;
    git_repository *repository = NULL;
    must(git_libgit2_init());
    /* The user's own excludes and core.ignoreCase must play no part. */
    must(git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, GIT_CONFIG_LEVEL_XDG, ""));
    must(git_config_new(&settings));
    must(git_odb_new(&objects));
    must(git_repository_wrap_odb(&repository, objects));
    must(git_repository_set_config(repository, settings));
    git_config_free(settings);
    git_odb_free(objects);
    return repository;
}

/* Whether one .gitignore line, with no `!`, takes `path` or a folder above it. Thread-safe. */
static bool pattern_takes_path(const char *pattern, const char *path)
{
    /* libgit2 would ask this machine's disk whether the file is a folder. So a pattern for folders
     * is shown only the file's folder, which its final slash marks as one. */
    g_autofree char *folder = NULL;
    if (g_str_has_suffix(pattern, "/")) {
        const char *slash = strrchr(path, '/');
        if (!slash)
            return false;
        path = folder = g_strndup(path, slash + 1 - path);
    }
    int taken = 0;
    pthread_mutex_lock(&lock);
    if (!matcher)
        matcher = matcher_new();
    must(git_ignore_clear_internal_rules(matcher));
    must(git_ignore_add_rule(matcher, pattern));
    must(git_ignore_path_is_ignored(&taken, matcher, path));
    pthread_mutex_unlock(&lock);
    return taken;
}

/* In a branch filter `**` crosses slashes anywhere; in .gitignore, only between two slashes. So
 * each other one, from `offset` on, is tried both within one segment and across several. */
static bool rule_takes_branch(const char *rule, size_t offset, const char *marked_branch)
{
    const char *stars = strstr(rule + offset, "**");
    if (!stars)
        return pattern_takes_path(rule, marked_branch);
    int before = (int)(stars - rule);
    if (stars[-1] == '/' && stars[2] == '/')
        return rule_takes_branch(rule, before + 2, marked_branch);
    static const char *const spellings[] = { "*", "*/**/*" };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *spelled =
            g_strdup_printf("%.*s%s%s", before, rule, spellings[i], stars + 2);
        if (rule_takes_branch(spelled, before + strlen(spellings[i]), marked_branch))
            return true;
    }
    return false;
}

bool config_covers_branch(const List *patterns, const char *branch)
{
    g_autofree char *marked_branch = g_strconcat(branch, END_MARK, NULL);
    for (guint i = list_size(patterns); i-- > 0;) {
        const char *pattern = list_at(patterns, i);
        bool negated = *pattern == '!';
        g_autofree char *rule = g_strconcat("/", pattern + negated, END_MARK, NULL);
        if (rule_takes_branch(rule, 0, marked_branch))
            return !negated;
    }
    return list_size(patterns) == 0;
}

bool config_covers_path(const List *patterns, const char *path)
{
    for (guint i = list_size(patterns); i-- > 0;) {
        const char *pattern = list_at(patterns, i);
        bool negated = *pattern == '!';
        if (pattern_takes_path(pattern + negated, path))
            return !negated;
    }
    return list_size(patterns) == 0;
}

/* Each of these would match nothing, and so turn a job off without a word. */
static bool check_path_pattern(Reader *reader, const char *pattern, Position at)
{
    static const NameRule rules[] = {
        { ".{1,1024}", "keep it to 1024 characters" },
        { "(?!!?#|!!).*", "put a backslash before a # or ! that starts a file's name" },
        { "(?!!?/?$|! ).*", "name a file or folder, right after any !; \"**\" takes all" },
        { "(?!!?(.*/)?\\.\\.?(/|$)|.*//).*",
          "leave out ./, ../ and //; a leading / starts at the repository's root" },
        { "(?!.*(\\{.*,.*\\}|, )).*", "write one pattern to an item; {a,b} is not expanded" },
        { "([^\\\\]|\\\\[^A-Za-z0-9])*", "separate folders with /" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (!check_name(reader, &rules[i], "this path pattern", pattern, at))
            return false;
    return true;
}

static bool check_branch_pattern(Reader *reader, const char *pattern, Position at)
{
    static const NameRule rules[] = {
        { ".{1,255}", "keep it to 255 characters" },
        { "(?!!?refs/heads/).*", "leave out refs/heads/" },
        { "(?!.*(\\?|\\]\\+|\\*\\*\\*)).*", "use *, ** and [a-z]; ? and + do not repeat here" },
        { "!?(?!/)(?!.*//)([^][\\s~^:\\\\]|\\[[A-Za-z0-9._-]+\\])+(?<![/!,])",
          "write one branch name or pattern, such as release-*; several go in a list, [a, b]" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (!check_name(reader, &rules[i], "this branch pattern", pattern, at))
            return false;
    g_auto(GStrv) pieces = g_strsplit(pattern, "**", -1);
    return g_strv_length(pieces) <= MAX_DOUBLE_STARS + 1 ||
           problem_at(reader->problems, at, "this branch pattern has more than %d `**`; use fewer",
                      MAX_DOUBLE_STARS);
}

typedef bool CheckPattern(Reader *reader, const char *pattern, Position at);

static List *read_patterns(Reader *reader, const Field *field, const Node *node,
                           CheckPattern *check)
{
    List *patterns = pool_list(reader->pool);
    const List *items = reader_items(reader, node);
    guint negated = 0;
    LIST_EACH (const Node, item, items) {
        const char *pattern = reader_text(reader, field->name, item);
        if (!pattern || !check(reader, pattern, item->at))
            continue;
        list_add(patterns, pattern);
        negated += *pattern == '!';
    }
    if (negated && negated == list_size(items))
        problem_at(reader->problems, node->at,
                   "`%s` only excludes, so it takes nothing; put \"**\" first", field->name);
    return patterns;
}

void read_branch_patterns(Reader *reader, const Field *field, const Node *node, void *target)
{
    *(List **)target = read_patterns(reader, field, node, check_branch_pattern);
}

void read_path_patterns(Reader *reader, const Field *field, const Node *node, void *target)
{
    *(List **)target = read_patterns(reader, field, node, check_path_pattern);
}
