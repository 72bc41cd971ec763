#include "bot/web/readiness.h"

#include "base/health.h"

/* The first row that fits counts. Only the words in this table are ever shown in public. */
static const struct {
    const char *pattern; /* Of the part's name. */
    const char *words;
    bool is_counted;
    const char *effect;
} kinds[] = {
    { "database", "database: failing", false, "The database fails, so no work gets done" },
    { "database connection", "database connection: failing", false,
      "The database cannot be reached, so no work gets done" },
    { "GitHub's rate limit", "GitHub's rate limit: reached", false,
      "GitHub's rate limit is reached, so pull requests may be out of date" },
    { "the budget for comments", "the budget for comments: spent", false, "Comments are delayed" },
    { "actions", "GitHub Actions: failing" },
    { "jenkins *", "Jenkins servers that fail", true, "Builds are held up" },
    { "writing to *", "repositories that cannot be written to", true,
      "Statuses and comments do not reach GitHub" },
    { "git mirror of *", "git mirrors with no room", true, "New commits cannot be tested" },
    { "*/*", "repositories that cannot be read", true,
      "GitHub cannot be read, so pull requests may be out of date" },
    { "*", "other parts that fail", true },
};

const char *readiness_in_full(Pool *pool, const List *problems)
{
    List *lines = pool_list(pool);
    LIST_EACH (const Pair, problem, problems)
        list_add(lines, pool_printf(pool, "%s: %s", problem->name, problem->value));
    return list_join(pool, lines, "\n");
}

static size_t kind_of(const char *part)
{
    size_t kind = 0;
    while (!g_pattern_match_simple(kinds[kind].pattern, part))
        kind++;
    return kind;
}

const char *readiness_effect(const char *part)
{
    return kinds[kind_of(part)].effect;
}

const char *readiness_in_public(Pool *pool, const List *problems)
{
    int counts[G_N_ELEMENTS(kinds)] = { 0 };
    bool is_starting = false;
    LIST_EACH (const Pair, problem, problems) {
        if (g_str_equal(problem->value, HEALTH_STARTING))
            is_starting = true;
        else
            counts[kind_of(problem->name)]++;
    }
    List *lines = pool_list(pool);
    if (is_starting)
        list_add(lines, HEALTH_STARTING);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (counts[i])
            list_add(lines, kinds[i].is_counted
                                ? pool_printf(pool, "%s: %d", kinds[i].words, counts[i])
                                : kinds[i].words);
    return list_join(pool, lines, "\n");
}
