"""A retest repeats what did not pass, and carries a pass over only while it means the same."""

import pytest

from harness import ALIAS, BRANCH, TEST
from harness.jobs import RETEST, assert_refused, built, order, row, set_jobs


def open_half_failed(bot, github, jenkins):
    """gcc has passed and cuda has failed. From now on both pass."""
    set_jobs(bot, "gcc", "cuda", gcc="SUCCESS", cuda="FAILURE")
    bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_comment("1 of 2 jobs failed")
    jenkins.jobs["cuda"].result = "SUCCESS"
    return pull


@pytest.mark.parametrize("way", ["label", "command"])
def test_one_failure_among_eleven_costs_one_build(idle_bot, github, jenkins, way):
    passing = {f"gcc{version}": "SUCCESS" for version in range(10)}
    set_jobs(idle_bot, *passing, "cuda", **passing)
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    jenkins.wait_for_build(job="cuda").finish("FAILURE")
    pull.wait_for_comment("1 of 11 jobs failed")
    tip = github.repo.commit(BRANCH, {"news.txt": "More\n"}, "Move on")

    if way == "label":
        pull.label(RETEST)
    else:
        order(pull, "/retest")
    build = jenkins.wait_for_build(job="cuda")
    assert build.parameters[f"{ALIAS}_TARGET_SHA"] == tip
    pull.wait_for_status("pending")
    pull.wait_for_comment("STARTED 1 job (10 carried over)")
    build.finish()

    verdict = pull.wait_for_comment("11 of 11 jobs passed (10 carried over, 1 flaky)")
    assert "PASSED (flaky)" in row(verdict, "cuda")
    assert all("PASSED (carried over)" in row(verdict, job) for job in passing)
    assert "not built again, and may have been merged with an earlier" in verdict.body
    pull.wait_for_status("success")
    pull.wait_until_unlabelled(RETEST)
    assert len(jenkins.triggers) == 12


def test_a_retest_of_a_pass_repeats_everything(idle_bot, github, jenkins):
    pull = open_half_failed(idle_bot, github, jenkins)
    order(pull, "/retest")
    pull.wait_for_comment("2 of 2 jobs passed (1 carried over")
    order(pull, "/retest")
    assert "carried" not in pull.wait_for_comment("2 of 2 jobs passed", 2).body
    assert built(jenkins) == ["cuda"] * 3 + ["gcc"] * 2


@pytest.mark.parametrize("change", ["push", "retarget", "script label"])
def test_neither_a_pass_nor_a_failure_outlives(idle_bot, github, jenkins, change):
    github.repo.create_branch("release", github.repo.tip(BRANCH))
    pull = open_half_failed(idle_bot, github, jenkins)
    idle_bot.stop()
    {"push": pull.push, "retarget": lambda: pull.retarget("release"),
     "script label": lambda: pull.label("AT: NO CUDA")}[change]()
    pull.comment("/retest")
    idle_bot.start()

    verdict = pull.wait_for_comment("2 of 2 jobs passed")
    assert "carried" not in verdict.body and "flaky" not in verdict.body
    assert built(jenkins) == ["cuda", "cuda", "gcc", "gcc"]


def test_a_redefined_job_is_not_carried_over(idle_bot, github, jenkins):
    pull = open_half_failed(idle_bot, github, jenkins)
    idle_bot.repo_config["jobs"][0] = {"name": "gcc", "parameters": {"FLAGS": "-O3"}}
    idle_bot.restart()
    order(pull, "/retest")
    assert "carried" not in pull.wait_for_comment("2 of 2 jobs passed").body
    assert jenkins.jobs["gcc"].builds[1].parameters["FLAGS"] == "-O3"


def test_an_ordinary_label_costs_no_pass(idle_bot, github, jenkins):
    pull = open_half_failed(idle_bot, github, jenkins)
    pull.label("bug")
    order(pull, "/retest")
    pull.wait_for_comment("2 of 2 jobs passed (1 carried over, 1 flaky)")


def test_a_retest_during_a_run_leaves_the_other_builds_alone(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", "cuda")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    slow, failing = (jenkins.wait_for_build(job=job) for job in ("gcc", "cuda"))
    assert_refused(pull, "/retest", "still under way")
    failing.finish("FAILURE")
    pull.wait_for_status("pending", containing="with a failure")

    order(pull, "/retest")
    jenkins.wait_for_build(job="cuda").finish()
    slow.finish()
    pull.wait_for_comment("2 of 2 jobs passed (1 flaky)")
    assert not slow.stop_requests and built(jenkins) == ["cuda", "cuda", "gcc"]


def test_retest_all_stops_and_repeats_everything(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", "cuda", gcc="SUCCESS")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    old = jenkins.wait_for_build(job="cuda")
    pull.wait_for_status("pending", containing="1 of 2 jobs finished")

    order(pull, "/retest all")
    old.wait_until_aborted()
    jenkins.wait_for_build(job="cuda").finish()
    pull.wait_for_status("success")
    assert built(jenkins) == ["cuda", "cuda", "gcc", "gcc"]
    assert {status.state for status in pull.statuses(TEST)} == {"pending", "success"}


@pytest.mark.parametrize("last, state, words", [
    ("SUCCESS", "success", "PASSED (flaky, try 3)"), ("FAILURE", "failure", "FAILED (try 3)")])
def test_retries_come_before_the_verdict(idle_bot, github, jenkins, last, state, words):
    set_jobs(idle_bot, {"name": "gcc", "retries": 2})
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    for result in "FAILURE", "UNSTABLE", last:
        jenkins.wait_for_build().finish(result)

    pull.wait_for_status(state)
    assert words in row(pull.wait_for_comment("Jenkins Testing:"), "gcc")
    assert {status.state for status in pull.statuses(TEST)} == {"pending", state}
    assert len(jenkins.triggers) == 3
