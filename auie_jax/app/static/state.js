// What is open and selected, and each file's edit, with its history.
// Listeners hear of "folder", "current", "view", "selection", "edits" and "saved".

import { complain, latest } from "./dom.js";
import { ask } from "./server.js";

export const state = {
  setup: null, // The server's answer to `start`.
  folder: null,
  index: -1,
  view: "welcome",
  selected: new Set(),
  seconds: 0, // The moment of a clip that is on screen.
};
const events = new EventTarget();
const unsaved = new Map(); // Folder's id -> name -> edit.
let edits = new Map(), past = [], future = [], gesture = null;

const announce = (kind, detail) => events.dispatchEvent(new CustomEvent(kind, { detail }));
export function on(kinds, listener) {
  for (const kind of kinds.split(" ")) events.addEventListener(kind, (event) => listener(event.detail));
}

export const files = () => state.folder?.files ?? [];
export const current = () => files()[state.index];
export const editOf = (name) => edits.get(name) ?? state.setup.plain;
export const about = (name = current().name) => ({ folder: state.folder.id, name, edit: editOf(name) });
export const history = () => ({ undo: past.length > 0, redo: future.length > 0 });
export const isSaved = () => unsaved.size === 0;

export function controlOf(edit, name) {
  return edit.controls?.[name] ?? state.setup.controls[name].neutral;
}

export function isEdited(edit) {
  const moved = ([name, { neutral }]) => controlOf(edit, name) !== neutral;
  return edit.model !== state.setup.plain.model || Object.entries(state.setup.controls).some(moved);
}

export function setFolder(folder) {
  edits = new Map(Object.entries(folder?.edits ?? {}));
  [past, future] = [[], []];
  Object.assign(state, { folder, index: -1, selected: new Set() });
  announce("folder");
  setView(!folder ? "welcome" : folder.files.length === 1 ? "large" : "grid");
  goTo(0);
}

export function setView(view) {
  document.body.dataset.view = state.view = view;
  announce("view");
}

export function goTo(index) {
  if (!files()[index] || index === state.index) return;
  Object.assign(state, { index, seconds: 0 });
  announce("current");
}

export function select(names) {
  state.selected = new Set(names);
  announce("selection");
}

export function toggleSelected(name) {
  select(state.selected.delete(name) ? state.selected : [...state.selected, name]);
}

export async function flush() {
  for (const [folder, changes] of unsaved) {
    const sent = [...changes];
    await ask("save", { folder, changes: Object.fromEntries(sent) });
    for (const [name, edit] of sent) if (changes.get(name) === edit) changes.delete(name);
    if (!changes.size) unsaved.delete(folder);
  }
}

const save = latest(async () => {
  try {
    await flush();
    announce("saved");
  } catch (error) {
    complain(`Your last change isn't saved: ${error.message}`, { name: "Try again", run: save });
  }
});

function put(changes, isFinal) {
  const { id } = state.folder;
  if (!unsaved.has(id)) unsaved.set(id, new Map());
  for (const [name, edit] of changes) {
    edits.set(name, edit);
    unsaved.get(id).set(name, edit);
  }
  announce("edits", [...changes.keys()]);
  if (isFinal) save();
}

// Changes that aren't final, such as a slider's on its way, are undone together with the next.
export function change(names, makeEdit, isFinal = true) {
  const before = new Map(names.map((name) => [name, editOf(name)]));
  const isSame = gesture?.before.size === 1 && names.length === 1 && gesture.before.has(names[0]);
  if (!isSame) past.push(gesture = { before });
  const after = gesture.after = new Map(names.map((name) => [name, makeEdit(editOf(name))]));
  [future, gesture] = [[], isFinal ? null : gesture];
  put(after, isFinal);
}

function travel(from, to, side) {
  const step = from.pop();
  if (!step) return;
  to.push(step);
  gesture = null;
  put(step[side], true);
  if (step[side].size === 1) goTo(files().findIndex(({ name }) => step[side].has(name)));
}

export const undo = () => travel(past, future, "before");
export const redo = () => travel(future, past, "after");
