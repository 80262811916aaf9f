// Adds an agent's words as they come, and follows the end unless the user has scrolled up to read.
import { find } from "./dom.js";

const NODES_IN_A_GROUP = 100;
const transcript = find("#transcript");
let following = true;
let lastTop = 0;

const isAtEnd = () => transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 32;

export function followTranscript() {
  following = true;
  transcript.scrollTop = transcript.scrollHeight;
  lastTop = transcript.scrollTop;
}

transcript.addEventListener("scroll", () => {
  following = isAtEnd() || (following && transcript.scrollTop >= lastTop);
  lastTop = transcript.scrollTop;
});

// What the user unfolds stays where it is. Following goes on if the end is still in view.
transcript.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest("summary"))) return;
  following = false;
  requestAnimationFrame(() => {
    following = isAtEnd();
  });
});

// Not through htmx, whose events make every part of the page look for changes. Settled blocks come
// once; only the tail after them is replaced.
document.addEventListener("page.words", (event) => {
  const words = /** @type {CustomEvent} */ (event).detail;
  const prose = document.getElementById(`prose-${words.id}`);
  if (prose && words.first) prose.innerHTML = '<div class="prose"></div>';
  const tail = prose?.lastElementChild;
  if (!prose || !tail) return;
  tail.insertAdjacentHTML("beforebegin", words.settled);
  tail.innerHTML = words.tail;
  groupSettled(prose);
});

/** The browser neither lays out nor paints a group that is out of view. @param {Element} prose */
function groupSettled(prose) {
  const loose = [...prose.childNodes].filter((node) => !(node instanceof HTMLDivElement));
  const groups = [];
  while (loose.length >= NODES_IN_A_GROUP) {
    const group = Object.assign(document.createElement("div"), { className: "prose" });
    loose[0].before(group);
    group.append(...loose.splice(0, NODES_IN_A_GROUP));
    groups.push(group);
  }
  const heights = groups.map((group) => group.getBoundingClientRect().height);
  for (const [index, { style }] of groups.entries()) {
    style.containIntrinsicHeight = `auto ${heights[index]}px`;
    style.contentVisibility = "auto";
  }
}

const observer = new ResizeObserver(() => following && followTranscript());
for (const box of [transcript, ...transcript.children]) observer.observe(box);
