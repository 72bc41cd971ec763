"""Plays the story, and exits 0 only if it went as told."""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from fakes.github import GitHub
from fakes.jenkins import Jenkins
from harness import Bot
from harness.audit import close_and_audit

from .story import Story, tell


def play(directory: Path) -> list[str]:
    """Returns what went wrong, followed by the logs."""
    problems = []
    with closing(GitHub(directory / "github")) as github, closing(Jenkins()) as jenkins:
        bot = Bot(directory / "bot", github, jenkins)
        try:
            Story(bot, github, jenkins).play()
        except (AssertionError, OSError) as error:
            problems.append(str(error))
        finally:
            problems += close_and_audit(bot) + github.violations + jenkins.violations
    if problems:
        problems += [f"\n{b}:\n{b.log.decode(errors='replace')}" for b in jenkins.builds]
        problems.append(f"\nThe bot's log:\n{bot.log}")
    return problems


def main() -> int:
    sys.stdout.reconfigure(line_buffering=True, errors="replace")
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="autotester-demo-") as directory:
        problems = play(Path(directory))
    if problems:
        print("\nThe demo did not go as told:", *problems, sep="\n", file=sys.stderr)
        return 1
    tell(f"All three statuses are green, after {time.monotonic() - started:.0f} s. "
         "The pull request is ready to merge.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
