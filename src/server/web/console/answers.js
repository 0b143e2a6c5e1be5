// The questions that can be asked about a board, and how each answer is shown.

import { call } from "./api.js";
import { BLANK, SYMBOLS, bit, countClues } from "./board.js";
import { fill, find, onClick, report, whole, words } from "./dom.js";
import { endLesson, startLesson } from "./lesson.js";

/** @import { Board, Faults, SolveResult } from "./api.js" */
/** @import { Grid } from "./grid.js" */

/** @typedef {(grid: Grid, board: Board, signal: AbortSignal) => Promise<void>} Question */

/** @type {Record<string, string>} */
const VERDICTS = {
  OUTCOME_UNIQUE: "One solution",
  OUTCOME_MULTIPLE: "More than one solution",
  OUTCOME_UNSOLVABLE: "No solution",
  OUTCOME_CONFLICT: "The clues conflict",
  OUTCOME_LIMIT_REACHED: "The daemon reached a limit",
};

const solution = find("solution", HTMLInputElement);

/** Takes away what an answer has put beside the grid and the report. */
export function withdrawAnswer() {
  endLesson();
  offerCopy("");
}

/** @type {Question} */
export async function validate(grid, board, signal) {
  const result = await call("Validate", { board }, signal);
  grid.show(board, { highlights: { conflict: cellsAtFault(board, result) } });
  if (!result.valid) report(VERDICTS.OUTCOME_CONFLICT, result.detail);
  else report(result.complete ? "Complete and correct" : "No conflicts", countClues(board));
}

/** @type {Question} */
export async function solve(grid, board, signal) {
  const { result } = await call("Solve", { board, options: { rate: true } }, signal);
  const { stats = {} } = result;
  const highlights = { conflict: cellsAtFault(board, result) };
  grid.show(board, { cells: result.solution, highlights });
  const note = result.outcome === "OUTCOME_MULTIPLE" ? "This is one of them" : "";
  const figures = stats.search && {
    Difficulty: words(result.difficulty),
    Clues: whole(stats.clueCount),
    Recursions: whole(stats.recursionCount),
    Guesses: whole(stats.guessCount),
    Backtracks: whole(stats.backtrackCount),
    Depth: whole(stats.maxDepth),
    Time: duration(Number(stats.solveNanos ?? 0)),
    Search: words(stats.search),
  };
  report(verdict(result), result.detail ?? note, figures || {});
  offerCopy(result.solution ?? "");
}

/** @type {Question} */
export async function candidates(grid, board, signal) {
  const { result } = await call("Solve", { board, options: { trueCandidates: true } }, signal);
  const marks = result.trueCandidates;
  if (!marks?.some(Boolean)) {
    grid.show(board, { highlights: { conflict: cellsAtFault(board, result) } });
    return report(verdict(result), result.detail);
  }
  const settled = marks.map((set) => [...SYMBOLS].find((symbol) => bit(symbol) === set) ?? BLANK);
  const loose = [...settled.keys()].filter((cell) => settled[cell] === BLANK);
  grid.show(board, { cells: settled.join(""), marks, highlights: { loose } });
  const note = loose.length
    ? `${loose.length} cells differ between solutions. Each shows the symbols that it can have`
    : "Every cell has one true candidate";
  report(verdict(result), result.detail ?? note);
}

/** @type {Question} */
export async function explain(grid, board, signal) {
  startLesson(grid, board, await call("Explain", { board }, signal));
}

/**
 * The cells that repeat a symbol, and those of each broken rule that has cells of its own.
 * @param {Board} board
 * @param {Faults} faults
 */
function cellsAtFault({ rules = [] }, { conflicts = [], brokenRules = [] }) {
  return [...conflicts, ...brokenRules.map((at) => rules[at])].flatMap(({ cells = [] }) => cells);
}

/** @param {SolveResult} result */
function verdict({ outcome }) {
  return VERDICTS[outcome] ?? words(outcome);
}

/** @param {number} nanos */
function duration(nanos) {
  return nanos < 1e7 ? `${whole(nanos / 1e3)} µs` : `${whole(nanos / 1e6)} ms`;
}

/** @param {string} cells */
function offerCopy(cells) {
  solution.value = cells;
  find("solution-row", HTMLElement).hidden = cells === "";
  fill("copied");
}

onClick("copy", async () => {
  try {
    await navigator.clipboard.writeText(solution.value);
    fill("copied", "Copied.");
  } catch {
    // A page that came over plain HTTP from another machine has no clipboard.
    solution.select();
    fill("copied", "The solution is selected. Copy it with Ctrl+C, or from the menu.");
  }
});
