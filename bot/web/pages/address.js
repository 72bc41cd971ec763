// The address holds all that the reader has chosen: #/PATH?PARAMETERS. Pages keep no state.

export const currentPath = () => location.hash.slice(1).split("?")[0] || "/";
export const parameters = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ""));

/** "" if it is absent. @param {string} name */
export const chosen = (name) => parameters().get(name) ?? "";

/** This page's address with some parameters changed. @param {Changes} changes */
export function changed(changes) {
  const next = parameters();
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    for (const each of [value].flat()) if (each) next.append(name, String(each));
  }
  return `#${currentPath()}${String(next) && "?"}${next}`;
}

/**
 * This page's address with `value` added to a parameter that can have several, or taken out.
 * @param {string} name @param {string} value
 */
export function toggled(name, value) {
  const values = new Set(parameters().getAll(name));
  if (!values.delete(value)) values.add(value);
  return changed({ [name]: [...values] });
}

/** @param {{ repo: string, number: number }} pull */
export const pullHref = ({ repo, number }) => `#/repos/${repo}/pulls/${number}`;

/** @param {Owner} owner */
export const subjectHref = (owner) => `#/${owner.subject}`;

/** With `job`, that job is open and in view. @param {Owner} owner @param {number} run @param {string} [job] */
export const runHref = (owner, run, job) => withJob(`${subjectHref(owner)}/runs/${run}`, job);

/** @param {string} href @param {string} [job] */
export const withJob = (href, job) => (job ? `${href}?${new URLSearchParams({ job })}` : href);
