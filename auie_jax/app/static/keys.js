// The keyboard. index.html lists these keys for the user.

import { togglePlay } from "./clips.js";
import { byId, clamp } from "./dom.js";
import { columns, selectAll } from "./grid.js";
import { toggleLeftOut } from "./panel.js";
import { current, files, goTo, redo, setView, state, toggleSelected, undo } from "./state.js";
import { pan, showOriginal, toggleCompare, toggleZoom, view } from "./viewer.js";

const ORIGINAL = ["o", "\\"], PAN = 80;

const arrow = (down, across) => (event) => {
  if (event.shiftKey && view.centre) pan(PAN * down, PAN * across);
  else goTo(clamp(state.index + across + down * columns(), 0, files().length - 1));
};

const WITH_CONTROL = { z: (event) => (event.shiftKey ? redo() : undo()), y: redo, a: selectAll };
// A focused slider keeps the first of these for itself, and a button the second.
const MOVES = {
  arrowleft: arrow(0, -1), arrowright: arrow(0, 1), arrowup: arrow(-1, 0), arrowdown: arrow(1, 0),
  home: () => goTo(0), end: () => goTo(files().length - 1),
};
const PRESSES = { enter: () => setView("large"), " ": () => toggleSelected(current().name) };
const ANYWHERE = { escape: () => setView("grid"), x: toggleLeftOut };
const IN_LARGE = {
  c: toggleCompare, z: () => toggleZoom(), p: togglePlay,
  ...Object.fromEntries(ORIGINAL.map((key) => [key, () => showOriginal(true)])),
};

addEventListener("keydown", (event) => {
  if (!current() || event.altKey || document.querySelector("dialog[open]")) return;
  const keys = event.ctrlKey || event.metaKey ? WITH_CONTROL : {
    ...ANYWHERE,
    ...(state.view === "large" && IN_LARGE),
    ...(!event.target.matches("[type=range], [role=slider]") && MOVES),
    ...(!event.target.matches("button, input") && PRESSES),
  };
  const action = keys[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action(event);
});
addEventListener("keyup", ({ key }) => ORIGINAL.includes(key.toLowerCase()) && showOriginal(false));
addEventListener("blur", () => showOriginal(false));
// After a slider is dragged, the arrow keys go back to the files.
addEventListener("pointerup", ({ target }) => {
  if (target.matches?.("[type=range], [role=slider]")) setTimeout(() => byId("grid").focus({ preventScroll: true }));
});
byId("help").onclick = () => byId("keys").showModal();
