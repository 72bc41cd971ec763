"""An outsider's pull request waits, is labelled, fails, is fixed, waits again, and passes."""

from pathlib import Path
from typing import Callable

from fakes.github import GitHub
from fakes.jenkins import Jenkins
from harness import ALIAS, BRANCH, PARAMETERS, PRE_MERGE, PRE_TEST, REPO, TEST, Bot, inspect

from .jobs import FLAGS, build_and_test
from .terminal import paint
from .thread import Thread

PROJECT = Path(__file__).parent / "project"


def files(*names: str) -> dict[str, str]:
    return {name: (PROJECT / name).read_text() for name in names}


def tell(text: str) -> None:
    print("\n" + paint(text, "bold"))


class Story:
    def __init__(self, bot: Bot, github: GitHub, jenkins: Jenkins) -> None:
        self.bot = bot
        self.github = github
        self.jenkins = jenkins

    def play(self) -> None:
        tell("1. An outsider proposes a median function from a fork. Nothing runs yet.")
        pull = self.pull = self.repo.open_pull(
            author="outsider", title="Add a median", branch="median",
            files=files("median.h", "median.c", "test_median.c"))
        self.thread = Thread(pull)
        print(f"  · outsider opened #{pull.number}, {pull.title}, at {pull.head[:7]}")
        self.expect_status(PRE_TEST, "pending")
        self.expect_results([])

        tell("2. A maintainer reads the change and labels it. The jobs find its bug.")
        inspect(pull)
        self.expect_status(TEST, "failure")
        self.expect_comment(f"{len(FLAGS)} of {len(FLAGS)} jobs failed")
        self.expect_results(["UNSTABLE"] * len(FLAGS))
        self.show_a_log()

        tell("3. The outsider pushes a fix. The inspection covered only the old commit.")
        pull.push("Average the middle pair", {"median.c": (PROJECT / "median_fixed.c").read_text()})
        print(f"  · outsider pushed {pull.head[:7]}, Average the middle pair")
        self.expect_status(PRE_TEST, "pending")
        self.expect_results([])

        tell("4. The maintainer labels the new commit and approves. This time the jobs pass.")
        inspect(pull)
        pull.review("APPROVED", by="maintainer")
        for context in PRE_TEST, TEST, PRE_MERGE:
            self.expect_status(context, "success")
        self.expect_results(["SUCCESS"] * len(FLAGS))
        self.expect_comment("all Jobs PASSED")
        self.show_a_log()

    def set_the_scene(self) -> None:
        self.repo = self.github.create_repo(
            REPO, BRANCH, files("stats.h", "stats.c", "test_mean.c"))
        for name in FLAGS:
            self.jenkins.add_job(name, PARAMETERS, script=build_and_test)
        self.bot.repo_config["jobs"] = [{"name": name, "server": "main"} for name in FLAGS]
        self.bot.start()
        print("The bot is the real program. GitHub and Jenkins are stand-ins on this machine.")
        print("Each job runs `autotester checkout`, then compiles and tests a small C project.")

    def follow_until(self, condition: Callable[[], object], what: str) -> None:
        def check() -> object:
            value = condition()
            self.thread.print_news()
            return value

        self.bot.wait_for(check, what)

    def expect_status(self, context: str, state: str) -> None:
        self.follow_until(lambda: (status := self.pull.status(context)) and status.state == state,
                          f"{context} to be {state}")

    def expect_comment(self, text: str) -> None:
        self.follow_until(lambda: any(text in comment.body for comment in self.pull.bot_comments),
                          f"a comment that says {text}")

    def expect_results(self, expected: list[str]) -> None:
        """Of the builds of the present head, once the bot has nothing left to do."""
        self.bot.wait_until_settled(self.pull)
        self.thread.print_news()
        results = [build.result for build in self.jenkins.builds
                   if build.parameters[f"{ALIAS}_SOURCE_SHA"] == self.pull.head]
        if results != expected:
            raise AssertionError(f"the builds of this commit gave {results}, not {expected}")

    def show_a_log(self) -> None:
        build = self.jenkins.builds[-1]
        print(f"\n  The log of {build.job.name} #{build.number} in Jenkins ends:")
        for line in build.log.decode(errors="replace").splitlines()[-4:]:
            print(paint(f"    {line}", "dim"))
