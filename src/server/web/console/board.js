// What the page must know of a board to lay it out. The daemon reads, checks and solves it.

/** @import { Board } from "./api.js" */

export const SYMBOLS = "123456789ABCDEFGHIJKLMNOP";
export const BLANK = ".";

/** @param {Board} board */
export function sideOf({ cells }) {
  return Math.sqrt(cells.length);
}

/**
 * The squarest box that is at least as wide as it is tall. It has one row if the side is prime.
 * @param {number} side
 */
export function defaultBox(side) {
  let boxRows = Math.floor(Math.sqrt(side));
  while (side % boxRows) boxRows -= 1;
  return { boxRows, boxCols: side / boxRows };
}

/** @param {Board} board */
export function boxOf(board) {
  const { boxRows, boxCols } = board;
  return boxRows && boxCols ? { boxRows, boxCols } : defaultBox(sideOf(board));
}

/**
 * @param {number} side
 * @returns {Board}
 */
export function emptyBoard(side) {
  return { cells: BLANK.repeat(side * side) };
}

/** @param {Board} board */
export function isVariant({ regions, rules }) {
  return Boolean(regions || rules);
}

/**
 * The board with one cell changed. What pencilmarks said of that cell no longer holds.
 * @param {Board} board
 * @param {number} cell
 * @param {string} symbol
 * @returns {Board}
 */
export function withCell(board, cell, symbol) {
  const cells = board.cells.slice(0, cell) + symbol + board.cells.slice(cell + 1);
  return { ...board, cells, candidates: board.candidates?.with(cell, everySymbol(board)) };
}

/**
 * Text that reads back as the board, but for its pencilmarks: its cells, or a line of JSON Lines.
 * @param {Board} board
 */
export function textOf(board) {
  const { cells, boxRows, boxCols, regions, rules } = board;
  const hasDefaultBox = boxOf(board).boxRows === defaultBox(sideOf(board)).boxRows;
  if (hasDefaultBox && !isVariant(board)) return cells;
  return JSON.stringify({ cells, box_rows: boxRows, box_cols: boxCols, regions, rules });
}

/** @param {Board} board */
export function countClues({ cells }) {
  return `${cells.replaceAll(BLANK, "").length} of ${cells.length} cells are filled`;
}

/**
 * A symbol's bit in a set of candidates, or 0 for a blank.
 * @param {string} symbol
 */
export function bit(symbol) {
  return symbol === BLANK ? 0 : 1 << SYMBOLS.indexOf(symbol);
}

/** @param {Board} board */
export function everySymbol(board) {
  return 2 ** sideOf(board) - 1;
}

/**
 * A cell's row, its column, and its box or region, each from 0.
 * @param {Board} board
 * @param {number} cell
 */
export function unitsOf(board, cell) {
  const side = sideOf(board);
  const { boxRows, boxCols } = boxOf(board);
  const [row, column] = [Math.floor(cell / side), cell % side];
  const box = board.regions?.[cell] ?? row - (row % boxRows) + Math.floor(column / boxCols);
  return { row, column, box };
}

/**
 * A cell as the daemon's sentences name it: "r4c7".
 * @param {Board} board
 * @param {number} [cell]
 */
export function nameOf(board, cell = 0) {
  const { row, column } = unitsOf(board, cell);
  return `r${row + 1}c${column + 1}`;
}
