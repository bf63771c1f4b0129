// Keeps a live page up to date by asking: an event stream would hold one of the server's threads for each tab.
const EVERY = 500;
const bar = document.getElementById("live");
const pause = document.getElementById("pause");
const refresh = document.getElementById("overview") ? refreshOverview : (await import("./explore.js")).refresh;
let paused = false;
let etag = null;

/** Give each element the content of its twin, unless the two agree or someone is selecting its text. */
function adopt(html, selector) {
  for (const fresh of new DOMParser().parseFromString(html, "text/html").querySelectorAll(selector)) {
    const old = document.getElementById(fresh.id);
    const selected = !getSelection().isCollapsed && old?.contains(getSelection().anchorNode);
    if (!old || selected || old.querySelector("details[open]") || old.isEqualNode(fresh)) continue;
    old.replaceChildren(...fresh.childNodes);
  }
}

async function refreshOverview() {
  const response = await fetch(location.href, { cache: "no-store", headers: etag ? { "If-None-Match": etag } : {} });
  if (!response.ok) return;
  etag = response.headers.get("ETag");
  adopt(await response.text(), "[data-panel]");
}

async function refreshState() {
  const response = await fetch(`/live${location.search}`);
  if (response.ok) adopt(await response.text(), "[data-live]");
}

async function poll() {
  const began = performance.now();
  let wait = EVERY;
  bar.hidden = new URLSearchParams(location.search).has("data");
  try {
    if (!document.hidden && !bar.hidden) await Promise.all([refreshState(), paused || refresh()]);
    bar.classList.remove("offline");
  } catch {
    bar.classList.add("offline");
    document.getElementById("live-rate").textContent = bar.dataset.offline;
    wait = 4 * EVERY;
  }
  // A slow answer earns the server a rest as long as it took.
  setTimeout(poll, Math.max(wait, performance.now() - began));
}

pause.addEventListener("click", () => {
  paused = !paused;
  pause.textContent = paused ? pause.dataset.resume : pause.dataset.pause;
  pause.classList.toggle("primary", paused);
});

setTimeout(poll, EVERY);
