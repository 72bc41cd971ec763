// The merge queues, one queue's page, and that of one of GitHub's merge groups.
import { chosen, pullHref, runHref, subjectHref } from "./address.js";
import { get, getAll, now } from "./api.js";
import { el } from "./dom.js";
import { ago, card, cellName, empty, link, meta, paged, row, runsCard, sign } from "./parts.js";
import { pullNumbers, roughly, startedFor, subjectName } from "./words.js";

/** The sign and the heading of entries in each state. @type {Record<string, [string, string]>} */
const ENTRY_STATES = {
  landing: ["passed", "Being merged"],
  passed: ["passed", "Passed, and next to be merged"],
  testing: ["running", "Batch under test"],
  searching: ["error", "Waiting for the search"],
  target_broken: ["failed", "Waiting for the target to be fixed"],
  conflicting: ["error", "In conflict with one ahead, or with the target"],
  waiting: ["waiting", "Waiting for a batch"],
};

/** @param {Entry} entry */
const stateOf = (entry) => ENTRY_STATES[entry.state] ?? ["waiting", entry.state];

/** @param {MergeQueue} queue */
function queueRow(queue) {
  const [first] = queue.pulls;
  return row(queue.subject, first ? sign(...stateOf(first)) : sign("dropped", "empty"), [
    el("a.title", { href: subjectHref(queue) }, `${queue.repo}@${queue.branch}`),
    el("p.reason", queue.reason),
    first && meta(`${pullNumbers(queue.pulls.slice(0, 12).map(({ number }) => number))}${queue.pulls.length > 12 ? ", …" : ""}`),
  ]);
}

/** @param {MergeGroup} group */
const groupRow = (group) => row(group.subject, null, [
  el("a.title", { href: subjectHref(group) }, `${group.repo}#${group.number} into ${group.branch}`),
  el("p.reason", group.reason),
]);

/** @type {Page<[Paged<MergeQueue>, Paged<MergeGroup>]>} */
export const mergesPage = {
  loadsBy: /^repo$/,
  load: () => Promise.all(
    [getAll("merge-queues", { repo: chosen("repo") }), getAll("merge-groups", { repo: chosen("repo") })]),
  draw: ([{ items: queues }, { items: groups }]) => [
    el("h1", "Merge queues"),
    (queues.length > 0 || !groups.length) && card("queues", null, queues.map(queueRow),
      !queues.length && empty("No pull request has been in a merge queue. The setting is merge.queue.")),
    groups.length > 0 && card("groups", "Groups in GitHub's merge queue", groups.map(groupRow)),
  ],
};

/** @param {MergeQueue} queue @param {Titled} pull */
const pullLink = ({ repo }, { number, title }) =>
  el("a.title", { href: pullHref({ repo, number }) }, `#${number}`, title && ` ${title}`);

/** Neighbours that are in one batch, or wait for the same thing, share a heading. @param {MergeQueue} queue */
function line(queue) {
  return queue.pulls.map((entry, index) => {
    const ahead = queue.pulls[index - 1], [mark, heading] = stateOf(entry);
    const isFirst = ahead?.state !== entry.state || ahead.batch !== entry.batch;
    return [
      isFirst && el("h3.band", { "data-key": `before ${entry.number}` }, heading,
        entry.run && [" · ", link(runHref(queue, entry.run), `run ${entry.run}`)]),
      row(entry.number, sign(mark, heading), [pullLink(queue, entry), el("p.reason", entry.reason),
        meta(entry.author, `in the queue for ${roughly(now() - entry.entered_ms)}`)]),
    ];
  });
}

/** @param {Search} search */
function searchCard({ job, runs }) {
  const steps = [...runs].sort((a, b) => a.pulls.length - b.pulls.length).map((run) =>
    row(run.run, sign(run.job_state), [
      el("a.title", { href: runHref(run, run.run, job) }, `${startedFor(run)}: ${run.job_state}`),
      meta(`run ${run.run}`, ago(run.created_ms))]));
  return card("search", el("span", "The search for what breaks ", cellName(job)),
    el("p.padded.reason", "The job is run again with fewer of the pull requests. The one to blame " +
      "is the one with which it first fails."), steps);
}

/** @type {Record<string, string>} */
const OUTCOME_SIGNS = { merged: "merged", ejected: "failed" };

/** @param {MergeQueue} queue @param {Departure} left */
const departureRow = (queue, left) =>
  row(left.entered_ms, sign(OUTCOME_SIGNS[left.outcome] ?? "cancelled", left.outcome), [
    pullLink(queue, left), el("p.reason", left.reason),
    meta(left.author, ago(left.left_ms), `after ${roughly(left.left_ms - left.entered_ms)} in the queue`,
      left.run && link(runHref(queue, left.run), `see the failure in run ${left.run}`)),
  ]);

/** @type {Page<[MergeQueue, Paged<Departure>, Paged<Run>]>} */
export const mergeQueuePage = {
  loadsBy: /^(runs|left)$/,
  load: (path) => Promise.all([get(path), get(`${path}/departures`, { page: chosen("left"), per_page: 10 }),
    get(`${path}/runs`, { page: chosen("runs") })]),
  draw: ([queue, departures, runs]) => [
    el("h1", subjectName(queue)),
    meta(link(queue.repo_url, `${queue.repo} ↗`)),
    queue.reason && el("p.note", queue.reason),
    queue.search && searchCard(queue.search),
    queue.pulls.length > 0 && card("line", "In the order of merging", line(queue)),
    card("left", "Who left, and why",
      paged(departures, "left", (items) => items.map((left) => departureRow(queue, left)), "None has left yet.")),
    runsCard(runs, "Batches and searches"),
  ],
};

/** @type {Page<[MergeGroup, Paged<Run>]>} */
export const mergeGroupPage = {
  loadsBy: /^runs$/,
  load: (path) => Promise.all([get(path), get(`${path}/runs`, { page: chosen("runs") })]),
  draw: ([group, runs]) => [
    el("h1", subjectName(group)),
    meta(["GitHub's merge group for ", link(pullHref(group), `#${group.number}`)]),
    group.reason && el("p.note", group.reason),
    runsCard(runs),
  ],
};
