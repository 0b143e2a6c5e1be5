// A board is its cells in the API's symbols, and has the default box for its size.

export const SYMBOLS = "123456789ABCDEFGHIJKLMNOP";
export const BLANK = ".";

/** @typedef {{side: number, boxRows: number, boxCols: number}} Shape */

/**
 * @param {number} side
 * @returns {Shape}
 */
export function shapeOf(side) {
  let boxRows = Math.floor(Math.sqrt(side));
  while (side % boxRows) boxRows -= 1;
  return { side, boxRows, boxCols: side / boxRows };
}

export const SHAPES = Array.from(SYMBOLS, (_, index) => shapeOf(index + 1)).filter(
  (shape) => shape.boxRows > 1,
);

/**
 * The cells in text, without the lines, commas and brackets that people draw a board with.
 * @param {string} text
 */
export function cellsOf(text) {
  const cells = text.toUpperCase().replace(/[\s|+\-=,;"'[\]\u2500-\u257f]/g, "");
  // Above 9x9, a 0 may be a value, and the daemon says so.
  return cells.replace(cells.length <= 81 ? /[_*0]/g : /[_*]/g, BLANK);
}

/**
 * A symbol's bit in a set of candidates, or 0 for a blank.
 * @param {string} symbol
 */
export function bit(symbol) {
  return symbol === BLANK ? 0 : 1 << SYMBOLS.indexOf(symbol);
}

/**
 * Whether two cells share a row, a column or a box.
 * @param {Shape} shape
 * @param {number} one
 * @param {number} other
 */
export function sees({ side, boxRows, boxCols }, one, other) {
  /** @type {(cell: number) => number[]} */
  const units = (cell) => {
    const [row, column] = [Math.floor(cell / side), cell % side];
    return [row, column, row - (row % boxRows) + Math.floor(column / boxCols)];
  };
  const others = units(other);
  return units(one).some((unit, kind) => unit === others[kind]);
}
