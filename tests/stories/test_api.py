"""The dashboard's listener and /api/v1/."""

import json
from base64 import b64encode

import pytest

from harness import PARAMETERS, PRE_MERGE, PRE_TEST, REPO, TEST, inspect
from harness.dashboard import AWKWARD, Dashboard, undocumented_fields
from harness.merging import approve

PULL = f"repos/{REPO}/pulls/1"
ROUTES = ["health", "repos", "pulls", "servers", "queue", f"repos/{REPO}/jobs", PULL,
          f"{PULL}/history", f"{PULL}/runs", f"{PULL}/runs/1", f"{PULL}/runs/1/jobs"]
PATHS = ["/", "/app.js", "/style.css", "/metrics", *(f"/api/v1/{route}" for route in ROUTES)]


@pytest.fixture
def dashboard(idle_bot):
    return Dashboard(idle_bot)


def basic(password):
    return {"Authorization": "Basic " + b64encode(f"anyone:{password}".encode()).decode()}


@pytest.mark.threads
def test_a_pull_request_from_inspection_to_merge(idle_bot, dashboard, github, jenkins):
    idle_bot.repo_config.update(merge={"policy": "always"}, report={"log_lines": 5})
    bot = idle_bot.start()
    pull = github.open_pull(title=AWKWARD)
    pull.wait_for_status("pending", PRE_TEST)
    [waiting] = dashboard.get("pulls")["items"]
    assert (waiting["title"], waiting["url"], waiting["current_run"]) == (AWKWARD, pull.url, None)
    assert waiting["reason"].startswith("A maintainer must inspect")

    inspect(pull)
    first = jenkins.wait_for_build(pull.head)
    first.finish("UNSTABLE", log=f"a.c:1:1: error: {AWKWARD} {jenkins.token}\n",
                 failed_tests={"io.eof": AWKWARD}, duration_s=90)
    pull.wait_for_status("failure", TEST)
    bot.wait_until_settled(pull)
    [build] = dashboard.get(f"{PULL}/runs/1/jobs")["items"][0]["builds"]
    assert (build["state"], build["ran_ms"]) == ("failed", 90000)
    assert build["url"] == first.url and f"a.c:1:1: error: {AWKWARD} ***" in build["log"]
    assert build["failed_tests"] == [{"name": "io.eof", "message": AWKWARD}]

    pull.comment("/retest", by="maintainer")
    jenkins.wait_for_build(pull.head).finish(duration_s=30)
    approve(pull)
    pull.wait_until_merged()
    bot.wait_for(lambda: dashboard.get(PULL)["reason"] == "Merged", "the merge to show")

    assert [dashboard.get(f"pulls?state={each}")["total"] for each in ("open", "closed")] == [0, 1]
    assert [(run["state"], run["started_for"], run["inspector"])
            for run in dashboard.get(f"{PULL}/runs")["items"]] == [
        ("passed", "retest", "maintainer"), ("failed", "new_head", "maintainer")]
    merge, retest, label = dashboard.get(f"{PULL}/history")["items"]
    assert "approved by reviewer" in merge["text"] and retest["kind"] == "retest"
    assert (label["kind"], label["actor"], label["head"]) == (
        "inspection_label", "maintainer", pull.head)
    [job] = dashboard.get(f"repos/{REPO.upper()}/jobs")["items"]
    assert (job["pass_rate"], job["flaky"], job["mean_ran_ms"]) == (0.5, 1, 60000)
    assert dashboard.get(f"repos/{REPO}/jobs?runs=1")["items"][0]["pass_rate"] == 1


@pytest.mark.threads
def test_a_matrix_is_paged_and_every_field_is_documented(idle_bot, dashboard, github, jenkins):
    jenkins.add_job("cells", [*PARAMETERS, "CXX"])
    idle_bot.config["jenkins"]["main"]["max_builds"] = 2
    idle_bot.repo_config["jobs"] = [
        {"name": "cells", "parameters": {"CXX": "${cxx}"}, "matrix": [{"cxx": list("abcde")}]},
        {"name": "gcc", "needs": ["cells"]}]
    bot = idle_bot.start()
    github.open_pull(author="maintainer")
    jenkins.wait_for_build().finish("FAILURE", failed_tests=["io.eof"])

    def queue():
        return [(build["state"], build["waits_for"]) for build in dashboard.get("queue")["items"]]

    bot.wait_for(lambda: queue() == [("running", None)] * 2 + [("waiting", "slot")] * 2, queue)
    [server] = dashboard.get("servers")["items"]
    assert (server["running"], server["waiting"], server["max_builds"]) == (2, 2, 2)
    assert [dashboard.get(f"queue?server={name}")["total"] for name in ("MAIN", "other")] == [4, 0]

    pages = [dashboard.get(f"{PULL}/runs/1/jobs?per_page=4&page={page}") for page in (1, 2, 3)]
    assert [(len(page["items"]), page["next_page"]) for page in pages] == [
        (4, 2), (2, None), (0, None)]
    *cells, last = pages[0]["items"] + pages[1]["items"]
    assert last["needs"] == [cell["name"] for cell in cells]
    assert all(len(cell["builds"]) == 1 for cell in cells)

    bot.wait_for(lambda: dashboard.get(f"{PULL}/runs/1")["breakdown"]["hints"], "a hint")
    assert undocumented_fields([dashboard.get(route) for route in ROUTES]) == {"cxx"}


def test_a_bad_request_is_told_why(idle_bot, dashboard, github, jenkins):
    idle_bot.start()
    jenkins.wait_for_build(github.open_pull(author="maintainer").head)
    for route, status, words in [
        ("pulls?page=0", 400, "`page` must be"),
        ("pulls?page=99999999999999999999", 400, "`page` must be"),
        ("pulls?per_page=501", 400, "from 1 to 500"),
        ("pulls?state=merged", 400, "open, closed or all"),
        ("pulls?perpage=5", 400, "did you mean `per_page`"),
        ("pulls?%ff=%ff", 400, "no parameter"),
        ("pulls?repo=a/b", 404, "repository a/b"),
        ("repos/%ff/'/jobs", 404, "repository"),
        (f"repos/{REPO}/pulls/one", 400, "`number` must be"),
        (f"repos/{REPO}/pulls/2", 404, "pull request 2"),
        (f"{PULL}/runs/2", 404, "no run 2"),
        ("", 404, "no such route"),
    ]:
        reply = dashboard.request(f"/api/v1/{route}")
        assert reply.status == status and words in json.loads(reply.text)["error"], route


def test_it_only_reads_and_only_on_its_own_listener(idle_bot, dashboard, github, jenkins):
    bot = idle_bot.start()
    jenkins.wait_for_build(github.open_pull(author="maintainer").head)
    for path in PATHS:
        head = dashboard.request(path, "HEAD")
        assert (head.status, head.text) == (200, ""), path
        assert "default-src 'none'" in head.headers["Content-Security-Policy"]
        assert dashboard.request(path, "POST").status == 405
        assert bot.request("GET", path)[0] == 404


def test_the_password_guards_every_route(idle_bot):
    password = idle_bot.env["DASHBOARD_PASSWORD"] = "sésame: open-42"
    dashboard = Dashboard(idle_bot, password={"env": "DASHBOARD_PASSWORD"})
    idle_bot.start()
    wrong = [{}, basic(""), basic(password[:-1]), basic(password + "x"),
             {"Authorization": "Basic !"}, {"Authorization": "Bearer abc"}]
    for path in *PATHS, "/missing":
        for headers in wrong:
            reply = dashboard.request(path, headers=headers)
            assert reply.status == 401 and reply.headers["WWW-Authenticate"].startswith("Basic")
    for path in "/", "/metrics", "/api/v1/pulls":
        assert dashboard.request(path, headers=basic(password) | {"Host": "ci.test"}).status == 200


@pytest.mark.parametrize("public", [False, True])
def test_an_unknown_host_header_is_refused_unless_public(idle_bot, public):
    dashboard = Dashboard(idle_bot, url="https://ci.test/bot", public=public)
    idle_bot.start()
    for host in "localhost:1", "127.0.0.1", "[::1]:8081", "CI.test", "ci.test:443":
        assert dashboard.request("/", headers={"Host": host}).status == 200, host
    for host in "other.test", "127.0.0.1.other.test", "localhost.other.test", "":
        assert dashboard.request("/", headers={"Host": host}).status == (200 if public else 403)


def test_statuses_link_to_the_dashboard_and_a_job_to_its_build(idle_bot, github, jenkins):
    Dashboard(idle_bot, url="https://ci.test/bot/")
    idle_bot.repo_config["report"] = {"job_statuses": True}
    idle_bot.start()
    page = f"https://ci.test/bot/#/{PULL}"
    pull = github.open_pull()
    for context in PRE_TEST, TEST, PRE_MERGE:
        assert pull.wait_for_status("pending", context).target_url == page

    inspect(pull)
    build = jenkins.wait_for_build(pull.head)
    build.finish("FAILURE")
    assert pull.wait_for_status("failure", TEST).target_url == f"{page}/runs/1"
    assert pull.wait_for_status("failure", "gcc").target_url == build.url
