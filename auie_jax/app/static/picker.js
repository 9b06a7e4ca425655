// Choosing a folder on this computer.

import { byId, counted, make, sentence } from "./dom.js";
import { ask } from "./server.js";

const [dialog, field, note] = ["picker", "picker-path", "picker-note"].map(byId);
let turn = 0;

async function show(path) {
  const mine = ++turn, typed = field.value;
  Object.assign(note, { textContent: "Looking…", className: "dim" });
  try {
    const place = await ask("places", { path });
    if (mine !== turn) return;
    const button = ({ name, path }) => make("button", { onclick: () => show(path) }, name);
    const hadFocus = byId("folders").contains(document.activeElement);
    byId("shortcuts").replaceChildren(...place.shortcuts.map(button));
    byId("folders").replaceChildren(...place.folders.map(button));
    Object.assign(byId("up"), { disabled: !place.parent, onclick: () => show(place.parent) });
    if (field.value === typed) field.value = place.path;
    const inside = counted(place.folders.length, "folder");
    note.textContent = `${counted(place.media, "photo or clip file")} here, and ${inside} inside.`;
    if (hadFocus) (byId("folders").firstChild ?? byId("picker-choose")).focus();
  } catch (error) {
    if (mine === turn) Object.assign(note, { textContent: sentence(error.message), className: "trouble" });
  }
}

byId("picker-form").onsubmit = (event) => {
  event.preventDefault();
  show(field.value);
};
byId("picker-choose").onclick = () => field.value && dialog.close("chosen");

// Gives the path, or null.
export function pickFolder(title, verb) {
  byId("picker-title").textContent = title;
  byId("picker-choose").textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  show(field.value);
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? field.value : null);
  });
}
