"""What people do on Gitea, and what they see there."""

import base64
import secrets
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, TypeVar

from fakes.waiting import wait_for
from gitea_server import Gitea
from harness import SETTLE_S, TEST

T = TypeVar("T")
Json = dict[str, Any]


def wait_gently(condition: Callable[[], T], what: Callable[[], str]) -> T:
    """Each try costs Gitea some work, so there are fewer of them."""
    return wait_for(lambda: condition() or time.sleep(0.15), what)


class Repo:
    def __init__(self, gitea: Gitea, name: str) -> None:
        self.gitea = gitea
        self.name = name
        self.full_name = f"maintainer/{name}"
        gitea.call("maintainer", "POST", "/user/repos", name=name, auto_init=True)
        self.call("PUT", "/collaborators/autotester", permission="admin")
        self._owners = {"maintainer"}

    def call(self, method: str, path: str, by: str = "maintainer", **fields: Any) -> Any:
        return self.gitea.call(by, method, f"/repos/{self.full_name}{path}", **fields)

    def commit(self, owner: str, message: str, file: str = "", **where: str) -> str:
        """Adds a file that holds `message` to this repository or a fork. Returns the commit."""
        path = f"/repos/{owner}/{self.name}/contents/{file or secrets.token_hex(4) + '.txt'}"
        content = base64.b64encode(message.encode()).decode()
        made = self.gitea.call(owner, "POST", path, content=content, message=message, **where)
        return made["commit"]["sha"]

    def statuses(self, sha: str, context: str) -> list[Json]:
        """Oldest first."""
        statuses = self.call("GET", f"/commits/{sha}/statuses") or []
        return sorted((each for each in statuses if each["context"] == context),
                      key=lambda each: each["id"])

    def wait_for_status(self, sha: str, state: str, context: str, text: str = "") -> None:
        wait_gently(lambda: any(last["status"] == state and text in last["description"]
                                for last in self.statuses(sha, context)[-1:]),
                    lambda: f"{context} to be {state} {text!r}: {self.statuses(sha, context)}")

    def open_pull(self, author: str = "outsider", base: str = "main") -> "Pull":
        if author not in self._owners:
            self.call("POST", "/forks", by=author)
            self._owners.add(author)
        branch = f"median-{secrets.token_hex(2)}"
        head = self.commit(author, "Add a median", branch=base, new_branch=branch)
        made = self.call("POST", "/pulls", by=author, head=f"{author}:{branch}", base=base,
                         title="Add a median", body="The mean misleads on skewed timings.")
        return Pull(self, made["number"], author, branch, head)


class Pull:
    def __init__(self, repo: Repo, number: int, author: str, branch: str, head: str) -> None:
        self.repo, self.number, self.author = repo, number, author
        self.branch, self.head = branch, head

    def read(self) -> Json:
        return self.repo.call("GET", f"/pulls/{self.number}")

    def push(self, message: str = "One more thing") -> str:
        self.head = self.repo.commit(self.author, message, branch=self.branch)
        return self.head

    def force_push(self, commit: str, scratch: Path) -> None:
        """Moves the branch back to one of its commits."""
        gitea = self.repo.gitea
        url = f"{gitea.url}/{self.author}/{self.repo.name}.git"
        git = ["git", "-c", "http.proxy=",
               "-c", f"http.extraHeader=Authorization: Bearer {gitea.tokens[self.author]}"]
        subprocess.check_call([*git, "clone", "-q", "--bare", url, scratch])
        subprocess.check_call(
            [*git, "-C", scratch, "push", "-qf", url, f"{commit}:refs/heads/{self.branch}"])
        self.head = commit

    def label(self, name: str) -> None:
        wait_gently(lambda: name in [label["name"] for label in self.repo.call("GET", "/labels")],
                    lambda: f"the bot to create {name}")
        self.repo.call("POST", f"/issues/{self.number}/labels", labels=[name])

    def comment(self, body: str, by: str = "maintainer") -> Json:
        return self.repo.call("POST", f"/issues/{self.number}/comments", by=by, body=body)

    def review(self, event: str, body: str = "Looks right.", by: str = "maintainer") -> Json:
        return self.repo.call("POST", f"/pulls/{self.number}/reviews", by=by, event=event,
                              body=body, commit_id=self.head)

    def bot_comments(self) -> list[str]:
        comments = self.repo.call("GET", f"/issues/{self.number}/comments")
        return [each["body"] for each in comments if each["user"]["login"] == "autotester"]

    def statuses(self, context: str) -> list[Json]:
        return self.repo.statuses(self.head, context)

    def wait_for_comment(self, text: str) -> str:
        return wait_gently(lambda: [body for body in self.bot_comments() if text in body],
                           lambda: f"{text!r} in {self.bot_comments()}")[-1]

    def wait_for_status(self, state: str, context: str = TEST, text: str = "") -> None:
        self.repo.wait_for_status(self.head, state, context, text)

    def wait_until_unlabelled(self) -> None:
        wait_gently(lambda: not self.read()["labels"], lambda: "the labels to come off")

    def wait_until_merged(self) -> None:
        wait_gently(lambda: self.read()["merged"], lambda: f"a merge: {self.bot_comments()}")

    def wait_until_push_is_logged(self) -> None:
        def is_logged() -> bool:
            timeline = self.repo.call("GET", f"/issues/{self.number}/timeline") or []
            pushes = [entry["body"] for entry in timeline if entry["type"] == "pull_push"]
            return bool(pushes) and f'"{self.head}"]' in pushes[-1]

        wait_gently(is_logged, lambda: "the push to show in the timeline")

    def read_the_change(self, logged_at: float = 0) -> None:
        """Lets `settle` pass. Gitea's clock cannot be moved, and its stamps are whole seconds."""
        self.wait_until_push_is_logged()
        quiet_at = int(logged_at or time.time()) + SETTLE_S + 2
        wait_for(lambda: time.time() > quiet_at, "the quiet period to end")
