"""What a measure reports, and how it is printed."""

import statistics
from dataclasses import dataclass
from typing import Optional, Sequence


@dataclass(frozen=True)
class Row:
    measure: str
    figure: str
    spread: str = ""
    target: str = ""
    met: Optional[bool] = None  # None for a row that only informs

    def __str__(self) -> str:
        outcome = {True: "met", False: "MISSED", None: ""}[self.met]
        figures = f"{self.figure:>12}  {self.spread:<25} {self.target:<27}"
        return f"{self.measure:<51} {figures} {outcome}".rstrip()


HEADING = Row("Measure", "Median", "Least to most (samples)", "Target")


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}"


def summary(
    measure: str, samples: Sequence[float], unit: str, target: str = "", met: Optional[bool] = None
) -> Row:
    """A row with the samples' median and range."""
    spread = f"{number(min(samples))} to {number(max(samples))} ({len(samples)})"
    return Row(measure, f"{number(statistics.median(samples))} {unit}", spread, target, met)
