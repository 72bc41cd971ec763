"""The server: its people, repositories and clock, and which protocol a request belongs to."""

import itertools
import ssl
from email.utils import formatdate
from pathlib import Path
from typing import Any, Optional, Union

from ..server import Request, Response, Server
from . import rest, smart_http
from .actions import LogHost
from .app import App
from .auth import Auth
from .clock import Clock
from .limits import Limits
from .objects import Files
from .pull import Pull
from .records import User
from .repo import Repo
from .webhooks import Webhooks

_FIRST_FILES = {"README.md": "# A project\n"}


class GitHub(Server):
    def __init__(self, directory: Union[str, Path], tls: Optional[ssl.SSLContext] = None) -> None:
        super().__init__(tls)
        self.directory = Path(directory).absolute()
        self.url = self.origin
        self.api_url = self.origin + rest.PREFIX
        self.clock = Clock()
        self.auth = Auth(self.clock)
        self.app: Optional[App] = None
        self.limits = Limits(self.clock)
        self.webhooks = Webhooks(self)
        self._log_host: Optional[LogHost] = None
        self.page_cap = 100
        self.files_cap = 3000
        self.commits_cap = 250
        self.mergeable_delay = 1
        self.fork_commit_delay = 1
        self.fetch_by_sha = True
        self.may_push_workflows = True
        self.may_read_check_runs = True
        self.repos: list[Repo] = []
        self.users: dict[str, User] = {}
        # (organisation, team or None) to each member's state.
        self.members: dict[tuple[str, Optional[str]], dict[User, str]] = {}
        self._ids = itertools.count(5_000_000_000)
        self.bot = self.user("autotester-bot")
        self.token = self.auth.issue(self.bot)

    def serve(self, request: Request) -> Response:
        if request.path.startswith(rest.PREFIX + "/"):
            with self.lock:
                return self._dated(rest.serve(self, request))
        return self._dated(smart_http.serve(self, request))

    def answer(self, request: Request) -> Optional[Response]:
        response = super().answer(request)
        return response and self._dated(response)  # Injected faults keep the same time.

    def _dated(self, response: Response) -> Response:
        response.headers.setdefault("Date", formatdate(self.now(), usegmt=True))
        return response

    def close(self) -> None:
        self.webhooks.close()
        if self._log_host:
            self._log_host.close()
        super().close()

    @property
    def log_host(self) -> LogHost:
        with self.lock:
            if not self._log_host:
                self._log_host = LogHost()
                self._log_host.violations = self.violations
            return self._log_host

    @property
    def writes(self) -> list[Request]:
        return self.seen("POST|PUT|PATCH|DELETE", f"^{rest.PREFIX}/")

    def new_id(self) -> int:
        """Rising, and above 32 bits."""
        return next(self._ids)

    def now(self) -> float:
        return self.clock.now()

    def advance(self, seconds: float) -> None:
        with self.lock:
            self.clock.advance(seconds)

    def freeze(self) -> None:
        self.clock.freeze()

    def thaw(self) -> None:
        self.clock.thaw()

    @property
    def token_expires_at(self) -> Optional[float]:
        """Of the present `token`, by `now()`. Replies tell it, and from then on it gets 401."""
        return self.auth.expiries.get(self.token)

    @token_expires_at.setter
    def token_expires_at(self, when: float) -> None:
        self.auth.expiries[self.token] = when

    def rotate_token(self) -> str:
        """The old token gets 401 from now on."""
        with self.lock:
            self.auth.revoke(self.token)
            self.token = self.auth.issue(self.bot)
            return self.token

    def create_app(self, slug: str = "autotester") -> App:
        """Its account takes the place of `bot`."""
        with self.lock:
            self.app = App(self, slug)
            self.bot = self.app.user
            return self.app

    def user(self, login: str, type: str = "User") -> User:
        with self.lock:
            if login.lower() not in self.users:
                kind = "Bot" if login.endswith("[bot]") else type
                self.users[login.lower()] = User(self.new_id(), login, kind)
            return self.users[login.lower()]

    def rename_user(self, old: str, new: str) -> None:
        """Frees the old login for someone else."""
        with self.lock:
            self.users[new.lower()] = self.users.pop(old.lower())
            self.users[new.lower()].login = new

    def delete_user(self, login: str, as_null: bool = False) -> None:
        """What they did is shown as the work of `ghost`, or of null. Their forks go."""
        with self.lock:
            user = self.user(login)
            for repo in [repo for repo in self.repos if repo.owner is user]:
                repo.delete()
            del self.users[login.lower()]
            user.deleted, user.shown_as_null = True, as_null

    def add_member(
        self, org: str, login: str, team: Optional[str] = None, state: str = "active"
    ) -> None:
        """A member of a team is a member of its organisation too."""
        with self.lock:
            self.user(org, "Organization")
            for group in {None, team and team.lower()}:
                self.members.setdefault((org.lower(), group), {})[self.user(login)] = state

    def remove_member(self, org: str, login: str, team: Optional[str] = None) -> None:
        with self.lock:
            for (name, group), members in self.members.items():
                if name == org.lower() and (team is None or group == team.lower()):
                    members.pop(self.user(login), None)

    def create_repo(
        self, full_name: str, default_branch: str = "develop", files: Optional[Files] = None,
        private: bool = False,
    ) -> Repo:
        owner, name = full_name.split("/")
        with self.lock:
            repo = Repo(self, self.user(owner, "Organization"), name, default_branch, private)
            repo.grant("maintainer", "maintain")
            for login in ("reviewer", self.bot.login):
                repo.grant(login, "write")
            repo.grant("triager", "triage")
            repo.grant("outsider", "read")
            self.repos.append(repo)
            repo.commit(default_branch, files or _FIRST_FILES, f"Start {name}")
            return repo

    def find_repo(self, full_name: str) -> Optional[Repo]:
        """By its present name or else by a former one, in any case."""
        wanted = full_name.lower()
        found = [repo for repo in self.repos if repo.full_name.lower() == wanted]
        found += [repo for repo in self.repos if wanted in repo.former_names]
        return found[0] if found else None

    @property
    def repo(self) -> Repo:
        return self.repos[0]

    def open_pull(self, *args: Any, **kwargs: Any) -> Pull:
        return self.repo.open_pull(*args, **kwargs)
