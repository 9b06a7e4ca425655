// The start page, and every way of getting files in: a folder, a drop, or the sample.

import { byId, complain, make, waiting } from "./dom.js";
import { pickFolder } from "./picker.js";
import { ask, request, Stopped } from "./server.js";
import { current, files, goTo, on, setFolder, setView, state } from "./state.js";

async function open(action, values) {
  const folder = await waiting("Opening…", "That couldn't be opened", () => ask(action, values));
  if (folder?.files.length) setFolder(folder);
  else if (folder) complain(`There are no photos or clips in ${folder.name}.`);
}

async function choose() {
  const path = await pickFolder("Open a folder", "Open this folder");
  if (path) await open("open", { path });
}

function showRecent({ recent }) {
  const button = ({ name, path }) =>
    make("button", { onclick: () => open("open", { path }) }, name, make("span", { className: "dim" }, path));
  byId("recent").replaceChildren(...(recent.length ? [make("h2", {}, "Recent"), ...recent.map(button)] : []));
}

async function goHome() {
  setFolder(null);
  await waiting("Loading…", "The recent folders couldn't be listed", () => ask("start").then(showRecent));
}

async function* filesIn(entry) {
  if (entry.name.startsWith(".")) return;
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))];
    return;
  }
  const reader = entry.createReader();
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const inner of some) yield* filesIn(inner);
  }
}

async function upload(folder, name, file, signal) {
  const limit = state.setup.upload_limit;
  if (file.size > limit) throw new Error(`it is over ${limit / 1e9} GB. Open its folder instead`);
  const query = new URLSearchParams({ folder, name, modified: file.lastModified / 1000 });
  await request(`upload?${query}`, { method: "PUT", body: file, signal });
}

// `given` holds files, or what a drop calls entries.
async function copy(given) {
  const stop = new AbortController();
  const path = await waiting("Copying…", "The files couldn't be copied", async (progress) => {
    const found = [];
    for (const item of given) {
      if (item instanceof File) found.push([item.name, item]);
      else for await (const pair of filesIn(item)) found.push(pair);
    }
    const folder = state.folder?.is_copy ? state.folder : await ask("new_drop");
    for (const [index, [name, file]] of found.entries()) {
      progress(`Copying ${index + 1} of ${found.length}…`);
      try {
        await upload(folder.id, name, file, stop.signal);
      } catch (error) {
        if (stop.signal.aborted) break;
        if (error instanceof Stopped) throw error;
        complain(`${name} wasn't copied: ${error.message}`);
      }
    }
    return folder.path;
  }, () => stop.abort());
  if (path) await open("open", { path });
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").hidden = false;
});
addEventListener("dragleave", (event) => { byId("drop").hidden ||= !event.relatedTarget; });
addEventListener("drop", (event) => {
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  byId("drop").hidden = true;
  if (!items.length) return;
  event.preventDefault();
  copy(items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile()));
});

byId("open-first").onclick = byId("open-other").onclick = choose;
byId("sample").onclick = () => open("sample");
byId("home").onclick = goHome;
byId("choose-files").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  copy([...target.files]);
  target.value = "";
};
byId("remove-copies").onclick = () => byId("confirm").showModal();
byId("remove").onclick = async () => {
  byId("confirm").close();
  const remove = () => ask("remove_copies", { folder: state.folder.id });
  if (await waiting("Removing…", "The copies couldn't be removed", remove)) await goHome();
};

on("folder", () => {
  byId("title").textContent = state.folder?.name ?? "";
  byId("remove-copies").hidden = !state.folder?.is_copy;
  document.title = state.folder ? `${state.folder.name} – auie` : "auie";
});
// A reload comes back to the same place.
on("view current", () => {
  sessionStorage.place = JSON.stringify({ path: state.folder?.path, name: current()?.name, view: state.view });
});

export async function begin() {
  const { path, name, view } = JSON.parse(sessionStorage.place ?? "null") ?? { path: state.setup.first };
  showRecent(state.setup);
  if (path) await open("open", { path });
  if (!state.folder || !name) return;
  goTo(files().findIndex((file) => file.name === name));
  setView(view);
}
