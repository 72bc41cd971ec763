"""No page is out of date in silence."""

import signal
import socket

import pytest

from harness import PRE_TEST, REPO
from harness.admin import admin
from harness.dashboard import Dashboard


@pytest.fixture
def dashboard(idle_bot):
    """On one port across restarts."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return Dashboard(idle_bot, listen=f"127.0.0.1:{free.getsockname()[1]}")


def forgive_failed_requests(browser):
    assert [error for error in browser.errors() if "Failed to load resource" not in error] == []


def test_a_stopped_or_frozen_bot_shows_wherever_the_reader_is(idle_bot, dashboard, github, browser):
    bot = idle_bot.start()
    pulls = [github.open_pull(title=f"Change {number}") for number in range(6)]
    for pull in pulls:
        pull.wait_for_status("pending", PRE_TEST)
    browser.emulate(800, 300)
    browser.open(f"{dashboard.url}/#/?sort=waiting", "Change 5")
    browser.run("const link = [...document.querySelectorAll('a.title')].at(-1); link.focus();"
                "getSelection().selectAllChildren(link); scrollTo(0, 9999)")
    chosen = browser.focused()
    assert browser.run("return scrollY") > 200

    def wait_for_notice():
        browser.wait_for(lambda: "Not up to date" in browser.in_view("#trouble"), "a notice")

    bot.process.send_signal(signal.SIGSTOP)
    try:
        wait_for_notice()
        assert len(browser.texts("a.title")) == 6
    finally:
        bot.process.send_signal(signal.SIGCONT)
    browser.wait_for(lambda: not browser.in_view("#trouble"), "no notice")

    bot.stop()
    wait_for_notice()
    github.open_pull(title="A newcomer")
    next(pull for pull in pulls if pull.title != chosen).close()
    bot.start()
    browser.wait_for_text("A newcomer")
    browser.wait_for(lambda: len(browser.texts("a.title")) == 6, "the closed one to go")
    assert not browser.in_view("#trouble")
    assert browser.focused() == browser.run("return String(getSelection())") == chosen
    forgive_failed_requests(browser)


def test_problems_and_pauses_show_on_every_page(idle_bot, dashboard, github, jenkins, browser):
    idle_bot.use_polling_only()
    bot = idle_bot.start()
    jenkins.wait_for_build(github.open_pull(author="maintainer").head).finish()
    dashboard.wait_for("queue", lambda queue: not queue["total"])
    admin(bot, "pause", "--reason", "New disks")
    github.fail(".*", ".*", 502, times=None)
    jenkins.go_down(behind_router=True)
    for page in "", "jobs", "branches", "merges", f"repos/{REPO}/pulls/1/runs/1", "queue":
        browser.open(f"{dashboard.url}/#/{page}", "New disks")
        for words in "GitHub cannot be read", "Jenkins is down":
            browser.wait_for(lambda: words in browser.in_view("#health"), words)
    browser.wait_for_text("The bot cannot use this server")
    assert "Idle" not in browser.texts("main")[0]


def test_an_address_that_leads_nowhere_says_so(idle_bot, dashboard, github, browser):
    idle_bot.start()
    github.open_pull().wait_for_status("pending", PRE_TEST)
    for page, words in [
        ("jobs?repo=a/b", "no record of the repository a/b"),
        ("jobs?repo=../pulls", "not a repository's name"),
        ("?repo=a/b", "no record of the repository a/b"),
        ("nowhere", "no such page"),
        ("?page=9", "Page 9 is past the end"),
    ]:
        browser.open(f"{dashboard.url}/#/{page}", words)
        assert browser.texts(".row") == []
    browser.click("main a", "Go to the first page")
    browser.wait_for_text("needs inspection")
    forgive_failed_requests(browser)


def test_a_search_with_no_answer_keeps_the_page_and_back_keeps_the_focus(
        idle_bot, dashboard, github, browser):
    bot = idle_bot.start()
    for title in "First", "Second":
        github.open_pull(title=title).wait_for_status("pending", PRE_TEST)
    browser.open(f"{dashboard.url}/#/", "Second")
    browser.driver.find_element("link text", "First").send_keys("\n")
    browser.wait_for_text("Statuses")
    browser.driver.back()
    browser.wait_for(lambda: browser.focused() == "First", "the link to have the focus")

    bot.stop()
    browser.type("first")
    browser.wait_for_text("Not up to date")
    assert len(browser.texts("a.title")) == 2
    bot.start()
    browser.wait_for(lambda: browser.texts("a.title") == ["First"], "the search's answer")
    assert browser.run("return document.activeElement.value") == "first"
    forgive_failed_requests(browser)
