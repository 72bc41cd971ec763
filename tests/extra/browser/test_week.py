"""What each reader finds in the made-up week of `make demo KEEP=1`.

With SCREENSHOTS=DIRECTORY, it takes the picture that is docs/images/dashboard.png.
"""

import os

import pytest
from chromium import PHONE

from demo.solver import NEXT, RELEASE, REPO
from demo.week import OFFLINE, PAUSE_REASON, Week
from harness.dashboard import Dashboard


class Reader:
    def __init__(self, browser, dashboard, week):
        self.browser, self.url, self.week = browser, dashboard.url, week

    def sees(self, page, *texts):
        self.browser.open(f"{self.url}/#/{page}", texts[0])
        for text in texts[1:]:
            self.browser.wait_for_text(text)

    def sees_run(self, pull, *texts, run=1):
        self.sees(f"repos/{REPO}/pulls/{pull.number}/runs/{run}", *texts)

    def wait_for_titles(self, pulls):
        self.browser.wait_for(
            lambda: self.browser.texts("a.title") == [pull.title for pull in pulls], "other titles")

    def finds_what_needs_a_maintainer(self):
        browser, week = self.browser, self.week
        self.sees("", "Inspection 3")
        browser.click(".tabs a", "Inspection")
        self.wait_for_titles(week.uninspected[::-1])
        browser.click(".tabs a", "Longest wait")
        self.wait_for_titles(week.uninspected)
        browser.type("PYTHON")
        self.wait_for_titles(week.uninspected[1:2])
        browser.driver.refresh()
        self.wait_for_titles(week.uninspected[1:2])
        browser.driver.back()
        self.wait_for_titles(week.uninspected[::-1])

    def can_trust_the_signs(self):
        week = self.week
        if directory := os.environ.get("SCREENSHOTS"):
            self.sees("?sort=waiting", week.stale.title)
            self.browser.driver.save_screenshot(f"{directory}/dashboard.png")
        self.sees("?state=all", week.stale.title)
        signs = self.browser.run(
            "return Object.fromEntries([...document.querySelectorAll('.row')].map((row) =>"
            " [row.querySelector('.title').textContent, row.querySelector('.sign').textContent]))")
        assert [title for title, sign in signs.items() if sign == "✓"] == [week.unlabelled.title]
        assert signs[week.conflicting.title] == signs[week.failed.title] == "✕"
        assert signs[week.merged[0].title] != signs[week.abandoned.title]

    def is_told_what_to_do(self):
        week = self.week
        self.sees_run(week.failed, "comment “/retest”", "checkout -qf --detach", "drop_tol")
        assert week.failed.url in self.browser.run("return [...document.links].map(String)")
        self.browser.click("summary", "Get the tree")
        self.browser.wait_for(lambda: "tree=open" in self.browser.driver.current_url, "the address")
        self.browser.driver.refresh()
        self.browser.wait_for(lambda: self.browser.texts("details[open] pre"), "the commands")
        self.sees_run(week.errored, "not the change's fault", "ran out of disk space")
        self.sees_run(week.target_broken, "The target is broken", week.first_bad[:10])
        self.sees_run(week.stale, "The pass is stale")
        assert self.browser.texts(".headline .badge") == ["stale pass"]
        self.sees_run(week.not_started, "Nothing has started yet", "place 1", "the runner gpu")
        assert self.browser.texts(".headline .badge") == ["waiting"]
        assert "0stotal waiting" not in self.browser.texts(".tiles > div")
        self.sees_run(week.unapproved, "A new push replaced this run")
        self.browser.click(".note a", "Go to run 2")
        self.browser.wait_for_text("4 / 4")

    def sees_the_machines(self):
        self.sees("queue", "Runner gpu: 2 of 2 in use", "token was rejected", OFFLINE, PAUSE_REASON,
                  "starts in about", "ends in about")
        assert self.browser.texts("[data-key=lab] .band") == [
            "Running", "Sent to the server, and not running yet", "Next to start, in this order",
            "Cannot start now"]

    def sees_merges_and_branches(self):
        week = self.week
        self.sees("merges", f"{REPO}@main")
        self.browser.click("a.title", f"{REPO}@main")
        for text in "Batch under test", "There was a new push", "job mpi passes without":
            self.browser.wait_for_text(text)
        self.browser.click("main a", "see the failure")
        self.browser.wait_for_text("Halo.FourRanks")
        numbers = ", ".join(f"#{pull.number}" for pull in week.searched)
        self.sees(f"repos/{REPO}/merge-queues/{NEXT}", "The search for what breaks mpi",
                  f"Tested with {numbers}: failed", ": running")
        self.sees(f"repos/{REPO}/branches/{RELEASE}", f"last good {week.last_good[:10]}",
                  f"first bad {week.first_bad[:10]}", "Broken before")

    def finds_the_jobs_that_cost_most(self):
        browser = self.browser

        def wait_for_jobs(*names):
            browser.wait_for(lambda: names == tuple(browser.run(
                "return [...document.querySelectorAll('.trend')].map((row) => row.dataset.key)")),
                str(names))

        self.sees(f"jobs?repo={REPO}", "saved by reusing results", "mpi")
        browser.click(".tabs a", "Slowest")
        wait_for_jobs("cuda", "gcc", "clang", "lint")
        browser.click(".tabs a", "Flaky")
        wait_for_jobs("cuda", "clang")
        link = browser.driver.find_element("css selector", "[data-key=clang] .meta a")
        assert link.get_property("tabIndex") == 0
        link.send_keys("\n")
        browser.wait_for(lambda: "Pool.Shutdown" in "".join(browser.texts(".details")), "the try")

    def meets_no_barrier(self):
        week = self.week
        pull = f"repos/{REPO}/pulls/{week.failed.number}"
        for page, text in [
            ("?state=all", "merged"), (pull, "Statuses"), (f"{pull}/runs/1?job=gcc", "Try 1"),
            ("queue", "Running"), (f"jobs?repo={REPO}", "flaky ×"),
            (f"repos/{REPO}/merge-queues/main", "Who left"),
            (f"repos/{REPO}/branches/{RELEASE}", "Broken jobs"),
        ]:
            self.sees(page, text)
            for width, scheme in (PHONE, "dark"), (1280, "light"):
                self.browser.emulate(width, 900, scheme)
                assert not self.browser.overflows() and self.browser.barriers() == [], page


@pytest.fixture
def reader(idle_bot, make_jenkins, browser):
    dashboard, week = Dashboard(idle_bot), Week(idle_bot, make_jenkins)
    idle_bot.start()
    week.play()
    return Reader(browser, dashboard, week)


def test_a_week_of_a_project(reader):
    """One test, since the week takes half a minute to play."""
    reader.finds_what_needs_a_maintainer()
    reader.can_trust_the_signs()
    reader.is_told_what_to_do()
    reader.sees_the_machines()
    reader.sees_merges_and_branches()
    reader.finds_the_jobs_that_cost_most()
    reader.meets_no_barrier()
