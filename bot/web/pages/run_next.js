// The top of a run's page: what it waits for, what to do next, and what failed.
import { chosen, pullHref, runHref } from "./address.js";
import { el } from "./dom.js";
import { card, commit, link, meta, row, sign, some } from "./parts.js";
import { diagnostics, jobName, narrowed } from "./run_jobs.js";
import { count, isWaiting, sentence, waitOf } from "./words.js";

/** @type {Record<string, string>} */
const ENDINGS = {
  pushed: "A new push replaced this run.", retargeted: "The target branch has changed since.",
  closed: "The pull request was closed.", retested: "A retest replaced this run.",
  uncovered: "The bot no longer tests the target branch.", removed: "The repository left the configuration.",
  dequeued: "The merge queue is done with this run.",
};

/** Why the run is over, or else where its pull request stands. @param {RunData} data */
export function standing({ subject, run }) {
  const concernsQueue = subject.standing === "in_merge_queue" || subject.standing === "ejected";
  if (!run.ending)
    return subject.current_run?.run === run.run && subject.reason && el("p.note", subject.reason, concernsQueue &&
      [" ", link(`#/repos/${run.repo}/merge-queues/${encodeURIComponent(run.base)}`, "See the merge queue.")]);
  const next = run.replaced_by, current = subject.current_run?.run;
  return el("p.note", ENDINGS[run.ending], " ",
    next ? link(runHref(run, next), `Go to run ${next}, which followed it.`) : subject.open && subject.reason, " ",
    next && current && current > next && link(runHref(run, current), `The current one is run ${current}.`));
}

/** @param {Forecast} forecast */
const placeOf = ({ server, runner, place, expected_start_ms: start }) => place && el("li",
  `It has place ${place}${place > 10 ? " or better" : ""} in the queue of ${server}`,
  runner && `, for the runner ${runner}`,
  start && `, and should start by about ${new Date(start).toLocaleTimeString([], { timeStyle: "short" })}`, ". ",
  link("#/queue", "See the queue."));

/** @param {RunData} data */
export function waits({ run, jobs }) {
  /** @type {Map<string, number>} */
  const causes = new Map();
  for (const build of jobs.flatMap((job) => job.builds.slice(-1)).filter(isWaiting)) {
    const cause = `${waitOf(build)} (server ${build.server})`;
    causes.set(cause, (causes.get(cause) ?? 0) + 1);
  }
  const hasStarted = run.counts.running > 0 ||
    jobs.some((job) => !job.carried_from && job.builds.some((build) => build.started_ms && !isWaiting(build)));
  return causes.size > 0 && card("waits", hasStarted ? "Still waiting" : "Nothing has started yet", el("ul.padded",
    some([...causes], 5, "waits", ([cause, builds]) =>
      el("li", `${count(builds, "build")} ${builds === 1 ? "waits" : "wait"} ${cause}`)),
    run.forecasts.map(placeOf)));
}

/** @param {RunData} data */
export function advice({ run }) {
  const { tree } = run, hasFailed = run.counts.failed > 0;
  return (run.advice.length > 0 || hasFailed) && card("advice", "What to do next",
    el("div.padded.advice", run.advice.map(({ kind, text }) => el("p", { "data-key": kind }, text)),
      tree && hasFailed && el("details", { "data-fold": "tree", open: chosen("tree") ? "" : null },
        el("summary", "Get the tree that was tested"),
        el("p", "This replaces whatever is in the folder ", el("code", tree.directory), ":"), el("pre", tree.git),
        tree.autotester && [el("p", "Or, with the bot's program:"), el("pre", tree.autotester)])));
}

/** @param {RunData} data @param {Job[]} group */
function failure({ run, telling }, group) {
  const [first] = group, build = first.builds[first.builds.length - 1];
  const others = [...new Set(group.flatMap((job) => job.also_failing_on))].slice(0, 5);
  return row(first.name, sign(first.state), [
    el("b", sentence(group.length > 1 ? `${group.length} jobs: ${build.cause}` : build.cause)),
    el("p.names", some(group, 3, `like ${first.name}`, (job) =>
      link(job.builds.at(-1)?.url, jobName(job, telling), !job.required && " (optional)"))),
    first.state === "error" && meta("Not the change's fault"),
    first.target_broken_at ? meta(["It fails on the target too, since ", commit(run.repo_url, first.target_broken_at)])
      : others.length > 0 && meta(["This change may not be the cause: it is also failing on",
        others.map((number) => [" ", link(pullHref({ repo: run.repo, number }), `#${number}`)])]),
    diagnostics(build),
  ]);
}

/** Jobs that failed in the same way share one entry. @param {RunData} data */
export function failures(data) {
  /** @type {Map<string, Job[]>} */
  const alike = new Map();
  for (const job of data.jobs) {
    const build = job.builds.at(-1);
    if (!build || (job.state !== "failed" && job.state !== "error")) continue;
    const key = JSON.stringify([build.cause, build.log, build.failed_tests, job.target_broken_at]);
    alike.set(key, [...alike.get(key) ?? [], job]);
  }
  const hints = data.run.breakdown.hints.slice(0, 3).map(({ axis, value }) => [" ",
    el("button", { "data-go": narrowed({ axis, value }), "data-scrolls-to": "timeline", title: "List these jobs" },
      el("code", `${axis}=${value}`))]);
  return alike.size > 0 && card("failures",
    ["Failures", hints.length > 0 && el("span.hint", "Every failure has", hints)],
    some([...alike.values()].sort((a, b) => b.length - a.length), 5, "failures", (group) => failure(data, group)));
}
