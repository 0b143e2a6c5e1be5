// Getting a board onto the page, and keeping it there. SUDOKUD_SHARED names the folder of samples,
// if it is not ../shared.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { cells, open, paste, press, says, shows, write } from "./browser.js";
import { BINARY, EASY, ROOT, SOLUTION, start } from "./daemon.js";

const SHARED = process.env.SUDOKUD_SHARED ?? join(ROOT, "../shared");

const VERDICTS = { unique: "One solution", multiple: "More than one", unsolvable: "No solution" };

/** What the command answers for each board in a file. */
function commandAnswers(daemon, path) {
  const flags = ["solve", `--server=http://${daemon.address}`, "--format=jsonl", path];
  const lines = spawnSync(BINARY, flags, { encoding: "utf8" }).stdout.split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

for (const folder of ["formats", "reports/common"]) {
  test(`the first board of each sample in ${folder} gets the command's answer`, async (t) => {
    const daemon = await start(t);
    const page = await open(t, daemon);
    const names = readdirSync(join(SHARED, folder)).filter(
      (it) => !/\.(expected|candidates)$/.test(it),
    );
    assert(names.length > 0);
    for (const name of names) {
      const answers = commandAnswers(daemon, join(SHARED, folder, name));
      const first = answers.find(({ outcome }) => outcome !== "malformed");
      await paste(page, readFileSync(join(SHARED, folder, name), "utf8"));
      await press(page, "Solve");
      await says(page, VERDICTS[first.outcome]);
      if (first.solution) assert.equal(await cells(page), first.solution, name);
    }
    t.diagnostic(`${names.length} samples`);
  });
}

test("a text of several boards offers each, and names the damaged one", async (t) => {
  const page = await open(t, await start(t));
  await write(page, [EASY, EASY.slice(1), SOLUTION].join("\n"));
  await shows(page, "#problems", "Line 2: 80 cells");
  assert.equal(await cells(page), EASY);
  await page.getByLabel("several boards").selectOption("2 of 2");
  await says(page, "Complete and correct");
  assert.equal(await cells(page), SOLUTION);
});

test("a number above 9 is typed into one cell", async (t) => {
  const page = await open(t, await start(t));
  await page.getByLabel("Size").selectOption("12x12");
  await page.getByLabel("Row 1, column 1", { exact: true }).focus();
  await page.keyboard.type("10121 2.b");
  assert.equal((await cells(page)).slice(0, 7), "AC12.B.");
  await page.keyboard.type("13");
  await shows(page, "#error", "A cell takes 1 to 12");
  await shows(page, "#key", "A=10 B=11 C=12");
});

test("a typed puzzle outlasts Size, Clear, Generate and a reload", async (t) => {
  const page = await open(t, await start(t));
  const typed = "53..7".padEnd(81, ".");
  await page.getByLabel("Row 1, column 1").focus();
  await page.keyboard.type("53..78");
  await page.keyboard.press("ControlOrMeta+Z");
  assert.equal(await cells(page), typed);

  await page.getByLabel("Size").press("ArrowDown");
  assert.equal(await cells(page), typed);
  await press(page, "Clear");
  assert.equal(await cells(page), ".".repeat(100));
  await page.getByLabel("Size").press("ArrowDown");
  assert.equal(await cells(page), ".".repeat(144));
  await press(page, "Undo");
  assert.equal(await cells(page), typed);

  await press(page, "Generate");
  await says(page, "A new puzzle");
  const generated = await cells(page);
  await page.reload();
  await says(page, "No conflicts");
  assert.equal(await cells(page), generated);
  await press(page, "Undo");
  assert.equal(await cells(page), typed);
  await press(page, "Redo");
  assert.equal(await cells(page), generated);
});

test("a board with other boxes keeps them through an edit", async (t) => {
  const page = await open(t, await start(t));
  const boxStarts = () => page.locator("[role=row]:first-child .box-left").count();
  await write(page, JSON.stringify({ puzzle: "1".padEnd(36, "."), box_rows: 3, box_cols: 2 }));
  await says(page, "1 of 36");
  assert.equal(await boxStarts(), 3);
  await page.getByLabel("Row 3, column 2").press("1");
  await says(page, "The clues conflict");

  const text = await page.getByLabel("The board as text").inputValue();
  await press(page, "Clear");
  assert.equal(await boxStarts(), 2);
  await write(page, text);
  await says(page, "The clues conflict");
});
