# A project that tests with GitHub Actions on its own runners, and has no Jenkins.
# docs/branch-jobs.md shows the workflow that goes with it.
state_dir: /var/lib/autotester

github:
  token: {env: GITHUB_TOKEN}
  webhook_secret: {env: WEBHOOK_SECRET}

actions: # The bot holds back what does not fit, and so decides what goes first.
  max_builds: 20
  runners: {cpu: 8, gpu: 2}

repos:
  example/project:
    branches: [develop]
    inspection:
      pipeline_paths: [/ci/] # Scripts that the workflows run with their secrets.
    merge: {policy: label, queue: {}}
    report: {log_lines: 30}
    jobs:
      - name: format
        workflow: format.yml
        dispatch: true
        timeout: 20m
      - name: host
        workflow: test.yml
        dispatch: true
        needs: [format]
        runner: cpu
        matrix:
          - {preset: [gcc, clang]}
        parameters: {preset: "${preset}", runner: "${runner}"}
      - name: cuda # Runs only while a maintainer's label `gpu` is on.
        workflow: test.yml
        dispatch: true
        needs: [format]
        if_labels: [gpu]
        runner: gpu
        parameters: {preset: cuda, runner: "${runner}"}
      - name: docs
        workflow: docs.yml
        dispatch: true
        paths: [/docs/, "*.md"]
        runs_for: [pull]
