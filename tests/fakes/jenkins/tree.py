"""The `tree=` query: its syntax, and the pruning of a view by it.

A view is JSON in which any value may be a function, called only if the value is wanted.
"""

import re
from dataclasses import dataclass, field
from typing import Any, Optional

from .refusal import Misuse

NAME = re.compile(r"[\w$]+|\*")
RANGE = re.compile(r"\{(?:(\d+)|(\d*),(\d*))\}")


@dataclass
class Tree:
    children: dict[str, "Tree"] = field(default_factory=dict)
    range: slice = field(default_factory=lambda: slice(None))


def parse(text: str) -> tuple[Tree, list[str]]:
    """Also returns the mistakes that Jenkins lets pass."""
    mistakes: list[str] = []
    tree, end = _parse_list(text, 0, mistakes)
    if end != len(text):
        raise Misuse(500, f"bad tree syntax at {end}")
    return tree, mistakes


def _parse_list(text: str, at: int, mistakes: list[str]) -> tuple[Tree, int]:
    tree = Tree()
    while True:
        name = NAME.match(text, at)
        if not name:
            raise Misuse(500, f"bad tree syntax at {at}")
        child, at = Tree(), name.end()
        if text.startswith("[", at):
            child, at = _parse_list(text, at + 1, mistakes)
            if not text.startswith("]", at):
                raise Misuse(500, f"bad tree syntax at {at}")
            at += 1
        if bounds := RANGE.match(text, at):
            child.range, at = _slice_of(*bounds.groups()), bounds.end()
        if name[0] in tree.children:
            mistakes.append(f"tree names {name[0]} twice, and only the last counts")
        if name[0] == "allBuilds" and child.range.stop is None:
            mistakes.append("allBuilds with no end to its range loads every build from disk")
        tree.children[name[0]] = child
        if not text.startswith(",", at):
            return tree, at
        at += 1


def _slice_of(only: Optional[str], start: Optional[str], end: Optional[str]) -> slice:
    if only:
        return slice(int(only), int(only) + 1)
    return slice(int(start or 0), int(end) if end else None)


def prune(view: Any, tree: Optional[Tree]) -> Any:
    """With no tree, everything but `allBuilds`, which appears only when named."""
    if callable(view):
        view = view()
    if isinstance(view, list):
        return [prune(element, tree) for element in (view[tree.range] if tree else view)]
    if not isinstance(view, dict):
        return view
    if tree is None:
        return {key: prune(value, None) for key, value in view.items() if key != "allBuilds"}
    pruned = {}
    for key, value in view.items():
        child = tree.children.get(key) or (key != "allBuilds" and tree.children.get("*"))
        if child:
            pruned[key] = prune(value, child)
        elif key == "_class":
            pruned[key] = value
    return pruned
