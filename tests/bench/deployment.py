"""The bot as a measure sees it. No measure starts a process or reads the store by itself."""

from pathlib import Path
from typing import Any, Optional

from fakes.github import Pull
from harness import Bot

from .world import JOBS, World

JENKINS_POLL_MS = 2000


class Deployment:
    """With the default polls. `extra` is merged into the configuration, mapping by mapping."""

    def __init__(
        self, directory: Path, world: World, extra: Optional[dict[str, Any]] = None
    ) -> None:
        self._bot = bot = Bot(directory / "bot", world.github, world.jenkins)
        del bot.env["G_SLICE"], bot.config["github"]["poll"]
        bot.config["jenkins"]["main"]["poll"] = f"{JENKINS_POLL_MS}ms"
        bot.repo_config["jobs"] = JOBS
        _merge(bot.config, extra or {})
        bot.start()
        assert bot.process
        self.pids = [bot.process.pid]
        self.hook_urls = [f"{bot.url}/webhook"]

    def close(self) -> None:
        self._bot.close()

    def stored(self) -> int:
        """Rises by one for each stored delivery, as long as nothing else wakes a pull request."""
        return int(self._bot.query("SELECT total(wake_seq) AS wakes FROM pulls")[0]["wakes"])

    def wait_until_settled(self, pull: Pull) -> None:
        self._bot.wait_until_settled(pull)


def _merge(config: dict[str, Any], extra: dict[str, Any]) -> None:
    for key, value in extra.items():
        if isinstance(value, dict) and isinstance(config.get(key), dict):
            _merge(config[key], value)
        else:
            config[key] = value
