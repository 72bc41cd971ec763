"""Looks for each secret of a story in everything that the bot wrote or sent."""

import base64
from typing import Iterator
from urllib.parse import quote, urlsplit

from fakes.server import Request, Server

from .bot import Bot

# What a story types as a wrong token, such as "wrong", also occurs in honest text.
SHORTEST_SECRET = 12


def find_leaks(bot: Bot) -> list[str]:
    forms = {form.encode(): name for name, secret in secrets_of(bot)
             if len(secret) >= SHORTEST_SECRET
             for form in (secret, quote(secret, safe=""), _base64(secret))}
    return [f"{name} is in {place}" for place, content in _places(bot)
            for form, name in forms.items() if form in content] + list(_misdirected(bot))


def secrets_of(bot: Bot) -> Iterator[tuple[str, str]]:
    """With those that have been replaced, and those that the bot has made itself."""
    for name, secret in bot.given_secrets:
        yield from ((name, line) for line in secret.splitlines() if not line.startswith("-----"))
    yield "the webhook secret", bot.webhook_secret
    for token in {bot.github.token, *bot.github.auth.tokens}:
        yield "a GitHub token", token
        yield "git's credentials", _base64(f"x-access-token:{token}")
    for header in _authorizations(bot.github.seen()):
        yield "a credential for GitHub", header.partition(" ")[2]
    for server in bot.servers:
        yield "a Jenkins token", server.token
        for header in _authorizations(server.seen()):
            yield "a credential for Jenkins", header.partition(" ")[2]
    for variable, value in bot.env.items():
        if variable.lower().endswith("_proxy"):
            yield "a proxy's password", urlsplit(value).password or ""


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _authorizations(requests: list[Request]) -> set[str]:
    return {request.headers.get("Authorization", "") for request in requests} - {""}


def _places(bot: Bot) -> Iterator[tuple[str, bytes]]:
    yield "the bot's output", "\n".join(bot.outputs).encode()
    yield "a reply of the bot", "\n".join(bot.replies).encode()
    yield "a process's arguments", b"\n".join(bot.command_lines)
    if bot.database and bot.database.cluster.process:
        yield "the database", bot.database.dump().encode()
    for path in bot.state_dir.rglob("*"):
        if path.is_file():
            yield str(path), bytes(path) + path.read_bytes()
    # Bodies cover comments, their earlier versions, statuses and job parameters.
    for server in bot.github, *bot.servers:
        sent: dict[str, set[bytes]] = {}
        for request in server.seen():
            headers = [value for name, value in request.headers.items()
                       if name.lower() != "authorization"]
            sent.setdefault(f"{request.method} {request.path}", set()).update(
                ["\n".join([request.target, *headers]).encode(), request.body])
        yield from ((place, b"\n".join(parts)) for place, parts in sent.items())


def _misdirected(bot: Bot) -> Iterator[str]:
    owners: dict[str, Server] = {}
    for server in bot.github, *bot.servers:
        for header in _authorizations(server.seen()):
            if (owner := owners.setdefault(header, server)) is not server:
                yield f"one credential went to both {owner.origin} and {server.origin}"
