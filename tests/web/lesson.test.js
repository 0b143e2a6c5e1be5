// Explanations, and how well they can be read.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import {
  WIDTHS,
  assertFits,
  call,
  cells,
  open,
  press,
  says,
  shows,
  where,
  write,
} from "./browser.js";
import { BINARY, start } from "./daemon.js";

/** Arto Inkala's "AI Escargot", which takes chains of many kinds. */
const ESCARGOT =
  "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3..";

const cellsOf = (candidates = []) => [...new Set(candidates.map(({ cell = 0 }) => cell))];
const rising = (numbers) => numbers.toSorted((one, other) => one - other);

test("an explanation is stepped through with its cells highlighted", async (t) => {
  const daemon = await start(t);
  const page = await open(t, daemon);
  const made = execFileSync(BINARY, ["generate", "--difficulty=hard", "--seed=1"], {
    stdio: "pipe",
  });
  const board = { cells: made.toString().slice(0, 81) };
  const { steps, cells: solution } = await call(daemon, "Explain", { board });
  const assertAt = async (at) => {
    await says(page, `Step ${at + 1} of ${steps.length}`);
    await says(page, steps[at].sentence);
    assert.deepEqual(await where(page, ".reason"), rising(steps[at].cells));
    assert.deepEqual(await where(page, ".placed"), cellsOf(steps[at].placements));
    assert.deepEqual(await where(page, ":has(s:not(:empty))"), rising(cellsOf(steps[at].removals)));
  };

  await write(page, board.cells);
  await press(page, "Explain");
  const removing = steps.findIndex((step) => step.removals);
  assert(removing > 0);
  for (let at = 0; at <= removing; at += 1) {
    await assertAt(at);
    await page.keyboard.press("Enter");
  }
  await press(page, "Back");
  await assertAt(removing);
  await page.getByRole("slider").press("End");
  await says(page, "No more steps");
  assert.equal(await cells(page), solution);
});

const nameOf = (cell = 0) => `r${Math.floor(cell / 9) + 1}c${(cell % 9) + 1}`;

async function goTo(page, at) {
  await page.getByRole("slider").fill(String(at));
  await says(page, `Step ${at + 1} of`);
}

/** The cell and the symbol under the centre of each of a chain's rings, in their order. */
const ringed = (page) =>
  page.$$eval("#arrows circle", (rings) =>
    rings.map((ring) => {
      const { x, y, width, height } = ring.getBoundingClientRect();
      const [across, down] = [x + width / 2, y + height / 2];
      const mark = [...document.querySelectorAll(".marks > :not(:empty)")].find((slot) => {
        const { left, right, top, bottom } = slot.getBoundingClientRect();
        return left < across && across < right && top < down && down < bottom;
      });
      const cell = [...document.querySelectorAll(".cell")].indexOf(mark?.closest(".cell"));
      return { cell, symbol: mark?.textContent };
    }),
  );

test("a chain has its conclusion first, and its links in order, a branch at a time", async (t) => {
  const daemon = await start(t);
  const page = await open(t, daemon);
  const { steps } = await call(daemon, "Explain", { board: { cells: ESCARGOT } });
  await write(page, ESCARGOT);
  await press(page, "Explain");
  const at = steps.findIndex((step) => step.branches?.length > 1 && step.removals);
  await goTo(page, at);
  const [{ cell, symbol }] = steps[at].removals;
  await shows(page, "#detail", new RegExp(`^Remove ${symbol} from ${nameOf(cell)}`));
  await shows(page, "#key", /Reason for the step.*Removed by the step.*In the chain/);

  for (const [branch, { links }] of steps[at].branches.entries()) {
    await page.locator("#cases button").nth(branch).click();
    const candidates = links.map(({ candidate }) => Object.assign({ cell: 0 }, candidate));
    assert.deepEqual(await ringed(page), candidates);
    const premises = links.flatMap(({ candidate, premises: all = [] }) =>
      all.filter((premise) => links[premise].candidate.cell !== candidate.cell),
    );
    assert.equal(await page.locator("#arrows path").count(), premises.length);
    const lines = await page.locator("#links li").allTextContents();
    assert.deepEqual(
      lines.map((line) => line.match(/r\dc\d is (not )?\d/)[0]),
      links.map(
        ({ candidate, holds }) =>
          `${nameOf(candidate.cell)} is ${holds ? "" : "not "}${candidate.symbol}`,
      ),
    );
    await page.locator("#links button").first().click();
    assert.deepEqual(await ringed(page), candidates.slice(0, 1));
  }

  const long = steps.findIndex((step) => step.branches?.[0].links.length > 30);
  await goTo(page, long);
  const scrollTo = (top) =>
    page.locator("#reading").evaluate((box, to) => ((box.scrollTop = to), box.scrollTop), top);
  assert.equal(await scrollTo(100), 100);
  const other = steps.findLastIndex((step) => step.branches?.[0].links.length > 30);
  assert.notEqual(other, long);
  await goTo(page, other);
  assert.equal(await page.locator("#reading").evaluate((box) => box.scrollTop), 0);
});

for (const [screen, width] of Object.entries(WIDTHS)) {
  test(`on a ${screen}, a 16x16 is numbered and legible, with each step in view`, async (t) => {
    const daemon = await start(t);
    const page = await open(t, daemon, width);
    const request = {
      boxRows: 4,
      boxCols: 4,
      minClues: 110,
      maxClues: 120,
      difficulty: "simple",
      seed: 1,
    };
    const { puzzles } = await call(daemon, "GenerateMany", { request });
    await write(page, puzzles[0].board.cells);
    await press(page, "Explain");
    await says(page, "Step 1 of");
    const numbers = Array.from({ length: 16 }, (_, at) => String(at + 1));
    assert.deepEqual(await page.locator("#row-numbers span").allTextContents(), numbers);
    assert.deepEqual(await page.locator("#column-numbers span").allTextContents(), numbers);
    const marks = page.locator(".marks > *").first();
    const pixels = await marks.evaluate((mark) => parseFloat(getComputedStyle(mark).fontSize));
    assert(pixels >= 10, `candidates are ${pixels} pixels high`);
    await assertFits(page);

    for (const at of [20, 50, 80, 110]) {
      await goTo(page, at);
      const isInView = await page.locator(".cell.placed").evaluate((cell) => {
        const { x, y, width: size } = cell.getBoundingClientRect();
        return cell.contains(document.elementFromPoint(x + size / 2, y + size / 2));
      });
      assert(isInView, `step ${at + 1}`);
    }
  });
}

test("the grid grows with the screen", async (t) => {
  const page = await open(t, await start(t));
  await page.getByLabel("Size").selectOption("16x16");
  assert(await page.locator("#scroller").evaluate((box) => box.scrollWidth <= box.clientWidth));
  await page.setViewportSize({ width: 1920, height: 1200 });
  assert((await page.locator("#grid").boundingBox()).width > 1050);
});
