// Making elements, and telling the user things. Text is only ever set as text.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function setImage(image, blob) {
  if (image.src) URL.revokeObjectURL(image.src);
  if (blob) image.src = URL.createObjectURL(blob);
  else image.removeAttribute("src");
}

function notice(text, action) {
  const line = make("div", { className: "notice" }, make("span", {}, text));
  if (action) {
    const onclick = () => { line.remove(); action.run?.(); };
    line.append(make("button", { onclick }, action.name));
  }
  byId("notices").append(line);
  return line;
}

export function tell(text) {
  const line = notice(text);
  setTimeout(() => line.remove(), 3500);
}

// It stays until it is dismissed, or until the same trouble comes again.
export function complain(text, action = { name: "Dismiss" }) {
  for (const old of byId("notices").querySelectorAll(".trouble")) {
    if (old.firstChild.textContent === text) old.remove();
  }
  Object.assign(notice(text, action), { className: "notice trouble", role: "alert" });
}

// Shows `text` while `work` runs. Gives its result, or undefined once a failure has been shown.
export async function waiting(text, failure, work, cancel) {
  const line = notice(text, cancel && { name: "Cancel", run: cancel });
  try {
    return await work((progress) => { line.firstChild.textContent = progress; });
  } catch (error) {
    complain(`${failure}: ${error.message}`);
  } finally {
    line.remove();
  }
}

// A function that runs `work`, and once more afterwards if it was called meanwhile.
export function latest(work) {
  let running = false, again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
