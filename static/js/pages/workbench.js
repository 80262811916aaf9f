import "./shell.js";
import "../panes.js";
import "../divider.js";
import "../transcript.js";
import "../composer.js";
import "../editors.js";
import "../plan.js";
import "../review/main.js";
import "../commands.js";
import "../capture/modes.js";
import "../capture/markers.js";
import "../title.js";
import { find } from "../dom.js";
import { subscribe } from "../live.js";
import { sessionId, taskId } from "../task.js";

// From where the transcript has come to, so that a reconnect catches up.
subscribe("page.subscribe", () => {
  const { revision, position } = find("#cursor").dataset;
  return { task_id: taskId, session_id: sessionId, revision: Number(revision), position: Number(position) };
});

// After htmx, which starts from a timer.
setTimeout(() => document.body.toggleAttribute("data-ready", true));
