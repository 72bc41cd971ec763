"""The bot's first sight of a repository, and what it finds after being away."""

import pytest

from harness import INSPECTED, JOB, PRE_TEST, REPO, TEST, inspect

WAYS_TO_BE_TAKEN_UP = {
    "push": lambda pull: pull.push(),
    "reopening": lambda pull: (pull.close(), pull.reopen()),
    "retarget": lambda pull: pull.retarget("release"),
    "review": lambda pull: pull.review("COMMENTED"),
    "command": lambda pull: pull.comment(f"/ok-to-test {pull.head}"),
    "label": lambda pull: pull.label("AT: RETEST"),
}


def start_later(bot):
    """GitHub's stamps are whole seconds; this puts all that has happened clearly in the past."""
    bot.github.advance(5)
    bot.start()
    bot.github.advance(5)


def test_taking_over_writes_nothing(idle_bot, github, jenkins):
    pulls = [github.open_pull(), github.open_pull(author="maintainer"), github.open_pull()]
    start_later(idle_bot)
    idle_bot.wait_for_log("kokkos-kernels: taken over, with 3 open pull requests")
    pulls[0].comment("Any news?", by="outsider")
    pulls[1].label("enhancement")
    pulls[2].close()
    github.repo.commit("develop", {"news.txt": "More\n"})
    idle_bot.restart()
    for pull in pulls:
        idle_bot.wait_until_settled(pull)
    assert not github.writes and not jenkins.triggers


@pytest.mark.parametrize("polling", [False, True], ids=["webhooks", "polling"])
def test_each_way_of_being_taken_up(idle_bot, github, polling):
    idle_bot.use_polling_only() if polling else idle_bot.use_webhooks_only()
    github.repo.create_branch("release")
    pulls = {way: github.open_pull(title=way) for way in WAYS_TO_BE_TAKEN_UP}
    bystander = github.open_pull()
    start_later(idle_bot)
    for way, act in WAYS_TO_BE_TAKEN_UP.items():
        act(pulls[way])
    for way, pull in pulls.items():
        pull.wait_for_status("success" if way == "command" else "pending", PRE_TEST)
    assert not bystander.statuses() and not bystander.bot_comments


@pytest.mark.parametrize("backfill", [False, True], ids=["review", "backfill"])
def test_earlier_labels_and_commands_count_for_nothing(idle_bot, github, jenkins, backfill):
    idle_bot.repo_config["backfill"] = backfill
    labelled, commanded, closed = (github.open_pull() for _ in range(3))
    github.advance(60)
    labelled.label(INSPECTED)
    for pull in commanded, closed:
        pull.comment(f"/ok-to-test {pull.head}")
    closed.close()
    start_later(idle_bot)
    closed.reopen()
    for pull in labelled, commanded, closed:
        if not backfill:
            pull.review("COMMENTED")
        pull.wait_for_status("pending", PRE_TEST)
    for pull in labelled, commanded, closed:
        idle_bot.wait_until_settled(pull)
        assert {status.state for status in pull.statuses(PRE_TEST)} == {"pending"}
    assert not jenkins.triggers

    inspect(labelled)  # The old label is gone, so that a maintainer can set it again.
    jenkins.wait_for_build(labelled.head)


def test_backfill_can_be_turned_on_later(idle_bot, github, jenkins):
    trusted, other = github.open_pull(author="maintainer"), github.open_pull()
    start_later(idle_bot)
    idle_bot.repo_config["backfill"] = True
    idle_bot.restart()
    jenkins.wait_for_build(trusted.head)
    other.wait_for_comment("Requires Inspection")


def test_nothing_is_missed_after_downtime(idle_bot, github, jenkins):
    dormant = github.open_pull()
    start_later(idle_bot)
    labelled, running = github.open_pull(), github.open_pull(author="maintainer")
    labelled.wait_for_comment("Requires Inspection")
    build = jenkins.wait_for_build(running.head)
    idle_bot.stop()

    github.advance(60)
    labelled.label(INSPECTED)
    dormant.comment(f"/ok-to-test {dormant.head}")
    running.close()
    new = github.open_pull(author="maintainer")
    github.advance(30 * 24 * 3600)
    idle_bot.start()

    for pull in labelled, dormant, new:
        jenkins.wait_for_build(pull.head)
    build.wait_until_aborted()


def test_a_repository_that_returns_to_the_configuration_catches_up(bot, github, jenkins):
    github.create_repo("example/other")
    bot.stop()
    before, bot.config["repos"] = bot.config["repos"], {}
    bot.add_repo("example/other", [JOB])
    bot.start()
    pull = github.open_pull(author="maintainer")
    github.webhooks.wait_until_idle()
    bot.stop()
    assert not github.seen("POST|PUT|PATCH|DELETE", REPO)

    bot.config["repos"] = before
    bot.start()
    jenkins.wait_for_build(pull.head)


def test_uncovered_branches_are_not_touched(idle_bot, github, jenkins):
    idle_bot.repo_config["branches"] = ["develop"]
    github.repo.create_branch("experiment")
    idle_bot.start()
    pull = github.open_pull(author="maintainer", base="experiment")
    pull.label(INSPECTED)
    pull.comment(f"/ok-to-test {pull.head}")
    idle_bot.wait_until_settled(pull)
    assert not github.writes and not jenkins.triggers

    pull.retarget("develop")
    jenkins.wait_for_build(pull.head).finish("SUCCESS")
    pull.wait_for_status("success", TEST)
