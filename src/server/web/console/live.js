// The Live view: GetStatus each second, and the rates between one answer and the next.

import { call } from "./api.js";
import { SPAN_SECONDS, plotBars, plotLines } from "./charts.js";
import { clearError, fill, make, showError, whole } from "./dom.js";

/** @import { Client, Status } from "./api.js" */

const INTERVAL_MS = 1000;

/** Figures come off the page when an answer is this late, and the call is made anew much later. */
const LATE_MS = 2000;
const GIVE_UP_MS = 30_000;

/** How far the browser's clock and the daemon's may drift apart between two answers. */
const DRIFT_SECONDS = 0.5;

/** As many as style.css has colours for. */
const MAX_CLIENTS = 5;

/** A status that lists this many clients may have left some out. */
const LISTED_CLIENTS = 32;

const SOLVED = new Set(["OUTCOME_UNIQUE", "OUTCOME_MULTIPLE", "OUTCOME_SOLVED"]);

/** The parts of the page that hold figures. */
const FIGURES = [
  "throughput-now",
  "throughput-chart",
  "workers-now",
  "workers-chart",
  "operations",
  "clients-chart",
  "clients",
  "recursions",
];

/**
 * An unbroken run of answers from one daemon.
 * @type {Status[]}
 */
let history = [];

/**
 * The bounds on when the daemon that last answered had started, in seconds by the browser's clock.
 * @type {{earliest: number, latest: number} | undefined}
 */
let started;
let restartNote = "";

/**
 * Keeps the view up to date until `signal` aborts, through any failure.
 * @param {AbortSignal} signal
 */
export function watch(signal) {
  dropFigures("Measuring…");
  void poll(signal);
}

/** @param {AbortSignal} signal */
async function poll(signal) {
  const askedAt = Date.now() / 1000;
  const watchdog = setTimeout(showSilence, LATE_MS);
  try {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(GIVE_UP_MS)]);
    const status = await call("GetStatus", {}, patience);
    noteRestart(status, askedAt);
    record(status);
    clearError();
  } catch (error) {
    if (signal.aborted) return;
    showSilence();
    showError(error);
  } finally {
    clearTimeout(watchdog);
  }
  setTimeout(poll, INTERVAL_MS, signal);
}

function showSilence() {
  dropFigures("No figures: the daemon is not answering.");
}

/** @param {string} note */
function dropFigures(note) {
  history = [];
  showOnly(note);
}

/** @param {string} note */
function showOnly(note) {
  for (const id of FIGURES) fill(id);
  fill("live-note", note);
}

/**
 * After a gap, a new daemon's uptime may be past the old one's. Its time of starting still differs.
 * @param {Status} status
 * @param {number} askedAt
 */
function noteRestart({ uptimeSeconds }, askedAt) {
  const before = started;
  started = { earliest: askedAt - uptimeSeconds, latest: Date.now() / 1000 - uptimeSeconds };
  if (!before) return;
  const apart = Math.max(started.earliest - before.latest, before.earliest - started.latest);
  const hasFallen = history.some((earlier) => earlier.uptimeSeconds >= uptimeSeconds);
  if (apart <= DRIFT_SECONDS && !hasFallen) return;
  const time = new Date(started.latest * 1000).toLocaleTimeString();
  restartNote = `The daemon restarted at ${time}, and its totals began again.`;
  history = [];
}

/** @param {Status} status */
function record(status) {
  const now = status.uptimeSeconds;
  history = [...history.filter((earlier) => earlier.uptimeSeconds >= now - SPAN_SECONDS), status];
  if (history.length === 1) return showOnly(`${restartNote} Measuring…`);
  const ages = history.slice(1).map((earlier) => now - earlier.uptimeSeconds);
  fill("live-note", restartNote);
  showThroughput(ages);
  showWorkers(status, ages);
  showOperations(status);
  showClients(status, ages);
  showRecursions(status);
}

/** @param {number[]} ages */
function showThroughput(ages) {
  /** @type {(isSolved: boolean) => number[]} */
  const answered = (isSolved) =>
    rates(({ totals = [] }) => {
      const wanted = totals.filter(({ outcome }) => SOLVED.has(outcome) === isSolved);
      return sum(wanted.map(({ boards }) => boards));
    });
  const series = {
    solved: answered(true),
    "not solved": answered(false),
    validated: rates(({ validations = {} }) => sum(Object.values(validations))),
  };
  plotLines("throughput-chart", ages, Object.values(series));
  const parts = Object.entries(series).flatMap(([name, values], index) => [
    index ? ", " : "Boards a second: ",
    make("span", { className: `series-${index}` }, `${whole(values.at(-1))} ${name}`),
  ]);
  // The status has no count of the puzzles made, only the time that they took.
  const generating = rates((status) => secondsOn(status, "generate")).at(-1);
  const note = generating ? `. Workers generating puzzles: ${generating.toFixed(2)}` : "";
  fill("throughput-now", ...parts, note);
}

/**
 * @param {Status} status
 * @param {number[]} ages
 */
function showWorkers({ workers, load }, ages) {
  const busy = rates((status) => status.load.busySeconds ?? 0);
  plotLines("workers-chart", ages, [busy], workers);
  const share = `${Math.min(busy.at(-1) ?? 0, workers).toFixed(1)} of ${workers}`;
  fill("workers-now", `${share} busy, and ${whole(load.queuedTasks)} in the queue`);
}

/** @param {Status} status */
function showOperations({ operations = [] }) {
  const bars = operations.map(({ operation, seconds = 0 }) => {
    const count = seconds - secondsOn(history[0], operation);
    return { label: operation.replaceAll("_", " "), count, text: `${count.toFixed(2)} s` };
  });
  const used = bars.filter(({ count }) => count > 0);
  plotBars(
    "operations",
    used.toSorted((one, other) => other.count - one.count),
  );
}

/**
 * @param {Status} status
 * @param {string} name
 */
function secondsOn({ operations = [] }, name) {
  return operations.find(({ operation }) => operation === name)?.seconds ?? 0;
}

/**
 * @param {Status} status
 * @param {number[]} ages
 */
function showClients({ clients = [], workers }, ages) {
  const busiest = clients
    .map((client) => ({ client, values: rates((status) => secondsOf(status, client)) }))
    .toSorted((one, other) => sum(other.values) - sum(one.values))
    .slice(0, MAX_CLIENTS)
    // A client keeps its colour while the same ones are shown.
    .toSorted((one, other) => one.client.name.localeCompare(other.client.name));
  const series = busiest.map(({ values }) => values);
  plotLines("clients-chart", ages, series, workers);
  const rows = busiest.map(({ client: { name, boards, openStreams, rejected }, values }, index) => {
    const inUse = Math.min(values.at(-1) ?? 0, workers).toFixed(1);
    const figures = [inUse, whole(boards), whole(openStreams), whole(rejected)];
    const label = make("td", { className: `series-${index}` }, name);
    return make("tr", {}, label, ...figures.map((figure) => make("td", {}, figure)));
  });
  fill("clients", ...rows);
}

/**
 * A client's time on the workers. It is unknown if a full list leaves the client out.
 * @param {Status} status
 * @param {Client} client
 */
function secondsOf({ clients = [] }, { name }) {
  const listed = clients.find((client) => client.name === name);
  if (!listed && clients.length >= LISTED_CLIENTS) return undefined;
  return listed?.busySeconds ?? 0;
}

/** @param {Status} status */
function showRecursions({ recursions = [] }) {
  const bars = recursions.map(({ upperBound, boards }, at) => {
    const isLast = at === recursions.length - 1;
    const label = isLast ? "more" : `up to ${whole(upperBound)}`;
    return { label, count: Number(boards ?? 0), text: whole(boards) };
  });
  plotBars("recursions", bars.slice(0, bars.findLastIndex(({ count }) => count > 0) + 1));
}

/**
 * How fast a total grew in each interval, or 0 where it is unknown. That of a client that the
 * daemon forgot may fall.
 * @param {(status: Status) => number | undefined} total
 */
function rates(total) {
  return history.slice(1).map((status, at) => {
    const [before, after] = [total(history[at]), total(status)];
    if (before === undefined || after === undefined) return 0;
    return Math.max(after - before, 0) / (status.uptimeSeconds - history[at].uptimeSeconds);
  });
}

/** @param {(string | number | undefined)[]} counts */
function sum(counts) {
  return counts.map((count) => Number(count ?? 0)).reduce((total, count) => total + count, 0);
}
