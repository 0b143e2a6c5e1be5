// The cells on the page. The grid is one stop for the Tab key, and the arrows move within it.

import { BLANK, SYMBOLS, bit, boxOf, everySymbol, isVariant, sideOf } from "./board.js";
import { fill, find, make, showError } from "./dom.js";
import { showKey } from "./key.js";

/** @import { Board, Candidate } from "./api.js" */

/**
 * What to show besides the clues. A set of candidates has a bit for each symbol.
 * @typedef {object} Overlay
 * @property {string} [cells] The board, filled in further.
 * @property {number[]} [marks] Each cell's candidates, if not the board's own pencilmarks.
 * @property {number[]} [removed] Those of them to strike out.
 * @property {Record<string, number[]>} [highlights] The cells of each class in style.css.
 * @property {SVGElement} [arrows] A chain's links, drawn with a cell as the unit.
 */

/** The parts of a cell that candidates keep clear of. A cage has its outline and its sum there. */
const PLAIN_INSETS = { top: 0.02, edge: 0.02 };
const RULED_INSETS = { top: 0.3, edge: 0.1 };

export class Grid {
  #root = find("grid", HTMLElement);
  #sheet = find("sheet", HTMLElement);
  #side = 0;
  #markColumns = 0;
  #insets = PLAIN_INSETS;
  /** @type {{box: HTMLElement, input: HTMLInputElement, marks: HTMLElement}[]} */
  #cells = [];
  /** The digit just typed in the focused cell, if it may be the first of two. Otherwise 0. */
  #tens = 0;
  #onType;

  /**
   * @param {(cell: number, symbol: string) => void} onType
   * @param {(text: string) => void} onPaste
   */
  constructor(onType, onPaste) {
    this.#onType = onType;
    this.#root.addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text") ?? "";
      if (text.trim().length <= 2) return;
      event.preventDefault();
      onPaste(text);
    });
  }

  /**
   * @param {Board} board
   * @param {Overlay} [overlay]
   */
  show(board, overlay = {}) {
    const { cells = board.cells, marks = pencilmarks(board), removed = [], arrows } = overlay;
    const highlights = Object.entries(overlay.highlights ?? {});
    const { boxRows, boxCols } = boxOf(board);
    this.#layOut(board);
    const symbols = SYMBOLS.slice(0, this.#side).split("");
    const inUse = new Set(arrows ? ["holds", "fails"] : []);
    this.#cells.forEach((parts, cell) => {
      const isBlank = cells[cell] === BLANK;
      const states = highlights.filter(([, among]) => among.includes(cell)).map(([name]) => name);
      if (!isBlank) states.push(cells[cell] === board.cells[cell] ? "clue" : "found");
      if (!board.regions && (cell % this.#side) % boxCols === 0) states.push("box-left");
      if (!board.regions && Math.floor(cell / this.#side) % boxRows === 0) states.push("box-top");
      for (const state of states) inUse.add(state);
      if (removed[cell]) inUse.add("removed");
      parts.box.className = ["cell", ...states].join(" ");
      parts.input.value = isBlank ? "" : cells[cell];
      parts.input.ariaInvalid = String(states.includes("conflict"));

      const left = symbols.filter((symbol) => isBlank && marks[cell] & bit(symbol));
      const slots = (left.length ? symbols : []).map((symbol) =>
        make(removed[cell] & bit(symbol) ? "s" : "span", {}, left.includes(symbol) ? symbol : ""),
      );
      parts.marks.replaceChildren(...slots);
      parts.input.title = left.length ? `Candidates: ${left.join(" ")}` : "";
    });
    this.#sheet.classList.toggle("marked", marks.some(Boolean));
    fill("arrows", arrows ?? "");
    showKey(inUse, this.#side);
  }

  /**
   * The centre of a candidate's place and a radius that encloses it, with a cell as the unit.
   * @param {Candidate} candidate
   */
  locate({ cell = 0, symbol }) {
    const [slot, columns] = [SYMBOLS.indexOf(symbol), this.#markColumns];
    const { top, edge } = this.#insets;
    const width = (1 - 2 * edge) / columns;
    const height = (1 - top - edge) / Math.ceil(this.#side / columns);
    return {
      x: (cell % this.#side) + edge + ((slot % columns) + 0.5) * width,
      y: Math.floor(cell / this.#side) + top + (Math.floor(slot / columns) + 0.5) * height,
      radius: Math.min(width, height) / 2,
    };
  }

  /**
   * Scrolls to some cells. If they do not all fit, the earlier ones win.
   * @param {number[]} cells
   */
  reveal(cells) {
    find("scroller", HTMLElement).scrollIntoView({ block: "nearest" });
    for (const cell of cells.toReversed()) {
      this.#cells[cell].box.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  /** @param {Board} board */
  #layOut(board) {
    if (sideOf(board) !== this.#side) this.#build(sideOf(board));
    this.#markColumns = Math.ceil(Math.sqrt(this.#side));
    this.#insets = board.rules ? RULED_INSETS : PLAIN_INSETS;
    const { top, edge } = this.#insets;
    const measures = {
      "--side": this.#side,
      "--mark-columns": this.#markColumns,
      "--mark-top": top,
      "--mark-edge": edge,
      "--mark-share": 1 - top - edge,
    };
    for (const [name, value] of Object.entries(measures)) {
      this.#sheet.style.setProperty(name, String(value));
    }
    // A variant's lines come with the drawing of its rules.
    this.#root.classList.toggle("plain", !isVariant(board));
  }

  /** @param {number} side */
  #build(side) {
    const hadFocus = this.#root.contains(document.activeElement);
    this.#side = side;
    this.#cells = Array.from({ length: side * side }, (_, cell) => {
      const [input, marks] = [this.#input(cell), make("div", { className: "marks" })];
      marks.ariaHidden = "true";
      return { box: make("div", { role: "gridcell" }, marks, input), input, marks };
    });
    const rows = Array.from({ length: side }, (_, row) => {
      const boxes = this.#cells.slice(row * side, (row + 1) * side).map((parts) => parts.box);
      return make("div", { role: "row" }, ...boxes);
    });
    this.#root.replaceChildren(...rows);
    for (const id of ["row-numbers", "column-numbers"]) {
      fill(id, ...rows.map((_, at) => make("span", {}, String(at + 1))));
    }
    if (hadFocus) this.#cells[0].input.focus();
  }

  /** @param {number} cell */
  #input(cell) {
    const side = this.#side;
    const input = make("input", {
      ariaLabel: `Row ${Math.floor(cell / side) + 1}, column ${(cell % side) + 1}`,
      inputMode: side > 9 ? "text" : "numeric",
      autocomplete: "off",
      tabIndex: cell ? -1 : 0,
    });
    input.addEventListener("focus", () => {
      for (const parts of this.#cells) parts.input.tabIndex = parts.input === input ? 0 : -1;
      this.#tens = 0;
      input.select();
    });
    // A phone's keyboard names no keys, so a symbol is taken from what it did to the field.
    let before = "";
    input.addEventListener("beforeinput", () => (before = input.value));
    input.addEventListener("input", (event) => {
      const typed = (event instanceof InputEvent && event.data) || input.value;
      input.value = before;
      this.#type(cell, typed.trim().toUpperCase());
    });
    input.addEventListener("keydown", (event) => this.#press(event, cell));
    return input;
  }

  /**
   * Takes a symbol, a number, or a digit of a number. Anything else leaves the cell as it was.
   * @param {number} cell
   * @param {string} typed
   */
  #type(cell, typed) {
    const [side, tens] = [this.#side, this.#tens];
    const next = this.#cells[cell + 1]?.input;
    const isNumber = /^\d+$/.test(typed);
    this.#tens = 0;
    if (tens && !isNumber) {
      // The digit before stands alone. A space only ends it, and anything else is the next cell's.
      next?.focus();
      if (next && typed) this.#type(cell + 1, typed);
      return;
    }

    const number = isNumber ? 10 * tens + Number(typed) : 0;
    const isBlank = isNumber ? number === 0 : ["", BLANK].includes(typed);
    const symbol = isNumber ? SYMBOLS[number - 1] : typed;
    if (!isBlank && !SYMBOLS.slice(0, side).split("").includes(symbol)) {
      const letters = side > 9 ? `, a letter up to ${SYMBOLS[side - 1]}` : "";
      return showError(`A cell takes 1 to ${side}${letters}, or a space for a blank.`);
    }
    this.#onType(cell, isBlank ? BLANK : symbol);
    if (number > 0 && 10 * number <= side) this.#tens = number;
    else next?.focus();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {number} cell
   */
  #press(event, cell) {
    const side = this.#side;
    const isEmpty = this.#cells[cell].input.value === "";
    /** @type {Record<string, number | undefined>} */
    const targets = {
      ArrowLeft: cell - 1,
      ArrowRight: cell + 1,
      Enter: cell + 1,
      ArrowUp: cell - side,
      ArrowDown: cell + side,
      Home: cell - (cell % side),
      End: cell - (cell % side) + side - 1,
      Delete: cell,
      Backspace: isEmpty ? Math.max(cell - 1, 0) : cell,
    };
    const target = targets[event.key];
    if (event.ctrlKey || event.metaKey || target !== undefined) this.#tens = 0;
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (["Delete", "Backspace"].includes(event.key)) this.#onType(target, BLANK);
    this.#cells[target]?.input.focus();
  }
}

/**
 * The board's pencilmarks, in the cells where they rule something out.
 * @param {Board} board
 */
function pencilmarks(board) {
  return board.candidates?.map((set) => (set === everySymbol(board) ? 0 : set)) ?? [];
}
