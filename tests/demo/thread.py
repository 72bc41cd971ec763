"""Prints a pull request's thread as it grows."""

from fakes.github import Comment, Pull, Review, Status
from fakes.github.records import Event

from .terminal import paint, render

MARKS = {"pending": ("●", "yellow"), "success": ("✓", "green")}
DEEDS = {"labeled": "added the label", "unlabeled": "removed the label"}


class Thread:
    def __init__(self, pull: Pull) -> None:
        self.pull = pull
        self._last_id = 0
        self._shown: dict[Comment, list[str]] = {}

    def print_news(self) -> None:
        pull = self.pull
        with pull.github.lock:
            for comment in self._shown:
                self._print_edit(comment)
            entries = [*pull.comments, *pull.events, *pull.reviews, *pull.statuses()]
            for entry in sorted(entries, key=lambda entry: entry.id):
                if entry.id > self._last_id:
                    self._last_id = entry.id
                    self._print(entry)

    def _print(self, entry: Comment | Event | Review | Status) -> None:
        match entry:
            case Comment():
                self._shown[entry] = render(entry.body)
                _print_box(f"{entry.user.login} commented", self._shown[entry])
            case Status():
                mark, colour = MARKS.get(entry.state, ("✗", "red"))
                print(f"  {paint(f'{mark} {entry.context}', colour)}: {entry.description}")
            case Review():
                print(f"  · {entry.user.login} reviewed: {entry.state.lower()}")
            case Event() if entry.label:
                print(f"  · {entry.actor.login} {DEEDS[entry.event]} {entry.label.name}")

    def _print_edit(self, comment: Comment) -> None:
        before = [line.split() for line in self._shown[comment]]
        self._shown[comment] = render(comment.body)
        changed = [line for line in self._shown[comment]
                   if line.split() not in before and line.strip("─ ")]
        if changed:
            _print_box(f"{comment.user.login} edited its comment", changed)


def _print_box(title: str, lines: list[str]) -> None:
    print(f"  {paint('┌', 'dim')} {paint(title, 'cyan')}")
    for line in lines:
        print(f"  {paint('│', 'dim')} {line}".rstrip())
    print(f"  {paint('└', 'dim')}")
