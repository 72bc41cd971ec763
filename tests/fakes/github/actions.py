"""Workflows and their runs. A test declares each workflow; no YAML is read."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Optional, Sequence

from ..server import Request, Response, Server
from ..waiting import wait_for
from . import render
from .clock import iso
from .lag import Lag
from .records import Json, locked

if TYPE_CHECKING:
    from .repo import Repo


@dataclass
class Workflow:
    file: str
    branches: str
    jobs: Sequence[str]
    state: str = "active"
    # Those of its trigger `workflow_dispatch`, if it has that. "name!" is a required one.
    inputs: Optional[Sequence[str]] = None


@dataclass
class Job:
    id: int
    check_run: int
    name: str
    attempt: int  # The one in which it really ran.
    conclusion: Optional[str] = None
    started_at: Optional[int] = None
    completed_at: Optional[int] = None
    notices: list[Optional[str]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # Annotations, as `notices` are.
    log: Optional[str] = ""  # None: it was never uploaded.


class LogHost(Server):
    """Where the links to logs lead. A link is good for one download."""

    def __init__(self) -> None:
        super().__init__()
        self.logs: dict[str, bytes] = {}

    def link(self, job: Job) -> str:
        target = f"/{job.id}/signedlogcontent?urlSignature={secrets.token_hex(16)}"
        lines = (job.log or "").splitlines()
        stamped = "".join(f"2024-05-01T12:00:00.1234567Z {line}\n" for line in lines)
        self.logs[target] = f"\ufeff{stamped}".encode()
        return self.origin + target

    def serve(self, request: Request) -> Response:
        if "Authorization" in request.headers:
            self.violation(request, "a credential was sent to the host of the logs")
        log = self.logs.pop(request.target, None)
        return Response(403) if log is None else Response(200, log, {"Content-Type": "text/plain"})


class Run:
    def __init__(self, repo: Repo, workflow: Workflow, number: int, branch: str, sha: str) -> None:
        self.github, self.repo, self.workflow = repo.github, repo, workflow
        self.id, self.number, self.branch, self.sha = self.github.new_id(), number, branch, sha
        self.url = f"{repo.url}/actions/runs/{self.id}"
        self.created_at = self.started_at = self.updated_at = self.github.clock.stamp()
        self.event = "push"
        self.inputs: dict[str, str] = {}
        self.attempt = 1
        self.status = "queued"
        self.conclusion: Optional[str] = None
        self.jobs = [self._new_job(name) for name in workflow.jobs]
        self.artifacts: dict[int, str] = {}
        self.cancels: list[str] = []
        self.reruns: list[str] = []
        self.ignores_cancel = False
        self.unlisted: Lag[None] = Lag(None, 1)
        self.unreadable: Lag[None] = Lag(None, 0)
        self.too_new_to_cancel: Lag[None] = Lag(None, 1)
        self._stale: Lag[Optional[Json]] = Lag(None, 0)
        self._lags_by_choice = False

    def __repr__(self) -> str:
        return f"<Run {self.workflow.file} #{self.number}.{self.attempt} {self.status}>"

    def _new_job(self, name: str) -> Job:
        return Job(self.github.new_id(), self.github.new_id(), name, self.attempt)

    @locked
    def start(self) -> None:
        self.status, self.updated_at = "in_progress", self.github.clock.stamp()
        for job in self.jobs:
            job.started_at = job.started_at or self.updated_at

    @locked
    def await_runner(self) -> None:
        """Some jobs have run, and all the others wait for runners."""
        self.status = "queued"

    @locked
    def finish(
        self, conclusion: Optional[str] = None, failing: Sequence[str] = (), seconds: int = 0
    ) -> None:
        """Its unfinished jobs end, each after `seconds`."""
        assert self.status != "completed", f"{self} has ended"
        self.start()
        self.updated_at += seconds
        self.status = "completed"
        self.conclusion = conclusion or ("failure" if failing else "success")
        for job in self.jobs:
            if not job.conclusion:
                job.conclusion = "failure" if job.name in failing else conclusion or "success"
                job.started_at, job.completed_at = self.updated_at - seconds, self.updated_at

    def rerun(self, only_failed: bool) -> None:
        """The next read still shows the attempt before."""
        if not self._lags_by_choice:
            self._stale = Lag(self._present(), 1)
        self._lags_by_choice = False
        self.reruns.append("failed" if only_failed else "all")
        self.attempt += 1
        self.status, self.conclusion = "queued", None
        self.started_at = self.updated_at = self.github.clock.stamp()
        self.jobs = [
            replace(job, id=self.github.new_id())
            if only_failed and job.conclusion == "success" else self._new_job(job.name)
            for job in self.jobs
        ]

    @locked
    def add_artifact(self, name: str) -> str:
        artifact = self.github.new_id()
        self.artifacts[artifact] = name
        return f"{self.url}/artifacts/{artifact}"

    @locked
    def lag_reads(self, times: Optional[int] = None) -> Lag[Optional[Json]]:
        self._stale, self._lags_by_choice = Lag(self._present(), times), True
        return self._stale

    def wait_until_cancelled(self) -> None:
        wait_for(lambda: self.conclusion == "cancelled", f"{self} to be cancelled")

    def _present(self) -> Json:
        api, repo = self.repo.api_url, render.repo(self.repo)
        url, parts = f"{api}/actions/runs/{self.id}", "jobs logs cancel rerun artifacts".split()
        return {
            "url": url, **{f"{part}_url": f"{url}/{part}" for part in parts},
            "workflow_id": 1, "workflow_url": f"{api}/actions/workflows/1",
            "check_suite_url": f"{api}/check-suites/{self.id}", "display_title": self.branch,
            "repository": repo, "head_repository": repo, "head_commit": None, "pull_requests": [],
            **render.ids("WorkflowRun", self.id),
            "run_number": self.number, "run_attempt": self.attempt,
            "path": f".github/workflows/{self.workflow.file}", "event": self.event,
            "head_branch": self.branch, "head_sha": self.sha, "status": self.status,
            "conclusion": self.conclusion, "html_url": self.url, "created_at": iso(self.created_at),
            "run_started_at": iso(self.started_at), "updated_at": iso(self.updated_at),
        }

    def read(self) -> Json:
        return self._stale.read(None) or self._present()


class Actions:
    def __init__(self, repo: Repo) -> None:
        self.github, self.repo = repo.github, repo
        self.workflows: list[Workflow] = []
        self.runs: list[Run] = []
        self._hiding: Optional[Lag[None]] = None
        # A dispatch does not know a new branch at first.
        self.branch_delay: Optional[int] = 1
        self.unknown_branches: dict[str, Lag[None]] = {}
        # "given", or as an older Enterprise Server might: "ignored" or "refused".
        self.run_details = "given"

    def add_workflow(
        self, file: str, branches: str = "pull-request/*", jobs: Sequence[str] = ("build",),
        inputs: Optional[Sequence[str]] = None,
    ) -> Workflow:
        self.workflows.append(Workflow(file, branches, jobs, inputs=inputs))
        return self.workflows[-1]

    def hide_new_runs(self) -> Lag[None]:
        """The runs of the next push or dispatch are in no listing until this is cleared."""
        self._hiding = Lag(None, None)
        return self._hiding

    def _add_run(self, workflow: Workflow, branch: str, sha: str) -> Run:
        number = 1 + sum(run.workflow is workflow for run in self.runs)
        run = Run(self.repo, workflow, number, branch, sha)
        run.unlisted = self._hiding or run.unlisted
        self.runs.append(run)
        return run

    def notice_push(self, branch: str, sha: str) -> None:
        self.unknown_branches.setdefault(branch, Lag(None, self.branch_delay))
        started = [each for each in self.workflows if fnmatchcase(branch, each.branches)]
        for workflow in started:
            self._add_run(workflow, branch, sha)
        self._hiding = None if started else self._hiding

    def dispatch(self, workflow: Workflow, branch: str, inputs: dict[str, str]) -> Run:
        run = self._add_run(workflow, branch, self.repo.tip(branch))
        run.event, run.inputs = "workflow_dispatch", inputs
        run.unreadable = self._hiding or Lag(None, 1)
        self._hiding = None
        return run

    def wait_for_dispatch(self, number: int = 1) -> Run:
        """The run of that dispatch, counting from 1."""

        def arrived() -> list[Run]:
            return [run for run in list(self.runs) if run.event != "push"][number - 1:]

        return wait_for(arrived, f"dispatch {number}")[0]

    def wait_for_run(self, sha: str, attempt: int = 1, file: Optional[str] = None) -> Run:
        """The newest that has not ended."""

        def arrived() -> Optional[Run]:
            with self.github.lock:
                return next((
                    run for run in reversed(self.runs)
                    if (run.sha, run.attempt) == (sha, attempt) and run.status != "completed"
                    and file in (None, run.workflow.file)), None)

        return wait_for(arrived, f"attempt {attempt} of a run for {sha}")
