"""Jenkins's error replies, which are HTML and say little."""

from html import escape
from typing import Optional

from ..server import Response


class Refusal(Exception):
    """An error reply that a correct client can meet."""

    def __init__(self, status: int, why: str, headers: Optional[dict[str, str]] = None) -> None:
        super().__init__(why)
        self.status = status
        self.headers = headers or {}

    def response(self) -> Response:
        text = "A problem occurred while processing the request" if self.status == 500 else self
        page = f"<html><body><h2>HTTP ERROR {self.status} {escape(str(text))}</h2></body></html>"
        headers = {"Content-Type": "text/html;charset=utf-8"} | self.headers
        return Response(self.status, page.encode(), headers)


class Misuse(Refusal):
    """An error reply to a request that no correct client sends."""


def forbidden(user: str, permission: str) -> Refusal:
    headers = {"X-Required-Permission": permission, "X-You-Are-Authenticated-As": user}
    return Refusal(403, f"{user} is missing the {permission} permission", headers)
