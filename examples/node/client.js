// Solves the boards of a file on one stream, and prints a line for each.
//
//     npm install --prefix examples/node
//     sudokud serve &
//     node examples/node/client.js examples/puzzles.txt [HOST:PORT]

import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

import { credentials, makeClientConstructor } from "@grpc/grpc-js";
import { load } from "@grpc/proto-loader";

/** @import { ServiceDefinition } from "@grpc/grpc-js" */

const CONTRACT = fileURLToPath(new URL("../../proto/sudoku/v1/sudoku.proto", import.meta.url));

/** Node pays for each message, so a request holds many boards. */
const BOARDS_PER_REQUEST = 1000;

/** @param {string} text One board a line; # starts a comment. */
function* requests(text) {
  const lines = text.split("\n").map((line) => line.split("#")[0].trim());
  const boards = lines.filter(Boolean).map((cells) => ({ cells }));
  for (let at = 0; at < boards.length; at += BOARDS_PER_REQUEST) {
    yield { boards: boards.slice(at, at + BOARDS_PER_REQUEST) };
  }
}

/**
 * @param {string} file
 * @param {string} server
 */
async function solve(file, server) {
  const text = await readFile(file, "utf8");
  const contract = await load(CONTRACT, { enums: String, longs: String, defaults: true });
  const service = /** @type {ServiceDefinition} */ (contract["sudoku.v1.SudokuService"]);
  const Client = makeClientConstructor(service, "SudokuService");
  const call = new Client(server, credentials.createInsecure()).SolveBatch();

  // Boards go out while results come in. A client that sent everything first would stall.
  Readable.from(requests(text)).pipe(call);
  for await (const { results } of call) {
    for (const { solution, outcome, stats, detail } of results) {
      console.log(solution || "-", outcome, detail || stats.recursionCount);
    }
  }
}

const [file, server = "127.0.0.1:50051"] = process.argv.slice(2);
try {
  if (!file) throw new Error("usage: node client.js FILE [HOST:PORT]");
  await solve(file, server);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
