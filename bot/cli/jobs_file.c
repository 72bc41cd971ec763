/* `--jobs-file`, for `plan` and `check`. */
#include <stdio.h>

#include "bot/cli/cli.h"

static Config *make_up(const char *name)
{
    Config *config = config_make_up(name ?: "example/project", NULL);
    if (config)
        cli_fail(EXIT_FINE,
                 "there is no configuration here, so the jobs file is checked without the "
                 "admin's `allow`, servers and jobs");
    else
        cli_fail(EXIT_USAGE, "'%s' is not a repository's name, such as owner/repo", name);
    return config;
}

static const RepoConfig *find_repo(Pool *pool, const Config *config, const char *name)
{
    const RepoConfig *named = name ? cli_find_repo(pool, config, name) : NULL, *found = NULL;
    if (name && !named)
        return NULL;
    List *names = pool_list(pool);
    LIST_EACH (const RepoConfig, repo, config->repos) {
        if (!repo->jobs_file.path || (named && repo != named))
            continue;
        list_add(names, repo->name);
        found = repo;
    }
    if (!found)
        cli_fail(EXIT_USAGE, "%s sets no `jobs_file`%s%s, so the bot would not read that file",
                 config->path, named ? " for " : "", named ? named->name : "");
    if (names->len > 1)
        cli_fail(EXIT_USAGE, "name the repository that the jobs file is for: %s",
                 list_join(pool, names, ", "));
    return names->len == 1 ? found : NULL;
}

Config *cli_load_with_jobs_file(const char *name, const char *path, bool may_make_up)
{
    g_autoptr(Pool) pool = pool_new();
    /* A jobs file may well have the name that a configuration in this folder would have. */
    const char *found = cli_find_config();
    g_autofree char *own = g_canonicalize_filename(path, NULL);
    g_autofree char *other = found ? g_canonicalize_filename(found, NULL) : NULL;
    bool has_config = found && (cli_named_config() || !g_str_equal(own, other));
    g_autoptr(Config) config = !has_config && may_make_up ? make_up(name) : cli_load_config();
    const RepoConfig *repo = config ? find_repo(pool, config, name) : NULL;
    g_autoptr(GError) error = NULL;
    if (repo && config_try_jobs_file(config, repo, path, &error))
        return g_steal_pointer(&config);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    if (error && config->is_made_up && strstr(error->message, "`needs` names"))
        cli_fail(EXIT_USAGE, "if that is one of the admin's jobs, check with the admin's --config");
    if (!has_config && !may_make_up)
        cli_fail(EXIT_USAGE, "to check only the jobs file, add --offline");
    return NULL;
}
