// The real binary, on ports that it picks. SUDOKUD_BINARY names it, if it is not on the PATH.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const BINARY = process.env.SUDOKUD_BINARY ?? "sudokud";
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const EASY =
  "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
export const SOLUTION =
  "534678912672195348198342567859761423426853791713924856961537284287419635345286179";

/** Starts a daemon that lasts as long as the test `t`. */
export async function start(t, ...flags) {
  const ports = ["--listen=127.0.0.1:0", "--http-listen=127.0.0.1:0", "--metrics-listen=off"];
  const child = spawn(BINARY, ["serve", "--log-format=json", ...ports, ...flags], {
    env: { ...process.env, RUST_LOG: "info" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const stop = () => child.kill("SIGKILL");
  t.after(stop);
  const [line] = await once(createInterface(child.stderr), "line");
  const { address, http_address: httpAddress } = JSON.parse(line).fields;
  return { address, url: `http://${httpAddress}`, stop };
}

/** The path of a file that lasts as long as the test `t`. */
export function temporary(t, text) {
  const folder = mkdtempSync(join(tmpdir(), "sudokud-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "file"), text);
  return join(folder, "file");
}
