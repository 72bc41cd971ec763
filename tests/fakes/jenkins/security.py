"""Who is calling: API tokens, passwords, and the crumbs that passwords need."""

import base64
import hashlib
import re
import secrets
from typing import TYPE_CHECKING

from ..server import Request, Response
from .refusal import Misuse, Refusal

if TYPE_CHECKING:
    from .controller import Jenkins


def _basic(user: str, secret: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{secret}".encode()).decode()


def authenticate(jenkins: "Jenkins", request: Request) -> None:
    sent = request.headers.get("Authorization", "")
    if not sent.startswith("Basic "):
        raise Misuse(403, "no credentials")
    if sent == _basic(jenkins.user, jenkins.token):
        return
    if sent != _basic(jenkins.user, jenkins.password):
        raise Refusal(401, "Unauthorized", {"WWW-Authenticate": 'Basic realm="Jenkins"'})
    if request.method == "POST":
        cookie = re.search(rf"JSESSIONID\.{jenkins.session}=\w+", request.headers.get("Cookie", ""))
        if not cookie or request.headers.get("Jenkins-Crumb") != _crumb_of(cookie[0]):
            raise Refusal(403, "No valid crumb was included in the request")


def issue_crumb(jenkins: "Jenkins") -> Response:
    cookie = f"JSESSIONID.{jenkins.session}={secrets.token_hex(8)}"
    crumb = {"crumb": _crumb_of(cookie), "crumbRequestField": "Jenkins-Crumb"}
    response = Response.of_json(200, crumb)
    response.headers["Set-Cookie"] = f"{cookie}; Path=/; HttpOnly"
    return response


def _crumb_of(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()
