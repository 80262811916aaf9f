// The page's socket, which subscribes again after every reconnect.
import { htmx } from "./htmx.js";
import "../vendor/htmx/hx-ws.min.js";
import { find, on } from "./dom.js";
import { toast } from "./errors.js";
import { logInAgain, secret } from "./login.js";

const LOGGED_OUT = 4401;
const socket = find("#socket");

/**
 * @param {string} action
 * @param {() => object} payload
 * @param {() => unknown} [onNotification]
 */
export function subscribe(action, payload, onNotification) {
  on("htmx:ws:after:connection", "#socket", (_socket, { detail }) => {
    detail.connection.socket.send(JSON.stringify({ type: "request", action, payload: payload() }));
  });

  // htmx swaps the fragments; the rest is JSON.
  on("htmx:ws:before:message:incoming", "#socket", (_socket, event) => {
    const { data } = event.detail.message;
    if (!data.startsWith("{")) return;
    event.preventDefault();
    const frame = JSON.parse(data);
    if (frame.type === "error") toast(frame.payload.message, 8000);
    if (frame.type !== "notification") return;
    document.dispatchEvent(new CustomEvent(frame.action, { detail: frame.payload }));
    showLive(true);
    onNotification?.();
  });

  htmx.process(socket);
  htmx.trigger(socket, "connect");
}

/** @param {boolean} live */
function showLive(live) {
  find("#connection").hidden = live;
  socket.toggleAttribute("data-live", live);
}

Object.assign(htmx.config, {
  ws: {
    protocols: ["kandev", `secret.${secret()}`],
    pauseOnBackground: false,
    reconnectMaxDelay: 3000,
    reconnectCodes: Array.from({ length: 16 }, (_none, index) => 1000 + index),
  },
});

on("htmx:ws:after:message:incoming", "#socket", () => showLive(true));

on("htmx:ws:close", "#socket", async (_socket, { detail }) => {
  showLive(false);
  // A refused handshake looks like any other failure, so ask why.
  const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
  if (detail.code === LOGGED_OUT || answer?.status === 401) logInAgain();
});
