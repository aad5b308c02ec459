// What a plain form can't do: keys, drafts, and saying that the server is away.
// Nothing here ever changes which answer is on screen. Only opening another page does.

const $ = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const ticks = (form) => all("[name=met]", form);
const DRAFTS = `smac drafts ${new URL(".", location).pathname}`;
let leaving = false;

// Drafts. An edit to a mark stays in this tab until it is saved or dropped.

const readDrafts = () => JSON.parse(sessionStorage.getItem(DRAFTS) ?? "{}");

function storeDraft(form, draft) {
  sessionStorage.setItem(DRAFTS, JSON.stringify({ ...readDrafts(), [form.dataset.draft]: draft }));
  showDrafts();
}

function noteEdit(form) {
  const { score, comment, seen } = form.elements;
  const met = ticks(form).filter((box) => box.checked).map((box) => box.value);
  // With `seen`, a draft that is taken up later still can't bury a mark that came meanwhile.
  const fields = { score: score.value, comment: comment.value, seen: seen.value };
  storeDraft(form, { fields, met, title: document.title, address: location.href });
  $("#refusal").replaceChildren();
}

function restoreDraft(form) {
  const draft = readDrafts()[form.dataset.draft];
  if (!draft) return;
  for (const [name, value] of Object.entries(draft.fields)) form.elements[name].value = value;
  for (const box of ticks(form)) box.checked = draft.met.includes(box.value);
}

function showDrafts() {
  const drafts = readDrafts();
  for (const form of all("form[data-draft]")) {
    form.classList.toggle("edited", form.dataset.draft in drafts);
    delete drafts[form.dataset.draft];
    const points = ticks(form).filter((box) => box.checked).map((box) => Number(box.dataset.points));
    const sum = Math.min(points.reduce((a, b) => a + b, 0), Number(form.dataset.possible));
    form.elements.score.placeholder = points.length ? String(Number(sum.toFixed(4))) : "";
  }
  const links = Object.values(drafts).map(({ title, address }) =>
    Object.assign(document.createElement("a"), { href: address, textContent: title.split(" · ")[0] }));
  $("#unsaved").hidden = !links.length;
  $("#unsaved span").replaceChildren(...links);
}

// A score is either ticked or typed.
addEventListener("input", ({ target }) => {
  const form = target.form;
  if (!form?.dataset.draft) return;
  if (target.name === "met") form.elements.score.value = "";
  if (target.name === "score") for (const box of ticks(form)) box.checked = false;
  noteEdit(form);
});

/** Adds a comment that was used before. It brings its score, unless one has just been given. */
function reuseComment(form, { comment: words, score: points, met }) {
  const { score, comment } = form.elements;
  const isReused = all("[data-comment]").some((button) => button.dataset.comment === comment.value);
  const typed = isReused ? "" : comment.value.trim();
  const isScored = score.value !== score.defaultValue || ticks(form).some((box) => box.checked !== box.defaultChecked);
  if (!typed.includes(words)) comment.value = `${typed}\n${words}`.trim();
  if (isReused || !isScored) {
    for (const box of ticks(form)) box.checked = JSON.parse(met).includes(Number(box.value));
    score.value = ticks(form).some((box) => box.checked) ? "" : points;
  }
  noteEdit(form);
  score.focus({ preventScroll: true });
}

addEventListener("click", ({ target }) => {
  const button = target.closest("a, button");
  if (button?.matches("[data-comment]")) reuseComment(button.form, button.dataset);
  if (button?.matches("[data-drop]")) storeDraft(button.form ?? $("form.edited"), undefined);
  if (button?.matches("[data-drop], #forget-drafts, a")) leaving = true;
  if (button?.matches("#forget-drafts")) sessionStorage.removeItem(DRAFTS);
  if (button?.matches("[data-drop], #forget-drafts")) location.reload();
  if (button?.matches("[data-close]")) $("#refusal").replaceChildren();
});

addEventListener("beforeunload", (event) => {
  if (!leaving && Object.keys(readDrafts()).length) event.preventDefault();
  leaving = false;
});

// Keys. An element with `data-key` is clicked by that key.

function press(event) {
  const { target, shiftKey, repeat } = event;
  const key = event.key.toLowerCase();
  const score = $("#marking")?.elements.score;
  if (key === "enter" && !shiftKey && target.matches("[data-draft] :is(input, textarea)")) {
    // A held Enter must not run through the class.
    if (!repeat) target.form.requestSubmit($(".save", target.form));
    return true;
  }
  if (key === "escape" && $("#refusal *")) return $("#refusal").replaceChildren(), true;
  if (target.matches("textarea, select, input:not([type=checkbox], #marking *)")) {
    if (key === "escape") score?.focus();
    return false;
  }
  if (/^[\d.,]$/.test(key) && score && target !== score) score.focus(), score.select();
  const control = all("[data-key]").find((element) => element.dataset.key.split(" ").includes(key));
  if (control?.matches("textarea, [type=search]")) control.focus();
  else if (!repeat) control?.click();
  return Boolean(control);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // Keys that are pressed while a mark is on its way are for no one.
  if ($("form[data-draft].htmx-request, form.saved") || press(event)) event.preventDefault();
});

// The week. A server in a container may have another zone than the course.

addEventListener("DOMContentLoaded", () => {
  for (const zone of all("input[name=zone]")) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
});

// New work changes what the forms offer. A reload must not lose what was typed in them.
let hasTyped = false;
addEventListener("input", () => (hasTyped = true));
addEventListener("htmx:afterSettle", () => hasTyped || leaving || $("#outdated")?.click());

addEventListener("change", ({ target }) => {
  const most = target.dataset.mostMb;
  const size = [...(target.files ?? [])].reduce((sum, file) => sum + file.size, 0);
  if (most) target.setCustomValidity(size > most * 1e6 ? `An upload may have up to ${most} MB.` : "");
});

// The server.

addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr } }) => {
  if (!xhr.getResponseHeader("HX-Redirect")) return;
  leaving = true;
  const form = elt.matches("[data-draft]") ? elt : $(`[data-draft="${CSS.escape(elt.dataset.settles ?? "")}"]`);
  form?.classList.add("saved");
  if (form) storeDraft(form, undefined);
});

addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if (xhr.status === 413 && !xhr.getResponseHeader("X-Review")) {
    const textContent = "That upload is larger than the review or its proxy allows.";
    return $("#refusal").replaceChildren(Object.assign(document.createElement("p"), { className: "notice failed", textContent }));
  }
  // Only the review's own replies have this header. Any other comes from a proxy, or is none.
  $("#away").hidden = Boolean(xhr.getResponseHeader("X-Review"));
});

addEventListener("DOMContentLoaded", () => {
  all("form[data-draft]").forEach(restoreDraft);
  showDrafts();
  // On a phone the focus would bring up a keyboard over the answer.
  if (matchMedia("(pointer: coarse)").matches) return;
  $("#marking")?.elements.score.focus({ preventScroll: true });
  $("#marking")?.elements.score.select();
});

// A page that the Back button brings from memory would show an old mark.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
