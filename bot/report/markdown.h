/* Outside text in a comment. In code, GitHub sees no HTML, link, mention or issue number. */
#pragma once

#include "base/pool.h"
#include "base/sha.h"

/* GitHub takes 65,536 bytes. Lists stop growing here, which leaves room for what follows them. */
enum {
    COMMENT_BUDGET_BYTES = 56000
};

/* A code span of one line, cut to a readable length. */
const char *md_code(Pool *pool, const char *text);

/* The same for a table's cell. */
const char *md_cell(Pool *pool, const char *text);

/* A fenced block of lines that are clean already (see text_line), ending in a line break. */
const char *md_block(Pool *pool, const char *lines);

/* A login as plain text, which mentions no one. */
const char *md_login(Pool *pool, const char *login);

/* `label` is Markdown already. */
const char *md_link(Pool *pool, const char *label, const char *url);

static inline bool md_has_room(const GString *comment, const char *addition)
{
    return comment->len + strlen(addition) <= COMMENT_BUDGET_BYTES;
}

/* Adds each of `lines` with a line break, as many as fit, then says how many are left out. */
void md_add_lines(GString *comment, const List *lines);

/* The same, adding no more than `bytes` of them. */
void md_add_lines_within(GString *comment, const List *lines, size_t bytes);

/* "2d 09h", "1h 06m" or "8m 12s" */
const char *md_duration(Pool *pool, int64_t duration_ms);

/* "1 job", "2 jobs" */
const char *md_count(Pool *pool, int count, const char *noun);
