"""Large matrices: what a whole run costs, and how long it locks a PostgreSQL that is 1 ms away."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Callable, Iterator

from fakes.github import Pull
from harness import ALIAS, JOB, PARAMETERS, REPO, TEST
from harness.postgres import Cluster, Database

from . import usage
from .bulk import Site
from .deployment import Deployment
from .figures import Row
from .relay import Relay
from .world import World

FEW_CELLS, MANY_CELLS = 1000, 10_000
SLOTS = 80
MOST_TIMES = 12

LOCKED_CELLS = 5000
DATABASE_LATENCY_S = 0.001
MOST_LOCKED_S = 2
PATIENCE_S = 120


def matrix_job(cells: int) -> dict[str, Any]:
    return {"name": "Build", "job": JOB, "parameters": {"CELL": "${cxx}-${part}"},
            "matrix": [{"cxx": [f"gcc{n}" for n in range(10)], "part": list(range(cells // 10))}]}


def has_passed(pull: Pull) -> bool:
    status = pull.status(TEST)
    return status is not None and status.state == "success"


def run_cpu_s(directory: Path, cells: int) -> float:
    """From the pull request's opening to its pass. Each build passes as soon as it starts."""
    with ExitStack() as stack:
        site = Site(directory, stack)
        site.jenkins.add_job(JOB, [*PARAMETERS, "CELL"], result="SUCCESS")
        repo = site.add_repo(REPO, alias=ALIAS, jobs=[matrix_job(cells)])
        site.server_config.update(poll="200ms", max_builds=SLOTS)
        site.bot.start()
        before_s = usage.cpu_s(site.pid)
        pull = repo.open_pull(author="maintainer")
        site.wait_for(lambda: has_passed(pull), "the pass", 0.1)
        site.wait_until_settled(0.1)
        assert len(site.jenkins.triggers) == cells, "each cell must be built once"
        return usage.cpu_s(site.pid) - before_s


def matrix(directory: Path) -> Iterator[Row]:
    few_s, many_s = (run_cpu_s(directory / str(cells), cells) for cells in (FEW_CELLS, MANY_CELLS))
    yield Row(f"{MANY_CELLS:,} cells against {FEW_CELLS:,}: CPU time",
              f"{many_s / few_s:.1f} times", f"{few_s:.1f} to {many_s:.1f} s",
              f"at most {MOST_TIMES} times", many_s <= MOST_TIMES * few_s)


def _play(world: World, database: Database) -> None:
    """Each step changes every job, build and status: a first run, a push, and the closing."""

    def wait_for(condition: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            time.sleep(0.2)

    def count(builds: str) -> int:
        return database.query(f"SELECT count(*) FROM builds WHERE {builds}")[0]["count"]

    world.github.webhooks.resume()
    pull = world.open_pull()
    wait_for(lambda: count("run = 1 AND state > 0") > 0, "the first run to fill the slots")
    pull.push("Change it again")
    wait_for(lambda: count("run = 2 AND state > 0") > 0, "the second run to fill the slots")
    pull.close()
    wait_for(lambda: count("state <> 4") == 0, "every build to end")
    assert count("TRUE") == 2 * LOCKED_CELLS


def lock(directory: Path) -> Iterator[Row]:
    job = matrix_job(LOCKED_CELLS) | {"context": "${cxx} ${part}"}
    extra = {"repos": {REPO: {"jobs": [job], "report": {"job_statuses": True}}},
             "jenkins": {"main": {"max_builds": 10}}}
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(Cluster(durable=True)))
        database = stack.enter_context(closing(Database(cluster)))
        relay = stack.enter_context(closing(Relay(cluster.port, DATABASE_LATENCY_S)))
        database.port = relay.port
        world = stack.enter_context(closing(World(directory)))
        world.jenkins.add_job(JOB, [*PARAMETERS, "CELL"])
        deployment = stack.enter_context(closing(Deployment(directory, world, extra, database, 3)))
        deployment.replicas.wait_for_renewals()
        leases = database.query("SELECT * FROM leases")
        relay.holds.clear()
        _play(world, database)
        kept = database.query("SELECT * FROM leases")
    longest = max(relay.holds)
    lost = sum(lease not in kept for lease in leases)
    name = f"{LOCKED_CELLS:,} cells, PostgreSQL 1 ms away"
    yield Row(f"{name}: longest lock", f"{longest.seconds:.2f} s",
              f"{longest.round_trips:,} round trips", f"under {MOST_LOCKED_S} s",
              longest.seconds < MOST_LOCKED_S)
    yield Row(f"{name}: roles lost", str(lost), f"of {len(leases)}", "none", lost == 0)
