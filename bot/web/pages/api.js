// Reads /api/v1/. Every address is relative, so the dashboard works under any path prefix.

const TIMEOUT_MS = 8000;
let botNowMs = 0;

/** The bot's clock, as of its last answer. */
export const now = () => botNowMs;

/** The bot has answered that the request makes no sense, or that there is no such thing. */
export class Refusal extends Error {}

/**
 * @param {string} path
 * @param {Record<string, string | number | null>} parameters Empty ones are left out.
 * @returns {Promise<any>}
 */
export async function get(path, parameters = {}) {
  const url = new URL(`api/v1/${path}`, location.origin + location.pathname);
  for (const [name, value] of Object.entries(parameters))
    if (value) url.searchParams.set(name, String(value));
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const reply = await fetch(url, { signal }).catch(() => null);
  const body = await reply?.json().catch(() => null);
  if (!reply || (!body && signal.aborted)) throw new Error("the bot does not answer");
  if (reply.status < 500 && body?.error) throw new Refusal(body.error);
  if (!reply.ok || !body) throw new Error(body?.error ?? `the answer was HTTP ${reply.status}`);
  botNowMs = body.now_ms;
  return body;
}

/**
 * A list's last page, with the items of all its pages.
 * @param {string} path
 * @param {Record<string, string | number | null>} parameters
 * @returns {Promise<any>}
 */
export async function getAll(path, parameters = {}) {
  const items = [];
  for (let page = 1; ;) {
    const reply = await get(path, { ...parameters, page, per_page: 500 });
    items.push(...reply.items);
    if (!reply.next_page) return { ...reply, items };
    page = reply.next_page;
  }
}
