// The console in headless Chromium. CHROMIUM names the browser, if it is not on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { BINARY, EASY, SOLUTION, start, temporary } from "./daemon.js";

const onPath = () => execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath() });
after(() => browser.close());

const WIDTHS = { desktop: 1100, phone: 360 };

/** Opens the console. The test fails if a script does, or if anything comes from elsewhere. */
async function open(t, daemon, width = WIDTHS.desktop) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await browser.newPage({ viewport: { width, height: 740 }, permissions });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line));
  page.on("request", (request) => request.url().startsWith(daemon.url) || faults.push(request));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(daemon.url);
  return page;
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const write = (page, text) => page.getByLabel("The board as text").fill(text);
const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const says = (page, text) => shows(page, "#report", text);

/** The symbols on the grid. */
const cells = (page) =>
  page.$$eval(".cell input", (inputs) => inputs.map((input) => input.value || ".").join(""));

/** The positions of the cells that match a selector. */
const where = (page, selector) =>
  page.$$eval(
    ".cell",
    (all, wanted) => all.flatMap((cell, at) => (cell.matches(wanted) ? [at] : [])),
    selector,
  );

async function call(daemon, method, request, headers = {}) {
  const response = await fetch(`${daemon.url}/sudoku.v1.SudokuService/${method}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(request),
  });
  return response.json();
}

async function assertFits(page) {
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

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

  test(`on a ${screen}, the live view plots a job, and a name stays text`, async (t) => {
    const daemon = await start(t, "--workers=2");
    const page = await open(t, daemon, width);
    await page.getByRole("link", { name: "Live" }).click();
    await shows(page, "#workers-now", "0.0 of 2 busy");
    const name = `<img src=x onerror=alert(1)>${"W".repeat(90)}`;
    const solve = ["solve", `--server=http://${daemon.address}`, `--client=${name}`];
    execFileSync(BINARY, solve, { input: `${EASY}\n`.repeat(2000), stdio: "pipe" });

    await shows(page, "#clients tr", `${name}2,000`);
    await shows(page, "#recursions", "up to 12,000");
    assert.equal(await page.locator("img").count(), 0);
    for (const chart of ["throughput", "workers", "clients"]) {
      const heights = await page.$$eval(`#${chart}-chart polyline`, (lines) =>
        lines.flatMap((line) => [...line.points].map((point) => -point.y)),
      );
      assert(Math.max(...heights) > 0 && Math.max(...heights) <= 1, `${chart}: ${heights}`);
    }
    await assertFits(page);
    daemon.stop();
    await shows(page, "#error", "cannot be reached");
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

test("true candidates are those of some solution", async (t) => {
  const page = await open(t, await start(t));
  // The 1 and the 3 of this rectangle may swap, and the first cell can only be 5.
  const rectangle = [32, 35, 41, 44];
  const blanked = SOLUTION.replace(/./g, (it, at) => ([0, ...rectangle].includes(at) ? "." : it));
  await write(page, blanked);
  await press(page, "Candidates");
  await says(page, "true candidates:");
  const marks = await page.locator(".marks").allTextContents();
  const expected = marks.map((_, at) => (rectangle.includes(at) ? "13" : ""));
  assert.deepEqual(marks, expected.with(0, "5"));
});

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

test("a token is asked for until it is right", async (t) => {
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
  await offer("sesame");
  await press(page, "Generate");
  await says(page, "A new puzzle");
});

test("errors are shown in words, and a board's text stays text", async (t) => {
  const page = await open(t, await start(t));
  await write(page, EASY.slice(1));
  await shows(page, "#error", "80 cells");
  await write(page, `<i>${EASY.slice(3)}`);
  await shows(page, "#error", /'<'.*row 1, column 1|row 1, column 1.*'<'/);
  assert.equal(await page.locator("i").count(), 0);
  await page.getByLabel("Size").selectOption("4x4");
  await page.getByLabel("Difficulty").selectOption("Expert");
  await press(page, "Generate");
  await shows(page, "#error", /expert/i);
  await press(page, "Explain");
  await says(page, /No steps.*solution/s);
  assert.equal(await page.locator("#error").textContent(), "");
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
