// Which page this is, and moving to another.
import { bounded, limits } from "../workbench.js";

/** The frame's own history: `history` is shared with the workbench. @type {any} */
const navigation = Reflect.get(window, "navigation");

export function currentPage() {
  const hashRoute = location.hash.match(/^#!?\/[^?]*/)?.[0];
  return {
    route: bounded(location.pathname + location.search, limits.route_chars),
    hash_route: hashRoute ? bounded(hashRoute, limits.route_chars) : null,
    title: bounded(document.title),
  };
}

/** @param {(moved: boolean) => void} onChange */
export function watchPage(onChange) {
  let known = currentPage();
  const compare = () => {
    const page = currentPage();
    const moved = page.route !== known.route || page.hash_route !== known.hash_route;
    const retitled = page.title !== known.title;
    known = page;
    if (moved || retitled) onChange(moved);
  };
  new MutationObserver(compare).observe(document.head, {
    subtree: true,
    childList: true,
    characterData: true,
  });
  if (navigation) navigation.addEventListener("currententrychange", compare);
  // Nothing else announces pushState.
  else setInterval(compare, 250);
}

/** @returns {string} */
export function historyEntry() {
  return navigation?.currentEntry?.key ?? "";
}

/**
 * @param {string} to
 * @param {string} firstEntry Entries before it belong to an earlier load of the workbench, and would bring that back.
 */
export function navigate(to, firstEntry) {
  if (to === "reload") location.reload();
  else if (to === "back") traverse("back", navigation?.canGoBack && historyEntry() !== firstEntry);
  else if (to === "forward") traverse("forward", navigation?.canGoForward);
  // Joined as text, so that "//host" stays a path.
  else if (to.startsWith("/")) location.assign(location.origin + to);
}

/** @param {"back" | "forward"} direction @param {boolean | undefined} possible */
function traverse(direction, possible) {
  if (possible) navigation[direction]();
  else if (!navigation) history[direction]();
}
