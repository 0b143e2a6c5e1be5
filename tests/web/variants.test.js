// Boards with regions and rules.

import assert from "node:assert/strict";
import { test } from "node:test";

import { call, cells, open, paste, press, says, shows, where, write } from "./browser.js";
import { EASY, start, temporary } from "./daemon.js";

const textBox = (page) => page.getByLabel("The board as text");

/** An f-puzzles link to a 4x4 with a thermometer, a cage and a sandwich clue. */
const LINK =
  "https://www.f-puzzles.com/?load=N4IgzglgXgpiBcAWANCA5gJwgEwQbT2AF9ljSTQA3AQwBsBXOJVNCSmAOwQBcNGiAuskIUQNBkxTo2nHnxgVFQkeVJi6jBFNbsu8Xv3LKqGySxl6DC1WRMSEARnO65/AUJDcAFjAwBbAHs/GG5ffFBaCA4YMHw8EAAlBwBhBxBUJOSAJnTElIBmEHdBVDBqDmwAdwgAYy8wej9wkBqYWloEPOSABlzxTXgQAFYQEpAAawh23xrqNCZCFrbaWPh4hPzU3I3sotR+phBCwSIgA";

for (const [style, size, word] of [
  ["Killer", "6x6", /cage/i],
  ["Jigsaw", "7x7", /region/i],
]) {
  test(`a generated ${style.toLowerCase()} is drawn, solved and explained`, async (t) => {
    const daemon = await start(t);
    const page = await open(t, daemon);
    await page.getByLabel("Size").selectOption(size);
    await page.getByLabel("Style").selectOption(style);
    await page.getByLabel("Difficulty").selectOption("Easy");
    await press(page, "Generate");
    await says(page, "A new puzzle");
    await shows(page, "#legend", word);
    assert.deepEqual(
      await page.locator("#over > svg").boundingBox(),
      await page.locator("#grid").boundingBox(),
    );

    // The text box holds the whole puzzle, and reads back as it.
    const text = await textBox(page).inputValue();
    const { result } = await call(daemon, "Solve", { board: JSON.parse(text) });
    await press(page, "Clear");
    assert.equal(await page.locator(".layer svg").count(), 0);
    await write(page, text);
    await press(page, "Solve");
    await says(page, /One solution\s*Difficultyeasy/);
    assert.equal(await cells(page), result.solution);
    await press(page, "Explain");
    await page.getByRole("slider").press("End");
    await says(page, "No more steps");
    assert.equal(await cells(page), result.solution);
  });
}

test("a pasted link is drawn with its margin, solved and explained", async (t) => {
  const page = await open(t, await start(t));
  await paste(page, LINK);
  await shows(page, "#legend", /thermometer/i);
  const grid = await page.locator("#grid").boundingBox();
  const drawing = await page.locator("#under > svg").boundingBox();
  const margin = (0.9 * grid.width) / 4;
  assert(
    Math.abs(grid.x - drawing.x - margin) < 1 &&
      Math.abs(drawing.width - grid.width - 2 * margin) < 1,
  );
  await press(page, "Solve");
  await says(page, "One solution");
  assert.equal(await cells(page), "1234341221434321");
  await press(page, "Explain");
  await says(page, "Step 1 of");
});

test("a broken rule is a conflict, and its drawing needs the token too", async (t) => {
  const page = await open(t, await start(t, `--token-file=${temporary(t, "sesame")}`));
  await page.getByLabel("Bearer token").fill("sesame");
  await press(page, "Use token");
  await write(
    page,
    JSON.stringify({ puzzle: EASY, rules: [{ kind: "cage", cells: [0, 1], value: 9 }] }),
  );
  await says(page, "The clues conflict");
  assert.deepEqual(await where(page, ".conflict"), [0, 1]);
  await shows(page, "#legend", /cage/i);
});
