"""The git objects that a repository shares with its forks.

They are all kept loose, so they are read and written here without starting git. Only a merge
in which both sides changed one file needs it.
"""

import hashlib
import os
import re
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Optional, Union

Files = Mapping[str, Union[str, bytes, None]]  # None deletes; "#!" makes a file executable.
Entries = dict[str, tuple[str, str]]  # Path to mode and blob.

NO_COMMIT = "0" * 40
GIT_ENV = {
    "PATH": os.environ.get("PATH", os.defpath),
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "LC_ALL": "C",
}
_CONFIG = """[core]
bare = true
fsync = none
[receive]
unpackLimit = 1000000
autogc = false
hideRefs = refs/pull
[pack]
threads = 1
"""


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: list[str]
    author: str
    date: int
    message: str


class Objects:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._commits: dict[str, Commit] = {}
        self._trees: dict[str, Entries] = {}
        self._merges: dict[tuple[str, str, str], Optional[str]] = {}
        (directory / "objects").mkdir(parents=True)
        self._lay_out(directory, "main")

    def add_repository(self, directory: Path, default_branch: str) -> None:
        self._lay_out(directory, default_branch)
        (directory / "objects").symlink_to(self.directory / "objects")

    @staticmethod
    def _lay_out(directory: Path, default_branch: str) -> None:
        (directory / "refs").mkdir(parents=True)
        (directory / "HEAD").write_text(f"ref: refs/heads/{default_branch}\n")
        (directory / "config").write_text(_CONFIG)

    def _path(self, sha: str) -> Path:
        return self.directory / "objects" / sha[:2] / sha[2:]

    def _write(self, kind: str, data: bytes) -> str:
        raw = f"{kind} {len(data)}\0".encode() + data
        sha = hashlib.sha1(raw).hexdigest()
        path = self._path(sha)
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            draft = self.directory / "draft"
            draft.write_bytes(zlib.compress(raw, 1))
            draft.replace(path)
        return sha

    def _raw(self, sha: str) -> bytes:
        return zlib.decompress(self._path(sha).read_bytes())

    def read(self, sha: str) -> bytes:
        return self._raw(sha).partition(b"\0")[2]

    def has_commit(self, sha: str) -> bool:
        exists = bool(re.fullmatch("[0-9a-f]{40}", sha)) and self._path(sha).exists()
        return exists and self._raw(sha).startswith(b"commit ")

    def commit(self, sha: str) -> Commit:
        if sha not in self._commits:
            head, _, message = self.read(sha).decode(errors="replace").partition("\n\n")
            author, date = re.findall(r"^author (.*) <.*> (\d+)", head, re.M)[0]
            parents = re.findall(r"^parent (\w+)", head, re.M)
            self._commits[sha] = Commit(sha, head[5:45], parents, author, int(date), message)
        return self._commits[sha]

    def _entries(self, tree: str) -> Entries:
        if tree not in self._trees:
            entries: Entries = {}
            for mode, name, sha in re.findall(rb"(\d+) ([^\0]+)\0(.{20})", self.read(tree), re.S):
                path = os.fsdecode(name)
                if mode == b"40000":
                    entries |= {f"{path}/{k}": v for k, v in self._entries(sha.hex()).items()}
                else:
                    entries[path] = (mode.decode(), sha.hex())
            self._trees[tree] = entries
        return self._trees[tree]

    def files(self, sha: str) -> Entries:
        return self._entries(self.commit(sha).tree)

    def _write_tree(self, entries: Entries) -> str:
        rows: dict[str, tuple[str, str]] = {}
        folders: dict[str, Entries] = {}
        for path, entry in entries.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = entry
            else:
                rows[name] = entry
        # Git sorts a folder as if its name ended in a slash.
        rows |= {f"{name}/": ("40000", self._write_tree(inner)) for name, inner in folders.items()}
        return self._write("tree", b"".join(
            os.fsencode(f"{rows[name][0]} {name.rstrip('/')}\0") + bytes.fromhex(rows[name][1])
            for name in sorted(rows, key=os.fsencode)
        ))

    def tree_with(self, start: Optional[str], files: Files) -> str:
        """The tree of the commit `start` after these changes."""
        entries = dict(self.files(start)) if start else {}
        for path, content in files.items():
            if content is None:
                del entries[path]
                continue
            data = content.encode() if isinstance(content, str) else content
            entries[path] = ("100755" if data[:2] == b"#!" else "100644", self._write("blob", data))
        return self._write_tree(entries)

    def write_commit(
        self, tree: str, parents: list[str], message: str, author: str, date: int
    ) -> str:
        who = f"{author} <{author}@example.org> {date} +0000"
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"author {who}", f"committer {who}", "", message.rstrip("\n"), ""]
        return self._write("commit", "\n".join(lines).encode())

    def history(self, sha: str) -> list[str]:
        """The commit and its ancestors, parents before children."""
        done: dict[str, Any] = {}
        stack = [sha]
        while stack:
            waiting = [parent for parent in self.commit(stack[-1]).parents if parent not in done]
            if waiting:
                stack.append(waiting[0])
            else:
                done[stack.pop()] = None
        return list(done)

    def between(self, base: str, head: str) -> list[str]:
        known = set(self.history(base))
        return [sha for sha in self.history(head) if sha not in known]

    def merge_base(self, ours: str, theirs: str) -> Optional[str]:
        known = set(self.history(ours))
        return next((sha for sha in reversed(self.history(theirs)) if sha in known), None)

    def merge(self, ours: str, theirs: str, base: Optional[str] = None) -> Optional[str]:
        """The merged tree, or None on a conflict or with no common history."""
        base = base or self.merge_base(ours, theirs)
        if base is None:
            return None
        if (base, ours, theirs) not in self._merges:
            self._merges[base, ours, theirs] = self._merge(base, ours, theirs)
        return self._merges[base, ours, theirs]

    def _merge(self, base: str, ours: str, theirs: str) -> Optional[str]:
        if base == ours:
            return self.commit(theirs).tree
        old, left, right = self.files(base), self.files(ours), self.files(theirs)
        merged: Entries = {}
        for path in left.keys() | right.keys():
            changed = {left.get(path), right.get(path)} - {old.get(path)}
            if len(changed) > 1:
                return self._merge_with_git(base, ours, theirs)
            if entry := changed.pop() if changed else old[path]:
                merged[path] = entry
        if any(str(folder) in merged for path in merged for folder in Path(path).parents):
            return None
        return self._write_tree(merged)

    def _merge_with_git(self, base: str, ours: str, theirs: str) -> Optional[str]:
        # Git 2.39 cannot be told the merge base, so both sides are put directly on it.
        sides = [
            self.write_commit(self.commit(sha).tree, [base], sha, "github", 1)
            for sha in (ours, theirs)
        ]
        command = ["git", "--git-dir", str(self.directory), "merge-tree", "--write-tree", *sides]
        result = subprocess.run(command, env=GIT_ENV, capture_output=True)
        assert result.returncode in (0, 1), result.stderr
        return result.stdout[:40].decode() if result.returncode == 0 else None
