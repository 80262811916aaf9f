// The tab's title says when an agent is waiting for the user.
function retitle() {
  const waiting = document.querySelector("[data-state=WAITING_FOR_INPUT]")?.textContent;
  const parts = [waiting && `● ${waiting}`, document.querySelector("[data-title]")?.textContent, "Kandev"];
  document.title = parts.filter(Boolean).join(" · ");
}

document.addEventListener("htmx:after:swap", retitle);
retitle();
