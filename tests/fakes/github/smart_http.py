"""Git over HTTP, served by git itself while the lock is free."""

from __future__ import annotations

import gzip
import re
import subprocess
from typing import TYPE_CHECKING, Optional

from ..server import Request, Response
from . import push_rules
from .calls import Refusal, mistake
from .objects import GIT_ENV, NO_COMMIT
from .records import User

if TYPE_CHECKING:
    from .repo import Repo
    from .site import GitHub

_SERVICES = ("git-upload-pack", "git-receive-pack")
_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")


def serve(github: GitHub, request: Request) -> Response:
    try:
        with github.lock:
            repo, service, user = _admit(github, request)
            if request.method == "GET" and service == "git-upload-pack":
                repo.publish_pull_refs()
        if request.method == "GET":
            return _advertise(repo, service, request)
        return _exchange(repo, service, request, user)
    except Refusal as refusal:
        if refusal.violation:
            github.violation(request, refusal.violation)
        challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'} if refusal.status == 401 else {}
        headers = {"Content-Type": "text/plain"} | challenge
        return Response(refusal.status, refusal.message.encode(), headers)


def _admit(github: GitHub, request: Request) -> tuple[Repo, str, Optional[User]]:
    match = _PATH.fullmatch(request.path)
    if not match or request.method != ("GET" if match[2] == "info/refs" else "POST"):
        raise mistake(404, "Not Found", "neither the API nor git")
    service = request.query.get("service") if request.method == "GET" else match[2]
    if service not in _SERVICES:
        raise mistake(403, "Please upgrade your git client.", "the dumb protocol")
    user, repo = github.auth.git_user(request), github.find_repo(match[1])
    role = "write" if service == "git-receive-pack" else "read"
    installation = github.auth.installation(request)
    if repo and (installation.allows(repo, role) if installation else repo.allows(user, role)):
        return repo, service, user
    if not user:  # Whether or not it exists.
        raise Refusal(401, "Authentication required.")
    if repo and repo.allows(None if installation else user, "read"):
        raise Refusal(403, f"Permission to {repo.full_name}.git denied to {user.login}.")
    raise Refusal(404, "Repository not found.")


def _run(repo: Repo, service: str, request: Request, body: bytes, *options: str) -> bytes:
    """Git reports a bad request in its output, so its exit status adds nothing."""
    by_sha = repo.github.fetch_by_sha
    # Version 2 of the protocol always lets a client ask for any commit.
    protocol = request.headers.get("Git-Protocol", "") if by_sha else ""
    command = [
        "git", "-c", f"uploadpack.allowAnySHA1InWant={by_sha}", service.removeprefix("git-"),
        "--stateless-rpc", *options, str(repo.directory),
    ]
    environment = GIT_ENV | {"GIT_PROTOCOL": protocol}
    return subprocess.run(command, input=body, env=environment, capture_output=True).stdout


def _reply(service: str, kind: str, body: bytes) -> Response:
    headers = {"Content-Type": f"application/x-{service}-{kind}", "Cache-Control": "no-cache"}
    return Response(200, body, headers)


def _advertise(repo: Repo, service: str, request: Request) -> Response:
    refs = _run(repo, service, request, b"", "--advertise-refs")
    line = f"# service={service}\n"
    return _reply(service, "advertisement", f"{len(line) + 4:04x}{line}0000".encode() + refs)


def _exchange(repo: Repo, service: str, request: Request, user: Optional[User]) -> Response:
    if request.headers.get("Content-Type") != f"application/x-{service}-request":
        raise mistake(415, "Unsupported Media Type")
    zipped = request.headers.get("Content-Encoding") in ("gzip", "x-gzip")
    body = gzip.decompress(request.body) if zipped else request.body
    if service == "git-receive-pack":
        with repo.github.lock:
            report = push_rules.refusal(repo, body, bool(repo.github.auth.installation(request)))
        if report:
            return _reply(service, "result", report)
    output = _run(repo, service, request, body)
    if service == "git-receive-pack" and user:
        with repo.github.lock:
            _record_push(repo, body, user)
    return _reply(service, "result", output)


def _record_push(repo: Repo, body: bytes, user: User) -> None:
    """Takes over those of the requested updates that git accepted."""
    for ref, new in push_rules.updates(body).items():
        path = repo.directory / ref
        if new == (path.read_text().strip() if path.is_file() else NO_COMMIT):
            repo.move_ref(ref, None if new == NO_COMMIT else new, user)
