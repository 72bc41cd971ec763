"""Stories, run again with all of their GitHub traffic validated."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from extra.contract.operations import SENT_BY_THE_BOT

TESTS = Path(__file__).parents[2]
STORIES = """
    reference: an_outsiders_pull_request_goes_from_label_to_passed[webhook]
    merging: always_merges_once_github_has_the_required_statuses[squash]
    merging: a_call_with_no_reply_ends_in_one_merge[lost reply-False]
    merge_line: two_that_pass_alone_and_fail_together_never_both_land
    github_queue: a_group_that_goes_takes_its_builds_along
    commands: each_command_gets_a_reaction_or_a_reason[webhook]
    app: an_app_tests_a_fork_where_it_is_not_installed[id]
    check_runs: a_failure_is_annotated_and_its_button_retests
    check_runs: a_lost_reply_doubles_nothing[applied]
    labels: missing_labels_are_created_and_others_left_alone
    workflows: the_life_of_a_pull_request_with_no_jenkins
    workflows: a_superseded_run_is_cancelled_and_then_forced
    workflows: a_retest_repeats_the_failed_jobs_and_retest_all_every_job
    dispatch: the_merge_is_tested_on_a_branch_of_its_own[ignored]
    dispatch: a_failure_is_explained_and_a_retest_is_a_new_run
    trust: only_a_trusted_author_needs_no_inspection[teams]
    trust: only_a_trusted_author_needs_no_inspection[orgs]
    trust: a_deleted_fork_needs_inspecting_and_can_then_be_tested
    check: support_repositories_and_groups
    check: webhooks
    jobs_file: check_reads_the_default_branchs_file
    check: settings_that_would_do_nothing
    check: jobs_that_start_from_a_branch
    check: branches_that_must_be_up_to_date
    check: required_checks
    takeover: taking_over_writes_nothing
    stale: a_stale_pass_is_not_merged_until_it_is_retested
    github: a_renamed_repository_carries_on[polling]
    github: a_write_with_a_lost_reply_is_made_once[502-not-applied]
"""


def test_stories_that_meet_every_operation_keep_to_the_contract(tmp_path):
    rows = (line.strip().split(": ") for line in STORIES.strip().splitlines())
    stories = [f"{TESTS}/stories/test_{file}.py::test_{name}" for file, name in rows]
    report = tmp_path / "report.xml"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-n", "2", "-p", "extra.contract.validation",
         "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'stories'}", f"--junitxml={report}",
         "-o", "junit_family=xunit1", *stories],
        env=os.environ | {"PYTHONPATH": str(TESTS)}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    met = {it.get("value") for it in ElementTree.parse(report).iter("property")}
    assert met == SENT_BY_THE_BOT
