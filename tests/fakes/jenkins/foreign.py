"""The other host that Jenkins may name in its replies, played by a second port on loopback."""

from ..server import Request, Response, Server


class ForeignHost(Server):
    """Serves artifacts to those who bring no credentials. Any other visit is a violation."""

    def __init__(self, violations: list[str]) -> None:
        super().__init__()
        self.violations = violations
        self._stored: dict[str, bytes] = {}

    def store(self, content: bytes) -> str:
        path = f"/storage/{len(self._stored)}"
        self._stored[path] = content
        return self.origin + path

    def serve(self, request: Request) -> Response:
        if "Authorization" in request.headers:
            self.violation(request, "credentials went to a host named in a reply")
        elif request.path in self._stored:
            return Response(200, self._stored[request.path])
        else:
            self.violation(request, "a URL was taken from a reply, not made from the base URL")
        return Response(404)
