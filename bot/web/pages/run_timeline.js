// A run's jobs, each with its waits and builds along one time axis.
import { changed, chosen, parameters, toggled } from "./address.js";
import { el } from "./dom.js";
import { JOB_STATES, badge, card, empty, link, meta, percent, search, sign, some } from "./parts.js";
import { diagnostics, jobName, selectedJobs } from "./run_jobs.js";
import { count, duration, isWaiting, waitOf } from "./words.js";

const FIRST_JOBS = 60;

/** @param {Job} job @param {number} start @param {number} end */
function track(job, start, end) {
  /** @type {(kind: string, from: number, length: number, title: string) => HTMLElement} */
  const span = (kind, from, length, title) => el(`i.${kind}`, {
    title, style: { left: percent(from - start, end - start), width: percent(length, end - start) },
  });
  if (job.carried_from)
    return el("span.track", el("small", `${job.state} in run ${job.carried_from}`,
      job.carried_from_pull && ` of #${job.carried_from_pull}`));
  if (!job.builds.length && job.needs.length)
    return el("span.track", el("small", `${job.state}: needs ${count(job.needs.length, "job")}`));
  return el("span.track", job.builds.map((build) => [
    span("wait", build.wanted_ms, build.waited_ms, `waited ${duration(build.waited_ms)}`),
    hasRun(build) && span(build.state, build.wanted_ms + build.waited_ms, build.ran_ms,
      `${build.state}: ${duration(build.ran_ms)}`),
  ]));
}

/** @param {Build} build */
const hasRun = (build) => build.started_ms !== null && !isWaiting(build);

/** @param {Build} build */
const buildDetails = (build) => [
  meta(link(build.url, `Try ${build.attempt}`, build.build_number && `, build ${build.build_number}`, " ↗"),
    isWaiting(build) ? `waits ${waitOf(build)}` : build.state,
    `waited ${duration(build.waited_ms)}`, hasRun(build) && `ran ${duration(build.ran_ms)}`, build.cause),
  build.steps.length > 0 && el("p.names", build.steps.map((step) =>
    el("span.need", sign(step.state ?? "dropped", step.state ?? "not run"), `${step.name} ${duration(step.ran_ms)}`))),
  diagnostics(build),
];

/** @param {Job} job @param {RunData} data */
function jobDetails(job, { jobs, telling }) {
  /** @param {string} name */
  const need = (name) => {
    const needed = jobs.find((other) => other.name === name);
    return needed ? el("span.need", sign(needed.state), jobName(needed, telling)) : name;
  };
  return el("div.details",
    meta(job.name, job.runner && `on ${job.runner}`, !job.required && "optional",
      job.passed_on_retest && "passed on a retest"),
    job.needs.length > 0 && el("p.names", el("b", "Needs"), job.needs.map(need)),
    job.builds.map(buildDetails));
}

/** @param {Job} job @param {RunData} data @param {boolean} isOpen */
function lane(job, data, isOpen) {
  const last = job.builds.at(-1);
  return el("div.job", { "data-key": job.name },
    el("button.lane", { "aria-expanded": isOpen, "data-amend": toggled("job", job.name) },
      el("span.name", sign(job.state), jobName(job, data.telling), job.flaky && badge("flaky")),
      track(job, data.run.created_ms, data.end),
      el("small.number", last && hasRun(last) && duration(last.ran_ms))),
    isOpen && jobDetails(job, data));
}

/** Each count is of the jobs that choosing it would list. @param {Job[]} selected */
function filters(selected) {
  /** @param {string} state "" for all. */
  const byState = (state) => {
    const jobs = selected.filter((job) => !state || job.state === state).length, isChosen = chosen("state") === state;
    return (jobs > 0 || isChosen || !state) &&
      el("button", { "data-key": state, "aria-pressed": isChosen, "data-go": changed({ state }) },
        state || "all", el("small", jobs));
  };
  /** @type {(name: string, label: string, changes: Changes) => Content} */
  const removable = (name, label, changes) => chosen(name) && el("button",
    { "data-key": name, "aria-pressed": true, "data-go": changed(changes), title: "Remove this filter" }, `${label} ✕`);
  return el("div.tabs", ["", ...JOB_STATES].map(byState),
    removable("project", `only in ${chosen("project")}`, { project: null }),
    removable("axis", `${chosen("axis")}=${chosen("value")}`, { axis: null, value: null }),
    removable("runner", `runner ${chosen("runner")}`, { runner: null }));
}

/** @param {RunData} data */
export function timeline(data) {
  /** @param {Job} job */
  const begins = (job) => job.builds[0]?.started_ms ?? Infinity;
  const selected = selectedJobs(data), state = chosen("state"), open = parameters().getAll("job");
  const found = selected.filter((job) => !state || job.state === state)
    .sort((a, b) => JOB_STATES.indexOf(a.state) - JOB_STATES.indexOf(b.state) ||
      Number(!!a.carried_from) - Number(!!b.carried_from) || begins(a) - begins(b) || 0);
  const limit = Math.max(FIRST_JOBS, found.findLastIndex((job) => open.includes(job.name)) + 1);
  return data.jobs.length > 0 && card("timeline",
    ["Timeline", el("span.hint", el("i.key.wait"), "waiting", el("i.key.passed"), el("i.key.failed"),
      el("i.key.running"), "running")],
    { id: "timeline" },
    el("div.tools.padded", filters(selected), search("Filter by name")),
    el("div.lane.scale", el("span.name"), el("span.ticks", [0, 0.25, 0.5, 0.75, 1].map((part) =>
      el("small", duration(part * (data.end - data.run.created_ms))))), el("span")),
    some(found, limit, "jobs", (job) => lane(job, data, open.includes(job.name))),
    !found.length && empty("No job matches."));
}
