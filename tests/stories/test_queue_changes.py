"""What a queue does when a job is taken from it."""

from harness import PRE_MERGE, TEST
from harness.jobs import order, set_jobs
from harness.merging import approve, start_merging
from harness.queue import QUEUE

CUDA = {"name": "cuda", "runs_for": ["queue"]}


def open_approved(github):
    pull = github.open_pull(author="maintainer")
    pull.wait_for_status("success", TEST)
    approve(pull)
    return pull


def remove_last_job(bot):
    bot.repo_config["jobs"].pop()
    bot.reload()


def test_removing_a_job_lands_nothing_that_owes_it_a_pass(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", CUDA, gcc="SUCCESS")
    start_merging(idle_bot, current_target=True)
    pull = open_approved(github)
    build = jenkins.wait_for_build(pull.head, "cuda")
    remove_last_job(idle_bot)
    build.wait_until_aborted()
    pull.wait_for_status("failure", QUEUE, "cuda left the configuration")
    pull.wait_for_comment("If this change may do without it")
    assert not pull.merged

    order(pull, "/retest")
    pull.wait_until_merged()


def test_a_merge_group_names_the_job_that_was_removed(idle_bot, github, jenkins):
    set_jobs(idle_bot, "gcc", CUDA, gcc="SUCCESS")
    idle_bot.repo_config["merge"] = {"github_queue": True}
    idle_bot.start()
    pull = open_approved(github)
    pull.wait_for_status("success", PRE_MERGE)
    group = pull.enqueue()
    jenkins.wait_for_build(group.head, "cuda")
    remove_last_job(idle_bot)
    assert "cuda" in group.wait_for_status("error", TEST).description
