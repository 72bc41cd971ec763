"""Each example configuration, as people save and type it, reads the same or says what is wrong."""

import json
import re

import pytest
import yaml

from harness.process import ROOT, Process

EXAMPLES = sorted((ROOT / "config/examples").glob("*.yaml"))
# Our own keys. Names of axes and parameters, and patterns, are the user's, and are sent as typed.
KEYS = r"\b(github|jenkins|repos|url|user|token|env|alias|branches|merge|name|job|needs)(?=:)"
REPO = r"^  [\w-]+/[\w-]+(?=:)"


def sub(pattern, replacement):
    return lambda text: re.sub(pattern, replacement, text, flags=re.MULTILINE)


SAME = {
    "a BOM": lambda text: "\ufeff" + text,
    "CRLF": sub("\n", "\r\n"),
    "no final newline": str.rstrip,
    "all three": lambda text: "\ufeff" + text.rstrip().replace("\n", "\r\n"),
    "keys in capitals": sub(KEYS, lambda key: key[0].upper()),
    "names in another case": sub(rf"{REPO}|^  main:|(?<=needs: \[)\w+", lambda n: n[0].swapcase()),
    "spaces at line ends": sub("$", "  "),
    "tabs at line ends": sub(r"(?<=.)$", "\t"),
    "spaces around colons": sub(KEYS + ":", r"\1  :  "),
    "spaces in quoted names": sub(r"(?<=- )(name: )?([\w.-]+)(?=$| #)", r'\1" \2 "'),
    "blank lines": sub("\n", "\n  \n"),
}
REFUSED = {
    "UTF-16": (lambda text: text.encode("utf-16"), "UTF-8"),
    "tabs to indent": (lambda text: text.replace("\n  ", "\n\t").encode(), r"\btab"),
    "a no-break space": (
        lambda text: text.replace("\ngithub:", "\ngithub\xa0:").encode(), "no-break space"),
}


@pytest.fixture(params=EXAMPLES, ids=lambda path: path.name)
def example(request):
    return request.param.read_text()


def run(tmp_path, content, *args):
    (tmp_path / "autotester.yaml").write_bytes(content)
    result = Process(tmp_path).run(*args)
    assert not list(tmp_path.glob("sanitizer.*"))
    return result


@pytest.mark.slow
def test_it_reads_the_same_however_it_is_saved(tmp_path, example):
    repos = list(yaml.safe_load(example)["repos"])

    def plans(text, how):
        results = [run(tmp_path, text.encode(), "plan", "--json", repo) for repo in repos]
        assert all(result.returncode == 0 for result in results), (how, results)
        return [json.loads(result.stdout)["jobs"] for result in results]

    clean = plans(example, "as it is")
    assert all(clean)
    for how, change in SAME.items():
        assert change(example) != example, how
        assert plans(change(example), how) == clean, how


def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, example):
    for how, (change, cause) in REFUSED.items():
        result = run(tmp_path, change(example), "check", "--offline")
        assert result.returncode == 2 and re.search(cause, result.stderr), (how, result.stderr)


def test_a_misspelt_key_suggests_the_right_one(tmp_path, example):
    for key, typo in ("github", "githbu"), ("repos", "repo"), ("token", "tokken"), ("jobs", "jbos"):
        before, after = re.split(rf"\b{key}:", example, maxsplit=1)
        result = run(tmp_path, f"{before}{typo}:{after}".encode(), "check", "--offline")
        line = before.count("\n") + 1
        assert result.returncode == 2
        assert re.search(rf"autotester.yaml:{line}:\d+: unknown key `{typo}`; did you mean `{key}`",
                         result.stderr), result.stderr
