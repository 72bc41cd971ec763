// A run's page.
import { pullHref, subjectHref } from "./address.js";
import { get, getAll, now } from "./api.js";
import { el } from "./dom.js";
import { ago, badge, bar, card, commit, link, meta, tile } from "./parts.js";
import { standingOf } from "./pulls.js";
import { breakdown } from "./run_breakdown.js";
import { tellingAxes } from "./run_jobs.js";
import { advice, failures, standing, waits } from "./run_next.js";
import { timeline } from "./run_timeline.js";
import { admittedBy, duration, inHours, runState, startedFor, subjectName } from "./words.js";

/** A pass is not the last word if it is stale, or has not held up in the merge queue. @param {RunData} data */
function badges({ subject, run }) {
  const outlook = subject.current_run?.run === run.run && run.state === "passed" && badge(...standingOf(subject));
  return [!(outlook && subject.standing === "stale") && badge(runState(run)), outlook];
}

/** @param {RunData} data */
function heading(data) {
  const { subject, run } = data;
  const target = [el("code", run.base), " ", commit(run.repo_url, run.target)];
  const onForge = subject.url ? link(subject.url, "Open the pull request ↗")
    : link(`${run.repo_url}/commit/${run.head}`, "Open the commit ↗");
  return [
    el("p.crumbs", link(subjectHref(run), subjectName(run)), ` / run ${run.run}`),
    el("div.headline", el("h1", subject.title ?? run.branch ?? `#${run.number}`), badges(data)),
    meta(startedFor(run),
      run.branch ? target : [el("code", run.source_branch), " ", commit(run.repo_url, run.head), " into ", target],
      admittedBy(run),
      run.cancelled_by && `cancelled by ${run.cancelled_by}${run.cancel_reason ? `: ${run.cancel_reason}` : ""}`,
      ago(run.created_ms)),
    meta(onForge, ...run.links.map(({ name, url }) => link(url, `${name} ↗`)),
      ...(run.branch ? run.pulls : []).map((number) => link(pullHref({ repo: run.repo, number }), `#${number}`))),
  ];
}

/** @param {RunData} data */
function totals({ run, end }) {
  const { figures } = run.breakdown, { cache_hits: hits, cache_requests: requests } = figures;
  return card("totals", null, el("div.tiles",
    tile(`${figures.passed} / ${figures.jobs}`, "passed"),
    tile(figures.failed, figures.blocked ? `failed, ${figures.blocked} blocked` : "failed"),
    figures.error > 0 && tile(figures.error, "could not be tested"),
    figures.flaky > 0 && tile(figures.flaky, "flaky"),
    tile(duration(end - run.created_ms), run.ended_ms || run.ending ? "start to end" : "so far"),
    tile(inHours(figures.ran_ms), figures.carried ? "total running, with reused results" : "total running"),
    tile(inHours(figures.waited_ms), "total waiting"),
    !!requests && tile(`${Math.floor((100 * (hits ?? 0)) / requests)}%`, "cache hits")),
  el("div.padded", bar({ ...run.counts, dropped: 0 })));
}

/** @type {Page<RunData>} */
export const runPage = {
  loadsBy: /^$/,
  refreshMs: ({ run }) => (run.ended_ms || run.ending ? 15000 : null),
  async load(path, number) {
    /** @type {[Partial<Pull>, WholeRun, Paged<Job>]} */
    const [subject, run, { items: jobs }] = await Promise.all(
      [get(path), get(`${path}/runs/${number}`), getAll(`${path}/runs/${number}/jobs`)]);
    const ends = jobs.filter((job) => !job.carried_from).flatMap((job) => job.builds)
      .map((build) => build.wanted_ms + build.waited_ms + build.ran_ms);
    const end = Math.max(run.ended_ms ?? (run.ending ? run.created_ms : now()), ...ends);
    return { subject, run, jobs, end, telling: tellingAxes(jobs) };
  },
  draw: (data) =>
    [heading, standing, totals, waits, advice, failures, breakdown, timeline].map((part) => part(data)),
};
