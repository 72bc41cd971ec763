// What the pages show alike.
import { changed, chosen, parameters, runHref, toggled } from "./address.js";
import { now } from "./api.js";
import { el } from "./dom.js";
import { admittedBy, duration, roughly, runState, startedFor } from "./words.js";

/** A job's states, in the order in which lists show them. */
export const JOB_STATES = [
  "failed", "error", "running", "queued", "waiting", "passed", "blocked", "cancelled", "dropped",
];

/** The sign says what the colour does. @type {Record<string, string>} */
const SIGNS = {
  failed: "✕", error: "!", running: "●", queued: "○", waiting: "○", passed: "✓", blocked: "–",
  cancelled: "–", dropped: "–", asking: "?", stale: "↻", merged: "↳", closed: "⊘",
};

/** @param {string} state @param {string} label */
export const sign = (state, label = state) =>
  el(`span.sign.${state}`, { title: label, role: "img", "aria-label": label }, SIGNS[state]);

/** @param {string} state @param {string} text */
export const badge = (state, text = state) => el(`span.badge.${state}`, text);

/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;

/** @param {string} hex */
export const sha = (hex) => el("code", { title: hex }, hex.slice(0, 10));

/** @param {string} repoUrl @param {string} hex */
export const commit = (repoUrl, hex) => el("a", { href: `${repoUrl}/commit/${hex}` }, sha(hex));

/** A link, if there is an address. @param {string | null | undefined} href @param {...Content} label */
export const link = (href, ...label) => el(href ? "a" : "span", { href }, label);

/** @param {...Content} contents */
export const empty = (...contents) => el("p.empty", contents);

/** @param {...Content} facts */
export const meta = (...facts) => el("p.meta", facts.filter(Boolean).map((fact) => el("span", fact)));

/** `key` tells it from the page's other cards. @type {(key: string, title: Content, ...contents: Content[]) => HTMLElement} */
export const card = (key, title, ...contents) =>
  el("section.card", { "data-key": key }, title && el("h2", title), contents);

/** @type {(key: string | number, mark: Content, body: Content, side?: Content) => HTMLElement} */
export const row = (key, mark, body, side) =>
  el("div.row", { "data-key": key }, mark, el("div.grow", body), side);

/** @param {Content} value @param {string} label */
export const tile = (value, label) => el("div", el("b", value), el("small", label));

/** @param {number} ms */
export const ago = (ms) => el("time", { title: new Date(ms).toLocaleString() },
  now() - ms < 60000 ? "just now" : `${roughly(now() - ms)} ago`);

/** Dims the axes in "NAME (axis=value, ...)". @param {string} name */
export function cellName(name) {
  const [, family, axes] = /^(.*?)( \(\w+=.*\))?$/.exec(name) ?? [];
  return [family, axes && el("small", axes)];
}

/** @param {Record<string, number>} counts By state. @param {number | null} [whole] */
export function bar(counts, whole) {
  const states = [...new Set(["passed", ...JOB_STATES])].filter((state) => counts[state]);
  const total = whole ?? states.reduce((sum, state) => sum + counts[state], 0);
  return el("span.bar", { title: states.map((state) => `${counts[state]} ${state}`).join(", ") },
    states.map((state) => el(`i.${state}`, { style: { width: percent(counts[state], total) } })));
}

/** A link to the run that shows how far it has come. @param {Run | null} run */
export function progress(run) {
  if (!run) return null;
  const { counts } = run;
  const total = Object.values(counts).reduce((a, b) => a + b) - counts.dropped;
  return el("a.side", { href: runHref(run, run.run) }, el("div.progress", bar({ ...counts, dropped: 0 }),
    el("small", `${counts.passed} of ${total} passed`, counts.failed > 0 && `, ${counts.failed} failed`,
      counts.error > 0 && `, ${counts.error} untested`)));
}

/**
 * Links, one of which is the current one.
 * @param {string} name The parameter. A new choice begins at the first page.
 * @param {string} title For a screen reader.
 * @param {[string, Content][]} choices Values and their labels.
 * @param {string} current
 */
export function tabs(name, title, choices, current = chosen(name)) {
  return el("div.tabs", { role: "group", "aria-label": title, "data-key": name },
    choices.map(([value, label]) => el("a", {
      href: changed({ [name]: value, page: null }), "data-key": value,
      "aria-current": value.toLowerCase() === current.toLowerCase() || null,
    }, label)));
}

/** The same for the repositories. @param {Repo[]} repos @returns {[string, Content][]} */
export const repoChoices = (repos) => repos.map(({ name }) => [name, name]);

/** @param {string} label */
export const search = (label) =>
  el("input", { id: "search", type: "search", placeholder: label, "aria-label": label, value: chosen("q"), maxlength: 300 });

/** Whether `text` has every word of the search. @param {string} text */
export function matches(text) {
  return chosen("q").toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

/**
 * One page of a list, with links to the others.
 * @template Item
 * @param {Paged<Item>} list
 * @param {string} name The parameter that holds the page's number.
 * @param {(items: Item[]) => Content} drawItems
 * @param {string} ifNone
 * @returns {Content}
 */
export function paged({ items, total, page, next_page: next }, name, drawItems, ifNone) {
  /** @type {(to: number, label: string) => HTMLElement} */
  const turn = (to, label) =>
    el("a", { href: changed({ [name]: to > 1 ? to : null }), "data-key": label, "data-turns-page": "" }, label);
  if (!total) return empty(ifNone);
  if (!items.length)
    return empty(`Page ${page} is past the end of this list of ${total}. `, turn(1, "Go to the first page"));
  return [drawItems(items), (page > 1 || next) && el("p.pager", page > 1 && turn(page - 1, "← Previous"),
    el("span", `Page ${page} · ${total} in all`), next && turn(next, "Next →"))];
}

/**
 * The first `limit` items, with a button for the rest. The first of those then gets the focus.
 * @template Item
 * @param {Item[]} items
 * @param {number} limit
 * @param {string} name Of this list, in the parameter `all`.
 * @param {(item: Item) => HTMLElement} drawItem
 */
export function some(items, limit, name, drawItem) {
  if (items.length <= limit || parameters().getAll("all").includes(name))
    return items.map((item, index) => {
      const element = drawItem(item);
      if (index === limit) element.dataset.restOf = name;
      return element;
    });
  return [...items.slice(0, limit).map(drawItem),
    el("button.more", { "data-amend": toggled("all", name), "data-shows-rest": name }, `Show all ${items.length}`)];
}

/** @param {Run} run */
function runRow(run) {
  const state = runState(run);
  return row(run.run, sign(state), [
    el("a.title", { href: runHref(run, run.run) }, `Run ${run.run}: ${state}`),
    meta(startedFor(run), sha(run.head), admittedBy(run), ago(run.created_ms),
      !!run.ended_ms && `took ${duration(run.ended_ms - run.created_ms)}`),
  ], progress(run));
}

/** A subject's runs. The parameter `runs` holds their page. @param {Paged<Run>} runs */
export const runsCard = (runs, title = "Runs") =>
  card("runs", title, paged(runs, "runs", (items) => items.map(runRow), "Nothing has run."));
