"""The made-up project of `Week`: its people, its jobs, and how their builds end.

Nothing is compiled. A build ends only within `run_until`, which moves the clock for it.
"""

import random
from typing import Any, Callable, Optional

from fakes.github import Pull
from fakes.jenkins import Build, Jenkins, sandia_parameters
from harness import TEST, Bot

REPO = "example/solver"
RELEASE = "release-2.4"
NEXT = "next"
TEAM = ["amara", "bjorn", "chen-wei", "dolores", "emeka"]
MINUTES = {"lint": 2, "gcc": 12, "clang": 10, "cuda": 24, "mpi": 18}
ON_CPU = {"runner": "cpu", "paths": ["/src/"]}
JOBS: dict[str, dict[str, Any]] = {
    "lint": {**ON_CPU, "runs_for": ["pull"]},
    "gcc": ON_CPU,
    "clang": {**ON_CPU, "retries": 1},
    "cuda": {"runner": "gpu", "paths": ["/src/", "/cuda/"]},
    "mpi": {"runner": "cpu", "runs_for": ["queue", "branch"]},
    "arm": {"runner": "arm", "paths": ["/arm/"], "runs_for": ["pull"]},
    "docs": {"paths": ["/docs/"], "runs_for": ["pull"]},
    "hip": {"server": "hpc", "paths": ["/hip/"], "runs_for": ["pull"]},
}
# The longest that the configuration takes, so that no build times out while the demo stays up.
TIMEOUTS = {"timeout": "30d", "queue_timeout": "30d"}
RUNNING = 3  # A build's state in the store. In 1 and 2 it is on its way there.
SENT = "SELECT state, build_number FROM builds WHERE server = 'lab' AND state IN (1, 2, 3)"
UNFINISHED = "SELECT 1 FROM builds WHERE server = 'lab' AND state <> 4"
DUE = "SELECT 1 FROM subjects WHERE due_at BETWEEN 1 AND ?"

Outcome = dict[str, Any]  # The arguments of `Build.finish`.


def failed_tests(tests: dict[str, str]) -> Outcome:
    log = "".join(f"[ RUN      ] {name}\n{message}\n[  FAILED  ] {name}\n"
                  for name, message in tests.items())
    return {"result": "UNSTABLE", "log": log, "failed_tests": tests, "passed_tests": 212}


def failed_build(log: str) -> Outcome:
    return {"result": "FAILURE", "log": log}


class Solver:
    """Make it before the bot starts. It brings two Jenkins servers, `lab` and `hpc`."""

    def __init__(self, bot: Bot, make_jenkins: Callable[[], Jenkins]) -> None:
        self.bot = bot
        self.lab, self.hpc = make_jenkins(), make_jenkins()
        self.bugs: dict[tuple[str, str], Outcome] = {}  # By job, and a file that makes it fail.
        self.mishaps: dict[tuple[str, str], list[Outcome]] = {}  # By job and head; each once.
        self.repo = bot.github.create_repo(REPO, "main", {"src/options.c": "The options\n"})
        self.repo.create_branch(RELEASE)
        self.repo.create_branch(NEXT)
        for login in TEAM:
            self.repo.grant(login, "write")
        self._configure()

    def _configure(self) -> None:
        bot = self.bot
        for repo in bot.config["repos"].values():  # With several servers, each job must name one.
            jobs = [{"name": job} if isinstance(job, str) else job for job in repo["jobs"]]
            repo["jobs"] = [{"server": "main", **job} for job in jobs]
        bot.add_server("lab", self.lab).update(
            max_builds=12, runners={"cpu": 8, "gpu": 2, "arm": 2})
        bot.add_server("hpc", self.hpc).update(max_builds=4)
        jobs = [{"name": name, "server": "lab", **TIMEOUTS, **job} for name, job in JOBS.items()]
        for job in jobs:
            server = self.hpc if job["server"] == "hpc" else self.lab
            server.add_job(job["name"], sandia_parameters("SOLVER"))
        bot.add_repo(REPO, jobs).update(
            merge={"policy": "label", "queue": {"batch": 4, "depth": 1}},
            branch_runs={"when": "always", "branches": ["main", RELEASE]},
            report={"log_lines": 12})
        if not bot.clock:
            bot.use_movable_clock()

    def open(self, author: str, title: str, path: str, **options: Any) -> Pull:
        """One that writes this file, and so gets the jobs whose `paths` take it."""
        branch = "-".join(title.lower().split()[:3])
        return self.repo.open_pull(author, {path: f"{title}\n"}, title=title, branch=branch,
                                   **options)

    def running(self, pull: Optional[Pull] = None) -> list[Build]:
        with self.lab.lock:
            return [build for build in self.lab.builds if build.building
                    and (not pull or build.parameters["SOLVER_SOURCE_SHA"] == pull.head)]

    def run_to(self, state: str, *pulls: Pull, context: str = TEST, containing: str = "") -> None:
        """Until each has this status, and no build is left."""

        def has_it(pull: Pull) -> bool:
            status = pull.status(context)
            return bool(status and status.state == state and containing in status.description)

        self.run_until(lambda: all(map(has_it, pulls)), lambda: "\n".join(
            [f"{context!r} to be {state} and say {containing!r} on", *map(Pull.describe, pulls)]))

    def run_until(self, condition: Callable[[], object], what: Callable[[], str]) -> None:
        """Ends builds as they come, until the condition holds and no build is left."""

        def is_over() -> bool:
            return bool(condition()) and not self.bot.query(UNFINISHED)

        while True:
            self.bot.wait_for(lambda: (self.running() or is_over()) and self.is_caught_up(), what)
            if builds := self.running():
                self.finish(builds)
            elif is_over():
                return

    def is_caught_up(self) -> bool:
        """Whether the bot knows what runs, so that a jump of the clock interrupts nothing."""
        known = sorted((row["state"], row["build_number"]) for row in self.bot.query(SENT))
        return known == sorted((RUNNING, build.number) for build in self.running()) and (
            self.is_idle())

    def is_idle(self) -> bool:
        return not self.bot.query(DUE, round(self.bot.now() * 1000))

    def count_known_builds(self) -> int:
        """Those that the bot has seen start, and not end."""
        return sum(row["state"] == RUNNING for row in self.bot.query(SENT))

    def finish(self, builds: list[Build]) -> None:
        """Moves the clock on to the end of the longest."""
        outcomes = {build: self._outcome(build) for build in builds}
        ends_ms = [build.started_ms + outcomes[build]["duration_s"] * 1000 for build in builds]
        self.bot.jump(max(0, max(ends_ms) - self.lab.now_ms()) // 1000 + 1)
        with self.lab.lock:
            for build in builds:
                if build.building:  # The bot may have stopped it.
                    build.finish(**outcomes[build])

    def _outcome(self, build: Build) -> Outcome:
        job = build.job.name
        source, target = (build.parameters[f"SOLVER_{side}_SHA"] for side in ("SOURCE", "TARGET"))
        bugs = [outcome for (victim, path), outcome in self.bugs.items() if victim == job
                and (self.repo.read(source, path) or self.repo.read(target, path))]
        mishaps = self.mishaps.get((job, source))
        fault = mishaps.pop(0) if mishaps else bugs[0] if bugs else {}
        share = random.Random(f"{job} {build.number}").uniform(0.8, 1.2) * (0.6 if fault else 1)
        return {**fault, "duration_s": round(60 * MINUTES[job] * share)}
