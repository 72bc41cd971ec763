"""A wall clock for the bot that a story can move, through libfaketime."""

from pathlib import Path

HOUR_S = 60 * 60
DAY_S = 24 * HOUR_S


class MovableClock:
    """Takes effect in processes started with `env`. Their I/O deadlines keep to real time."""

    def __init__(self, directory: Path, env: dict[str, str]) -> None:
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        assert library, "libfaketime is missing: install the package faketime"
        self.ahead_s = 0
        self._file = directory / "clock"
        self.advance(0)
        env |= {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
            "ASAN_OPTIONS": env["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        }

    def advance(self, seconds: int) -> None:
        self.ahead_s += seconds
        draft = self._file.with_suffix(".new")  # The bot must never read half a file.
        draft.write_text(f"+{self.ahead_s}\n")
        draft.replace(self._file)
