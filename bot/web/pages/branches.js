// The branches that are tested by themselves, and one branch's page.
import { chosen, runHref, subjectHref } from "./address.js";
import { get } from "./api.js";
import { el } from "./dom.js";
import { card, cellName, commit, link, meta, paged, progress, row, runsCard, sign, some } from "./parts.js";
import { runState, subjectName } from "./words.js";

/** @param {Branch} branch */
function branchRow(branch) {
  const run = branch.current_run;
  const mark = branch.broken.length ? sign("failed", "broken") : run ? sign(runState(run)) : sign("dropped", "not tested");
  return row(branch.subject, mark,
    [el("a.title", { href: subjectHref(branch) }, subjectName(branch)), el("p.reason", branch.reason)],
    progress(run));
}

/** @type {Page<Paged<Branch>>} */
export const branchesPage = {
  loadsBy: /^(page|repo)$/,
  load: () => get("branches", { page: chosen("page"), repo: chosen("repo") }),
  draw: (branches) => [
    el("h1", "Branches"),
    card("branches", null, paged(branches, "page", (items) => items.map(branchRow),
      "No branch is tested by itself. The setting is branch_runs.")),
  ],
};

/** @param {Branch} branch @param {Breakage} breakage */
function breakageRow(branch, { job, last_good: good, first_bad: bad, fixed_at: fixed, failed_tests: tests }) {
  const url = branch.repo_url, run = branch.current_run;
  return row(job, fixed ? sign("passed", "fixed") : sign("failed", "broken"), [
    el("b", link(!fixed && run ? runHref(run, run.run, job) : null, cellName(job))),
    meta(good ? ["last good ", commit(url, good)] : "no earlier pass is known", ["first bad ", commit(url, bad)],
      good && good !== bad && link(`${url}/compare/${good}...${bad}`, "what changed ↗"),
      fixed && ["fixed at ", commit(url, fixed)]),
    !fixed && tests.length > 0 && el("p.names", some(tests, 10, `tests of ${job}`, (test) => el("code", test))),
  ]);
}

/** @type {(branch: Branch, kind: "broken" | "fixed", title: string, limit: number) => Content} */
const breakages = (branch, kind, title, limit) => branch[kind].length > 0 &&
  card(kind, title, some(branch[kind], limit, kind, (each) => breakageRow(branch, each)));

/** @type {Page<[Branch, Paged<Run>]>} */
export const branchPage = {
  loadsBy: /^runs$/,
  load: (path) => Promise.all([get(path), get(`${path}/runs`, { page: chosen("runs") })]),
  draw: ([branch, runs]) => [
    el("h1", branch.branch),
    meta(link(branch.repo_url, `${branch.repo} ↗`), !branch.tested && "no longer tested by itself"),
    branch.reason && el("p.note", branch.reason),
    breakages(branch, "broken", "Broken jobs", 20),
    runsCard(runs),
    breakages(branch, "fixed", "Broken before", 5),
  ],
};
