// A run's results by project and axis. Choosing a value lists its jobs in the timeline.
import { changed, chosen } from "./address.js";
import { el } from "./dom.js";
import { bar, card, sign } from "./parts.js";
import { NO_PROJECT, narrowed } from "./run_jobs.js";
import { duration } from "./words.js";

/** @param {Group} group @param {Record<string, string>} filters Those that select its jobs. */
function groupRow({ name, suspect, figures }, filters) {
  const isChosen = Object.entries(filters).every(([key, value]) => chosen(key) === value);
  const { passed, failed, error, blocked, unfinished } = figures;
  return el(`button.value.${suspect ? "suspect" : ""}`, {
    "data-key": name, "aria-pressed": isChosen, "data-go": narrowed(isChosen ? {} : filters),
    "data-scrolls-to": isChosen ? null : "timeline",
    title: `${duration(figures.ran_ms)} in all; the longest took ${duration(figures.longest_ms)}`,
  }, el("span", name), bar({ passed, failed, error, blocked, waiting: unfinished }),
  el("small", `${passed}/${figures.jobs}`));
}

/** @type {(title: string, groups: Group[], filtersOf: (name: string) => Record<string, string>) => HTMLElement} */
const column = (title, groups, filtersOf) => el("div.axis", { "data-key": title }, el("h3", title),
  groups.map((group) => groupRow(group, filtersOf(group.name))));

/** @param {Project} project */
const nameOf = (project) => project.name ?? NO_PROJECT;

/** @param {Project} project @param {boolean} isChosen */
function projectTab(project, isChosen) {
  const { passed, failed, error, jobs } = project.figures;
  return el("button", { "data-key": nameOf(project), "aria-pressed": isChosen, "data-go": changed({ tab: nameOf(project) }) },
    sign(failed + error ? "failed" : passed < jobs ? "waiting" : "passed"),
    project.name ?? "No project", el("small", `${passed}/${jobs}`));
}

/** @param {RunData} data */
export function breakdown({ run }) {
  const { projects, runners } = run.breakdown;
  if (!projects.length) return null;
  const project = projects.find((each) => nameOf(each) === chosen("tab")) ?? projects[0];
  const axes = project.axes.filter((axis) => axis.values.length > 1)
    .sort((a, b) => b.values.length - a.values.length); // Long ones first fill the columns best.
  return card("breakdown", "Breakdown",
    projects.length > 1 &&
      el("div.tools.padded", el("div.tabs", projects.map((each) => projectTab(each, each === project)))),
    el("div.columns.padded",
      axes.map(({ name: axis, values }) => column(axis, values,
        (value) => ({ project: projects.length > 1 ? nameOf(project) : "", axis, value }))),
      runners.length > 1 && column("runners, whole run", runners, (runner) => ({ runner }))));
}
