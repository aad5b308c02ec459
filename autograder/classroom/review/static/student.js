// Change one student's scores, beside their feedback page.

import { $, askName, refresh, say, warnOnLeaving } from "./common.js";
import { choice, conflictText, draftOf, sameDraft, saveMark, showEarlier, showHistory, toggled, withTyped } from "./marks.js";

const read = (page) => JSON.parse($("#data", page).textContent);
let data = read(document);
const forms = [...document.querySelectorAll("form.override")];

forms.forEach((form, at) => {
  const { score, comment, keep, unmark } = form.elements;
  // While there is an edit, this stays as it was, so that saving finds any conflict.
  let standing = data.standings[at];
  let draft = draftOf(standing.mark);
  let saving = false;
  const rubric = () => data.rubrics[standing.question] ?? [];
  const edited = () => !sameDraft(draft, draftOf(standing.mark));

  function show() {
    if (score.value !== draft.score) score.value = draft.score;
    if (comment.value !== draft.comment) comment.value = draft.comment;
    form.classList.toggle("partial", edited());
    form.classList.toggle("passed", !edited() && Boolean(standing.mark));
    say($(".badge", form), edited() ? "Not saved" : standing.mark ? "Saved" : "");
    say($(".possible", form), String(standing.possible));
    showEarlier($(".earlier", form), standing.earlier);
    showHistory($(".history", form), standing.history);
    keep.hidden = !standing.earlier;
    unmark.hidden = !standing.mark && !standing.earlier;
    $(".choices", form).replaceChildren(...rubric().map(item));
  }

  function item({ id, text, points }) {
    const button = choice(null, text, `+${points}`, () => {
      draft = toggled(draft, id, rubric(), standing.possible);
      show();
      score.focus();
    });
    button.setAttribute("aria-pressed", Boolean(draft.met?.includes(id)));
    return button;
  }

  function reset() {
    standing = data.standings[at];
    draft = draftOf(standing.mark);
    say($(".problem", form), "");
    show();
  }

  async function save(given) {
    if (saving) return;
    saving = true;
    const typed = draft;
    try {
      const reply = await saveMark(standing, given, false);
      say($(".problem", form), reply.saved ? "" : conflictText(standing, reply.standing));
      standing = data.standings[at] = reply.standing;
      if (reply.saved && draft === typed) draft = draftOf(standing.mark);
      refresh();
    } catch (error) {
      say($(".problem", form), error.message);
    }
    saving = false;
    show();
  }

  score.addEventListener("input", () => {
    draft = withTyped(draft, score.value, rubric(), standing.possible);
    show();
  });
  comment.addEventListener("input", () => {
    draft = { ...draft, comment: comment.value };
    show();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(draft);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") reset();
    if (event.key === "Enter" && event.target === comment && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      save(draft);
    }
  });
  keep.addEventListener("click", () => save(draftOf(standing.earlier.mark)));
  unmark.addEventListener("click", () => save(null));
  form.follow = () => edited() || saving || reset();
  show();
});

addEventListener("refreshed", ({ detail: page }) => {
  const before = data;
  data = read(page);
  const questions = ({ standings }) => String(standings.map(({ question }) => question));
  if (questions(before) !== questions(data)) return location.reload();
  if (JSON.stringify(before) !== JSON.stringify(data)) forms.forEach((form) => form.follow());
  if (before.stamp !== data.stamp) $("iframe").contentWindow.location.replace($("iframe").src);
});

warnOnLeaving(() => forms.some((form) => form.classList.contains("partial")));
askName();
