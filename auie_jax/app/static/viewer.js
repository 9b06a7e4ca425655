// The large view: before and after, fitted to the stage or at 100%.

import { byId, clamp, latest, sentence } from "./dom.js";
import { first, thumbnailOf } from "./grid.js";
import { askPicture } from "./server.js";
import { about, current, files, goTo, on, setView, state } from "./state.js";

const [stage, frame, divider] = ["stage", "frame", "divider"].map(byId);
const SLOW = 250; // Milliseconds, after which a wait is shown.
// `details` are the server's, of the picture on screen. `centre` is set at 100%, as shares.
export const view = { details: null, centre: null, corner: [0, 0], isScrubbing: false, isPlaying: false };
let drawnBefore = "", heading = 1, lastIndex = 0, hint = "";

const density = () => Math.min(devicePixelRatio, 2);
const stageSize = () => [stage.clientHeight, stage.clientWidth].map((side) => Math.floor(side * density()));

export function paint(id, picture) {
  const canvas = byId(id), width = picture.naturalWidth ?? picture.width;
  const height = picture.naturalHeight ?? picture.height;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0);
  picture.close?.();
  const fit = Math.min(stage.clientWidth / width, stage.clientHeight / height);
  const scale = view.centre && !view.isPlaying ? 1 / density() : fit;
  Object.assign(frame.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  stage.classList.remove("blank");
  if (id === "before") drawnBefore = "";
}

export function setHint(text) {
  hint = text;
  showNote();
}

function showNote(isWaiting = false) {
  const own = view.details?.untouched ? "This picture needs no correction. To change it, try another style." : "";
  byId("stage-note").textContent = hint || (isWaiting ? "Loading…" : own);
}

function wanted(name) {
  const size = stageSize(), values = { ...about(name), size, seconds: state.seconds };
  if (state.seconds) values.settled = !view.isScrubbing;
  if (view.centre && view.details) {
    values.corner = view.details.size.map((side, axis) => {
      const corner = clamp(Math.round(view.centre[axis] * side - size[axis] / 2), 0, Math.max(side - size[axis], 0));
      if (side > size[axis]) view.centre[axis] = (corner + size[axis] / 2) / side;
      return corner;
    });
  }
  return values;
}

async function fetched(values) {
  const { blob, ...details } = await askPicture("picture", values);
  return { details, bitmap: await createImageBitmap(blob) };
}

const prefetch = latest(async () => {
  const file = files()[state.index + heading];
  if (!file || file.clip || view.centre) return;
  await askPicture("picture", { ...wanted(file.name), seconds: 0 }).catch(() => {}); // It shows in its turn.
});

async function draw() {
  const file = current(), values = wanted(file.name), original = { ...values, edit: null };
  const key = JSON.stringify(original), isNew = !view.details;
  const [after, before] = await Promise.all([fetched(values), key === drawnBefore ? null : fetched(original)]);
  if (file !== current() || view.isPlaying || !!values.corner !== (!!view.centre && !isNew)) return;
  Object.assign(view, { details: after.details, corner: values.corner ?? [0, 0] });
  if (isNew && view.centre) return setZoom(view.details.zooms ? view.centre : null);
  paint("after", after.bitmap);
  if (before) paint("before", before.bitmap);
  drawnBefore = key;
  stage.classList.remove("loading");
  byId("stage-problem").textContent = "";
  byId("zoom").disabled = !view.details.zooms;
  stage.dispatchEvent(new CustomEvent("drawn", { detail: values }));
  if (isNew) prefetch();
}

export const redraw = latest(async () => {
  if (state.view !== "large" || !current() || view.isPlaying) return;
  const file = current(), timer = setTimeout(showNote, SLOW, true);
  try {
    await first(draw);
  } catch (error) {
    if (file === current()) {
      stage.classList.add("blank");
      byId("stage-problem").textContent = `This file can't be shown. ${sentence(error.message)}`;
    }
  }
  clearTimeout(timer);
  showNote();
});

function setZoom(centre) {
  view.centre = centre;
  byId("zoom").ariaPressed = stage.classList.toggle("zoomed", !!centre);
  redraw();
}

// A point on the frame, as shares of it, in the picture's own rows and columns.
export function pixelAt(shares) {
  const { height, width } = byId("after"), shown = view.centre ? [height, width] : view.details.size;
  return shares.map((share, axis) => view.corner[axis] + Math.min(Math.floor(share * shown[axis]), shown[axis] - 1));
}

export function sharesOf({ clientX, clientY }) {
  const { top, left, height, width } = frame.getBoundingClientRect();
  return [(clientY - top) / height, (clientX - left) / width].map((share) => clamp(share, 0, 1));
}

export function toggleZoom(at = [0.5, 0.5]) {
  if (view.details?.zooms) setZoom(view.centre ? null : at);
}

// By this many of the screen's pixels.
export function pan(...steps) {
  if (!view.centre || !view.details) return;
  view.centre = view.centre.map((share, axis) => clamp(share + steps[axis] * density() / view.details.size[axis], 0, 1));
  redraw();
}

export function showOriginal(isHeld) {
  stage.classList.toggle("original", isHeld);
}

export function toggleCompare() {
  byId("compare").ariaPressed = stage.classList.toggle("comparing");
}

function split(percent) {
  divider.ariaValueNow = Math.round(clamp(percent, 0, 100));
  frame.style.setProperty("--split", `${clamp(percent, 0, 100)}%`);
}

function drag(element, move) {
  element.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    down.stopPropagation();
    element.setPointerCapture(down.pointerId);
    let last = down;
    element.onpointermove = (event) => { move(event, last); last = event; };
    element.onlostpointercapture = () => { element.onpointermove = null; };
  });
}

drag(divider, (event) => split(100 * sharesOf(event)[1]));
drag(stage, (event, last) => pan(last.clientY - event.clientY, last.clientX - event.clientX));
divider.onkeydown = (event) => {
  const step = { ArrowLeft: -5, ArrowRight: 5, Home: -100, End: 100 }[event.key];
  if (step) split(Number(divider.ariaValueNow) + step);
};
stage.ondblclick = (event) => toggleZoom(sharesOf(event));
stage.classList.add("comparing", "blank");
Object.assign(byId("original"), {
  onpointerdown: () => showOriginal(true),
  onpointerup: () => showOriginal(false),
  onpointerleave: () => showOriginal(false),
  oncontextmenu: (event) => event.preventDefault(), // A long touch.
  onkeydown: ({ key }) => showOriginal([" ", "Enter"].includes(key)),
  onkeyup: () => showOriginal(false),
});
byId("compare").onclick = toggleCompare;
byId("zoom").onclick = () => toggleZoom();
byId("back").onclick = () => setView("grid");
byId("previous").onclick = () => goTo(state.index - 1);
byId("next").onclick = () => goTo(state.index + 1);
new ResizeObserver(redraw).observe(stage);

on("current", () => {
  [heading, lastIndex, view.details] = [state.index < lastIndex ? -1 : 1, state.index, null];
  byId("name").textContent = `${state.index + 1} of ${files().length}   ${current().name}`;
  byId("previous").disabled = state.index === 0;
  byId("next").disabled = state.index === files().length - 1;
  byId("stage-problem").textContent = "";
  stage.classList.add("loading", "blank");
  const small = thumbnailOf(state.index);
  if (small?.src && small.naturalWidth && !view.centre && state.view === "large") paint("after", small);
  showNote();
});
on("current view edits", redraw);
