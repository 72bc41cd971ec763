"""The bot's second listener."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any, Callable, NamedTuple, Optional
from urllib.parse import urlsplit

from fakes.waiting import PATIENCE_S

from .bot import Bot

# Text that breaks a page which takes it for markup.
AWKWARD = "<img src=x onerror=alert(1)></script>\"'&amp; ${x} 日本語"
AWKWARD_BRANCH = "<b>x</b>&amp;\"'"


def undocumented_fields(value: Any) -> set[str]:
    """Those of this JSON that the manual's page on the API does not name."""

    def keys_of(inner: Any) -> set[str]:
        if isinstance(inner, dict):
            return set(inner) | keys_of(list(inner.values()))
        return set().union(*map(keys_of, inner)) if isinstance(inner, list) else set()

    manual = (Path(__file__).parents[2] / "docs/dashboard.md").read_text()
    return keys_of(value) - set(re.findall(r"`(\w+)`", manual))


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    text: str


class Dashboard:
    """Make it before the bot starts."""

    def __init__(self, bot: Bot, **settings: Any) -> None:
        self.bot = bot
        bot.config["dashboard"] = {"listen": "127.0.0.1:0", **settings}

    @property
    def url(self) -> str:
        return re.findall(r"dashboard on (http://\S+)", self.bot.log)[-1]

    def request(
        self, path: str, method: str = "GET", headers: Optional[dict[str, str]] = None
    ) -> Reply:
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE_S)) as connection:
            connection.request(method, path, headers=headers or {})
            reply = connection.getresponse()
            text = reply.read().decode()
            self.bot.replies.append(f"{reply.headers}{text}")
            return Reply(reply.status, reply.headers, text)

    def get(self, route: str) -> Any:
        reply = self.request(f"/api/v1/{route}")
        assert reply.status == 200, f"{route}: {reply.status} {reply.text}"
        return json.loads(reply.text)

    def wait_for(self, route: str, condition: Callable[[Any], Any]) -> Any:
        """Returns what the condition makes of the route's answer, once that is true."""
        return self.bot.wait_for(lambda: condition(self.get(route)),
                                 lambda: f"another answer from {route} than {self.get(route)}")
