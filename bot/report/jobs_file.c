/* What the bot says of a repository's jobs file. */
#include "bot/policy/jobs_file.h"
#include "bot/report/internal.h"

enum {
    SHOWN_PROBLEMS = 20
};

const char *jobs_file_prefix(Pool *pool, const FileChoice *choice, const char *words)
{
    if (!text_is_set(choice->problem))
        return words;
    return sha_is_set(&choice->version)
               ? pool_printf(pool, "Using the last good jobs file; the target's is broken. %s",
                             words)
               : pool_printf(pool, "This mends the jobs file, so none of its jobs ran. %s", words);
}

const char *jobs_file_lacking(Pool *pool, const FileChoice *choice)
{
    return pool_printf(pool, "Not tested: the target has no good jobs file. %s", choice->problem);
}

Status jobs_file_status(const Report *report)
{
    const GitTask *task = report->decision->git;
    if (report->decision->stage == STAGE_NO_JOBS_FILE)
        return (Status){ .state = STATE_ERROR,
                         .description = jobs_file_lacking(report->pool, &task->jobs_file) };
    const char *problems = task->own_file_problems;
    return (Status){ .state = STATE_FAILURE,
                     .description =
                         pool_take(report->pool, g_strndup(problems, strcspn(problems, "\n"))) };
}

static const char *block_of(Pool *pool, const char *problems)
{
    g_auto(GStrv) lines = g_strsplit(problems, "\n", -1);
    List *shown = pool_list(pool);
    guint count = g_strv_length(lines);
    for (guint i = 0; i < MIN(count, SHOWN_PROBLEMS); i++)
        list_add(shown, lines[i]);
    if (count > shown->len)
        list_add(shown, pool_printf(pool, "and %u more", count - shown->len));
    return md_block(pool, list_join(pool, shown, "\n"));
}

void jobs_file_add_notice(const Report *report, GString *comment)
{
    Pool *pool = report->pool;
    const GitTask *task = report->decision->git;
    const char *path = md_code(pool, report->repo->jobs_file.path);
    bool is_own = report->decision->stage == STAGE_BAD_JOBS_FILE;
    words_flag(report, comment, CONTEXT_TEST, NULL,
               is_own
                   ? pool_printf(pool, "With this change, the jobs file %s cannot be used:", path)
                   : pool_printf(pool,
                                 "The bot does not know which jobs to run, because %s has "
                                 "no good version of the jobs file %s:",
                                 md_code(pool, task->branch), path));
    g_string_append_printf(
        comment, "%s\n%s\n\n",
        block_of(pool, is_own ? task->own_file_problems : task->jobs_file.problem),
        is_own ? "Mend or restore the file, and push. `autotester check --offline --jobs-file "
                 "FILE` finds most "
                 "mistakes on your own machine."
               : "A pull request that changes only that file can mend it. This one is then tested "
                 "without a further command.");
}

void jobs_file_add_note(const Report *report, GString *comment, const Run *run)
{
    Pool *pool = report->pool;
    const char *path = report->repo->jobs_file.path, *base = md_code(pool, run->checkout.base);
    if (text_is_set(run->jobs_file.problem))
        g_string_append_printf(
            comment, "The jobs file on %s is broken or missing, %s:\n\n%s\n", base,
            sha_is_set(&run->jobs_file.version) ? "so this run uses its last good version"
                                                : "so none of its jobs can run",
            md_block(pool, run->jobs_file.problem));
    if (path && list_has(run->changed, path))
        g_string_append_printf(comment,
                               "This changes the jobs file. The new version is valid, but its jobs "
                               "have not been tried: it takes effect once it is on %s.\n\n",
                               base);
    if (g_hash_table_size(jobs_file_excused(pool, report->repo, run->changed, run)))
        g_string_append(comment, "Since nothing else changes, the jobs of the old version that "
                                 "cannot be started do not count.\n\n");
}
