from pathlib import Path
from typing import Callable, Iterator

import pytest

from fakes.github import GitHub
from fakes.jenkins import Jenkins
from harness.postgres import Database
from harness.replicas import Replicas

LOG_LINES_SHOWN = 100


@pytest.fixture
def make_replicas(
    tmp_path: Path, github: GitHub, jenkins: Jenkins, database: Database
) -> Iterator[Callable[[int], Replicas]]:
    """Configured, and not started."""
    made: list[Replicas] = []

    def make(count: int) -> Replicas:
        made.append(Replicas(tmp_path, github, jenkins, database, count))
        for bot in made[-1]:
            bot.config["github"]["poll"] = "500ms"
            bot.config["jenkins"]["main"]["poll"] = "200ms"
        return made[-1]

    yield make
    for replicas in made:
        problems = replicas.close()
        for bot in replicas:  # pytest shows this if the test has failed.
            print(bot.log_file, *bot.log.splitlines()[-LOG_LINES_SHOWN:], sep="\n")
        assert not problems
