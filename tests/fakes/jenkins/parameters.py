"""What a job declares, and what becomes of the values that a trigger sends."""

import re
from dataclasses import dataclass
from typing import Union

from .refusal import Misuse, Refusal

Values = dict[str, Union[str, bool]]


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Union[str, bool] = ""
    kind: str = "String"
    choices: tuple[str, ...] = ()
    trim: bool = False

    def read(self, text: str) -> Union[str, bool]:
        if self.kind == "Boolean":
            return text.lower() == "true"
        if self.kind == "Choice" and text not in self.choices:
            raise Refusal(500, f"{text!r} is not a choice of {self.name}")
        return text.strip() if self.trim else text


def choice(name: str, *choices: str) -> Parameter:
    return Parameter(name, choices[0], "Choice", choices)


def boolean(name: str, default: bool = False) -> Parameter:
    return Parameter(name, default, "Boolean")


def password(name: str) -> Parameter:
    return Parameter(name, kind="Password")


def sandia_parameters(alias: str) -> list[str]:
    """The eight names that a job written for Sandia's AutoTester declares."""
    ends = ["SOURCE_REPO", "SOURCE_SHA", "TARGET_REPO", "TARGET_BRANCH", "TARGET_SHA"]
    return [f"{alias}_{end}" for end in ends] + ["PULLREQUESTNUM", "TEST_REPO_ALIAS", "PR_LABELS"]


def bind(declared: list[Parameter], sent: list[tuple[str, str]]) -> Values:
    """Undeclared names vanish, and omitted ones take their defaults."""
    values: Values = {}
    for parameter in declared:
        texts = [text for name, text in sent if name == parameter.name]
        if len(texts) > 1:
            raise Misuse(500, f"{parameter.name} is sent twice")
        values[parameter.name] = parameter.read(texts[0]) if texts else parameter.default
    return values


def environment_of(values: Values, built_in: dict[str, str]) -> dict[str, str]:
    """What a launched process sees: `$` is expanded, and empty values are left out."""
    raw = built_in | {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in values.items()
    }

    def expand(match: re.Match[str]) -> str:
        return "$" if match[1] == "$" else raw.get(match[1].strip("{}"), match[0])

    return {name: re.sub(r"\$(\$|\w+|\{[\w.]+\})", expand, text)
            for name, text in raw.items() if text}
