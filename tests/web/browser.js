// The console in headless Chromium. CHROMIUM names the browser, if it is not on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";

import { chromium } from "playwright-core";

const onPath = () => execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath() });
after(() => browser.close());

export const WIDTHS = { desktop: 1100, phone: 360 };

/** Opens the console. The test fails if a script does, or if anything comes from elsewhere. */
export async function open(t, daemon, width = WIDTHS.desktop) {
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

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const write = (page, text) => page.getByLabel("The board as text").fill(text);
export const shows = (page, selector, hasText) =>
  page.locator(selector, { hasText }).first().waitFor();
export const says = (page, text) => shows(page, "#report", text);

/** The symbols on the grid. */
export const cells = (page) =>
  page.$$eval(".cell input", (inputs) => inputs.map((input) => input.value || ".").join(""));

/** The positions of the cells that match a selector. */
export const where = (page, selector) =>
  page.$$eval(
    ".cell",
    (all, wanted) => all.flatMap((cell, at) => (cell.matches(wanted) ? [at] : [])),
    selector,
  );

export async function call(daemon, method, request, headers = {}) {
  const response = await fetch(`${daemon.url}/sudoku.v1.SudokuService/${method}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(request),
  });
  return response.json();
}

export async function assertFits(page) {
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

/** Pastes text onto the grid. */
export async function paste(page, text) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.getByLabel("Row 1, column 1", { exact: true }).press("ControlOrMeta+V");
}

/** Keeps the page's calls of a method from the daemon, until the function returned is called. */
export async function hold(page, method) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/${method}`, (route) => released.then(() => route.fallback()));
  return release;
}
