"""The dashboard in Chromium. With SCREENSHOTS=DIRECTORY, it photographs the large run."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from chromium import PHONE

from demo import showcase
from harness import BRANCH, REPO, TEST, inspect
from harness.admin import admin
from harness.dashboard import AWKWARD, AWKWARD_BRANCH, Dashboard
from harness.jobs import set_jobs
from harness.queue import Project


def test_awkward_text_stays_text_on_every_page(idle_bot, github, jenkins, browser):
    dashboard = Dashboard(idle_bot)
    name = "<i>gcc</i>&amp;"
    idle_bot.repo_config.update(
        jobs=[{"name": name, "job": "gcc"}], report={"log_lines": 5})
    jenkins.jobs["gcc"].declare(["KOKKOSKERNELS_SOURCE_SHA"])
    bot = idle_bot.start()
    pull = github.open_pull(title=f"{AWKWARD} {'W' * 150}", branch=AWKWARD_BRANCH)
    inspect(pull)
    build = jenkins.wait_for_build(pull.head)

    def check(page, *expected):
        browser.open(f"{dashboard.url}/#/{page}", expected[0])
        for text in expected:
            browser.wait_for_text(text)
        assert browser.texts("main :is(img, script)") == []
        assert "x" not in browser.texts("main b") and "gcc" not in browser.texts("main i")
        assert not browser.overflows()
        origins = browser.run("return [...document.links].map((link) => link.origin)")
        assert set(origins) <= {dashboard.url, github.url, jenkins.url}

    browser.emulate(PHONE)
    check("queue", name)
    build.finish("UNSTABLE", log=f"a.c:1:1: error: {AWKWARD}\n", failed_tests={"a.<u>": AWKWARD})
    pull.wait_for_status("failure", TEST)
    bot.wait_until_settled(pull)
    check("", AWKWARD)
    check("jobs", name, "0% of 1 passed")
    check(f"repos/{REPO}/pulls/1", AWKWARD, "from maintainer", "Run 1: failed")
    check(f"repos/{REPO}/pulls/1/runs/1", AWKWARD, AWKWARD_BRANCH, f"error: {AWKWARD}", "a.<u>")
    assert browser.driver.title.startswith(AWKWARD)


def test_a_branch_shows_its_last_good_and_first_bad_commit(idle_bot, github, jenkins, browser):
    dashboard, name = Dashboard(idle_bot), f"release/{AWKWARD_BRANCH}#%"
    idle_bot.repo_config["branch_runs"] = {"when": "always", "branches": [name]}
    jenkins.jobs["gcc"].declare(["KOKKOSKERNELS_SOURCE_SHA"])
    good = github.repo.create_branch(name)
    idle_bot.start()
    jenkins.wait_for_build(good).finish()
    bad = github.repo.commit(name, {"a.c": "Broken\n"})
    build = jenkins.wait_for_build(bad)
    browser.open(f"{dashboard.url}/#/queue", f"{REPO}@{name}")
    build.finish("UNSTABLE", failed_tests={"a.<u>": "no"})

    browser.open(f"{dashboard.url}/#/branches", "Broken: gcc")
    browser.click("a.title", name)
    for text in f"last good {good[:10]}", f"first bad {bad[:10]}", "a.<u>":
        browser.wait_for_text(text)
    assert browser.texts("h1") == [name]
    browser.click("a.title", "Run 2: failed")
    browser.wait_for_text("Failures")
    assert browser.texts("h1") == [name]


@pytest.fixture
def prefixed(idle_bot):
    """The dashboard's address behind a proxy that serves it under /ci/bot/."""
    dashboard = Dashboard(idle_bot)

    class Forward(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/ci/bot/"):
                return self.send_error(404)
            reply = dashboard.request(self.path.removeprefix("/ci/bot"))
            self.send_response(reply.status)
            for header in reply.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.text.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as server:
        threading.Thread(target=server.serve_forever).start()
        url = idle_bot.config["dashboard"]["url"] = f"http://127.0.0.1:{server.server_port}/ci/bot"
        yield url
        server.shutdown()


def test_a_status_leads_through_a_proxy_to_a_page_that_updates_itself(
        idle_bot, github, jenkins, prefixed, browser):
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head)

    idle_bot.wait_for(lambda: "/runs/" in pull.wait_for_status("pending", TEST).target_url, "a run")
    browser.open(pull.status(TEST).target_url, "0 / 1")
    browser.click("button.lane", "gcc")
    build.finish()

    browser.wait_for_text("1 / 1")
    assert browser.driver.current_url.startswith(prefixed)
    assert "Try 1, build 1" in browser.texts(".details")[0]  # It has stayed open.


def test_a_password_opens_the_pages(idle_bot, browser):
    idle_bot.env["DASHBOARD_PASSWORD"] = "open-sesame-42"
    dashboard = Dashboard(idle_bot, password={"env": "DASHBOARD_PASSWORD"})
    idle_bot.start()
    browser.open(dashboard.url.replace("//", "//admin:open-sesame-42@"), "No open pull requests")


def test_a_run_of_421_jobs(idle_bot, jenkins, browser):
    dashboard = Dashboard(idle_bot)
    matrix = showcase.Showcase(idle_bot, jenkins)
    idle_bot.start()
    pull = matrix.broken_compiler()
    page = f"{dashboard.url}/#/repos/{showcase.REPO}/pulls/{pull.number}/runs/1"
    failed = sum(build.result == "FAILURE" for build in jenkins.builds)

    backgrounds = set()
    for width, scheme in (PHONE, "dark"), (1280, "light"):
        browser.emulate(width, 1500, scheme)
        browser.open(page, "Every failure has cxx=Clang17")
        assert not browser.overflows()
        backgrounds.add(browser.run("return getComputedStyle(document.body).backgroundColor"))
        if directory := os.environ.get("SCREENSHOTS"):
            browser.driver.save_screenshot(f"{directory}/run-{width}-{scheme}.png")
    assert len(backgrounds) == 2

    assert len(browser.texts(".row pre")) == 1  # All failed alike.
    assert browser.barriers() == []
    browser.click("button.more", "Show all 421")
    assert browser.focused() == browser.texts("button.lane")[60]
    assert len(set(browser.texts("button.lane .name"))) == 421
    browser.click(".tabs button", "failed")
    assert len(browser.texts("button.lane")) == failed
    browser.click(".tabs button", "blocked")
    browser.click("button.lane", "needs")
    assert "Build" in browser.texts(".details .need:has(.failed)")[0]
    browser.click(".tabs button", "all")
    browser.click("button.value", "GCC6")
    lanes = browser.texts("button.lane")
    assert lanes and all("GCC6" in lane for lane in lanes)

    def check_counts(failures):
        browser.click("#timeline .tabs button", "failed")
        assert len(browser.texts("button.lane")) == failures
        assert f"failed{failures}" in browser.texts("#timeline .tabs button")

    browser.click("button.value", "Clang17")
    check_counts(sum(build.result == "FAILURE" and build.parameters["CI_PROJECT"] == "cub"
                     for build in jenkins.builds))
    assert "only in cub ✕" in browser.texts("#timeline .tabs button")
    browser.click(".hint button", "cxx=Clang17")
    check_counts(failed)

    browser.emulate(1280, 700)
    name = browser.texts("button.lane .name > span:not(.sign)")[3]
    browser.type(name)
    browser.click("button.lane", name)
    assert browser.texts("button.lane .name > span:not(.sign)") == [name]

    def view():
        return browser.run("return [document.querySelector('#timeline').textContent, scrollY]")

    before = view()
    assert before[1] > 0
    browser.driver.refresh()
    browser.wait_for(lambda: browser.texts("#timeline") and view() == before, "the same view")
    browser.click(".crumbs a", "#")
    browser.wait_for_text("Statuses")
    browser.driver.back()
    browser.wait_for(lambda: browser.texts("#timeline") and view() == before, "the same view")


def test_the_queue_gives_jenkins_and_the_admins_own_words(idle_bot, github, jenkins, browser):
    dashboard = Dashboard(idle_bot)
    set_jobs(idle_bot, "cuda", "gcc")
    jenkins.jobs["cuda"].hold(f"{AWKWARD} is offline", stuck=True)
    idle_bot.open_store()
    admin(idle_bot, "pause", "--job", "gcc", "--reason", f"because {AWKWARD}")
    idle_bot.start()
    github.open_pull(author="maintainer")
    browser.open(f"{dashboard.url}/#/queue", f"{AWKWARD} is offline")
    browser.wait_for_text(f"because {AWKWARD}")
    assert browser.errors() == []


def test_the_queue_leads_to_a_batch_and_to_its_merge_queue(idle_bot, browser):
    dashboard = Dashboard(idle_bot)
    project = Project(idle_bot, jobs=("gcc",), queue={"batch": 2, "depth": 1})
    idle_bot.start()
    project.hold()
    pulls = project.line_up(None, None, None)
    project.wait_for_trials(1)
    name = f"{REPO}@{BRANCH} (merge queue)"
    page = f"{dashboard.url}/#/repos/{REPO}/merge-queues/{BRANCH}"

    browser.emulate(PHONE)
    browser.open(f"{dashboard.url}/#/queue", name)
    browser.click("main a", name)
    for text in "Tested with #1, #2", "0 / 1":
        browser.wait_for_text(text)
    assert browser.driver.current_url == f"{page}/runs/1?job=gcc"
    assert not browser.overflows()

    browser.click(".crumbs a", name)
    for text in "Place 1, tested with #2", "Place 3; waiting for a batch":
        browser.wait_for_text(text)
    assert browser.driver.current_url == page
    assert browser.texts("h1") == [name]
    assert browser.texts("a.title") == [
        *(f"#{pull.number} {pull.title}" for pull in pulls), "Run 1: running"]
    assert not browser.overflows()

    project.release()
    project.wait_until_landed(*pulls)
    for text in "Empty", "Run 1: passed", "Run 2: passed":
        browser.wait_for_text(text)
    browser.click("a.title", "Run 1")
    browser.wait_for_text("1 / 1")
