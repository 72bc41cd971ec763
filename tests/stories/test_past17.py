"""Rules that hold for a pull request's own run, and that later features do not keep."""

import pytest

from harness import PRE_MERGE, PRE_TEST, TEST
from harness.admin import admin
from harness.jobs import set_jobs
from harness.merging import approve, start_merging
from harness.queue import QUEUE

CUDA = {"name": "cuda", "runs_for": ["queue"]}


def fail_in_the_queue(pull, jenkins):
    for _ in range(2):
        jenkins.wait_for_build(pull.head, "cuda").finish("UNSTABLE")
    pull.wait_for_status("pending", QUEUE, "did not pass")
    return jenkins.wait_for_build(pull.repo.tip(), "cuda")


def assert_does_not_land(bot, pull, build):
    """`build` is one of the queue's, which is stopped when its job goes."""
    build.wait_until_aborted()
    bot.wait_for_polls(pull.repo, 30)
    assert not pull.merged, pull.status(QUEUE).description


def remove_last_job(bot):
    bot.repo_config["jobs"].pop()
    bot.reload()


@pytest.mark.parametrize("state", ["has failed", "is unfinished"])
def test_removing_a_job_lands_nothing_that_owes_it_a_pass(idle_bot, github, jenkins, state):
    set_jobs(idle_bot, "gcc", CUDA, gcc="SUCCESS")
    start_merging(idle_bot, current_target=True)
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success", TEST)
    approve(pull)
    if state == "has failed":
        build = fail_in_the_queue(pull, jenkins)
    else:
        build = jenkins.wait_for_build(pull.head, "cuda")
    remove_last_job(idle_bot)
    assert_does_not_land(idle_bot, pull, build)


def test_removing_a_label_lands_nothing_whose_job_has_failed(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", CUDA | {"if_labels": ["gpu"]}, gcc="SUCCESS")
    start_merging(idle_bot, queue=True)
    pull = github.open_pull(author="maintainer")
    pull.label("gpu")
    pull.wait_for_status("success", TEST)
    idle_bot.wait_until_settled(pull)
    approve(pull)
    build = fail_in_the_queue(pull, jenkins)
    pull.unlabel("gpu", by="triager")
    assert_does_not_land(idle_bot, pull, build)


def test_an_admins_retest_brings_an_ejected_one_back(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", CUDA, gcc="SUCCESS")
    start_merging(idle_bot, current_target=True)
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success", TEST)
    approve(pull)
    fail_in_the_queue(pull, jenkins).finish()
    pull.wait_for_status("failure", QUEUE)
    admin(idle_bot, "retest", "--job", "cuda")
    jenkins.wait_for_build(pull.head, "cuda")


def test_a_merge_group_names_the_job_that_was_removed(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", CUDA, gcc="SUCCESS")
    idle_bot.repo_config["merge"] = {"github_queue": True}
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success", TEST)
    approve(pull)
    pull.wait_for_status("success", PRE_MERGE)
    group = pull.enqueue()
    jenkins.wait_for_build(group.head, "cuda")
    remove_last_job(idle_bot)
    assert "cuda" in group.wait_for_status("error", TEST).description


def test_a_timed_pause_holds_after_the_clock_was_set_back(idle_bot, github, jenkins):
    idle_bot.use_movable_clock()
    idle_bot.start()
    idle_bot.set_clock(-3600)
    admin(idle_bot, "pause", "--for", "30m", "--reason", "New disks")
    github.open_pull(author="maintainer")
    idle_bot.wait_for_polls(github.repo, 20)
    assert not jenkins.builds


@pytest.mark.parametrize("header", [
    "From: An Outsider\nSent: Monday, 4 January 2027\nSubject: Faster solver",
    "差出人: X\n送信日時: 2027年1月4日\n件名: Faster solver",
], ids=["English", "Japanese"])
def test_mail_with_a_bare_header_inspects_nothing(bot, github, header):
    pull = github.open_pull()
    pull.wait_for_comment("Requires Inspection")
    github.advance(3)
    comment = pull.comment(f"Not yet\n\n{header}\n\n/ok-to-test {pull.head}", by="maintainer")
    bot.wait_for(lambda: comment.reactions or any(
        "was not accepted" in reply.body for reply in pull.bot_comments), "an answer")
    assert not comment.reactions and pull.status(PRE_TEST).state == "pending"


def test_a_removed_repository_keeps_no_branch_of_its_queue(idle_bot, github, jenkins):
    github.create_repo("example/other")
    set_jobs(idle_bot, "gcc", CUDA, gcc="SUCCESS")
    idle_bot.add_repo("example/other", ["gcc"])
    start_merging(idle_bot, queue={"depth": 1})
    admin(idle_bot, "pause", "--merges")
    pulls = [github.open_pull(author="maintainer", files={name: "text\n"}) for name in "ab"]
    for pull in pulls:
        pull.wait_for_status("success", TEST)
        approve(pull)
        pull.wait_for_status("pending", QUEUE, "paused")
    admin(idle_bot, "resume", "--all", "--merges")
    build = jenkins.wait_for_build(job="cuda")

    del idle_bot.config["repos"][github.repo.full_name]
    idle_bot.reload()
    build.wait_until_aborted()
    pulls[0].wait_for_status("pending", QUEUE, "Withdrawn")
    idle_bot.wait_for_polls(github.find_repo("example/other"), 20)
    assert [name for name in github.repo.branches if name.startswith("autotester/")] == []
