// The daemon's calls, in the Connect protocol, and the token that they may need.
//
// The types have the fields of sudoku.proto that the console reads. JSON leaves out a field that is
// zero or empty, and writes a 64-bit number as a string.

import { clearError, fill, find, onClick, sentence } from "./dom.js";

/**
 * @typedef {{kind: string, cells?: number[], value?: number, digits?: number[]}} Rule
 * @typedef {{cells: string, boxRows?: number, boxCols?: number, id?: string,
 *   candidates?: number[], regions?: number[], rules?: Rule[]}} Board
 * @typedef {{conflicts?: {cells?: number[]}[], brokenRules?: number[], detail?: string}} Faults
 * @typedef {{recursionCount?: string, guessCount?: string, backtrackCount?: string,
 *   maxDepth?: number, clueCount?: number, solveNanos?: string, search?: string}} Stats
 * @typedef {Faults & {outcome: string, solution?: string, difficulty?: string, stats?: Stats,
 *   trueCandidates?: number[]}} SolveResult
 * @typedef {{cell?: number, symbol: string}} Candidate
 * @typedef {{candidate: Candidate, holds?: boolean, reason: string, premises?: number[],
 *   unit?: string, step?: Step}} Link
 * @typedef {{technique: string, sentence: string, cells?: number[], placements?: Candidate[],
 *   removals?: Candidate[], branches?: {links: Link[]}[]}} Step
 * @typedef {{steps?: Step[], detail?: string, difficulty?: string}} Explanation
 * @typedef {{name: string, boards?: string, busySeconds?: number, openStreams?: number,
 *   rejected?: string}} Client
 * @typedef {{version: string, workers: number, instructionSet: string, uptimeSeconds: number,
 *   load: {busySeconds?: number, queuedTasks?: string},
 *   totals?: {outcome: string, boards?: string}[], validations?: Record<string, string>,
 *   clients?: Client[], operations?: {operation: string, seconds?: number}[],
 *   recursions?: {upperBound?: string, boards?: string}[]}} Status
 * @typedef {{
 *   Solve: {result: SolveResult},
 *   Validate: Faults & {valid?: boolean, complete?: boolean},
 *   Explain: Explanation,
 *   GetStatus: Status,
 *   GenerateMany: {seed?: string, puzzles: {board: Board}[]},
 *   Parse: {texts: {boards?: Board[], problems?: string[]}[]},
 * }} Responses
 * @typedef {{under: string, over: string, margin: number, legend: string[]}} Drawing
 * @typedef {{code?: string, message?: string}} Failure
 */

/** The request's field, with which the daemon starts a complaint: "board.cells: ". */
const FIELD = /^[a-z_]+(\.[a-z_]+|\[\d+\])+: /;

const JSON_TYPE = "application/json";

const dialog = find("token-dialog", HTMLDialogElement);
const field = find("token", HTMLInputElement);

let token = "";
/** Once the user has closed the dialog, only its button opens it again. */
let isDeclined = false;

class Refusal extends Error {
  /** @param {Failure} failure */
  constructor({ code, message = "the call failed" }) {
    const advice = "This daemon needs a token: enter it with the Token button.";
    super(code === "unauthenticated" ? advice : sentence(message.replace(FIELD, "")));
    this.code = code;
  }
}

/**
 * Makes a unary call.
 * @template {keyof Responses} M
 * @param {M} method
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Responses[M]>}
 */
export function call(method, request, signal) {
  return withToken(() => post(`sudoku.v1.SudokuService/${method}`, request, signal));
}

/**
 * Has the daemon draw a board's regions and rules, as it does for print.
 * @param {Board} board
 * @param {AbortSignal} signal
 * @returns {Promise<Drawing>}
 */
export function draw(board, signal) {
  return withToken(() => post("console/draw", board, signal));
}

/**
 * @param {string} path
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
async function post(path, request, signal) {
  const headers = { "content-type": JSON_TYPE, ...(token && { authorization: `Bearer ${token}` }) };
  let response, body;
  try {
    response = await fetch(path, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      signal,
    });
    body = await response.text();
  } catch (cause) {
    throw new Error("The daemon cannot be reached. Is it running?", { cause });
  }
  signal?.throwIfAborted();
  if (response.ok) return JSON.parse(body);
  if (response.headers.get("content-type") === JSON_TYPE) throw new Refusal(JSON.parse(body));
  throw new Error(`The call failed with HTTP status ${response.status}.`);
}

/**
 * Repeats a call for as long as the user has another token to try.
 * @template T
 * @param {() => Promise<T>} attempt
 * @returns {Promise<T>}
 */
async function withToken(attempt) {
  const tried = token;
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "unauthenticated")) throw error;
    if (token === tried && !isDeclined)
      await askForToken(tried && "The daemon refused that token.");
    if (isDeclined) throw error;
    return withToken(attempt);
  }
}

/**
 * Resolves when the dialog closes.
 * @param {string} note
 */
export function askForToken(note) {
  find("change-token", HTMLButtonElement).hidden = false;
  if (!dialog.open) {
    fill("token-note", note);
    field.value = dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

find("token-form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  token = field.value.trim();
  clearError();
  dialog.close("given");
});
dialog.addEventListener("close", () => {
  isDeclined = dialog.returnValue !== "given";
});
onClick("token-cancel", () => dialog.close());
