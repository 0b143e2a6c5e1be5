// Stepping through an explanation.

import { BLANK, bit, sees, shapeOf } from "./board.js";
import { find, onClick, report, words } from "./dom.js";

/** @import { Candidate, Explanation } from "./api.js" */
/** @import { Grid, Overlay } from "./grid.js" */

const stepper = find("stepper", HTMLElement);
const slider = find("step", HTMLInputElement);

/** Draws the step that the slider is at. */
let show = () => {};

/**
 * @param {Grid} grid
 * @param {string} clues
 * @param {Explanation} explanation
 */
export function startLesson(grid, clues, { steps = [], detail, difficulty }) {
  const overlays = replay(clues, steps);
  show = () => {
    const at = slider.valueAsNumber;
    const step = steps[at];
    grid.show(clues, overlays[at]);
    if (step) report(`Step ${at + 1} of ${steps.length}: ${words(step.technique)}`, step.sentence);
    else report(at ? "No more steps" : "No steps", detail, { Difficulty: words(difficulty) });
  };
  slider.max = String(steps.length);
  slider.value = "0";
  stepper.hidden = steps.length === 0;
  show();
  find("next", HTMLButtonElement).focus({ preventScroll: true });
}

export function endLesson() {
  stepper.hidden = true;
}

/**
 * The board at each step, and after the last.
 * @param {string} clues
 * @param {Required<Explanation>["steps"]} steps
 * @returns {Overlay[]}
 */
function replay(clues, steps) {
  const shape = shapeOf(Math.sqrt(clues.length));
  const cells = clues.split("");
  let marks = cells.map(() => 2 ** shape.side - 1);
  /** @type {(placed: Candidate) => void} */
  const place = ({ cell = 0, symbol }) => {
    cells[cell] = symbol;
    marks = marks.map((set, other) => (sees(shape, cell, other) ? set & ~bit(symbol) : set));
  };
  cells.forEach((symbol, cell) => symbol !== BLANK && place({ cell, symbol }));

  const overlays = steps.map(({ cells: reason = [], placements = [], removals = [] }) => {
    const [before, removed] = [marks, cells.map(() => 0)];
    for (const { cell = 0, symbol } of removals) removed[cell] |= bit(symbol);
    marks = marks.map((set, cell) => set & ~removed[cell]);
    placements.forEach(place);
    const placed = placements.map(({ cell = 0 }) => cell);
    return { cells: cells.join(""), marks: before, removed, highlights: { reason, placed } };
  });
  return [...overlays, { cells: cells.join(""), marks: steps.length ? marks : [] }];
}

/** @param {number} steps */
function move(steps) {
  slider.valueAsNumber += steps;
  show();
}

slider.addEventListener("input", () => show());
onClick("back", () => move(-1));
onClick("next", () => move(1));
