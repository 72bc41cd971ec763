"""The examples in deploy/: the proxy under real nginx, the jobs' steps under a real shell, and
the Kubernetes manifests against each other."""

import hmac
import json
import os
import re
import socket
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPSConnection
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from fakes.waiting import PATIENCE_S, wait_for
from harness import BRANCH, JOB
from harness.process import ROOT, clean_environment

DEPLOY = ROOT / "deploy"
KUBERNETES = DEPLOY / "kubernetes"


@pytest.fixture
def through_nginx(bot, certificates, tmp_path):
    """Sends a request to the example's server, and returns the reply's status."""
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        port = reservation.getsockname()[1]
        site = (DEPLOY / "nginx.conf").read_text()
        site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
        site = site.replace("http://127.0.0.1:8080", bot.url)
        site = re.sub(r"/etc/ssl/[^;]*", f"{tmp_path}/certificates/server.pem", site)
        folders = "".join(f"{kind}_temp_path {kind};"
                          for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
            f"http {{ access_log off; {folders}\n{site}}}")

        def send(method, path, body=None, headers=None):
            context = ssl.create_default_context(cafile=certificates.ca_file)
            with closing(HTTPSConnection(
                    "127.0.0.1", port, timeout=PATIENCE_S, context=context)) as connection:
                connection.request(method, path, body, headers or {})
                return connection.getresponse().status

        binary = Path(os.environ["TOOLS"], "nginx/usr/sbin/nginx")
        with subprocess.Popen([binary, "-p", tmp_path, "-c", "nginx.conf"]) as nginx:
            try:
                wait_for((tmp_path / "nginx.pid").exists, "nginx to listen")
                yield send
            finally:
                nginx.terminate()


def test_the_proxy_passes_on_the_webhook_and_nothing_else(bot, through_nginx):
    body = json.dumps({"zen": "x" * 2_000_000}).encode()  # Past nginx's default limit.
    signature = hmac.new(bot.webhook_secret.encode(), body, "sha256").hexdigest()
    headers = {"Content-Type": "application/json", "X-GitHub-Event": "ping",
               "X-Hub-Signature-256": f"sha256={signature}"}
    assert through_nginx("POST", "/webhook", body, headers) == 202
    assert through_nginx("POST", "/webhook", b"{}", headers) == 401
    assert through_nginx("GET", "/webhook") == 403
    assert bot.request("GET", "/readyz")[0] == 200
    for path in "/", "/readyz", "/healthz", "/webhook/", "/webhook/../readyz":
        assert through_nginx("GET", path) == 404


def shell_steps(job):
    steps = [command.text for command in job.iter("command")]
    for script in job.iter("script"):
        steps += re.findall(r"sh '''(.*?)'''", script.text, re.DOTALL)
    return steps


@pytest.mark.parametrize("example", ["freestyle.xml", "pipeline.xml"])
def test_an_example_job_tests_the_merge(idle_bot, github, jenkins, tmp_path, example):
    job = ElementTree.parse(DEPLOY / "jenkins" / example)
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    env = clean_environment(idle_bot.directory)

    def play(build):
        """Runs each step as Jenkins does, all in one workspace that builds share."""
        passed = all(subprocess.run(["sh", "-xe", "-c", step], cwd=workspace, timeout=PATIENCE_S,
                                    env=env | build.environment).returncode == 0
                     for step in shell_steps(job))
        build.finish("SUCCESS" if passed else "FAILURE")

    jenkins.add_job(JOB, [name.text for name in job.findall(".//parameterDefinitions/*/name")])
    idle_bot.repo_config["alias"] = "PROJECT"
    github.repo.commit(BRANCH, {"Makefile": "test:\n\tfalse\n"}, "Add a broken test")
    idle_bot.start()
    pull = github.open_pull(author="maintainer", files={"answer": "43\n"})
    play(jenkins.wait_for_build(pull.head))
    pull.wait_for_status("failure")
    assert (workspace / "source/answer").read_text() == "43\n"

    # Only the merge has both the target's test and the pull request's answer.
    github.repo.commit(BRANCH, {"Makefile": "test:\n\tgrep -x 42 answer\n"}, "Mend the test")
    pull.push("Correct the answer", files={"answer": "42\n"})
    play(jenkins.wait_for_build(pull.head))
    pull.wait_for_status("success")


def manifests(kind):
    names = yaml.safe_load((KUBERNETES / "kustomization.yaml").read_text())["resources"]
    return [manifest for name in names
            for manifest in yaml.safe_load_all((KUBERNETES / name).read_text())
            if manifest["kind"] == kind]


def test_the_kubernetes_configuration_is_valid_and_finds_its_files(idle_bot):
    file = KUBERNETES / "autotester.yaml"
    check = idle_bot.run("check", "--offline", "--config", file)
    assert check.returncode == 0 and "warning" not in check.stdout + check.stderr, check

    [deployment] = manifests("Deployment")
    pod = deployment["spec"]["template"]["spec"]
    [container] = pod["containers"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    mounted = {Path(mount["mountPath"]): volumes[mount["name"]]
               for mount in container["volumeMounts"]}
    kustomization = yaml.safe_load((KUBERNETES / "kustomization.yaml").read_text())
    config = Path(container["args"][-1])
    assert kustomization["configMapGenerator"] == [
        {"name": mounted[config.parent]["configMap"]["name"], "files": [config.name]}]
    assert config.name == file.name
    assert [image["name"] for image in kustomization["images"]] == [container["image"]]
    assert "emptyDir" in mounted[Path(yaml.safe_load(file.read_text())["state_dir"])]
    assert f"USER {pod['securityContext']['runAsUser']}\n" in (DEPLOY / "Containerfile").read_text()

    manual = (ROOT / "docs/setup.md").read_text()
    [secret_name] = re.findall(r"create secret generic (\S+)", manual)
    secrets = map(Path, re.findall(r"\{file: (.*)\}", file.read_text()))
    assert {(mounted[path.parent]["secret"]["secretName"], path.name) for path in secrets} == {
        (secret_name, key) for key in re.findall(r"--from-file=(\S+)", manual)}
    assert manifests("Secret") == []


def test_the_kubernetes_ports_probes_and_selectors_agree():
    config = yaml.safe_load((KUBERNETES / "autotester.yaml").read_text())
    [deployment], [budget] = manifests("Deployment"), manifests("PodDisruptionBudget")
    services = manifests("Service")
    pod = deployment["spec"]["template"]
    [container] = pod["spec"]["containers"]

    addresses = {port["name"]: f"0.0.0.0:{port['containerPort']}" for port in container["ports"]}
    assert {service["metadata"]["name"]: addresses[port["targetPort"]]
            for service in services for port in service["spec"]["ports"]} == {
        "autotester-webhook": config["listen"],
        "autotester-dashboard": config["dashboard"]["listen"]}
    for probe in "startupProbe", "readinessProbe", "livenessProbe":
        request = container[probe]["httpGet"]
        assert (addresses[request["port"]], request["path"]) == (config["listen"], "/healthz")

    [spread] = pod["spec"]["topologySpreadConstraints"]
    for selector in (deployment["spec"]["selector"]["matchLabels"],
                     budget["spec"]["selector"]["matchLabels"],
                     spread["labelSelector"]["matchLabels"],
                     *(service["spec"]["selector"] for service in services)):
        assert selector == pod["metadata"]["labels"]
