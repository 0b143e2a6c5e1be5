// The daemon's calls, in the Connect protocol, and the token that they may need.
//
// The types have the fields of sudoku.proto that the console reads. JSON leaves out a field that is
// zero or empty, and writes a 64-bit number as a string.

import { clearError, fill, find, onClick, sentence } from "./dom.js";

/**
 * @typedef {{cells?: number[]}} Conflict
 * @typedef {{recursionCount?: string, guessCount?: string, backtrackCount?: string,
 *   maxDepth?: number, clueCount?: number, solveNanos?: string, search?: string}} Stats
 * @typedef {{outcome: string, solution?: string, detail?: string, conflicts?: Conflict[],
 *   difficulty?: string, stats?: Stats, trueCandidates?: number[]}} SolveResult
 * @typedef {{cell?: number, symbol: string}} Candidate
 * @typedef {{technique: string, sentence: string, cells?: number[], placements?: Candidate[],
 *   removals?: Candidate[]}} Step
 * @typedef {{steps?: Step[], detail?: string, difficulty?: string}} Explanation
 * @typedef {{name: string, boards?: string, openStreams?: number, rejected?: string}} Client
 * @typedef {{version: string, workers: number, instructionSet: string, uptimeSeconds: number,
 *   load: {busySeconds?: number, queuedTasks?: string}, totals?: {boards?: string}[],
 *   validations?: Record<string, string>, clients?: Client[],
 *   recursions?: {upperBound?: string, boards?: string}[]}} Status
 * @typedef {{
 *   Solve: {result: SolveResult},
 *   Validate: {complete?: boolean, detail?: string, conflicts?: Conflict[]},
 *   Explain: Explanation,
 *   GetStatus: Status,
 *   Generate: {seed?: string, puzzles: {board: {cells: string}}[]},
 * }} Responses
 * @typedef {{code?: string, message?: string}} Failure
 */

const PREFIX_BYTES = 5;
const END_OF_STREAM = 2;

const dialog = find("token-dialog", HTMLDialogElement);
const field = find("token", HTMLInputElement);

let token = "";
/** Once the user has closed the dialog, only its button opens it again. */
let isDeclined = false;

class Refusal extends Error {
  /** @param {Failure} failure */
  constructor({ code, message = "the call failed" }) {
    const advice = "This daemon needs a token: enter it with the Token button.";
    super(code === "unauthenticated" ? advice : sentence(`the daemon says: ${message}`));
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
  return withToken(async () => {
    const body = await post(method, "application/json", JSON.stringify(request), signal);
    return parse(body);
  });
}

/**
 * Makes a call that answers with a short stream.
 * @template {keyof Responses} M
 * @param {M} method
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Responses[M][]>}
 */
export function stream(method, request, signal) {
  const text = new TextEncoder().encode(JSON.stringify(request));
  const prefix = new DataView(new ArrayBuffer(PREFIX_BYTES));
  prefix.setUint32(1, text.length);
  return withToken(async () => {
    const body = await post(method, "application/connect+json", new Blob([prefix, text]), signal);
    const view = new DataView(body);
    const responses = [];
    for (let at = 0; at + PREFIX_BYTES <= body.byteLength; ) {
      const end = at + PREFIX_BYTES + view.getUint32(at + 1);
      const message = parse(body.slice(at + PREFIX_BYTES, end));
      if (view.getUint8(at) === END_OF_STREAM) {
        if (message.error) throw new Refusal(message.error);
        return responses;
      }
      responses.push(message);
      at = end;
    }
    throw new Error("The daemon's answer was cut short.");
  });
}

/**
 * @param {string} method
 * @param {string} type
 * @param {BodyInit} request
 * @param {AbortSignal} [signal]
 */
async function post(method, type, request, signal) {
  const headers = { "content-type": type, ...(token && { authorization: `Bearer ${token}` }) };
  const options = { method: "POST", headers, body: request, signal };
  let response, body;
  try {
    response = await fetch(`sudoku.v1.SudokuService/${method}`, options);
    body = await response.arrayBuffer();
  } catch (cause) {
    throw new Error("The daemon cannot be reached. Is it running?", { cause });
  }
  if (response.ok) return body;
  if (response.headers.get("content-type") === "application/json") throw new Refusal(parse(body));
  throw new Error(`The call failed with HTTP status ${response.status}.`);
}

/** @param {ArrayBuffer} bytes */
function parse(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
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
    if (token === tried && !isDeclined) await ask(tried && "The daemon refused that token.");
    if (isDeclined) throw error;
    return withToken(attempt);
  }
}

/**
 * Resolves when the dialog closes.
 * @param {string} note
 */
function ask(note) {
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
onClick("change-token", () => ask(""));
