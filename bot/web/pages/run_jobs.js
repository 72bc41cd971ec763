// How a run's page names its jobs, and which of them the address selects.
import { changed, chosen } from "./address.js";
import { el } from "./dom.js";
import { matches } from "./parts.js";
import { count } from "./words.js";

/** Stands in the address for the cells that are in no project. */
export const NO_PROJECT = "(none)";

/** The fewest axes that still give each job a name of its own, short values preferred. @param {Job[]} jobs */
export function tellingAxes(jobs) {
  /** @param {string} axis */
  const length = (axis) => jobs.reduce((sum, job) => sum + (job.axes[axis]?.length ?? 0), 0);
  /** @param {string[]} kept */
  const names = (kept) =>
    new Set(jobs.map((job) => JSON.stringify([job.family, kept.map((axis) => job.axes[axis])]))).size;
  const axes = new Set(jobs.flatMap((job) => Object.keys(job.axes))), wanted = names([...axes]);
  for (const axis of [...axes].sort((a, b) => length(b) - length(a)))
    if (names([...axes].filter((other) => other !== axis)) === wanted) axes.delete(axis);
  return axes;
}

/** @param {Job} job @param {Set<string>} telling */
const shownAxes = (job, telling) => Object.entries(job.axes)
  .filter(([axis, value]) => value && telling.has(axis) && !(axis === "jobs" && value === job.family))
  .map(([, value]) => value).join(" · ");

/** A cell shows its family, then the axes that tell it from the run's other jobs. @param {Job} job @param {Set<string>} telling */
export function jobName(job, telling) {
  if (!Object.keys(job.axes).length) return job.name;
  return el("span", { title: job.name }, job.family, " ", el("span.axes", shownAxes(job, telling)));
}

/** The address for the jobs that fit these filters, whatever was chosen before. @param {Changes} filters */
export const narrowed = (filters) =>
  changed({ project: null, axis: null, value: null, runner: null, state: null, q: null, ...filters });

/** The jobs that pass every filter of the address but `state`. @param {RunData} data */
export function selectedJobs({ jobs, telling }) {
  const [project, axis, value, runner] = ["project", "axis", "value", "runner"].map(chosen);
  /** @param {string} text */
  const plain = (text) => text.toLowerCase().split(/\s+/).filter(Boolean).join(" ");
  const wanted = plain(chosen("q"));
  const fitting = jobs.filter((job) => (!project || (job.axes.project || NO_PROJECT) === project) &&
    (!axis || job.axes[axis] === value) && (!runner || job.runner === runner) &&
    matches(`${job.name} ${shownAxes(job, telling)}`));
  // Word by word, a cell's whole name would also find its neighbours: "11" is in "11.8".
  const exact = fitting.filter((job) => shownAxes(job, telling) &&
    [job.name, `${job.family} ${shownAxes(job, telling)}`].some((name) => plain(name) === wanted));
  return exact.length ? exact : fitting;
}

/** @type {Record<string, string>} */
const NO_LOG = {
  withheld: "Its log is withheld.", unread: "Its log has not been read yet.",
  unreadable: "Its log could not be read.",
};

/** A build's failed tests and log lines. @param {Build} build @returns {Content} */
export function diagnostics(build) {
  const untold = build.failed_test_count - build.failed_tests.length;
  return [
    build.failed_test_count > 0 && el("ul",
      build.failed_tests.map((test) => el("li", el("code", test.name), " ", test.message)),
      untold > 0 && el("li", build.failed_tests.length ? `and ${count(untold, "more test")}` : `${count(untold, "test")} failed`)),
    build.log_kind === "end" && el("p.meta", "No error was recognised. This is the end of its log:"),
    build.log.length > 0 ? el("pre", build.log.join("\n")) : build.log_kind && el("p.meta", NO_LOG[build.log_kind]),
  ];
}
