"""API routes about a repository: itself, branches, refs, the push log, statuses and hooks."""

from __future__ import annotations

from base64 import encodebytes
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Optional

from . import render
from .calls import PAGING, Call, Refusal, found, invalid, mistake, route
from .records import Json

if TYPE_CHECKING:
    from .repo import Repo

_STATES = ("error", "failure", "pending", "success")
_STATUS_CAP = 1000
_DESCRIPTION_CAP = 140


@route("GET R")
def get_repo(call: Call) -> Json:
    return render.full_repo(call.repo, call.user)


@route("GET R/contents/{*}")
def get_content(call: Call, path: str) -> Json:
    repo, branch = call.repo, call.repo.default_branch
    sha = found(repo.objects.files(repo.tip()).get(path))[1]
    content = repo.objects.read(sha)
    fits = len(content) <= 1024 * 1024
    links = {"self": f"{repo.api_url}/contents/{path}?ref={branch}",
             "git": f"{repo.api_url}/git/blobs/{sha}", "html": f"{repo.url}/blob/{branch}/{path}"}
    return {
        "type": "file", "name": path.rpartition("/")[2], "path": path, "sha": sha,
        "size": len(content), "encoding": "base64" if fits else "none",
        "content": encodebytes(content).decode() if fits else "",
        "url": links["self"], "git_url": links["git"], "html_url": links["html"],
        "download_url": f"{repo.url}/raw/{branch}/{path}", "_links": links,
    }


@route("GET R/branches", PAGING)
def list_branches(call: Call) -> list[Json]:
    return [render.branch(call.repo, name) for name in call.page(call.repo.branches)]


def _required_checks(repo: Repo, strict: bool) -> Json:
    return {"type": "required_status_checks", "parameters": {
        "required_status_checks": [{"context": name} for name in repo.required_contexts],
        "strict_required_status_checks_policy": strict}}


def _queue_rules(repo: Repo) -> list[Json]:
    return [{"type": "deletion"}, {"type": "merge_queue", "parameters": {
        "check_response_timeout_minutes": repo.queue.timeout_minutes,
        "grouping_strategy": "ALLGREEN", "merge_method": repo.queue.method.upper(),
        "max_entries_to_build": 5, "max_entries_to_merge": 5,
        "min_entries_to_merge": 1, "min_entries_to_merge_wait_minutes": 5,
    }}, *([_required_checks(repo, False)] if repo.required_contexts else [])]


@route("GET R/rules/branches/{*}", PAGING)
def list_branch_rules(call: Call, branch: str) -> list[Json]:
    """The branch need not exist. Rules that the caller may bypass are listed too."""
    repo = call.repo
    if repo.private and not repo.has_paid_plan:
        raise Refusal(
            403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
    rules = [(1, rule) for rule in _queue_rules(repo) if branch in repo.merge_queues] + [
        (ruleset.id, _required_checks(repo, True) if name == "up_to_date" else {"type": name})
        for ruleset in repo.rulesets if ruleset.covers(branch) for name in ruleset.rules
    ]
    source = {"ruleset_source": repo.full_name, "ruleset_source_type": "Repository"}
    return [rule | source | {"ruleset_id": number} for number, rule in call.page(rules)]


@route("GET R/rulesets/{n}")
def get_ruleset(call: Call, number: str) -> Json:
    it = found(next((it for it in call.repo.rulesets if it.id == int(number)), None))
    return {
        "id": it.id, "name": it.pattern, "target": "branch", "enforcement": "active",
        "source": call.repo.full_name, "source_type": "Repository",
        "current_user_can_bypass": "always" if it.bot_bypasses else "never",
    }


@route("GET R/branches/{*}/protection", role="admin")
def get_protection(call: Call, branch: str) -> Json:
    repo = call.repo
    is_strict = branch in repo.classic_up_to_date
    if not is_strict and not any(fnmatchcase(branch, glob) for glob in repo.protected_branches):
        raise Refusal(404, "Branch not protected")
    return {"required_status_checks": {
        "strict": is_strict, "contexts": repo.required_contexts,
        "checks": [{"context": name, "app_id": None} for name in repo.required_contexts]}}


@route("GET R/git/commits/{}")
def get_git_commit(call: Call, sha: str) -> Json:
    return render.git_commit(call.repo, found(sha if call.repo.objects.has_commit(sha) else None))


@route("GET R/git/ref/{*}")
def get_ref(call: Call, name: str) -> Json:
    if name.startswith("pull/"):
        call.repo.publish_pull_refs()
    found(call.repo.refs.get(f"refs/{name}"))
    return render.ref(call.repo, f"refs/{name}")


@route("GET R/git/matching-refs/{*}", PAGING)
def list_refs(call: Call, prefix: str) -> list[Json]:
    names = sorted(name for name in call.repo.refs if name.startswith(f"refs/{prefix}"))
    is_paged = call.request.query or call.github.page_cap < 100  # GitHub describes no paging here.
    return [render.ref(call.repo, name) for name in (call.page(names) if is_paged else names)]


def _move_ref(call: Call, name: str) -> Json:
    if not name.startswith("refs/") or name.count("/") < 2 or name.startswith("refs/pull/"):
        raise mistake(422, f"{name} is not a valid ref name.")
    if ".." in name or "//" in name:
        raise mistake(422, f"{name} is not a valid ref name.")
    if not call.repo.objects.has_commit(call.body["sha"]):
        raise mistake(422, "Object does not exist")
    call.repo.move_ref(name, call.body["sha"], call.caller)
    return render.ref(call.repo, name)


def _existing_ref(call: Call, name: str) -> str:
    if f"refs/{name}" not in call.repo.refs:
        raise Refusal(422, "Reference does not exist")
    return f"refs/{name}"


@route("POST R/git/refs", body={"ref!": str, "sha!": str}, role="write")
def create_ref(call: Call) -> Json:
    if call.body["ref"] in call.repo.refs:
        raise Refusal(422, "Reference already exists")
    call.status = 201
    return _move_ref(call, call.body["ref"])


@route("PATCH R/git/refs/{*}", body={"sha!": str, "force": bool}, role="write")
def update_ref(call: Call, name: str) -> Json:
    ref, sha, objects = _existing_ref(call, name), call.body["sha"], call.repo.objects
    if objects.has_commit(sha) and not call.body.get("force"):
        if call.repo.refs[ref] not in objects.history(sha):
            raise Refusal(422, "Update is not a fast forward")
    return _move_ref(call, ref)


@route("DELETE R/git/refs/{*}", role="write")
def delete_ref(call: Call, name: str) -> None:
    call.repo.move_ref(_existing_ref(call, name), None, call.caller)


@route("GET R/activity", "ref direction per_page after activity_type")
def list_activity(call: Call) -> list[Json]:
    repo, query = call.repo, call.request.query
    root = repo.parent or repo
    found(repo if repo.push_log and root.push_log else None)
    newest = repo.push_log_lag.read(root.push_log_lag.read(None) if repo.parent else None)
    pushes = [
        push for push in repo.pushes
        if (newest is None or push.id < newest)
        and query.get("ref", push.ref) in (push.ref, push.ref.removeprefix("refs/heads/"))
        and query.get("activity_type", push.kind) == push.kind
    ]
    if call.choice("direction", "desc", "asc") == "desc":
        pushes.reverse()
    return [render.activity(repo, push) for push in call.page_after(pushes, "after")]


def _check_status(body: Json) -> None:
    description: Optional[str] = body.get("description")
    if body["state"] not in _STATES:
        raise invalid("Status", "state", "state is not included in the list")
    if description and len(description) > _DESCRIPTION_CAP:
        raise invalid("Status", "description", "description is too long (maximum is 140)")
    if description and ord(max(description)) > 0xFFFF:
        raise invalid("Status", "description", "description doesn't accept 4-byte Unicode")
    if body.get("target_url") and not body["target_url"].startswith(("http://", "https://")):
        raise invalid("Status", "target_url", "target_url must use http(s) scheme")


@route("POST R/statuses/{}", role="write", body={
    "state!": str, "context": str, "description": str | None, "target_url": str | None,
})
def create_status(call: Call, sha: str) -> Json:
    _check_status(call.body)
    if not call.repo.objects.has_commit(sha):
        raise mistake(422, f"No commit found for SHA: {sha}")
    if call.repo.misses_commit(sha):
        raise Refusal(422, f"No commit found for SHA: {sha}")
    if len(call.repo.statuses(sha, call.body.get("context", "default"))) >= _STATUS_CAP:
        why = "This SHA and context has reached the maximum number of statuses."
        raise Refusal(422, "Validation Failed", errors=why, violation=why)
    call.status = 201
    return render.status(call.repo, call.repo.add_status(sha, **call.body, by=call.caller.login))


@route("GET R/commits/{*}/statuses", PAGING)
def list_statuses(call: Call, ref: str) -> list[Json]:
    statuses = call.repo.statuses(found(call.repo.resolve(ref)))[::-1]
    return [render.status(call.repo, status) for status in call.page(statuses)]


@route("GET R/commits/{*}/status", PAGING)
def get_combined_status(call: Call, ref: str) -> Json:
    sha = found(call.repo.resolve(ref))
    newest = call.repo.newest_statuses(sha)
    if sha in call.repo.checks_lags:
        newest = call.repo.checks_lags[sha][0].read(newest)
    states = {"failure" if status.state == "error" else status.state for status in newest}
    rows = [render.status(call.repo, status) for status in call.page(newest)]
    url = f"{call.repo.api_url}/commits/{sha}"
    return {
        "state": next((s for s in ("failure", "pending", "success") if s in states), "pending"),
        "statuses": [{k: v for k, v in row.items() if k != "creator"} for row in rows],
        "sha": sha, "total_count": len(newest), "repository": render.repo(call.repo),
        "commit_url": url, "url": f"{url}/status",
    }


@route("GET R/commits/{*}/check-runs", f"{PAGING} filter check_name")
def list_check_runs(call: Call, ref: str) -> Json:
    repo, sha = call.repo, found(call.repo.resolve(ref))
    if not call.github.may_read_check_runs:
        holder = "integration" if call.installation else "personal access token"
        raise Refusal(403, f"Resource not accessible by {holder}",
                      headers={"X-Accepted-GitHub-Permissions": "checks=read"})
    runs = repo.check_runs(sha)
    if sha in repo.checks_lags:
        runs = repo.checks_lags[sha][1].read(runs)
    runs = [run for run in runs if call.request.query.get("check_name", run.name) == run.name]
    if call.choice("filter", "latest", "all") == "latest":
        runs = list({(run.app, run.name): run for run in runs}.values())
    return {"total_count": len(runs),
            "check_runs": [render.check_run(repo, run) for run in call.page(runs[::-1])]}


@route("GET R/hooks", PAGING, role="admin")
def list_hooks(call: Call) -> list[Json]:
    return [render.hook(hook) for hook in call.page(call.repo.hooks)]
