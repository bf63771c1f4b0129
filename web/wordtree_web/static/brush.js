// Choosing dates by dragging across the timeline, or with Shift and the arrows. One bar alone is a plain link.
import { hrefOf, visit } from "./navigate.js";

const bars = () => [...document.querySelectorAll("#timeline .wt-bar")];
let anchor = null;

function brush(to) {
  const all = bars();
  const [first, last] = [all.indexOf(anchor), all.indexOf(to)].sort((one, other) => one - other);
  all.forEach((bar, place) => bar.classList.toggle("brushed", first < last && place >= first && place <= last));
}

function choose() {
  const brushed = bars().filter((bar) => bar.matches(".brushed"));
  anchor = null;
  if (brushed.length) {
    const [first, last] = [brushed[0], brushed.at(-1)].map((bar) => new URL(hrefOf(bar), location.href));
    first.searchParams.set("until", last.searchParams.get("until"));
    visit(first);
  }
  return brushed.length > 0;
}

function barAt(x) {
  return bars().findLast((bar) => bar.querySelector(".wt-target").getBoundingClientRect().left <= x) ?? bars()[0];
}

document.addEventListener("pointerdown", (event) => {
  anchor = event.target.closest("#timeline svg") && !event.button ? barAt(event.clientX) : null;
});
document.addEventListener("pointermove", (event) => anchor && event.buttons && brush(barAt(event.clientX)));
document.addEventListener("pointerup", () => anchor && choose());
document.addEventListener("click", (event) => {
  if (event.target.closest("#timeline svg")?.querySelector(".brushed")) event.preventDefault();
}, true);

document.addEventListener("keydown", (event) => {
  const bar = event.target.closest("#timeline .wt-bar");
  if (bar && event.key === "Enter" && choose()) event.preventDefault();
  if (!bar || !["ArrowLeft", "ArrowRight"].includes(event.key)) return;
  event.preventDefault();
  const next = bars()[bars().indexOf(bar) + (event.key === "ArrowRight" ? 1 : -1)] ?? bar;
  anchor = event.shiftKey ? (anchor ?? bar) : next;
  brush(next);
  next.focus();
});

function prepare() {
  const outside = JSON.parse(document.getElementById("timeline")?.dataset.outside ?? "[]");
  bars().forEach((bar, place) => {
    bar.setAttribute("tabindex", place ? "-1" : "0");
    bar.classList.toggle("outside", outside[place]);
  });
}
document.addEventListener("wordtree:view", prepare);
prepare();
