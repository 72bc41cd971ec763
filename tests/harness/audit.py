"""What must be true after every story, whatever it was about."""

import re

from .bot import Bot
from .leaks import find_leaks

SANITIZER_REPORT = re.compile(
    r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: |hard rss limit exhausted")


def close_and_audit(bot: Bot) -> list[str]:
    """Stops the bot, and returns what went wrong. The stand-ins' violations are not included."""
    problems = []
    try:
        bot.close()
    except AssertionError as error:
        problems.append(str(error))
    problems += [f"{result.args} exited with status {result.returncode}"
                 for result in bot.finished if result.returncode not in (0, 1, 2)]
    reports = [path.read_text(errors="replace") for path in bot.directory.glob("sanitizer.*")]
    problems += [f"a sanitizer reported:\n{text}"
                 for text in [*reports, *bot.outputs] if SANITIZER_REPORT.search(text)]
    return problems + find_leaks(bot)
