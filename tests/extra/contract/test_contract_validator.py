"""The validator catches what is planted for it, and the stand-in's other routes and events pass."""

import json
import re
from email.message import Message

import pytest

from extra.contract import openapi
from extra.contract.operations import SENT_BY_THE_BOT
from extra.contract.validation import Recording
from fakes.github import render
from fakes.github.calls import ROUTES
from fakes.github.rest import PREFIX
from fakes.server import Request
from harness import BRANCH, REPO

R = f"/repos/{REPO}"


def request_of(github, method, path, body=None):
    headers = Message()
    headers["User-Agent"], headers["Authorization"] = "contract", f"Bearer {github.token}"
    return Request(method, PREFIX + path, headers, json.dumps(body).encode() if body else b"")


def call(github, *request):
    return github.answer(request_of(github, *request))


@pytest.mark.parametrize("method, path, body, fault", [
    ("PUT", f"{R}/pulls/1/merge", {"shaa": "ab12"}, "'shaa' was unexpected"),
    ("PUT", f"{R}/pulls/1/merge", {"merge_method": "octopus"}, "'octopus' is not one of"),
    ("POST", f"{R}/statuses/ab12", {"context": "ci"}, "'state' is a required property"),
    ("POST", f"{R}/issues/1/labels", {"label": ["a"]}, "'label' was unexpected"),
    ("POST", f"{R}/issues/1/comments", None, "needs a body"),
    ("GET", f"{R}/pulls?status=open", None, "'status' was unexpected"),
    ("GET", f"{R}/pulls?sort=newest", None, "'newest' is not one of"),
    ("GET", f"{R}/pulls?per_page=many", None, "'many' is not of type 'integer'"),
    ("GET", f"{R}/pull/1", None, "no such operation"),
])
def test_a_wrong_request_is_caught(github, method, path, body, fault):
    recording = Recording(github)
    call(github, method, path, body)
    github.violations.clear()  # The stand-in's own verdict.
    assert any(it.startswith("request") and fault in it for it in recording.faults())


def test_a_wrong_reply_and_a_wrong_delivery_are_caught(github, monkeypatch):
    recording = Recording(github)
    github.webhooks.drop()
    github.repo.add_hook(github.url, "secret")
    pull = github.open_pull()
    pull.label("right")
    call(github, "GET", f"{R}/pulls/1")
    assert recording.faults() == []

    right = render.label
    monkeypatch.setattr(render, "label", lambda *args: right(*args) | {"name": 7})
    pull.label("wrong")
    call(github, "GET", f"{R}/pulls/1")
    assert {
        "reply 200 to pulls/get: /labels/0/name: 7 is not of type 'string'",
        "delivery pull-request-labeled: /label/name: 7 is not of type 'string'",
    } <= set(recording.faults())
    assert openapi.check_reply(openapi.operations()["pulls/get"], 201, b"{}")


def test_every_kind_of_delivery_and_event_keeps_to_the_contract(github):
    recording = Recording(github)
    github.webhooks.drop()
    github.repo.add_hook(github.url, "secret")
    github.repo.create_branch("release")
    pull = github.open_pull()
    pull.label("a")
    pull.unlabel("a")
    pull.push()
    pull.force_push()
    pull.retarget("release")
    pull.set_draft(True)
    pull.set_draft(False)
    comment = pull.comment("Hello")
    comment.edit("Goodbye")
    comment.delete()
    pull.review().dismiss()
    pull.close()
    pull.reopen()
    pull.merge()
    for path in "issues/1/events", "pulls/1/reviews", "pulls/1", "pulls?state=all", "activity":
        assert call(github, "GET", f"{R}/{path}").status == 200
    github.repo.rename("kokkos/renamed")
    github.repo.rename("elsewhere/renamed")
    assert recording.faults() == []


def test_the_routes_that_no_story_meets_keep_to_the_contract(github):
    recording, pull = Recording(github), github.open_pull()
    github.add_member("kokkos", "member")
    pull.label("a")
    comment = f"{R}/issues/comments/{pull.comment('Hello').id}"
    call(github, "POST", f"{comment}/reactions", {"content": "+1"})
    call(github, "POST", f"{R}/statuses/{pull.head}", {"state": "success"})
    for request in [
        *[("GET", path) for path in (
            "/rate_limit", "/orgs/kokkos/members/member", comment, f"{comment}/reactions",
            f"{R}/issues/comments", f"{R}/issues/1/labels",
            f"{R}/pulls/1/files", f"{R}/pulls/1/commits", f"{R}/commits/{pull.head}/status",
            f"{R}/git/matching-refs/heads/{BRANCH}")],
        ("POST", f"{R}/git/refs", {"ref": "refs/heads/new", "sha": github.repo.tip()}),
        ("PATCH", f"{R}/git/refs/heads/new", {"sha": pull.head}),
        ("DELETE", f"{R}/git/refs/heads/new"),
        ("DELETE", comment),
    ]:
        assert call(github, *request).status < 300, request
    assert recording.faults() == []

    met = [openapi.operations()[name] for name in recording.operations | SENT_BY_THE_BOT]
    samples = [(it.method, re.sub("{.+?}", "1", it.template.replace("/repos/{owner}/{repo}", "R")))
               for it in met]
    unmet = [f"{route.method} {route.pattern.pattern}" for route in ROUTES if not any(
        method == route.method and route.pattern.fullmatch(path) for method, path in samples)]
    assert not unmet, "call each above, or add it to SENT_BY_THE_BOT with a story that meets it"
