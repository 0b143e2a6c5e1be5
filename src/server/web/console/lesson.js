// Stepping through an explanation.

import { BLANK, bit, everySymbol, unitsOf } from "./board.js";
import { conclusionOf, showChain } from "./chain.js";
import { find, onClick, report, words } from "./dom.js";

/** @import { Board, Candidate, Explanation, Step } from "./api.js" */
/** @import { Grid, Overlay } from "./grid.js" */

const stepper = find("stepper", HTMLElement);
const slider = find("step", HTMLInputElement);
const chain = find("chain", HTMLElement);

/** Draws the step that the slider is at. */
let show = () => {};

/**
 * @param {Grid} grid
 * @param {Board} board
 * @param {Explanation} explanation
 */
export function startLesson(grid, board, { steps = [], detail, difficulty }) {
  const overlays = replay(board, steps);
  show = () => {
    const at = slider.valueAsNumber;
    const step = steps[at];
    chain.hidden = !step?.branches;
    grid.show(board, overlays[at]);
    if (!step) {
      return report(at ? "No more steps" : "No steps", detail, { Difficulty: words(difficulty) });
    }
    if (step.branches) showChain(grid, board, step, overlays[at]);
    const headline = `Step ${at + 1} of ${steps.length}: ${words(step.technique)}`;
    report(headline, step.branches ? conclusionOf(board, step) : step.sentence);
    const { placements = [], removals = [], cells = [] } = step;
    grid.reveal([...cellsOf(placements), ...cellsOf(removals), ...cells]);
  };
  slider.max = String(steps.length);
  slider.value = "0";
  stepper.hidden = steps.length === 0;
  show();
  find("next", HTMLButtonElement).focus({ preventScroll: true });
}

export function endLesson() {
  stepper.hidden = chain.hidden = true;
}

/** @param {Candidate[]} candidates */
function cellsOf(candidates) {
  return candidates.map(({ cell = 0 }) => cell);
}

/**
 * The board at each step, and after the last.
 * @param {Board} board
 * @param {Step[]} steps
 * @returns {Overlay[]}
 */
function replay(board, steps) {
  if (steps.length === 0) return [{}];
  const cells = board.cells.split("");
  const units = cells.map((_, cell) => unitsOf(board, cell));
  let marks = board.candidates ?? cells.map(() => everySymbol(board));
  /** @type {(placed: Candidate) => void} */
  const place = ({ cell = 0, symbol }) => {
    const { row, column, box } = units[cell];
    cells[cell] = symbol;
    marks = units.map((other, at) => {
      const isSeen = other.row === row || other.column === column || other.box === box;
      return isSeen ? marks[at] & ~bit(symbol) : marks[at];
    });
  };
  cells.forEach((symbol, cell) => symbol !== BLANK && place({ cell, symbol }));

  const overlays = steps.map(({ cells: reason = [], placements = [], removals = [], branches }) => {
    const before = { cells: cells.join(""), marks };
    const removed = cells.map(() => 0);
    for (const { cell = 0, symbol } of removals) removed[cell] |= bit(symbol);
    marks = marks.map((set, cell) => set & ~removed[cell]);
    placements.forEach(place);
    return {
      // A chain's arrows need the candidates of the cell that it fills.
      cells: branches ? before.cells : cells.join(""),
      marks: before.marks,
      removed,
      highlights: { reason, placed: cellsOf(placements) },
    };
  });
  return [...overlays, { cells: cells.join(""), marks }];
}

/** @param {number} steps */
function move(steps) {
  slider.valueAsNumber += steps;
  show();
}

slider.addEventListener("input", () => show());
onClick("back", () => move(-1));
onClick("next", () => move(1));
