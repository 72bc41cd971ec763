"""`autotester plan` tells what a change would run, with no secret and no server."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import REPO

CCCL = Path(__file__).parents[2] / "config/examples/cccl.yaml"


def planned(bot, *args):
    result = bot.run("plan", "--json", *args)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["jobs"]


def test_the_cccl_example_has_421_jobs(idle_bot):
    jobs = planned(idle_bot, "--config", CCCL, "example/cccl")
    assert Counter(job["axes"]["project"] for job in jobs) == {
        "cub": 131, "thrust": 118, "libcudacxx": 112, "cudax": 55, "cccl": 4, "pycuda": 1}
    assert Counter(job["runner"] for job in jobs) == {
        "linux-amd64-cpu16": 305, "linux-amd64-gpu-v100-latest-1": 65, "linux-arm64-cpu16": 28,
        "windows-amd64-cpu16": 23}
    by_name = {job["name"]: job for job in jobs}
    tests = [job for job in jobs if job["job"] == "cccl/test"]
    assert len(by_name) == 421 and tests
    for test in tests:
        [build] = test["needs"]
        assert by_name[build]["axes"] == test["axes"] | {"jobs": "Build"}
    text = idle_bot.run("plan", "--config", CCCL, "example/cccl").stdout
    assert text.endswith("\n421 jobs\n") and " 131  cub\n" in text


@pytest.mark.parametrize("path, projects", [
    ("cub/x.cuh", {"cub", "thrust", "pycuda"}),
    ("./cub/", {"cub", "thrust", "pycuda"}),
    ("docs/index.rst", set()),
    ("README.md", {"cccl", "libcudacxx", "cub", "thrust", "cudax", "pycuda"}),
])
def test_a_change_selects_projects(idle_bot, path, projects):
    jobs = planned(idle_bot, "--config", CCCL, "example/cccl", "--changed", path)
    assert {job["axes"]["project"] for job in jobs} == projects


def test_branches_filter_only_when_asked_and_variables_stay_as_typed(idle_bot):
    idle_bot.env.pop("GITHUB_TOKEN")
    idle_bot.repo_config["jobs"] = [
        {"name": "old", "branches": "release-*", "parameters": {"N": "${pr.number}"}},
        {"name": "slow", "manual": True}]
    assert planned(idle_bot, REPO) == [{
        "name": "old", "job": "old", "axes": {}, "runner": "", "needs": [],
        "parameters": {"N": "${pr.number}"}}]
    assert planned(idle_bot, REPO, "--branch", "develop") == []


def test_an_unknown_repository_gets_a_suggestion(idle_bot):
    result = idle_bot.run("plan", REPO[:-1])
    assert result.returncode == 2 and f"did you mean `{REPO}`?" in result.stderr


@pytest.mark.parametrize("job, words", [
    ({"matrix": [{axis: list(range(100)) for axis in "abcdef"}]}, "more than 10,000 cells"),
    ({"matrix": [{"a": [1, 2]}], "job": "b${a}", "needs": "b"}, "forms a cycle"),
    ({"matrix": [{"cxx": [1, 2]}], "job": "b${cx}"}, "unknown variable `${cx}`"),
], ids=["size", "cycle", "axis"])
def test_a_faulty_matrix_is_refused_once_with_file_and_line(idle_bot, job, words):
    idle_bot.repo_config["jobs"] = [{"name": "b", **job}]
    result = idle_bot.run("plan", REPO)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and not result.stdout
    assert re.match(r"autotester\.yaml:\d+:\d+: ", line) and words in line
