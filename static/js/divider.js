import { find } from "./dom.js";
import { workbench } from "./task.js";

const divider = find("#divider");

/** @param {number} percent */
function split(percent) {
  const bounded = Math.min(Math.max(percent, Number(divider.ariaValueMin)), Number(divider.ariaValueMax));
  workbench.style.setProperty("--split", `${bounded}%`);
  divider.ariaValueNow = bounded.toFixed(1);
  localStorage.setItem("split", divider.ariaValueNow);
}

divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
divider.addEventListener("mousedown", (event) => event.preventDefault());

divider.addEventListener("pointermove", (event) => {
  if (divider.hasPointerCapture(event.pointerId)) split((100 * event.clientX) / innerWidth);
});

divider.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -2, ArrowRight: 2 }[event.key];
  if (step) split(Number(divider.ariaValueNow) + step);
});

split(Number(localStorage.getItem("split") ?? divider.ariaValueNow));
