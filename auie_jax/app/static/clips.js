// Scrubbing through a clip, and playing it. The server sends each frame when it is due.

import { byId, complain } from "./dom.js";
import { ask } from "./server.js";
import { about, on, state } from "./state.js";
import { paint, redraw, view } from "./viewer.js";

const [time, button] = ["time", "play"].map(byId);
const HEADER = 16; // Bytes: the frame's time, and the lengths of its two JPEGs.
let playing = null;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

function showTime() {
  time.value = state.seconds;
  time.ariaValueText = byId("clock").textContent = `${clock(state.seconds)} / ${clock(Number(time.max))}`;
}

async function* frames(reader) {
  let held = new Uint8Array();
  for (let part; !(part = await reader.read()).done;) {
    held = new Uint8Array(await new Blob([held, part.value]).arrayBuffer());
    let newest = null;
    while (held.length >= HEADER) {
      const header = new DataView(held.buffer, held.byteOffset);
      const middle = HEADER + header.getUint32(8, true), end = middle + header.getUint32(12, true);
      if (held.length < end) break;
      newest = [header.getFloat64(0, true), held.subarray(HEADER, middle), held.subarray(middle, end)];
      held = held.subarray(end);
    }
    if (newest) yield newest;
  }
}

function halt() {
  playing?.abort();
  [playing, view.isPlaying, button.textContent] = [null, false, "Play"];
}

async function play() {
  halt();
  const { signal } = playing = new AbortController();
  [view.isPlaying, button.textContent] = [true, "Pause"];
  const seconds = state.seconds > time.max - 0.2 ? 0 : state.seconds;
  try {
    const response = await ask("play", { ...about(), seconds }, signal);
    for await (const [at, ...jpegs] of frames(response.body.getReader())) {
      const [before, after] = await Promise.all(jpegs.map((jpeg) => createImageBitmap(new Blob([jpeg]))));
      if (signal.aborted) return;
      paint("before", before);
      paint("after", after);
      state.seconds = Math.max(at, 0);
      showTime();
    }
  } catch (error) {
    if (!signal.aborted) complain(`The clip stopped playing: ${error.message}`);
  }
  if (!signal.aborted) togglePlay();
}

export function togglePlay() {
  if (playing) {
    halt();
    redraw();
  } else if (view.details?.clip) {
    play();
  }
}

function scrub({ type }) {
  halt();
  [state.seconds, view.isScrubbing] = [Number(time.value), type === "input"];
  showTime();
  redraw();
}

button.onclick = togglePlay;
time.oninput = time.onchange = scrub;
byId("stage").addEventListener("drawn", () => {
  byId("timeline").hidden = !view.details.clip;
  if (!view.details.clip) return;
  Object.assign(time, { max: view.details.seconds, step: 1 / view.details.rate });
  showTime();
});
on("current view", () => {
  if (playing) togglePlay();
  byId("timeline").hidden = !state.folder?.files[state.index]?.clip;
  showTime();
});
on("edits", () => playing && play());
