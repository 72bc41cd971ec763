// Numbers, times and states as plain text.
import { now } from "./api.js";

const MINUTE_MS = 60000, HOUR_MS = 60 * MINUTE_MS;

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string | null} text */
export const sentence = (text) => text?.replace(/^[a-z]/, (letter) => letter.toUpperCase());

/** @param {number[]} numbers */
export const pullNumbers = (numbers) => numbers.map((number) => `#${number}`).join(", ");

/** @param {number} ms */
export function duration(ms) {
  const s = Math.max(0, Math.floor(ms / 1000)), m = Math.floor(s / 60), h = Math.floor(m / 60);
  /** @type {(big: number, unit: string, small: number, part: string) => string} */
  const pair = (big, unit, small, part) => `${big}${unit}${small ? ` ${small}${part}` : ""}`;
  if (h >= 48) return pair(Math.floor(h / 24), "d", h % 24, "h");
  return h ? pair(h, "h", m % 60, "m") : m ? pair(m, "m", s % 60, "s") : `${s}s`;
}

/** In whole minutes, so that it does not change under the reader's eyes. @param {number} ms */
export const roughly = (ms) => (ms < MINUTE_MS ? "under a minute" : duration(ms - (ms % MINUTE_MS)));

/** Machine time is never given in days. @param {number} ms */
export const inHours = (ms) => (ms < 48 * HOUR_MS ? duration(ms) : `${Math.floor(ms / HOUR_MS)}h`);

/** Such as "starts in about 20m". @param {string} verb @param {number | null} atMs */
export function expected(verb, atMs) {
  if (!atMs) return null;
  return atMs - now() < MINUTE_MS ? `${verb} soon` : `${verb} in about ${roughly(atMs - now())}`;
}

/** @type {Record<string, string>} */
const WAITS = {
  slot: "for a free slot", server: "until the bot can use the server",
  queue: "in the server's queue", agent: "for an agent", branch: "for its branch", hold: "on hold",
  pause: "for an admin's pause to end", disabled: "for its Jenkins job to be enabled",
};

/** What a build waits for, with the server's or the admin's own words. @param {BuildOutline} build */
export const waitOf = ({ waits_for: cause, why }) =>
  `${cause ? WAITS[cause] ?? `for ${cause}` : "to be started"}${why ? `: ${why}` : ""}`;

/** @param {BuildOutline} build */
export const isWaiting = ({ state }) => state === "waiting" || state === "queued";

/** The API calls every run without a verdict "running". @param {Run} run */
export const runState = (run) => (run.state === "running" && !run.counts.running ? "waiting" : run.state);

/** @param {Owner} owner */
export function subjectName(owner) {
  const isOfQueue = /^repos\/[^/]+\/[^/]+\/merge-/.test(owner.subject);
  if (!owner.branch) return `${owner.repo}#${owner.number}`;
  return `${owner.repo}@${owner.branch}${isOfQueue ? " (merge queue)" : ""}`;
}

/** @param {Run} run */
export const admittedBy = (run) =>
  !run.branch && (run.inspector ? `inspected by ${run.inspector}` : "trusted author");

/** @param {Run} run */
export function startedFor(run) {
  const by = run.asked_by ? ` by ${run.asked_by}` : "", pulls = pullNumbers(run.pulls);
  return {
    merge_queue: pulls ? `Tested with ${pulls}` : "The target by itself",
    merge_group: `GitHub's group of ${pulls}`,
    new_head: "New commit", retest: `Retest${by}`, retest_all: `Full retest${by}`,
    merge_line: "Retest for its turn to merge", target_fixed: "Retest after the target was fixed",
    new_tip: "New tip", suspect: "Jobs that may be broken here", admin_retest: "Retest for an admin",
  }[run.started_for];
}
