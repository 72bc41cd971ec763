"""A comment's Markdown as text for a terminal."""

import html
import os
import re
import shutil
import sys
import textwrap
from itertools import groupby, zip_longest

STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
EMOJI = {"white_check_mark": "✓", "heavy_check_mark": "✓", "x": "✗", "warning": "!"}
# An escaped character, a code span, a link, an emoji's name, or markup to leave out.
INLINE = re.compile(
    r"\\(?P<escaped>[^\w\s]|_)|(?P<ticks>`+)(?P<code>.+?)(?P=ticks)"
    r"|\[(?P<link>(?:\\.|[^]\\])*)\]\([^)]*\)|(?<!\w):(?P<emoji>[a-z_]+):(?!\w)"
    r"|(?P<entity>&#?\w+;)|(?P<space><br ?/?>)|</?[a-z][^>]*>|\*\*|^#+ |[\u200b\u2060]")


def paint(text: str, style: str) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    return f"\x1b[{STYLES[style]}m{text}\x1b[0m"


def render(markdown: str) -> list[str]:
    """Folded sections stay folded, as on GitHub."""
    text = re.sub(r"<!--.*?-->", "", markdown, flags=re.DOTALL)
    text = re.sub(r"<details>\s*<summary>(.*?)</summary>.*?</details>", r"▸ \1", text,
                  flags=re.DOTALL)
    width = min(shutil.get_terminal_size((110, 24)).columns, 110) - 6
    lines: list[str] = []
    for index, block in enumerate(re.split(r"^```.*\n?", text, flags=re.MULTILINE)):
        if index % 2:
            lines += [f"    {line}" for line in block.splitlines()]
            continue
        for is_table, group in groupby(block.splitlines(), lambda line: line.startswith("|")):
            if is_table:
                lines += _table(list(group))
            else:
                lines += [part for line in group
                          for part in textwrap.wrap(_plain(line), width) or [""]]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n").splitlines()


def _plain(markdown: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if match["link"]:
            return _plain(match["link"])
        if match["entity"]:
            return html.unescape(match["entity"]).strip("\u200b\u2060")
        if match["space"]:
            return " "
        return match["escaped"] or match["code"] or EMOJI.get(match["emoji"], "")

    return INLINE.sub(replace, markdown)


def _table(lines: list[str]) -> list[str]:
    rows = [[_plain(cell).strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]
            for line in lines if not re.fullmatch(r"[-|: ]+", line)]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    rows.insert(1, ["─" * width for width in widths])
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
