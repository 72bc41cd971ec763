"""The pushes that GitHub refuses although git would take them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Optional

from .objects import NO_COMMIT

if TYPE_CHECKING:
    from .repo import Repo


@dataclass(eq=False)
class Ruleset:
    repo: Repo
    id: int
    pattern: str
    rules: tuple[str, ...]
    bot_bypasses: bool

    def covers(self, branch: str) -> bool:
        """As on GitHub, `*` stops at a slash, and only `**/` goes past one."""
        pattern = re.escape(self.pattern).replace(r"\*\*/", "(.+/)?").replace(r"\*", "[^/]*")
        return bool(re.fullmatch(pattern, branch))

    def remove(self) -> None:
        with self.repo.github.lock:
            self.repo.rulesets.remove(self)


def updates(body: bytes) -> dict[str, str]:
    """Each ref that a push names, and its new commit."""
    found, start = {}, 0
    while size := int(body[start:start + 4] or b"0", 16):
        words = body[start + 4:start + size].partition(b"\0")[0].decode().split()
        start += size
        if len(words) == 3 and words[2].startswith("refs/") and ".." not in words[2]:
            found[words[2]] = words[1]
    return found


def _new_workflow(repo: Repo, sha: str) -> Optional[str]:
    """One that no branch has yet. Only commits that the network already holds are searched."""
    if sha == NO_COMMIT or not repo.objects.has_commit(sha):
        return None
    trees = [repo.objects.files(repo.tip(branch)) for branch in repo.branches]
    return next((
        path for path, entry in repo.objects.files(sha).items()
        if path.startswith(".github/workflows/") and all(tree.get(path) != entry for tree in trees)
    ), None)


def _objection(repo: Repo, ref: str, sha: str, by_app: bool) -> Optional[str]:
    if any(fnmatchcase(ref, f"refs/heads/{glob}") for glob in repo.protected_branches):
        return "protected branch hook declined"
    change = "deletion" if sha == NO_COMMIT else "update" if ref in repo.refs else "creation"
    if repo.enforces(change, ref.removeprefix("refs/heads/")):
        return "push declined due to repository rule violations"
    path = None if repo.github.may_push_workflows else _new_workflow(repo, sha)
    who, lack = (("GitHub App", "`workflows` permission") if by_app
                 else ("Personal Access Token", "`workflow` scope"))
    deed = f"create or update workflow `{path}`"
    return path and f"refusing to allow a {who} to {deed} without {lack}"


def _packet(data: bytes) -> bytes:
    return b"%04x" % (len(data) + 4) + data


def refusal(repo: Repo, body: bytes, by_app: bool) -> Optional[bytes]:
    """The report for a push that is refused. It goes with status 200."""
    reasons = {ref: _objection(repo, ref, sha, by_app) for ref, sha in updates(body).items()}
    if len(reasons) > (repo.most_refs_in_a_push or len(reasons)):
        reasons = dict.fromkeys(reasons, "push declined due to repository rule violations")
    if not any(reasons.values()):
        return None
    lines = ["unpack ok", *(f"ng {ref} {why or 'failed'}" for ref, why in reasons.items())]
    report = b"".join(_packet(f"{line}\n".encode()) for line in lines) + b"0000"
    has_bands = b"side-band" in body[:int(body[:4], 16)]
    return _packet(b"\1" + report) + b"0000" if has_bands else report
