"""API routes that an App calls as itself, with a JSON Web Token."""

from . import render
from .calls import Call, Refusal, found, route
from .clock import iso
from .records import Json

_TOKEN_LIFE_S = 3600


@route("GET /app", role="app")
def get_app(call: Call) -> Json:
    app = found(call.github.app)
    return {**render.ids("Integration", app.id), "slug": app.slug, "client_id": app.client_id}


@route("GET R/installation", role="app")
def get_installation(call: Call) -> Json:
    it = found(found(call.github.app).installation_of(call.repo))
    return {"id": it.id, "app_id": it.app.id, "account": render.account(call.github, it.owner)}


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
