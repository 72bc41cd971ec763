"""Workflows and their runs. A test declares each workflow; no YAML is read."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Optional, Sequence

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
    state: str = "active"  # Only shown.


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


class Run:
    def __init__(self, repo: Repo, workflow: Workflow, number: int, branch: str, sha: str) -> None:
        self.github, self.repo, self.workflow = repo.github, repo, workflow
        self.id, self.number, self.branch, self.sha = self.github.new_id(), number, branch, sha
        self.url = f"{repo.url}/actions/runs/{self.id}"
        self.created_at = self.started_at = self.updated_at = self.github.clock.stamp()
        self.attempt = 1
        self.status = "queued"
        self.conclusion: Optional[str] = None
        self.jobs = [self._new_job(name) for name in workflow.jobs]
        self.artifacts: dict[int, str] = {}
        self.cancels: list[str] = []
        self.reruns: list[str] = []
        self.ignores_cancel = False
        self.unlisted: Lag[None] = Lag(None, 1)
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
            "path": f".github/workflows/{self.workflow.file}", "event": "push",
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

    def add_workflow(
        self, file: str, branches: str = "pull-request/*", jobs: Sequence[str] = ("build",)
    ) -> None:
        self.workflows.append(Workflow(file, branches, jobs))

    def hide_new_runs(self) -> Lag[None]:
        """The runs of the next push are in no listing until this is cleared."""
        self._hiding = Lag(None, None)
        return self._hiding

    def notice_push(self, branch: str, sha: str) -> None:
        started = [each for each in self.workflows if fnmatchcase(branch, each.branches)]
        for workflow in started:
            number = 1 + sum(run.workflow is workflow for run in self.runs)
            run = Run(self.repo, workflow, number, branch, sha)
            run.unlisted = self._hiding or run.unlisted
            self.runs.append(run)
        self._hiding = None if started else self._hiding

    def wait_for_run(self, sha: str, attempt: int = 1, file: Optional[str] = None) -> Run:
        """The newest that has not ended."""

        def arrived() -> Optional[Run]:
            with self.github.lock:
                return next((
                    run for run in reversed(self.runs)
                    if (run.sha, run.attempt) == (sha, attempt) and run.status != "completed"
                    and file in (None, run.workflow.file)), None)

        return wait_for(arrived, f"attempt {attempt} of a run for {sha}")
