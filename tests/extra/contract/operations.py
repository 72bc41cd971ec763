"""GitHub's names for the operations that the bot sends to it."""

# The stories in test_contract_stories.py must meet exactly these.
SENT_BY_THE_BOT = set("""
    actions/cancel-workflow-run actions/force-cancel-workflow-run actions/get-workflow-run
    actions/list-jobs-for-workflow-run actions/list-workflow-run-artifacts
    actions/list-workflow-runs-for-repo actions/re-run-workflow actions/re-run-workflow-failed-jobs
    actions/create-workflow-dispatch actions/download-job-logs-for-workflow-run
    apps/create-installation-access-token apps/get-authenticated apps/get-repo-installation
    actions/get-workflow issues/list-labels-for-repo repos/list-webhooks teams/list-members-in-org
    checks/list-annotations git/get-ref git/get-commit git/list-matching-refs
    issues/add-labels issues/create-comment issues/create-label issues/get-label
    issues/list-comments issues/list-events issues/remove-label issues/update-comment
    orgs/get-membership-for-user teams/get-membership-for-user-in-org
    pulls/check-if-merged pulls/get pulls/list pulls/list-reviews pulls/merge
    reactions/create-for-issue-comment
    repos/create-commit-status repos/get repos/get-collaborator-permission-level
    repos/get-branch-rules repos/list-branches repos/get-content
    repos/list-activities repos/list-commit-statuses-for-ref
    checks/create checks/update checks/list-for-ref repos/get-combined-status-for-ref
    repos/get-branch-protection repos/get-repo-ruleset
    users/get-authenticated users/get-by-username
""".split())
