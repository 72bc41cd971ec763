"""A database that any release wrote opens, whole. formats/ has one of each released format."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

FORMATS = sorted((Path(__file__).parent / "formats").glob("*.sql"))
# With no server to answer, only a pull request's due time and a build's wait may change.
KEPT_EXACTLY = ["repos", "judgements", "git_tasks", "runs", "jobs", "statuses", "outbox"]


def layout(bot):
    tables = bot.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    indexes = bot.query("SELECT name, sql FROM sqlite_master WHERE type = 'index' ORDER BY name")
    return indexes, {
        table["name"]: bot.query(f"SELECT name, type, pk FROM pragma_table_info('{table['name']}')")
        for table in tables}


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
@pytest.mark.sqlite
def test_a_released_format_opens_whole(idle_bot, github, jenkins, dump):
    bot = idle_bot
    bot.config["keep_history"] = "3650d"
    github.hang()
    jenkins.hang()
    bot.start(wait_ready=False).stop()
    fresh = layout(bot)

    for path in bot.state_dir.glob("autotester.db*"):
        path.unlink()
    with closing(sqlite3.connect(bot.state_dir / "autotester.db")) as store:
        store.executescript(dump.read_text())
    before = {table: bot.query(f"SELECT * FROM {table}") for table in layout(bot)[1]}
    bot.start(wait_ready=False).stop()

    assert layout(bot) == fresh, "a released migration has changed; add a new one instead"
    for table, rows in before.items():
        after = bot.query(f"SELECT * FROM {table}")
        assert len(after) == len(rows) or table == "migrations", table
        if table in KEPT_EXACTLY:
            assert rows and all(old.items() <= new.items() for old, new in zip(rows, after)), table
    shown = json.dumps(json.loads(bot.run("status", "--json").stdout))
    assert "Waiting for inspection" in shown and "Conflicts with develop" in shown
