"""From a build's end to a verdict: results, retries, time limits, and builds no longer wanted."""

import pytest

from harness import BRANCH, JOB, PARAMETERS
from harness.clock import HOUR_S


def start_with(bot, **limits):
    bot.repo_config["jobs"] = [{"name": JOB, **limits}]
    bot.start()
    return bot.github.open_pull(author="maintainer")


def test_a_result_set_while_building_is_not_the_verdict(bot, github, jenkins):
    jenkins.add_job(JOB, PARAMETERS, pipeline=True)
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head)
    build.set_result("SUCCESS")
    jenkins.wait_for_polls(5)

    build.finish("UNSTABLE", gap_reads=1)
    pull.wait_for_status("failure", containing="UNSTABLE")
    assert "success" not in [status.state for status in pull.statuses(pull.status().context)]
    assert len(jenkins.triggers) == 1


@pytest.mark.parametrize("results, state, reason", [
    (["NOT_BUILT", "ABORTED", "NOT_BUILT"], "error", "NOT_BUILT"),
    (["NOT_BUILT", "NEW_KIND", "SUCCESS"], "success", "passed"),
    (["NOT_BUILT", "FAILURE"], "failure", "FAILURE"),
])
def test_an_error_is_retried_twice(bot, github, jenkins, results, state, reason):
    pull = github.open_pull(author="maintainer")
    for result in results:
        jenkins.wait_for_build(pull.head).finish(result)

    pull.wait_for_status(state, containing=reason)
    assert len(jenkins.triggers) == len(results)


def test_a_person_s_abort_is_not_retried(bot, github, jenkins):
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head)
    bot.wait_for_log("started as build")
    build.abort_by_person("admin")

    pull.wait_for_status("error", containing="aborted in Jenkins by admin")
    assert len(jenkins.triggers) == 1


def test_a_person_s_cancel_in_the_queue_is_not_retried(bot, github, jenkins):
    jenkins.jobs[JOB].hold()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("pending", containing="Waiting in Jenkins's queue")
    jenkins.wait_for_queued(pull.head).cancel_by_person()

    pull.wait_for_status("error", containing="cancelled it in Jenkins's queue")
    assert len(jenkins.triggers) == 1


def test_a_build_past_its_timeout_fails_and_is_stopped(idle_bot, jenkins):
    pull = start_with(idle_bot, timeout="300ms")

    jenkins.wait_for_build(pull.head).wait_until_aborted()
    pull.wait_for_status("failure", containing="timeout")
    assert len(jenkins.triggers) == 1


@pytest.mark.parametrize("pipeline", [False, True])
def test_waiting_past_the_queue_timeout_is_an_error(idle_bot, jenkins, pipeline):
    job = jenkins.add_job(JOB, PARAMETERS, pipeline=pipeline)
    job.has_agents = False
    if not pipeline:
        job.hold()
    pull = start_with(idle_bot, queue_timeout="200ms")

    pull.wait_for_status("error", containing="queue_timeout")
    idle_bot.wait_for(lambda: not jenkins.queue, "the queue to empty")
    assert len(jenkins.triggers) == 3


@pytest.mark.parametrize("bot_is_down", [False, True])
def test_a_pipeline_s_wait_for_an_agent_is_not_running_time(idle_bot, jenkins, bot_is_down):
    jenkins.add_job(JOB, PARAMETERS, pipeline=True).has_agents = False
    idle_bot.use_movable_clock()
    pull = start_with(idle_bot, timeout="1h")
    build = jenkins.wait_for_build(pull.head)
    pull.wait_for_status("pending", containing="Waiting for a Jenkins agent")

    if bot_is_down:
        idle_bot.stop()
    idle_bot.jump(2 * HOUR_S)
    if bot_is_down:
        idle_bot.start()
    jenkins.wait_for_polls(2)
    build.get_agent()
    jenkins.wait_for_polls(3)
    assert not build.stop_requests
    build.finish()
    pull.wait_for_status("success")


def come_up_hours_later(bot, jenkins):
    bot.jump(2 * HOUR_S)
    jenkins.come_up()


def resume_hours_later_in_mid_poll(bot, jenkins):
    def resume(_, serve):
        bot.jump(2 * HOUR_S)
        jenkins.cancel_quiet_down()
        return serve()

    jenkins.intercept("GET", "quietingDown", resume)
    bot.wait_for(lambda: bot.clock.ahead_s, "the bot to ask again")


@pytest.mark.parametrize("begin, end", [
    ("go_down", come_up_hours_later), ("quiet_down", resume_hours_later_in_mid_poll),
])
def test_an_outage_spends_no_retries_and_no_time(idle_bot, github, jenkins, begin, end):
    job = jenkins.add_job(JOB, PARAMETERS, pipeline=True)
    held = jenkins.add_job("held", PARAMETERS, result="SUCCESS")
    held.hold()
    idle_bot.repo_config["jobs"] = [
        {"name": JOB, "timeout": "1h"}, {"name": "held", "queue_timeout": "1h"}]
    idle_bot.use_movable_clock()
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head, job)
    jenkins.wait_for_queued(pull.head, held)

    getattr(jenkins, begin)()
    pull.wait_for_status("pending", containing="Waiting for Jenkins server main")
    end(idle_bot, jenkins)
    jenkins.wait_for_polls(7)

    assert not jenkins.seen("POST", "stop|cancelItem")
    held.release()
    build.finish()
    pull.wait_for_status("success")
    assert len(jenkins.triggers) == 2


def test_an_outage_that_hides_a_build_s_start_spends_no_time(idle_bot, jenkins):
    def accept_and_go_down(_, serve):
        reply = serve()
        jenkins.go_down()
        return reply

    jenkins.intercept("POST", "buildWithParameters", accept_and_go_down)
    idle_bot.use_movable_clock()
    pull = start_with(idle_bot, timeout="1h")
    build = jenkins.wait_for_build(pull.head)
    pull.wait_for_status("pending", containing="Waiting for Jenkins server main")
    idle_bot.jump(2 * HOUR_S)
    jenkins.come_up()

    idle_bot.wait_for_log("started as build")
    build.finish()
    pull.wait_for_status("success")


@pytest.mark.parametrize("event", ["push", "close", "retarget"])
def test_builds_that_are_no_longer_wanted_are_stopped(idle_bot, github, jenkins, event):
    jenkins.add_job("held", PARAMETERS).hold()
    idle_bot.repo_config["jobs"].append("held")
    github.repo.create_branch("release")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head)
    item = jenkins.wait_for_queued(pull.head)

    {"push": pull.push, "close": pull.close, "retarget": lambda: pull.retarget("release")}[event]()

    build.wait_until_aborted()
    idle_bot.wait_for(lambda: item.cancelled, "the queue item to be cancelled")
    if event != "close":
        jenkins.jobs["held"].release()
        for fresh in jenkins.wait_for_builds(2, pull.head):
            fresh.finish()
        pull.wait_for_status("success", containing=pull.base)


def test_a_pipeline_that_ignores_stop_is_asked_more_firmly(bot, github, jenkins):
    jenkins.add_job(JOB, PARAMETERS, pipeline=True).ignores = {"stop", "term"}
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head)

    pull.close()
    build.wait_until_aborted()
    assert build.stop_requests == ["stop", "term", "kill"]


def test_the_pass_of_a_build_that_ignored_stop_counts_for_nothing(bot, github, jenkins):
    jenkins.jobs[JOB].ignores = {"stop"}
    pull = github.open_pull(author="maintainer")
    old = jenkins.wait_for_build(pull.head)

    pull.push()
    new = jenkins.wait_for_build(pull.head)
    bot.wait_for(lambda: old.stop_requests, "a request to stop")
    old.finish()
    bot.wait_for_log("gcc: cancelled")
    new.finish("FAILURE")
    pull.wait_for_status("failure")
    assert "success" not in [status.state for status in pull.statuses(pull.status().context)]


def test_a_moving_target_stops_nothing(bot, github, jenkins):
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head)
    tested = github.repo.tip()

    github.repo.commit(BRANCH, {"news.txt": "news\n"})
    bot.wait_until_settled(pull)
    jenkins.wait_for_polls(3)
    assert not build.stop_requests
    build.finish()
    pull.wait_for_status("success", containing=tested[:10])
    assert len(jenkins.triggers) == 1
