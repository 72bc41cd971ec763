"""The real bot and a real Gitea, with the Jenkins stand-in."""

import os
import re
import subprocess
import time
from contextlib import suppress

import pytest

from harness import INSPECTED, PRE_MERGE, PRE_TEST
from harness.branches import CONTEXT, wait_for_tip_build
from harness.jobs import set_jobs
from harness.merging import AUTOMERGE, RETEST

PAGE = 50
TEST_FAILS = """[ RUN      ] Median.EvenCount
tests/median_test.cpp:18: Failure
Expected equality of these values:
  median(timings)
    Which is: 3
  2.5
[  FAILED  ] Median.EvenCount (0 ms)
"""


def photograph(pull, name, scratch):
    """SCREENSHOTS=DIRECTORY saves the thread; gitea-thread.png is the picture in the docs.

    That takes Debian's chromium and fonts-noto-color-emoji.
    """
    if directory := os.environ.get("SCREENSHOTS"):
        subprocess.check_call([
            "chromium", "--headless", "--no-sandbox", "--hide-scrollbars",
            "--window-size=1100,3750", "--disable-background-networking",
            "--virtual-time-budget=5000", f"--user-data-dir={scratch / name}",
            f"--screenshot={os.path.abspath(directory)}/{name}.png", pull.read()["html_url"]])


def start(bot, **settings):
    bot.repo_config.update(settings)
    bot.start()


def test_from_a_fork_to_the_merge(gitea_bot, gitea, repo, jenkins, tmp_path):
    set_jobs(gitea_bot, "gcc", "clang", "cuda")
    start(gitea_bot, merge={"policy": "label"},
          report={"log_lines": 8, "links": {"CDash": "https://cdash.example.org/?pr=${pr.number}"}})
    pull = repo.open_pull()
    pull.wait_for_comment("Requires Inspection")
    pull.read_the_change()
    assert not jenkins.triggers

    pull.label(INSPECTED)
    gcc, clang, cuda = (jenkins.wait_for_build(pull.head, job) for job in ("gcc", "clang", "cuda"))
    assert gcc.parameters["KOKKOSKERNELS_SOURCE_REPO"] == f"{gitea.url}/outsider/{repo.name}"
    pull.wait_for_comment("STARTED")
    pull.wait_for_status("success", PRE_TEST, "Inspected by maintainer")
    pull.wait_until_unlabelled()
    cuda.finish("FAILURE", log=TEST_FAILS)
    pull.wait_for_comment("1 job has failed")
    pull.wait_for_status("failure")
    gcc.finish()
    clang.finish()
    assert "median_test.cpp:18" in pull.wait_for_comment("1 of 3 jobs failed")
    assert len(pull.bot_comments()) == 3

    pull.label(RETEST)
    jenkins.wait_for_build(pull.head, "cuda").finish("SUCCESS")
    pull.wait_for_comment("Jobs PASSED")
    pull.wait_until_unlabelled()
    pull.review("APPROVED")
    pull.wait_for_status("success", PRE_MERGE)
    assert not pull.read()["merged"]

    pull.label(AUTOMERGE)
    pull.wait_until_merged()
    gitea_bot.wait_for_log(f"merged {pull.head} into main")
    tip = repo.call("GET", "/commits?sha=main&limit=1")[0]
    assert tip["parents"][1]["sha"] == pull.head
    assert len(jenkins.triggers) == 4
    assert " warning" not in gitea_bot.log.lower()
    photograph(pull, "gitea-thread", tmp_path)


def test_comments_without_flags_render_as_meant(gitea_bot, gitea, repo, jenkins, tmp_path):
    set_jobs(gitea_bot, "gcc", "clang", "cuda", {"name": "docs", "required": False})
    start(gitea_bot, report={"log_lines": 8, "flags": False})
    pull = repo.open_pull(author="maintainer")
    for job in "gcc", "clang":
        jenkins.wait_for_build(pull.head, job).finish(
            "UNSTABLE", log=TEST_FAILS, failed_tests={"Median.EvenCount": "expected 2.5, got 3"})
    pull.wait_for_comment("2 jobs have failed")
    photograph(pull, "first-failure", tmp_path)

    pull.comment("/retest")
    for job in "gcc", "clang":
        jenkins.wait_for_build(pull.head, job).finish()
    for _ in range(3):
        jenkins.wait_for_build(pull.head, "cuda").finish(
            "FAILURE", log="ld: final link failed: No space left on device\n")
    pull.wait_for_comment("could not be tested")
    jenkins.wait_for_build(pull.head, "docs").finish("FAILURE", log="a.rst:3: error: no title\n")
    pull.wait_for_comment("Optional jobs have finished")
    pull.comment("/help")
    pull.wait_for_comment("/ok-to-test")

    for comment in pull.bot_comments():
        html = gitea.render(comment)
        assert "Status Flag" not in html and "```" not in html and "|---" not in html
    photograph(pull, "without-flags", tmp_path)


def test_a_label_right_after_a_push_is_refused(gitea_bot, gitea, repo, jenkins):
    start(gitea_bot)
    pull = repo.open_pull()
    pull.read_the_change()
    read = pull.head
    pull.push("Something that nobody has read")
    pull.label(INSPECTED)
    assert "meant for an earlier commit" in pull.wait_for_comment("was not accepted")
    pull.wait_until_unlabelled()

    pull.comment(f"/ok-to-test {read}")
    pull.wait_for_comment("is not the head")
    assert not jenkins.triggers

    # Before Gitea has logged this push, so the late entry must not undo the command.
    command = pull.comment(f"/ok-to-test {pull.push()}")
    build = jenkins.wait_for_build(pull.head)
    pull.wait_until_push_is_logged()
    build.finish("SUCCESS")
    pull.wait_for_status("success")
    assert jenkins.builds == [build]
    gitea_bot.wait_for(lambda: repo.call("GET", f"/issues/comments/{command['id']}/reactions"),
                       "a reaction")

    pull.push()
    pull.wait_for_comment("what changed since")
    links = set(re.findall(rf"\({gitea.url}(\S+?)\)", "".join(pull.bot_comments())))
    assert any("/compare/" in link for link in links)
    assert {link: gitea.request("GET", link)[0] for link in links} == dict.fromkeys(links, 200)


def test_by_polling_alone_and_across_downtime(gitea_bot, repo, jenkins, tmp_path):
    bot = gitea_bot
    bot.use_polling_only()
    bot.config["github"]["poll"] = "300ms"
    start(bot)
    pull = repo.open_pull()
    first = pull.head
    pull.wait_for_comment("Requires Inspection")

    # The head goes away and comes back, all unseen.
    bot.stop()
    pull.push("What the maintainer reads")
    pull.read_the_change()
    pull.label(INSPECTED)
    pull.force_push(first, tmp_path / "clone")
    bot.start()
    pull.wait_for_comment("was not accepted")
    pull.wait_until_unlabelled()
    assert not jenkins.triggers

    # The timeline dates a push that the bot did not see.
    bot.stop()
    pull.push()
    pull.read_the_change()
    pull.label(INSPECTED)
    bot.start()
    jenkins.wait_for_build(pull.head).finish("SUCCESS")
    pull.wait_for_status("success")
    pull.review("APPROVED")
    pull.wait_for_status("success", PRE_MERGE)


def test_a_push_between_the_look_and_the_merge_is_not_merged(gitea_bot, repo, relay, jenkins):
    gitea_bot.config["github"]["api_url"] = relay.api_url
    relay.lose_reply |= {"POST .*/statuses/", "POST .*/comments$"}
    for branch in "release/1", "release/10":
        repo.call("POST", "/branches", new_branch_name=branch)
    start(gitea_bot, merge={"policy": "always", "approvals": 0, "current_target": True})
    pull = repo.open_pull(base="release/1")
    repo.commit("maintainer", "Only here", branch="release/10")
    pull.wait_for_comment("Requires Inspection")
    pull.comment(f"/ok-to-test {pull.head}")

    relay.before["POST .*/merge$"] = pull.push
    jenkins.wait_for_build(pull.head).finish("SUCCESS")
    gitea_bot.wait_for_log("not merged: ")
    pull.wait_for_status("pending", PRE_TEST)
    assert relay.statuses_of("POST .*/merge$") in ([409], [405])  # 405 while it checks the push.
    assert not pull.read()["merged"]
    assert relay.statuses_of("GET .*/statuses$") == [200]
    comments = pull.bot_comments()
    assert len(set(comments)) == len(comments)


def test_a_thread_longer_than_a_page(gitea_bot, repo, jenkins):
    start(gitea_bot)
    pull = repo.open_pull()
    pull.wait_for_comment("Requires Inspection")
    pull.wait_until_push_is_logged()
    pushed_at = time.time()
    gitea_bot.stop()
    for index in range(PAGE + 1):
        pull.comment(f"Remark {index}", by="outsider")
        pull.review("COMMENT", f"Note {index}")
    pull.read_the_change(pushed_at)
    gitea_bot.start()

    pull.label(INSPECTED)
    jenkins.wait_for_build(pull.head)
    objection = pull.review("REQUEST_CHANGES")
    pull.comment("/cancel")
    pull.wait_for_status("pending", PRE_MERGE, "requested changes")
    jenkins.builds[0].wait_until_aborted()
    repo.call("POST", f"/pulls/{pull.number}/reviews/{objection['id']}/dismissals", message="Met")
    pull.comment("Dismissed. Gitea sends no webhook for that.")
    pull.wait_for_status("pending", PRE_MERGE, "0 of 1")


def test_a_team_member_is_trusted_and_a_force_push_is_tested_once(
    gitea_bot, gitea, repo, jenkins, tmp_path
):
    gitea.call("maintainer", "POST", "/orgs", username="lab")
    team = gitea.call("maintainer", "POST", "/orgs/lab/teams", name="Testers", permission="read",
                      units=["repo.code"])
    for member in "outsider", "autotester":
        gitea.call("maintainer", "PUT", f"/teams/{team['id']}/members/{member}")
    start(gitea_bot, trusted={"teams": ["lab/absent", "lab/testers"]})
    pull = repo.open_pull()
    first = jenkins.wait_for_build(pull.head)
    old_head = pull.head
    second = jenkins.wait_for_build(pull.push())
    pull.wait_until_push_is_logged()

    pull.force_push(old_head, tmp_path / "clone")
    third = jenkins.wait_for_build(old_head)
    with suppress(AssertionError):  # Rarely, Gitea never logs it. The rest must hold either way.
        pull.wait_until_push_is_logged()
    third.finish("SUCCESS")
    pull.wait_for_status("success")
    assert jenkins.builds == [first, second, third]

    gitea_bot.stop()
    start(gitea_bot, trusted={"orgs": ["absent", "lab"]})
    jenkins.wait_for_build(pull.push())


@pytest.mark.parametrize("poll", ["1h", "500ms"], ids=["webhook", "polling"])
def test_a_broken_target_is_found_and_its_fix_retests(gitea_bot, gitea, repo, jenkins, poll):
    gitea_bot.config["github"]["poll"] = poll
    if poll != "1h":
        gitea_bot.use_polling_only()
    bad = repo.commit("maintainer", "Break it", branch="main")
    start(gitea_bot, branch_runs={"when": "suspect"})
    pulls = [repo.open_pull(author="maintainer") for _ in range(2)]
    for pull in pulls:
        jenkins.wait_for_build(pull.head).finish("FAILURE")
    wait_for_tip_build(jenkins, bad).finish("FAILURE")
    for pull in pulls:
        pull.wait_for_status("failure", text=f"The target is broken at {bad[:10]}")
        pull.wait_for_comment("target is broken")
    repo.wait_for_status(bad, "failure", CONTEXT)

    good = repo.commit("maintainer", "Fix it", branch="main")
    wait_for_tip_build(jenkins, good).finish()
    for pull in pulls:
        jenkins.wait_for_build(pull.head).finish()
        pull.wait_for_comment("passed on a retest")
    repo.wait_for_status(good, "success", CONTEXT)
    assert len(jenkins.triggers) == 6


def test_jobs_from_a_file_and_from_a_label(gitea_bot, repo, jenkins):
    set_jobs(gitea_bot, "gcc", "cuda", gcc="SUCCESS")
    del gitea_bot.repo_config["jobs"]
    repo.commit("maintainer", "jobs: [gcc, {name: cuda, if_labels: [gpu]}]", "jobs.yaml")
    repo.call("POST", "/labels", name="gpu", color="#00aabb")
    start(gitea_bot, jobs_file={"path": "jobs.yaml", "allow": ["*"]})
    assert "jobs.yaml is valid" in gitea_bot.run("check").stdout
    pull = repo.open_pull("maintainer")
    pull.wait_for_status("success", text="1 job")

    pull.label("gpu")
    jenkins.wait_for_build(pull.head, "cuda").finish()
    pull.wait_for_status("success", text="2 jobs")
    assert len(jenkins.triggers) == 2
