"""`jobs_file`: the jobs that a repository keeps for itself."""

import json

import pytest
import yaml

from harness import ALIAS, BRANCH, PARAMETERS, PRE_MERGE, PRE_TEST, TEST
from harness.admin import admin, wait_for_status_text
from harness.branches import wait_for_branch_status, wait_for_tip_build
from harness.jobs import assert_refused, built, order
from harness.merging import approve
from harness.process import ROOT, Process
from harness.queue import QUEUE, Project
from harness.steps import inspect

PATH = ".ci/autotester.yaml"
ONE = "jobs:\n  - ci-one\n"
TWO = ONE + "  - ci-two\n"
DEPLOY = ONE + "  - {name: ship, job: deploy}\n"


def use_file(bot, *versions, result="SUCCESS", allow="ci-*"):
    for job in "ci-one", "ci-two", "deploy":
        bot.servers[0].add_job(job, PARAMETERS, result=result)
    bot.repo_config.pop("jobs", None)
    bot.repo_config["jobs_file"] = {"path": PATH, "allow": [allow]}
    for text in versions:
        bot.github.repo.commit(BRANCH, {PATH: text})
    return bot


def propose(github, text, **more):
    return github.open_pull(author="maintainer", files={PATH: text, **more})


def jobs_of(jenkins, pull):
    return sorted(build.job.name for build in jenkins.builds
                  if build.parameters[f"{ALIAS}_SOURCE_SHA"] == pull.head)


@pytest.mark.threads
def test_a_pull_requests_own_copy_never_decides(idle_bot, github, jenkins):
    use_file(idle_bot, ONE).start()
    adding = github.open_pull(files={PATH: TWO})
    inspect(adding)
    adding.wait_for_status("success")
    assert built(jenkins) == ["ci-one"]

    adding.merge()
    dropping = propose(github, "ignore_paths: ['**']\n" + ONE)
    dropping.wait_for_status("success", containing="2 jobs")
    assert jobs_of(jenkins, dropping) == ["ci-one", "ci-two"]


def test_a_job_outside_allow_never_runs(idle_bot, github, jenkins):
    use_file(idle_bot, ONE).start()
    pull = propose(github, DEPLOY)
    pull.wait_for_status("failure", containing=f"{PATH}:3:23: the Jenkins job `deploy` is not")
    pull.wait_for_comment("`allow` to [ci-*]")
    assert not jenkins.triggers

    pull.merge()
    other = github.open_pull(author="maintainer")
    other.wait_for_status("success", containing="last good jobs file")
    other.wait_for_comment(f"{PATH}:3:23")
    refused = other.comment("/test ship")
    other.wait_for_comment("was not accepted")
    assert built(jenkins) == ["ci-one"] and not refused.reactions


@pytest.mark.parametrize("broken", ["jobs: [", None], ids=["broken", "gone"])
def test_the_last_good_file_tests_the_change_that_mends_it(idle_bot, github, jenkins, broken):
    use_file(idle_bot, TWO, ONE, broken).start()  # The bot has never seen the good ones.
    fix = propose(github, TWO, **{"solver.c": "text"})
    fix.wait_for_status("success", containing="last good jobs file")
    assert built(jenkins) == ["ci-one"]
    wait_for_status_text(idle_bot, f"on {BRANCH}: at the last fetch it was broken")
    idle_bot.wait_until_ready()

    fix.merge()
    status = github.open_pull(author="maintainer").wait_for_status("success", containing="2 jobs")
    assert "jobs file" not in status.description
    idle_bot.wait_for(lambda: "broken" not in admin(idle_bot, "status"), "the problem to go")


@pytest.mark.parametrize("runs_for", [["pull", "queue"], ["queue"]], ids=["both", "queue"])
def test_a_file_that_names_a_missing_job_can_be_mended(idle_bot, jenkins, runs_for):
    text = yaml.safe_dump({"jobs": [{"name": "clang", "runs_for": runs_for}]})
    project = queue_project(idle_bot, text, lacks="clang")
    fix = project.open(PATH, queue_file("gcc"))
    fix.wait_for_comment("its jobs have not been tried")
    project.enter(fix)
    fix.wait_until_merged()
    assert not jenkins.builds


def test_with_no_good_file_only_its_mending_passes(idle_bot, github, jenkins):
    use_file(idle_bot, "jobs: [").start()
    other, mixed = github.open_pull(author="maintainer"), propose(github, ONE, **{"a.c": "text"})
    for pull in other, mixed:
        pull.wait_for_status("error", containing="no good jobs file")
    fix = propose(github, ONE)
    fix.wait_for_status("success", containing="mends")
    assert not jenkins.triggers

    fix.merge()
    for pull in other, mixed:
        pull.wait_for_status("success", containing="1 job")


@pytest.mark.parametrize("text, cause", [
    (None, "there is no such file"),
    ("", ":1:1: the file is empty\n"),
    ("ignore_paths: [docs]", "`jobs` is missing"),
    (ONE + "trusted: {users: [outsider]}\n", ":3:1: unknown key `trusted`"),
    (ONE + "#" * 1024 * 1024, "larger than 1024 KiB"),
    ("jobs: [{name: a, job: 'ci-${matrix.to}', matrix: {to: [one, ../deploy]}}]", ":1:"),
    ("jobs: [{name: a, job: ci-one, parameters: {A: {env: GITHUB_TOKEN}}}]", ":1:"),
    ("jobs: [{name: a, '``` @admin <b>': 1}]", ":1:19: unknown key `…`"),
], ids=["deleted", "empty", "no jobs", "admin's key", "large", "axis", "a secret", "markup"])
def test_a_bad_copy_fails_its_pull_request(idle_bot, github, jenkins, text, cause):
    use_file(idle_bot, ONE).start()
    pull = propose(github, text)
    pull.wait_for_status("failure", containing=PATH)
    assert cause in pull.wait_for_comment("cannot be used").body
    assert not jenkins.triggers


def test_each_version_is_read_once_however_it_is_saved(idle_bot, github, jenkins):
    bot = use_file(idle_bot, "\ufeffJobs :  \r\n  - ci-one \t\r\n\r\n  - ci-two", allow="CI-*")
    bot.start()
    for number in range(3):
        github.repo.commit(BRANCH, {"news": f"{number}\n"})
        github.open_pull(author="maintainer").wait_for_status("success", containing="2 jobs")
    assert bot.log.count(f"of {PATH}: it is good") == 1


def test_a_run_keeps_its_version_across_a_restart(idle_bot, github, jenkins):
    bot = use_file(idle_bot, ONE, result=None).start()
    pull = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(pull.head, "ci-one")
    github.repo.commit(BRANCH, {PATH: "jobs: [ci-two]"})
    bot.crash_and_restart()
    build.finish("FAILURE")
    pull.wait_for_status("failure")
    assert built(jenkins) == ["ci-one"]

    order(pull, "/retest")
    jenkins.wait_for_build(pull.head, "ci-two").finish()
    pull.wait_for_status("success")


@pytest.mark.threads
def test_the_admin_changes_the_configuration_under_it(idle_bot, github, jenkins):
    bot = use_file(idle_bot, ONE, TWO, result=None)
    setting = bot.repo_config.pop("jobs_file")
    bot.repo_config["jobs"] = ["ci-one", "ci-two"]
    bot.start()
    pull = github.open_pull(author="maintainer")
    one, two = (jenkins.wait_for_build(pull.head, job) for job in ("ci-one", "ci-two"))

    del bot.repo_config["jobs"]
    bot.repo_config["jobs_file"] = setting
    bot.reload()
    bot.wait_for_log(f"of {PATH}: it is good")
    bot.wait_until_settled(pull)
    assert one.building and two.building
    assert "ci-two" in admin(bot, "cancel", "--job", "CI-TWO", "--dry-run")

    setting["allow"] = ["ci-one"]
    bot.reload()
    two.wait_until_aborted()
    one.finish()
    pull.wait_for_status("error", containing="ci-two")
    assert len(jenkins.triggers) == 2


def test_no_build_starts_while_it_is_unknown_what_is_allowed(idle_bot, github, jenkins):
    bot = use_file(idle_bot, ONE + "  - deploy\n", result=None, allow="*")
    bot.config["jenkins"]["main"]["max_builds"] = 1
    bot.start()
    pull = github.open_pull(author="maintainer")
    first = jenkins.wait_for_build(pull.head, "ci-one")
    git = github.fail("GET", "info/refs", 503, times=None)
    bot.repo_config["jobs_file"]["allow"] = ["ci-*"]
    bot.reload()
    git.wait_until_hit(2)
    first.finish()
    bot.wait_for(lambda: bot.query("SELECT * FROM builds WHERE ended_ms > 0"), "a free slot")
    git.clear()
    pull.wait_for_status("error", containing="no good jobs file")
    assert built(jenkins) == ["ci-one"]


@pytest.mark.parametrize("text, before, after", [
    (ONE, {"jobs": ["ci-one"]}, "main"), ("jobs: [{name: ci-one, server: big}]", {}, "big"),
], ids=["a job of the same name", "a missing server"])
def test_the_admin_makes_a_file_good(idle_bot, github, text, before, after):
    bot = use_file(idle_bot, text)
    bot.repo_config.update(before)
    bot.start()
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("error", containing="no good jobs file")
    github.advance(60)
    bot.wait_until_settled(pull)
    bot.repo_config.pop("jobs", None)
    bot.config["jenkins"] = {after: bot.config["jenkins"]["main"]}
    bot.reload()
    pull.wait_for_status("success")


def test_a_command_is_answered_when_no_file_can_be_read(idle_bot, github):
    use_file(idle_bot, ONE).start()
    with github.lock:
        pull = github.open_pull(author="maintainer")
        root = github.repo.make_commit(None, {PATH: ONE}, "Start afresh")
        github.repo.write_ref(f"refs/heads/{BRANCH}", root)
    pull.wait_for_status("failure", containing="Cannot be merged")
    assert_refused(pull, "/test ci-one", "must name a job")


@pytest.mark.parametrize("job, is_allowed", [
    ("Project/gpu/Cuda", True), ("project/publish-docs", True), ("project/publish", False),
    ("project/publish/main", False), ("project/publ\u0131sh", False), ("other/project/a", False),
])
def test_what_allow_takes(idle_bot, job, is_allowed):
    use_file(idle_bot).repo_config["jobs_file"]["allow"] = ["project/**", "!project/publish"]
    file = idle_bot.directory / "jobs.yaml"
    file.write_text(f"jobs: ['{job}']")
    result = idle_bot.run("check", "--offline", "--jobs-file", file)
    assert result.returncode == 0 if is_allowed else "is not allowed" in result.stderr


def test_branch_runs_go_by_the_tips_file(idle_bot, github, jenkins):
    bot = use_file(idle_bot, "jobs: [")
    bot.repo_config["branch_runs"] = {"when": "always"}
    bot.start()
    bot.wait_for(lambda: "no good jobs file" in admin(bot, "status"), "the branch's trouble")
    wait_for_branch_status(github.repo, github.repo.commit(BRANCH, {PATH: ONE}), "success")
    wait_for_tip_build(jenkins, github.repo.commit(BRANCH, {PATH: TWO}), "ci-two")
    tip = github.repo.commit(BRANCH, {PATH: DEPLOY})
    wait_for_branch_status(github.repo, tip, "success", "last good jobs file")
    assert "deploy" not in built(jenkins)


def queue_file(*jobs):
    return yaml.safe_dump({"jobs": [{"name": job, "runs_for": ["queue"]} for job in jobs]})


def queue_project(bot, text, lacks=None, **merge):
    project = Project(bot, jobs=tuple(job for job in ("gcc", "clang") if job != lacks), **merge)
    del bot.repo_config["jobs"]
    bot.repo_config["jobs_file"] = {"path": PATH, "allow": ["gcc", "clang"]}
    project.repo.commit(BRANCH, {PATH: text})
    bot.start()
    return project


def test_the_queue_goes_by_the_targets_file(idle_bot, jenkins):
    project = queue_project(idle_bot, queue_file("gcc"))
    change = project.open(PATH, queue_file("gcc", "clang"))
    project.enter(change)
    change.wait_until_merged()
    assert built(jenkins) == ["gcc"]

    later = project.open()
    project.enter(later)
    project.wait_until_landed(later)


def test_a_label_counts_in_the_queue_under_the_targets_newer_file(idle_bot, jenkins):
    project = queue_project(idle_bot, queue_file("gcc"))
    pull = project.open()
    pull.label("gpu")
    labelled = "- {name: clang, runs_for: [queue], if_labels: [gpu]}\n"
    project.repo.commit(BRANCH, {PATH: queue_file("gcc") + labelled})
    project.enter(pull)
    project.wait_until_landed(pull)


def test_the_queue_lands_the_mending_of_a_file_that_was_never_good(idle_bot):
    project = queue_project(idle_bot, "jobs: [")
    fix = project.open(PATH, queue_file("gcc", "clang"))
    project.enter(fix)
    fix.wait_until_merged()
    later = project.open()
    project.enter(later)
    project.wait_until_landed(later)


def test_the_queue_lands_nothing_while_the_admin_allows_no_version(idle_bot, jenkins):
    project = queue_project(idle_bot, queue_file("gcc", "clang"))
    project.hold()
    pull = project.open()
    project.enter(pull)
    project.wait_for_trials(2)
    idle_bot.repo_config["jobs_file"]["allow"] = ["gcc"]
    idle_bot.reload()
    pull.wait_for_status("error", TEST, "no good jobs file")
    project.wait_until_tidy()
    assert not pull.merged and pull.status(QUEUE).state != "success"

    project.release()
    idle_bot.repo_config["jobs_file"]["allow"] = ["gcc", "clang"]
    idle_bot.reload()
    project.wait_until_landed(pull)


def test_githubs_queue_goes_by_the_targets_file(idle_bot, github, jenkins):
    github.repo.required_contexts = []
    project = queue_project(idle_bot, queue_file("gcc"), github_queue=True)
    project.repo.required_contexts = [PRE_TEST, TEST, PRE_MERGE]
    pull = project.open(PATH, queue_file("clang"))
    approve(pull)
    pull.wait_for_status("success", PRE_MERGE)
    pull.enqueue()
    pull.wait_until_merged()
    assert built(jenkins) == ["gcc"]


def test_the_cccl_example_gives_the_same_plan_from_a_file(tmp_path):
    example = ROOT / "config/examples/cccl.yaml"
    config = yaml.safe_load(example.read_text())
    repo = config["repos"]["example/cccl"]
    moved = {key: repo.pop(key)
             for key in ("ignore_paths", "projects", "axis_defaults", "axes", "jobs")}
    repo["jobs_file"] = {"path": PATH, "allow": ["**"]}
    (tmp_path / "autotester.yaml").write_text(yaml.safe_dump(config))
    (tmp_path / "jobs.yaml").write_text(yaml.safe_dump(moved, sort_keys=False))

    def plan(*args):
        result = Process(tmp_path).run("plan", "--json", "example/cccl", *args)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["jobs"]

    sizes = []
    for paths in [], ["--changed", "thrust/a.h"], ["--changed", "docs/a.md"]:
        jobs = plan("--jobs-file", "jobs.yaml", *paths)
        assert jobs == plan("--config", str(example), *paths)
        sizes.append(len(jobs))
    assert sizes[0] == 421 > sizes[1] > sizes[2]


def test_a_contributor_tries_a_file_with_no_configuration(tmp_path):
    file = tmp_path / "autotester.yaml"  # The name that a configuration would have.
    file.write_text(ONE + "  - {name: gpu, server: big, if_labels: [gpu]}\n")

    def run(*args):
        return Process(tmp_path).run(*args, "--jobs-file", file.name)

    checked = run("check", "--offline")
    assert checked.returncode == 0 and "is a valid jobs file" in checked.stdout
    assert "without the admin's `allow`" in checked.stderr
    for more, names in ([], ["ci-one"]), (["--label", "GPU"], ["ci-one", "gpu"]):
        planned = json.loads(run("plan", "a/b", "--json", *more).stdout)
        assert [job["name"] for job in planned["jobs"]] == names

    file.write_text(ONE + "  - {name: gpu, need: [ci-one]}\n")
    refused = run("check", "--offline")
    assert refused.returncode and "autotester.yaml:3:17: unknown key `need`" in refused.stderr


def test_check_takes_a_file_with_the_admins_configuration(idle_bot, jenkins):
    bot = use_file(idle_bot, ONE)
    file = bot.directory / "jobs.yaml"
    file.write_text(DEPLOY)
    refused = bot.run("check", "--offline", "--jobs-file", file)
    assert refused.returncode and "jobs.yaml:3:23: the Jenkins job `deploy`" in refused.stderr
    file.write_text("jobs: [ci-absent]")
    assert "ci-absent" in bot.run("check", "--jobs-file", file).stdout

    bot.repo_config["jobs"] = ["CI-Absent"]
    assert "cannot replace it" in bot.run("check", "--offline", "--jobs-file", file).stderr
    del bot.repo_config["jobs_file"]
    assert "sets no `jobs_file`" in bot.run("check", "--offline", "--jobs-file", file).stderr


def test_check_reads_the_default_branchs_file(idle_bot, github):
    bot = use_file(idle_bot)
    for text, status, finding in [
        (None, 1, "commit the file to the default branch"),
        (ONE + "#" * 1024 * 1024, 1, "at most 1 MB"),
        (DEPLOY, 1, f"{PATH}:3:23: the Jenkins job `deploy`"),
        ("jobs: [ci-absent]", 1, "ci-absent"),
        (ONE + "  - {name: ci-two, if_labels: [gpuu]}\n", 0, "it has no label `gpuu`"),
    ]:
        if text:
            github.repo.commit(BRANCH, {PATH: text})
        result = bot.run("check")
        assert (result.returncode, finding in result.stdout) == (status, True), result.stdout
