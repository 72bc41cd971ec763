# Example alerts, for a scrape job named autotester. docs/running.md describes the metrics.
groups:
  - name: autotester
    rules:
      - alert: AutotesterDown
        expr: up{job="autotester"} == 0
        for: 5m
        annotations:
          summary: autotester is not answering. Unless another replica is, no pull request is being tested.
      - alert: AutotesterPartBroken
        expr: autotester_problem == 1
        for: 10m
        annotations:
          summary: "{{ $labels.part }} does not work. The log and the dashboard's /readyz say why."
      - alert: AutotesterBehind
        expr: autotester_look_delay_seconds > 600 or autotester_write_delay_seconds > 1800
        for: 10m
        annotations:
          summary: autotester is falling behind. The log says whether a rate limit is the cause.
      - alert: AutotesterCannotFetch
        expr: autotester_failing_fetches > 0
        for: 15m
        annotations:
          summary: Commits cannot be fetched. `autotester status` says for which pull requests.
      - alert: AutotesterBuildErrors
        expr: increase(autotester_builds_ended_total{verdict="error"}[1h]) > 10
        annotations:
          summary: Many builds end in errors, which are about Jenkins and not about the changes.
      - alert: AutotesterTokenExpires
        expr: autotester_github_token_expires_soon == 1
        annotations:
          summary: The GitHub token expires within a fortnight. `autotester status` says when.
      - alert: AutotesterBuildsCannotStart
        expr: autotester_stuck_builds > 0 or autotester_disabled_builds > 0
        for: 1h
        annotations:
          summary: Builds wait for an offline node or a disabled job. `autotester status` says which.
      - alert: AutotesterLeftPaused
        expr: autotester_pauses > 0
        for: 1d
        annotations:
          summary: "Some {{ $labels.of }} have been paused for a day. `autotester status` says by whom."
      - alert: AutotesterWebhookRefused
        expr: rate(autotester_webhook_deliveries_total{status="401"}[15m]) > 0
        for: 30m
        annotations:
          summary: Deliveries have a wrong signature. Check the hook's secret.
      - alert: AutotesterReloadRefused
        expr: increase(autotester_reloads_total{result="refused"}[1h]) > 0
        annotations:
          summary: A reload was refused, and the old configuration still runs. See the log.
