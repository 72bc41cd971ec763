"""`make demo KEEP=1`: a few hours in the life of the 421-job matrix of config/examples/cccl.yaml.

The bot is real. The builds are made up: nothing is compiled, and the clock is moved by hand.
"""

import random
import time
from pathlib import Path
from typing import Any, Callable, NoReturn

import yaml

from fakes.github import Pull
from fakes.jenkins import Build, Jenkins, sandia_parameters
from harness import PRE_TEST, TEST, Bot, inspect

EXAMPLE = Path(__file__).parents[2] / "config/examples/cccl.yaml"
REPO = "example/cccl"
SLOTS = 120
STEP_S = 180
MINUTES = {"cub": 14, "thrust": 11, "libcudacxx": 8}
COMPILER_ERROR = """\
cub/agent/agent_scan.cuh:212:18: error: no member named 'bit_cast' in namespace 'cuda::std'
  212 |   return ::cuda::std::bit_cast<T>(word);
1 error generated when compiling for sm_70.
"""
UNFINISHED = """
    SELECT count(CASE WHEN state = 3 THEN 1 END) AS running, count(*) AS unfinished,
           (SELECT count(*) FROM subjects WHERE due_at BETWEEN 1 AND ?) AS due
    FROM builds WHERE server = 'main' AND state <> 4"""


class Showcase:
    """Make it before the bot starts."""

    def __init__(self, bot: Bot, jenkins: Jenkins) -> None:
        self.bot = bot
        self.jenkins = jenkins
        self.faults: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {}  # By head.
        # Read as text, which keeps versions as they are typed.
        example = yaml.load(EXAMPLE.read_text(), yaml.BaseLoader)["repos"][REPO]
        example["report"]["log_lines"] = 5
        self.repo = bot.github.create_repo(REPO, "main")
        bot.add_repo(REPO, []).update(example, merge={"policy": "always"})
        bot.config["jenkins"]["main"]["max_builds"] = SLOTS
        for job in example["jobs"]:
            jenkins.add_job(job["job"], [*sandia_parameters("CCCL"), *job["parameters"]])
        bot.use_movable_clock()

    def play(self) -> Pull:
        """Returns the pull request with the large run."""
        self.flaky_then_merged()
        large = self.broken_compiler()
        waiting = self.open("outsider", "Fix a typo in the reduce example", "typo", "cub/a.cu")
        waiting.wait_for_status("pending", PRE_TEST)
        return large

    def start_a_run(self) -> None:
        """`go_on` ends it."""
        busy = self.open("maintainer", "Add a pinned memory resource", "pinned", "cudax/b.cuh")
        self.wait_for_builds(busy)
        for _ in range(2):
            self.step()

    def flaky_then_merged(self) -> None:
        pull = self.open("outsider", "Let streams wait for events", "events", "cudax/a.cuh")
        self.faults[pull.head] = lambda cell: (
            {"result": "UNSTABLE", "failed_tests": {"stream.wait": "timed out after 30 s"}}
            if (cell["CI_JOB"], cell["CI_CXX"], cell["CI_STD"]) == ("Test", "Clang16", "20")
            else {})
        inspect(pull)
        self.run_to_the_end(pull)
        del self.faults[pull.head]
        pull.comment("/retest", by="maintainer")
        self.run_to_the_end(pull)
        pull.review(by="reviewer")
        pull.wait_until_merged()

    def broken_compiler(self) -> Pull:
        pull = self.open("maintainer", "Use bit_cast in the scan kernels", "bit-cast", "ci/a.sh")
        self.faults[pull.head] = lambda cell: (
            {"result": "FAILURE", "log": COMPILER_ERROR}
            if cell["CI_CXX"] == "Clang17" and cell["CI_PROJECT"] in ("cub", "thrust") else {})
        self.run_to_the_end(pull)
        pull.wait_for_status("failure", TEST)
        return pull

    def go_on(self) -> NoReturn:
        """Builds now end in real time."""
        while True:
            self.finish_due_builds()
            time.sleep(1)

    def open(self, author: str, title: str, branch: str, path: str) -> Pull:
        return self.repo.open_pull(author=author, title=title, branch=branch, files={path: title})

    def running(self) -> list[Build]:
        with self.jenkins.lock:
            return [build for build in self.jenkins.builds if build.building]

    def wait_for_builds(self, pull: Pull) -> None:
        self.bot.wait_for(self.running, f"a build of #{pull.number}")
        self.catch_up()

    def run_to_the_end(self, pull: Pull) -> None:
        self.wait_for_builds(pull)
        while self.running():
            self.step()
        self.bot.wait_until_settled(pull)

    def step(self) -> None:
        self.bot.jump(STEP_S)
        self.finish_due_builds()
        self.catch_up()

    def catch_up(self) -> None:
        """Until the bot has seen every result, and started all that it can."""

        def is_caught_up() -> bool:
            row = self.bot.query(UNFINISHED, round(self.bot.now() * 1000))[0]
            return not row["due"] and (
                row["running"] == len(self.running()) == min(SLOTS, row["unfinished"]))

        while not is_caught_up():  # Each new build renews the patience.
            started = len(self.jenkins.builds)
            self.bot.wait_for(lambda: is_caught_up() or len(self.jenkins.builds) > started,
                              "the bot to catch up with Jenkins")

    def finish_due_builds(self) -> None:
        for build in self.running():
            cell = build.parameters
            fault = self.faults.get(cell["CCCL_SOURCE_SHA"], lambda _: {})(cell)
            dice = random.Random(f"{build.job.name} {build.number}")
            seconds = 60 * MINUTES.get(cell["CI_PROJECT"], 6) * dice.uniform(0.6, 1.3)
            seconds *= 0.5 if fault else 1.6 if cell["CI_CXX"].startswith("MSVC") else 1
            if build.started_ms + seconds * 1000 <= self.jenkins.now_ms():
                build.finish(**fault, duration_s=seconds)
