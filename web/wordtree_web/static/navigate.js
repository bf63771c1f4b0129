// Following links and forms without a reload: fetch the page, and swap the regions that changed.
//
// Two events on the document frame each swap. Their `detail.quiet` is true when the address stayed the same.
//   wordtree:leaving   the old regions are still there
//   wordtree:view      the new ones are in place

const message = document.getElementById("message");
let asking = null;
let etag = null;
let hiding = 0;
let pressed = false;

/** Say something to screen readers, and to everyone if `seen`. */
export function tell(words, { seen = true, seconds = 10 } = {}) {
  message.textContent = words;
  message.classList.toggle("unseen", !seen);
  clearTimeout(hiding);
  hiding = setTimeout(() => message.classList.add("unseen"), seconds * 1000);
}

/** This address with some parameters replaced. Null removes one, and a list repeats it. */
export function addressWith(changes) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries({ offset: null, ...changes })) {
    url.searchParams.delete(name);
    for (const each of [value ?? []].flat()) url.searchParams.append(name, each);
  }
  return url;
}

/** Show another view. `send` may have a method and a body. Resolves to whether it was shown. */
export async function visit(url, { push = true, ...send } = {}) {
  document.getElementById("view").setAttribute("aria-busy", "true");
  const answer = await ask(url, send);
  if (answer === "overtaken") return false;
  document.getElementById("view").removeAttribute("aria-busy");
  if (!answer?.ok) {
    if (!push && answer) location.reload();
    else tell(answer?.page.getElementById("problem")?.textContent ?? message.dataset.offline);
    return false;
  }
  if (push && answer.url !== location.href) history.pushState(null, "", answer.url);
  // Going back may cross a change of language or theme, which is in no region.
  const [now, next] = [document.documentElement, answer.page.documentElement];
  if (now.lang !== next.lang || now.dataset.theme !== next.dataset.theme) location.reload();
  const elsewhere = send.method || document.title !== answer.page.title;
  show(answer, false);
  if (elsewhere) scrollTo(0, 0);
  document.getElementById("q").value = answer.page.getElementById("q").value;
  tell(document.querySelector("[data-announce]")?.textContent ?? "", { seen: false });
  return true;
}

/** Bring this view up to date, and disturb nothing. Resolves to whether anything changed. */
export async function refresh() {
  if (asking) return false;
  const keys = [...document.querySelectorAll("#tree [data-node]")].slice(0, 300).map((each) => each.dataset.key);
  const url = new URL(location.href);
  if (keys.length) url.searchParams.set("keep", keys.join("."));
  // Once a growing tree has turned into a gist, it stays one.
  if (document.querySelector("#tree[data-gist]")) url.searchParams.set("gist", "1");
  const answer = await ask(url, { cache: "no-store", headers: etag ? { "If-None-Match": etag } : {} });
  // A link that is replaced between the press and the release gets no click.
  if (answer === "overtaken" || !answer?.ok || pressed) return false;
  show(answer, true);
  return true;
}

/** Only the newest question is ever answered, so a slow answer cannot overwrite a later one. */
async function ask(url, { headers = {}, ...send }) {
  asking?.abort();
  const mine = (asking = new AbortController());
  try {
    const response = await fetch(url, { ...send, headers: { Accept: "text/html", ...headers }, signal: mine.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (mine.signal.aborted) return "overtaken";
    return { ok: response.ok, url: response.url, etag: response.headers.get("ETag"), page };
  } catch {
    return mine.signal.aborted ? "overtaken" : null;
  } finally {
    if (asking === mine) asking = null;
  }
}

function show(answer, quiet) {
  const focused = document.activeElement;
  document.dispatchEvent(new CustomEvent("wordtree:leaving", { detail: { quiet } }));
  const sameKind = document.getElementById("view").dataset.view === answer.page.getElementById("view").dataset.view;
  let whole = true;
  for (const fresh of answer.page.querySelectorAll("[data-region]")) {
    const old = document.getElementById(fresh.id);
    if (!old || old === fresh || (fresh.id === "view" && sameKind)) continue;
    if (quiet && inUse(old)) whole = false;
    else if (!old.isEqualNode(fresh)) replace(old, fresh, quiet);
  }
  // A region that was left alone is still out of date, so the next refresh must not be answered with 304.
  etag = whole ? answer.etag : null;
  document.title = answer.page.title;
  document.dispatchEvent(new CustomEvent("wordtree:view", { detail: { quiet } }));
  if (!focused.isConnected) twinOf(focused)?.focus({ preventScroll: true });
}

function inUse(region) {
  const selection = getSelection();
  const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
  return selected || region.matches(".menu[open]") || region.querySelector(".menu[open]");
}

function replace(old, fresh, quiet) {
  const opened = quiet ? [...old.querySelectorAll("details[open][id]")] : [];
  const scrolled = quiet ? [...old.querySelectorAll("[data-keep-scroll]")].map((each) => [each.id, each.scrollTop]) : [];
  old.replaceWith(fresh);
  for (const each of opened) document.getElementById(each.id)?.setAttribute("open", "");
  for (const [id, top] of scrolled) document.getElementById(id)?.scrollTo({ top });
}

/** Where the focus should go now that its element has been replaced. */
function twinOf(element) {
  const byKey = element.dataset?.key && document.querySelector(`[data-key="${CSS.escape(element.dataset.key)}"]`);
  const summary = document.getElementById(element.closest("details[id]")?.id)?.querySelector("summary");
  const fallback = document.querySelector(element.rel ? ".pager a" : "#tree [tabindex='0']");
  return document.getElementById(element.id) ?? (byKey?.matches("a") ? byKey : null) ?? summary ?? fallback;
}

export function hrefOf(link) {
  return link.getAttribute("href") ?? link.getAttribute("xlink:href");
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.defaultPrevented || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const url = new URL(hrefOf(link), location.href);
  if (url.origin !== location.origin || url.pathname !== "/" || url.hash || link.matches("[data-reload]")) return;
  event.preventDefault();
  visit(url);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "get" || form.getAttribute("action") !== "/") return;
  event.preventDefault();
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
  visit(query.size ? `/?${query}` : "/");
});

addEventListener("pointerdown", () => (pressed = true), true);
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(name, () => setTimeout(() => (pressed = false)));
}

addEventListener("popstate", () => location.hash || visit(location.href, { push: false }));
