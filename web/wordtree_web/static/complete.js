// Completing the keyword as it is typed.

const box = document.getElementById("q");
const list = document.getElementById("completions");
let asking = null;

for (const [name, value] of [["role", "combobox"], ["aria-autocomplete", "list"], ["aria-controls", list.id]]) {
  box.setAttribute(name, value);
}

function offer(words) {
  asking?.abort();
  list.replaceChildren(...words.map((word, place) => {
    const item = Object.assign(document.createElement("li"), { id: `completion-${place}`, textContent: word, dir: "auto" });
    item.setAttribute("role", "option");
    return item;
  }));
  list.hidden = !words.length;
  box.setAttribute("aria-expanded", String(words.length > 0));
  box.removeAttribute("aria-activedescendant");
}

box.addEventListener("input", async () => {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const query = new URLSearchParams({ q: box.value, data: new URLSearchParams(location.search).get("data") ?? "" });
  try {
    const { completions } = await (await fetch(`/api/complete?${query}`, { signal })).json();
    if (!signal.aborted) offer(completions ?? []);
  } catch {
    // Overtaken by the next letter, or offline, which searching will report.
  }
});

box.addEventListener("keydown", (event) => {
  if (list.hidden || !["ArrowDown", "ArrowUp", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") return offer([]);
  const items = [...list.children];
  const now = items.findIndex((item) => item.ariaSelected === "true");
  const next = items.at(event.key === "ArrowDown" ? (now + 1) % items.length : Math.max(now, 0) - 1);
  for (const item of items) item.setAttribute("aria-selected", String(item === next));
  box.setAttribute("aria-activedescendant", next.id);
  box.value = next.textContent;
});

// The box keeps the focus, so that the list is still there when the click lands.
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => {
  if (target === list) return;
  box.value = target.textContent;
  box.form.requestSubmit();
});
box.addEventListener("blur", () => offer([]));
box.form.addEventListener("submit", () => offer([]));
offer([]);
