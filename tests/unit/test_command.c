/* Which lines of a comment are commands. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "bot/policy/command.h"

static void a_plain_line_is_a_command_however_it_is_typed(void **state)
{
    static const char *const comments[] = {
        "/ok-to-test abc",
        "Thanks!\r\n/ok-to-test abc\r\nMore.",
        "  /OK-To-Test \t abc  ",
        "\xEF\xBB\xBF/ok-to-test abc",
        "/ok-to-test\u00A0abc\u00A0",
        "/ok-to-test `abc`",
        "> Please test.\n\n/ok-to-test abc",
        "<blockquote>\n\nPlease test.\n\n</blockquote>\n\n/ok-to-test abc",
        "It installs to <prefix>/lib.\n/ok-to-test abc",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++) {
        List *commands = commands_parse(*state, comments[i]);
        if (list_size(commands) != 1)
            fail_msg("no command in: %s", comments[i]);
        const Command *command = list_at(commands, 0);
        assert_int_equal(command->kind, ORDER_OK_TO_TEST);
        assert_string_equal(command->argument, "abc");
    }
}

static void a_mention_is_no_command(void **state)
{
    static const char *const comments[] = {
        "",
        "Do not /ok-to-test abc",
        "/ok-to-testing abc",
        "> /ok-to-test abc",
        "> They wrote\n/ok-to-test abc",
        "`/ok-to-test abc`",
        "`a\n/ok-to-test abc\nb`",
        "```\n/ok-to-test abc\n```",
        "~~~\n\n/ok-to-test abc",
        "    /ok-to-test abc",
        "- /ok-to-test abc",
        "<!--\n\n/ok-to-test abc\n\n-->",
        "<BLOCKQUOTE>\n\n/ok-to-test abc\n\n</BLOCKQUOTE>",
        "Type <code>\n/ok-to-test abc\n</code>",
        "They said <q cite=\"x\">\n/ok-to-test abc\n</q>",
        "<blockquote>\n\nSee </prefix>\n/ok-to-test abc",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++)
        if (list_size(commands_parse(*state, comments[i])))
            fail_msg("a command in: %s", comments[i]);
}

static void a_comment_holds_a_limited_number(void **state)
{
    g_autoptr(GString) comment = g_string_new(NULL);
    for (int i = 0; i <= MOST_COMMANDS_IN_A_COMMENT; i++)
        g_string_append(comment, "/ok-to-test\n");
    assert_int_equal(list_size(commands_parse(*state, comment->str)), MOST_COMMANDS_IN_A_COMMENT);
}

int main(void)
{
    g_autoptr(Pool) pool = pool_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_plain_line_is_a_command_however_it_is_typed, pool),
        cmocka_unit_test_prestate(a_mention_is_no_command, pool),
        cmocka_unit_test_prestate(a_comment_holds_a_limited_number, pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
