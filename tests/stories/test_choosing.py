"""`if_labels`, `/test` on a draft, `inspectors`, and support branches that follow the target."""

import pytest

from harness import BRANCH, INSPECTED, JOB, PARAMETERS, PRE_MERGE, PRE_TEST, TEST
from harness.jobs import assert_refused, built, order, set_jobs
from harness.merging import approve
from harness.queue import Project
from harness.steps import inspect

GPU = {"name": "cuda", "if_labels": ["gpu"]}


@pytest.mark.parametrize("hears_by", ["webhooks", "polling"])
def test_a_label_adds_a_job(idle_bot, github, jenkins, hears_by):
    getattr(idle_bot, f"use_{hears_by}_only")()
    set_jobs(idle_bot, "gcc", GPU, gcc="SUCCESS")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success")

    pull.label("GPU")
    build = jenkins.wait_for_build(pull.head, "cuda")
    pull.wait_for_status("pending")
    idle_bot.crash_and_restart()
    build.finish("FAILURE")
    pull.wait_for_status("failure")
    pull.unlabel("GPU")
    pull.wait_for_status("error", containing="lost its label")
    assert built(jenkins) == ["cuda", "gcc"]

    order(pull, "/retest")
    pull.wait_for_status("success")
    assert built(jenkins).count("cuda") == 1


def test_a_label_whose_event_lags_is_waited_for(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", GPU, gcc="SUCCESS")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success")
    pull.lag_events(2)
    pull.label("gpu")
    jenkins.wait_for_build(pull.head, "cuda")


def test_a_members_label_counts_in_the_queue(idle_bot, jenkins):
    project = Project(idle_bot, jobs=("gcc", "cuda"))
    idle_bot.repo_config["jobs"][1]["if_labels"] = ["gpu"]
    idle_bot.start()
    plain, labelled = project.open(), project.open()
    project.enter(plain)
    plain.wait_until_merged()
    assert built(jenkins) == ["gcc"]
    labelled.label("gpu")
    project.enter(labelled)
    project.wait_until_landed(labelled)


def test_a_label_that_is_set_in_githubs_queue_adds_its_job(idle_bot):
    project = Project(idle_bot, jobs=("gcc", "cuda"), github_queue=True)
    idle_bot.repo_config["jobs"][1]["if_labels"] = ["gpu"]
    project.repo.required_contexts = [PRE_TEST, TEST, PRE_MERGE]
    idle_bot.start()
    project.hold()
    pull = project.open()
    approve(pull)
    pull.wait_for_status("success", PRE_MERGE)
    pull.enqueue()
    project.wait_for_trials(1)
    pull.label("gpu")
    idle_bot.wait_until_settled(pull)
    project.release()
    pull.wait_until_merged()
    project.assert_tip_was_tested()


def test_one_job_is_tried_on_a_draft(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", "clang", gcc="SUCCESS")
    idle_bot.start()
    pull = github.open_pull(author="maintainer", draft=True)
    pull.wait_for_status("pending", containing="raft")
    order(pull, "/test clang")
    jenkins.wait_for_build(pull.head, "clang").finish()
    idle_bot.wait_until_settled(pull)
    assert built(jenkins) == ["clang"] and pull.status().state == "pending"

    pull.set_draft(False)
    pull.wait_for_status("success")
    assert built(jenkins) == ["clang", "gcc"]


def test_only_an_inspector_opens_the_gate(idle_bot, github, jenkins):
    github.repo.grant("guard", "write")
    github.add_member("kokkos", "guard", team="guards")
    idle_bot.repo_config.setdefault("inspection", {})["inspectors"] = {"teams": ["guards"]}
    idle_bot.start()
    pull = github.open_pull()
    assert "/guards`" in pull.wait_for_comment("The inspectors are").body
    inspect(pull)
    pull.wait_for_comment("only some maintainers may inspect")
    pull.wait_until_unlabelled(INSPECTED)
    assert_refused(pull, f"/ok-to-test {pull.head}", "only some maintainers")
    assert not jenkins.triggers

    order(pull, f"/ok-to-test {pull.head}", by="guard")
    jenkins.wait_for_build(pull.head)


def test_check_knows_who_can_inspect(idle_bot):
    idle_bot.repo_config["inspection"] = {"inspectors": {"users": ["maintainer", "triager"]}}
    found = idle_bot.run("check").stdout
    assert "inspector maintainer: it has write access" in found
    assert "inspector triager: it has no write access" in found


def test_a_support_branch_follows_the_target(idle_bot, github, jenkins):
    core = github.create_repo("example/core")
    tips = {branch: core.commit(branch, {"name": branch}) for branch in (BRANCH, "release")}
    for branch in "release", "old":
        github.repo.create_branch(branch)
    jenkins.jobs[JOB].declare([*PARAMETERS, "CORE_SOURCE_REPO", "CORE_SOURCE_SHA"])
    idle_bot.repo_config.update(branches=["**"], support_repos={
        "CORE": {"repo": "example/core", "branch": "${pr.target_branch}"}})
    assert "there is no branch old" in idle_bot.run("check").stdout
    idle_bot.start()
    for branch, tip in tips.items():
        sent = jenkins.wait_for_build(github.open_pull(author="maintainer", base=branch).head)
        assert sent.parameters["CORE_SOURCE_SHA"] == tip
    lacking = github.open_pull(author="maintainer", base="old")
    assert "old" in lacking.wait_for_status("pending", containing="support repository").description


@pytest.mark.parametrize("setting, cause", [
    ({"jobs": [GPU | {"manual": True}]}, "remove `if_labels` or `manual`"),
    ({"jobs": [GPU | {"if_labels": ["at: wip"]}]}, "one of the bot's own labels"),
    ({"jobs": [GPU | {"if_labels": [f"l{n}" for n in range(21)]}]}, "more than 20"),
    ({"jobs": [GPU, {"name": "after", "needs": ["cuda"]}]}, "give it the same"),
    ({"jobs": [GPU | {"workflow": "ci.yml"}]}, "`if_labels`"),
    ({"jobs_file": "jobs.yaml"}, "must be a map, with keys among: path, allow"),
    ({"jobs_file": {"path": "../jobs.yaml"}}, "from the repository's root"),
    ({"support_repos": {"B": {"repo": "a/b", "branch": "${pr.title}"}}}, "no other variable"),
])
def test_what_cannot_work_is_refused(idle_bot, setting, cause):
    idle_bot.repo_config.update(setting)
    result = idle_bot.run("check", "--offline")
    assert result.returncode and cause in result.stderr
