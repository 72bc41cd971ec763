"""Sharing Jenkins: `max_builds`, turns, and several servers."""

import time

from harness import ALIAS, JOB, PARAMETERS


def test_pull_requests_take_turns_within_max_builds(idle_bot, github, jenkins):
    for name in "clang", "cuda":
        jenkins.add_job(name, PARAMETERS)
        idle_bot.repo_config["jobs"].append(name)
    idle_bot.config["jenkins"]["main"]["max_builds"] = 1
    idle_bot.start()
    first = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(first.head)
    second = github.open_pull(author="maintainer")
    second.wait_for_status("pending", containing="Waiting for a free slot")

    for count, pull in enumerate([second, first, second, first, second], 1):
        assert len(jenkins.triggers) == count
        build.finish()
        build = jenkins.wait_for_build()
        assert pull.head in build.parameters.values()
    build.finish()
    first.wait_for_status("success")
    second.wait_for_status("success")


def test_a_slot_stays_taken_across_a_crash_and_until_its_build_has_stopped(
        idle_bot, github, jenkins):
    jenkins.jobs[JOB].ignores = {"stop"}
    idle_bot.config["jenkins"]["main"]["max_builds"] = 1
    idle_bot.start()
    first = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(first.head)
    withdrawn, last = (github.open_pull(author="maintainer") for _ in range(2))
    for pull in withdrawn, last:
        pull.wait_for_status("pending", containing="Waiting for a free slot")

    idle_bot.crash_and_restart()
    withdrawn.close()
    first.close()
    idle_bot.wait_for(lambda: build.stop_requests, "a request to stop")
    idle_bot.wait_for_log(f"#{withdrawn.number}: gcc: cancelled")
    last.wait_for_status("pending", containing="place 1 ")
    assert len(jenkins.triggers) == 1

    build.finish("ABORTED")
    jenkins.wait_for_build(last.head).finish()
    last.wait_for_status("success")
    assert len(jenkins.triggers) == 2


def test_one_run_spans_servers_whose_jobs_share_a_name(idle_bot, github, jenkins, make_jenkins):
    other = make_jenkins()
    other.add_job(JOB, PARAMETERS)
    idle_bot.add_server("other", other)
    idle_bot.repo_config["jobs"] = [
        {"name": "here", "job": JOB, "server": "main"},
        {"name": "there", "job": JOB, "server": "other"}]
    idle_bot.start()
    pull = github.open_pull(author="maintainer")

    jenkins.wait_for_build(pull.head).finish()
    build = other.wait_for_build(pull.head)
    build.finish("FAILURE")
    status = pull.wait_for_status("failure", containing="1 of 2 jobs failed. there")
    assert status.target_url.startswith(build.url)


def test_a_hung_server_delays_no_other_repository(idle_bot, github, jenkins, make_jenkins):
    other = make_jenkins()
    other.add_job(JOB, PARAMETERS, result="SUCCESS")
    idle_bot.add_server("other", other)
    idle_bot.repo_config["jobs"] = [{"name": JOB, "server": "main"}]
    repo = github.create_repo("kokkos/kokkos-tools")
    idle_bot.add_repo(repo.full_name, [{"name": JOB, "server": "other"}])["alias"] = ALIAS
    idle_bot.start()
    hang = jenkins.hang()
    stuck = github.open_pull(author="maintainer")
    hang.wait_until_hit()

    repo.open_pull(author="maintainer").wait_for_status("success")
    assert hang.hits == 1, "the first request has not even timed out"

    hang.clear()
    jenkins.wait_for_build(stuck.head).finish()
    stuck.wait_for_status("success")


def test_a_long_poll_breaks_off_for_a_newcomer_and_then_goes_on(idle_bot, github, jenkins):
    jenkins.add_job("cuda", PARAMETERS)
    idle_bot.repo_config["jobs"].append("cuda")
    idle_bot.start()
    first = github.open_pull(author="maintainer")
    builds = jenkins.wait_for_builds(2, first.head)
    idle_bot.wait_for_log("cuda: started as build 1")

    slow = jenkins.hang("GET", f"/{JOB}/.*builds")
    slow.wait_until_hit()
    slow_until = time.monotonic() + 0.3  # A shorter poll is not worth breaking off.
    stuck = jenkins.hang("GET", "/cuda/.*builds")
    second = github.open_pull(author="maintainer")
    idle_bot.wait_for_log(f"#{second.number}: run 1 tests")
    idle_bot.wait_for(lambda: time.monotonic() > slow_until, "the poll to become a long one")
    slow.clear()
    stuck.wait_until_hit()
    assert second.head in jenkins.triggers[-1].sent.values()

    stuck.clear()
    for build in builds + jenkins.wait_for_builds(2, second.head):
        build.finish()
    first.wait_for_status("success")
    second.wait_for_status("success")
