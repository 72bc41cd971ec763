// The list of pull requests, and one pull request's page.
import { chosen, pullHref } from "./address.js";
import { get, getAll, now } from "./api.js";
import { el } from "./dom.js";
import {
  ago, badge, card, link, meta, paged, progress, repoChoices, row, runsCard, search, sha, sign, tabs,
} from "./parts.js";
import { roughly, sentence } from "./words.js";

/** Each standing's sign and label. Only one that is ready to be merged has a tick. @type {Record<string, [string, string]>} */
const STANDINGS = {
  untested: ["dropped", "not tested"],
  merged: ["merged", "merged"],
  closed: ["closed", "closed"],
  uninspected: ["asking", "needs inspection"],
  held: ["waiting", "on hold"],
  conflict: ["failed", "conflict"],
  waiting: ["waiting", "waiting"],
  running: ["running", "running"],
  failed: ["failed", "failed"],
  target_broken: ["failed", "target is broken"],
  error: ["error", "could not be tested"],
  cancelled: ["error", "cancelled"],
  stale: ["stale", "stale pass"],
  unapproved: ["asking", "needs approval"],
  changes_requested: ["asking", "changes requested"],
  ready: ["passed", "ready to merge"],
  in_merge_queue: ["running", "in the merge queue"],
  ejected: ["failed", "left the merge queue"],
  merge_refused: ["failed", "merge refused"],
};

/** @type {Record<string, string>} */
const WAITS = {
  inspection: "inspection", approval: "approval", author: "its author", machines: "machines",
  merge: "the merge",
};

/** @param {Partial<Pull>} pull @returns {[string, string]} */
export const standingOf = ({ standing = "" }) => STANDINGS[standing] ?? ["dropped", standing];

/** @param {Pull} pull */
const waitOf = ({ waits_for: wait, waiting_since_ms: since }) => wait && since &&
  el("time", { title: `Since ${new Date(since).toLocaleString()}` },
    `has waited ${roughly(now() - since)} for ${WAITS[wait] ?? wait}`);

/** @param {Pull} pull */
function pullRow(pull) {
  const name = `${pull.repo}#${pull.number}`;
  return row(name, sign(...standingOf(pull)), [
    el("a.title", { href: pullHref(pull) }, pull.title ?? `#${pull.number}`), " ", badge(...standingOf(pull)),
    pull.open && el("p.reason", pull.reason),
    meta(name, pull.author, ["into ", el("code", pull.base)],
      waitOf(pull) || (pull.updated_ms && ["updated ", ago(pull.updated_ms)])),
  ], progress(pull.current_run));
}

/** @param {Record<string, number>} counts */
function waitTabs(counts) {
  return tabs("waits_for", "Waits for", [["", "Everything"],
    ...Object.keys(WAITS).map((wait) =>
      /** @type {[string, Content]} */ ([wait, [sentence(wait), " ", el("small", counts[wait])]]))]);
}

/** @type {Page<[PullList, Paged<Repo>]>} */
export const pullsPage = {
  loadsBy: /^(state|repo|waits_for|sort|q|page)$/,
  load: () => Promise.all([
    get("pulls", Object.fromEntries(
      ["state", "repo", "waits_for", "sort", "q", "page"].map((name) => [name, chosen(name)]))),
    getAll("repos")]),
  draw([pulls, { items: repos }]) {
    const state = chosen("state").toLowerCase() || "open", isFiltered = chosen("q") || chosen("waits_for");
    return [
      el("div.headline", el("h1", "Pull requests"), search("Search title, number, author")),
      (state !== "closed" || chosen("waits_for")) &&
        el("div.tools", { "data-key": "waits" }, el("span.label", "Waiting for"), waitTabs(pulls.counts)),
      el("div.tools",
        tabs("state", "State", [["open", "Open"], ["closed", "Closed"], ["all", "Both"]], state),
        tabs("sort", "Order", [["updated", "Last updated"], ["waiting", "Longest wait"]], chosen("sort") || "updated"),
        repos.length > 1 && tabs("repo", "Repository", [["", "All repositories"], ...repoChoices(repos)])),
      card("pulls", null, paged(pulls, "page", (items) => items.map(pullRow),
        isFiltered ? "No pull request matches." : `No ${state === "all" ? "" : state} pull requests.`)),
    ];
  },
};

/** @type {Record<string, string>} */
const STATUS_SIGNS = { success: "passed", failure: "failed", error: "error", pending: "waiting" };

/** @param {CommitStatus} status */
const statusRow = ({ context, state, description }) =>
  row(context, sign(STATUS_SIGNS[state], state), [el("b", context), el("p.reason", description)]);

/** @param {PullEvent} event */
const eventRow = ({ accepted, text, base, judged_ms: judged }) =>
  row(`${judged} ${text}`, accepted ? sign("passed", "accepted") : sign("cancelled", "refused"),
    [el("p", sentence(text)), meta(base && ["into ", el("code", base)], ago(judged))]);

/** @type {Page<[Pull & { statuses: CommitStatus[] }, Paged<Run>, Paged<PullEvent>]>} */
export const pullPage = {
  loadsBy: /^(runs|page)$/,
  load: (path) => Promise.all([get(path), get(`${path}/runs`, { page: chosen("runs") }),
    get(`${path}/history`, { page: chosen("page") })]),
  draw: ([pull, runs, history]) => [
    el("div.headline", el("h1", pull.title ?? `#${pull.number}`), badge(...standingOf(pull))),
    meta(link(pull.url, `${pull.repo}#${pull.number} ↗`), pull.author,
      [sha(pull.head), " into ", el("code", pull.base)], waitOf(pull)),
    pull.reason && el("p.note", pull.reason),
    pull.open && pull.statuses.length > 0 && card("statuses", "Statuses", pull.statuses.map(statusRow)),
    runsCard(runs),
    card("history", "Inspections, commands and merges",
      paged(history, "page", (items) => items.map(eventRow), "There have been none.")),
  ],
};
