import "./shell.js";
import "../imports.js";
import "../title.js";
import { subscribe } from "../live.js";

// The list is fetched and not pushed, because it depends on what is being searched for.
subscribe("tasks.subscribe", Object, () =>
  document.getElementById("task-search")?.dispatchEvent(new Event("stale")),
);
