// A board's regions and rules, which the daemon draws with the code that draws them for print.

import { draw } from "./api.js";
import { isVariant } from "./board.js";
import { fill, find, make } from "./dom.js";

/** @import { Board, Drawing } from "./api.js" */

/** @typedef {{createHTML: (markup: string) => string}} Policy */
/** @typedef {{trustedTypes?: {createPolicy: (name: string, rules: Policy) => Policy}}} Scope */

/** The page's only way from text to markup. It is for drawings, which hold no text of a user's. */
const AS_IS = { createHTML: (/** @type {string} */ markup) => markup };
const policy =
  /** @type {Scope} */ (globalThis).trustedTypes?.createPolicy("rules", AS_IS) ?? AS_IS;

/** The layout of the board whose drawing is on the page, or "" if there is none. */
let drawn = "";

/** @param {Board} board */
function layoutOf({ cells, boxRows, regions, rules }) {
  return JSON.stringify([cells.length, boxRows, regions, rules]);
}

/**
 * Takes a drawing off the page, unless it is this board's.
 * @param {Board} board
 */
export function dropOtherRules(board) {
  if (drawn === layoutOf(board)) return;
  drawn = "";
  show({ under: "", over: "", margin: 0, legend: [] });
}

/**
 * @param {Board} board
 * @param {AbortSignal} signal
 */
export async function drawRules(board, signal) {
  if (!isVariant(board) || drawn === layoutOf(board)) return;
  show(await draw(board, signal));
  drawn = layoutOf(board);
}

/** @param {Drawing} drawing */
function show({ under, over, margin, legend }) {
  fill("under", ...elementsOf(under));
  fill("over", ...elementsOf(over));
  find("sheet", HTMLElement).style.setProperty("--margin", String(margin));
  fill("legend", ...legend.map((line) => make("li", {}, line)));
  find("rules-card", HTMLElement).hidden = legend.length === 0;
}

/** @param {string} markup */
function elementsOf(markup) {
  return new DOMParser().parseFromString(policy.createHTML(markup), "text/html").body.children;
}
