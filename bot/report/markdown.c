#include "bot/report/markdown.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    LONGEST_SPAN = 400,
    /* Parsers give up on very long fences, and would then read the text as Markdown. */
    LONGEST_FENCE = 8,
};

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;
    for (const char *at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        longest = MAX(longest, strspn(at, "`"));
    return longest;
}

const char *md_code(Pool *pool, const char *text)
{
    g_autofree char *line = g_strstrip(text_line(text ?: "", LONGEST_SPAN));
    if (!*line)
        return "*(empty)*";
    if (longest_backtick_run(line) >= LONGEST_FENCE)
        g_strdelimit(line, "`", '\'');
    size_t backticks = longest_backtick_run(line);
    g_autofree char *fence = g_strnfill(backticks + 1, '`');
    const char *padding = backticks ? " " : "";
    return pool_printf(pool, "%s%s%s%s%s", fence, padding, line, padding, fence);
}

const char *md_cell(Pool *pool, const char *text)
{
    GString *cell = g_string_new(md_code(pool, text));
    /* Parsers differ on a backslash before the bar's own, so keep the two apart. */
    g_string_replace(cell, "\\|", "\\ |", 0);
    g_string_replace(cell, "|", "\\|", 0);
    return pool_take(pool, g_string_free(cell, FALSE));
}

const char *md_block(Pool *pool, const char *lines)
{
    g_autofree char *text = g_strdup(lines);
    if (longest_backtick_run(text) >= LONGEST_FENCE)
        g_strdelimit(text, "`", '\'');
    g_autofree char *fence = g_strnfill(MAX(longest_backtick_run(text) + 1, 3), '`');
    return pool_printf(pool, "%stext\n%s\n%s\n", fence, text, fence);
}

const char *md_login(Pool *pool, const char *login)
{
    if (!text_is_set(login))
        return "a deleted account";
    bool is_plain = !login[strspn(login, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_")];
    bool is_reference = g_ascii_strncasecmp(login, "GH-", 3) == 0; /* GH-7 means #7. */
    return is_plain && !is_reference && *login != '_' ? login : md_code(pool, login);
}

const char *md_link(Pool *pool, const char *label, const char *url)
{
    g_autofree char *escaped = g_uri_escape_string(url, ":/?#=&%+,;@[]", FALSE);
    return pool_printf(pool, "[%s](%s)", label, escaped);
}

void md_add_lines(GString *comment, const List *lines)
{
    md_add_lines_within(comment, lines, COMMENT_BUDGET_BYTES);
}

void md_add_lines_within(GString *comment, const List *lines, size_t bytes)
{
    size_t limit = MIN(comment->len + bytes, COMMENT_BUDGET_BYTES);
    guint added = 0;
    for (; added < list_size(lines) && comment->len + strlen(list_at(lines, added)) <= limit;
         added++)
        g_string_append_c(g_string_append(comment, list_at(lines, added)), '\n');
    if (added < list_size(lines))
        g_string_append_printf(comment, "\n%u more did not fit.\n", list_size(lines) - added);
}

const char *md_duration(Pool *pool, int64_t duration_ms)
{
    int64_t seconds = duration_ms / 1000, minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        return pool_printf(pool, "%" PRId64 "d %02" PRId64 "h", hours / 24, hours % 24);
    if (hours)
        return pool_printf(pool, "%" PRId64 "h %02" PRId64 "m", hours, minutes % 60);
    return pool_printf(pool, "%" PRId64 "m %02" PRId64 "s", minutes, seconds % 60);
}

const char *md_count(Pool *pool, int count, const char *noun)
{
    return pool_printf(pool, "%d %s%s", count, noun, count == 1 ? "" : "s");
}
