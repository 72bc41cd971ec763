// What stays in view on every page: that it is out of date, the bot's problems, and pauses.
import { el, fixed, patch } from "./dom.js";
import { sentence } from "./words.js";

/** @param {string | null} text Null if the page is up to date. */
export function showTrouble(text) {
  patch(fixed("#trouble"), text);
  fixed("#trouble").hidden = !text;
}

/** Several lines fold into one, so that a bad day leaves room for the page. @type {(kind: string, title: string, lines: string[]) => HTMLElement} */
function notice(kind, title, lines) {
  const first = [el("b", title), " ", lines[0]], attributes = { "data-key": title };
  if (lines.length === 1) return el(`p.notice.${kind}`, attributes, first);
  return el(`details.notice.${kind}`, attributes, el("summary", first, ` (and ${lines.length - 1} more)`),
    el("ul", lines.slice(1).map((line) => el("li", line))));
}

/** @param {Health} health */
export function showHealth({ problems, pauses }) {
  /** @type {Map<string, string[]>} */
  const byEffect = new Map();
  for (const { part, text, effect } of problems) {
    const title = `${effect ?? "An admin is needed"}.`;
    byEffect.set(title, [...byEffect.get(title) ?? [], `${part}: ${text.replace(/^Jenkins: /, "")}`]);
  }
  patch(fixed("#health"), [
    [...byEffect].map(([title, lines]) => notice("error", title, lines)),
    pauses.length > 0 && notice("running", "Paused.", pauses.map(({ text }) => sentence(text) ?? "")),
  ]);
}

// What is scrolled into view, such as a link that gets the focus, must clear the notices.
new ResizeObserver(([{ contentRect }]) => {
  document.documentElement.style.scrollPaddingTop = `${contentRect.height + 12}px`;
}).observe(fixed("#notices"));
