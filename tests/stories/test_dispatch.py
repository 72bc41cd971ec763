"""`dispatch: true`. test_backends.py tells the stories that hold for every kind of job."""

import re
import shutil

import pytest

from harness import BRANCH, PRE_MERGE, PRE_TEST, REPO, TEST, inspect
from harness.admin import admin, status_json
from harness.branches import wait_for_branch_status
from harness.clock import HOUR_S
from harness.jobs import order
from harness.merging import approve
from harness.queue import QUEUE

DISPATCH = ("POST", "/dispatches")
PUSH = ("POST", "git-receive-pack")
FAILING_STEP = """\
##[group]Run make all
\033[36;1mmake all\033[0m
\033[36;1mecho "main.c:1:1: error: only in the script"\033[0m
env:
  SETTING: from the environment
##[endgroup]
cc -c solver.c
##[error]solver.c:7:1: error: expected ';'
##[error]Process completed with exit code 2.
Post job cleanup.
cleanup.c:1:1: error: after the failure
"""


def label_a_changed_workflow(bot, github):
    """The label must push nothing."""
    pull = github.open_pull(files={".github/workflows/pr.yml": "on: x\n"})
    pull.wait_for_status("pending", PRE_TEST)
    github.advance(60)
    pull.label("AT: PRE-TEST INSPECTED")
    pull.wait_for_comment("/ok-to-test")
    bot.wait_until_settled(pull)
    assert not github.seen(*PUSH)
    return pull


@pytest.fixture
def actions(github):
    github.repo.actions.add_workflow("pr.yml", inputs=["number", "cxx", "machine"])
    return github.repo.actions


def job(**keys):
    return {"name": "ci", "workflow": "pr.yml", "dispatch": True} | keys


def start(bot, *jobs, **settings):
    del bot.config["jenkins"]
    bot.repo_config.update(jobs=list(jobs or [job()]), **settings)
    bot.use_movable_clock()
    return bot.start()


def branches(bot):
    with bot.github.lock:
        return [name for name in bot.github.repo.branches if name.startswith("autotester/build/")]


def wait_until_tidy(bot):
    bot.wait_for(lambda: not branches(bot) and not bot.query("SELECT 1 FROM build_branches"),
                 "the builds' branches to go")
    assert all(run.status == "completed" for run in bot.github.repo.actions.runs)


def open_behind(github, count=1):
    """Pull requests whose merges are commits that only the bot makes. They need `backfill`."""
    pulls = [github.open_pull(author="maintainer", files={f"file-{number}": "text\n"})
             for number in range(count)]
    github.repo.commit(BRANCH, {"newer": "text\n"}, "Move the target")
    return pulls


def wait_for_reads(bot, count=3):
    goal = len(bot.github.seen("GET", "/actions/runs")) + count
    bot.wait_for(lambda: len(bot.github.seen("GET", "/actions/runs")) >= goal, "more polls")


@pytest.mark.threads
@pytest.mark.parametrize("details", ["given", "ignored", "refused"])
def test_the_merge_is_tested_on_a_branch_of_its_own(idle_bot, github, actions, details):
    actions.run_details = details
    pull, = open_behind(github)
    bot = start(idle_bot, job(parameters={"number": "${pr.number}"}), backfill=True)
    run = actions.wait_for_dispatch()
    assert github.repo.parents(run.sha) == [github.repo.tip(BRANCH), pull.head]
    assert run.inputs == {"number": str(pull.number)} and branches(bot) == [run.branch]
    pull.wait_for_status("pending", containing="Waiting for GitHub Actions to start the run")

    run.finish()
    pull.wait_for_status("success")
    assert run.url in pull.wait_for_comment(f"was tested against `{BRANCH}`").body
    wait_until_tidy(bot)
    assert actions.runs == [run]


def test_a_matrix_with_needs_paths_labels_and_a_runner_limit(idle_bot, github, actions):
    idle_bot.config["actions"] = {"runners": {"gpu": 1}}
    bot = start(
        idle_bot, job(name="lint"),
        job(name="test", needs=["lint"], matrix=[{"cxx": ["gcc", "clang"]}], runner="gpu",
            parameters={"cxx": "${cxx}", "machine": "${runner}"}),
        job(name="docs", paths=["/docs/"], parameters={"cxx": "none"}),
        job(name="long", if_labels=["long"], parameters={"cxx": "all"}))
    pull = github.open_pull(author="maintainer")
    lint = actions.wait_for_dispatch()
    assert lint.inputs == {} and len(branches(bot)) == 1
    pushes = len(github.seen(*PUSH))
    lint.finish()

    first = actions.wait_for_dispatch(2)
    bot.wait_for(lambda: lint.branch not in branches(bot), "the first branch to go")
    assert len(github.seen(*PUSH)) == pushes + 2  # One deletion, and one push for both cells.
    wait_for_reads(bot)
    server, = status_json(bot)["servers"]
    assert (server["queued"], server["waiting"], len(actions.runs)) == (1, 1, 2)
    first.finish()
    actions.wait_for_dispatch(3).finish()
    pull.wait_for_status("success")
    assert sorted(run.inputs["cxx"] for run in actions.runs if run.inputs.get("machine") == "gpu"
                  ) == ["clang", "gcc"]

    pull.label("long")
    assert actions.wait_for_dispatch(4).inputs == {"cxx": "all"}


@pytest.mark.threads
@pytest.mark.parametrize("limit", [2, 5])
def test_a_limit_on_the_branches_of_one_push_is_kept(idle_bot, github, actions, limit):
    github.repo.most_refs_in_a_push = limit
    bot = start(idle_bot, job(matrix=[{"cxx": list("abcdefg")}], parameters={"cxx": "${cxx}"}))
    pull = github.open_pull(author="maintainer")
    actions.wait_for_dispatch(7)
    refusal = github.fail(*PUSH, 503, times=None)  # So that the deletions pile up.
    for run in actions.runs:
        run.finish()
    pull.wait_for_status("success")
    bot.stop()
    refusal.clear()
    bot.start()
    bot.jump(60)
    wait_until_tidy(bot)
    assert len(actions.runs) == 7


def test_a_later_job_gets_the_same_merge_from_a_new_mirror(idle_bot, github, actions):
    pull, = open_behind(github)
    bot = start(idle_bot, job(), job(name="later", needs=["ci"], parameters={"cxx": "gcc"}),
                backfill=True)
    first = actions.wait_for_dispatch()
    bot.stop()
    shutil.rmtree(bot.state_dir / "mirrors")
    github.repo.commit(BRANCH, {"newest": "text\n"}, "Move the target again")
    first.finish()
    bot.start()
    assert actions.wait_for_dispatch(2).sha == first.sha != pull.head


def test_each_refusal_is_an_error_that_names_its_cause(idle_bot, github, actions):
    actions.add_workflow("push.yml", branches="main")
    actions.add_workflow("off.yml", inputs=[]).state = "disabled_manually"
    actions.add_workflow("strict.yml", inputs=["suite!"])
    bot = start(
        idle_bot, job(parameters={"colour": "red"}),
        job(name="unsafe", parameters={"cxx": "${pr.source_branch}"}),
        *(job(name=name, workflow=f"{name}.yml") for name in ["push", "off", "strict", "absent"]))
    pull = github.open_pull(author="maintainer", branch="a;b")
    pull.wait_for_status("error")
    comment = pull.wait_for_comment("must be on the default branch").body
    for words in ["Unexpected inputs provided", "colour", "does not have 'workflow_dispatch'",
                  "disabled workflow", "Required input 'suite'", "is unsafe in a shell"]:
        assert words in comment
    wait_until_tidy(bot)
    assert not actions.runs and len(bot.query("SELECT 1 FROM builds")) == 6


def test_a_branch_that_github_never_hears_of_is_replaced(idle_bot, github, actions):
    actions.branch_delay = None
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    bot.wait_for(lambda: len(github.seen(*DISPATCH)) > 2, "several tries")
    unknown, = branches(bot)
    actions.branch_delay = 0
    bot.jump(61)
    bot.wait_for_log("error: GitHub refused it: HTTP 422: No ref found")
    run = actions.wait_for_dispatch()
    run.finish()
    pull.wait_for_status("success")
    wait_until_tidy(bot)
    assert run.branch != unknown


def test_a_lost_reply_is_settled_by_the_branch(idle_bot, github, actions):
    actions.branch_delay = 0
    github.drop(*DISPATCH)
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    bot.wait_for_log("found the trigger")
    actions.wait_for_dispatch().finish()
    pull.wait_for_status("success")
    assert len(github.seen(*DISPATCH)) == 1


def test_a_run_that_shows_too_late_is_cancelled_and_decides_nothing(idle_bot, github, actions):
    actions.branch_delay = 0
    hiding = actions.hide_new_runs()
    github.drop(*DISPATCH)
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    late, retry = actions.wait_for_dispatch(), actions.wait_for_dispatch(2)
    bot.crash_and_restart()
    hiding.clear()
    late.wait_until_cancelled()
    retry.finish()
    pull.wait_for_status("success")
    wait_until_tidy(bot)
    assert late.branch != retry.branch and len(actions.runs) == 2


@pytest.mark.parametrize("details", ["given", "ignored"])
def test_closing_before_the_run_shows_still_cancels_it(idle_bot, github, actions, details):
    actions.run_details = details
    hiding = actions.hide_new_runs()
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    run = actions.wait_for_dispatch()
    pull.close()
    bot.wait_for(lambda: bot.query("SELECT 1 FROM builds WHERE wish = 1"), "the close to be seen")
    wait_for_reads(bot)
    hiding.clear()
    run.wait_until_cancelled()
    wait_until_tidy(bot)


def test_crashes_leave_no_branch_behind(idle_bot, github, actions):
    push = github.hang(*PUSH, times=1, applied=True)
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    bot.wait_for(lambda: branches(bot), "the push to arrive")
    bot.crash_and_restart()
    push.clear()
    run = actions.wait_for_dispatch()
    assert branches(bot) == [run.branch]

    refusal = github.fail(*PUSH, 503, times=None)
    run.finish()
    pull.wait_for_status("success")
    refusal.wait_until_hit()
    bot.kill()
    refusal.clear()
    bot.start()
    wait_until_tidy(bot)
    assert actions.runs == [run]


def test_a_cancel_during_the_push_starts_nothing(idle_bot, github, actions):
    push = github.hang(*PUSH, times=1)
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    push.wait_until_hit()
    pull.wait_for_status("pending", containing="Pushing a branch")
    admin(bot, "cancel", "--repo", REPO)
    bot.wait_for_log("pr.yml: cancelled")
    push.clear()
    wait_until_tidy(bot)
    assert not github.seen(*DISPATCH)


def test_a_push_that_fails_is_shown_and_one_that_is_refused_is_an_error(idle_bot, github, actions):
    github.may_push_workflows = False
    outage = github.fail(*PUSH, 503, times=None)
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer", fork_owner="maintainer",
                            files={".github/workflows/pr.yml": "on: x\n"})
    pull.wait_for_status("pending", containing="Could not push a build's branch; retrying")
    outage.clear()
    pull.wait_for_status("error", containing="its branch could not be pushed: refusing to allow")

    github.may_push_workflows = True
    order(pull, "/retest")
    actions.wait_for_dispatch().finish()
    pull.wait_for_status("success")
    wait_until_tidy(bot)


def test_a_label_does_not_start_changed_workflow_files(idle_bot, github, actions):
    bot = start(idle_bot)
    pull = label_a_changed_workflow(bot, github)
    order(pull, f"/ok-to-test {pull.head}")
    assert actions.wait_for_dispatch().sha == pull.head

    harmless = github.open_pull()
    inspect(harmless)
    assert actions.wait_for_dispatch(2).sha == harmless.head


def test_nor_a_change_that_the_merge_carries_into_a_renamed_file(idle_bot, github, actions):
    script = "".join(f"step {number}\n" for number in range(20))
    github.repo.commit(BRANCH, {"test.sh": script}, "Add a script")
    bot = start(idle_bot)
    pull = github.open_pull(files={"test.sh": script + "print the secrets\n"})
    pull.wait_for_status("pending", PRE_TEST)
    github.repo.commit(BRANCH, {"test.sh": None, ".github/test.sh": script}, "Move it")
    github.advance(60)
    pull.label("AT: PRE-TEST INSPECTED")
    bot.wait_for(lambda: actions.runs or any(
        "changes pipeline files" in comment.body for comment in pull.bot_comments),
        "the label to be judged")
    assert not github.seen(*PUSH)


def test_a_pause_and_a_rate_limit_only_delay_it(idle_bot, github, actions):
    actions.branch_delay = 0
    bot = start(idle_bot)
    admin(bot, "pause", "--server", "actions")
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("pending", containing="Paused")
    bot.wait_until_settled(pull)
    assert not github.seen(*PUSH)

    github.limits.throttle_content(HOUR_S, status=403)
    admin(bot, "resume", "--server", "actions")
    pull.wait_for_status("pending", containing="limits the bot's requests")
    github.limits.lift()
    bot.jump(HOUR_S + 120)
    actions.wait_for_dispatch().finish()
    pull.wait_for_status("success")
    assert len(bot.query("SELECT 1 FROM builds")) == 1


def test_waiting_for_a_runner_midway_is_not_running(idle_bot, github, actions):
    bot = start(idle_bot, job(timeout="1h", queue_timeout="3h"))
    pull = github.open_pull(author="maintainer")
    run = actions.wait_for_dispatch()
    run.start()
    bot.wait_for_log("started as build")
    run.await_runner()
    pull.wait_for_status("pending", containing="Waiting for a GitHub Actions runner")
    bot.jump(2 * HOUR_S)
    wait_for_reads(bot)
    assert not run.cancels
    bot.jump(2 * HOUR_S)
    bot.wait_for_log("error: it never got a runner")
    run.wait_until_cancelled()


def test_a_failure_is_explained_and_a_retest_is_a_new_run(idle_bot, github, actions):
    actions.workflows[0].jobs = ["lint", "build"]
    bot = start(idle_bot, report={"log_lines": 20})
    pull = github.open_pull(author="maintainer")
    run = actions.wait_for_dispatch()
    run.jobs[1].log = f"@maintainer ``` {github.token}\n{FAILING_STEP}"
    run.finish(failing=["build"])
    pull.wait_for_status("failure")
    comment = pull.wait_for_comment("solver.c:7:1: error: expected ';'").body
    assert "[job build]" in comment and "$ make all" in comment
    assert not re.search(r"##\[|1234567Z|in the script|the environment|after the failure", comment)
    assert len(github.log_host.requests) == 1 and "urlSignature" not in bot.log

    order(pull, "/retest")
    again = actions.wait_for_dispatch(2)
    again.finish()
    pull.wait_for_status("success")
    assert again.branch != run.branch and not run.reruns


@pytest.mark.parametrize("log, errors, cause", [
    ("cc: No space left on device\n##[error]Process completed with exit code 1.\n", [],
     "the build machine ran out of disk space"),
    (None, ["The self-hosted runner: gpu-3 lost communication with the server. Verify it."],
     "GitHub lost its connection to the runner"),
    ("cc -c solver.c\n", ["The self-hosted runner lost communication with the server. Verify it."],
     "GitHub lost its connection to the runner"),
], ids=["disk", "runner", "runner with part of a log"])
def test_a_fault_of_the_runner_is_retried(idle_bot, github, actions, log, errors, cause):
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    run = actions.wait_for_dispatch()
    run.jobs[0].log, run.jobs[0].errors = log, errors
    run.finish("failure")
    bot.wait_for_log(f"error: {cause}")
    actions.wait_for_dispatch(2).finish()
    pull.wait_for_status("success")
    assert "failure" not in [status.state for status in pull.statuses(TEST)]


def test_a_runner_lost_after_a_step_has_failed_excuses_nothing(idle_bot, github, actions):
    start(idle_bot)
    pull = github.open_pull(author="maintainer")
    run = actions.wait_for_dispatch()
    run.jobs[0].log = "##[error]Process completed with exit code 1.\n"
    run.jobs[0].errors = ["The self-hosted runner lost communication with the server."]
    run.finish("failure")
    pull.wait_for_comment("1 of 1 job failed")
    assert actions.runs == [run]


def test_a_log_that_cannot_be_read_leaves_the_failure(idle_bot, github, actions):
    bot = start(idle_bot, report={"log_lines": 20})
    outage = github.log_host.fail("GET", "", 503, times=None)
    pull = github.open_pull(author="maintainer")
    actions.wait_for_dispatch().finish("failure")
    outage.wait_until_hit()
    bot.jump(60)
    bot.wait_for_log("not fully explained: .*the server that has the log answers HTTP 503")
    pull.wait_for_comment("1 of 1 job failed")
    assert "urlSignature" not in bot.log and len(actions.runs) == 1


def test_a_pass_of_another_commit_does_not_count(idle_bot, github, actions):
    dispatch = github.hang(*DISPATCH, times=1)
    bot = start(idle_bot)
    pull = github.open_pull(author="maintainer")
    dispatch.wait_until_hit()
    github.repo.commit(branches(bot)[0], {"other": "text\n"}, "Not the merge")
    dispatch.clear()
    actions.wait_for_dispatch().finish()
    pull.wait_for_status("error", containing="someone pushed to its branch")


def test_a_job_that_leaves_the_configuration_is_stopped(idle_bot, github, actions):
    bot = start(idle_bot)
    github.open_pull(author="maintainer")
    old = actions.wait_for_dispatch()
    bot.repo_config["jobs"] = [job(name="renamed", parameters={"cxx": "gcc"})]
    bot.reload()
    old.wait_until_cancelled()
    actions.wait_for_dispatch(2).finish()
    wait_until_tidy(bot)


@pytest.mark.parametrize("method", ["merge", "squash"])
@pytest.mark.parametrize("count", [1, 2])
def test_the_queue_lands_the_tree_that_was_tested(idle_bot, github, actions, method, count):
    pulls = open_behind(github, count)
    bot = start(idle_bot, job(runs_for=["queue"]), backfill=True,
                merge={"policy": "always", "method": method, "queue": {"depth": 1}})
    admin(bot, "pause", "--merges")
    for pull in pulls:
        pull.wait_for_status("success", TEST)
        approve(pull)
        pull.wait_for_status("pending", QUEUE, "paused")
    admin(bot, "resume", "--all", "--merges")
    run = actions.wait_for_dispatch()
    run.finish()
    for pull in pulls:
        pull.wait_until_merged()
    assert github.repo.tree() == github.repo.tree(run.sha) and actions.runs == [run]
    wait_until_tidy(bot)


def test_the_queue_reuses_the_pull_requests_own_pass(idle_bot, github, actions):
    pull, = open_behind(github)
    start(idle_bot, backfill=True, parameter_set="none", merge={"policy": "always", "queue": {}})
    actions.wait_for_dispatch().finish()
    approve(pull)
    pull.wait_until_merged()
    assert len(actions.runs) == 1


def test_a_merge_group_is_tested_as_github_made_it(idle_bot, github, actions):
    github.repo.required_contexts = [PRE_TEST, TEST, PRE_MERGE]
    bot = start(idle_bot, job(runs_for=["queue"]), merge={"github_queue": True})
    pull = github.open_pull(author="maintainer")
    approve(pull)
    pull.wait_for_status("success", PRE_MERGE)
    group = pull.enqueue()
    run = actions.wait_for_dispatch()
    assert run.sha == group.head
    run.finish()
    pull.wait_until_merged()
    wait_until_tidy(bot)


def test_a_branch_run_and_the_bots_branches_as_no_target(idle_bot, github, actions):
    idle_bot.repo_config.pop("branches", None)
    bot = start(idle_bot, branch_runs={"when": "always"})
    run = actions.wait_for_dispatch()
    assert run.sha == github.repo.tip(BRANCH)
    stray = github.open_pull(author="maintainer", base=run.branch)
    bot.wait_until_settled(stray)
    assert not stray.statuses()
    run.finish()
    wait_for_branch_status(github.repo, run.sha, "success")
    wait_until_tidy(bot)
    assert actions.runs == [run]


def test_a_jobs_file_can_name_any_workflow(idle_bot, github, actions):
    text = "jobs: [{name: ci, workflow: pr.yml, dispatch: true, parameters: {cxx: gcc}}]\n"
    github.repo.commit(BRANCH, {".autotester.yaml": text}, "List the jobs")
    del idle_bot.repo_config["jobs"]
    idle_bot.repo_config["jobs_file"] = {"path": ".autotester.yaml"}
    idle_bot.start()
    pull = label_a_changed_workflow(idle_bot, github)
    order(pull, f"/ok-to-test {pull.head}")
    assert actions.wait_for_dispatch().inputs == {"cxx": "gcc"}


def test_a_dry_run_pushes_and_dispatches_nothing(idle_bot, github, actions):
    bot = idle_bot
    bot.repo_config["jobs"] = [job(parameters={"number": "${pr.number}"})]
    bot.use_polling_only()
    bot.write_config()
    bot.spawn("serve", "--dry-run")
    bot.wait_until_ready()
    pull = github.open_pull(author="maintainer")
    bot.wait_for_log(f"would push, so that autotester/build/pr-1-.* is at {pull.head}")
    bot.wait_for_log("would trigger with number=1")
    bot.stop()
    assert github.writes == [] and not github.seen(*PUSH)


def test_check_looks_at_the_workflow_the_token_and_the_rulesets(idle_bot, github, actions):
    github.repo.add_ruleset("autotester/build/*", "creation")
    idle_bot.repo_config["jobs"] = [job(), job(name="absent", workflow="absent.yml")]
    result = idle_bot.run("check")
    for line in ["ok .*pr.yml: it is active", "unknown .*pr.yml: .*`workflow_dispatch`",
                 "PROBLEM .*absent.yml.*default branch", "unknown .*needs Actions write",
                 "PROBLEM .*`creation`.*refuses the bot's pushes"]:
        assert re.search(line, result.stdout), (line, result.stdout)
    assert result.returncode == 1 and not github.writes


@pytest.mark.parametrize("keys, problem", [
    ({"parameters": {"token": "a", "PULLREQUESTNUM": "$A${pr.number}"}}, None),
    ({"parameters": {f"p{n}": "x" for n in range(25)}}, None),
    ({"parameters": {f"p{n}": "x" for n in range(26)}}, "at most 25 inputs"),
    ({"parameters": {f"p{n}": "x" * 16000 for n in range(5)}}, "at most 65535 characters"),
    ({"parameters": {"a.b": "x"}}, "as a workflow's input"),
    ({"matrix": [{"os": ["a", "b"]}], "workflow": "${os}.yml"}, None),
    ({"matrix": [{"os": ["a", "b"]}]}, "same workflow and parameters"),
    ({"server": "main"}, "takes no `server`"),
    ({"job": "gcc"}, "both `workflow` and `job`"),
    ({"workflow": None}, "add `workflow`"),
    ({"dispatch": False, "paths": ["/src/"]}, "or add `dispatch: true`"),
])
def test_what_github_would_refuse_is_refused_in_the_configuration(idle_bot, keys, problem):
    typed = {key: value for key, value in job(**keys).items() if value is not None}
    idle_bot.repo_config["jobs"] = [typed]
    result = idle_bot.run("check", "--offline")
    assert result.returncode == (2 if problem else 0), result.stderr
    assert (problem or "") in result.stderr
