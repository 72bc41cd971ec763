// Each server's builds, in the order in which they get its machines.
import { chosen, runHref } from "./address.js";
import { get, getAll } from "./api.js";
import { el } from "./dom.js";
import { bar, card, cellName, empty, link, meta, paged, row, sign } from "./parts.js";
import { count, duration, expected, isWaiting, subjectName, waitOf } from "./words.js";

/** @param {QueuedBuild} build */
const hasTurn = ({ turn, waits_for: cause }) => turn !== null && cause !== "server";

/** @param {QueuedBuild} build */
function headingOf(build) {
  const { state } = build;
  if (state === "waiting") return hasTurn(build) ? "Next to start, in this order" : "Cannot start now";
  return { running: "Running", queued: "Sent to the server, and not running yet" }[state] ?? "Being stopped";
}

/** @param {QueuedBuild} build @param {Server} server */
function buildRow(build, server) {
  const waits = isWaiting(build), canStart = !server.problem;
  const mark = hasTurn(build) ? el("span.turn", { title: "Its turn" }, build.turn) : sign(build.state);
  return row(`${build.subject} ${build.run} ${build.job} ${build.attempt}`, mark, [
    link(build.url, cellName(build.job)),
    meta(link(runHref(build, build.run, build.job), subjectName(build)),
      build.runner && `runner ${build.runner}`, build.attempt > 1 && `try ${build.attempt}`,
      waits && `waits ${waitOf(build)}`,
      canStart && (waits ? expected("starts", build.expected_start_ms) : expected("ends", build.expected_end_ms))),
  ], el("span.number", el("small", waits ? "waited " : "ran "), duration(waits ? build.waited_ms : build.ran_ms)));
}

/** @param {Runner} runner */
const runnerGauge = ({ name, used, max_builds: most, waiting }) =>
  el("div.progress", { "data-key": name }, bar({ running: used }, most),
    el("small", `Runner ${name}: ${used} of ${most} in use`, waiting > 0 && `, ${waiting} waiting`));

/** @param {[Server, Paged<QueuedBuild>]} both */
function serverCard([server, queue]) {
  const { name, running, queued, waiting, max_builds: slots, problem, runners } = server;
  /** @param {QueuedBuild[]} builds */
  const rows = (builds) => builds.map((build, index) => [
    (!index || headingOf(builds[index - 1]) !== headingOf(build)) &&
      el("h3.band", { "data-key": headingOf(build) }, headingOf(build)),
    buildRow(build, server)]);
  return card(name, link(server.url, name),
    problem && el("p.notice.error", el("b", "The bot cannot use this server."), " ", problem),
    el("div.padded", bar({ running, queued }, slots),
      meta(`${running} running`, `${queued} queued on the server`, `${waiting} not yet sent`,
        slots && count(slots, "slot")),
      runners.length > 0 && el("div.gauges", runners.map(runnerGauge))),
    el("div.tight", paged(queue, `page-${name}`, rows, problem ? "No build waits for it." : "Idle.")));
}

/** @type {Page<[Server, Paged<QueuedBuild>][]>} */
export const queuePage = {
  loadsBy: /^page-/,
  async load() {
    const { items } = /** @type {Paged<Server>} */ (await getAll("servers"));
    return Promise.all(items.map((server) =>
      Promise.all([server, get("queue", { server: server.name, page: chosen(`page-${server.name}`) })])));
  },
  draw: (servers) => [el("h1", "Queue"), servers.map(serverCard),
    !servers.length && empty("Nothing is running or waiting.")],
};
