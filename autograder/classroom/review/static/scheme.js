// The rubric and the reused comments beside an answer, and the dialog that changes them.

import { $, call, element, onSubmit } from "./common.js";
import { choice, readScore, tickedScore } from "./marks.js";

export const RUBRIC_KEYS = [..."qwertyui"];
export const COMMENT_KEYS = [..."asdfghl"];
const dialog = $("#wording");
let editing;
let drawn = "";

function openDialog(list, entry) {
  const { text, points, drop } = $("form", dialog).elements;
  editing = { list, id: entry?.id };
  $("h3", dialog).textContent = !entry ? "Add an item" : list === "rubric" ? "Change this item" : "Reword this comment";
  $(".quiet", dialog).textContent = entry ? "Every mark that uses it will follow." : "Marks given so far stay as they are.";
  text.value = entry?.text ?? "";
  points.value = entry?.points ?? "";
  points.parentElement.hidden = list !== "rubric";
  drop.hidden = !entry || Boolean(entry.master);
  dialog.showModal();
}

function row(button, list, entry) {
  const edit = { type: "button", className: "link", tabIndex: -1, ariaLabel: `Edit: ${entry.text}`, onclick: () => openDialog(list, entry) };
  return element("div", {}, button, element("button", edit, "Edit"));
}

export function showScheme({ rubric, comments }, met, tick, reuse) {
  if (!dialog) return;
  const wanted = JSON.stringify([rubric, comments]);
  if (wanted !== drawn) {
    drawn = wanted;
    const worth = (each) => (each.met ? tickedScore(each.met, rubric, Number($("#possible").textContent)) : each.score);
    const items = rubric.map((item, at) => row(choice(RUBRIC_KEYS[at] ?? "", item.text, `+${item.points}`, () => tick(item)), "rubric", item));
    const used = comments.map((each) => row(choice(COMMENT_KEYS[each.slot] ?? "", each.text, String(worth(each)), () => reuse(each)), "comments", each));
    const none = element("p", { className: "quiet" }, "Each comment that you save is offered here, with its score.");
    $("#rubric").replaceChildren(...items);
    $("#comments").replaceChildren(...(used.length ? used : [none]));
  }
  $("#rubric").querySelectorAll(".choice").forEach((button, at) => button.setAttribute("aria-pressed", Boolean(met?.includes(rubric[at].id))));
}

export function allowEditing(afterwards) {
  if (!dialog) return;
  const send = (change) => call(`${location.pathname}/${editing.list}`, { id: editing.id, ...change }).then(afterwards);
  const attempt = onSubmit(dialog, ({ text, points }) => {
    if (editing.list === "rubric" && !/\d/.test(points.value)) throw new Error("Give the item its points.");
    const possible = Number($("#possible").textContent);
    return send({ text: text.value, points: editing.list === "rubric" ? readScore(points.value, possible) : 0 });
  });
  const { text, drop } = $("form", dialog).elements;
  drop.addEventListener("click", () => attempt(() => send({ remove: true })));
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    text.form.requestSubmit();
  });
  $("#add-item").addEventListener("click", () => openDialog("rubric"));
}
