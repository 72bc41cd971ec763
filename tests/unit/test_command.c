/* Which lines of a comment are commands. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "bot/policy/pull/command_parser.h"

#define SHA "0123456789abcdef0123456789abcdef01234567"

static const Command *only_command(Pool *pool, const char *comment)
{
    List *commands = commands_parse(pool, comment);
    if (list_size(commands) != 1)
        fail_msg("%u commands in: %s", list_size(commands), comment);
    return list_at(commands, 0);
}

static void expect_form(Pool *pool, const char *comment, CommandResult form)
{
    if (only_command(pool, comment)->form != form)
        fail_msg("the form is %d and not %d in: %s", only_command(pool, comment)->form, form,
                 comment);
}

static void expect_none(Pool *pool, const char *comment)
{
    if (list_size(commands_parse(pool, comment)))
        fail_msg("a command in: %s", comment);
}

static void a_line_of_its_own_is_a_command_however_it_is_typed(void **state)
{
    static const char *const comments[] = {
        "/ok-to-test abc",
        "Thanks!\r\n/ok-to-test abc\r\nMore.",
        "  /OK-To-Test \t abc  ",
        "\xEF\xBB\xBF/ok-to-test abc",
        "/ok-to-test\u00A0abc\u00A0",
        "/ok-to-test `abc`",
        "/ok to test abc",
        "/oktotest abc",
        "/ok_to_test: abc.",
        "> Please test.\n\n/ok-to-test abc",
        "<blockquote>\n\nPlease test.\n\n</blockquote>\n\n/ok-to-test abc",
        "It installs to <prefix>/lib.\n/ok-to-test abc",
        "- Read the diff\n/ok-to-test abc",
        "1. Read the diff\n   - and the tests\n   /ok-to-test abc",
        "<img width=\"50\" alt=\"a > b\" src=\"x.png\">\r\n/ok-to-test abc",
        "![a plot](x.png)\n/ok-to-test abc",
        "<details>\n\n```\nlog\n```\n\n</details>\n/ok-to-test abc",
        "<details><summary>Log</summary><pre>\nlog\n</pre></details>\n/ok-to-test abc",
        "<details>\n<summary>Log</summary>\n```\nlog\n```\n</details>\n/ok-to-test abc",
        "<img src=\"x.png\">\n`solve` took <5 min\n/ok-to-test abc",
        "/ok-to-test abc\n-- \nA. Maintainer",
        "Fine.\n/ok-to-test abc\n-- \nA. Maintainer\nPhone: 555\nMail: ***@***.***",
        "Compiler: gcc 12.2\nOS: Debian\nArch: x86\n\n/ok-to-test abc",
        "```\nAuthor: A <a@example.org>\nDate: 2026-01-02 10:00\n```\n/ok-to-test abc",
        "Compiler: gcc@12.2.0\nMPI: openmpi@4.1.5\nOS: RHEL 8\n\n/ok-to-test abc",
        "This only bumps actions/checkout@v4.1.1:\n\n/ok-to-test abc",
        "The build of 2026-01-02 10:00 said:\n> No space left\n\n/ok-to-test abc",
        "On Fri, Jan 2, 2026 at 10:00 AM A ***@***.***>\nwrote:\n\n> Ready?\n> Message ID: <a@b.c>"
        "\n\n/ok-to-test abc",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++) {
        expect_form(*state, comments[i], RESULT_ACCEPTED);
        assert_int_equal(only_command(*state, comments[i])->kind, COMMAND_OK_TO_TEST);
        assert_string_equal(only_command(*state, comments[i])->argument, "abc");
    }
}

static void punctuation_and_a_remark_are_no_argument(void **state)
{
    static const struct {
        const char *comment;
        CommandKind kind;
        const char *argument;
    } cases[] = {
        { "/retest.", COMMAND_RETEST, "" },
        { "/re-test!", COMMAND_RETEST, "" },
        { "/retest, the agent was down", COMMAND_RETEST, "" },
        { "/retest (flaky)", COMMAND_RETEST, "" },
        { "/retest all; the disk was full", COMMAND_RETEST, "all" },
        { "/retest?", COMMAND_RETEST, "?" },
        { "/retest gcc", COMMAND_RETEST, "gcc" },
        { "/cancel. Wrong commit", COMMAND_CANCEL, "" },
        { "/test gcc-12.2.", COMMAND_TEST, "gcc-12.2" },
        { "/test build (cxx=gcc, std=17)", COMMAND_TEST, "build (cxx=gcc, std=17)" },
        { "/ok-to-test abc, once it is fixed", COMMAND_OK_TO_TEST, "abc, once it is fixed" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect_form(*state, cases[i].comment, RESULT_ACCEPTED);
        assert_int_equal(only_command(*state, cases[i].comment)->kind, cases[i].kind);
        assert_string_equal(only_command(*state, cases[i].comment)->argument, cases[i].argument);
    }
}

static void a_near_miss_is_answered_and_not_obeyed(void **state)
{
    static const char *const comments[] = {
        "- /ok-to-test abc",
        "**/retest**",
        "# /retest",
        "# /retest\n\nPlease.",
        "<b>/retest</b>",
        "Fixed. /retest",
        "LGTM /ok-to-test " SHA,
        "Do not /ok-to-test " SHA,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++)
        expect_form(*state, comments[i], RESULT_NOT_A_PLAIN_LINE);
}

static void a_mention_is_no_command(void **state)
{
    static const char *const comments[] = {
        "",
        "Do not /ok-to-test abc",
        "Try /retest",
        "Comment `/ok-to-test " SHA "`",
        "/ok-to-testing abc",
        "/test/solver.c is new",
        "/test.c",
        "> /ok-to-test abc",
        "> They wrote\n/ok-to-test abc",
        "- They wrote\n  > /ok-to-test abc",
        "`/ok-to-test abc`",
        "`a\n/ok-to-test abc\nb`",
        "```\n/ok-to-test abc\n```",
        "~~~\n\n/ok-to-test abc",
        "    /ok-to-test abc",
        "<!--\n\n/ok-to-test abc\n\n-->",
        "<div><!--\n/ok-to-test abc\n--></div>",
        "<div title=\"a >\n/ok-to-test abc\n\">",
        "![a\n/ok-to-test abc\n](x.png)",
        "</details>\n```\n/ok-to-test abc\n```",
        "</details>\n````\n```\n~~~~\n/ok-to-test abc\n````",
        "</details>\n`a\n/ok-to-test abc\nb`",
        "</details>\n > They wrote\n/ok-to-test abc",
        "<pre>\n/ok-to-test abc\n</pre>",
        "<script>\n/ok-to-test abc\n</script>",
        "<BLOCKQUOTE>\n\n/ok-to-test abc\n\n</BLOCKQUOTE>",
        "Type <code>\n/ok-to-test abc\n</code>",
        "They said <q cite=\"x\">\n/ok-to-test abc\n</q>",
        "<blockquote>\n\nSee </prefix>\n/ok-to-test abc",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++)
        expect_none(*state, comments[i]);
}

/* What mail programs put above the earlier message. */
static const struct {
    const char *header;
    bool is_certain;
} mails[] = {
    { "From: A ***@***.***>\nSent: Friday, January 2, 2026 10:00 AM\nTo: b/c\nSubject: Re: x",
      true },
    { "________________________________\nVon: A <a@example.org>\nGesendet: Freitag\nAn: B\n"
      "Betreff: AW: x",
      true },
    { "De\u00A0: A ***@***.***>\n\nEnvoyé\u00A0: vendredi\n\nÀ\u00A0: B\n\nObjet\u00A0: x", true },
    { "**From:** A <a@example.org>\n**Sent:** Friday\n**Subject:** Re: x", true },
    { "From: A Very Long Name\n<a@example.org>\nSent: Friday\nSubject: x", false },
    { "发件人：A ***@***.***>\n发送时间：2026年1月2日\n主题：x", true },
    { "\u200Fمن: A <a@example.org>\n\u200Fتاريخ الإرسال: الجمعة\n\u200Fالموضوع: رد: x", true },
    { "---- Replied Message ----\n| From | ***@***.***> |\n| Date | 01/02/2026 |\n| Subject | x |",
      true },
    { "On Fri, Jan 2, 2026 at 10:00 AM A ***@***.***> wrote:", true },
    { "Am 02.01.2026 um 10:00 schrieb A\n<a@example.org>:", true },
    { "2026年1月2日(金) 10:00 A ***@***.***>:", true },
    { "From: A\nSent: 02 January 2026 10:00\nSubject: Re: x", false },
    { "From: A\nSent: Friday\nSubject: Re: x", false },
    { "From: A\nSent: Monday, 4 January 2027\nSubject: Faster solver", false },
    { "差出人: A\n送信日時: 2027年1月4日\n件名: Faster solver", false },
    { "Signed-off-by: A <a@x.org>\nReviewed-by: B <b@x.org>\nTested-by: C <c@x.org>", false },
    { "On 2 Jan 2026, at 10:00, A ***@***.***> wrote:\n\n> Please inspect", false },
    { "Le 2 janv. 2026 10 h 00, A ***@***.***> a écrit :Bonjour", false },
    { "A wrote:\n\nA left a comment (b/c#1)", false },
    { "```make``` fails\nOn 1/2/26 10:00, A wrote:", false },
    { "-----Ursprüngliche Nachricht-----", false },
    { "A <a@example.org> napisał(a):", false },
    { "On 1/2/26 10:00, A wrote:", false },
    { "เมื่อ ศ. 2 ม.ค. 2026 เวลา 10:00 A ***@***.***> เขียนว่า", false },
    { "-------- Original message --------From: A ***@***.***> Date: 1/2/26 10:00 AM", false },
};

static void quoted_mail_is_never_obeyed(void **state)
{
    Pool *pool = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(mails); i++) {
        for (int is_crlf = 0; is_crlf <= 1; is_crlf++) {
            g_autoptr(GString) mail = g_string_new(mails[i].header);
            g_string_append(mail, "\n\nA left a comment\n\n");
            g_string_replace(mail, "\n", is_crlf ? "\r\n" : "\n", 0);

            expect_form(pool, pool_printf(pool, "Not yet\n\n%s/ok-to-test " SHA, mail->str),
                        RESULT_IN_QUOTED_MAIL);
            const char *retest = pool_printf(pool, "Not yet\n%s/retest", mail->str);
            if (mails[i].is_certain)
                expect_none(pool, retest);
            else
                expect_form(pool, retest, RESULT_IN_QUOTED_MAIL);
            expect_form(pool, pool_printf(pool, "/retest\n\n%sReady?", mail->str), RESULT_ACCEPTED);
        }
    }
}

static void the_footer_of_a_notification_gives_away_mail_with_no_header(void **state)
{
    static const char *const comments[] = {
        "Not yet\n\n/ok-to-test abc\n```\n—\nReply to this email directly, view it on GitHub",
        "Not yet\n\n/ok-to-test abc\n\n—Reply to this email directly, view it on GitHub",
        "Not yet\n\n/ok-to-test abc\n\n--- Thanks ---\n\nMessage ID: <a@b.c>",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++)
        expect_form(*state, comments[i], RESULT_IN_QUOTED_MAIL);
}

static void a_header_may_be_glued_to_a_long_reply(void **state)
{
    g_autofree char *words = g_strnfill(5000, 'x');
    expect_form(*state,
                pool_printf(*state,
                            "%sOn 2 Jan 2026, at 10:00, A <a@b.org> wrote:\n/ok-to-test abc",
                            words),
                RESULT_IN_QUOTED_MAIL);
    expect_form(*state,
                pool_printf(*state, "%sA ***@***.***> wrote:%s\n/ok-to-test abc", words, words),
                RESULT_IN_QUOTED_MAIL);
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
        cmocka_unit_test_prestate(a_line_of_its_own_is_a_command_however_it_is_typed, pool),
        cmocka_unit_test_prestate(punctuation_and_a_remark_are_no_argument, pool),
        cmocka_unit_test_prestate(a_near_miss_is_answered_and_not_obeyed, pool),
        cmocka_unit_test_prestate(a_mention_is_no_command, pool),
        cmocka_unit_test_prestate(quoted_mail_is_never_obeyed, pool),
        cmocka_unit_test_prestate(the_footer_of_a_notification_gives_away_mail_with_no_header,
                                  pool),
        cmocka_unit_test_prestate(a_header_may_be_glued_to_a_long_reply, pool),
        cmocka_unit_test_prestate(a_comment_holds_a_limited_number, pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
