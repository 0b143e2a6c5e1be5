// Other people's clients against the real binary: Connect's, curl and grpc-js.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import * as node from "@connectrpc/connect-node";
import * as web from "@connectrpc/connect-web";

import { BINARY, EASY, ROOT, SOLUTION, start, temporary } from "./daemon.js";

const run = (program, ...args) => execFileSync(program, args, { cwd: ROOT });

const descriptors = fromBinary(FileDescriptorSetSchema, run("buf", "build", "proto", "-o", "-"));
const SERVICE = createFileRegistry(descriptors).getService("sudoku.v1.SudokuService");

const gzip = { httpVersion: "1.1", sendCompression: node.compressionGzip, compressMinBytes: 0 };
const TRANSPORTS = {
  "Connect in JSON": (baseUrl) => web.createConnectTransport({ baseUrl }),
  "Connect in binary": (baseUrl) => web.createConnectTransport({ baseUrl, useBinaryFormat: true }),
  "Connect from Node, compressed": (baseUrl) =>
    node.createConnectTransport({ baseUrl, useBinaryFormat: false, ...gzip }),
  "gRPC-Web": (baseUrl) => web.createGrpcWebTransport({ baseUrl }),
  "gRPC-Web from Node, compressed": (baseUrl) => node.createGrpcWebTransport({ baseUrl, ...gzip }),
};

const board = { cells: EASY };
const staller = ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........";
const endless = { board: { cells: staller }, options: { algorithm: 2, timeoutMs: 60_000 } };
const cage = { kind: 12, cells: [0, 1], value: 3 };

/** A method, its request, the code that it fails with, and options for the call. */
const CALLS = [
  ["solve", { board: { ...board, id: "é<\n" }, options: { rate: true, score: true } }],
  ["solve", { board: { cells: ".".repeat(16), rules: [cage] }, options: { solutionLimit: 99 } }],
  ["solve", { board: { cells: `55${EASY.slice(2)}` } }],
  ["validate", { board, answer: `531${EASY.slice(3)}`, findMistakes: true }],
  ["explain", { board }],
  ["generate", { count: 700n, seed: 2n ** 64n - 1n }],
  ["solve", { board: { cells: "123" } }, Code.InvalidArgument],
  ["solve", { board, options: { solutionLimit: 10_000_000 } }, Code.InvalidArgument],
  ["solve", { board: { cells: " ".repeat(70_000) } }, Code.ResourceExhausted],
  ["generate", { boxRows: 5, boxCols: 5 }, Code.InvalidArgument],
  ["generate", { boxRows: 2, boxCols: 2, difficulty: 5, seed: 1n }, Code.FailedPrecondition],
  ["getStatus", {}, Code.Unauthenticated, { headers: {} }],
  ["generate", {}, Code.Unauthenticated, { headers: { authorization: "Bearer barley" } }],
];

const headers = { authorization: "Bearer sesame" };
const limits = async (caller) => (await caller.getStatus({}, { headers })).limits;

/** What came of a call, without what differs from run to run. */
async function outcome(client, [method, request, , options]) {
  try {
    const response = await client[method](request, { headers, ...options });
    if (response.result) response.result.stats.solveNanos = 0n;
    if (method !== "generate") return { response };
    const puzzles = [];
    for await (const some of response) puzzles.push(...some.puzzles);
    return { puzzles };
  } catch (error) {
    assert(error instanceof ConnectError, error);
    const details = error.details.map(({ type, value }) => [type, [...value]]);
    return { code: error.code, message: error.rawMessage, details };
  }
}

for (const [name, transport] of Object.entries(TRANSPORTS)) {
  test(`${name} gets the results and the errors that gRPC gives`, async (t) => {
    const daemon = await start(t, `--token-file=${temporary(t, "sesame")}`);
    const baseUrl = `http://${daemon.address}`;
    const grpc = createClient(SERVICE, node.createGrpcTransport({ baseUrl }));
    const client = createClient(SERVICE, transport(daemon.url));
    for (const call of CALLS) {
      const expected = await outcome(grpc, call);
      assert.equal(expected.code, call[2], expected.message);
      assert.deepEqual(await outcome(client, call), expected);
    }
    assert.deepEqual(await limits(client), await limits(grpc));
    const late = await outcome(client, ["solve", endless, undefined, { timeoutMs: 100 }]);
    assert.equal(late.code, Code.DeadlineExceeded);
  });
}

/** What each curl command of a page prints, with only its port changed. */
function curlCommands(page, daemon) {
  const commands = readFileSync(`${ROOT}/${page}`, "utf8").match(/^curl (.*\\\n)*.*/gm);
  const host = new URL(daemon.url).host;
  return commands.map((command) => {
    assert.match(command, / 127\.0\.0\.1:8080\//);
    const options = { stdio: "pipe" };
    return JSON.parse(execFileSync("sh", ["-c", command.replace("127.0.0.1:8080", host)], options));
  });
}

test("the curl commands of the README and the manual work as typed", async (t) => {
  const daemon = await start(t);
  const [{ result }] = curlCommands("README.md", daemon);
  assert.deepEqual([result.outcome, result.solution], ["OUTCOME_UNIQUE", SOLUTION]);

  const manual = readFileSync(`${ROOT}/docs/http.md`, "utf8");
  const shown = [...manual.matchAll(/^```json\n([^`]*)```/gm)].map(([, text]) => JSON.parse(text));
  assert.deepEqual(curlCommands("docs/http.md", daemon), shown);
});

test("the Node example gets what the command line gets, and reports a refusal", async (t) => {
  const { address } = await start(t);
  const file = temporary(t, `${run(BINARY, "generate", "--count=2500", "--seed=1")}123\n`);
  const printed = run("node", "examples/node/client.js", file, address).toString().split("\n");
  const solve = ["solve", file, `--server=http://${address}`, "--format=jsonl"];
  const written = spawnSync(BINARY, solve, { encoding: "utf8", maxBuffer: 2 ** 24 }).stdout;
  const expected = written.split("\n", 2500).map((line) => JSON.parse(line));
  assert.deepEqual(
    printed.slice(0, 2500),
    expected.map((result) => `${result.solution} OUTCOME_UNIQUE ${result.recursion_count}`),
  );
  assert.match(printed[2500], /^- OUTCOME_MALFORMED .*3 cells/);

  const guarded = await start(t, `--token-file=${temporary(t, "sesame")}`);
  const refused = spawnSync("node", [`${ROOT}/examples/node/client.js`, file, guarded.address]);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr.toString(), /UNAUTHENTICATED: this daemon needs a token/);
});
