"""Names for the bot's requests that hold from run to run, and the recorded list of them."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from fakes.server import Request

STEPS_FILE = Path(__file__).with_name("steps.txt")
VARYING = [
    (r"^/api/v3(/repos/[^/]+/[^/]+|/repositories/\d+)?", "github:"),
    (r"^/[^/]+/[^/]+(?=/info/refs|/git-)", "git:"),
    (r"^/", "jenkins:/"),
    (r"/job/[^/]+", "/job/JOB"),
    (r"[0-9a-f]{40}", "SHA"),
    (r"/\d+(?=/|$)", "/N"),
]


class Step(NamedTuple):
    story: str
    phase: str
    method: str
    path: str
    nth: int  # Of this method and path in this phase.

    def __str__(self) -> str:
        return " ".join(map(str, self))


def path_of(request: Request) -> str:
    """Without ids, and with what tells apart the uses of one route."""
    path = request.path
    for pattern, name in VARYING:
        path = re.sub(pattern, name, path)
    if request.method == "POST" and "/statuses/" in path:
        status = json.loads(request.body)
        return f"{path}:{status['context'].replace(' ', '-')}:{status['state']}"
    use = re.match(r"\w+", request.query.get("tree") or request.query.get("state", ""))
    return f"{path}?{use[0]}" if use else path


def read_steps() -> dict[Step, bool]:
    """Each step, and whether every run has it."""
    rows = [line.split() for line in STEPS_FILE.read_text().splitlines() if line[0] != "#"]
    return {Step(*name, int(nth)): when == "always" for when, *name, nth in rows}
