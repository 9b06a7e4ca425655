// The side panel: the style, the sliders, and copying them to other files.

import { byId, counted, latest, make, setImage, tell, waiting } from "./dom.js";
import { ask, askPicture } from "./server.js";
import { about, change, controlOf, current, editOf, files, history, on, redo, state, undo } from "./state.js";

const tiles = new Map(), sliders = new Map();
// A slider's travel is even in these powers of its value, so that strength is fine around 1.
const POWERS = { strength: 2 };

export const changeCurrent = (makeEdit, isFinal) => change([current().name], makeEdit, isFinal);
export const toggleLeftOut = () => changeCurrent((edit) => ({ ...edit, left_out: !edit.left_out }));
const withLook = (look) => ({ left_out }) => ({ ...look, left_out });

function addTile(model, { title, summary, terms }) {
  const onclick = () => changeCurrent(({ controls, left_out }) => ({ model, controls, left_out }));
  const tile = make("button", { title: summary, onclick }, make("img", { alt: "" }), title, make("small", {}, terms));
  tiles.set(model, byId("models").appendChild(tile));
}

function addSlider(name, { low, high, neutral, more }) {
  const title = name[0].toUpperCase() + name.slice(1), power = POWERS[name] ?? 1;
  const set = (value, isFinal) =>
    changeCurrent((edit) => ({ ...edit, controls: { ...edit.controls, [name]: value } }), isFinal);
  const placeOf = (value) => value ** (1 / power);
  const input = make("input", { type: "range", id: name, min: placeOf(low), max: placeOf(high), step: 0.02 });
  input.oninput = input.onchange = ({ type }) => set(Number((input.value ** power).toFixed(2)), type === "change");
  const onclick = () => { set(neutral, true); input.focus(); };
  const reset = make("button", { className: "quiet", ariaLabel: `Reset ${name}`, onclick }, "↺");
  const output = make("output", { ariaHidden: true }), label = make("label", { htmlFor: name }, title);
  byId("sliders").append(make("div", { className: "slider", title: `Higher: ${more}` }, label, input, output, reset));
  sliders.set(name, (value) => {
    if (Number((input.value ** power).toFixed(2)) !== value) input.value = placeOf(value);
    input.ariaValueText = output.textContent = value.toFixed(2);
    reset.disabled = value === neutral;
  });
}

const drawTiles = latest(async () => {
  const file = current();
  if (!file) return;
  for (const [model, tile] of tiles) {
    if (file !== current()) return;
    // A file that can't be read says why where its picture would be.
    const { blob } = await askPicture("thumbnail", { ...about(), edit: { model } }).catch(() => ({}));
    setImage(tile.firstChild, blob);
  }
});

function show() {
  if (!current()) return;
  const edit = editOf(current().name), others = state.selected.size;
  for (const [model, tile] of tiles) tile.ariaPressed = model === edit.model;
  for (const [name, showValue] of sliders) showValue(controlOf(edit, name));
  byId("fixed").hidden = !edit.adds;
  byId("left-out").checked = edit.left_out;
  byId("apply-selected").textContent = others ? `To ${others} selected` : "To selected";
  byId("apply-selected").disabled = byId("match").disabled = !others;
  byId("undo").disabled = !history().undo;
  byId("redo").disabled = !history().redo;
}

// Makes the current file's correction one fixed look, and gives it to the files `names`.
export async function freeze(text, failure, values, names = [current().name]) {
  const { folder } = state;
  const look = await waiting(text, failure, () => ask("freeze", { ...about(), seconds: state.seconds, ...values }));
  if (!look || folder !== state.folder) return false;
  change(names, withLook(look));
  return true;
}

function applyTo(names) {
  change(names, withLook(editOf(current().name)));
  tell(`Applied to ${counted(names.length, "file")}.`);
}

byId("apply-all").onclick = () => applyTo(files().map(({ name }) => name));
byId("apply-selected").onclick = () => applyTo([...state.selected]);
byId("match").onclick = async () => {
  const names = [...new Set([current().name, ...state.selected])];
  if (await freeze("Matching…", "They couldn't be matched", {}, names)) {
    tell(`${counted(names.length, "file")} now share one look.`);
  }
};
byId("chart").onclick = async () => {
  if (await freeze("Looking for a colour chart…", "The chart couldn't be used", { chart: true })) {
    tell("The colours now follow the chart.");
  }
};
byId("reset").onclick = () => changeCurrent(withLook(state.setup.plain));
byId("left-out").onchange = toggleLeftOut;
byId("undo").onclick = undo;
byId("redo").onclick = redo;

let tileTimer;
on("current edits selection", show);
on("current", () => {
  clearTimeout(tileTimer);
  for (const tile of tiles.values()) setImage(tile.firstChild, null);
  tileTimer = setTimeout(drawTiles, 300); // The large picture comes first.
});

export function buildPanel() {
  for (const entry of Object.entries(state.setup.models)) addTile(...entry);
  for (const entry of Object.entries(state.setup.controls)) addSlider(...entry);
}
