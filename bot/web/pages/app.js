// Chooses the page from the address, and keeps it up to date or says that it is not.
import { changed, chosen, currentPath, parameters } from "./address.js";
import { Refusal, get } from "./api.js";
import { branchPage, branchesPage } from "./branches.js";
import { el, fixed, focus, patch } from "./dom.js";
import { jobsPage } from "./jobs.js";
import { mergeGroupPage, mergeQueuePage, mergesPage } from "./merges.js";
import { showHealth, showTrouble } from "./notices.js";
import { empty } from "./parts.js";
import { pullPage, pullsPage } from "./pulls.js";
import { queuePage } from "./queue.js";
import { runPage } from "./run.js";

const REFRESH_MS = 3000, TYPING_MS = 200, SCROLLING_MS = 150;

/** @param {string} rest Of a subject's route, after its repository. */
const subject = (rest) => `(repos/[\\w.-]+/[\\w.-]+/${rest})`;
const RUN = "/runs/(\\d+)";

/** A path's pattern, the section that it belongs to, and its page. @type {[string, string, Page<any>][]} */
const PAGES = [
  ["", "pulls", pullsPage],
  ["queue", "queue", queuePage],
  ["jobs", "jobs", jobsPage],
  ["branches", "branches", branchesPage],
  ["merges", "merges", mergesPage],
  [subject("pulls/\\d+"), "pulls", pullPage],
  [subject("pulls/\\d+") + RUN, "pulls", runPage],
  [subject("branches/[^/]+"), "branches", branchPage],
  [subject("branches/[^/]+") + RUN, "branches", runPage],
  [subject("merge-queues/[^/]+"), "merges", mergeQueuePage],
  [subject("merge-groups/[^/]+"), "merges", mergeGroupPage],
  [subject("merge-(?:queues|groups)/[^/]+") + RUN, "merges", runPage],
];
/** @type {Page<any>} */
const NO_PAGE = {
  loadsBy: /^$/, load: () => Promise.reject(new Refusal("there is no such page")), draw: () => null,
};

/** @param {string} path */
function route(path) {
  for (const [pattern, section, page] of PAGES) {
    const match = new RegExp(`^/${pattern}/?$`).exec(path);
    if (match) return { section, page, parts: match.slice(1) };
  }
  return { section: "", page: NO_PAGE, parts: [] };
}

/**
 * One page with one set of data. Choosing among that data does not begin another.
 * @typedef {object} Visit
 * @property {string} path
 * @property {string} request The parameters that it was loaded by.
 * @property {Page<any>} page
 * @property {string[]} parts
 * @property {unknown} [data]
 * @property {number} loadedAt By the browser's clock; 0 at first.
 * @property {boolean} [hasFailed]
 * @property {boolean} [isLoading]
 * @property {boolean} [keepsPlace] It goes on from the visit before, on the same path.
 */

const main = fixed("main");
/** @type {Visit | undefined} */
let visit;
/** The list whose next page the reader has asked for. @type {Element | null | undefined} */
let turnedList;
let refreshTimer = 0, scrollTimer = 0;
/** When the data on the screen was loaded, perhaps by an earlier visit; 0 if there is none. */
let shownAt = 0;

/** @param {Content} contents */
function show(contents) {
  patch(main, contents);
  document.title = [main.querySelector("h1")?.textContent, "autotester"].filter(Boolean).join(" · ");
}

function notePlace() {
  clearTimeout(scrollTimer);
  const link = main.querySelector("a:focus")?.getAttribute("href");
  if (visit?.loadedAt) history.replaceState({ scrollY, link }, "");
}

/** Where the reader was at this address; else at the job that it names, or at the top. @param {Visit} mine */
function findPlace(mine) {
  const { link, scrollY: top } = history.state ?? {};
  const focused = link && !mine.keepsPlace && main.querySelector(`a[href="${CSS.escape(link)}"]`);
  if (focused instanceof HTMLElement) focus(focused);
  if (history.state) return scrollTo(0, top);
  if (mine.keepsPlace) return turnedList?.scrollIntoView({ block: "start" });
  scrollTo(0, 0);
  if (chosen("job")) main.querySelector("[aria-expanded=true]")?.scrollIntoView({ block: "center" });
}

/** @param {string} cause */
const outOfDate = (cause) =>
  `Not up to date: ${cause}. This is how things stood at ${new Date(shownAt).toLocaleString()}.`;

/** @param {Visit} mine */
const periodOf = (mine) => (mine.loadedAt && mine.page.refreshMs?.(mine.data)) || 0;

/** @param {Visit} mine */
async function load(mine) {
  const isDue = mine.hasFailed || Date.now() - mine.loadedAt >= periodOf(mine);
  const [data] = await Promise.all([isDue && mine.page.load(...mine.parts), get("health").then(showHealth)]);
  if (mine !== visit || !isDue) return;
  const isFirst = !mine.loadedAt;
  shownAt = Date.now();
  Object.assign(mine, { data, loadedAt: shownAt, hasFailed: false });
  show(mine.page.draw(data));
  showTrouble(null);
  if (isFirst) findPlace(mine);
}

/** @param {Visit} mine @param {Error} error */
function fail(mine, error) {
  mine.hasFailed = true;
  if (shownAt && (mine.loadedAt || !(error instanceof Refusal))) return showTrouble(outOfDate(error.message));
  shownAt = 0;
  show([el("h1", "Nothing to show"),
    error instanceof Refusal && empty("Check the address, or ", el("a", { href: "#/" }, "start again"), ".")]);
  showTrouble(`Cannot show this: ${error.message}.`);
}

async function refresh() {
  const mine = visit;
  if (!mine || mine.isLoading) return;
  clearTimeout(refreshTimer);
  mine.isLoading = true;
  if (!document.hidden || !mine.loadedAt)
    await load(mine).catch((error) => { if (mine === visit) fail(mine, error); });
  mine.isLoading = false;
  if (mine !== visit) return;
  main.ariaBusy = null;
  refreshTimer = setTimeout(refresh, REFRESH_MS);
}

/** Follows a change of the address. @param {number} delayMs Before any request. */
function open(delayMs = 0) {
  clearTimeout(scrollTimer);
  const path = currentPath(), before = visit;
  const { section, page, parts } = route(path);
  const request = JSON.stringify([...parameters()].filter(([name]) => page.loadsBy.test(name)).sort());
  if (before?.path === path && before.request === request) {
    if (before.loadedAt) show(page.draw(before.data));
    return findPlace({ ...before, keepsPlace: true });
  }
  visit = { path, request, page, parts, loadedAt: 0, keepsPlace: before?.path === path };
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.id === `nav-${section}` ? "page" : null;
  main.ariaBusy = "true";
  if (!visit.keepsPlace) {
    shownAt = 0;
    show(empty("Loading…"));
    if (before) focus(main);
  }
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(refresh, delayMs);
}

/**
 * A button names an address. With `data-go`, Back undoes it; with `data-amend`, which only unfolds
 * something, Back leaves the page.
 * @param {DOMStringMap} wishes
 */
function press({ go, amend, showsRest, scrollsTo }) {
  if (go) history.pushState(null, "", go);
  else history.replaceState(null, "", amend);
  open();
  const first = showsRest && main.querySelector(`[data-rest-of="${CSS.escape(showsRest)}"]`);
  if (first instanceof HTMLElement) focus(first.querySelector("a, button") ?? first);
  if (scrollsTo) document.getElementById(scrollsTo)?.scrollIntoView({ block: "start" });
  notePlace();
}

addEventListener("click", ({ target }) => {
  notePlace();
  const button = target instanceof Element && target.closest("button");
  turnedList = target instanceof Element ? target.closest("[data-turns-page]")?.closest("section") : null;
  if (button) press(button.dataset);
});
addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  turnedList = null;
  history.replaceState(null, "", changed({ q: target.value, page: null }));
  open(TYPING_MS);
});
addEventListener("toggle", ({ target }) => {
  if (target instanceof HTMLDetailsElement && target.dataset.fold)
    history.replaceState(history.state, "", changed({ [target.dataset.fold]: target.open ? "open" : null }));
}, { capture: true });
addEventListener("scroll", () => {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(notePlace, SCROLLING_MS);
});
addEventListener("beforeunload", notePlace);
// A hidden page is not refreshed.
document.addEventListener("visibilitychange", () => {
  if (document.hidden || !visit?.loadedAt) return;
  if (Date.now() - visit.loadedAt > periodOf(visit) + 4 * REFRESH_MS)
    showTrouble(outOfDate("asking the bot"));
  refresh();
});
addEventListener("hashchange", () => open());
history.scrollRestoration = "manual";
open();
