// Waits for a hot reload to finish: nothing says when it has, but the page falls quiet.

const QUIET = 500;
/** A clock or a spinner never falls quiet. */
const LONGEST = 3000;

export async function settled() {
  const deadline = performance.now() + LONGEST;
  let stirred = false;
  const stir = () => {
    stirred = true;
  };
  const changes = new MutationObserver(stir);
  changes.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const downloads = new PerformanceObserver(stir);
  downloads.observe({ type: "resource" });
  addEventListener("scroll", stir, true);
  do {
    stirred = false;
    await new Promise((resolve) => setTimeout(resolve, QUIET));
  } while ((stirred || isUnderWay()) && performance.now() < deadline);
  changes.disconnect();
  downloads.disconnect();
  removeEventListener("scroll", stir, true);
}

function isUnderWay() {
  const ending = (/** @type {Animation} */ animation) =>
    animation.playState === "running" && animation.effect?.getComputedTiming().endTime !== Infinity;
  return (
    document.readyState !== "complete" ||
    document.fonts.status === "loading" ||
    document.getAnimations().some(ending)
  );
}
