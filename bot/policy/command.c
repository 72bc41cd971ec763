#include "bot/policy/command.h"

#include <cmark.h>

#include "base/text.h"

enum {
    LONGEST_ARGUMENT = 400
};

static const struct {
    const char *word;
    OrderKind kind;
} words[] = {
    { "/ok-to-test", ORDER_OK_TO_TEST }, { "/retest", ORDER_RETEST }, { "/test", ORDER_TEST },
    { "/cancel", ORDER_CANCEL },         { "/help", ORDER_HELP },
};

static void parse_line(Pool *pool, GString *text, List *commands)
{
    g_string_replace(text, "\u00A0", " ", 0); /* Text copied from a web page has these. */
    const char *line = g_strstrip(text->str);
    size_t length = strcspn(line, " \t");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (length != strlen(words[i].word) || g_ascii_strncasecmp(line, words[i].word, length) ||
            commands->len == MOST_COMMANDS_IN_A_COMMENT)
            continue;
        char *argument = pool_take(pool, text_line(line + length, LONGEST_ARGUMENT));
        Command command = { words[i].kind, g_strstrip(argument) };
        list_add(commands, POOL_COPY(pool, &command));
    }
}

/* Markdown goes on inside these tags, so the parser does not see that it is quoted. */
static int quoting_depth_change(const char *html)
{
    g_autofree char *lower = g_ascii_strdown(html, -1);
    static const char *const tags[] = { "blockquote", "code", "kbd", "pre", "q", "samp", "tt" };
    int change = 0;
    for (const char *at = strchr(lower, '<'); at; at = strchr(at + 1, '<')) {
        bool closes = at[1] == '/';
        const char *name = at + 1 + closes;
        size_t length = strcspn(name, " \t\r\n/<>");
        for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
            if (length == strlen(tags[i]) && strncmp(name, tags[i], length) == 0)
                change += closes ? -1 : 1;
    }
    return change;
}

static void parse_paragraph(Pool *pool, cmark_node *paragraph, int *depth, List *commands)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool is_plain = true;
    for (cmark_node *node = cmark_node_first_child(paragraph);; node = cmark_node_next(node)) {
        cmark_node_type type = cmark_node_get_type(node);
        if (!node || type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK) {
            if (is_plain && *depth <= 0)
                parse_line(pool, line, commands);
            if (!node)
                return;
            g_string_truncate(line, 0);
            is_plain = true;
        } else if (type == CMARK_NODE_TEXT || (type == CMARK_NODE_CODE && line->len)) {
            g_string_append(line, cmark_node_get_literal(node)); /* An argument may be code. */
        } else {
            is_plain = false;
            if (type == CMARK_NODE_HTML_INLINE)
                *depth = MAX(0, *depth + quoting_depth_change(cmark_node_get_literal(node)));
        }
    }
}

List *commands_parse(Pool *pool, const char *markdown)
{
    List *commands = pool_list(pool);
    if (!strchr(markdown, '/'))
        return commands;

    cmark_node *document = cmark_parse_document(markdown, strlen(markdown), CMARK_OPT_DEFAULT);
    int depth = 0;
    for (cmark_node *block = cmark_node_first_child(document); block;
         block = cmark_node_next(block)) {
        if (cmark_node_get_type(block) == CMARK_NODE_PARAGRAPH)
            parse_paragraph(pool, block, &depth, commands);
        else if (cmark_node_get_type(block) == CMARK_NODE_HTML_BLOCK)
            depth = MAX(0, depth + quoting_depth_change(cmark_node_get_literal(block)));
    }
    cmark_node_free(document);
    return commands;
}
