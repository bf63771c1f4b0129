// Correcting posts without a reload, by click or key, with undo. It serves the main page's lines and the review queue.
const onTree = Boolean(document.getElementById("q"));
const form = () => document.getElementById("correct");
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
const undoable = [];
let turn = Promise.resolve();
let hiding = 0;
// A correction can leave a filtered view with no lines, and so with no form to take these words from.
let wording = {};

const toast = Object.assign(document.createElement("p"), { id: "taught", className: "unseen" });
const words = Object.assign(document.createElement("span"), { role: "status" });
const undoButton = Object.assign(document.createElement("button"), { type: "button", hidden: true, onclick: undo });
toast.append(words, undoButton);
document.querySelector("main").append(toast);

function tell(message, canUndo = false) {
  words.textContent = message;
  undoButton.textContent = wording.undo;
  undoButton.hidden = !canUndo;
  toast.classList.remove("unseen");
  clearTimeout(hiding);
  hiding = setTimeout(() => {
    toast.classList.add("unseen");
    undoButton.hidden = true;
  }, 10_000);
}

/** One at a time and in order, so that a quick second key acts on what the first has left. */
function inTurn(work) {
  wording = form()?.dataset ?? wording;
  turn = turn.then(work).catch(() => tell(wording.offline));
}

async function send(address, choice) {
  const body = new URLSearchParams({ choice });
  const response = await fetch(address, { method: "POST", body, headers: { Accept: "application/json" } });
  const answer = await response.json();
  return { ok: response.ok, message: answer.message ?? answer.error.message };
}

async function choose(button) {
  const pressed = button.parentElement.querySelector("[aria-pressed='true']");
  const before = pressed?.dataset.choice ?? button.value.replace(/^([^:]*:[^:]*:).*/s, "$1");
  const address = form().action;
  const { ok, message } = await send(address, button.value);
  if (ok) undoable.push([address, before]);
  await redraw();
  tell(message, ok);
}

function undo() {
  inTurn(async () => {
    if (!undoable.length) return;
    const { message } = await send(...undoable.pop());
    await redraw();
    tell(message, undoable.length > 0);
  });
}

async function redraw() {
  const focused = document.activeElement;
  const list = focused.closest("[data-post]")?.closest("ol").closest("[id]").id;
  const place = postsIn(list).indexOf(focused.closest("[data-post]"));
  if (onTree) {
    const { refresh } = await import("./navigate.js");
    // A live page may be in the middle of asking, and then declines.
    for (let tries = 0; tries < 5 && !(await refresh()); tries++) await new Promise((done) => setTimeout(done, 100));
  } else adopt(parsed(await (await fetch(location.href)).text()));
  if (list && !focused.isConnected) {
    const posts = postsIn(list);
    const next = document.getElementById(focused.id) ?? stopOf(posts[place] ?? posts.at(-1));
    next?.focus({ preventScroll: true });
  }
}

function adopt(page) {
  for (const fresh of page.querySelectorAll("[data-taught]")) {
    const old = document.getElementById(fresh.id);
    if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  }
}

async function changeModel(button) {
  const actions = button.form;
  const address = button.getAttribute("formaction") ?? actions.action;
  for (const each of actions.querySelectorAll("button")) each.disabled = true;
  button.textContent = actions.dataset.busy;
  const page = parsed(await (await fetch(address, { method: "POST", headers: { Accept: "text/html" } })).text());
  const problem = page.getElementById("problem")?.textContent;
  if (problem) await redraw();
  else adopt(page);
  tell(problem ?? document.querySelector("#outcome strong")?.textContent ?? document.getElementById("in-use").textContent);
  document.getElementById("retrain").focus();
}

async function toggleWhy(link) {
  const post = link.closest("[data-post]");
  const open = post.querySelector(".why");
  const page = open ? null : parsed(await (await fetch(link.href, { headers: { Accept: "text/html" } })).text());
  if (open) open.remove();
  else if (page.querySelector(".why")) post.append(page.querySelector(".why"));
  else return tell(page.getElementById("problem").textContent);
  link.setAttribute("aria-expanded", String(!open));
}

const postsIn = (id) => [...(document.getElementById(id)?.querySelectorAll("[data-post]") ?? [])];
const stopOf = (post) => post?.querySelector(".kwic") ?? post;
/** The post that a key is meant for: the focused one, or else the line under the pointer or the first in the queue. */
const meant = () =>
  document.activeElement.closest("[data-post]") ?? document.querySelector(onTree ? "[data-post]:hover" : "#queue [data-post]");

document.addEventListener("submit", (event) => {
  const { target, submitter } = event;
  if (target.id === "correct") inTurn(() => choose(submitter));
  else if (target.matches("#model form")) inTurn(() => changeModel(submitter));
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest(".why-link");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  inTurn(() => toggleWhy(link));
});

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const post = event.target.closest("[data-post]");
  if (event.altKey || event.target.matches("input, textarea, select")) return;
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z" || event.shiftKey || !undoable.length) return;
    undo();
  } else if (key === "u" && undoable.length) undo();
  else if (/^[1-9]$/.test(key) && meant() && !event.repeat) {
    inTurn(() => {
      const button = meant()?.querySelectorAll(".labels button")[key - 1];
      return button && choose(button);
    });
  } else if (key === "w" && meant()?.querySelector(".why-link")) inTurn(() => toggleWhy(meant().querySelector(".why-link")));
  else if (key === "arrowdown" && (post || (!onTree && event.target === document.body))) stopOf(meant()?.nextElementSibling)?.focus();
  else if (key === "arrowup" && post) stopOf(post.previousElementSibling)?.focus();
  else return;
  event.preventDefault();
});

// A refresh replaces the lines, and an open explanation should outlast it.
let explained = [];
document.addEventListener("wordtree:leaving", ({ detail }) => {
  explained = detail.quiet ? [...document.querySelectorAll("[data-post] .why")].map((why) => [why.parentElement.id, why]) : [];
});
document.addEventListener("wordtree:view", () => {
  for (const [id, why] of explained) document.getElementById(id)?.append(why);
});
