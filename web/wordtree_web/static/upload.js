// Opening files that are dropped on the page, and text that is pasted into it.
import { tell, visit } from "./navigate.js";

const words = document.getElementById("message").dataset;
const cover = document.getElementById("drop");
const form = () => document.getElementById("upload");

async function send(body) {
  const bytes = body.getAll("files").reduce((sum, file) => sum + file.size, 0);
  if (bytes > Number(words.maxUpload)) return tell(words.tooLarge);
  tell(words.reading, { seconds: 3600 });
  const shown = await visit(`/upload${location.search}`, { method: "POST", body });
  // The reason that it failed may be one of these options.
  if (!shown) document.getElementById("upload-options")?.setAttribute("open", "");
}

function sendWith(files, text) {
  const body = new FormData(form() ?? undefined);
  body.delete("files");
  body.set("text", text);
  for (const file of files) body.append("files", file);
  send(body);
}

document.addEventListener("submit", (event) => {
  if (event.target !== form()) return;
  event.preventDefault();
  send(new FormData(form()));
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  cover.hidden = false;
});
document.addEventListener("dragleave", (event) => (cover.hidden ||= !event.relatedTarget));
document.addEventListener("drop", (event) => {
  cover.hidden = true;
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  sendWith(event.dataTransfer.files, "");
});

document.addEventListener("paste", (event) => {
  if (event.target.matches("input, textarea")) return;
  const { files } = event.clipboardData;
  const text = event.clipboardData.getData("text/plain");
  // A spreadsheet offers a picture of its cells beside their text.
  if (text.trim()) sendWith([], text);
  else if (files.length) sendWith(files, "");
});
