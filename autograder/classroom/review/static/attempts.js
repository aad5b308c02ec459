// Decide which attempt counts, and who is who.

import { $, call, refresh, say } from "./common.js";

async function decide(kind, subject) {
  try {
    const { address } = await call(location.pathname, { kind, subject });
    say($("#problem"), "");
    $("#join")?.reset();
    if (address === location.pathname) await refresh();
    else location.assign(address);
  } catch (error) {
    say($("#problem"), error.message);
    $("#problem").scrollIntoView({ block: "center" });
  }
}

$("#attempts").addEventListener("click", ({ target }) => {
  if (target.dataset.kind) decide(target.dataset.kind, target.dataset.subject);
});

$("#join")?.addEventListener("submit", (event) => {
  event.preventDefault();
  decide("join", $("#other").value);
});
