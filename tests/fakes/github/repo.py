"""A repository or fork: its refs, push log, people, labels and statuses."""

from __future__ import annotations

import shutil
from dataclasses import replace
from typing import TYPE_CHECKING, Optional, Sequence

from . import changes, payloads
from .actions import Actions
from .lag import Lag
from .merge_queue import MergeQueue
from .objects import NO_COMMIT, Files, Objects
from .pull import Pull
from .push_rules import Ruleset
from .records import ROLES, CheckRun, Label, Push, Status, User, locked
from .webhooks import Hook

if TYPE_CHECKING:
    from .site import GitHub

HEADS = "refs/heads/"


class Repo:
    def __init__(
        self, github: GitHub, owner: User, name: str, default_branch: str, private: bool,
        parent: Optional[Repo] = None,
    ) -> None:
        self.github = github
        self.id = github.new_id()
        self.owner = owner
        self.name = name
        self.former_names: set[str] = set()
        self.default_branch = default_branch
        self.private = private
        self.archived = False  # Only shown; writes still work.
        self.parent = parent
        self.deleted = False
        self.created_at = self.pushed_at = github.clock.stamp()
        self.roles: dict[User, str] = {owner: "admin"}
        self.refs: dict[str, str] = {}
        self.pulls: list[Pull] = []
        self.labels: dict[str, Label] = {}
        self.hooks: list[Hook] = []
        self.pushes: list[Push] = []
        self.push_log = True
        self.push_log_lag: Lag[Optional[int]] = Lag(None, 0)
        self.merge_methods = list(changes.MERGE_METHODS)
        self.required_contexts: list[str] = []
        self.protected_branches: list[str] = []
        self.most_refs_in_a_push: Optional[int] = None
        self.merge_queues: list[str] = []  # Branches whose rules show one. Merges still work.
        self.queue = MergeQueue(self)
        self.rulesets: list[Ruleset] = []
        self.classic_up_to_date: list[str] = []  # Protected branches. Only shown, and to admins.
        self.has_paid_plan = True
        self.actions = Actions(self)
        self.merge_refusal: Lag[Optional[tuple[int, str]]] = Lag(None, 0)
        self.unknown_commits: dict[str, Lag[None]] = {}  # Just pushed to one of its forks.
        self._statuses: dict[str, list[Status]] = {}
        self._check_runs: dict[str, list[CheckRun]] = {}
        self.checks_lags: dict[str, tuple[Lag[list[Status]], Lag[list[CheckRun]]]] = {}
        self.directory = github.directory / f"{self.id}.git"
        self.objects: Objects = (
            parent.objects if parent else Objects(github.directory / f"{self.id}-network.git")
        )
        self.objects.add_repository(self.directory, default_branch)

    def __repr__(self) -> str:
        return f"<Repo {self.full_name}>"

    @property
    def full_name(self) -> str:
        return f"{self.owner.login}/{self.name}"

    @property
    def url(self) -> str:
        return f"{self.github.url}/{self.full_name}"

    @property
    def api_url(self) -> str:
        return f"{self.github.api_url}/repos/{self.full_name}"

    @locked
    def rename(self, new: str) -> None:
        """To "name", or to "owner/name", which may be a transfer."""
        owner, _, name = new.rpartition("/")
        old_owner, old_name = self.owner, self.name
        self.former_names.add(self.full_name.lower())
        self.owner, self.name = self.github.user(owner or old_owner.login, "Organization"), name
        payloads.renamed(self, old_owner, old_name)

    @locked
    def delete(self) -> None:
        """Its commits stay in the network, and its pull requests elsewhere stay open."""
        self.deleted = True
        self.github.repos.remove(self)

    @locked
    def fork(self, login: str) -> Repo:
        """The fork that `login` has, made if need be."""
        owner = self.github.user(login)
        for repo in self.github.repos:
            if repo.owner is owner and self in (repo, repo.parent):
                return repo
        fork = Repo(self.github, owner, self.name, self.default_branch, self.private, self)
        fork.write_ref(HEADS + self.default_branch, self.tip())
        self.github.repos.append(fork)
        return fork

    # People and hooks

    @locked
    def grant(self, login: str, role: str) -> None:
        assert role in ROLES, f"{role} is not one of {ROLES}"
        self.roles[self.github.user(login)] = role

    def role(self, user: Optional[User]) -> str:
        inherited = self.parent.role(user) if self.parent and self.private else "none"
        granted = self.roles.get(user, inherited) if user else "none"
        return "read" if granted == "none" and not self.private else granted

    def allows(self, user: Optional[User], role: str) -> bool:
        return ROLES.index(self.role(user)) >= ROLES.index(role)

    @locked
    def add_hook(
        self, url: str, secret: Optional[str], content_type: str = "json",
        events: Sequence[str] = ("*",),
    ) -> Hook:
        hook = Hook(self, self.github.new_id(), url, secret, content_type, list(events))
        self.hooks.append(hook)
        payloads.ping(hook)
        return hook

    @locked
    def add_ruleset(self, pattern: str, *rules: str, bot_bypasses: bool = False) -> Ruleset:
        """Of "creation", "update", "deletion" and "up_to_date". Other types are only shown."""
        self.rulesets.append(Ruleset(self, self.github.new_id(), pattern, rules, bot_bypasses))
        return self.rulesets[-1]

    def enforces(self, rule: str, branch: str) -> bool:
        """Against the bot."""
        return any(rule in it.rules and it.covers(branch) and not it.bot_bypasses
                   for it in self.rulesets)

    # Git

    @property
    @locked
    def branches(self) -> list[str]:
        return sorted(ref.removeprefix(HEADS) for ref in self.refs if ref.startswith(HEADS))

    def tip(self, branch: Optional[str] = None) -> str:
        return self.refs[HEADS + (branch or self.default_branch)]

    def resolve(self, name: str) -> Optional[str]:
        sha = self.refs.get(HEADS + name) or self.refs.get(f"refs/{name}")
        return sha or (name if self.objects.has_commit(name) else None)

    @locked
    def read(self, ref: str, path: str) -> Optional[str]:
        """A file's text at a branch or commit, or None if it is not there."""
        entry = self.objects.files(self.resolve(ref) or ref).get(path)
        return self.objects.read(entry[1]).decode() if entry else None

    def tree(self, ref: Optional[str] = None) -> str:
        """Of a branch or commit; by default of the default branch."""
        return self.objects.commit(self.resolve(ref or self.default_branch) or "").tree

    def parents(self, sha: str) -> list[str]:
        return self.objects.commit(sha).parents

    @locked
    def make_commit(
        self, parent: Optional[str], files: Files, message: str, by: str = "maintainer",
        date: Optional[float] = None,
    ) -> str:
        """A commit that no branch points to. `date` is in seconds since 1970."""
        tree = self.objects.tree_with(parent, files)
        stamp = self.github.clock.stamp() if date is None else int(date)
        return self.objects.write_commit(tree, [parent] if parent else [], message, by, stamp)

    @locked
    def commit(
        self, branch: str, files: Files, message: str = "Change some files",
        by: str = "maintainer", date: Optional[float] = None,
    ) -> str:
        """A branch that does not exist yet starts from the default one."""
        parent = self.refs.get(HEADS + branch) or self.refs.get(HEADS + self.default_branch)
        sha = self.make_commit(parent, files, message, by, date)
        self.set_branch(branch, sha, by)
        return sha

    @locked
    def create_branch(self, branch: str, start: Optional[str] = None) -> str:
        """From a branch or commit; by default from the default branch."""
        sha = self.resolve(start or self.default_branch)
        assert sha and HEADS + branch not in self.refs, f"cannot start {branch} at {start}"
        self.set_branch(branch, sha)
        return sha

    def delete_branch(self, branch: str, by: str = "maintainer") -> None:
        self.set_branch(branch, None, by)

    @locked
    def set_branch(self, branch: str, sha: Optional[str], by: str = "maintainer") -> None:
        self.move_ref(HEADS + branch, sha, self.github.user(by))

    def write_ref(self, ref: str, sha: Optional[str]) -> None:
        path = self.directory / ref
        if sha is None:
            self.refs.pop(ref, None)
            path.unlink(missing_ok=True)
        elif self.refs.get(ref) != sha:
            self.refs[ref] = sha
            if path.is_dir():  # Left by deleted refs.
                shutil.rmtree(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = self.directory / "draft"
            draft.write_text(sha + "\n")
            draft.replace(path)

    def move_ref(self, ref: str, sha: Optional[str], by: User, kind: Optional[str] = None) -> None:
        """A push by any means, with all that follows from it."""
        before = self.refs.get(ref)
        if before == sha:
            return
        self.write_ref(ref, sha)
        if not ref.startswith(HEADS):
            return
        self.pushed_at = self.github.clock.stamp()
        push = Push(
            self.github.new_id(), ref, before or NO_COMMIT, sha or NO_COMMIT,
            kind or self._kind_of_push(before, sha), by, self.pushed_at,
        )
        self.pushes.append(push)
        if self.parent and sha:
            self.parent.unknown_commits.setdefault(sha, Lag(None, self.github.fork_commit_delay))
        payloads.push(self, push)
        if sha:
            self.actions.notice_push(ref.removeprefix(HEADS), sha)
        for pull in (self.parent or self).pulls:
            pull.notice_push(self, push)
        self.queue.settle()

    def _kind_of_push(self, before: Optional[str], after: Optional[str]) -> str:
        if before is None or after is None:
            return "branch_creation" if after else "branch_deletion"
        return "push" if before in self.objects.history(after) else "force_push"

    def publish_pull_refs(self) -> None:
        """Called when a client lists refs, which counts as one read of each lagging one."""
        for pull in self.pulls:
            self.write_ref(pull.ref, pull.ref_lag.read(pull.head))

    def misses_commit(self, sha: str) -> bool:
        """Counts one try to set a status on it."""
        return sha in self.unknown_commits and self.unknown_commits[sha].takes()

    @locked
    def lag_push_log(self, times: Optional[int] = None) -> Lag[Optional[int]]:
        self.push_log_lag = Lag(self.github.new_id(), times)
        return self.push_log_lag

    # Pull requests, labels and statuses

    @locked
    def open_pull(
        self, author: str = "outsider", files: Optional[Files] = None, base: Optional[str] = None,
        branch: Optional[str] = None, title: Optional[str] = None, draft: bool = False,
        fork_owner: Optional[str] = None, body: Optional[str] = None, head: Optional[str] = None,
    ) -> Pull:
        """Pushes one new commit, or the existing commit `head`, and proposes it.

        A `branch` that exists is built on if there are `files`, and else proposed as it is.
        """
        user, number = self.github.user(author), len(self.pulls) + 1
        base, branch = base or self.default_branch, branch or f"change-{number}"
        title = title or f"Propose change {number}"
        at_home = fork_owner is None and self.allows(user, "write")
        source = self if at_home else self.fork(fork_owner or author)
        existing = source.refs.get(HEADS + branch)
        if existing and files is None and branch != base:
            head = head or existing
        files = {f"changes/{number}.txt": f"Change {number}\n"} if files is None else files
        head = head or self.make_commit(existing or self.tip(base), files, title, author)
        source.set_branch(branch, head, author)
        pull = Pull(self, number, user, source, branch, base, title, body, draft)
        self.pulls.append(pull)
        payloads.pull_request(pull, "opened", user)
        return pull

    def refuse_merges(
        self, message: str = "Base branch was modified. Review and try the merge again.",
        times: Optional[int] = 1, status: Optional[int] = None,
    ) -> Lag[Optional[tuple[int, str]]]:
        """Merge calls get this message: with 409 if it is about the head, else with 405."""
        status = status or (409 if message.startswith("Head branch") else 405)
        self.merge_refusal = Lag((status, message), times)
        return self.merge_refusal

    @locked
    def create_label(
        self, name: str, color: str = "ededed", description: Optional[str] = None
    ) -> Label:
        label = Label(self.github.new_id(), name, color, description)
        return self.labels.setdefault(name.lower(), label)

    @locked
    def add_status(
        self, sha: str, state: str, context: str = "default", description: Optional[str] = None,
        target_url: Optional[str] = None, by: str = "maintainer",
    ) -> Status:
        status = Status(
            self.github.new_id(), sha, context, state, description, target_url,
            self.github.user(by), self.github.clock.stamp(),
        )
        self._statuses.setdefault(sha, []).append(status)
        payloads.status(self, status)
        self.queue.settle()
        return status

    @locked
    def set_check_run(
        self, sha: str, name: str, conclusion: Optional[str] = None, app: str = "github-actions"
    ) -> CheckRun:
        """Goes on with the App's unfinished run of this name. A completed one is never reopened."""
        owner = self.github.user(f"{app}[bot]")
        run = next((it for it in self.check_runs(sha)
                    if (it.name, it.app, it.conclusion) == (name, owner, None)), None)
        if not run:
            run = self.add_check_run(sha, name, owner)
        if conclusion:
            self.conclude_check_run(run, conclusion)
        return run

    @locked
    def add_check_run(self, sha: str, name: str, app: User, external_id: str = "") -> CheckRun:
        suites = [it.suite_id for it in self.check_runs(sha) if it.app is app]
        run = CheckRun(self.github.new_id(), sha, name, app, self.github.clock.stamp(),
                       suite_id=suites[0] if suites else self.github.new_id(),
                       external_id=external_id)
        self._check_runs.setdefault(sha, []).append(run)
        payloads.check_run(self, run, "created")
        return run

    @locked
    def conclude_check_run(self, run: CheckRun, conclusion: str) -> None:
        run.conclusion, run.completed_at = conclusion, self.github.clock.stamp()
        payloads.check_run(self, run, "completed")
        self.queue.settle()

    @locked
    def find_check_run(self, number: int) -> Optional[CheckRun]:
        runs = (run for runs in self._check_runs.values() for run in runs)
        return next((run for run in runs if run.id == number), None)

    @locked
    def rerun(self, run: CheckRun, by: str = "maintainer", whole_suite: bool = False) -> None:
        """Presses a re-run button. That changes nothing, and is only announced."""
        if whole_suite:
            payloads.check_suite(self, run, "rerequested", self.github.user(by))
        else:
            payloads.check_run(self, run, "rerequested", self.github.user(by))

    @locked
    def check_runs(self, sha: str) -> list[CheckRun]:
        """Oldest first."""
        return list(self._check_runs.get(sha, []))

    @locked
    def lag_checks(self, sha: str, times: Optional[int] = None) -> Lag[list[Status]]:
        """Of the combined status and the check runs. A read of both counts once."""
        statuses = Lag(self.newest_statuses(sha), times)
        runs = Lag([replace(run) for run in self.check_runs(sha)], times)
        statuses.companions.append(runs)
        self.checks_lags[sha] = statuses, runs
        return statuses

    def verdict(self, sha: str, name: str) -> str:
        """As a required check: "success", "failure" or "pending". All of that name must pass."""
        runs = {run.app: run for run in self.check_runs(sha) if run.name == name}
        words = {run.conclusion or "pending" for run in runs.values()}
        words |= {status.state for status in self.statuses(sha, name)[-1:]}
        if words - {"success", "neutral", "skipped", "pending"}:
            return "failure"
        return "pending" if not words or "pending" in words else "success"

    @locked
    def statuses(self, sha: str, context: Optional[str] = None) -> list[Status]:
        """Oldest first."""
        return [
            status for status in self._statuses.get(sha, [])
            if context is None or status.context.lower() == context.lower()
        ]

    def newest_statuses(self, sha: str) -> list[Status]:
        return list({status.context.lower(): status for status in self.statuses(sha)}.values())
