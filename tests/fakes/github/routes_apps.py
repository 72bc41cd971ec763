"""API routes that an App calls as itself, with a JSON Web Token."""

from . import render
from .calls import Call, Refusal, found, route
from .clock import iso
from .records import Json

_TOKEN_LIFE_S = 3600
_LONG_AGO = "2020-01-01T00:00:00Z"
_SETTINGS = {"permissions": {}, "events": [], "created_at": _LONG_AGO, "updated_at": _LONG_AGO}


@route("GET /app", role="app")
def get_app(call: Call) -> Json:
    app = found(call.github.app)
    page = f"{call.github.url}/apps/{app.slug}"
    return {
        **render.ids("Integration", app.id), "slug": app.slug, "client_id": app.client_id,
        "name": app.slug, "description": None, "html_url": page, "external_url": page,
        "owner": render.account(call.github, app.user), **_SETTINGS,
    }


@route("GET R/installation", role="app")
def get_installation(call: Call) -> Json:
    it = found(found(call.github.app).installation_of(call.repo))
    api = call.github.api_url
    return {
        "id": it.id, "app_id": it.app.id, "account": render.account(call.github, it.owner),
        "app_slug": it.app.slug, "target_id": it.owner.id, "target_type": it.owner.type,
        "repository_selection": "selected", "repositories_url": f"{api}/installation/repositories",
        "access_tokens_url": f"{api}/app/installations/{it.id}/access_tokens",
        "html_url": f"{call.github.url}/settings/installations/{it.id}", "single_file_name": None,
        "suspended_at": _LONG_AGO if it.suspended else None, "suspended_by": None, **_SETTINGS,
    }


@route("POST /app/installations/{n}/access_tokens", role="app")
def create_token(call: Call, number: str) -> Json:
    installations = found(call.github.app).installations
    installation = found(next((it for it in installations if it.id == int(number)), None))
    if installation.suspended:
        raise Refusal(403, "This installation has been suspended")
    expires_at = call.github.clock.stamp() + _TOKEN_LIFE_S
    call.status = 201
    token = call.github.auth.issue_for(installation, expires_at)
    return {"token": token, "expires_at": iso(expires_at)}
