// Closing menus when attention moves on, and copying the command.
import { tell } from "./navigate.js";

const opened = () => document.querySelectorAll(".menu[open]");

document.addEventListener("click", async ({ target }) => {
  for (const menu of opened()) if (!menu.contains(target)) menu.open = false;
  if (target.id !== "copy") return;
  const command = document.getElementById("command");
  getSelection().selectAllChildren(command);
  // Without a secure context there is no clipboard, and the selection is left for Ctrl-C.
  const copied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
  if (copied) tell(document.getElementById("message").dataset.copied, { seconds: 2 });
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of opened()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
