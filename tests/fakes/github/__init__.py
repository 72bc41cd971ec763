"""A stateful stand-in for GitHub: REST at /api/v3, git over smart HTTP, and signed webhooks.

A request that no correct client sends is refused and added to `github.violations`. People are
named by login and made on demand. Test-side actions check no permission, so anyone can label.

github = GitHub(directory, tls=None)        also a Server: .seen .fail .drop .hang .intercept
  .url .api_url .token .bot .repo (the first) .writes (requests to the API other than GET) .close()
  .now() .advance(seconds) .freeze() .thaw()         its clock sets `Date` and every stamp
  .create_repo("owner/name", default_branch="develop", files=None, private=False)
  .open_pull(...) .user(login) .rename_user(old, new) .delete_user(login, as_null=False)
  .add_member(org, login, team=None, state="active") .remove_member(org, login, team=None)
  .rotate_token() -> new token      .page_cap = 100      .fetch_by_sha = True
  .token_expires_at = github.now() + seconds      told in a header; a new token has no expiry
  .create_app() -> .id .client_id .pem .user (now github.bot) .uninstall(installation)
                   .install(repo) -> its owner's installation: .tokens .revoke_tokens() .suspended
                   .token_delay_s = 0.2 (a new token gets 404, 401 and 403 in turn for so long)
  .fork_commit_delay = 1 (statuses that get 422 for a commit just pushed to a fork; None: all,
                          until repo.unknown_commits[sha].clear())
  .mergeable_delay = 1 (reads that say null after a change)    .files_cap    .commits_cap
  .limits    .exhaust(seconds) .throttle(seconds) .lift() .used .refused
             .secondary = True    80 comments a minute, 500 an hour, 900 points for an endpoint,
                                  100 requests at once
             .throttle_content(seconds, status=422)      every write but a status
  .webhooks  .drop() .hold() .release(reverse=, rebuild=) .repeat() .resume() .deliveries
             .wait_until_idle() .wait_for_delivery(event, action) -> .status .payload .redeliver()

repo: "maintainer" maintains, "reviewer" and the bot write, "triager" triages, "outsider" reads
  .id .full_name .url .directory .pulls .tip(branch) .branches .read(ref, path) .parents(sha)
  .tree(branch or sha) -> the id of its tree
  .commit(branch, files, message) -> sha (None deletes a file) .create_branch .delete_branch
  .rename("owner/name") .grant(login, role) .add_hook(url, secret, content_type="json") .delete()
  .open_pull(author="outsider", files=, base=, branch=, title=, draft=, fork_owner=, head=)
  .push_log = False (404) .lag_push_log()     both also cover its forks
  .merge_methods .required_contexts .refuse_merges(message, times=1, status=None)
      405, or 409 for "Head branch ...". These pass: "Merge already in progress", "Head branch is
      out of date". These mean a move: "Base branch was modified", "Head branch was modified"

pull: .number .head .base .branch .head_repo .labels (names) .state .merged .merge_sha .url
  .push(message, files=, date=) .force_push(sha=None) -> sha     .retarget(branch) .set_draft(bool)
  .label(name, by="maintainer") .unlabel .close() .reopen() .merge() .delete_fork()
  .comment(body, by=) -> .id .body .edits (earlier bodies) .reactions (["+1"]) .edit() .delete()
  .review(state="APPROVED", by=, body=) -> .commit_id (assign to rewrite it) .edit(body) .dismiss()
  .lock() .lock(False)      while it is locked, the bot's new comments get 403
  .status(context=, sha=) -> the newest or None: .state .description .target_url
  .statuses(context=None, sha=None) (oldest first; of the head unless told) .bot_comments
  .wait_for_status(state, context=, containing="") .wait_for_comment(text)
  .wait_until_unlabelled(name) .wait_until_labelled(name) .wait_until_merged()
  .lag_reads() .lag_events() .lag_ref() .hide()
  .lag_head() .catch_up(touch=True)     in between, a push reaches only the branch and the push log:
      .head, updated_at, events, webhooks and refs/pull/N/head wait, and a merge call gets 409

repo.protected_branches = ["glob"] and github.may_push_workflows = False make git pushes fail.
  So does repo.most_refs_in_a_push = 5, for those of more branches.
repo.add_ruleset("autotester/**/*", "creation", "update", "deletion", bot_bypasses=False)
  refuses those kinds of git push until its .remove(). `*` stops at a slash. The rule "up_to_date"
  refuses to merge a pull request that is behind.
repo.merge_queues = ["branch"] shows a ruleset with a queue and `required_contexts`. A private repo
  with .has_paid_plan = False refuses to show rules. repo.classic_up_to_date = ["branch"] is shown.

Other systems' checks, on the present head. github.may_read_check_runs = False gives 403 for runs.
  pull.set_status(context, state, by=) .set_check_run(name, conclusion=None, app=) .lag_checks()

The App's own check runs. app.may_write_checks = False gives 403 for writing one.
  pull.bot_check_runs(sha=) .wait_for_check_runs("failure", None, sha=) -> the newest:
      .name .conclusion .title .summary .annotations .details_url
  repo.rerun(check_run, by="maintainer", whole_suite=False)      is delivered whoever's run it is

GitHub's merge queue. It lands a group once `required_contexts` pass on it; with none, never.
  pull.enqueue() -> group   .dequeue() .group (the present one, or None) .dequeue_reasons
  repo.queue: .method = "merge" .timeout_minutes = 60 (only shown) .groups .land(group)
  group: .branch .head .base_sha .pull .destroyed (None, "merged", "invalidated" or "dequeued")
    .status(context) .statuses(context) .wait_for_status(state, context, containing)
  `merge_group` is sent only where an App is installed.
repo.actions: .add_workflow("pr.yml", branches="pull-request/*", jobs=["build"]) .runs
  .wait_for_run(sha, attempt=1, file=None) .hide_new_runs()   each misses one listing anyway
  .add_workflow(..., inputs=["name", "required!"]) also takes dispatches .wait_for_dispatch(number)
  .branch_delay = 1 (dispatches that do not know a new branch) .run_details = "given"
run: .attempt .status .conclusion .url .cancels .reruns .branch .sha .inputs .await_runner()
  .jobs (.name .attempt .notices .errors .log, which github.log_host serves)
  .start() .finish(conclusion=None, failing=[names], seconds=0) .add_artifact(name) -> its page
  .ignores_cancel = False .lag_reads() .wait_until_cancelled()

Each `lag_*(times=None)` keeps showing what is true now, for `times` reads or until the returned
Lag is cleared; it is also a context manager. `hide(times)` answers 404 in the same way.

Left out: a check run's own buttons, the webhooks of Actions, a merge queue's limits and
timeout, the issue timeline and the API for webhook deliveries; an App's other single permissions,
own webhook and quota per installation.
"""

from .merge_queue import Group
from .pull import Pull
from .records import Comment, Review, Status, User
from .repo import Repo
from .site import GitHub

__all__ = ["Comment", "GitHub", "Group", "Pull", "Repo", "Review", "Status", "User"]
