import { waiting } from "./dom.js";
import { poll } from "./exporting.js";
import "./grey.js";
import "./keys.js";
import { begin } from "./opening.js";
import { buildPanel } from "./panel.js";
import { ask } from "./server.js";
import { isSaved, state } from "./state.js";

for (const button of document.querySelectorAll("[data-close]")) {
  button.onclick = () => button.closest("dialog").close();
}
addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());

state.setup = await waiting("Starting…", "The app couldn't start", () => ask("start"));
if (state.setup) {
  buildPanel();
  await begin();
  poll();
}
