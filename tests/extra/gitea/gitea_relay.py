"""Stands between the bot and Gitea's API, so that a story can act between two requests."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Callable

from gitea_server import Gitea

NOT_PASSED_ON = {"content-length", "transfer-encoding", "connection"}


class Relay(ThreadingHTTPServer):
    """Each pattern is searched for in "METHOD path", and applies once."""

    def __init__(self, gitea: Gitea) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.gitea = gitea
        self.api_url = f"http://127.0.0.1:{self.server_port}/api/v1"
        self.before: dict[str, Callable[[], Any]] = {}
        self.lose_reply: set[str] = set()
        self.answered: list[tuple[str, int]] = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def statuses_of(self, pattern: str) -> list[int]:
        return [status for line, status in self.answered if re.search(pattern, line)]

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Relay

    def pass_on(self) -> None:
        relay, line = self.server, f"{self.command} {self.path}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        for pattern in [pattern for pattern in relay.before if re.search(pattern, line)]:
            relay.before.pop(pattern)()
        status, headers, reply = relay.gitea.request(
            self.command, self.path, body, dict(self.headers))
        relay.answered.append((line, status))
        if lost := {pattern for pattern in relay.lose_reply if re.search(pattern, line)}:
            relay.lose_reply -= lost
            return
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in NOT_PASSED_ON:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PATCH = do_DELETE = pass_on
