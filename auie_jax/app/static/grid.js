// The thumbnails: a grid, or a strip under the large view. Only those near the screen are loaded.

import { byId, counted, make, sentence, setImage } from "./dom.js";
import { askPicture, Stopped } from "./server.js";
import {
  about, current, editOf, files, goTo, isEdited, on, select, setView, state, toggleSelected,
} from "./state.js";

const BATCH = 300; // Cells that are added at a time.
const AT_ONCE = 3; // A browser has six connections, and the large view must never wait for one.
const grid = byId("grid");
const near = new Set(), stale = new Set();
let cells = [], loading = 0, marked = null, paused = 0;

function describe(cell) {
  const { name, clip } = cell.file, edit = editOf(name);
  const marks = [clip && "Clip", edit.left_out ? "Left out" : isEdited(edit) && "Edited"];
  cell.querySelector(".marks").textContent = marks.filter(Boolean).join(" · ");
  cell.classList.toggle("left-out", edit.left_out);
  cell.ariaSelected = state.selected.has(name);
}

async function load(cell) {
  const image = cell.firstChild, why = cell.querySelector(".why");
  cell.ariaBusy = cell.isLoading = true;
  try {
    const { blob, clip } = await askPicture("thumbnail", about(cell.file.name));
    if (near.has(cell)) setImage(image, blob);
    cell.file.clip = clip;
    why.textContent = "";
  } catch (error) {
    if (!(error instanceof Stopped)) cell.title = why.textContent = sentence(error.message);
  }
  cell.ariaBusy = cell.isLoading = false;
  describe(cell);
}

function loadMore() {
  const outside = (cell) => cell.getBoundingClientRect().bottom < 0;
  const waiting = [...stale].filter((cell) => !cell.isLoading);
  waiting.sort((a, b) => outside(a) - outside(b) || a.index - b.index);
  for (const cell of waiting.slice(0, paused ? 0 : AT_ONCE - loading)) {
    stale.delete(cell);
    loading++;
    load(cell).then(() => { loading--; loadMore(); });
  }
}

// Thumbnails wait while `work` runs, and leave it the processor.
export async function first(work) {
  paused++;
  try {
    return await work();
  } finally {
    setTimeout(() => { paused--; loadMore(); }, 50);
  }
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    for (const set of [near, stale]) isIntersecting ? set.add(target) : set.delete(target);
    if (!isIntersecting) setImage(target.firstChild, null);
    else extend(target.index);
  }
  loadMore();
}, { root: grid, rootMargin: "200px" });

// Makes sure of some cells beyond this one.
function extend(index) {
  if (cells.length > index + BATCH / 3) return;
  for (const file of files().slice(cells.length, index + BATCH)) {
    const cell = make(
      "div",
      { className: "cell", role: "option", id: `file-${cells.length}`, title: file.name, index: cells.length, file },
      make("img", { alt: "", draggable: false }),
      ...["label", "why", "marks", "tick"].map((className) => make("span", { className })),
    );
    cell.children[1].textContent = file.name.split("/").pop();
    cell.lastChild.ariaHidden = true;
    describe(cell);
    cells.push(grid.appendChild(cell));
    watcher.observe(cell);
  }
}

export const columns = () =>
  state.view === "grid" ? getComputedStyle(grid).gridTemplateColumns.split(" ").length : 1;
export const selectAll = () => select(files().map(({ name }) => name));
export const thumbnailOf = (index) => cells[index]?.firstChild;

function count() {
  const selected = state.selected.size ? `, ${state.selected.size.toLocaleString("en")} selected` : "";
  byId("count").textContent = counted(files().length, "file") + selected;
  byId("select-none").disabled = !state.selected.size;
}

grid.onclick = (event) => {
  const cell = event.target.closest(".cell");
  if (!cell) return;
  if (event.shiftKey) {
    const [from, to] = [state.index, cell.index].sort((a, b) => a - b);
    select([...state.selected, ...files().slice(from, to + 1).map(({ name }) => name)]);
  } else if (event.ctrlKey || event.metaKey || event.target.matches(".tick")) {
    toggleSelected(cell.file.name);
  } else {
    goTo(cell.index);
    setView("large");
  }
};
byId("select-all").onclick = selectAll;
byId("select-none").onclick = () => select([]);

on("folder", () => {
  watcher.disconnect();
  for (const cell of near) setImage(cell.firstChild, null);
  near.clear();
  stale.clear();
  cells = [];
  grid.replaceChildren();
  extend(0);
  count();
});
on("current view", () => {
  if (!current()) return;
  extend(state.index);
  marked?.classList.remove("current");
  (marked = cells[state.index]).classList.add("current");
  marked.scrollIntoView({ block: "nearest", inline: "center" });
  grid.setAttribute("aria-activedescendant", marked.id);
});
on("view", () => { if (state.folder) grid.focus({ preventScroll: true }); });
on("selection", () => {
  cells.forEach(describe);
  count();
});
on("edits", (names) => {
  const changed = new Set(names);
  for (const cell of cells.filter(({ file }) => changed.has(file.name))) {
    describe(cell);
    if (near.has(cell)) stale.add(cell);
  }
  setTimeout(loadMore);
});
