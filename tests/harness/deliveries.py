"""Deliveries made by hand."""

import hmac
import json

from fakes.github import GitHub, Pull

from .bot import Bot


def signed(
    secret: str, body: bytes, content_type: str = "application/json", event: str = "pull_request"
) -> dict[str, str]:
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return {"X-Hub-Signature-256": f"sha256={signature}", "Content-Type": content_type,
            "X-GitHub-Event": event}


def post(bot: Bot, body: bytes, **options: str) -> tuple[int, str]:
    return bot.request("POST", "/webhook", body, signed(bot.webhook_secret, body, **options))


def opened(repo_id: object, number: int) -> bytes:
    return json.dumps({"action": "opened", "repository": {"id": repo_id},
                       "pull_request": {"number": number}}).encode()


def open_unannounced(github: GitHub) -> Pull:
    github.webhooks.drop()
    return github.open_pull()
