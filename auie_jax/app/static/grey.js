// Picking a spot that should be grey, with the pointer or with the arrow keys.

import { byId, clamp } from "./dom.js";
import { freeze } from "./panel.js";
import { on, setView, state } from "./state.js";
import { pixelAt, setHint, sharesOf, view } from "./viewer.js";

const [stage, crosshair, button] = ["stage", "crosshair", "grey"].map(byId);
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
let spot = null; // As shares of the frame's height and width, while picking.

function setSpot(shares) {
  spot = shares;
  button.ariaPressed = stage.classList.toggle("picking", !!spot);
  crosshair.hidden = !spot;
  if (spot) Object.assign(crosshair.style, { top: `${100 * spot[0]}%`, left: `${100 * spot[1]}%` });
  setHint(spot ? "Click sand, a slate or a tank that should be grey or white. Esc cancels." : "");
}

function pick(shares) {
  if (!view.details) return;
  setSpot(null);
  freeze("Balancing…", "That spot couldn't be used", { grey: pixelAt(shares).reverse() });
}

button.onclick = () => {
  if (state.view !== "large") setView("large");
  setSpot(spot ? null : [0.5, 0.5]);
  if (spot) stage.focus();
};
stage.addEventListener("pointermove", (event) => spot && setSpot(sharesOf(event)));
stage.addEventListener("click", (event) => spot && pick(sharesOf(event)));
addEventListener("keydown", (event) => {
  const step = STEPS[event.key], size = event.shiftKey ? 0.002 : 0.02;
  if (!spot || !(step || ["Enter", "Escape"].includes(event.key))) return;
  event.preventDefault();
  event.stopPropagation();
  if (step) setSpot(spot.map((share, axis) => clamp(share + size * step[axis], 0, 1)));
  else if (event.key === "Enter") pick(spot);
  else setSpot(null);
}, { capture: true });
on("current view", () => spot && setSpot(null));
