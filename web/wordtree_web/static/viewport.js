// Panning and zooming the tree, and gliding its branches from one drawing to the next.

const SMALLEST_LEGIBLE = 0.72;
const COMFORTABLE = 0.88;
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const viewport = () => document.getElementById("viewport");
const picture = () => document.querySelector("#tree svg");
let scale = 1;
let before = new Map();
let scroll = {};
let fitted = "";
let untouched = false;
const placement = () => [scale, viewport().scrollLeft, viewport().scrollTop].join();

function resize(wanted) {
  scale = Math.min(Math.max(wanted, 0.02), 4);
  const { width, height } = picture().viewBox.baseVal;
  picture().setAttribute("width", Math.floor(width * scale));
  picture().setAttribute("height", Math.floor(height * scale));
}

/** Zoom, and keep the point at (x, y) on the screen where it is. */
function zoom(factor, x, y) {
  const frame = viewport().getBoundingClientRect();
  [x, y] = [x ?? frame.x + frame.width / 2, y ?? frame.y + frame.height / 2];
  const old = picture().getBoundingClientRect();
  resize(scale * factor);
  const now = picture().getBoundingClientRect();
  viewport().scrollBy(now.x + ((x - old.x) / old.width) * now.width - x, now.y + ((y - old.y) / old.height) * now.height - y);
}

function fit(smallest) {
  const { width, height } = picture().viewBox.baseVal;
  const view = viewport();
  const across = (view.offsetWidth - 16) / width;
  const down = Math.max(view.offsetHeight - 2, innerHeight * 0.55) / height;
  // Scrolling down is natural, so height gives way before the words get small.
  resize(Math.max(smallest, Math.min(1.15, across, smallest ? Math.max(down, COMFORTABLE) : down)));
  const [frame, root] = [view.getBoundingClientRect(), picture().querySelector(".wt-root").getBoundingClientRect()];
  const whole = picture().getBoundingClientRect();
  // On a narrow screen, start on the keyword and what follows it.
  const narrow = across < smallest * 0.7 && picture().querySelector("[data-parent=after]");
  const left = narrow ? Math.max(root.left, root.right - frame.width * 0.6) - 8 - frame.x : whole.x + whole.width / 2 - frame.x - frame.width / 2;
  // The largest branches are at the top, so stay there unless the keyword would be out of sight.
  const below = root.bottom + view.scrollTop - frame.bottom;
  view.scrollTo(view.scrollLeft + left, below > -40 ? below + Math.min(frame.height / 2, below + 80) : 0);
  fitted = smallest ? placement() : "";
}

function places() {
  const marks = [...document.querySelectorAll("#tree [data-key]")];
  const at = (mark) => mark.querySelector("text").getBoundingClientRect();
  return new Map(marks.length > 400 ? [] : marks.map((mark) => [mark.dataset.key, { mark, box: at(mark) }]));
}

function glide(quiet) {
  for (const [key, { mark, box }] of places()) {
    const old = before.get(key);
    if (quiet && Number(mark.dataset.count) > Number(old?.mark.dataset.count ?? 0)) mark.classList.add("grew");
    if (calm.matches) continue;
    const [dx, dy] = old ? [(old.box.x - box.x) / scale, (old.box.y - box.y) / scale] : [0, 0];
    if (!old) mark.animate({ opacity: [0.25, 1] }, 220);
    else if (Math.hypot(dx, dy) > 1) {
      mark.animate({ transform: [`translate(${dx}px, ${dy}px)`, "none"] }, { duration: quiet ? 450 : 220, easing: "ease-out" });
    }
  }
}

document.addEventListener("wordtree:leaving", () => {
  before = places();
  untouched = Boolean(viewport()) && placement() === fitted;
  scroll = viewport() ? { left: viewport().scrollLeft, top: viewport().scrollTop } : {};
});

document.addEventListener("wordtree:view", ({ detail: { quiet } }) => {
  if (!picture()) return;
  const sameBranches = [...places().keys()].join() === [...before.keys()].join();
  // A growing tree is kept in view until its reader zooms or pans, and then left where they put it.
  if (scroll.top !== undefined && !untouched && (quiet || (sameBranches && before.size))) {
    resize(scale);
    viewport().scrollTo(scroll);
  } else fit(SMALLEST_LEGIBLE);
  glide(quiet);
});

export function zoomBy(how) {
  if (how === "fit") fit(0);
  else zoom(how === "in" ? 1.25 : 0.8);
}

document.addEventListener("click", (event) => {
  const how = event.target.closest("[data-zoom]")?.dataset.zoom;
  if (how) zoomBy(how);
});

document.addEventListener("wheel", (event) => {
  // A pinch on a touchpad arrives as the wheel with Ctrl.
  if (!(event.ctrlKey || event.metaKey) || !event.target.closest("#viewport")) return;
  event.preventDefault();
  zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 160), event.clientX, event.clientY);
}, { passive: false });

// Fingers scroll the tree by themselves; a mouse drags it.
document.addEventListener("pointerdown", (down) => {
  if (down.pointerType !== "mouse" || down.button || !down.target.closest("#tree")) return;
  const view = viewport();
  const [left, top] = [view.scrollLeft, view.scrollTop];
  const done = new AbortController();
  addEventListener("pointermove", (move) => {
    const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
    if (Math.hypot(dx, dy) > 5) view.classList.add("dragging");
    if (view.matches(".dragging")) view.scrollTo(left - dx, top - dy);
  }, { signal: done.signal });
  addEventListener("pointerup", () => {
    done.abort();
    setTimeout(() => view.classList.remove("dragging"));
  }, { signal: done.signal });
});
document.addEventListener("click", (event) => viewport()?.matches(".dragging") && event.preventDefault(), true);
document.addEventListener("dragstart", (event) => event.target.closest?.("#tree, #timeline") && event.preventDefault());

if (picture()) fit(SMALLEST_LEGIBLE);
