"""What the stories and the demo share: the real binary as `Bot`, and the steps they repeat.

To let time pass, call `bot.use_movable_clock()` before the start and `bot.jump(seconds)` after it.
To bound what the bot may spend, call `bot.cap(memory_mib, cpu_s)` before the start.
"""

from .bot import Bot
from .defaults import (
    ALIAS, BRANCH, INSPECTED, JOB, PARAMETERS, PRE_MERGE, PRE_TEST, REPO, SETTLE_S, TEST,
)
from .steps import inspect

__all__ = [
    "ALIAS", "BRANCH", "Bot", "INSPECTED", "JOB", "PARAMETERS", "PRE_MERGE", "PRE_TEST", "REPO",
    "SETTLE_S", "TEST", "inspect",
]
