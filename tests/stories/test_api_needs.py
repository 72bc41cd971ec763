"""What /api/v1/ says is needed, and of whom: health, waits, advice and trends."""

import json
from urllib.parse import quote

import pytest

from harness import BRANCH, PARAMETERS, PRE_TEST, REPO, TEST
from harness.admin import admin
from harness.clock import HOUR_S
from harness.dashboard import Dashboard, undocumented_fields
from harness.jobs import order, set_jobs
from harness.merging import approve
from harness.queue import QUEUE, Project

RUN = f"repos/{REPO}/pulls/1/runs/1"


@pytest.fixture
def dashboard(idle_bot):
    return Dashboard(idle_bot)


def wait_for_problem(dashboard, words):
    return dashboard.wait_for("health", lambda health: next(
        (problem for problem in health["problems"] if words in problem["text"]), None))


def test_health_has_problems_and_pauses_while_they_last(idle_bot, dashboard, github, jenkins):
    idle_bot.use_polling_only()
    bot = idle_bot.start()
    assert (dashboard.get("health")["problems"], dashboard.get("health")["pauses"]) == ([], [])

    outage = github.fail(".*", ".*", 502, times=None)
    problem = wait_for_problem(dashboard, "502")
    assert (problem["part"], "out of date" in problem["effect"]) == (REPO, True)
    outage.clear()
    dashboard.wait_for("health", lambda health: not health["problems"])

    admin(bot, "pause", "--job", "gcc", "--reason", "New disks")
    [pause] = dashboard.get("health")["pauses"]
    assert (pause["job"], pause["reason"], pause["by"]) == ("gcc", "New disks", "an admin")
    assert pause["text"].startswith("an admin paused") and not undocumented_fields(pause)


def test_an_idle_server_that_is_down_is_not_called_idle(idle_bot, dashboard, github, jenkins):
    idle_bot.start()
    jenkins.go_down(behind_router=True)
    assert wait_for_problem(dashboard, "is down")["part"] == "jenkins main"
    dashboard.wait_for("servers", lambda servers: servers["items"][0]["problem"])
    assert dashboard.request("/readyz").status == 200
    jenkins.come_up()
    dashboard.wait_for("servers", lambda servers: not servers["items"][0]["problem"])
    jenkins.wait_for_build(github.open_pull(author="maintainer").head)


def test_a_build_says_that_the_token_is_rejected(idle_bot, dashboard, github, jenkins):
    idle_bot.start()
    jenkins.token = "11" + "0" * 32
    github.open_pull(author="maintainer")
    dashboard.wait_for("queue", lambda queue: any(
        "token was rejected" in (build["why"] or "") for build in queue["items"]))


def test_pull_requests_are_found_by_their_wait_and_by_words(idle_bot, dashboard, github, jenkins):
    idle_bot.use_movable_clock()
    bot = idle_bot.start()
    old = github.open_pull(title="Add Émile's 100% solver")
    old.wait_for_status("pending", PRE_TEST)
    bot.wait_until_settled(old)
    bot.jump(HOUR_S)
    new = github.open_pull(title="Mend #1 for 1000 rows")
    passed, failed, ready, running = (github.open_pull(author="maintainer") for _ in range(4))
    for pull, result in (passed, "SUCCESS"), (failed, "UNSTABLE"), (ready, "SUCCESS"):
        jenkins.wait_for_build(pull.head).finish(result)
    approve(ready)
    counts = {"inspection": 2, "approval": 1, "author": 1, "machines": 1, "merge": 1}
    dashboard.wait_for("pulls", lambda pulls: pulls["counts"] == counts)
    bot.wait_until_settled(ready)
    bot.jump(60)
    old.comment("Any news?", by="outsider")

    def numbers(query):
        return [pull["number"] for pull in dashboard.get(f"pulls?{query}")["items"]]

    bot.wait_for(lambda: numbers("sort=updated")[0] == old.number, "the comment to be seen")
    assert numbers("waits_for=Inspection&sort=waiting") == [old.number, new.number]
    for wait, pull in ("approval", passed), ("author", failed), ("merge", ready), (
            "machines", running):
        [found] = dashboard.get(f"pulls?waits_for={wait}")["items"]
        assert (found["number"], found["waits_for"]) == (pull.number, wait)
    assert dashboard.get("pulls?waits_for=merge")["counts"] == counts
    for words, expected in [
        ("  SOLVER éMILE ", [old]), ("100%", [old]), ("_", []), ("'", [old]), ("rows solver", []),
        (f"{REPO}#2", [new]), ("6", [running]), ("@outsider", [old, new]), ("#1", [old, new]),
        ("other/repo#2", []),
    ]:
        assert numbers(f"sort=waiting&q={quote(words)}") == [p.number for p in expected], words
    assert dashboard.get("pulls?q=outsider")["counts"] == dict.fromkeys(counts, 0) | {
        "inspection": 2}
    for query, words in [("waits_for=me", "machines or merge"), ("sort=age", "updated or waiting"),
                         (f"q={'a' * 301}", "at most 300")]:
        reply = dashboard.request(f"/api/v1/pulls?{query}")
        assert reply.status == 400 and words in json.loads(reply.text)["error"]
    assert numbers(f"q={'%2B+' * 150}") == numbers("q=%ff") == []


def test_a_run_gives_the_advice_of_its_comment(idle_bot, dashboard, github, jenkins):
    set_jobs(idle_bot, "gcc", "clang")
    idle_bot.repo_config["report"] = {"links": {"CDash": "https://cdash.test/?pr=${pr.number}"}}
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    jenkins.wait_for_build(pull.head, "clang").abort_by_person()
    jenkins.wait_for_build(pull.head, "gcc").finish("FAILURE", log="a.c:1:1: error: no\n")
    comment = pull.wait_for_comment("1 of 2 jobs failed").body

    run = dashboard.get(RUN)
    advice = {each["kind"]: each["text"] for each in run["advice"]}
    assert list(advice) == ["not_the_change", "retest", "logs_withheld"]
    assert advice["retest"].replace("“", "`").replace("”", "`") in comment
    assert run["tree"]["git"] in comment and run["tree"]["autotester"] in comment
    assert run["links"] == [{"name": "CDash", "url": "https://cdash.test/?pr=1"}]
    assert dashboard.get(f"{RUN}/jobs")["items"][0]["builds"][0]["log_kind"] == "withheld"
    assert run["replaced_by"] is None and not undocumented_fields(run)

    other = github.open_pull(author="maintainer")
    jenkins.wait_for_build(other.head, "gcc").finish("FAILURE")
    dashboard.wait_for(f"{RUN}/jobs", lambda jobs: jobs["items"][0]["also_failing_on"] == [2])
    pull.push("A fix")
    run = dashboard.wait_for(RUN, lambda run: run["replaced_by"] == 2 and run)
    assert "retest" not in [each["kind"] for each in run["advice"]]


def test_an_hour_without_an_agent_is_a_wait_and_counts(idle_bot, dashboard, github, jenkins):
    jenkins.add_job("gcc", PARAMETERS, pipeline=True)
    idle_bot.config["jenkins"]["main"]["max_builds"] = 1
    idle_bot.use_movable_clock()
    bot = idle_bot.start()
    jenkins.wait_for_build(github.open_pull(author="maintainer").head).wait_for_agent()
    dashboard.wait_for("queue", lambda queue: queue["items"][0]["waits_for"] == "agent")
    github.open_pull(author="maintainer").wait_for_status("pending", TEST, "place 1")
    bot.jump(HOUR_S)

    queue = dashboard.wait_for(
        "queue", lambda queue: queue["items"][0]["waited_ms"] >= HOUR_S * 1000 and queue["items"])
    assert [(build["state"], build["turn"]) for build in queue] == [
        ("queued", None), ("waiting", 1)]
    [server] = dashboard.get("servers")["items"]
    assert (server["running"], server["queued"], server["waiting"]) == (0, 1, 1)
    run = dashboard.get(f"repos/{REPO}/pulls/2/runs/1")
    assert run["breakdown"]["figures"]["waited_ms"] >= HOUR_S * 1000
    assert [(each["server"], each["place"]) for each in run["forecasts"]] == [("main", 1)]


def test_trends_count_every_build_and_the_hours(idle_bot, dashboard, github, jenkins):
    set_jobs(idle_bot, {"name": "gcc", "retries": 1}, "clang")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    jenkins.wait_for_build(pull.head, "gcc").finish("UNSTABLE", duration_s=60)
    jenkins.wait_for_build(pull.head, "gcc").finish(duration_s=600)
    jenkins.wait_for_build(pull.head, "clang").finish("UNSTABLE", duration_s=100)
    pull.wait_for_comment("1 of 2 jobs failed")
    order(pull, "/retest")
    jenkins.wait_for_build(pull.head, "clang").finish(duration_s=1000)
    pull.wait_for_status("success")

    trends = dashboard.get(f"repos/{REPO}/jobs")
    clang, gcc = trends["items"]
    assert (gcc["results"], gcc["pass_rate"], gcc["flaky"]) == (2, 0.5, 1)
    assert [gcc["last_failure"][key] for key in ("number", "run", "attempt")] == [1, 1, 1]
    assert (gcc["spent_ms"], gcc["saved_ms"], clang["spent_ms"]) == (660000, 600000, 1100000)
    assert [trends["machine_time"][key] for key in ("spent_ms", "saved_ms")] == [1760000, 600000]

    pull.push("More")
    jenkins.wait_for_builds(2, pull.head)
    dashboard.wait_for("servers", lambda servers: servers["items"][0]["running"] == 2)
    pull.close()
    dashboard.wait_for(f"repos/{REPO}/jobs",
                       lambda trends: 1500000 < trends["machine_time"]["stopped_ms"] <= 1600000)


def test_a_merge_queue_tells_who_left_and_why(idle_bot, dashboard):
    project = Project(idle_bot, jobs=("gcc",), queue={"batch": 4, "depth": 1})
    idle_bot.start()
    project.hold()
    good, bad, pushed = project.line_up(None, "breaks-gcc", None)
    project.wait_for_trials(1)
    pushed.push("More", {"more": "text\n"})
    route = f"repos/{REPO}/merge-queues/{BRANCH}"
    queue = dashboard.wait_for(route, lambda queue: len(queue["pulls"]) == 2 and queue)
    assert queue["pulls"][0]["title"] == good.title and not undocumented_fields(queue)
    project.release()
    bad.wait_for_status("failure", QUEUE)
    good.wait_until_merged()

    left = dashboard.wait_for(f"{route}/departures", lambda page: page["total"] == 3 and page)
    by_number = {each["number"]: each for each in left["items"]}
    assert [by_number[pull.number]["outcome"] for pull in (good, bad, pushed)] == [
        "merged", "ejected", "withdrawn"]
    assert by_number[pushed.number]["reason"] == "There was a new push"
    assert "job gcc passes without this change" in by_number[bad.number]["reason"]
    assert dashboard.get(f"{route}/runs/{by_number[bad.number]['run']}")["counts"]["failed"] == 1
    assert not undocumented_fields(left)
