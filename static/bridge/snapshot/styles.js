// The computed styles that explain how an element looks, without those that say nothing.
import { bounded } from "../workbench.js";
import { maskSecrets } from "./secrets.js";

const ALWAYS = "display width height color font-family font-size font-weight line-height".split(" ");
const WHEN_SET = `position margin padding border border-radius background-color background-image box-shadow
  opacity transform overflow visibility z-index text-align text-transform text-decoration-line letter-spacing
  white-space max-width min-height object-fit`.split(/\s+/);
const IN_LAYOUTS = "flex-direction flex-wrap grid-template-columns justify-content align-items gap".split(
  " ",
);
const UNSET =
  /^(?:|none|normal|auto|static|visible|start|fill|0px(?: none .*| solid .*)?|rgba\(0, 0, 0, 0\))$/;

/** @param {Element} element */
export function stylesOf(element) {
  const style = getComputedStyle(element);
  const optional = [
    ...WHEN_SET,
    ...(/flex|grid/.test(style.display) ? IN_LAYOUTS : []),
    ...(style.position === "static" ? [] : ["inset"]),
  ];
  const set = optional.filter((name) =>
    name === "opacity" ? style.opacity !== "1" : !UNSET.test(style.getPropertyValue(name)),
  );
  return Object.fromEntries(
    [...ALWAYS, ...set].map((name) => [name, bounded(maskSecrets(style.getPropertyValue(name)), 200)]),
  );
}
