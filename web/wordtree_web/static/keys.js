// The keyboard. The tree is one stop for Tab, and the arrows move within it.
import { actionAddress, pointedBranch } from "./branches.js";
import { visit } from "./navigate.js";
import { zoomBy } from "./viewport.js";

const ACTIONS = new Map([["k", "root"], ["x", "exclude"], ["l", "word"]]);
const ZOOMS = new Map([["+", "in"], ["=", "in"], ["-", "out"], ["0", "fit"]]);
const marks = () => [...document.querySelectorAll("#tree a")];
const middleOf = (element) => {
  const box = element.querySelector("text").getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
};

function makeStop(chosen) {
  for (const mark of marks()) mark.setAttribute("tabindex", mark === chosen ? "0" : "-1");
}

function neighbour(mark, key) {
  const all = marks();
  const { node, parent } = mark.dataset;
  const side = parent.split("-")[0];
  const ours = all.filter((each) => each.dataset.parent.split("-")[0] === side);
  if (key === "Home" || key === "End") return ours.at(key === "Home" ? 0 : -1);
  if (key === "ArrowUp" || key === "ArrowDown") {
    const step = key === "ArrowDown" ? 1 : -1;
    const siblings = ours.filter((each) => each.dataset.parent === parent);
    return siblings[siblings.indexOf(mark) + step] ?? ours[ours.indexOf(mark) + step];
  }
  const growsRight = middleOf(mark).x > middleOf(document.querySelector("#tree .wt-root")).x;
  if ((key === "ArrowRight") === growsRight) return all.find((each) => each.dataset.parent === node);
  const across = all.find((each) => !ours.includes(each));
  return all.find((each) => each.dataset.node === parent) ?? across;
}

/** The address one word nearer the whole tree. */
function upwards(side) {
  const trail = [...document.querySelectorAll("#trail a")];
  const root = trail.indexOf(document.getElementById("zoom-out"));
  const url = new URL(location.href);
  if (root < 0) return null;
  if (!url.searchParams.has(side)) side = side === "after" ? "before" : "after";
  const steps = side === "after" ? trail.slice(root + 1) : trail.slice(0, root).reverse();
  if (steps.length > 1) return steps.at(-2).href;
  for (const name of [side, `skip_${side}`, "offset"]) url.searchParams.delete(name);
  return url;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const mark = event.target.closest("#tree a");
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const branch = pointedBranch() ?? (mark?.dataset.node ? mark : null);
  if (key === "/") document.getElementById("q").select();
  else if (branch && ACTIONS.has(key)) visit(actionAddress(branch, ACTIONS.get(key)));
  else if (!mark) return;
  else if (ZOOMS.has(key)) zoomBy(ZOOMS.get(key));
  else if (key === "Backspace") {
    const address = upwards(mark.dataset.parent.split("-")[0]);
    if (address) visit(address);
  } else if (/^(Arrow|Home|End)/.test(key)) {
    const next = neighbour(mark, key);
    next?.focus({ preventScroll: true });
    next?.querySelector("text").scrollIntoView({ block: "nearest", inline: "nearest" });
  } else return;
  if (key === "/") document.getElementById("q").focus();
  event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => target.matches("#tree a") && makeStop(target));
const reset = () => makeStop(document.querySelector("#tree [aria-current]") ?? marks()[0]);
document.addEventListener("wordtree:view", reset);
reset();
