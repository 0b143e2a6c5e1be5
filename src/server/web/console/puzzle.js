// The Board view: the clues, and the questions that can be asked about them.

import { call, stream } from "./api.js";
import { BLANK, SHAPES, SYMBOLS, cellsOf, shapeOf } from "./board.js";
import { clearError, find, make, onClick, report, showError, whole, words } from "./dom.js";
import { Grid } from "./grid.js";
import { endLesson, startLesson } from "./lesson.js";

/** @import { Conflict, SolveResult } from "./api.js" */

/** @type {Record<string, string>} */
const VERDICTS = {
  OUTCOME_UNIQUE: "One solution",
  OUTCOME_MULTIPLE: "More than one solution",
  OUTCOME_UNSOLVABLE: "No solution",
  OUTCOME_CONFLICT: "The clues conflict",
  OUTCOME_LIMIT_REACHED: "The daemon reached a limit",
};

const text = find("text", HTMLTextAreaElement);
const size = find("size", HTMLSelectElement);
const grid = new Grid(type, enter);

let clues = "";
let question = new AbortController();

/** Drops the question that is under way, and takes the last one's answer off the page. */
function forget() {
  question.abort();
  question = new AbortController();
  clearError();
  endLesson();
  grid.show(clues);
}

/**
 * @param {string} waiting What to say until there is an answer.
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
function ask(waiting, work) {
  forget();
  const { signal } = question;
  if (waiting) report(waiting);
  work(signal).catch((error) => {
    if (signal.aborted) return;
    report("No answer");
    showError(error);
  });
}

/** @param {string} cells */
function setClues(cells) {
  clues = cells;
  size.value = String(Math.sqrt(cells.length));
  grid.show(clues);
}

/** @param {Conflict[]} [conflicts] */
function marked(conflicts = []) {
  return { conflict: conflicts.flatMap(({ cells = [] }) => cells) };
}

/**
 * Draws text that has a board's size, and has the daemon say what is wrong with it.
 * @param {string} written
 */
function read(written) {
  const cells = cellsOf(written);
  if (!cells) return clear();
  if (SHAPES.some(({ side }) => side * side === cells.length)) setClues(cells);
  ask("", async (signal) => {
    const { conflicts, complete, detail } = await call("Validate", { board: { cells } }, signal);
    grid.show(clues, { highlights: marked(conflicts) });
    if (conflicts) report(VERDICTS.OUTCOME_CONFLICT, detail);
    else report(complete ? "Complete and correct" : "No conflicts", countClues());
  });
}

/** @param {string} written */
function enter(written) {
  text.value = written;
  read(written);
}

/**
 * @param {number} cell
 * @param {string} symbol
 */
function type(cell, symbol) {
  const symbols = SYMBOLS.slice(0, Math.sqrt(clues.length));
  if (symbol !== BLANK && !symbols.includes(symbol)) {
    read(clues);
    return showError(`A cell takes 1 to ${symbols.at(-1)}, or a space for a blank.`);
  }
  enter(clues.slice(0, cell) + symbol + clues.slice(cell + 1));
}

function countClues() {
  return `${clues.replaceAll(BLANK, "").length} of ${clues.length} cells are filled`;
}

function clear() {
  setClues(BLANK.repeat(Number(size.value) ** 2));
  text.value = "";
  forget();
  report("An empty board", "Type clues into the cells, paste a board, or generate one");
}

/** @param {AbortSignal} signal */
async function generate(signal) {
  const { boxRows, boxCols } = shapeOf(Number(size.value));
  const difficulty = find("difficulty", HTMLSelectElement).value;
  const [{ seed, puzzles }] = await stream("Generate", { boxRows, boxCols, difficulty }, signal);
  setClues(puzzles[0].board.cells);
  text.value = clues;
  report("A new puzzle", `${countClues()}. Its seed is ${seed ?? 0}`);
}

/** @param {AbortSignal} signal */
async function solve(signal) {
  const request = { board: { cells: clues }, options: { rate: true } };
  const { result } = await call("Solve", request, signal);
  const { stats = {} } = result;
  grid.show(clues, { cells: result.solution, highlights: marked(result.conflicts) });
  const note = result.outcome === "OUTCOME_MULTIPLE" ? "This is one of them" : "";
  const figures = stats.search && {
    Difficulty: words(result.difficulty),
    Clues: whole(stats.clueCount),
    Recursions: whole(stats.recursionCount),
    Guesses: whole(stats.guessCount),
    Backtracks: whole(stats.backtrackCount),
    Depth: whole(stats.maxDepth),
    Time: `${whole(Number(stats.solveNanos ?? 0) / 1000)} µs`,
    Search: words(stats.search),
  };
  report(verdict(result), result.detail ?? note, figures || {});
}

/** @param {AbortSignal} signal */
async function candidates(signal) {
  const request = { board: { cells: clues }, options: { trueCandidates: true } };
  const { result } = await call("Solve", request, signal);
  grid.show(clues, { marks: result.trueCandidates, highlights: marked(result.conflicts) });
  const note = "Each blank cell shows its true candidates: the symbols that it has in some solution";
  report(verdict(result), result.detail ?? (result.trueCandidates?.some(Boolean) ? note : ""));
}

/** @param {AbortSignal} signal */
async function explain(signal) {
  startLesson(grid, clues, await call("Explain", { board: { cells: clues } }, signal));
}

/** @param {SolveResult} result */
function verdict({ outcome }) {
  return VERDICTS[outcome] ?? words(outcome);
}

export function startPuzzle() {
  size.append(...SHAPES.map(({ side }) => make("option", { value: `${side}` }, `${side}x${side}`)));
  size.value = "9";
  size.addEventListener("change", clear);
  text.addEventListener("input", () => read(text.value));
  onClick("clear", clear);
  onClick("generate", () => ask("Generating…", generate));
  onClick("solve", () => ask("Solving…", solve));
  onClick("candidates", () => ask("Finding the true candidates…", candidates));
  onClick("explain", () => ask("Finding the steps…", explain));
  clear();
}
