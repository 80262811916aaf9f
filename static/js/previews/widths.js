// Gives the page a device's width, scaled down where the pane is narrower. A second press fills the pane again.
import { find, on } from "../dom.js";

const stage = find("#preview-stage");
let width = 0;

function fit() {
  stage.classList.toggle("sized", width > 0);
  stage.style.setProperty("--width", `${width}px`);
  stage.style.setProperty("--scale", String(Math.min(1, stage.clientWidth / (width || 1))));
}

on("click", ".preview-tools [data-width]", (pressed) => {
  width = pressed.ariaPressed === "true" ? 0 : Number(pressed.dataset.width);
  for (const button of document.querySelectorAll(".preview-tools [data-width]")) {
    button.ariaPressed = String(Number(button.getAttribute("data-width")) === width);
  }
  fit();
});

new ResizeObserver(fit).observe(stage);
