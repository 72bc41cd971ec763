# A project whose jobs were started by Jenkins's ghprb plugin. See docs/migrating.md.
state_dir: /var/lib/autotester

github:
  token: {env: GITHUB_TOKEN}
  webhook_secret: {env: WEBHOOK_SECRET}

jenkins:
  main:
    url: https://jenkins.example.org
    user: autotester
    token: {env: JENKINS_TOKEN}

repos:
  example/project:
    parameter_set: ghprb
    branches: [main]
    trusted: {users: ["dependabot[bot]"], orgs: [example]} # The plugin's allow lists.
    labels: {inspected: ok-to-test, retest: retest, wip: do-not-test}
    contexts: {test: All Jenkins jobs, pre_merge: false}
    merge: {approvals: 0, stale_after: never}
    report: {job_statuses: true} # One status for each job, as branch protection expects.
    jobs:
      - name: project-pr-linux
        context: ci/linux
        parameters:
          TARGET_SHA: "${pr.target_sha}" # For a job that tests the merge.
      - name: project-pr-docs
        context: ci/docs
        paths: [/docs/, "*.md"]
      - name: project-pr-full # Runs only on /test project-pr-full.
        context: ci/full
        manual: true
