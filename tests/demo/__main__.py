"""Plays both acts, and exits 0 only if they went as told."""

import argparse
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from fakes.github import GitHub
from fakes.jenkins import Jenkins
from harness import Bot
from harness.audit import close_and_audit
from harness.dashboard import Dashboard

from .queue_story import QueueStory
from .showcase import REPO, Showcase
from .story import Story, tell
from .week import Week


def poll_slowly(bot: Bot) -> None:
    """The stand-ins keep every request for the audit, which at the tests' pace fills the memory."""
    for server in bot.config["github"], *bot.config["jenkins"].values():
        server["poll"] = "3s"
    bot.reload()


def stay_up(showcase: Showcase, week: Week, dashboard: Dashboard) -> None:
    tell("8. A second repository has a merge queue and a release branch. Playing a made-up week.")
    week.play_the_past()
    tell("9. A third has a matrix of 421 jobs. Playing some hours of made-up builds.")
    large = showcase.play()
    tell("10. In the last hour an agent goes offline, a token is revoked, and the GPUs fill up.")
    week.play_the_last_hour()
    showcase.start_a_run()
    poll_slowly(dashboard.bot)
    for title, route in [
        ("Pull requests", ""), ("Builds", "queue"), ("Jobs", "jobs"), ("Branches", "branches"),
        ("Merge queues", "merges"), ("The large run", f"repos/{REPO}/pulls/{large.number}/runs/1"),
    ]:
        print(f"  {title + ':':15} {dashboard.url}/#/{route}")
    print("  Press Ctrl-C to stop.")
    showcase.go_on()


def play(directory: Path, keep: bool) -> list[str]:
    """Returns what went wrong, followed by the logs."""
    problems = []
    with closing(GitHub(directory / "github")) as github, ExitStack() as servers:
        def make_jenkins() -> Jenkins:
            return servers.enter_context(closing(Jenkins()))

        jenkins = make_jenkins()
        bot = Bot(directory / "bot", github, jenkins)
        try:
            dashboard = Dashboard(bot)
            story = Story(bot, github, jenkins)
            scenes = (Showcase(bot, jenkins), Week(bot, make_jenkins)) if keep else None
            story.set_the_scene()
            print(f"The dashboard is at {dashboard.url}/"
                  + ("" if keep else " until the demo ends; `make demo KEEP=1` keeps it up."))
            story.play()
            QueueStory(story).play()
            if scenes:
                with suppress(KeyboardInterrupt):
                    stay_up(*scenes, dashboard)
        except (AssertionError, OSError) as error:
            problems.append(str(error))
        finally:
            problems += close_and_audit(bot) + github.violations
            problems += [violation for server in bot.servers for violation in server.violations]
    if problems:
        problems += [f"\n{b}:\n{b.log.decode(errors='replace')}" for b in jenkins.builds]
        problems.append(f"\nThe bot's log:\n{bot.log}")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="fill the dashboard, and stay up")
    keep = parser.parse_args().keep
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or the bot would outlive us.
    sys.stdout.reconfigure(line_buffering=True, errors="replace")
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="autotester-demo-") as directory:
        problems = play(Path(directory), keep)
    if problems:
        print("\nThe demo did not go as told:", *problems, sep="\n", file=sys.stderr)
        return 1
    if keep:
        return 0
    tell("Three pull requests landed on a tested tree, and the fourth was told why it did not. "
         f"The demo took {time.monotonic() - started:.0f} s.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
