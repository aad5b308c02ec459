// What every page does: talk to the server, know the marker's name, and stay up to date.

export const $ = (selector, within = document) => within.querySelector(selector);
export const PULSE_MS = 1500;
const DOWN = "smac review is not running. Start it on the same port and open its address in another tab; this page then goes on.";

/** Students' text only ever goes in as text, unless the server has rendered it. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(target, text) {
  if (target.textContent !== (text ?? "")) target.textContent = text;
  target.hidden = !text;
}

/** GET, or POST if there is a body. Every reply also says whether the banner is still true. */
export async function call(address, body, options = {}) {
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address, { ...sent, ...options }).catch(() => null);
  if (!response || response.status === 403) {
    const problem = response ? "smac review was started again. Open its new address in another tab; this page then goes on." : DOWN;
    say($("#warning"), problem);
    throw new Error(problem);
  }
  const reply = await response.json().catch(() => ({ error: "The server could not do that. Its terminal says why." }));
  if (!response.ok) throw new Error(reply.error);
  if ("warning" in reply) say($("#warning"), reply.warning);
  return reply;
}

/** Runs `work` again and again, never two at once. */
export function every(milliseconds, work) {
  setTimeout(() => work().catch(() => {}).then(() => every(milliseconds, work)), milliseconds);
}

/** A dialog's form, which closes once `work` has succeeded and else shows why not. */
export function onSubmit(dialog, work) {
  const form = $("form", dialog);
  const attempt = async (task) => {
    try {
      await task(form.elements);
      dialog.close();
    } catch (error) {
      say($(".problem", form), error.message);
    }
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(work);
  });
  form.elements.cancel?.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => say($(".problem", form), ""));
  return attempt;
}

export function askName() {
  if (!$("#marker-name").dataset.name) $("#naming").showModal();
}

export function warnOnLeaving(hasUnsaved) {
  addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
}

const liveParts = [...document.querySelectorAll("[data-live]")];
const lastSent = new Map(liveParts.map((part) => [part.id, part.innerHTML]));
let version = Number(document.body.dataset.version);
let asked = 0;

/** Fetches this page again, and puts in the live parts that have changed. */
export async function refresh() {
  const turn = ++asked;
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== asked) return;
  if (response.status === 404) location.assign("/");
  if (!response.ok) return;
  version = Number(page.body.dataset.version);
  for (const part of liveParts) {
    const fresh = page.getElementById(part.id);
    if (!fresh || fresh.innerHTML === lastSent.get(part.id)) continue;
    lastSent.set(part.id, fresh.innerHTML);
    for (const each of part.querySelectorAll("details[id]")) page.getElementById(each.id)?.toggleAttribute("open", each.open);
    const focused = part.contains(document.activeElement) && document.activeElement.href;
    part.replaceChildren(...fresh.childNodes);
    [...part.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
  dispatchEvent(new CustomEvent("refreshed", { detail: page }));
}

// A page with a queue calls by itself.
if (!$("#queue")) {
  every(PULSE_MS, async () => {
    const pulse = await call("/pulse");
    if (liveParts.length && pulse.version !== version) await refresh();
  });
}

// The cookie has the token now, so it need not stay in the address bar.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

$("#names").addEventListener("click", async ({ currentTarget }) => {
  await call(`/names/${currentTarget.getAttribute("aria-checked") === "true" ? "shown" : "hidden"}`, {});
  location.reload();
});

$("#marker-name").addEventListener("click", () => $("#naming").showModal());
onSubmit($("#naming"), async () => {
  const { name } = await call("/marker", { name: $("#own-name").value });
  $("#marker-name").dataset.name = name;
  $("#marker-name").textContent = `Marking as ${name}`;
});
