// Exporting the folder, and downloading one result or its look.

import { byId, complain, counted, latest, make, sentence, tell, waiting } from "./dom.js";
import { pickFolder } from "./picker.js";
import { ask } from "./server.js";
import { about, current, editOf, files, flush, on, state } from "./state.js";

const [dialog, out, line, progress] = ["exporter", "out", "export-state", "progress"].map(byId);
const POLL = { busy: 300, idle: 1500 }; // Milliseconds. It also notices a server that has stopped.
let last = null, refusal = "", showSingle = null, timer;

function duration(seconds) {
  if (seconds < 60) return counted(Math.max(5 * Math.round(seconds / 5), 5), "second");
  return seconds < 5400 ? counted(Math.round(seconds / 60), "minute") : `${(seconds / 3600).toFixed(1)} hours`;
}

function summary({ state: stage, files: total, outcomes, seconds_left: left, problem, out }) {
  const { corrected = 0, untouched = 0, skipped = 0, failed = 0 } = outcomes;
  const done = `${corrected + untouched + skipped + failed} of ${total} done`;
  if (stage === "running") {
    return total ? `${done}. ${left === null ? "" : `About ${duration(left)} left.`}` : "Starting…";
  }
  if (stage === "cancelled") return `Cancelled, with ${done}. You can carry on later.`;
  if (stage === "failed") return `The export stopped. ${sentence(problem)}`;
  const parts = [
    `${corrected} corrected`,
    untouched && `${untouched} needed no correction`,
    skipped && `${skipped} already done`,
    failed && `${failed} failed`,
  ];
  return `Finished: ${parts.filter(Boolean).join(", ")}. They are in ${out}`;
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text; // Or a screen reader repeats it.
}

function show(status) {
  const isRunning = status?.state === "running";
  const own = isRunning || status?.source === state.folder?.path ? status : null;
  if (last?.state === "running" && !isRunning && !dialog.open) {
    (status.state === "failed" || status.failures.length ? complain : tell)(summary(status));
  }
  last = status;
  setText(byId("export"), isRunning ? `Exporting ${Math.floor(100 * status.share)}%` : "Export…");
  setText(line, refusal || (own ? summary(own) : ""));
  line.className = refusal || own?.state === "failed" ? "trouble" : "";
  const hadFocus = [byId("start"), byId("cancel")].includes(document.activeElement);
  byId("start").hidden = out.disabled = byId("choose-out").disabled = isRunning;
  byId("cancel").hidden = progress.hidden = !isRunning;
  if (hadFocus) byId(isRunning ? "cancel" : "start").focus();
  setText(byId("start"), ["cancelled", "failed"].includes(own?.state) ? "Carry on" : "Start export");
  if (isRunning) [progress.value, out.value] = [status.share, status.out];
  const item = (className) => ({ name, text }) => make("li", { className }, `${name}: ${text}`);
  const items = own ? [...own.failures.map(item("trouble")), ...own.notes.map(item("dim"))] : [];
  if (items.length !== byId("remarks").children.length) byId("remarks").replaceChildren(...items);
}

export const poll = latest(async () => {
  clearTimeout(timer);
  const status = await ask("status").catch(() => null); // The banner says so.
  if (status) show(status.export);
  if (status?.single?.share) showSingle?.(`Preparing the file… ${Math.floor(100 * status.single.share)}%`);
  timer = setTimeout(poll, status && (last?.state === "running" || showSingle) ? POLL.busy : POLL.idle);
});

const showCommand = latest(async () => {
  if (!dialog.open) return;
  const answer = ask("command", { folder: state.folder.id, out: out.value });
  byId("command").textContent = await answer.then(({ command }) => command, ({ message }) => sentence(message));
});

function setOut(path) {
  [out.value, refusal] = [path, ""];
  showCommand();
}

async function act(action, values) {
  try {
    if (action === "export") await flush();
    await ask(action, values);
    refusal = "";
  } catch (error) {
    refusal = sentence(error.message);
  }
  show(last);
  poll();
}

byId("export").onclick = () => {
  const left = files().filter(({ name }) => editOf(name).left_out).length;
  const without = left ? `, without the ${left} that you left out` : "";
  byId("export-what").textContent =
    `${counted(files().length - left, "file")}, at full size${without}. Your originals stay as they are.`;
  dialog.showModal();
  setOut(out.value);
  show(last);
};
out.oninput = () => setOut(out.value);
byId("choose-out").onclick = async () => setOut(await pickFolder("Export to", "Use this folder") ?? out.value);
byId("start").onclick = () => act("export", { folder: state.folder.id, out: out.value });
byId("cancel").onclick = () => act("cancel");
byId("copy").onclick = async ({ target }) => {
  const copied = navigator.clipboard.writeText(byId("command").textContent);
  target.textContent = await copied.then(() => "Copied", () => "Select it, and copy");
  setTimeout(() => { target.textContent = "Copy"; }, 2000);
};
on("folder", () => { out.value = state.folder?.out ?? ""; });
on("saved", showCommand);

const follow = (href, download = "") => make("a", { href, download }).click();

async function downloadText(action, values, suffix) {
  const stem = current().name.split("/").pop().replace(/\.[^.]*$/, "");
  const answer = await waiting("Preparing the look…", "The look couldn't be made", () => ask(action, values));
  if (answer) follow(URL.createObjectURL(new Blob([answer.text])), stem + suffix);
}

byId("download-look").onclick = () => downloadText("look", { edit: about().edit }, ".json");
byId("download-cube").onclick = () => downloadText("cube", about(), ".cube");
byId("download").onclick = async () => {
  let isCancelled = false;
  const answer = await waiting("Preparing the file…", "The file couldn't be made", (showProgress) => {
    showSingle = showProgress;
    return ask("result", about()).catch((error) => { if (!isCancelled) throw error; });
  }, () => {
    isCancelled = true;
    act("cancel", { single: true });
  });
  showSingle = null;
  if (!answer) return;
  follow(`download/${answer.key}`);
  for (const { text } of answer.notes) tell(sentence(text));
};
