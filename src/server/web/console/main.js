// Starts the console, and shows the view that the address names.

import { call } from "./api.js";
import { clearError, fill, find, showError } from "./dom.js";
import { watch } from "./live.js";
import { startPuzzle } from "./puzzle.js";

let watching = new AbortController();

function showView() {
  const isLive = location.hash === "#live";
  find("board-view", HTMLElement).hidden = isLive;
  find("live-view", HTMLElement).hidden = !isLive;
  for (const link of document.links) {
    link.ariaCurrent = (link.hash === "#live") === isLive ? "page" : null;
  }
  clearError();
  watching.abort();
  watching = new AbortController();
  if (isLive) void watch(watching.signal);
}

startPuzzle();
showView();
addEventListener("hashchange", showView);

call("GetStatus", {}).then(
  ({ version, instructionSet }) => fill("version", `Version ${version}, ${instructionSet}`),
  showError,
);
