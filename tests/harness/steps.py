"""What people do in many stories."""

from fakes.github import Pull

from .defaults import INSPECTED, PRE_TEST, SETTLE_S


def inspect(pull: Pull, by: str = "maintainer", settle_s: float = SETTLE_S) -> None:
    """Labels the present head once the bot has asked for that and the quiet period is over."""
    pull.wait_for_status("pending", PRE_TEST)
    pull.wait_for_comment("Requires Inspection")
    pull.wait_until_unlabelled(INSPECTED)
    pull.github.advance(settle_s + 2)  # GitHub's stamps are whole seconds.
    pull.label(INSPECTED, by=by)
