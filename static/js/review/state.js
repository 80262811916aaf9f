import { find } from "../dom.js";
import { onPush } from "../task.js";

/** Runs when a push has changed this part of the review's state. @param {string} name @param {() => unknown} listener */
export function onChange(name, listener) {
  const read = () => find("#review-state").dataset[name];
  let known = read();
  onPush(() => {
    if (known === read()) return;
    known = read();
    listener();
  });
}
