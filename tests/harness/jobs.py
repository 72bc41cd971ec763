"""Steps for the stories about runs of several jobs."""

from typing import Any, Union

from fakes.github import Comment, Pull
from fakes.jenkins import Jenkins

from .bot import Bot
from .defaults import PARAMETERS

RETEST = "AT: RETEST"
WIP = "AT: WIP"


def set_jobs(bot: Bot, *jobs: Union[str, dict[str, Any]], **results: str) -> None:
    """Configures these jobs and makes them in Jenkins. Those in `results` end at once."""
    bot.repo_config["jobs"] = list(jobs)
    for job in jobs:
        name = job if isinstance(job, str) else job["name"]
        bot.servers[0].add_job(name, [*PARAMETERS, "FLAGS"], result=results.get(name))


def built(jenkins: Jenkins) -> list[str]:
    """The job of each build so far, sorted."""
    return sorted(build.job.name for build in jenkins.builds)


def row(comment: Comment, job: str) -> str:
    """The job's line in the table of builds."""
    return next(line for line in comment.body.splitlines() if line.startswith(f"| `{job}` |"))


def order(pull: Pull, command: str, by: str = "maintainer") -> None:
    """Gives a command, and waits until it is accepted."""
    comment = pull.comment(command, by=by)
    pull.wait_for(lambda: comment.reactions == ["+1"], f"a reaction to {command!r}")


def assert_refused(pull: Pull, command: str, reason: str, by: str = "maintainer") -> Comment:
    earlier = sum(reason in comment.body for comment in pull.bot_comments)
    comment = pull.comment(command, by=by)
    reply = pull.wait_for_comment(reason, earlier + 1)
    assert "was not accepted" in reply.body and not comment.reactions
    return reply
