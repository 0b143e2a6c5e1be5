// Starts the console, and shows the view that the address names.

import { askForToken, call } from "./api.js";
import { clearError, fill, find, onClick, showError } from "./dom.js";
import { watch } from "./live.js";
import { check, startPuzzle } from "./puzzle.js";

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
  if (isLive) watch(watching.signal);
}

/** Shows the daemon's version, which also proves the token. */
async function greet() {
  const { version, instructionSet } = await call("GetStatus", {});
  fill("version", `Version ${version}, ${instructionSet}`);
}

startPuzzle();
showView();
addEventListener("hashchange", showView);
onClick("change-token", () => askForToken("").then(greet).then(check).catch(showError));
greet().catch(showError);
