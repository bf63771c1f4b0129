// The main page's scripts. The server draws everything; these only make it quick and direct to use.
import "./branches.js";
import "./brush.js";
import "./complete.js";
import "./keys.js";
import "./menus.js";
import "./teach.js";
import "./upload.js";
import "./viewport.js";

export { refresh } from "./navigate.js";
