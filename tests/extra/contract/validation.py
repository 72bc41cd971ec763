"""A pytest plugin that fails any test in which the GitHub stand-in's traffic breaks the contract.

Load it with `-p extra.contract.validation`. Each test's JUnit properties name the operations that
succeeded in it.
"""

from typing import Iterator

import pytest

from fakes.github import GitHub
from fakes.github.rest import PREFIX
from fakes.server import Request, Response

from . import openapi


class Recording:
    """Judged afterwards, so as not to slow a story. Injected faults are not among its replies."""

    def __init__(self, github: GitHub) -> None:
        self.github = github
        self.replies: list[tuple[openapi.Operation, int, bytes]] = []
        serve = github.serve
        openapi.operations()

        def serve_and_record(request: Request) -> Response:
            response = serve(request)
            if request.path.startswith(PREFIX):
                if operation := openapi.find_operation(request.method, request.path):
                    self.replies.append((operation, response.status, response.body))
            return response

        github.serve = serve_and_record

    @property
    def operations(self) -> set[str]:
        """Those that succeeded. A question whose yes is 204 has 404 for its no, and a
        download has 302."""
        return {
            operation.id for operation, status, _ in list(self.replies)
            if status < 300 or (status == 302 and "302" in operation.spec["responses"])
            or (status == 404 and operation.method == "GET"
                and "204" in operation.spec["responses"])
        }

    def faults(self) -> list[str]:
        requests = {(it.method, it.target, it.body): it for it in self.github.seen(".*", PREFIX)}
        found = [openapi.check_request(request) for request in requests.values()]
        found += [openapi.check_reply(*reply) for reply in list(self.replies)]
        found += [openapi.check_delivery(delivery.event, delivery.payload)
                  for delivery in list(self.github.webhooks.deliveries)]
        return sorted({fault for faults in found for fault in faults})


@pytest.fixture(autouse=True)
def recording(request: pytest.FixtureRequest, github: GitHub) -> Iterator[Recording]:
    it = Recording(github)
    yield it
    request.node.user_properties += [("operation", name) for name in it.operations]
    if faults := it.faults():
        pytest.fail("\n".join(faults), pytrace=False)
