"""Outside text stays text when a comment is rendered as GitHub renders it."""

import re
import subprocess
from html.parser import HTMLParser

from harness import BRANCH, inspect

# Each holds "evil", which may be rendered only inside code.
AWKWARD = [
    "@evil #77 GH-77 <img src=evil> [evil](http://evil.invalid) www.evil.invalid",
    "` @evil `` <b>evil</b> ``` evil@evil.invalid",
    "`evil", "evil`", "evil\\", "a | @evil \\| <i>evil</i> \\\\| ~~evil~~",
    "```", "@evil", "~~~", "</code></pre></details><h1>evil</h1>", "<!-- evil",
    "`" * 300, "# evil", "a\r```\r@evil", "a\n\n<script>evil</script>", "a\u2028```\u2028@evil",
]
BRANCH_NAME = "@evil/`<b>evil</b>`|#77|](evil)"
OUR_TAGS = {"h3", "p", "a", "code", "pre", "ul", "li", "strong", "em", "details", "summary",
            "table", "thead", "tbody", "tr", "th", "td"}


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.open, self.tags, self.links, self.prose, self.code = [], set(), [], "", ""
        self.feed(subprocess.run(
            ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"],
            input=markdown, capture_output=True, encoding="utf-8", check=True).stdout)

    def handle_starttag(self, tag, attrs):
        self.open.append(tag)
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_comment(self, data):
        self.prose += data

    def handle_data(self, data):
        if "code" in self.open:
            self.code += data
        elif "a" not in self.open:
            self.prose += data


def code_in_comments(pull, jenkins):
    """Checks every version of every comment, and returns what they show as code."""
    pages = [Page(body) for comment in pull.bot_comments for body in [*comment.edits, comment.body]]
    for page in pages:
        assert page.tags <= OUR_TAGS and not page.open
        assert not re.search(r"evil|@|(#|GH-)77", page.prose)
        for link in page.links:
            assert link.startswith((pull.github.url, jenkins.url)) and "evil" not in link
    return "".join(page.code for page in pages)


def test_titles_branches_labels_tests_and_logs(idle_bot, github, jenkins):
    idle_bot.repo_config["report"] = {"log_lines": 50}
    idle_bot.start()
    base = "to/" + BRANCH_NAME
    github.repo.create_branch(base, github.repo.tip(BRANCH))
    pull = github.open_pull(author="GH-77", title=AWKWARD[0], branch=BRANCH_NAME, base=base)
    for label in ["AT: `@evil` <b>evil</b>", "AT: a|[evil](//evil.invalid)"]:
        pull.label(label)
    inspect(pull)

    pull.wait_for_status("error")
    pull.wait_for_comment("could not be tested")
    assert BRANCH_NAME in code_in_comments(pull, jenkins)

    for texts in AWKWARD[:8], AWKWARD[8:]:
        pull = github.open_pull(author="maintainer", title=texts[0])
        jenkins.wait_for_build(pull.head).finish(
            "FAILURE", log="\n".join(texts) + "\n",
            failed_tests={f"{text}.{text}": text for text in texts})
        comment = pull.wait_for_comment("The end of the log")
        assert code_in_comments(pull, jenkins).count(texts[1]) >= 3
        assert "table" in Page(comment.body).tags


def test_conflicting_paths(bot, github, jenkins):
    paths = [text.replace("/", "") for text in AWKWARD if len(text) < 200]
    with github.lock:
        pull = github.open_pull(author="maintainer", files=dict.fromkeys(paths, "Theirs\n"))
        github.repo.commit(BRANCH, dict.fromkeys(paths, "Ours\n"))
    pull.wait_for_comment("conflicts with")
    assert paths[0] in code_in_comments(pull, jenkins)
