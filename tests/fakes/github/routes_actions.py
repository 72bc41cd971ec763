"""API routes about workflow runs."""

import json
from typing import Optional

from . import render
from .actions import Job, Run, Workflow
from .calls import PAGING, Call, Refusal, found, mistake, route
from .clock import iso
from .records import Json

_RERUN_WITHIN_S = 30 * 24 * 3600
_MOST_INPUTS, _MOST_INPUT_CHARS = 25, 65535


def _run(call: Call, number: str) -> Run:
    return found(next((run for run in call.repo.actions.runs if run.id == int(number)), None))


def _jobs(call: Call) -> list[Job]:
    return [job for run in call.repo.actions.runs for job in run.jobs]


def _workflow(call: Call, file: str) -> Workflow:
    return found(next((it for it in call.repo.actions.workflows if it.file == file), None))


def _listing(call: Call, key: str, items: list[Json]) -> Json:
    return {"total_count": len(items), key: call.page(items)}


@route("GET R/actions/runs", f"head_sha branch event {PAGING}")
def list_runs(call: Call) -> Json:
    query = call.request.query
    return _listing(call, "workflow_runs", [
        run.read() for run in reversed(call.repo.actions.runs)
        if query.get("head_sha", run.sha) == run.sha
        and query.get("event", run.event) == run.event
        and query.get("branch", run.branch) == run.branch and not run.unlisted.takes()
    ])


@route("GET R/actions/workflows/{}")
def get_workflow(call: Call, file: str) -> Json:
    repo = call.repo
    workflow = _workflow(call, file)
    number, path = repo.actions.workflows.index(workflow) + 1, f".github/workflows/{file}"
    return {
        "id": number, "node_id": f"W_{number}", "name": file, "path": path, "state": workflow.state,
        "created_at": iso(repo.created_at), "updated_at": iso(repo.created_at),
        "url": f"{repo.api_url}/actions/workflows/{number}",
        "html_url": f"{repo.url}/blob/{repo.default_branch}/{path}",
        "badge_url": f"{repo.url}/workflows/{file}/badge.svg",
    }


def _check_inputs(declared: list[str], inputs: Json) -> None:
    if len(inputs) > _MOST_INPUTS or not all(isinstance(it, str) for it in inputs.values()):
        raise mistake(422, "Invalid request.", "too many inputs, or one that is not text")
    if len(json.dumps(inputs, ensure_ascii=False, separators=(",", ":"))) > _MOST_INPUT_CHARS:
        raise Refusal(422, "inputs are too large.")
    if unexpected := sorted(inputs.keys() - {name.rstrip("!") for name in declared}):
        raise Refusal(422, f"Unexpected inputs provided: {json.dumps(unexpected)}")
    for name in declared:
        if name.endswith("!") and not inputs.get(name[:-1]):
            raise Refusal(422, f"Required input '{name[:-1]}' not provided")


@route("POST R/actions/workflows/{}/dispatches", role="write",
       body={"ref!": str, "inputs": dict, "return_run_details": bool})
def dispatch(call: Call, file: str) -> Optional[Json]:
    actions, workflow = call.repo.actions, _workflow(call, file)
    branch, inputs = call.body["ref"], call.body.get("inputs", {})
    if "return_run_details" in call.body and actions.run_details == "refused":
        raise Refusal(422, 'Invalid request.\n\n"return_run_details" is not a permitted key.')
    if branch not in call.repo.branches or actions.unknown_branches[branch].takes():
        raise Refusal(422, f"No ref found for: {branch}")
    if workflow.state != "active":
        raise Refusal(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow")
    if workflow.inputs is None:
        raise Refusal(422, "Workflow does not have 'workflow_dispatch' trigger")
    _check_inputs(list(workflow.inputs), inputs)
    run = actions.dispatch(workflow, branch, inputs)
    if not call.body.get("return_run_details") or actions.run_details != "given":
        return None
    return {"workflow_run_id": run.id, "html_url": run.url,
            "run_url": f"{call.repo.api_url}/actions/runs/{run.id}"}


@route("GET R/actions/runs/{n}")
def get_run(call: Call, number: str) -> Json:
    run = _run(call, number)
    return found(None if run.unreadable.takes() else run).read()


@route("GET R/actions/jobs/{n}/logs")
def get_log(call: Call, number: str) -> Json:
    job = found(next((job for job in _jobs(call) if job.id == int(number)), None))
    found(job.log if job.conclusion else None)
    call.status, call.headers["Location"] = 302, call.github.log_host.link(job)
    return {}


@route("GET R/actions/runs/{n}/jobs", PAGING)
def list_jobs(call: Call, number: str) -> Json:
    run = _run(call, number)
    return _listing(call, "jobs", [{
        **render.ids("CheckRun", job.id), "run_id": run.id, "run_attempt": run.attempt,
        "name": job.name, "workflow_name": run.workflow.file, "head_sha": run.sha,
        "head_branch": run.branch, "created_at": iso(run.started_at), "labels": [],
        "url": f"{call.repo.api_url}/actions/jobs/{job.id}",
        "run_url": f"{call.repo.api_url}/actions/runs/{run.id}",
        **dict.fromkeys(("runner_id", "runner_name", "runner_group_id", "runner_group_name")),
        "status": "completed" if job.conclusion else run.status, "conclusion": job.conclusion,
        "started_at": iso(job.started_at or run.started_at), "completed_at": iso(job.completed_at),
        "steps": [], "html_url": f"{run.url}/job/{job.id}",
        "check_run_url": f"{call.repo.api_url}/check-runs/{job.check_run}",
    } for job in run.jobs])


@route("GET R/actions/runs/{n}/artifacts", PAGING)
def list_artifacts(call: Call, number: str) -> Json:
    run, url = _run(call, number), f"{call.repo.api_url}/actions/artifacts"
    return _listing(call, "artifacts", [{
        **render.ids("Artifact", artifact), "name": name, "expired": False, "size_in_bytes": 1,
        "url": f"{url}/{artifact}", "archive_download_url": f"{url}/{artifact}/zip",
        "created_at": iso(run.started_at), "updated_at": iso(run.started_at), "expires_at": None,
    } for artifact, name in run.artifacts.items()])


@route("GET R/check-runs/{n}/annotations", PAGING)
def list_annotations(call: Call, number: str) -> list[Json]:
    job = found(next((job for job in _jobs(call) if job.check_run == int(number)), None))
    notes = [(text and "notice", text) for text in job.notices]
    notes += [("failure", text) for text in job.errors]
    return [{
        "path": ".github", "annotation_level": level, "title": None, "message": text,
        "blob_href": f"{call.repo.url}/blob/HEAD/.github", "start_line": 1, "end_line": 1,
        "start_column": None, "end_column": None, "raw_details": None,
    } for level, text in call.page(notes)]


@route("POST R/actions/runs/{n}/(rerun|rerun-failed-jobs)", role="write")
def rerun(call: Call, number: str, action: str) -> Json:
    run, only_failed = _run(call, number), action == "rerun-failed-jobs"
    if run.status != "completed":
        raise Refusal(403, "This workflow is already running")
    if call.github.now() - run.created_at > _RERUN_WITHIN_S:
        raise Refusal(403, "Unable to retry this workflow run because it is over a month old")
    if only_failed and all(job.conclusion in ("success", "skipped") for job in run.jobs):
        raise Refusal(403, "This workflow run cannot be retried", violation="no job has failed")
    run.rerun(only_failed)
    call.status = 201
    return {}


@route("POST R/actions/runs/{n}/(cancel|force-cancel)", role="write")
def cancel(call: Call, number: str, action: str) -> Json:
    run = _run(call, number)
    if run.status == "completed":
        raise Refusal(409, "Cannot cancel a workflow run that is completed.")
    if run.status == "queued" and run.too_new_to_cancel.takes():
        raise Refusal(409, "Cannot cancel a workflow run that has not been queued yet.")
    run.cancels.append(action)
    if action == "force-cancel" or not run.ignores_cancel:
        run.finish("cancelled")
    call.status = 202
    return {}
