"""Trouble on the bot's own machine."""

import resource
import sqlite3
from contextlib import closing

import pytest

from harness import JOB


def empty(database):
    database.write_bytes(b"")


def cut_short(database):
    database.write_bytes(database.read_bytes()[:20000])


def overwrite_the_pulls(database):
    with closing(sqlite3.connect(database)) as store:
        [(page,)] = store.execute("SELECT rootpage FROM sqlite_master WHERE name = 'pulls'")
        [(size,)] = store.execute("PRAGMA page_size")
    with database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


def replace_with_a_strangers(database):
    database.unlink()
    with closing(sqlite3.connect(database)) as store:
        store.execute("CREATE TABLE recipes (name TEXT)")


def leave_only_the_log(database):
    database.rename(database.with_name("autotester.db-wal"))


def make_newer(database):
    with closing(sqlite3.connect(database)) as store, store:
        store.execute("INSERT INTO migrations VALUES (999)")


@pytest.mark.parametrize("harm, cause", [
    (empty, "is damaged"),
    (cut_short, "is damaged"),
    (overwrite_the_pulls, "is damaged"),
    (replace_with_a_strangers, "is damaged"),
    (leave_only_the_log, "is missing"),
    (make_newer, "from a newer autotester"),
])
@pytest.mark.sqlite
def test_a_database_that_cannot_be_trusted_is_refused_untouched(bot, github, harm, cause):
    github.open_pull().wait_for_comment("Requires Inspection")
    bot.stop()
    harm(bot.state_dir / "autotester.db")

    def files():
        return {path.name: path.read_bytes() for path in bot.state_dir.glob("autotester.db*")}

    before = files()
    bot.spawn("serve")
    bot.wait_for_log(f"{cause}.*restore a backup")
    assert bot.process.wait() == 1
    bot.process = None
    assert files() == before


@pytest.mark.sqlite
def test_a_full_disk_starts_nothing_and_loses_nothing(bot, github, jenkins):
    running = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(running.head)
    bot.wait_until_settled(running)

    room = resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (0, room[1]))
    build.finish("SUCCESS")
    newcomer = github.open_pull(author="maintainer")
    bot.wait_for(lambda: "database: " in bot.request("GET", "/readyz")[1], "/readyz to say so")
    github.webhooks.wait_until_idle()
    assert github.webhooks.deliveries[-1].status == 503
    assert jenkins.builds == [build] and newcomer.statuses() == []

    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, room)
    running.wait_for_status("success")
    jenkins.wait_for_build(newcomer.head)
    bot.wait_until_ready()
    assert len(jenkins.triggers) == 2


@pytest.mark.parametrize("pattern", ["objects/pack/*.pack", "objects/pack/*.idx", "HEAD"])
def test_a_damaged_mirror_is_made_anew(bot, github, jenkins, pattern):
    jenkins.jobs[JOB].result = "SUCCESS"
    github.open_pull(author="maintainer").wait_for_status("success")
    damaged = list(bot.state_dir.glob(f"mirrors/*/{pattern}"))
    for path in damaged:
        path.chmod(0o600)
        path.write_bytes(b"\xff" * path.stat().st_size)

    assert damaged
    github.open_pull(author="maintainer").wait_for_status("success")
