"""Each libFuzzer target survives its seeds and a fixed series of their mutations."""

import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RUNS = {"commands": 5000, "config": 500, "github": 5000, "jenkins": 5000, "logs": 250}
# Compared values include addresses, which differ from run to run.
REPEATABLE = ["-seed=1", "-use_cmp=0", "-use_memmem=0"]


@pytest.mark.parametrize("target", sorted(path.stem[5:] for path in HERE.glob("fuzz_*.c")))
def test_a_short_run_finds_nothing(target, tmp_path):
    build = Path(os.environ["TOOLS"]) / "fuzz"
    done = subprocess.run(
        [HERE / "run", build, tmp_path, target, f"-runs={RUNS[target]}", *REPEATABLE],
        capture_output=True, text=True, errors="replace", timeout=600)
    assert done.returncode == 0, done.stderr[-8000:]
    assert int(re.search(r"number_of_executed_units: (\d+)", done.stderr)[1]) >= RUNS[target]
    assert int(re.search(r"new_units_added: +(\d+)", done.stderr)[1]) > 0, "it saw no coverage"
