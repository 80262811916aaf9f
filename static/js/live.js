// Keeps the page current: subscribes on every connection, from where the transcript has come to.
import { htmx } from "./htmx.js";
import "../vendor/htmx/hx-ws.min.js";
import { find, on } from "./dom.js";
import { logInAgain, secret } from "./login.js";
import { onPush, sessionId, taskId } from "./task.js";

const LOGGED_OUT = 4401;
const socket = find("#socket");

Object.assign(htmx.config, {
  ws: {
    protocols: ["kandev", `secret.${secret()}`],
    pauseOnBackground: false,
    reconnectMaxDelay: 3000,
    reconnectCodes: Array.from({ length: 16 }, (_none, index) => 1000 + index),
  },
});

on("htmx:ws:after:connection", "#socket", (_socket, { detail }) => {
  const { revision, position } = find("#cursor").dataset;
  const payload = {
    task_id: taskId,
    session_id: sessionId,
    revision: Number(revision),
    position: Number(position),
  };
  detail.connection.socket.send(JSON.stringify({ type: "request", action: "page.subscribe", payload }));
});

// Answers are JSON; only fragments are for the page.
on("htmx:ws:before:message:incoming", "#socket", (_socket, event) => {
  if (event.detail.message.data.startsWith("{")) event.preventDefault();
});

on("htmx:ws:close", "#socket", async (_socket, { detail }) => {
  find("#connection").hidden = false;
  socket.removeAttribute("data-live");
  // A refused handshake looks like any other failure, so ask why.
  const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
  if (detail.code === LOGGED_OUT || answer?.status === 401) logInAgain();
});

onPush(() => {
  find("#connection").hidden = true;
  socket.setAttribute("data-live", "");
});

htmx.process(socket);
htmx.trigger(socket, "connect");
