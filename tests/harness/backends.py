"""One face for each kind of job, so that the same story can be told of them all.

Each configures the bot with the single job `ci`. Its builds queue until `wait_for_build`.
"""

from typing import Any

from fakes.github import Pull
from fakes.jenkins import Build
from fakes.server import Fault, Server

from .bot import Bot
from .defaults import PARAMETERS


class PlainJob:
    TRIGGER = ("POST", r"/build(WithParameters)?\?")
    READS = ("GET", "")
    PASSES, FAILS, SAYS_NOTHING = "SUCCESS", "FAILURE", "NEW_KIND"

    def __init__(self, bot: Bot) -> None:
        self.bot, self.jenkins = bot, bot.servers[0]
        self.server: Server = self.jenkins
        self.job = {"name": "ci", **self.set_up()}
        bot.repo_config["jobs"] = [self.job]

    def set_up(self) -> dict[str, Any]:
        self.jenkins.add_job("ci", PARAMETERS).hold()
        return {}

    def wait_for_queued(self, pull: Pull) -> Any:
        return self.jenkins.wait_for_queued()

    def wait_for_build(self, pull: Pull) -> Any:
        """Lets the next one start, and waits until the bot has seen that."""
        queued = self.wait_for_queued(pull)
        logged = len(self.bot.log)
        build = self.start(queued)
        self.bot.wait_for_log("ci.*: started as build|pr.yml: started as build", logged)
        return build

    def start(self, queued: Any) -> Build:
        with self.jenkins.lock:
            return queued.start()

    def count_builds(self) -> int:
        return len(self.jenkins.builds) + len(self.jenkins.queue)

    def abort_by_person(self, build: Any) -> None:
        build.abort_by_person()

    def was_stopped(self, build_or_queued: Any) -> bool:
        if isinstance(build_or_queued, Build):
            return bool(build_or_queued.stop_requests)
        return build_or_queued.cancelled

    def go_down(self) -> Fault:
        return self.server.fail(*self.READS, 503, times=None)

    def wait_for_polls(self, count: int) -> None:
        self.jenkins.wait_for_polls(count)

    def refuse_triggers(self) -> None:
        for job in self.jenkins.jobs.values():
            job.can_build = False


class Multibranch(PlainJob):
    def set_up(self) -> dict[str, Any]:
        project = self.jenkins.add_multibranch("ci", self.bot.github.repo)
        project.set_up = lambda child: child.hold()
        return {"multibranch": "ci"}


class Workflow(PlainJob):
    TRIGGER = ("POST", r"/actions/runs/\d+/rerun")
    READS = ("GET", "/actions/")
    PASSES, FAILS, SAYS_NOTHING = "success", "failure", "novel"

    def set_up(self) -> dict[str, Any]:
        del self.bot.config["jenkins"]
        self.server, self.actions = self.bot.github, self.bot.github.repo.actions
        self.actions.add_workflow("pr.yml")
        return {"workflow": "pr.yml"}

    def wait_for_queued(self, pull: Pull) -> Any:
        return self.bot.wait_for(lambda: next(
            (run for run in self.actions.runs if run.sha == pull.head and run.status == "queued"),
            None), "a queued run")

    def start(self, queued: Any) -> Any:
        queued.start()
        return queued

    def count_builds(self) -> int:
        return sum(run.attempt for run in self.actions.runs)

    def abort_by_person(self, build: Any) -> None:
        build.finish("cancelled")

    def was_stopped(self, build_or_queued: Any) -> bool:
        return bool(build_or_queued.cancels)

    def wait_for_polls(self, count: int) -> None:
        goal = len(self.server.seen(*self.READS)) + count
        self.bot.wait_for(lambda: len(self.server.seen(*self.READS)) >= goal, "more polls")

    def refuse_triggers(self) -> None:
        self.bot.github.advance(31 * 24 * 3600)  # GitHub repeats a run for 30 days.


class Dispatched(Workflow):
    TRIGGER = ("POST", "/dispatches")

    def set_up(self) -> dict[str, Any]:
        job = super().set_up()
        self.actions.workflows[-1].inputs = []
        self.actions.branch_delay = 0
        return job | {"dispatch": True}

    def refuse_triggers(self) -> None:
        self.bot.github.fail(*self.TRIGGER, 403, times=None)


BACKENDS = {
    "job": PlainJob, "multibranch": Multibranch, "workflow": Workflow, "dispatch": Dispatched,
}
