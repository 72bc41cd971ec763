"""What must be true after every story, whatever it was about."""

import base64
import re
from typing import Iterator

from .bot import Bot

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")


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
                 for text in [*reports, *_output(bot)] if SANITIZER_REPORT.search(text)]
    secrets = list(_secrets(bot))
    problems += [f"{name} is in {place}" for place, content in _places(bot)
                 for name, secret in secrets if secret in content]
    return problems


def _output(bot: Bot) -> list[str]:
    return [bot.log, *(result.stdout + result.stderr for result in bot.finished)]


def _secrets(bot: Bot) -> Iterator[tuple[str, bytes]]:
    yield "the webhook secret", bot.webhook_secret.encode()
    logins = [("the GitHub token", "x-access-token", bot.github.token)]
    logins += [("an installation's token", "x-access-token", token)
               for token in bot.github.auth.installation_tokens]
    if bot.github.app:
        yield "the App's key", bot.github.app.pem.splitlines()[1].encode()
    logins += [("a Jenkins token", server.user, server.token) for server in bot.servers]
    for name, user, token in logins:
        yield name, token.encode()
        yield f"{name}, in Base64,", base64.b64encode(f"{user}:{token}".encode())


def _places(bot: Bot) -> Iterator[tuple[str, bytes]]:
    yield "the bot's output", "\n".join(_output(bot)).encode()
    for pattern in "autotester.db*", "**/config", "**/FETCH_HEAD":
        for path in bot.state_dir.glob(pattern):
            if path.is_file():
                yield str(path), path.read_bytes()
    # Bodies cover comments, their earlier versions, statuses and job parameters.
    for server in bot.github, *bot.servers:
        for request in server.seen():
            yield f"{request.method} {request.path}", request.target.encode() + request.body
