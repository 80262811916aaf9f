// The cookie reaches every port of this host name. This secret stays with this origin, and writes need it.
const delivered = location.hash.match(/^#login=(\w+)$/);
if (delivered) {
  localStorage.setItem("secret", delivered[1]);
  history.replaceState(null, "", location.pathname + location.search);
}

export const secret = () => localStorage.getItem("secret") ?? "";

export const secretHeader = () => ({ "X-Kandev-Secret": secret() });

export function logInAgain() {
  location.assign(`/login?next=${encodeURIComponent(location.pathname + location.search)}`);
}

if (!secret() && !document.querySelector("[data-login]")) logInAgain();
