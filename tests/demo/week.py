"""`make demo KEEP=1`: a week of a small project, which ends with a pull request in every state."""

from typing import Callable

from fakes.github import Pull
from fakes.jenkins import Jenkins
from harness import PRE_MERGE, PRE_TEST, Bot, inspect
from harness.admin import admin
from harness.branches import CONTEXT as BRANCH_TEST
from harness.clock import DAY_S, HOUR_S
from harness.jobs import order
from harness.merging import AUTOMERGE, STALE, approve
from harness.queue import QUEUE

from .solver import NEXT, RELEASE, REPO, Solver, failed_build, failed_tests

AGENT_LOST = failed_build("""\
FATAL: command execution failed
java.nio.channels.ClosedChannelException
Caused: java.io.IOException: Backing channel 'gpu-2' is disconnected.
""")
DISK_FULL = failed_build(
    "cuda/spmv.cu:88:1: fatal error: error writing to /tmp/cc4Xb1.s: No space left on device\n")
UNDECLARED = failed_build("""\
src/ilu.c: In function 'ilu_factor':
src/ilu.c:141:22: error: 'drop_tol' undeclared (first use in this function)
  141 |         if (fabs(v) < drop_tol * row_norm)
      |                       ^~~~~~~~
make: *** [Makefile:58: src/ilu.o] Error 1
""")
NO_HEADER = failed_build("""\
src/timer.c:3:10: fatal error: sys/timerfd.h: No such file or directory
make: *** [Makefile:58: src/timer.o] Error 1
""")
DIVERGES = failed_tests({
    "Ilu.ConvergesOnPoisson": "test_ilu.cc:52: Failure: residual 3.1e-04 is above 1e-08",
    "Ilu.KeepsTheDiagonal": "test_ilu.cc:87: Failure: row 17 has a zero pivot"})
DEADLOCK = failed_tests({"Halo.FourRanks": "test_halo.cc:64: Failure: rank 3 never got its halo"})
MISALIGNED = failed_tests({"Spmv.Blocks": "test_spmv.cc:33: Failure: misaligned address"})
RACE = failed_tests({"Pool.Shutdown": "test_pool.cc:120: Failure: timed out after 30 s"})
NO_MEMORY = failed_tests({"Spmv.Large": "test_spmv.cc:71: Failure: cudaMalloc: out of memory"})
OFFLINE = "‘arm-1’ is offline"
PAUSE_REASON = "The documentation host is being moved"


class Week:
    """Make it before the bot starts, and after the other repositories have their jobs.

    The caller closes what `make_jenkins` returns. `play` leaves each pull request in an attribute.
    """

    def __init__(self, bot: Bot, make_jenkins: Callable[[], Jenkins]) -> None:
        self.bot = bot
        self.solver = Solver(bot, make_jenkins)
        self.repo = self.solver.repo
        self.uninspected: list[Pull] = []

    def play(self) -> None:
        self.play_the_past()
        self.play_the_last_hour()

    def play_the_past(self) -> None:
        """Leaves no build unfinished, so another scene may move the clock after it."""
        self.run_branch("main", "success")
        self.run_branch(RELEASE, "success")
        for scene, then_s in [
            (self.leave_some_lying, 3 * DAY_S),
            (self.land_a_batch, 2 * DAY_S),
            (self.break_and_fix_the_release, DAY_S),
            (self.search_a_batch, DAY_S),
            (self.push_during_builds, 9 * HOUR_S),
            (self.break_the_release, 3 * HOUR_S),
            (self.fail_in_three_ways, HOUR_S),
        ]:
            scene()
            self.let_pass(then_s)
        self.stale.wait_until_labelled(STALE)

    def play_the_last_hour(self) -> None:
        """Leaves builds unfinished. They stay so, since only `Solver.finish` ends one."""
        solver = self.solver
        self.queued = [
            solver.open("dolores", "Reuse the symbolic factorisation", "src/symbolic.c"),
            solver.open("emeka", "Check for NaN in the residual", "src/residual.c"),
            solver.open("bjorn", "Print the iteration count", "src/monitor.c")]
        self.unlabelled = solver.open("amara", "Add a Chebyshev smoother", "src/chebyshev.c")
        solver.run_to("success", *self.queued, self.unlabelled)
        approve(self.unlabelled)
        self.unlabelled.wait_for_status("success", PRE_MERGE)
        self.begin_a_search()
        self.hold_three_builds()
        self.let_pass(HOUR_S)
        self.fill_the_gpus()
        self.await_inspection("priya-n", "Fix the link to the user guide", "README.md")

    # The past

    def leave_some_lying(self) -> None:
        solver = self.solver
        self.await_inspection("tomasz-k", "Support 64-bit indices on Windows", "src/index.c")
        self.stale = solver.open("emeka", "Read Matrix Market files in parallel", "src/market.c")
        self.abandoned = solver.open("bjorn", "Replace Make with Meson", "src/meson.build")
        self.conflicting = solver.open("dolores", "Parse options from a file", "src/options.c")
        solver.run_to("success", self.stale, self.abandoned, self.conflicting)

    def land_a_batch(self) -> None:
        """Two of them have met a flaky job."""
        solver = self.solver
        self.abandoned.close()
        self.retried = solver.open("chen-wei", "Join the workers on exit", "src/pool.c")
        self.retested = solver.open("amara", "Add restarted GMRES", "src/gmres.c")
        solver.mishaps["clang", self.retried.head] = [RACE]
        solver.mishaps["cuda", self.retested.head] = [NO_MEMORY]
        guest = solver.open("lucia-m", "Reject a negative tolerance", "src/options.c")
        inspect(guest)
        solver.run_to("success", self.retried, guest)
        solver.run_to("failure", self.retested)
        order(self.retested, "/retest", by="amara")
        solver.run_to("success", self.retested)
        self.merged = [self.retried, self.retested, guest]
        self.line_up(*self.merged)
        self.run_until_merged(*self.merged)

    def break_and_fix_the_release(self) -> None:
        self.solver.bugs["gcc", "src/timer.c"] = NO_HEADER
        self.repo.commit(RELEASE, {"src/timer.c": "A timer\n"}, "Backport the timer", "bjorn")
        self.run_branch(RELEASE, "failure")
        self.let_pass(5 * HOUR_S)
        self.repo.commit(RELEASE, {"src/timer.c": None, "NEWS.md": "No timer in 2.4\n"},
                         "Revert the timer", "bjorn")
        self.run_branch(RELEASE, "success")

    def search_a_batch(self) -> None:
        """The job that fails runs for no pull request, so only the queue can find the fault."""
        solver = self.solver
        solver.bugs["mpi", "src/halo.c"] = DEADLOCK
        first = solver.open("dolores", "Cache the row norms", "src/norms.c")
        self.ejected = solver.open("chen-wei", "Overlap the halo exchange with SpMV", "src/halo.c")
        last = solver.open("emeka", "Drop the Fortran 77 bindings", "src/bindings.c")
        solver.run_to("success", first, self.ejected, last)
        self.line_up(first, self.ejected, last)
        self.run_until_merged(first, last)
        self.ejected.wait_for_status("failure", QUEUE)
        self.merged += [first, last]
        self.await_inspection("yuki-s", "Add a Python example", "src/example.py")

    def push_during_builds(self) -> None:
        """One push stops a pull request's own builds, and one those of the merge queue."""
        solver = self.solver
        self.unapproved = solver.open("bjorn", "Vectorise the dot product", "src/dot.c")
        self.interrupt(self.unapproved, 4, "Handle the remainder loop", "src/dot.c")
        self.left_by_push = solver.open("amara", "Log the condition estimate", "src/estimate.c")
        solver.run_to("success", self.unapproved, self.left_by_push)
        self.line_up(self.left_by_push)
        self.interrupt(self.left_by_push, 1, "Use the 1-norm", "src/estimate.c")
        solver.run_to("success", self.left_by_push)

    def break_the_release(self) -> None:
        solver = self.solver
        solver.bugs["cuda", "cuda/blocks.cu"] = MISALIGNED
        self.last_good = self.repo.tip(RELEASE)
        self.first_bad = self.repo.commit(
            RELEASE, {"cuda/blocks.cu": "Blocks\n"}, "Backport the blocked SpMV", "chen-wei")
        self.run_branch(RELEASE, "failure")
        self.target_broken = solver.open(
            "dolores", "Backport the fix for empty rows", "src/rows.c", base=RELEASE)
        solver.run_to("failure", self.target_broken, containing="The target is broken")

    def fail_in_three_ways(self) -> None:
        solver = self.solver
        self.conflicting.push("Allow comments", {"src/options.c": "Options, with comments\n"})
        self.conflicting.wait_for_status("failure", containing="Conflicts with")
        self.draft = solver.open("chen-wei", "Try mixed precision", "src/mixed.c", draft=True)
        self.draft.wait_for_status("pending", containing="draft")

        self.errored = solver.open("emeka", "Tune the SpMV block size", "cuda/spmv.cu")
        solver.mishaps["cuda", self.errored.head] = [AGENT_LOST, AGENT_LOST, DISK_FULL]
        solver.run_to("error", self.errored)

        solver.bugs |= {("gcc", "src/ilu.c"): UNDECLARED, ("cuda", "src/ilu.c"): DIVERGES}
        self.failed = solver.open("lucia-m", "Add an ILUT preconditioner", "src/ilu.c")
        inspect(self.failed)
        solver.run_to("failure", self.failed, containing="2 of 4 jobs failed")

    # The last hour

    def begin_a_search(self) -> None:
        """In another branch's queue. The search's first build is left running."""
        solver = self.solver
        solver.bugs["mpi", "comm/ring.c"] = DEADLOCK
        self.searched = [
            solver.open("emeka", "Split the communicator by node", "comm/split.c", base=NEXT),
            solver.open("bjorn", "Reduce along a ring", "comm/ring.c", base=NEXT),
            solver.open("amara", "Time each exchange", "comm/timing.c", base=NEXT)]
        solver.run_to("success", *self.searched)
        self.line_up(*self.searched)
        for _ in "the batch", "its repeat":
            self.bot.wait_for(lambda: solver.running() and solver.is_caught_up(), "a build of mpi")
            solver.finish(solver.running())
        self.searched[-1].wait_for_status("pending", QUEUE, "looking for the cause")
        self.bot.wait_for(lambda: solver.running() and solver.is_caught_up(), "the search to begin")

    def hold_three_builds(self) -> None:
        solver = self.solver
        solver.lab.jobs["arm"].hold(OFFLINE, stuck=True)
        self.offline = solver.open("bjorn", "Add NEON kernels", "arm/neon.c")
        admin(self.bot, "pause", "--repo", REPO, "--job", "docs", "--reason", PAUSE_REASON)
        self.paused = solver.open("amara", "Document the stopping criteria", "docs/stopping.md")
        solver.hpc.token = "11" + "0" * 32  # Someone has revoked the one that the bot has.
        self.refused = solver.open("chen-wei", "Port the Jacobi smoother to HIP", "hip/jacobi.cpp")
        self.offline.wait_for_status("pending", containing="offline")
        self.paused.wait_for_status("pending", containing=PAUSE_REASON)
        self.bot.wait_until_unready("Jenkins servers that fail", "HTTP 401")

    def fill_the_gpus(self) -> None:
        """A batch takes one and a pull request the other, so a third run cannot start."""
        solver = self.solver
        searching = len(solver.running())
        self.line_up(*self.queued[:2])
        self.wait_for_builds(searching + 4)
        self.enter(self.queued[2])
        self.running = solver.open("dolores", "Reorder with nested dissection", "src/reorder.c")
        self.wait_for_builds(searching + 8)
        self.not_started = solver.open("emeka", "Fuse the AXPY kernels", "cuda/axpy.cu")
        self.not_started.wait_for_status("pending", containing="Waiting for a free slot")
        solver.finish([build for build in solver.running(self.running) if build.job.name == "lint"])
        self.running.wait_for_status("pending", containing="1 of 4 jobs finished")
        self.let_pass(4 * 60)

    # Steps

    def let_pass(self, seconds: int) -> None:
        self.bot.wait_for(self.solver.is_idle, "the bot to have nothing left to do")
        self.bot.jump(seconds)

    def await_inspection(self, author: str, title: str, path: str) -> None:
        self.uninspected.append(self.solver.open(author, title, path))
        self.uninspected[-1].wait_for_status("pending", PRE_TEST)

    def wait_for_builds(self, count: int) -> None:
        self.bot.wait_for(lambda: self.solver.count_known_builds() >= count,
                          f"{count} builds to run")

    def interrupt(self, pull: Pull, builds: int, message: str, path: str) -> None:
        self.wait_for_builds(builds)
        self.let_pass(90)
        stopped = self.solver.running()
        pull.push(message, {path: f"{message}\n"})
        for build in stopped:
            build.wait_until_aborted()

    def enter(self, pull: Pull) -> None:
        approve(pull)
        pull.label(AUTOMERGE)
        pull.wait_for_status("pending", QUEUE, "Place")

    def line_up(self, *pulls: Pull) -> None:
        """The pause makes them one batch."""
        admin(self.bot, "pause", "--merges", "--repo", REPO)
        for pull in pulls:
            self.enter(pull)
        admin(self.bot, "resume", "--merges", "--repo", REPO)

    def run_until_merged(self, *pulls: Pull) -> None:
        self.solver.run_until(lambda: all(pull.merged for pull in pulls),
                              lambda: "\n".join(["the merge of", *map(Pull.describe, pulls)]))
        self.run_branch("main", "success")

    def run_branch(self, branch: str, state: str) -> None:
        def has_it() -> bool:
            statuses = self.repo.statuses(self.repo.tip(branch), BRANCH_TEST)
            return bool(statuses) and statuses[-1].state == state

        self.solver.run_until(has_it, lambda: f"the status of {branch} to be {state}")
