"""Faults found in the review of jobs files and `if_labels`. Each story fails until it is mended."""

import time

import pytest
import yaml

from harness import BRANCH, PRE_MERGE, PRE_TEST, TEST
from harness.jobs import built, order, set_jobs
from harness.merging import approve, merge_calls
from harness.queue import Project
from test_jobs_file import ONE, PATH, propose, queue_project, use_file

GPU = {"name": "cuda", "if_labels": ["gpu"]}


def within(seconds, condition):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.05)
    return bool(condition())


def gpu_project(bot, **merge):
    project = Project(bot, jobs=("gcc", "cuda"), **merge)
    bot.repo_config["jobs"][1]["if_labels"] = ["gpu"]
    return project


# A merge without a job whose label is on.

def test_a_label_counts_in_the_queue_under_the_targets_newer_file(idle_bot, jenkins):
    gcc = {"name": "gcc", "runs_for": ["queue"]}
    clang = {"name": "clang", "runs_for": ["queue"], "if_labels": ["gpu"]}
    project = queue_project(idle_bot, yaml.safe_dump({"jobs": [gcc]}))
    pull = project.open()
    project.repo.commit(BRANCH, {PATH: yaml.safe_dump({"jobs": [gcc, clang]})})
    pull.label("gpu")
    idle_bot.wait_until_settled(pull)
    approve(pull)
    pull.wait_until_merged()
    assert built(jenkins) == ["clang", "gcc"]


def test_a_label_set_in_githubs_queue_adds_its_job(idle_bot, github, jenkins):
    github.repo.required_contexts = []
    project = gpu_project(idle_bot, github_queue=True)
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
    assert built(jenkins) == ["cuda", "gcc"]


def test_a_label_that_is_read_just_before_landing_adds_its_job(idle_bot, github, jenkins):
    idle_bot.use_polling_only()
    project = gpu_project(idle_bot)
    idle_bot.start()
    project.hold()
    pull = project.open()
    project.enter(pull)
    project.wait_for_trials(1)

    def label_on_the_last_read(_, serve):
        row, = idle_bot.query("SELECT ready_ms FROM pulls WHERE number = ?", pull.number)
        if row["ready_ms"] and idle_bot.now() * 1000 > row["ready_ms"] + 1000 \
                and not merge_calls(pull):
            pull.label("gpu")
        return serve()

    github.intercept("GET", f"/pulls/{pull.number}$", label_on_the_last_read, times=None)
    project.release()
    pull.wait_until_merged()
    assert idle_bot.query("SELECT * FROM runs WHERE subject = ? AND job_labels LIKE '%gpu%'",
                          pull.number), "the bot has not seen the label, so this shows nothing"
    assert built(jenkins) == ["cuda", "gcc"]


def test_a_label_that_only_the_events_show_holds_the_merge(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", GPU, gcc="SUCCESS")
    idle_bot.repo_config["merge"] = {"policy": "always"}
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success")
    idle_bot.wait_until_settled(pull)
    pull.lag_reads()
    pull.label("gpu")
    approve(pull)
    assert not within(6, lambda: pull.merged)


def test_only_a_maintainer_takes_a_job_away(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", GPU, gcc="SUCCESS")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success")
    pull.label("gpu")
    jenkins.wait_for_build(pull.head, "cuda")
    pull.wait_for_status("pending")
    pull.unlabel("gpu", by="triager")
    idle_bot.wait_until_settled(pull)
    assert pull.status().state != "success"


def test_taking_the_label_off_after_a_failure_in_the_queue_gives_no_merge(idle_bot, jenkins):
    project = gpu_project(idle_bot)
    idle_bot.start()
    pull = project.open("breaks-cuda")
    pull.label("gpu")
    project.hold()
    project.enter(pull)
    for trial in project.wait_for_trials(2):
        trial.build.finish("SUCCESS" if trial.passed else "FAILURE")
    project.wait_for_trials(3)  # The queue has seen the failure, and is making sure of it.
    pull.unlabel("gpu")
    assert not within(8, lambda: pull.merged)


# Jobs outside `allow`.

def test_narrowing_allow_stops_an_optional_job_of_a_run_that_has_passed(idle_bot, github, jenkins):
    bot = use_file(idle_bot, ONE + "  - {name: deploy, required: false}\n", result=None, allow="*")
    bot.config["jenkins"]["main"]["max_builds"] = 2
    bot.start()
    pull = github.open_pull(author="maintainer")
    deploy = jenkins.wait_for_build(pull.head, "deploy")
    jenkins.wait_for_build(pull.head, "ci-one").finish()
    pull.wait_for_status("success")
    bot.repo_config["jobs_file"]["allow"] = ["ci-*"]
    bot.reload()
    pull.wait_for_status("error", containing="no good jobs file")
    assert within(5, lambda: not deploy.building)


def test_a_waiting_build_outside_allow_does_not_start_while_git_is_down(idle_bot, github, jenkins):
    bot = use_file(idle_bot, ONE + "  - deploy\n", result=None, allow="*")
    bot.config["jenkins"]["main"]["max_builds"] = 1
    bot.start()
    pull = github.open_pull(author="maintainer")
    first = jenkins.wait_for_build(pull.head, "ci-one")
    git = github.fail("GET", "info/refs", 503, times=None)
    bot.repo_config["jobs_file"]["allow"] = ["ci-*"]
    bot.reload()
    git.wait_until_hit(2)  # The pull request has been refreshed under the new `allow`.
    first.finish()
    assert not within(5, lambda: "deploy" in built(jenkins))


@pytest.mark.parametrize("job", ["project/publish/main", "project/publ\u0131sh"],
                         ids=["a child", "dotless i"])
def test_an_exception_to_allow_cannot_be_spelt_around(idle_bot, job):
    bot = use_file(idle_bot)
    bot.repo_config["jobs_file"]["allow"] = ["project/**", "!project/publish"]
    file = bot.directory / "jobs.yaml"
    file.write_text(f"jobs: [{{name: a, job: '{job}'}}]")
    assert bot.run("check", "--offline", "--jobs-file", file).returncode


# The admin changes the configuration.

def test_a_copy_that_the_admin_has_made_invalid_does_not_count_as_a_mending(idle_bot, github):
    bot = use_file(idle_bot, "jobs: [", allow="*")
    bot.start()
    fix = propose(github, "jobs: [deploy]")
    fix.wait_for_status("success", containing="mends")
    bot.repo_config["jobs_file"]["allow"] = ["ci-*"]
    bot.reload()
    assert within(8, lambda: fix.status().state == "failure"), fix.status().description


def test_a_job_moves_to_the_file_once_the_admin_lets_go_of_it(idle_bot, github):
    bot = use_file(idle_bot, ONE)
    bot.repo_config["jobs"] = ["ci-one"]
    bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("error", containing="no good jobs file")
    github.advance(60)
    bot.wait_until_settled(pull)
    time.sleep(3)
    del bot.repo_config["jobs"]
    bot.reload()
    assert within(8, lambda: pull.status().state == "success"), pull.status().description


def test_a_file_is_judged_again_once_the_admin_adds_its_server(idle_bot, github):
    bot = use_file(idle_bot, "jobs: [{name: ci-one, server: big}]")
    bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("error", containing="no good jobs file")
    bot.config["jenkins"] = {"big": bot.config["jenkins"]["main"]}
    bot.reload()
    pull.comment("Any news?", by="outsider")
    assert within(8, lambda: pull.status().state == "success"), pull.status().description


# Smaller ones.

def test_an_outsiders_label_and_one_failed_read_cost_no_place_in_the_queue(idle_bot, github):
    project = gpu_project(idle_bot)
    idle_bot.start()
    pull = project.open()
    pull.label("gpu", by="triager")
    project.hold()
    project.enter(pull)
    build = project.wait_for_trials(1)[0].build
    events = github.fail("GET", "/events", 502, times=None)
    pull.comment("Any news?", by="outsider")
    events.wait_until_hit()
    assert not within(5, lambda: not build.building)


def test_a_label_comes_off_a_running_retest(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", GPU, gcc="SUCCESS")
    idle_bot.start()
    pull = github.open_pull(author="maintainer")
    pull.label("gpu")
    jenkins.wait_for_build(pull.head, "cuda").finish("FAILURE")
    pull.wait_for_status("failure")
    order(pull, "/retest")
    idle_bot.wait_for(lambda: built(jenkins).count("cuda") == 2, "the second build")
    pull.unlabel("gpu")
    assert within(6, lambda: pull.status().state == "success"), pull.status().description


def test_a_bad_copy_stops_counting_once_the_admin_removes_jobs_file(idle_bot, github):
    bot = use_file(idle_bot, ONE)
    bot.start()
    pull = propose(github, None)
    pull.wait_for_status("failure", containing=PATH)
    del bot.repo_config["jobs_file"]
    bot.repo_config["jobs"] = ["ci-one"]
    bot.reload()
    assert within(8, lambda: pull.status().state == "success"), bot.log[-1500:]


def test_a_command_is_answered_on_unrelated_history(idle_bot, github):
    use_file(idle_bot, ONE).start()
    with github.lock:
        pull = github.open_pull(author="maintainer")
        root = github.repo.make_commit(None, {PATH: ONE}, "Start afresh")
        github.repo.write_ref(f"refs/heads/{BRANCH}", root)
    pull.wait_for_status("failure", containing="Cannot be merged")
    earlier = len(pull.wait_for_comment("") and pull.bot_comments)
    command = pull.comment("/test ci-one")
    assert within(6, lambda: command.reactions or len(pull.bot_comments) > earlier)


def test_a_renamed_server_is_followed_by_the_files_jobs(idle_bot, github, jenkins):
    bot = use_file(idle_bot, ONE + "  - {name: ci-two, needs: [ci-one]}\n", result=None)
    bot.start()
    pull = github.open_pull(author="maintainer")
    jenkins.wait_for_build(pull.head, "ci-one")
    bot.config["jenkins"] = {"big": bot.config["jenkins"]["main"]}
    bot.reload()
    pull.comment("Any news?", by="outsider")
    assert within(6, lambda: bot.query("SELECT * FROM jobs WHERE server = 'big'"))


def test_the_copies_of_pull_requests_are_not_kept_in_memory(idle_bot, github):
    def resident_mb():
        with open(f"/proc/{idle_bot.process.pid}/statm") as statm:
            return int(statm.read().split()[1]) // 256

    def large(salt):  # 3 KB of text
        axis = list(range(100))
        return yaml.safe_dump({"jobs": [{
            "name": "a", "job": "ci-one", "matrix": [{"x": axis, "y": axis[:]}],
            "parameters": {"P": f"{salt} ${{x}} ${{y}} " + "p" * 1900}}]})

    idle_bot.env["ASAN_OPTIONS"] = idle_bot.env.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
    use_file(idle_bot, ONE).start()
    sizes = []
    for salt in range(4):
        pull = propose(github, large(salt))
        pull.wait_for_status("success")
        pull.close()
        sizes.append(resident_mb())
    assert sizes[-1] - sizes[0] < 30, sizes
