// The Board view's questions and answers, and the token.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { WIDTHS, assertFits, browser, call, cells, hold, open, press } from "./browser.js";
import { says, shows, where, write } from "./browser.js";
import { EASY, SOLUTION, start, temporary } from "./daemon.js";

for (const [screen, width] of Object.entries(WIDTHS)) {
  test(`on a ${screen}, a pasted board is solved, with its statistics`, async (t) => {
    const page = await open(t, await start(t), width);
    const drawn = EASY.replaceAll(".", "0").replace(/(...)(...)(...)/g, "| $1 | $2 | $3 |\n");
    await page.evaluate((text) => navigator.clipboard.writeText(text), `+---+\n${drawn}`);
    await page.getByLabel("Row 5, column 5").press("ControlOrMeta+V");
    await says(page, "30 of 81 cells");
    await press(page, "Solve");
    await says(page, "One solution");
    assert.equal(await cells(page), SOLUTION);
    assert.equal((await where(page, ".found")).length, 51);
    await says(page, /Clues30Recursions1Guesses0/);
    await assertFits(page);

    await write(page, ".".repeat(625));
    await says(page, "0 of 625 cells");
    await assertFits(page);
  });
}

test("the keyboard alone types a board, mends its conflict and solves it", async (t) => {
  const page = await open(t, await start(t));
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await keys("Tab", "Tab", "Tab");
  await page.keyboard.type(`535${EASY.slice(3, 80)}x`);
  await shows(page, "#error", "A cell takes 1 to 9");
  await keys("9");
  await says(page, "The clues conflict");
  assert.deepEqual(await where(page, ".conflict:has([aria-invalid=true])"), [0, 2]);

  await keys(...Array(8).fill("ArrowUp"), "Home", "ArrowRight", "ArrowRight", "Delete");
  await says(page, "No conflicts");
  assert.deepEqual([await cells(page), await where(page, ".conflict")], [EASY, []]);
  await keys("Tab", "Enter");
  await says(page, "One solution");
  assert.equal(await cells(page), SOLUTION);
});

test("a generated board has the size and the difficulty that were chosen", async (t) => {
  const page = await open(t, await start(t));
  await page.getByLabel("Size").selectOption("6x6");
  await page.getByLabel("Difficulty").selectOption("Easy");
  await press(page, "Generate");
  await says(page, /A new puzzle.* of 36 cells/s);
  await press(page, "Solve");
  await says(page, /One solution\s*Difficultyeasy/);
  assert.match(await cells(page), /^[1-6]{36}$/);
});

test("every choice that Generate offers gives a puzzle", async (t) => {
  const page = await open(t, await start(t));
  const offered = (id) => page.locator(`#${id} option:enabled`).allTextContents();
  await page.getByLabel("Size").selectOption("25x25");
  assert(await page.getByRole("button", { name: "Generate" }).isDisabled());
  await page.getByLabel("Size").selectOption("7x7");
  assert.deepEqual(await offered("style"), ["Jigsaw"]);

  // These are the sizes at which some difficulties are rare.
  const choices = {
    "4x4": ["Classic", "Killer", "Jigsaw"],
    "12x12": ["Classic"],
    "16x16": ["Classic"],
  };
  for (const [size, styles] of Object.entries(choices)) {
    await page.getByLabel("Size").selectOption(size);
    for (const style of styles) {
      await page.getByLabel("Style").selectOption(style);
      for (const difficulty of await offered("difficulty")) {
        await page.getByLabel("Difficulty").selectOption(difficulty);
        await press(page, "Generate");
        await says(page, /A new puzzle|No answer/);
        assert.equal(await page.locator("#error").textContent(), "", `${size} ${style}`);
      }
    }
  }
});

test("the cells that differ between solutions stand out, with their candidates", async (t) => {
  const page = await open(t, await start(t));
  // The 1 and the 3 of this rectangle may swap, and the first cell can only be 5.
  const rectangle = [32, 35, 41, 44];
  const blanked = SOLUTION.replace(/./g, (it, at) => ([0, ...rectangle].includes(at) ? "." : it));
  await write(page, blanked);
  await press(page, "Candidates");
  await says(page, "4 cells differ");
  const marks = await page.locator(".marks").allTextContents();
  const expected = marks.map((_, at) => (rectangle.includes(at) ? "13" : ""));
  assert.deepEqual(marks, expected);
  assert.deepEqual([await where(page, ".loose"), await where(page, ".found")], [rectangle, [0]]);
  assert.equal((await cells(page))[0], "5");
  await shows(page, "#key", "Differs between solutions");
});

test("text that is no board gets no board's answer", async (t) => {
  const page = await open(t, await start(t));
  const assertRefused = async () => {
    await write(page, EASY.slice(1));
    await says(page, "not a board");
    await press(page, "Solve");
    await says(page, "not a board");
    await shows(page, "#error", "80 cells, but a 9x9 board has 81");
    assert.equal(await cells(page), ".".repeat(81));
    assert(await page.getByRole("button", { name: "Copy solution" }).isHidden());
  };
  await assertRefused();
  await write(page, EASY);
  await press(page, "Solve");
  await says(page, "One solution");
  await assertRefused();
});

test("an edit takes the verdict away before the daemon answers", async (t) => {
  const page = await open(t, await start(t));
  await write(page, EASY);
  await press(page, "Solve");
  await says(page, "One solution");
  const release = await hold(page, "Validate");
  await page.getByLabel("Row 1, column 3").press("5");
  assert.equal((await page.locator("#report").textContent()).trim(), "Checking…");
  assert.equal(await cells(page), `535${EASY.slice(3)}`);
  release();
  await says(page, "The clues conflict");
});

test("Solve answers for text that is still being read", async (t) => {
  const page = await open(t, await start(t));
  const release = await hold(page, "Parse");
  await write(page, EASY);
  await press(page, "Solve");
  release();
  await says(page, "One solution");
  assert.equal(await cells(page), SOLUTION);
});

test("Stop ends the call, and keeps the board", async (t) => {
  const page = await open(t, await start(t));
  await write(page, EASY);
  await says(page, "No conflicts");
  await hold(page, "Solve");
  await Promise.all([page.waitForRequest("**/Solve"), press(page, "Solve")]);
  await Promise.all([page.waitForEvent("requestfailed"), press(page, "Stop")]);
  await says(page, "Stopped");
  assert.equal(await cells(page), EASY);
  assert(await page.getByRole("button", { name: "Stop" }).isDisabled());
});

test("the solution is copied", async (t) => {
  const page = await open(t, await start(t));
  await write(page, EASY);
  await press(page, "Solve");
  await press(page, "Copy solution");
  await shows(page, "#copied", "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), SOLUTION);
});

test("errors are in a person's words, and a board's text stays text", async (t) => {
  const daemon = await start(t);
  const page = await open(t, daemon);
  await write(page, "<i>x</i>");
  await shows(page, "#error", "<i>x</i>");
  assert.equal(await page.locator("i").count(), 0);

  await write(page, EASY);
  await says(page, "No conflicts");
  const postData = JSON.stringify({ board: { cells: EASY.slice(1) } });
  await page.route("**/Solve", (route) => route.fallback({ postData }));
  await press(page, "Solve");
  await shows(page, "#error", /^80 cells, but/);

  await press(page, "Clear");
  await press(page, "Explain");
  await says(page, /No steps.*solution/s);
  assert.equal(await page.locator("#error").textContent(), "");
});

test("a token is asked for until it is right, even after Cancel", async (t) => {
  const page = await open(t, await start(t, `--token-file=${temporary(t, "sesame")}`));
  const offer = async (token) => {
    await page.getByRole("dialog").waitFor();
    await page.keyboard.type(`${token}\n`);
  };
  await offer("barley");
  await shows(page, "dialog", "refused that token");
  await page.keyboard.press("Escape");
  await shows(page, "#error", "needs a token");
  await press(page, "Token");
  await offer("oats");
  await shows(page, "dialog[open]", "refused that token");
  await offer("sesame");
  await shows(page, "#version", "Version");
  await press(page, "Generate");
  await says(page, "A new puzzle");
});

test("a browser lets a page of another origin call only if it is listed", async (t) => {
  const site = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  await once(site, "listening");
  const url = `http://127.0.0.1:${site.address().port}`;
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(url);
  const callFromPage = (daemon) =>
    page.evaluate(`(${call})(${JSON.stringify(daemon)}, "GetStatus", {}, {authorization: "x"})`);

  assert((await callFromPage(await start(t, `--http-allow-origin=${url}`))).workers > 0);
  await assert.rejects(callFromPage(await start(t)), /Failed to fetch/);
});
