// The Live view: GetStatus each second, and the rates between one answer and the next.

import { call } from "./api.js";
import { SPAN_SECONDS, plotBars, plotLines } from "./charts.js";
import { clearError, fill, make, showError, whole } from "./dom.js";

/** @import { Client, Status } from "./api.js" */

const INTERVAL_MS = 1000;

/** As many as style.css has colours for. */
const MAX_CLIENTS = 5;

/** @type {Status[]} */
let history = [];

/**
 * Keeps the view up to date until `signal` aborts, through any failure.
 * @param {AbortSignal} signal
 */
export async function watch(signal) {
  try {
    record(await call("GetStatus", {}, signal));
    clearError();
  } catch (error) {
    if (signal.aborted) return;
    showError(error);
  }
  setTimeout(watch, INTERVAL_MS, signal);
}

/** @param {Status} status */
function record(status) {
  const now = status.uptimeSeconds;
  const hasRestarted = history.some((earlier) => earlier.uptimeSeconds >= now);
  const recent = history.filter((earlier) => earlier.uptimeSeconds >= now - SPAN_SECONDS);
  history = [...(hasRestarted ? [] : recent), status];
  const ages = history.slice(1).map((earlier) => now - earlier.uptimeSeconds);

  const solved = rates(({ totals = [] }) => sum(totals.map(({ boards }) => boards)));
  const validated = rates(({ validations = {} }) => sum(Object.values(validations)));
  plotLines("throughput-chart", ages, [solved, validated]);
  fill(
    "throughput-now",
    make("span", { className: "series-0" }, `${whole(solved.at(-1))} solved`),
    " and ",
    make("span", { className: "series-1" }, `${whole(validated.at(-1))} validated`),
    " a second",
  );

  const busy = rates(({ load }) => load.busySeconds ?? 0);
  plotLines("workers-chart", ages, [busy], status.workers);
  const share = `${Math.min(busy.at(-1) ?? 0, status.workers).toFixed(1)} of ${status.workers}`;
  fill("workers-now", `${share} busy, and ${whole(status.load.queuedTasks)} in the queue`);

  showClients(status.clients ?? [], ages);
  showRecursions(status);
}

/**
 * @param {Client[]} clients
 * @param {number[]} ages
 */
function showClients(clients, ages) {
  const busiest = clients
    .map((client) => ({ client, values: rates((status) => boardsOf(status, client.name)) }))
    .toSorted((one, other) => sum(other.values) - sum(one.values))
    .slice(0, MAX_CLIENTS)
    // A client keeps its colour while the same ones are shown.
    .toSorted((one, other) => one.client.name.localeCompare(other.client.name));
  const series = busiest.map(({ values }) => values);
  plotLines("clients-chart", ages, series);
  const rows = busiest.map(({ client: { name, boards, openStreams, rejected } }, index) => {
    const counts = [boards, openStreams, rejected].map((count) => make("td", {}, whole(count)));
    return make("tr", {}, make("td", { className: `series-${index}` }, name), ...counts);
  });
  fill("clients", ...rows);
}

/**
 * @param {Status} status
 * @param {string} name
 */
function boardsOf({ clients = [] }, name) {
  return Number(clients.find((client) => client.name === name)?.boards ?? 0);
}

/** @param {Status} status */
function showRecursions({ recursions = [] }) {
  const bars = recursions.map(({ upperBound, boards }, at) => {
    const isLast = at === recursions.length - 1;
    const label = isLast ? "more" : `up to ${whole(upperBound)}`;
    return { label, count: Number(boards ?? 0) };
  });
  plotBars("recursions", bars.slice(0, bars.findLastIndex(({ count }) => count > 0) + 1));
}

/**
 * How fast a total grew in each interval. That of a client that the daemon forgot may fall.
 * @param {(status: Status) => number} total
 */
function rates(total) {
  return history.slice(1).map((status, at) => {
    const grown = Math.max(total(status) - total(history[at]), 0);
    return grown / (status.uptimeSeconds - history[at].uptimeSeconds);
  });
}

/** @param {(string | number | undefined)[]} counts */
function sum(counts) {
  return counts.map((count) => Number(count ?? 0)).reduce((total, count) => total + count, 0);
}
