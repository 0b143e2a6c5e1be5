// The user's work: the board now, and those that Undo and Redo bring back. It outlasts a reload.

/** @import { Board } from "./api.js" */

/**
 * @typedef {object} Draft
 * @property {string} text What the text box holds.
 * @property {Board[]} [boards] The boards in the text, once the daemon has read it.
 * @property {number} [choice] Which of them is on the grid, if not the first.
 * @property {string[]} [problems] What the daemon could not read.
 */

const MAX_UNDOS = 1000;

/** The earlier drafts that outlast a reload. They are written out at each key. */
const STORED_UNDOS = 10;
const STORAGE_KEY = "sudokud-drafts-1";

export class Drafts {
  /** @type {Draft[]} */
  #past = [];
  /** @type {Draft[]} */
  #future = [];
  #present;

  /** @param {Draft} first The draft to start with, if none was stored. */
  constructor(first) {
    this.#present = first;
    try {
      this.#past = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
      this.#present = this.#past.pop() ?? first;
    } catch {
      // A browser may forbid storage, and the page works without it.
      this.#past = [];
    }
  }

  get present() {
    return this.#present;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * Makes a change that Undo takes back.
   * @param {Draft} draft
   */
  push(draft) {
    this.#past = [...this.#past, this.#present].slice(-MAX_UNDOS);
    this.#future = [];
    this.amend(draft);
  }

  /**
   * Carries on the last change.
   * @param {Draft} draft
   */
  amend(draft) {
    this.#present = draft;
    const stored = [...this.#past.slice(-STORED_UNDOS), draft];
    try {
      // If the drafts do not fit, a reload must not bring back an older board.
      sessionStorage.removeItem(STORAGE_KEY);
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(stored));
    } catch {
      // As in the constructor.
    }
  }

  undo() {
    this.#move(this.#past, this.#future);
  }

  redo() {
    this.#move(this.#future, this.#past);
  }

  /**
   * @param {Draft[]} from
   * @param {Draft[]} to
   */
  #move(from, to) {
    const draft = from.pop();
    if (!draft) return;
    to.push(this.#present);
    this.amend(draft);
  }
}
