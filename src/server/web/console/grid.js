// The cells on the page. The grid is one stop for the Tab key, and the arrows move within it.

import { BLANK, SYMBOLS, bit, shapeOf } from "./board.js";
import { find, make } from "./dom.js";

/**
 * What to show besides the clues. A set of candidates has a bit for each symbol.
 * @typedef {object} Overlay
 * @property {string} [cells] The board, filled in further.
 * @property {number[]} [marks] Each cell's candidates.
 * @property {number[]} [removed] Those of them to strike out.
 * @property {Record<string, number[]>} [highlights] The cells of each class in style.css.
 */

export class Grid {
  #root = find("grid", HTMLElement);
  #shape = shapeOf(1);
  /** @type {{box: HTMLElement, input: HTMLInputElement, marks: HTMLElement}[]} */
  #cells = [];
  #onType;

  /**
   * @param {(cell: number, symbol: string) => void} onType
   * @param {(text: string) => void} onPaste
   */
  constructor(onType, onPaste) {
    this.#onType = onType;
    this.#root.addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text").trim() ?? "";
      if (text.length <= 1) return;
      event.preventDefault();
      onPaste(text);
    });
  }

  /**
   * @param {string} clues
   * @param {Overlay} [overlay]
   */
  show(clues, { cells = clues, marks = [], removed = [], highlights = {} } = {}) {
    if (clues.length !== this.#cells.length) this.#build(Math.sqrt(clues.length));
    const { side, boxCols } = this.#shape;
    const symbols = SYMBOLS.slice(0, side).split("");
    this.#cells.forEach((parts, cell) => {
      const isBlank = cells[cell] === BLANK;
      const states = Object.keys(highlights).filter((name) => highlights[name].includes(cell));
      if (cells[cell] !== clues[cell]) states.push("found");
      parts.box.className = ["cell", cell % boxCols ? "" : "box-start", ...states].join(" ");
      parts.input.value = isBlank ? "" : cells[cell];
      parts.input.ariaInvalid = String(states.includes("conflict"));

      const left = symbols.filter((symbol) => isBlank && marks[cell] & bit(symbol));
      const slots = (left.length ? symbols : []).map((symbol) =>
        make(removed[cell] & bit(symbol) ? "s" : "span", {}, left.includes(symbol) ? symbol : ""),
      );
      parts.marks.replaceChildren(...slots);
      parts.input.title = left.length ? `Candidates: ${left.join(" ")}` : "";
    });
  }

  /** @param {number} side */
  #build(side) {
    const { boxRows, boxCols } = (this.#shape = shapeOf(side));
    this.#cells = Array.from({ length: side * side }, (_, cell) => {
      const [input, marks] = [this.#input(cell), make("div", { className: "marks" })];
      marks.ariaHidden = "true";
      return { box: make("div", { role: "gridcell" }, marks, input), input, marks };
    });
    const rows = Array.from({ length: side }, (_, row) => {
      const boxes = this.#cells.slice(row * side, (row + 1) * side).map((parts) => parts.box);
      return make("div", { role: "row", className: row % boxRows ? "" : "box-start" }, ...boxes);
    });
    this.#root.style.setProperty("--side", String(side));
    this.#root.style.setProperty("--box-cols", String(boxCols));
    this.#root.replaceChildren(...rows);
  }

  /** @param {number} cell */
  #input(cell) {
    const { side } = this.#shape;
    const input = make("input", {
      ariaLabel: `Row ${Math.floor(cell / side) + 1}, column ${(cell % side) + 1}`,
      inputMode: side > 9 ? "text" : "numeric",
      autocomplete: "off",
      tabIndex: cell ? -1 : 0,
    });
    input.addEventListener("focus", () => {
      for (const parts of this.#cells) parts.input.tabIndex = parts.input === input ? 0 : -1;
      input.select();
    });
    // A phone's keyboard names no keys, so a symbol is taken from what it did to the field.
    input.addEventListener("input", (event) => {
      const typed = (event instanceof InputEvent && event.data) || input.value;
      const symbol = typed.slice(-1).toUpperCase();
      const isSymbol = SYMBOLS.slice(0, side).includes(symbol);
      const isBlank = ["", " ", "0", BLANK].includes(symbol);
      this.#onType(cell, isBlank ? BLANK : symbol);
      if (symbol && (isSymbol || isBlank)) this.#cells[cell + 1]?.input.focus();
    });
    input.addEventListener("keydown", (event) => this.#press(event, cell));
    return input;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {number} cell
   */
  #press(event, cell) {
    const { side } = this.#shape;
    const isEmpty = this.#cells[cell].input.value === "";
    /** @type {Record<string, number | undefined>} */
    const targets = {
      ArrowLeft: cell - 1,
      ArrowRight: cell + 1,
      ArrowUp: cell - side,
      ArrowDown: cell + side,
      Home: cell - (cell % side),
      End: cell - (cell % side) + side - 1,
      Delete: cell,
      Backspace: isEmpty ? Math.max(cell - 1, 0) : cell,
    };
    const target = targets[event.key];
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (["Delete", "Backspace"].includes(event.key)) this.#onType(target, BLANK);
    this.#cells[target]?.input.focus();
  }
}
