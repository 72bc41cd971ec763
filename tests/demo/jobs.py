"""The demo's Jenkins jobs: check out the merge, compile it, run its tests."""

import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Optional

from fakes.jenkins import Build
from fakes.waiting import PATIENCE_S
from harness import ALIAS
from harness.process import BINARY, clean_environment

FLAGS = {"stats-debug": ["-O0", "-g"], "stats-release": ["-O2", "-DNDEBUG"]}


def build_and_test(build: Build) -> str:
    with tempfile.TemporaryDirectory(prefix="autotester-agent-") as agent:
        env = clean_environment(Path(agent)) | build.environment
        workspace = Path(agent, "workspace")

        def run(directory: Path, *command: str) -> Optional[str]:
            """Returns what a failed command wrote."""
            step = subprocess.run(command, cwd=directory, env=env, text=True, timeout=PATIENCE_S,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            build.write(f"+ {shlex.join(command)}\n{step.stdout}")
            return step.stdout if step.returncode else None

        if run(Path(agent), BINARY, "checkout", "--repo", env[f"{ALIAS}_TARGET_REPO"],
               "--source", env[f"{ALIAS}_SOURCE_SHA"], "--target", env[f"{ALIAS}_TARGET_SHA"],
               workspace.name) is not None:
            return "FAILURE"

        sources = sorted(path.name for path in workspace.glob("*.c"))
        library = [name for name in sources if not name.startswith("test_")]
        for test in [name.removesuffix(".c") for name in sources if name not in library]:
            flags = ["-Wall", "-Werror", *FLAGS[build.job.name]]
            if run(workspace, "cc", *flags, "-o", test, f"{test}.c", *library) is not None:
                return "FAILURE"
            if (output := run(workspace, f"./{test}")) is None:
                build.passed_tests += 1
            else:
                build.failed_tests[f"stats.{test}"] = output
        if build.failed_tests:
            return "UNSTABLE"
        return "SUCCESS" if build.passed_tests else "FAILURE"
