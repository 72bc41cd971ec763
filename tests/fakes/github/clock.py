"""The stand-in's own time, so that tests pass a quiet period without sleeping."""

import time
from typing import Optional


class Clock:
    def __init__(self) -> None:
        self._offset_s = 0.0
        self._frozen_at: Optional[float] = None

    def now(self) -> float:
        return (self._frozen_at or time.time()) + self._offset_s

    def stamp(self) -> int:
        """GitHub records whole seconds."""
        return int(self.now())

    def advance(self, seconds: float) -> None:
        self._offset_s += seconds

    def freeze(self) -> None:
        self._frozen_at = self._frozen_at or time.time()

    def thaw(self) -> None:
        self._frozen_at = None


def iso(stamp: Optional[int]) -> Optional[str]:
    return None if stamp is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(stamp))
