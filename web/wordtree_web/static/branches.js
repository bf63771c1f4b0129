// Pointing at a branch: say what it holds, and light the branches across the keyword that the same posts run through.
import { addressWith } from "./navigate.js";

const card = document.getElementById("card");
const branches = () => [...document.querySelectorAll("#tree [data-node]")];
const sideOf = (name) => name.split("-")[0];
let pointed = null;
let leaving = 0;

/** How many of a branch's hits run through each branch on the other side. */
function companions(name) {
  const parents = new Map(branches().map((each) => [each.dataset.node, each.dataset.parent]));
  const lineage = (node) => (parents.has(node) ? [node, ...lineage(parents.get(node))] : []);
  const counts = new Map();
  for (const [after, before, count] of JSON.parse(document.getElementById("tree").dataset.links)) {
    const [mine, theirs] = sideOf(name) === "after" ? [after, before] : [before, after];
    if (!lineage(mine).includes(name)) continue;
    for (const node of lineage(theirs)) counts.set(node, (counts.get(node) ?? 0) + count);
  }
  return counts;
}

/** Where an action leads: making a branch's words the keyword, or leaving out the branch or its words anywhere. */
export function actionAddress(branch, action) {
  const query = new URL(location.href).searchParams;
  const [words, path] = [branch.dataset.text, branch.dataset.path].map((each) => each.replace(/[*|]/g, " "));
  const place = { before: null, after: null, skip_before: null, skip_after: null };
  const family = branch.dataset.words;
  if (action === "root") return addressWith({ ...place, q: words });
  const joined = (keyword) => (sideOf(branch.dataset.node) === "after" ? `${keyword} ${path}` : `${path} ${keyword}`);
  const unwanted = family ?? (action === "word" ? words : query.get("q").split("|").map(joined).join("|"));
  return addressWith({ ...(branch.ariaCurrent ? place : {}), exclude: [...query.getAll("exclude"), unwanted] });
}

function point(branch) {
  clearTimeout(leaving);
  if (branch === pointed) return;
  pointed = branch;
  card.hidden = !branch;
  const side = branch && sideOf(branch.dataset.node);
  const counts = branch ? companions(branch.dataset.node) : new Map();
  for (const mark of document.querySelectorAll("#tree [data-parent]")) {
    const across = Boolean(branch) && sideOf(mark.dataset.parent) !== side;
    mark.classList.toggle("dim", across && !counts.has(mark.dataset.node));
  }
  if (!branch) return;

  card.querySelector("strong").textContent = branch.dataset.text;
  card.querySelector(".card-summary").textContent = branch.dataset.summary;
  const nearest = branches().filter((each) => counts.has(each.dataset.node) && !each.dataset.parent.includes("-"));
  const listed = nearest
    .sort((one, other) => counts.get(other.dataset.node) - counts.get(one.dataset.node))
    .slice(0, 4)
    .map((each) => `${each.dataset.text.slice(0, 30)}\u00a0${counts.get(each.dataset.node)}`);
  const others = card.querySelector(".card-others");
  others.textContent = listed.length ? `${others.dataset[side === "after" ? "before" : "after"]} ${listed.join(" · ")}` : "";
  // A gist's branch is its words, so there is only one thing to leave out.
  card.querySelector("[data-action=exclude]").hidden = "words" in branch.dataset;
  for (const link of card.querySelectorAll("[data-action]")) link.href = actionAddress(branch, link.dataset.action);

  const label = branch.querySelector(".wt-target").getBoundingClientRect();
  // On the keyword's side, where it hides none of the branch's children, with its links level with the label.
  const growsRight = label.left > document.querySelector("#tree .wt-root").getBoundingClientRect().left;
  const left = growsRight ? label.left - card.offsetWidth : label.right;
  const fits = left >= 0 && left + card.offsetWidth <= innerWidth;
  const top = (fits ? label.bottom + 12 : label.top) - card.offsetHeight;
  card.style.left = `${Math.max(0, Math.min(left, innerWidth - card.offsetWidth))}px`;
  card.style.top = `${Math.max(0, top)}px`;
}

document.addEventListener("pointermove", (event) => {
  if (event.pointerType === "touch" || event.buttons) return;
  const branch = event.target.closest?.("#tree [data-node]");
  if (branch || card.contains(event.target)) point(branch ?? pointed);
  else if (pointed) {
    // A moment's grace, for the way from the branch to the card's links.
    clearTimeout(leaving);
    leaving = setTimeout(point, 160, null);
  }
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(":focus-visible")) requestAnimationFrame(() => point(target.closest("#tree [data-node]")));
});
document.addEventListener("keydown", (event) => event.key === "Escape" && point(null));
document.addEventListener("wheel", () => point(null), { passive: true });
document.addEventListener("wordtree:view", ({ detail: { quiet } }) => {
  const key = quiet && pointed?.dataset.key;
  point(null);
  if (key) point(branches().find((each) => each.dataset.key === key) ?? null);
});

export function pointedBranch() {
  return pointed;
}
