/* The versions of a scene's jobs file. A version's id is its place in the target's history. */
#include "tests/rules/scene_world.h"

static const RepoConfig *read_version(const char *text, int number, const char **problem)
{
    g_autoptr(GError) error = NULL;
    JobsFile file = { "jobs.yaml", text, strlen(text), scene_sha(number) };
    const RepoConfig *whole =
        config_add_jobs_file(scene.pool, scene.config, scene_repo(), &file, &error);
    if (error && problem && !*problem)
        *problem = pool_strdup(scene.pool, error->message);
    return whole;
}

FileChoice scene_choose_jobs_file(void)
{
    FileChoice choice = { 0 };
    if (!scene_repo()->jobs_file.path)
        return choice;
    choice.judged_for = scene_repo()->digest;
    if (!list_size(scene.jobs_files))
        choice.problem = "jobs.yaml: there is no such file";
    for (int i = (int)list_size(scene.jobs_files); i > 0 && !sha_is_set(&choice.version); i--)
        if (read_version(list_at(scene.jobs_files, i - 1), i, &choice.problem))
            choice.version = scene_sha(i);
    return choice;
}

const char *scene_own_file_problems(void)
{
    const char *problems = NULL;
    if (scene.own_file && scene_repo()->jobs_file.path)
        read_version(scene.own_file, 0, &problems);
    return problems;
}

List *scene_good_jobs_files(void)
{
    List *good = pool_list(scene.pool);
    for (guint i = 0; scene_repo()->jobs_file.path && i < list_size(scene.jobs_files); i++) {
        const RepoConfig *whole = read_version(list_at(scene.jobs_files, i), (int)i + 1, NULL);
        if (whole)
            list_add(good, whole);
    }
    return good;
}

void target_gets_file(const char *text)
{
    scene.jobs_files = scene.jobs_files ?: pool_list(scene.pool);
    list_add(scene.jobs_files, text);
    target_moves();
}

void push_file(const char *text)
{
    scene.own_file = text;
    push_changing("jobs.yaml");
}
