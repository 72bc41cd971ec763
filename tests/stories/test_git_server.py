"""A git server that throttles, fails for a moment, or merges what the bot cannot."""

import pytest

from fakes.github import smart_http
from fakes.server import Response
from harness import ALIAS, BRANCH
from harness.agent import audited_agent

UPLOAD = "git-upload-pack"
GIT = "/info/refs|/git-"
# Git's diff lines these up so that they merge. libgit2's finds a conflict.
BASE, OURS, THEIRS = "}\n}\nc\nc\n}\n", "}\n}\nb\n}\nc\n}\n", "}\n}\nc\n}\n"


@pytest.fixture
def agent(tmp_path, github):
    yield from audited_agent(tmp_path, github)


def packet(data: bytes) -> bytes:
    return b"%04x%s" % (len(data) + 4, data)


def git_reply(service: str, body: bytes) -> Response:
    return Response(200, body, {"Content-Type": f"application/x-git-{service}-pack-result"})


def use_a_workflow(bot, github):
    bot.repo_config["jobs"] = [{"name": "ci", "workflow": "pr.yml"}]
    github.repo.actions.add_workflow("pr.yml")
    bot.start()


@pytest.mark.threads
def test_the_bot_sends_its_token_with_every_request_of_a_fetch_and_a_push(idle_bot, github):
    smart_http.throttle(github).posts_left = 0
    use_a_workflow(idle_bot, github)
    github.repo.actions.wait_for_run(github.open_pull(author="maintainer").head)
    idle_bot.wait_for(lambda: all(each.status for each in github.seen(".*", GIT)), "every reply")
    assert {request.status for request in github.seen(".*", GIT)} == {200}
    assert all("Authorization" in request.headers for request in github.seen(".*", GIT))


@pytest.mark.parametrize("with_401, words", [
    (False, smart_http.THROTTLED), (True, "may be limiting anonymous fetches")])
def test_a_throttled_checkout_says_so_and_a_token_cures_it(agent, github, with_401, words):
    limit = smart_http.throttle(github)
    limit.posts_left, limit.with_401 = 0, with_401
    assert words in agent.fails(1)
    agent.env["AUTOTESTER_GIT_TOKEN"] = github.token
    agent.checks_out()


def test_after_a_502_checkout_asks_again_for_just_its_two_commits(agent, github):
    other = agent.pull.repo.open_pull()
    github.fail("POST", UPLOAD, 502)
    agent.checks_out()
    assert not any(other.head.encode() in post.body for post in github.seen("POST", UPLOAD))


def test_a_server_that_gives_only_tips_by_sha_is_asked_for_refs(agent, github):
    def offer_only_tips(_, serve):
        response, offer = serve(), b"allow-reachable-sha1-in-want"
        response.body = response.body.replace(offer, b"x" * len(offer))
        return response

    github.intercept("GET", UPLOAD, offer_only_tips, times=None)
    tip = agent.pull.repo.commit(BRANCH, {"news": "More\n"})
    agent.checks_out()
    wanted = b"".join(post.body for post in github.seen("POST", UPLOAD)).decode()
    assert tip in wanted and agent.target not in wanted


def test_an_error_in_the_middle_of_a_pack_is_reported_and_keeps_the_workspace(agent, github):
    agent.checks_out()
    packs = set(agent.directory.glob(".git/objects/pack/*.pack"))
    agent.pull.push()
    body = packet(b"NAK\n") + packet(b"\3aborting: out of memory\0") + b"0000"
    github.intercept("POST", UPLOAD, lambda *_: git_reply("upload", body), times=None)
    assert "aborting: out of memory" in agent.fails(1)
    assert set(agent.directory.glob(".git/objects/pack/*.pack")) == packs


def test_a_failed_download_by_sha_gives_its_own_cause(bot, github, jenkins):
    pull = github.open_pull()

    def fail_for_the_head(request, serve):
        return Response(502) if pull.head.encode() in request.body else serve()

    with pull.lag_ref():
        pull.push()
        fault = github.intercept("POST", UPLOAD, fail_for_the_head, times=None)
        pull.comment(f"/ok-to-test {pull.head}")
        pull.wait_for_status("pending", containing="status code: 502")
        bot.wait_for_log("status code: 502")
        fault.clear()
        jenkins.wait_for_build(pull.head)


def reject_pushes(github, reason: str, message: bytes, times):
    report = packet(b"unpack ok\n") + packet(f"ng refs/heads/pull-request/1 {reason}\n".encode())
    body = packet(b"\2" + message) + packet(b"\1" + report + b"0000") + b"0000"
    github.intercept("POST", "git-receive-pack", lambda *_: git_reply("receive", body), times)


def test_a_push_that_is_rejected_for_a_moment_is_repeated(idle_bot, github):
    reason = "Unable to determine if workflow can be created or updated due to timeout"
    reject_pushes(github, reason, b"\n", times=1)
    use_a_workflow(idle_bot, github)
    github.repo.actions.wait_for_run(github.open_pull(author="maintainer").head)


def test_a_rejected_push_gives_the_hooks_own_words(idle_bot, github):
    reject_pushes(github, "pre-receive hook declined", b"Commits must be signed.\n", times=None)
    use_a_workflow(idle_bot, github)
    github.open_pull(author="maintainer").wait_for_comment("declined: Commits must be signed.")


def open_false_conflict(repo):
    with repo.github.lock:
        repo.commit(BRANCH, {"hard": BASE})
        pull = repo.open_pull(author="maintainer", files={"hard": THEIRS})
        return pull, repo.commit(BRANCH, {"hard": OURS})


def test_a_late_test_merge_overrules_a_conflict_for_the_bot_and_its_jobs(
    idle_bot, github, jenkins, agent
):
    github.mergeable_delay = 1_000_000
    idle_bot.use_webhooks_only()
    idle_bot.start()
    agent.pull, agent.target = open_false_conflict(github.repo)
    agent.url = github.repo.url
    agent.pull.wait_for_status("failure", containing="Conflicts with")
    github.mergeable_delay = 0

    build = jenkins.wait_for_build(agent.pull.head)
    assert build.parameters[f"{ALIAS}_TARGET_SHA"] == agent.target
    assert [{"merged": agent.checks_out()}] == idle_bot.query("SELECT merged FROM runs")
    assert agent.git("rev-parse", "HEAD^{tree}") == github.repo.objects.merge(
        agent.target, agent.pull.head)


def test_a_dispatched_workflow_gets_the_merge_that_overruled_a_conflict(idle_bot, github):
    github.mergeable_delay = 0
    github.repo.actions.add_workflow("pr.yml", inputs=[])
    idle_bot.repo_config.update(jobs=[{"workflow": "pr.yml", "dispatch": True}], backfill=True)
    pull, target = open_false_conflict(github.repo)
    idle_bot.start()
    run = github.repo.actions.wait_for_dispatch()
    assert github.repo.parents(run.sha) == [target, pull.head]
    assert github.repo.tree(run.sha) == github.repo.objects.merge(target, pull.head)


def test_only_a_test_merge_of_the_same_two_commits_counts(agent, github):
    repo = agent.pull.repo
    agent.pull, agent.target = open_false_conflict(repo)
    assert "conflicts" in agent.fails(1)

    agent.pull.reads_since_change = github.mergeable_delay + 1
    fault = github.fail("POST", UPLOAD, 502, times=None)
    assert "test merge could not be read" in agent.fails(1)
    fault.clear()
    agent.checks_out()

    target, agent.target = agent.target, repo.commit(BRANCH, {"news": "More\n"})
    assert "conflicts" in agent.fails(1)
    agent.target = target
    agent.pull.push()
    assert "conflicts" in agent.fails(1)
