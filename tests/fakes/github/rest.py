"""What all API calls share: headers, limits, routing, redirects, request keys and ETags."""

from __future__ import annotations

import hashlib
import json
import re
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from ..server import Request, Response
from . import (  # noqa: F401 (fill ROUTES)
    routes_actions, routes_apps, routes_checks, routes_issues, routes_people, routes_pulls,
    routes_repos,
)
from .calls import ROUTES, Call, Refusal, Route, found, invalid, mistake
from .records import Json

if TYPE_CHECKING:
    from .site import GitHub

PREFIX = "/api/v3"
API_VERSION = "2022-11-28"
_REPOSITORY = re.compile(r"/repos/([^/]+/[^/]+)|/repositories/(\d+)")
_FOR_APPS = re.compile(rf"/app(/.*)?|({_REPOSITORY.pattern})/installation")


def serve(github: GitHub, request: Request) -> Response:
    path = request.path.removeprefix(PREFIX)
    call = Call(github, request, path)
    counts = False
    try:
        _check_headers(request)
        _authenticate(call)
        if path != "/rate_limit" and not _FOR_APPS.fullmatch(path):
            github.limits.admit(request, len(github.under_way))
            counts = True
        response = _dispatch(call)
    except Refusal as refusal:
        if refusal.violation:
            github.violation(request, refusal.violation)
        response = refusal.response()
    if counts and not (response.status == 304 and call.user):
        github.limits.used += 1
    response.headers |= github.limits.headers()
    if call.user:
        response.headers |= github.auth.expiry_headers(request)
    response.headers["X-GitHub-Request-Id"] = f"{len(github.requests):08X}"
    return response


def _check_headers(request: Request) -> None:
    if not request.headers.get("User-Agent"):
        raise mistake(403, "Request forbidden by administrative rules.", "no User-Agent")
    version = request.headers.get("X-GitHub-Api-Version", API_VERSION)
    if version != API_VERSION:
        raise mistake(400, "Bad Request", f"unsupported API version {version}")


def _authenticate(call: Call) -> None:
    github = call.github
    if not _FOR_APPS.fullmatch(call.path):
        call.user = github.auth.api_user(call.request)
        call.installation = github.auth.installation(call.request)
        return
    scheme, _, jwt = call.request.headers.get("Authorization", "").partition(" ")
    if scheme != "Bearer" or not github.app:
        raise mistake(401, "A JSON web token could not be decoded")
    github.app.check_jwt(jwt)


def _dispatch(call: Call) -> Response:
    named = _REPOSITORY.match(call.path)
    if named:
        call.path = "R" + call.path[named.end():]
    route, parts = _find_route(call)
    for name in call.request.query.keys() - route.query:
        raise invalid("Query", name, f"unknown query parameter {name}")
    call.body = _read_body(call.request, route)
    if named:
        _open_repository(call, named, route)
        _check_role(call, route)
    value = route.handler(call, *parts)
    if value is None:
        return Response(204)
    if call.status == 302:
        return Response(302, headers=call.headers)
    response = Response.of_json(call.status, value)
    return _conditional(call, response) if route.method == "GET" else response


def _find_route(call: Call) -> tuple[Route, list[str]]:
    for route in ROUTES:
        if route.method == call.request.method and (match := route.pattern.fullmatch(call.path)):
            return route, [unquote(part) for part in match.groups()]
    raise mistake(404, "Not Found", "no such route")


def _open_repository(call: Call, named: re.Match[str], route: Route) -> None:
    name, number = named.groups()
    if name:
        repo = call.github.find_repo(unquote(name))
    else:
        repo = next((repo for repo in call.github.repos if repo.id == int(number)), None)
    is_visible = repo and (route.role == "app" or call.may(repo, "read"))
    call.repository = found(repo if is_visible else None)
    if name and unquote(name).lower() != call.repo.full_name.lower():
        query = urlsplit(call.request.target).query
        location = call.canonical_url + (f"?{query}" if query else "")
        status = 301 if call.request.method == "GET" else 307
        raise Refusal(status, "Moved Permanently", headers={"Location": location})


def _check_role(call: Call, route: Route) -> None:
    if route.method == "GET" and route.role in ("read", "app"):
        return
    # Anyone may comment on a public repository, but an App only where it is installed.
    role = "triage" if call.installation and route.role == "read" else route.role
    if call.caller and call.may(call.repo, role):
        return
    if route.role == "admin":
        raise Refusal(404, "Not Found")
    headers = {"X-Accepted-GitHub-Permissions": "contents=write"}
    holder = "integration" if call.installation else "personal access token"
    raise Refusal(403, f"Resource not accessible by {holder}", headers=headers)


def _read_body(request: Request, route: Route) -> Json:
    try:
        body = json.loads(request.body.decode() or "{}")
    except ValueError:
        raise mistake(400, "Problems parsing JSON") from None
    if not isinstance(body, dict):
        raise mistake(400, "Body should be a JSON object")
    types = {name.rstrip("!"): kind for name, kind in route.body.items()}
    for name, value in body.items():
        if name not in types:
            raise invalid("Request", name, f"unknown key {name}")
        if not isinstance(value, types[name]):
            raise invalid("Request", name, f"{name} has the wrong type")
    for name in route.body:
        if name.endswith("!") and name[:-1] not in body:
            raise invalid("Request", name[:-1], f"{name[:-1]} is missing")
    return body


def _conditional(call: Call, response: Response) -> Response:
    """The tag ignores Link, so a full page is "not modified" even when a next one has appeared.

    A client cannot tell that a page is full under a lowered `page_cap`, so there it counts.
    """
    salt = call.request.headers.get("Authorization", "")
    salt += call.headers.get("Link", "") if call.page_was_capped else ""
    etag = f'W/"{hashlib.sha256(salt.encode() + response.body).hexdigest()}"'
    caching = {"ETag": etag, "Cache-Control": "private, max-age=60, s-maxage=60"}
    if call.request.headers.get("If-None-Match") == etag:
        return Response(304, headers=caching)
    response.headers |= call.headers | caching
    return response
