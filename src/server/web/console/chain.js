// A step that is a chain: its conclusion, and one branch's links as a list and as arrows.

import { nameOf, sideOf, unitsOf } from "./board.js";
import { fill, find, make, makeSvg, sentence } from "./dom.js";

/** @import { Board, Candidate, Link, Step } from "./api.js" */
/** @import { Grid, Overlay } from "./grid.js" */

const list = new Intl.ListFormat("en-GB");

/** How far an arrow bows, as a share of its length, so that those along one line stay apart. */
const BOW = 0.12;
const HEAD_LENGTH = 0.11;
const HEAD_ANGLE = 0.45;

/**
 * What a step does: "remove 9 from r7c4".
 * @param {Board} board
 * @param {Step} step
 */
export function conclusionOf(board, { placements = [], removals = [] }) {
  const placed = placements.map(({ cell, symbol }) => `place ${symbol} in ${nameOf(board, cell)}`);
  const removed = [...new Set(removals.map(({ symbol }) => symbol))].map((symbol) => {
    const cells = removals.filter((removal) => removal.symbol === symbol);
    return `remove ${symbol} from ${list.format(cells.map(({ cell }) => nameOf(board, cell)))}`;
  });
  return [...placed, ...removed].join("; ");
}

/**
 * Shows a step's first branch, with buttons for the others.
 * @param {Grid} grid
 * @param {Board} board
 * @param {Step} step
 * @param {Overlay} overlay The board before the step.
 */
export function showChain(grid, board, step, overlay) {
  const branches = (step.branches ?? []).map(({ links }) => links);

  /** @param {Link[]} links */
  const showBranch = (links) => {
    const labels = links.map((link, at) => describe(board, link, links[at - 1]));
    const buttons = choices(labels, (last) => {
      grid.show(board, { ...overlay, arrows: drawLinks(grid, board, links.slice(0, last + 1)) });
      grid.reveal([links[last].candidate.cell ?? 0]);
    });
    fill("links", ...buttons.map((button) => make("li", {}, button)));
    grid.show(board, { ...overlay, arrows: drawLinks(grid, board, links) });
  };

  const names = branches.map(([assumption]) => `If ${claimOf(board, assumption)}`);
  const cases = choices(names, (at) => showBranch(branches[at]));
  fill("cases", ...(cases.length > 1 ? cases : []));
  fill("chain-why", argumentOf(board, step.technique, branches));
  fill("chain-sentence", step.sentence);
  find("chain-words", HTMLDetailsElement).open = false;
  cases[0].click();
}

/**
 * Buttons of which one at a time is pressed.
 * @param {string[]} labels
 * @param {(at: number) => void} choose
 */
function choices(labels, choose) {
  const buttons = labels.map((label) => make("button", { ariaPressed: "false" }, label));
  buttons.forEach((button, at) =>
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      choose(at);
    }),
  );
  return buttons;
}

/**
 * @param {Board} board
 * @param {{candidate: Candidate, holds?: boolean}} link
 */
function claimOf(board, { candidate, holds }) {
  return `${nameOf(board, candidate.cell)} ${holds ? "is" : "is not"} ${candidate.symbol}`;
}

/**
 * Why the branches prove the conclusion.
 * @param {Board} board
 * @param {string} technique
 * @param {Link[][]} branches
 */
function argumentOf(board, technique, branches) {
  const [links] = branches;
  const [first, last] = [claimOf(board, links[0]), claimOf(board, links[links.length - 1])];
  if (branches.length > 1) return `One of these cases must hold, and in each of them ${last}.`;
  if (technique === "TECHNIQUE_CYCLE") {
    return "The links form a cycle, so they all hold or are all reversed. Either way, this follows.";
  }
  return `Supposing that ${first} leads to a contradiction.`;
}

/**
 * @param {Board} board
 * @param {Link} link
 * @param {Link} [before]
 */
function describe(board, link, before) {
  const claim = claimOf(board, link);
  if (link.reason === "REASON_ASSUMED") return `Suppose ${claim}.`;
  const premises = (link.premises ?? []).map((premise) => String(premise + 1));
  const from = premises.length ? ` (from ${list.format(premises)})` : "";
  if (link.step && link.step.sentence === before?.step?.sentence) return `${claim}, likewise.`;
  if (link.step) return `${claim}${from}. ${sentence(link.step.sentence)}`;
  return `${claim}${groundsOf(board, link)}${from}.`;
}

/**
 * @param {Board} board
 * @param {Link} link
 */
function groundsOf(board, { candidate, reason, unit }) {
  if (reason === "REASON_LAST_IN_CELL") return ", its last candidate";
  if (reason === "REASON_LAST_IN_RULE") return ", its last place in a rule's cells";
  if (reason !== "REASON_LAST_IN_UNIT") return "";
  const { row, column, box } = unitsOf(board, candidate.cell ?? 0);
  if (unit === "UNIT_ROW") return `, its last place in row ${row + 1}`;
  if (unit === "UNIT_COLUMN") return `, its last place in column ${column + 1}`;
  return `, its last place in ${board.regions ? "its region" : `box ${box + 1}`}`;
}

/**
 * Rings each link's candidate, numbers it, and points to it from its premises.
 * @param {Grid} grid
 * @param {Board} board
 * @param {Link[]} links
 */
function drawLinks(grid, board, links) {
  const places = links.map(({ candidate }) => grid.locate(candidate));
  const groups = links.map(({ candidate, holds, premises = [] }, at) => {
    // An arrow within one cell would only hide its candidates.
    const sources = premises.filter((premise) => links[premise].candidate.cell !== candidate.cell);
    const { x, y, radius } = places[at];
    const isRepeat = places.slice(0, at).some((place) => place.x === x && place.y === y);
    // A chain ends on a candidate that it has named before, whose number keeps the upper corner.
    const corner = { x: x + radius, y: isRepeat ? y + 1.5 * radius : y - 0.6 * radius };
    return makeSvg(
      "g",
      { class: `${holds ? "holds" : "fails"} ${at === links.length - 1 ? "chosen" : ""}` },
      ...sources.map((premise) => makeSvg("path", { d: arrow(places[premise], places[at]) })),
      makeSvg("circle", { cx: x, cy: y, r: radius }),
      makeSvg("text", corner, String(at + 1)),
    );
  });
  return makeSvg("svg", { viewBox: `0 0 ${sideOf(board)} ${sideOf(board)}` }, ...groups);
}

/**
 * The path of a bowed arrow from the edge of one ring to the edge of another.
 * @param {{x: number, y: number, radius: number}} from
 * @param {{x: number, y: number, radius: number}} to
 */
function arrow(from, to) {
  const heading = Math.atan2(to.y - from.y, to.x - from.x);
  const distance = Math.hypot(to.x - from.x, to.y - from.y);
  const backwards = heading + Math.PI - BOW;
  const start = ahead(from, heading + BOW, from.radius);
  const bend = ahead(from, heading + BOW, distance / 2);
  const tip = ahead(to, backwards, to.radius);
  const left = ahead(tip, backwards + HEAD_ANGLE, HEAD_LENGTH);
  const right = ahead(tip, backwards - HEAD_ANGLE, HEAD_LENGTH);
  const shaft = `M${start.x} ${start.y}Q${bend.x} ${bend.y} ${tip.x} ${tip.y}`;
  return `${shaft}M${left.x} ${left.y}L${tip.x} ${tip.y}L${right.x} ${right.y}`;
}

/**
 * @param {{x: number, y: number}} start
 * @param {number} angle
 * @param {number} length
 */
function ahead({ x, y }, angle, length) {
  return { x: x + length * Math.cos(angle), y: y + length * Math.sin(angle) };
}
