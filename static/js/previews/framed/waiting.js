// Runs in the page that stands in for an app that is down, and brings the app back.
async function tryAgain() {
  const answer = await fetch(location.href, { method: "HEAD", redirect: "manual" }).catch(() => null);
  if (!answer || answer.headers.has("Kandev-Waiting")) setTimeout(tryAgain, 500);
  // Replacing never posts a form again, but with a fragment it would only scroll.
  else if (location.href.includes("#")) location.reload();
  else location.replace(location.href);
}

setTimeout(tryAgain, 500);
