"""Judges requests, replies and deliveries by GitHub's OpenAPI files. Each check lists faults."""

import functools
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional
from urllib.parse import unquote

from jsonschema import Draft4Validator, Draft202012Validator, ValidationError, validators

from fakes.github.rest import PREFIX
from fakes.server import Request

Json = dict[str, Any]


def load(name: str) -> Any:
    path = Path(os.environ.get("TOOLS", "build/tools"), "contract", name, "data.json")
    assert path.exists(), f"{path} is missing: run tests/extra/contract/prepare with the same TOOLS"
    return json.loads(path.read_bytes())


def _allow_null(node: Any) -> Any:
    """JSON Schema has no `nullable`."""
    if isinstance(node, list):
        return [_allow_null(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _allow_null(value) for key, value in node.items()}
    if node.get("nullable") is True:
        del node["nullable"]
        return {"anyOf": [node, {"type": "null"}]}
    return node


def _closed(schema: Json) -> Json:
    """The files let unknown request keys pass, even a misspelt `sha` of a merge."""
    schema = dict(_resolve(schema))
    for choice in {"anyOf", "oneOf"} & schema.keys():
        schema[choice] = [_closed(option) for option in schema[choice]]
    if "items" in schema:
        schema["items"] = _closed(schema["items"])
    if "properties" in schema:
        schema["properties"] = {key: _closed(it) for key, it in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    return schema


@functools.cache
def _rest() -> Json:
    document: Json = load("rest")
    schemas = document["components"]["schemas"]
    # These are null once the fork is deleted, which the files do not allow.
    for name in "pull-request", "pull-request-simple":
        for key in "repo", "user", "label":
            schemas[name]["properties"]["head"]["properties"][key]["nullable"] = True
    # Every other shape of a label may have no description.
    label = schemas["pull-request-simple"]["properties"]["labels"]["items"]
    label["properties"]["description"]["nullable"] = True
    # An account is a user or an enterprise. The files want both at once, unlike their example.
    account = schemas["installation"]["properties"]["account"]
    account["anyOf"] = account.pop("allOf")
    document["components"] = _allow_null(document["components"])
    return document


@functools.cache
def _webhooks() -> Json:
    return load("webhooks")


def _follow(reference: str, document: Json) -> Json:
    return functools.reduce(dict.__getitem__, reference.split("/")[1:], document)


def _resolve(node: Json) -> Json:
    return _follow(node["$ref"], _rest()) if "$ref" in node else node


def _causes(error: ValidationError) -> list[ValidationError]:
    """Of several alternatives that all failed, the faults of the nearest one."""
    options: dict[int, list[ValidationError]] = {}
    for inner in error.context:
        options.setdefault(inner.relative_schema_path[0], []).extend(_causes(inner))
    return min(options.values(), default=[error], key=lambda errors: (
        any(it.validator == "type" and it.absolute_path == error.absolute_path for it in errors),
        len(errors)))


def _faults(value: Any, schema: Json, document: Json) -> Iterator[str]:
    kind = Draft4Validator if document["openapi"].startswith("3.0") else Draft202012Validator
    # The library's own resolver searches the whole document for anchors, which takes seconds.
    kind = validators.extend(kind, {"$ref": lambda validator, reference, instance, _: (
        validator.descend(instance, _follow(reference, document)))})
    for error in kind(schema).iter_errors(value):
        for cause in _causes(error):
            yield f"/{'/'.join(map(str, cause.absolute_path))}: {cause.message[-200:]}"


def _body_faults(body: bytes, schema: Json) -> list[str]:
    try:
        return list(_faults(json.loads(body), schema, _rest()))
    except ValueError:
        return ["the body is not JSON"]


def _schema_of(holder: Json) -> Optional[Json]:
    return _allow_null(holder.get("content", {}).get("application/json", {}).get("schema"))


@dataclass(eq=False)
class Operation:
    id: str
    method: str
    template: str
    spec: Json

    def parameters(self, place: str) -> Json:
        every = map(_resolve, self.spec.get("parameters", []))
        return {it["name"]: it for it in every if it["in"] == place}

    @functools.cached_property
    def pattern(self) -> str:
        def segment(match: re.Match[str]) -> str:
            parameter = self.parameters("path")[match[1]]
            if parameter["schema"].get("type") == "integer":
                return r"\d+"
            return ".+" if parameter.get("x-multi-segment") else "[^/]+"

        return re.sub(r"{(.+?)}", segment, self.template)


@functools.cache
def operations() -> dict[str, Operation]:
    return {
        spec["operationId"]: Operation(spec["operationId"], method.upper(), template, spec)
        for template, methods in _rest()["paths"].items() for method, spec in methods.items()
    }


@functools.cache
def find_operation(method: str, path: str) -> Optional[Operation]:
    # The files leave out /repositories/ID, where GitHub's own links and redirects lead.
    path = re.sub(r"^/repositories/\d+", "/repos/owner/name", path.removeprefix(PREFIX))
    fitting = [it for it in operations().values()
               if it.method == method and re.fullmatch(it.pattern, path)]
    return max(fitting, key=lambda it: len(re.sub("{.+?}", "", it.template)), default=None)


def _query_faults(operation: Operation, query: dict[str, str]) -> list[str]:
    known = operation.parameters("query")
    schemas = {name: _resolve(it["schema"]) for name, it in known.items()}
    values = {
        name: int(text) if text.isdecimal() and schemas.get(name, {}).get("type") == "integer"
        else text for name, text in query.items()
    }
    schema = {"properties": _allow_null(schemas), "additionalProperties": False,
              "required": [name for name, it in known.items() if it.get("required")]}
    return [f"query {fault}" for fault in _faults(values, schema, _rest())]


def check_request(request: Request) -> list[str]:
    operation = find_operation(request.method, request.path)
    if not operation:
        return [f"request {request.method} {unquote(request.path)}: no such operation"]
    faults = _query_faults(operation, request.query)
    wanted = operation.spec.get("requestBody", {})
    schema = _schema_of(wanted)
    if request.body:
        faults += _body_faults(request.body, _closed(schema)) if schema else ["takes no body"]
    elif wanted.get("required"):
        faults.append("needs a body")
    return [f"request {operation.id}: {fault}" for fault in faults]


@functools.cache
def check_reply(operation: Operation, status: int, body: bytes) -> list[str]:
    listed = operation.spec["responses"].get(str(status))
    schema = listed and _schema_of(_resolve(listed))
    is_link = listed and status == 302  # A download's answer, which has no body.
    if not schema and status >= 300 and status != 304 and not is_link:
        # Many real refusals and redirects are not listed.
        schema = {"$ref": "#/components/schemas/basic-error"}
    if not listed and status < 300:
        faults = ["no such status"]
    elif schema:
        faults = _body_faults(body, schema)
    else:
        faults = ["has no body"] if body else []
    return [f"reply {status} to {operation.id}: {fault}" for fault in faults]


def check_delivery(event: str, payload: Json) -> list[str]:
    name = "-".join(filter(None, [event, payload.get("action")])).replace("_", "-")
    if name not in _webhooks()["webhooks"]:
        return [f"delivery {name}: no such event"]
    content = _webhooks()["webhooks"][name]["post"]["requestBody"]["content"]
    faults = _faults(payload, content["application/json"]["schema"], _webhooks())
    return [f"delivery {name}: {fault}" for fault in faults]
