// The Live view.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { WIDTHS, assertFits, call, hold, open, shows } from "./browser.js";
import { BINARY, EASY, start } from "./daemon.js";

const goLive = (page) => page.getByRole("link", { name: "Live" }).click();

/** Opens the view on a daemon whose status `rewrite` changes. It gets the count of answers too. */
async function watchRewritten(t, rewrite) {
  const page = await open(t, await start(t, "--workers=2"));
  await shows(page, "#version", "Version");
  let answers = 0;
  await page.route("**/GetStatus", async (route) => {
    const status = await (await route.fetch()).json();
    answers += 1;
    await route.fulfill({ json: { ...status, ...rewrite(status, answers) } });
  });
  await goLive(page);
  return page;
}

for (const [screen, width] of Object.entries(WIDTHS)) {
  test(`on a ${screen}, the live view plots a job, and a name stays text`, async (t) => {
    const daemon = await start(t, "--workers=2");
    const page = await open(t, daemon, width);
    await goLive(page);
    await shows(page, "#workers-now", "0.0 of 2 busy");
    const name = `<img src=x onerror=alert(1)>${"W".repeat(90)}`;
    const solve = ["solve", `--server=http://${daemon.address}`, `--client=${name}`];
    execFileSync(BINARY, solve, { input: `${EASY}\n`.repeat(2000), stdio: "pipe" });

    await shows(page, "#clients tr", "2,000");
    await shows(page, "#clients tr", name);
    await shows(page, "#operations", "solve");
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
    assert.equal(await page.locator("#throughput-now").textContent(), "");
  });
}

test("a daemon that hangs has no figures until it answers again", async (t) => {
  const page = await open(t, await start(t));
  await goLive(page);
  await shows(page, "#throughput-now", "0 solved");
  const release = await hold(page, "GetStatus");
  await shows(page, "#live-note", "not answering");
  assert.doesNotMatch(await page.locator("#live-view").textContent(), /solved|busy|now/);
  release();
  await shows(page, "#throughput-now", "0 solved");
});

test("conflicts are not counted as solved, and generating shows", async (t) => {
  const daemon = await start(t);
  const page = await open(t, daemon);
  await goLive(page);
  await shows(page, "#throughput-now", "0 solved");
  const boards = Array.from({ length: 1000 }, () => ({ cells: `55${EASY.slice(2)}` }));
  await call(daemon, "SolveMany", { boards });
  await call(daemon, "GenerateMany", { request: { count: 50 } });
  await shows(page, "#operations", "generate");
  const peaks = await page.$$eval("#throughput-chart polyline", (lines) =>
    lines.map((line) => [...line.points].some((point) => point.y < 0)),
  );
  assert.deepEqual(peaks, [false, true, false]);
});

test("clients are ranked by their time on the workers", async (t) => {
  const page = await watchRewritten(t, ({ uptimeSeconds: time }) => {
    const boards = String(Math.round(1000 * time));
    const light = [..."abcdef"].map((name) => ({ name, boards, busySeconds: time / 100 }));
    const operations = [{ operation: "generate", seconds: 1.9 * time }];
    return { clients: [...light, { name: "hog", busySeconds: 1.9 * time }], operations };
  });
  await shows(page, "#clients tr", "hog1.9");
  await shows(page, "#throughput-now", "Workers generating puzzles: 1.90");
});

test("a client that enters a full list makes no spike", async (t) => {
  const page = await watchRewritten(t, (_, answers) => {
    const clients = Array.from({ length: 32 }, (__, at) => ({ name: `c${at}`, busySeconds: 500 }));
    const late = { name: "late", boards: "1000000", busySeconds: 501 };
    return { clients: answers === 1 ? clients : clients.with(0, late) };
  });
  await shows(page, "#clients tr", "late0.0");
  const heights = await page.$$eval("#clients-chart polyline", (lines) =>
    lines.flatMap((line) => [...line.points].map((point) => Math.abs(point.y))),
  );
  assert.equal(Math.max(...heights), 0);
});

test("a restart is seen even if the new uptime is past the old", async (t) => {
  const page = await open(t, await start(t));
  await goLive(page);
  await shows(page, "#throughput-now", "0 solved");
  assert.equal(await page.locator("#live-note").textContent(), "");
  // An hour goes by for the page, in which the uptime grows by seconds.
  await page.clock.setSystemTime(Date.now() + 3_600_000);
  await shows(page, "#live-note", "The daemon restarted");
});
