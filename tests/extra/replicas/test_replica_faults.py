"""Replicas that die, freeze or lose the database."""

import re
from collections import Counter
from contextlib import closing

from fakes.waiting import wait_for
from harness import BRANCH, JOB, PARAMETERS, PRE_TEST, REPO, TEST, inspect
from harness.deliveries import opened, post
from harness.merging import AUTOMERGE, approve, merge_calls

EXECUTOR = "jenkins main"
WRITE_LOCK = 7022647098096120692  # As in bot/store/postgres.c.


def builds_of(jenkins, pull):
    return [build for build in list(jenkins.builds) if pull.head in build.parameters.values()]


def assert_no_double_comment(pull):
    texts = Counter(re.sub(r"<!-- autotester:.*", "", each.body) for each in pull.bot_comments)
    markers = Counter(re.search(r"autotester:\S+ -->", each.body)[0] for each in pull.bot_comments)
    assert set(texts.values()) == set(markers.values()) == {1}


def freeze_between_transactions(replicas, bot):
    """In one it would lose its connection, and that would refuse its work before its lease did."""
    replicas.freeze(bot)
    if replicas.database.query("SELECT 1 FROM pg_stat_activity WHERE state <> 'idle'"
                               " AND application_name = ?", bot.directory.name):
        replicas.thaw(bot)
        return False
    return True


def test_every_promise_holds_through_a_kill_a_freeze_and_a_restart_of_postgresql(
    make_replicas, github, jenkins, cluster
):
    replicas = make_replicas(3)
    repos = [github.repo, *(github.create_repo(f"example/{name}", BRANCH) for name in "ab")]
    for bot in replicas:
        for repo in repos:
            bot.add_repo(repo.full_name, [JOB]).update(
                alias="KOKKOSKERNELS", merge={"policy": "label"})
    replicas.start()

    def open_round(author):
        pulls = [repo.open_pull(author=author) for repo in repos]
        everyone.extend(pulls)
        return pulls

    def finish(pulls, result):
        for pull in pulls:
            jenkins.wait_for_build(pull.head).finish(result)
            verdicts[pull] = result.lower()

    everyone, verdicts = [], {}
    early, inspected, uninspected = map(open_round, ["maintainer", "outsider", "outsider"])
    for pull in early:
        pull.wait_for_comment("▶️ STARTED")
        approve(pull)
        pull.label(AUTOMERGE)

    # Jenkins takes a trigger, and its sender is frozen before the reply.
    frozen = replicas.holder(EXECUTOR)
    killed = max((bot for bot in replicas if bot is not frozen),
                 key=lambda bot: bot is replicas.holder("writer"))
    [survivor] = set(replicas) - {frozen, killed}
    reply = jenkins.hang("POST", "/build", times=1, applied=True)
    during = open_round("maintainer")
    reply.wait_until_hit()
    replicas.send_webhooks_to(killed, survivor)
    github.webhooks.wait_until_idle()
    frozen.wait_for(lambda: freeze_between_transactions(replicas, frozen), "a pause")
    reply.clear()
    finish(early, "SUCCESS")
    killed.kill()
    for pull in inspected:
        assert not builds_of(jenkins, pull)
        inspect(pull)
    finish(during, "FAILURE")
    for pull in during:
        pull.wait_for_status("failure", TEST)
    assert set(replicas.holders().values()) == {survivor}

    # It wakes with a trigger to record, for a build that is long over.
    logged = len(frozen.log)
    replicas.thaw(frozen)
    # PostgreSQL's word comes first only if a BEGIN was on its way at the freeze.
    frozen.wait_for_log(f"database: (the role `{EXECUTOR}` has passed on|PostgreSQL:)", logged)
    replicas.send_webhooks_to(frozen, survivor)
    late = open_round("maintainer")
    cluster.stop(crash=True)
    finish([pull for pull in inspected if builds_of(jenkins, pull)], "SUCCESS")
    cluster.start()
    finish([pull for pull in inspected + late if pull not in verdicts], "SUCCESS")

    for pull, verdict in verdicts.items():
        pull.wait_for_status(verdict, TEST)
    for pull in early:
        pull.wait_until_merged()
    replicas.wait_until_even()
    assert frozen in replicas.holders().values()
    for bot in frozen, survivor:
        bot.wait_until_ready()
    survivor.wait_for(lambda: not survivor.query("SELECT 1 FROM outbox WHERE due_at > 0"),
                      "the last writes")

    for pull in everyone:
        assert_no_double_comment(pull)
        assert pull.merged == (pull in early)
    assert [call.status for call in github.seen("PUT", "/merge$")].count(200) == len(early)
    assert not any(merge_calls(pull) for pull in during + late)
    for pull in uninspected:
        assert not builds_of(jenkins, pull)
        assert {status.state for status in pull.statuses(PRE_TEST) + pull.statuses(TEST)} == {
            "pending"}
    for pull, verdict in verdicts.items():
        assert pull.status(TEST).state == verdict
        first, *doubles = builds_of(jenkins, pull)
        assert not first.stop_requests
        for double in doubles:
            double.wait_until_aborted()


def test_a_writer_frozen_in_a_transaction_and_a_request_is_replaced(
    make_replicas, github, jenkins, cluster, database
):
    replicas = make_replicas(2).start()
    frozen = replicas.holder("writer")
    [other] = set(replicas) - {frozen}
    replicas.send_webhooks_to(other)
    reply = github.hang("POST", "/comments", times=1, applied=True)
    pull = github.open_pull()
    reply.wait_until_hit()

    # It queues for the lock behind us, and gets it only when it can no longer let go.
    logged = len(cluster.log)
    with closing(cluster.connect(database.name)) as link:
        link.cursor().execute("SELECT pg_advisory_lock(%s)", [WRITE_LOCK])
        frozen.wait_for(lambda: database.query(
            "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'advisory' AND application_name = ?",
            frozen.directory.name), "its transaction")
        replicas.freeze(frozen)
    reply.clear()

    inspect(pull)
    jenkins.wait_for_build(pull.head).finish()
    pull.wait_for_status("success", TEST)
    other.wait_until_settled(pull)
    assert "idle-in-transaction timeout" in cluster.log[logged:]
    writes = len(github.writes)

    replicas.thaw(frozen)
    replicas.wait_until_even()
    frozen.wait_until_ready()
    other.wait_until_settled(pull)
    assert len(github.writes) == writes and len(jenkins.triggers) == 1
    assert sum("Requires Inspection" in each.body for each in pull.bot_comments) == 1
    assert_no_double_comment(pull)


def test_without_the_database_nothing_is_taken_in_or_written_and_nothing_is_lost(
    make_replicas, github, jenkins, cluster, database
):
    # Making a label is a read and then a write, with no transaction between to stop it.
    new = github.create_repo("example/new", BRANCH)
    read = github.hang("GET", "/example/new/labels/")
    replicas = make_replicas(2)
    for bot in replicas:
        bot.use_webhooks_only()
        bot.add_repo(new.full_name, [JOB])
    replicas.start()
    read.wait_until_hit()
    running = github.open_pull(author="maintainer")
    build = jenkins.wait_for_build(running.head)
    running.wait_for_comment("▶️ STARTED")
    wait_for(lambda: not database.query("SELECT 1 FROM outbox WHERE due_at > 0"), "the writes")

    cluster.run(f"ALTER USER {database.name} NOLOGIN")
    database.hang_up()
    for bot in replicas:
        bot.wait_for(lambda: "database connection" in bot.request("GET", "/readyz")[1], "a 503")
    writes = len(github.writes)
    read.clear()
    build.finish()
    missed = github.open_pull(author="maintainer")
    assert github.webhooks.wait_for_delivery("pull_request", "opened").status == 503
    tries = cluster.log.count("not permitted to log in")
    wait_for(lambda: cluster.log.count("not permitted to log in") >= tries + 8, "more tries")
    for bot in replicas:
        assert post(bot, opened(github.repo.id, missed.number))[0] == 503
        assert [bot.request("GET", path)[0] for path in ("/readyz", "/healthz")] == [503, 200]
    assert len(github.writes) == writes and len(jenkins.triggers) == 1

    cluster.run(f"ALTER USER {database.name} LOGIN")
    running.wait_for_status("success", TEST)
    jenkins.wait_for_build(missed.head)
    wait_for(lambda: len(github.seen("POST", "/example/new/labels")) >= 4, "the labels")
    for bot in replicas:
        bot.wait_until_ready()
        assert post(bot, opened(github.repo.id, missed.number))[0] == 202
    assert len(jenkins.triggers) == 2


def test_work_that_only_one_replica_knows_of_waits_for_it_but_not_for_good(
    make_replicas, github, make_jenkins, database
):
    old, new = replicas = make_replicas(2)
    second = make_jenkins()
    second.add_job(JOB, PARAMETERS)
    repo = github.create_repo("example/new", BRANCH)
    new.add_server("second", second)["poll"] = "200ms"
    new.repo_config["jobs"] = [{"name": JOB, "server": "main"}]
    new.add_repo(repo.full_name, [{"name": JOB, "server": "second"}])["alias"] = "KOKKOSKERNELS"
    old.use_movable_clock()
    replicas.start()
    assert replicas.holder("jenkins second") is replicas.holder("repository example/new") is new
    replicas.send_webhooks_to(old)
    pull = repo.open_pull(author="maintainer")
    build = second.wait_for_build(pull.head)
    pull.wait_for_comment("▶️ STARTED")

    new.stop()
    assert replicas.holder("upkeep") is replicas.holder(f"repository {REPO}") is old
    missed = repo.open_pull(author="maintainer")
    github.open_pull().wait_for_comment("Requires Inspection")
    new.start()
    build.finish()
    second.wait_for_build(missed.head)
    assert "given up" not in old.log
    pull.wait_for_status("success", TEST)
    assert len(second.triggers) == 2

    missed.wait_for_comment("▶️ STARTED")
    logged = len(old.log)
    new.stop()
    old.wait_for_log("jenkins second: no replica has it configured", logged)
    old.jump(11 * 60)
    old.wait_for_log("jenkins second: no longer configured, so its 1 builds are given up")
