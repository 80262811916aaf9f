// Follows the end of the transcript, unless the user has scrolled up to read.
import { find } from "./dom.js";

const transcript = find("#transcript");
let following = true;
let lastTop = 0;

export function followTranscript() {
  following = true;
  transcript.scrollTop = transcript.scrollHeight;
  lastTop = transcript.scrollTop;
}

transcript.addEventListener("scroll", () => {
  const { scrollTop, scrollHeight, clientHeight } = transcript;
  const atEnd = scrollHeight - scrollTop - clientHeight < 32;
  following = atEnd || (following && scrollTop >= lastTop);
  lastTop = scrollTop;
});

const observer = new ResizeObserver(() => following && followTranscript());
for (const box of [transcript, ...transcript.children]) observer.observe(box);
