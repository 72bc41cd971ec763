"""What `make install` and `make deb` make of a fresh clone. Only what is committed is tested."""

import os
import pwd
import re
import shlex
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from extra.install.machine import Machine
from fakes.jenkins import sandia_parameters
from fakes.waiting import wait_for
from harness import process
from stories import test_reference

PREFIXES = {"make install": "local", "deb": "deb/usr"}
USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


def run(*command, **options):
    result = subprocess.run(command, text=True, capture_output=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def open_directory():
    """Unlike pytest's own, one that another user can enter."""
    with tempfile.TemporaryDirectory(prefix="autotester-install-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


tmp_path = pytest.fixture(open_directory, name="tmp_path")
scratch = pytest.fixture(open_directory, name="scratch", scope="module")


@pytest.fixture(scope="module")
def root(scratch):
    """Holds both installations. The clone has moved, so that neither can lean on it."""
    env = {name: value for name, value in os.environ.items()
           if name not in ("MAKEFLAGS", "MFLAGS", "BUILD", "CFLAGS", "DESTDIR")}
    with tempfile.TemporaryDirectory() as clone:
        run("git", "clone", "-q", process.ROOT, clone)
        run("make", f"-j{os.cpu_count()}", "install", f"PREFIX={scratch}/local", cwd=clone, env=env)
        run("make", "deb", cwd=clone, env=env)
        [package] = Path(clone).glob("build/*.deb")
        run("dpkg-deb", "--raw-extract", package, scratch / "deb")
        shutil.copytree(clone, scratch / "source", symlinks=True)
    return scratch


@pytest.fixture(params=PREFIXES)
def prefix(request, root):
    return root / PREFIXES[request.param]


def test_it_runs_the_reference_story_unprivileged(
        prefix, idle_bot, github, jenkins, tmp_path, monkeypatch):
    binary = prefix / "bin/autotester"
    command = [str(binary)]
    if os.geteuid() == 0:
        command[:0] = ["setpriv", f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}",
                       "--clear-groups", "--no-new-privs"]
        os.chown(idle_bot.directory, USER.pw_uid, USER.pw_gid)
        idle_bot.env["HOME"] = USER.pw_dir
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(process, "BINARY", str(launcher))

    test_reference.test_an_outsiders_pull_request_goes_from_label_to_passed(
        idle_bot, github, jenkins, "webhook")

    running = Path(f"/proc/{idle_bot.process.pid}")
    assert (running / "cmdline").read_text().split("\0")[0] == str(binary)
    assert (idle_bot.state_dir / "autotester.db").stat().st_uid == USER.pw_uid != 0


def commands_of_the_manual(way):
    """From docs/setup.md: the row of "Installing", then every command of "The service"."""
    page = (process.ROOT / "docs/setup.md").read_text()
    [installing] = re.findall(rf"^\| {way} \| `(.*?)` \|", page, re.M)
    [section] = re.findall(r"^## The service\n(.*?)^## ", page, re.M | re.S)
    blocks = "".join(re.findall(r"```sh\n(.*?) *```", section, re.S))
    return [installing, *map(str.strip, blocks.replace("\\\n", "").splitlines())]


@pytest.mark.parametrize("way", ["Debian package", "From source"])
def test_the_manual_followed_word_for_word_gives_a_service(root, way, github, jenkins, tmp_path):
    """All that differs from the page is marked "Substitution", or is a script in stand-ins/."""
    repo = github.create_repo("example/project")
    jenkins.add_job("pull-requests/gcc", sandia_parameters("PROJECT"), result="SUCCESS")
    pasted = {"github-token": github.token, "jenkins-token": jenkins.token}
    outputs = {}
    with closing(Machine(tmp_path / "machine", root / "source")) as machine, socket.socket() as own:
        if machine.why_not:
            pytest.skip(f"no throw-away root here: {machine.why_not}")
        own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        own.bind(("127.0.0.1", 0))

        def wait_for_log(words):
            wait_for(lambda: words in machine.run("journalctl -fu autotester"), words)

        for command in commands_of_the_manual(way):
            if " init " in command:
                # Substitution: the stand-ins' addresses, and a free port in place of 8080.
                assert "https://jenkins.example.org" in command
                command = command.replace("https://jenkins.example.org", jenkins.url)
                command += f" --github-url {github.url}; sed -i s/:8080/:{own.getsockname()[1]}/"
                command += " /etc/autotester/autotester.yaml"
            typed = "".join(f"{token}\n" for name, token in pasted.items() if name in command)
            outputs[command] = machine.run(command, typed)
            if "enable --now" in command:
                wait_for_log("taken over")
                repo.open_pull(author="maintainer")
        wait_for_log("reloaded")
        repo.pulls[0].wait_for_status("success")
        assert machine.run("stat -c %U /var/lib/autotester/autotester.db") == "autotester\n"

        machine.run("sudo autotester backup /var/lib/autotester/copy.db")
        assert machine.run("find /var/lib/autotester ! -user autotester") == ""
        machine.run("chown root /var/lib/autotester")
        assert "the user autotester cannot write to" in machine.run(
            "! sudo -u autotester autotester check --config /etc/autotester/autotester.yaml")

    [check] = [text for command, text in outputs.items() if " check " in command]
    [status] = [text for command, text in outputs.items() if " status " in command]
    assert "0 problems" in check and "the systemd unit does" in check and "running" in status
    assert not any(token in text for token in pasted.values() for text in outputs.values())


def test_the_man_page_has_every_command_and_option(prefix):
    [source] = prefix.glob("share/man/man1/autotester.1*")
    page = run("man", "--warnings", "-l", source, env=os.environ | {"MANWIDTH": "2000"})
    assert "warning" not in page
    binary = prefix / "bin/autotester"
    commands = re.findall(r"^  (\w+)  ", run(binary, "--help"), re.MULTILINE)
    assert "serve" in commands
    for command in commands:
        assert re.search(rf"^ +{command}( |$)", page, re.MULTILINE)
        options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(binary, command, "--help"), re.M)
        assert [option for option in options if option not in page] == []


def test_systemd_accepts_the_unit_and_finds_it_confined(root):
    unit = root / "local/lib/systemd/system/autotester.service"
    assert f"ExecStart={root}/local/bin/autotester serve" in unit.read_text()
    assert "autotester" not in run("systemd-analyze", "verify", "--man=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=15", unit)


def test_the_package_names_its_libraries_and_ships_no_configuration(root):
    depends = re.search("^Depends: (.*)", (root / "deb/DEBIAN/control").read_text(), re.M)[1]
    assert "libgit2" in depends and "ca-certificates" in depends
    [unit] = root.glob("deb/**/systemd/system/autotester.service")
    assert "ConditionPathExists=/etc/autotester/autotester.yaml" in unit.read_text()
    assert list((root / "deb/etc/autotester").iterdir()) == []
    assert "systemd-sysusers" in (root / "deb/DEBIAN/postinst").read_text()
