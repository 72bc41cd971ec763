"""Buildbot's master.cfg: a GitHub hook and one builder, with every address on loopback."""

import os
import time

from buildbot.plugins import reporters, schedulers, util, worker
from buildbot.process.buildstep import BuildStep

API, TOKEN = os.environ["GITHUB_API"], os.environ["GITHUB_TOKEN"]


class NoteTheTime(BuildStep):
    """Runs in the master, so no round trip to the worker is counted."""

    def run(self) -> int:
        now = time.monotonic()
        with open("steps.txt", "a") as steps:
            print(now, file=steps)
        return util.SUCCESS


BuildmasterConfig = {
    "buildbotNetUsageData": None,
    "buildbotURL": f"http://127.0.0.1:{os.environ['WEB_PORT']}/",
    "db": {"db_url": "sqlite:///state.sqlite"},
    "protocols": {"pb": {"port": f"tcp:{os.environ['WORKER_PORT']}:interface=127.0.0.1"}},
    "workers": [worker.Worker("worker", os.environ["WORKER_PASSWORD"])],
    "builders": [util.BuilderConfig(
        name="gcc", workernames=["worker"], factory=util.BuildFactory([NoteTheTime()]))],
    "schedulers": [schedulers.AnyBranchScheduler(
        name="pulls", builderNames=["gcc"],
        change_filter=util.ChangeFilter(category=os.environ["BUILT_CATEGORY"]))],
    "services": [reporters.GitHubStatusPush(token=TOKEN, baseURL=API)],
    "www": {
        "port": f"tcp:{os.environ['WEB_PORT']}:interface=127.0.0.1",
        "plugins": {},
        "avatar_methods": [],
        "change_hook_dialects": {"github": {
            "secret": os.environ["WEBHOOK_SECRET"], "strict": True, "token": TOKEN,
            "github_api_endpoint": API, "pullrequest_ref": "head",
        }},
    },
}
