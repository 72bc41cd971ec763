"""Several bots on one PostgreSQL database."""

import signal
from pathlib import Path
from typing import Iterator

from fakes.github import GitHub
from fakes.jenkins import Jenkins
from fakes.waiting import wait_for

from .audit import close_and_audit
from .bot import Bot
from .postgres import Database


class Replicas:
    """Each has its own `config`. As behind a load balancer, a delivery goes to only one of them."""

    def __init__(
        self, directory: Path, github: GitHub, jenkins: Jenkins, database: Database, count: int
    ) -> None:
        self.github, self.database = github, database
        self.bots = [Bot(directory / f"replica-{index}", github, jenkins) for index in range(count)]
        first = self.bots[0]
        for bot in self.bots:
            bot.use_database(database)
            bot.is_only_replica = False
            bot.hooks = first.hooks
            bot.env["WEBHOOK_SECRET"] = bot.webhook_secret = first.webhook_secret
            bot.env["PGAPPNAME"] = bot.directory.name

    def __iter__(self) -> Iterator[Bot]:
        return iter(self.bots)

    @property
    def running(self) -> list[Bot]:
        return [bot for bot in self.bots if bot.process]

    def start(self) -> "Replicas":
        """All at once. Returns when each has joined and the roles have stopped moving."""
        for bot in self.bots:
            bot.write_config()
            bot.spawn("serve", "--config", str(bot.config_file))
        for bot in self.bots:
            bot.wait_until_ready()
        self.send_webhooks_to(*self.bots)
        self.wait_until_even()
        self.wait_for_renewals()  # One of them may have been about to let a role go.
        return self

    def send_webhooks_to(self, *bots: Bot) -> None:
        """The repositories are dealt out among them."""
        names = sorted({name for bot in self.bots for name in bot.config["repos"]})
        for index, repo in enumerate(filter(None, map(self.github.find_repo, names))):
            bot = bots[index % len(bots)]
            url = f"{bot.url}/webhook"
            if repo not in bot.hooks:
                bot.hooks[repo] = repo.add_hook(url, bot.webhook_secret, bot.hook_content_type)
            bot.hooks[repo].url = url

    def holders(self) -> dict[str, Bot]:
        """By role. A replica's name is known from its log, once it has taken a role."""
        leases = self.database.query("SELECT role, holder FROM leases")
        logs = {bot: bot.log for bot in self.bots}
        return {lease["role"]: bot for lease in leases for bot, log in logs.items()
                if f"replica {lease['holder']}: takes" in log}

    def holder(self, role: str) -> Bot:
        return wait_for(lambda: self.holders().get(role), f"a holder of `{role}`")

    def wait_until_even(self) -> None:
        """Until the running replicas hold every role, and none has two more than another."""

        def is_even() -> bool:
            holders = list(self.holders().values())
            loads = [holders.count(bot) for bot in self.running]
            roles = len(self.database.query("SELECT role FROM leases"))
            return sum(loads) == roles > 0 and max(loads) - min(loads) <= 1

        wait_for(is_even, lambda: f"even loads: {self.database.query('SELECT * FROM leases')}")

    def wait_for_renewals(self) -> None:
        """Until each live replica has renewed its leases once more."""
        [last] = self.database.query("SELECT max(expires_ms) AS ms FROM replicas")
        wait_for(lambda: not self.database.query(
            "SELECT 1 FROM replicas WHERE expires_ms <= ?", last["ms"]), "the renewals")

    def freeze(self, bot: Bot) -> None:
        """Returns once every thread has stopped."""
        assert bot.process, "the bot is not running"
        bot.process.send_signal(signal.SIGSTOP)
        threads = Path(f"/proc/{bot.process.pid}/task")

        def has_stopped() -> bool:
            try:
                return all("(stopped)" in path.read_text() for path in threads.glob("*/status"))
            except OSError:  # A thread has just ended.
                return False

        wait_for(has_stopped, "the replica to stop")

    def thaw(self, bot: Bot) -> None:
        assert bot.process, "the bot is not running"
        bot.process.send_signal(signal.SIGCONT)

    def close(self) -> list[str]:
        """Stops them all, and returns what the audit finds."""
        for bot in self.running:
            self.thaw(bot)
        return [problem for bot in self.bots for problem in close_and_audit(bot)]
