"""Buildbot takes no webhook without a front end, and Debian 12 packages none."""

from pathlib import Path
from types import SimpleNamespace

from twisted.web.resource import Resource

application = SimpleNamespace(
    resource=Resource(), static_dir=str(Path(__file__).parent), description="Blank", version="0",
    ui=False, setMaster=lambda master: None, setConfiguration=lambda configuration: None)
