"""The metrics and the example alerts, as Prometheus's own tool reads them."""

import os
import re
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from harness import JOB, REPO

ROOT = Path(__file__).parents[3]
ALERTS = ROOT / "deploy/prometheus/alerts.yml"


def promtool(*args, text=None):
    tool = Path(os.environ["TOOLS"]) / "prometheus/usr/bin/promtool"
    result = subprocess.run([tool, *args], input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_metrics_are_valid_true_and_documented(idle_bot, github, jenkins):
    bot = idle_bot
    bot.config["dashboard"] = {"listen": "127.0.0.1:0"}
    bot.config["jenkins"]["main"]["max_builds"] = 1
    bot.start()
    url = bot.wait_for_log(r"dashboard on (http://[\d.:]+)")[1] + "/metrics"

    def scrape():
        return build_opener(ProxyHandler({})).open(url).read().decode()

    def wait_for_samples(*samples):
        bot.wait_for(lambda: all(f"autotester_{line}\n" in scrape() for line in samples), scrape)

    first = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(first.head, JOB)
    github.open_pull(author="maintainer")
    wait_for_samples(
        "ready 1", f'open_pulls{{repo="{REPO}"}} 2', 'builds{server="main",state="running"} 1',
        'builds{server="main",state="waiting"} 1')
    build.finish("FAILURE")
    assert bot.request("POST", "/webhook", b"{}")[0] == 401
    wait_for_samples(
        'builds_ended_total{verdict="failed"} 1', 'webhook_deliveries_total{status="401"} 1')
    jenkins.go_down()
    wait_for_samples("ready 0", 'problem{part="jenkins main"} 1')

    promtool("check", "metrics", text=scrape())
    names = set(re.findall(r"^# TYPE (\w+)", scrape(), re.MULTILINE))
    assert set(re.findall(r"autotester_\w+", (ROOT / "docs/running.md").read_text())) == names
    assert set(re.findall(r"autotester_\w+", ALERTS.read_text())) <= names


def test_the_example_alerts_are_valid():
    promtool("check", "rules", ALERTS)
