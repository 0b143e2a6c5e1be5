// The Board view. Every change and every question goes through `ask`, which first takes the last
// answer off the page, so that what is shown belongs to the draft.

import { candidates, explain, solve, validate, withdrawAnswer } from "./answers.js";
import { call } from "./api.js";
import { BLANK, countClues, emptyBoard, sideOf, textOf, withCell } from "./board.js";
import { clearError, fill, find, make, onClick, report, sentence, showError } from "./dom.js";
import { Drafts } from "./drafts.js";
import { chooseSide, chosenSide, generate, hasBoxes } from "./generate.js";
import { Grid } from "./grid.js";
import { drawRules, dropOtherRules } from "./rules.js";

/** @import { Question } from "./answers.js" */
/** @import { Draft } from "./drafts.js" */

const USUAL_SIDE = 9;

const text = find("text", HTMLTextAreaElement);
const choice = find("choice", HTMLSelectElement);
const stop = find("stop", HTMLButtonElement);
const grid = new Grid(type, (pasted) => change(draftOfText(pasted)));
const drafts = new Drafts(emptyDraft(USUAL_SIDE));

let question = new AbortController();

/** The last change was a key in the text box. Undo takes back a run of those at once. */
let isWriting = false;

/** The side of the last board shown, which Size follows. */
let shownSide = 0;

/**
 * @param {number} side
 * @returns {Draft}
 */
function emptyDraft(side) {
  return { text: "", boards: [emptyBoard(hasBoxes(side) ? side : USUAL_SIDE)] };
}

/**
 * @param {string} written
 * @returns {Draft}
 */
function draftOfText(written) {
  return written.trim() ? { text: written } : { ...emptyDraft(chosenSide()), text: written };
}

function isEmpty() {
  return drafts.present.text.trim() === "";
}

/** The draft's board, unless its text is unread or holds none. */
function currentBoard() {
  return drafts.present.boards?.at(drafts.present.choice ?? 0);
}

/** The draft's board, or the empty grid that stands in for it. */
function boardOnGrid() {
  return currentBoard() ?? emptyBoard(hasBoxes(shownSide) ? shownSide : USUAL_SIDE);
}

/** Shows the draft, and no answer. */
function showDraft() {
  const { text: written, boards = [], problems = [], choice: chosen = 0 } = drafts.present;
  const board = boardOnGrid();
  if (text.value !== written) text.value = written;
  if (sideOf(board) !== shownSide) chooseSide((shownSide = sideOf(board)));
  withdrawAnswer();
  dropOtherRules(board);
  grid.show(board);

  const names = boards.map(({ id }, at) => `${at + 1} of ${boards.length}${id ? `: ${id}` : ""}`);
  choice.replaceChildren(...names.map((name) => make("option", {}, name)));
  choice.selectedIndex = chosen;
  find("choice-row", HTMLElement).hidden = boards.length < 2;
  fill("problems", ...problems.map((problem) => make("li", {}, sentence(problem))));
  find("undo", HTMLButtonElement).disabled = !drafts.canUndo;
  find("redo", HTMLButtonElement).disabled = !drafts.canRedo;
}

/** Drops the question that is under way, and takes the last one's answer off the page. */
function forget() {
  question.abort();
  question = new AbortController();
  stop.disabled = true;
  clearError();
  showDraft();
}

/**
 * @param {string} waiting What to say until there is an answer.
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
async function ask(waiting, work) {
  forget();
  const { signal } = question;
  report(waiting);
  stop.disabled = false;
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) return;
    report("No answer");
    showError(error);
  }
  if (!signal.aborted) stop.disabled = true;
}

/**
 * Asks about the draft's board, once its text has been read and its rules drawn.
 * @param {string} waiting
 * @param {Question} answer
 */
function askAbout(waiting, answer) {
  void ask(waiting, async (signal) => {
    if (!drafts.present.boards) await readText(signal);
    const board = currentBoard();
    if (!board) {
      report("The text is not a board", "Correct it, or press Undo");
      return showError(sentence(drafts.present.problems?.[0] ?? "no board found"));
    }
    await drawRules(board, signal);
    await answer(grid, board, signal);
  });
}

/** @param {AbortSignal} signal */
async function readText(signal) {
  const written = drafts.present.text;
  const { texts } = await call("Parse", { texts: [written] }, signal);
  const { boards = [], problems } = texts[0];
  // A board of pencilmarks may come without cells.
  for (const board of boards) board.cells ||= BLANK.repeat(board.candidates?.length ?? 0);
  drafts.amend({ text: written, boards, problems });
  showDraft();
}

/** Shows the draft, and has the daemon say what is wrong with it. */
export function check() {
  if (!isEmpty()) return askAbout("Checking…", validate);
  forget();
  report("An empty board", "Type clues into the cells, paste a board, or generate one");
}

/** @param {Draft} draft */
function change(draft) {
  // One Undo gets back a puzzle, however many empty boards have followed it.
  if (isEmpty() && draft.text === "") drafts.amend(draft);
  else drafts.push(draft);
  isWriting = false;
  check();
}

/** @param {Event} event */
function write(event) {
  const isKey = event instanceof InputEvent && isOneKey(event);
  if (isKey && isWriting) drafts.amend(draftOfText(text.value));
  else drafts.push(draftOfText(text.value));
  isWriting = isKey;
  check();
}

/** @param {InputEvent} event */
function isOneKey({ inputType, data }) {
  if (inputType === "insertText") return data?.length === 1;
  return Math.abs(text.value.length - drafts.present.text.length) === 1;
}

/**
 * @param {number} cell
 * @param {string} symbol
 */
function type(cell, symbol) {
  if (boardOnGrid().cells[cell] === symbol) return check();
  const board = withCell(boardOnGrid(), cell, symbol);
  // A warning that a rule was left out is as true after the change.
  const problems = new Set(currentBoard() && drafts.present.problems);
  if (board.candidates)
    problems.add("the board keeps its pencilmarks, but the text box lacks them");
  change({ text: textOf(board), boards: [board], problems: [...problems] });
}

/** @param {AbortSignal} signal */
async function showNewPuzzle(signal) {
  const { board, seed } = await generate(signal);
  drafts.push({ text: textOf(board), boards: [board] });
  isWriting = false;
  showDraft();
  await drawRules(board, signal);
  report("A new puzzle", `${countClues(board)}. Its seed is ${seed}`);
  grid.reveal([]);
}

/** @param {"undo" | "redo"} way */
function travel(way) {
  drafts[way]();
  isWriting = false;
  check();
}

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  travel(key === "z" && !event.shiftKey ? "undo" : "redo");
}

function clear() {
  change(emptyDraft(chosenSide()));
}

export function startPuzzle() {
  find("size", HTMLSelectElement).addEventListener("change", () => {
    if (isEmpty() && hasBoxes(chosenSide())) clear();
  });
  find("board-view", HTMLElement).addEventListener("keydown", pressShortcut);
  text.addEventListener("input", write);
  choice.addEventListener("change", () =>
    change({ ...drafts.present, choice: choice.selectedIndex }),
  );
  onClick("clear", clear);
  onClick("undo", () => travel("undo"));
  onClick("redo", () => travel("redo"));
  onClick("generate", () => ask("Generating…", showNewPuzzle));
  onClick("solve", () => askAbout("Solving…", solve));
  onClick("candidates", () => askAbout("Finding the true candidates…", candidates));
  onClick("explain", () => askAbout("Finding the steps…", explain));
  onClick("stop", () => {
    forget();
    report("Stopped");
  });
  check();
}
