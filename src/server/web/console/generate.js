// The choices for a new puzzle. Only those that the daemon can meet are offered.

import { call } from "./api.js";
import { SYMBOLS, defaultBox } from "./board.js";
import { fill, find, make } from "./dom.js";

const size = find("size", HTMLSelectElement);
const style = find("style", HTMLSelectElement);
const difficulty = find("difficulty", HTMLSelectElement);

/** @type {Record<string, (side: number) => boolean>} */
const FITS = {
  STYLE_CLASSIC: (side) => hasBoxes(side) && side <= 16,
  STYLE_KILLER: (side) => hasBoxes(side) && side <= 12,
  STYLE_JIGSAW: (side) => side <= 9,
};

/**
 * A large puzzle with no clue to spare is seldom easy. From `side` up, a classic puzzle of one of
 * these difficulties keeps this share of its cells as clues, and up to a row's worth more.
 * @type {Record<string, {side: number, share: number} | undefined>}
 */
const SPARE_CLUES = {
  DIFFICULTY_SIMPLE: { side: 10, share: 0.44 },
  DIFFICULTY_EASY: { side: 14, share: 0.41 },
  DIFFICULTY_INTERMEDIATE: { side: 14, share: 0.38 },
  DIFFICULTY_HARD: { side: 14, share: 0.38 },
};

/** @param {number} side */
export function hasBoxes(side) {
  return defaultBox(side).boxRows > 1;
}

/**
 * A 4x4 is too small to need more than singles.
 * @param {string} level
 * @param {number} side
 */
function canBeMet(level, side) {
  if (side > 4) return true;
  if (level === "DIFFICULTY_EASY") return style.value !== "STYLE_CLASSIC";
  return level === "DIFFICULTY_UNSPECIFIED" || level === "DIFFICULTY_SIMPLE";
}

/** @param {number} side */
function cluesFor(side) {
  const spare = SPARE_CLUES[difficulty.value];
  if (style.value !== "STYLE_CLASSIC" || !spare || side < spare.side) return {};
  const minClues = Math.round(spare.share * side * side);
  return { minClues, maxClues: minClues + side };
}

export function chosenSide() {
  return Number(size.value);
}

/**
 * Has Size follow the board, if it lists that side.
 * @param {number} side
 */
export function chooseSide(side) {
  if ([...size.options].some(({ value }) => Number(value) === side)) size.value = String(side);
  restrictChoices();
}

function restrictChoices() {
  const side = chosenSide();
  const hasStyle = restrict(style, (name) => FITS[name](side));
  restrict(difficulty, (level) => canBeMet(level, side));
  find("generate", HTMLButtonElement).disabled = !hasStyle;
  const note = "Size is that of the next Generate or Clear.";
  fill(
    "size-note",
    hasStyle ? note : "Puzzles are generated up to 16x16. Clear gives an empty board.",
  );
}

/**
 * Disables the options that are not allowed, moves off one, and says whether any is left.
 * @param {HTMLSelectElement} select
 * @param {(value: string) => boolean} isAllowed
 */
function restrict(select, isAllowed) {
  for (const option of select.options) option.disabled = !isAllowed(option.value);
  const first = [...select.options].find((option) => !option.disabled);
  if (first && !isAllowed(select.value)) select.value = first.value;
  return first !== undefined;
}

/** @param {AbortSignal} signal */
export async function generate(signal) {
  const side = chosenSide();
  const request = {
    ...(style.value === "STYLE_JIGSAW" ? { side } : defaultBox(side)),
    style: style.value,
    difficulty: difficulty.value,
    ...cluesFor(side),
  };
  const { seed = "0", puzzles } = await call("GenerateMany", { request }, signal);
  return { board: puzzles[0].board, seed };
}

for (let side = 4; side <= SYMBOLS.length; side += 1) {
  if (!hasBoxes(side) && !FITS.STYLE_JIGSAW(side)) continue;
  size.append(make("option", { value: String(side) }, `${side}x${side}`));
}
size.addEventListener("change", restrictChoices);
style.addEventListener("change", restrictChoices);
