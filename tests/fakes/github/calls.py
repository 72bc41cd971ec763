"""What an API route is written with: the table of routes, one call, and refusals."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Callable, Iterable, Optional, Sequence, TypeVar
from urllib.parse import urlencode

from ..server import Request, Response
from .records import Json, User

if TYPE_CHECKING:
    from .app import Installation
    from .pull import Pull
    from .repo import Repo
    from .site import GitHub

T = TypeVar("T")
PAGING = "page per_page"


@dataclass
class Refusal(Exception):
    status: int
    message: str
    errors: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    violation: Optional[str] = None  # Set if no correct client meets this refusal.

    def response(self) -> Response:
        body = {
            "message": self.message, "documentation_url": "https://docs.github.com/rest",
            "status": str(self.status),
        }
        errors = {"errors": self.errors} if self.errors else {}
        response = Response.of_json(self.status, body | errors)
        response.headers |= self.headers
        return response


def mistake(status: int, message: str, why: Optional[str] = None) -> Refusal:
    return Refusal(status, message, violation=why or message)


def invalid(resource: str, name: str, why: str) -> Refusal:
    errors = [{"resource": resource, "field": name, "code": "custom", "message": why}]
    return Refusal(422, "Validation Failed", errors, violation=why)


def found(value: Optional[T]) -> T:
    if value is None:
        raise Refusal(404, "Not Found")
    return value


@dataclass
class Route:
    method: str
    pattern: re.Pattern[str]
    handler: Callable[..., Any]
    query: list[str]
    body: dict[str, Any]
    role: str


ROUTES: list[Route] = []


def route(
    line: str, query: str = "", body: Optional[dict[str, Any]] = None, role: str = "read"
) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Adds a handler, which gets the call and the decoded path parts and returns JSON.

    In `line`, R is a repository, {n} a number, {} one segment and {*} several. `body` gives the
    type of each allowed key; a name that ends in "!" is required. The role "app" wants a JWT.
    """
    method, path = line.split()
    for mark, pattern in (("{n}", r"(\d+)"), ("{}", "([^/]+)"), ("{*}", "(.*[^/])")):
        path = path.replace(mark, pattern)

    def add(handler: Callable[..., T]) -> Callable[..., T]:
        ROUTES.append(Route(method, re.compile(path), handler, query.split(), body or {}, role))
        return handler

    return add


@dataclass
class Call:
    github: GitHub
    request: Request
    path: str  # Starts with R in place of a repository.
    user: Optional[User] = None
    installation: Optional[Installation] = None
    repository: Optional[Repo] = None
    body: Json = field(default_factory=dict)
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    page_was_capped: bool = False

    @property
    def repo(self) -> Repo:
        return found(self.repository)

    @property
    def caller(self) -> User:
        if not self.user:
            raise Refusal(401, "Requires authentication")
        return self.user

    @property
    def canonical_url(self) -> str:
        return f"{self.github.api_url}/repositories/{self.repo.id}{self.path[1:]}"

    def may(self, repo: Repo, role: str) -> bool:
        if self.installation:
            return self.installation.allows(repo, role)
        return repo.allows(self.user, role)

    def pull(self, number: str) -> Pull:
        pull = found(next((pull for pull in self.repo.pulls if pull.number == int(number)), None))
        return found(None if pull.hidden.takes() else pull)

    def choice(self, name: str, *allowed: str) -> str:
        """A query parameter; the first of `allowed` is its default."""
        value = self.request.query.get(name, allowed[0])
        if value not in allowed:
            raise invalid("Query", name, f"{name} is not one of {allowed}")
        return value

    def number(self, name: str, default: int) -> int:
        value = self.request.query.get(name, str(default))
        if not value.isdecimal() or int(value) < 1:
            raise invalid("Query", name, f"{name} is not a positive number")
        return int(value)

    def page_size(self) -> int:
        asked = min(self.number("per_page", 30), 100)
        self.page_was_capped = self.github.page_cap < asked
        return min(asked, self.github.page_cap)

    def link(self, name: str, targets: Iterable[tuple[str, object]]) -> None:
        """Sets the Link header from pairs of a relation and a value for the parameter `name`."""
        links = [
            f'<{self.canonical_url}?{urlencode(self.request.query | {name: value})}>; rel="{rel}"'
            for rel, value in targets
        ]
        if links:
            self.headers["Link"] = ", ".join(links)

    def page(self, items: Sequence[T]) -> Sequence[T]:
        size, page = self.page_size(), self.number("page", 1)
        last = -(-len(items) // size)
        targets = [
            ("prev", page - 1, page > 1), ("next", page + 1, page < last),
            ("last", last, page < last), ("first", 1, page > 1),
        ]
        self.link("page", [(rel, number) for rel, number, exists in targets if exists])
        return items[(page - 1) * size:page * size]

    def page_after(self, items: Sequence[Any], name: str) -> Sequence[Any]:
        """Paging by a cursor, which is the id of the last item seen."""
        size, cursor = self.page_size(), self.request.query.get(name)
        ids = [str(item.id) for item in items]
        rest = items[ids.index(cursor) + 1:] if cursor in ids else items
        self.link(name, [("next", rest[size - 1].id)] if len(rest) > size else [])
        return rest[:size]
