// How each job has done lately, and where the machines' hours went.
import { chosen, pullHref, withJob } from "./address.js";
import { Refusal, getAll } from "./api.js";
import { el } from "./dom.js";
import {
  badge, bar, card, cellName, empty, link, matches, meta, percent, repoChoices, search, some, tabs, tile,
} from "./parts.js";
import { count, duration, inHours } from "./words.js";

/** The label of each order, and how it compares. The API's own is the first. @type {Record<string, [string, (a: Trend, b: Trend) => number]>} */
const ORDERS = {
  trouble: ["Most troubled", () => 0],
  pass_rate: ["Lowest pass rate", (a, b) => a.pass_rate - b.pass_rate],
  flaky: ["Flakiest", (a, b) => b.flaky - a.flaky],
  slowest: ["Slowest", (a, b) => b.mean_ran_ms - a.mean_ran_ms],
  wait: ["Longest wait", (a, b) => b.mean_waited_ms - a.mean_waited_ms],
  hours: ["Most hours", (a, b) => b.spent_ms - a.spent_ms],
  name: ["Name", (a, b) => a.name.localeCompare(b.name, "en", { numeric: true })],
};

/** @param {string} repo @param {Trend} job */
function trendRow(repo, job) {
  /** @param {Sample} sample */
  const href = ({ number, run }) => withJob(`${pullHref({ repo, number })}/runs/${run}`, job.name);
  /** @param {Sample} sample */
  const place = ({ number, run, attempt }) => `#${number}, run ${run}${attempt > 1 ? `, try ${attempt}` : ""}`;
  // Thirty stops a row would make the keyboard useless, so it has the link to the last failure.
  /** @param {Sample} sample */
  const column = (sample) => el(`a.${sample.flaky ? "flaky" : sample.state}`, {
    href: href(sample), tabindex: -1, title: `${place(sample)}: ${sample.state} in ${duration(sample.ran_ms)}`,
    style: { height: percent(sample.ran_ms, job.longest_ms) },
  });
  const failure = job.last_failure;
  return el("div.row.trend", { "data-key": job.name },
    el("div.grow", cellName(job.name), job.flaky > 0 && [" ", badge("flaky", `flaky ×${job.flaky}`)],
      failure && meta(link(href(failure), `Last ${failure.state === "error" ? "error" : "failure"}: ${place(failure)}`))),
    el("div.progress", bar({ passed: job.passed, failed: job.failed, error: job.error }),
      el("small", `${Math.floor((100 * job.passed) / job.results)}% of ${job.results} passed`)),
    el("span.number", `takes ${duration(job.mean_ran_ms)}`, el("small", `waits ${duration(job.mean_waited_ms)}`)),
    el("span.number", `${inHours(job.spent_ms)} spent`, el("small", `${inHours(job.saved_ms)} saved`)),
    el("span.spark", { "aria-hidden": true }, [...job.recent].reverse().map(column)));
}

/** @param {MachineTime} time */
const hoursCard = (time) => card("hours", "Machine hours", el("div.tiles",
  tile(inHours(time.spent_ms), "spent"), tile(inHours(time.saved_ms), "saved"),
  tile(inHours(time.reused_ms), "saved by reusing results"),
  tile(inHours(time.stopped_ms), "saved by stopping builds early")),
time.other_jobs.length > 0 && el("p.names.padded", el("span.label", "Spent on jobs with no result on a pull request:"),
  some([...time.other_jobs].sort((a, b) => b.spent_ms - a.spent_ms), 5, "others",
    (job) => el("span", cellName(job.name), ` ${inHours(job.spent_ms)}`))));

/** @type {Page<{ repos: Repo[], repo?: string, trends?: Paged<Trend> & { machine_time: MachineTime } }>} */
export const jobsPage = {
  loadsBy: /^(repo|runs)$/,
  refreshMs: () => 30000,
  async load() {
    const { items: repos } = /** @type {Paged<Repo>} */ (await getAll("repos"));
    const repo = chosen("repo") || repos[0]?.name;
    if (!repo) return { repos };
    if (!/^[\w-][\w.-]*\/(?!\.\.?$)[\w.-]+$/.test(repo)) throw new Refusal(`${repo} is not a repository's name`);
    return { repos, repo, trends: await getAll(`repos/${repo}/jobs`, { runs: chosen("runs") }) };
  },
  draw({ repos, repo, trends }) {
    if (!repo || !trends) return [el("h1", "Jobs"), empty("The bot has not read any repository yet.")];
    const order = Object.hasOwn(ORDERS, chosen("sort")) ? chosen("sort") : "trouble", runs = chosen("runs") || "30";
    const named = trends.items.filter((job) => matches(job.name)), flaky = named.filter((job) => job.flaky);
    const found = [...chosen("only") === "flaky" ? flaky : named].sort(ORDERS[order][1]);
    return [
      el("div.headline", el("h1", "Jobs"), search("Filter by name")),
      meta(`Every build in the last ${count(Number(runs), "run")} of pull requests. ` +
        "The hours also count the merge queue's and the branches' runs since then."),
      el("div.tools", tabs("repo", "Repository", repoChoices(repos), repo),
        tabs("runs", "How many runs", ["30", "100", "200"].map((n) => [n, `${n} runs`]), runs)),
      hoursCard(trends.machine_time),
      el("div.tools", { "data-key": "order" },
        tabs("only", "Filter", [["", ["All ", el("small", named.length)]], ["flaky", ["Flaky ", el("small", flaky.length)]]]),
        tabs("sort", "Order", Object.entries(ORDERS).map(([value, [label]]) => [value, label]), order)),
      card("jobs", null, el("div.tight", some(found, 50, "jobs", (job) => trendRow(repo, job))),
        !found.length && empty(trends.total ? "No job matches." : "No job has finished yet.")),
    ];
  },
};
