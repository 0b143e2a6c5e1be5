// The key to the grid's colours and letters. It lists only what the grid shows.

import { SYMBOLS } from "./board.js";
import { fill, make } from "./dom.js";

/** What each class in style.css means. */
const MEANINGS = {
  clue: "Clue",
  found: "Worked out",
  conflict: "Breaks a rule",
  loose: "Differs between solutions",
  reason: "Reason for the step",
  placed: "Placed by the step",
  removed: "Removed by the step",
  holds: "In the chain: is",
  fails: "In the chain: is not",
};

/**
 * @param {Set<string>} classes Those in use.
 * @param {number} side
 */
export function showKey(classes, side) {
  const entries = Object.entries(MEANINGS)
    .filter(([name]) => classes.has(name))
    .map(([name, meaning]) => {
      const swatch = make("span", { className: `swatch ${name}`, ariaHidden: "true" }, "5");
      return make("li", {}, swatch, meaning);
    });
  const letters = Array.from(SYMBOLS.slice(9, side), (letter, at) => `${letter}=${at + 10}`);
  if (letters.length) entries.push(make("li", {}, letters.join(" ")));
  fill("key", ...entries);
}
