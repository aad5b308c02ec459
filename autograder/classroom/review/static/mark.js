// Work through a queue. The server hands out one answer at a time; an edit stays here as a draft until it is saved.

import { $, PULSE_MS, askName, call, element, every, onSubmit, say, warnOnLeaving } from "./common.js";
import { changeText, conflictText, described, draftOf, sameDraft, saveMark, showEarlier, showHistory, toggled, withTicks, withTyped } from "./marks.js";
import { COMMENT_KEYS, RUBRIC_KEYS, allowEditing, showScheme } from "./scheme.js";

const { id: queue, done } = $("#queue").dataset;
const tab = crypto.randomUUID();
const [score, comment, notebook] = [$("#score"), $("#comment"), $("#notebook")];
// By the answer's id: the draft, and how the answer stood when it was begun.
const edits = new Map();
const savedInOrder = [];
// Keys pressed while the server is being asked. They are for the answer that comes next.
const waitingKeys = [];
let state = { answer: null, rubric: [], comments: [] };
let busy = false;
let looks = 0;
let allMembers = false;
// What is wrong with the last try to save, and what has changed under this page.
let [problem, news] = ["", ""];

const studentPage = (id) => `/students/${encodeURIComponent(state.answer.assignment)}/${id}`;
const stored = ({ mark, proposed }) => draftOf(mark ?? { score: proposed });
const draft = () => edits.get(state.answer.id)?.draft ?? stored(state.answer);

/** Asks for an answer, and for all that may have changed. Only the latest reply is used. */
async function look(move, id = state.answer?.id) {
  const turn = ++looks;
  const fresh = await call(`/queues/${queue}`, { tab, turn, move, id, basis: state.answer?.basis, all_members: allMembers });
  if (turn !== looks) return;
  const before = state;
  state = fresh;
  followScheme(before);
  const moved = state.answer?.id !== before.answer?.id;
  if (moved || move !== "stay") [problem, news, allMembers] = ["", "", false];
  else if (state.answer && state.answer.seen !== before.answer.seen) news = changeText(before.answer, state.answer);
  if (move === "stay" && id && state.answer?.id !== id) news = "That answer needs no mark here any more, so another is shown.";
  if (state.answer?.html) $("#answer").innerHTML = state.answer.html;
  show();
  if (state.answer && (moved || move !== "stay") && !$("dialog[open]")) focusScore();
}

/** Drafts follow a changed item or comment, as saved marks do. */
function followScheme(before) {
  for (const edit of edits.values()) {
    const used = before.comments.find(({ text }) => text === edit.draft.comment);
    edit.draft.comment = state.comments.find(({ id }) => id === used?.id)?.text ?? edit.draft.comment;
    if (edit.draft.met && JSON.stringify(before.rubric) !== JSON.stringify(state.rubric)) {
      edit.draft = withTicks(edit.draft, edit.draft.met, state.rubric, edit.standing.possible);
    }
  }
}

function show() {
  const { answer, marked, left, blank, allHeld } = state;
  say($("#progress"), `${marked} of ${marked + left} ${done}`);
  say($("#saving"), edits.size ? `Not saved: ${edits.size}` : "All saved");
  say($("#blank"), blank ? `${blank} more left it blank, which scores 0.` : "");
  $("#finished").hidden = Boolean(left || edits.size);
  $("#all-held").hidden = !allHeld;
  $("#marker").hidden = !answer;
  draw($("#map"), [state.squares, answer?.position], () => state.squares.map(square));
  if (answer) showAnswer(answer);
}

function showAnswer(answer) {
  const now = draft();
  const [kind, words] = edits.has(answer.id) ? ["partial", "Edited, not saved"] : answer.mark ? ["passed", "Saved"] : ["needs_review", "No score yet"];
  say($("#position"), `Answer ${answer.position + 1} of ${state.length}${answer.size > 1 ? `, from ${answer.size} students` : ""}`);
  say($("#state"), words);
  $("#state").className = `badge ${kind}`;
  say($("#problem"), problem);
  say($("#holder"), news || (answer.holder && `${answer.holder} has this answer open.`));
  say($("#twin"), answer.twin && `The same answer from another student was marked ${described(answer.twin)}.`);
  say($("#possible"), String(answer.possible));
  // Setting a field's value moves its caret, so only a new value is set.
  if (comment.value !== now.comment) comment.value = now.comment;
  if (score.value !== now.score) {
    score.value = now.score;
    if (document.activeElement === score) score.select();
  }
  $("#discard").hidden = !edits.has(answer.id);
  $("#unmark").hidden = !answer.mark && !answer.earlier;
  if ($("#settle-all")) say($("#settle-all"), state.left ? `Settle all ${state.left}` : "");
  draw($("#members"), [answer.assignment, answer.members, answer.size], () => members(answer));
  showEarlier($("#earlier"), answer.earlier);
  showHistory($("#history"), answer.history);
  showScheme(state, now.met, tick, reuse);
}

/** Replaces a box's contents only if they would differ, so that a click on them is not lost. */
function draw(box, source, children) {
  if (box.drawn !== (box.drawn = JSON.stringify(source))) box.replaceChildren(...children());
}

function square({ at, size, marked, holder }) {
  const className = `${marked ? "passed" : holder ? "partial" : "needs_review"}${at === state.answer?.position ? " current" : ""}`;
  const title = `Answer ${at + 1}${holder ? `, open with ${holder}` : ""}`;
  return element("button", { type: "button", tabIndex: -1, className, title, onclick: () => go(at) }, size > 1 ? `×${size}` : "");
}

function members({ members, size }) {
  const links = members.map(({ id, label }) => element("a", { href: studentPage(id), target: "_blank" }, label));
  const onclick = () => (allMembers = true) && go("stay");
  return size > links.length ? [...links, element("button", { type: "button", onclick }, `and ${size - links.length} more`)] : links;
}

function focusScore() {
  score.focus({ preventScroll: true });
  score.select();
}

function edit(changed) {
  const { answer } = state;
  problem = "";
  if (sameDraft(changed, stored(answer))) edits.delete(answer.id);
  else edits.set(answer.id, { standing: answer, ...edits.get(answer.id), draft: changed });
  show();
}

function tick(item) {
  if (!item) return;
  edit(toggled(draft(), item.id, state.rubric, state.answer.possible));
  focusScore();
}

/** A comment brings its score, unless this answer has just been given one. */
function reuse(used) {
  if (!used) return;
  const now = draft();
  const previous = state.comments.find(({ text }) => text === now.comment);
  const scored = !previous && now.score !== "" && now.score !== stored(state.answer).score;
  const plain = { comment: used.text, score: String(used.score), met: null };
  edit(scored ? { ...now, comment: used.text } : used.met ? withTicks(plain, used.met, state.rubric, state.answer.possible) : plain);
  focusScore();
}

function discard() {
  edits.delete(state.answer.id);
  problem = news = "";
  show();
  focusScore();
}

/** One exchange with the server at a time. If it fails, the keys meant for after it are dropped. */
async function exchange(work) {
  if (busy) return;
  busy = true;
  looks++;
  try {
    await work();
  } catch (error) {
    waitingKeys.length = 0;
    problem = error.message;
    if (state.answer) show(), focusScore();
  }
  busy = false;
  while (waitingKeys.length && !busy) replay(waitingKeys.shift());
}

const go = (move, id) => exchange(() => look(move, id));

/** Unsaved edits come before new answers. */
async function nextOpen() {
  const id = [...edits.keys()].find((each) => each !== state.answer?.id);
  await (id ? look("stay", id) : look("unmarked"));
  if (id && state.answer?.id !== id) edits.delete(id), show();
}

async function save(given) {
  const { answer } = state;
  const begun = edits.get(answer.id)?.standing ?? answer;
  const { saved, standing } = await saveMark(begun, given, done === "marked");
  if (saved) return edits.delete(answer.id);
  await look("stay");
  if (given) edits.set(answer.id, { standing, draft: given });
  news = "";
  throw new Error(conflictText(begun, standing));
}

function submit() {
  exchange(async () => {
    await save(draft());
    savedInOrder.push(state.answer.id);
    await nextOpen();
  });
}

function unmark() {
  exchange(async () => {
    await save(null);
    await look("stay");
    discard();
  });
}

function openNotebook() {
  exchange(async () => {
    const { student, question, members } = state.answer;
    const response = await fetch(`${studentPage(student)}/notebook/${encodeURIComponent(question)}`);
    if (!response.ok) throw new Error("This notebook is no longer in the results.");
    $(".cells", notebook).innerHTML = (await response.text()) || "No cells are stored for this notebook.";
    // The page has an #answer of its own.
    $(".nb-label", notebook)?.removeAttribute("id");
    $("h3", notebook).textContent = `The notebook of ${members[0].label}`;
    notebook.showModal();
    $(".nb-label", notebook)?.scrollIntoView();
  });
}

const moves = new Map([
  ["j", () => go("next")],
  ["arrowdown", () => go("next")],
  ["k", () => go("previous")],
  ["arrowup", () => go("previous")],
  ["n", () => exchange(nextOpen)],
  ["b", () => savedInOrder.length && go("stay", savedInOrder.pop())],
]);
const actions = new Map([
  ["c", () => comment.focus()],
  ["o", openNotebook],
  ["escape", discard],
  ["+", () => $("#add-item")?.click()],
  ...RUBRIC_KEYS.map((key, at) => [key, () => tick(state.rubric[at])]),
  ...COMMENT_KEYS.map((key, at) => [key, () => reuse(state.comments.find(({ slot }) => slot === at))]),
]);

/** Does what a key stands for, and says whether it stood for anything. */
function press({ key, shiftKey, repeat }) {
  const [target, name] = [document.activeElement, key.toLowerCase()];
  if ($("dialog[open]")) return notebook.open && name === "o" && (notebook.close(), true);
  let action = moves.get(name) ?? (state.answer && actions.get(name));
  if (target === comment) action = name === "escape" ? focusScore : null;
  // A held Enter must not run through the class.
  if (name === "enter" && state.answer && !shiftKey && !target.matches("a, button, summary")) action = repeat ? () => {} : submit;
  if (/^[\d.,]$/.test(name) && ![score, comment].includes(target)) focusScore();
  action?.();
  return Boolean(action);
}

function replay(event) {
  if (press(event)) return;
  const text = event.key === "Enter" ? "\n" : event.key;
  if (event.key === "Backspace") document.execCommand("delete");
  else if (text.length === 1) document.execCommand("insertText", false, text);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || /^F\d/.test(event.key)) return;
  const waits = busy && !$("dialog[open]");
  if (waits && !event.repeat) waitingKeys.push(event);
  if (waits || press(event)) event.preventDefault();
});
score.addEventListener("input", () => edit(withTyped(draft(), score.value, state.rubric, state.answer.possible)));
comment.addEventListener("input", () => edit({ ...draft(), comment: comment.value }));
$("#marker").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
$("#discard").addEventListener("click", discard);
$("#unmark").addEventListener("click", unmark);
$("button", notebook).addEventListener("click", () => notebook.close());
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => document.activeElement.matches("#score, #comment, dialog[open] *") || focusScore());
}
addEventListener("pagehide", () => call(`/queues/${queue}`, { tab, turn: ++looks, move: "leave" }, { keepalive: true }).catch(() => {}));

allowEditing(async () => {
  await look("stay");
  // The change to this answer's mark is the marker's own, so it is no news and no conflict.
  const own = edits.get(state.answer?.id);
  if (own?.standing.basis === state.answer?.basis && own?.standing.mark) own.standing = state.answer;
  news = "";
  show();
});

if ($("#settling")) {
  let told = 0;
  const open = () => {
    if (!(told = state.left)) return;
    $("#settling h3").textContent = `Settle ${told} ${told === 1 ? "doubt" : "doubts"} of this cause`;
    $("#settling").showModal();
  };
  actions.set("a", open);
  $("#settle-all").addEventListener("click", open);
  onSubmit($("#settling"), async (fields) => {
    await call(`/doubts/${queue}/settle`, { left: told, full: fields.score.value === "full", comment: fields.comment.value });
    await look("unmarked");
  });
}

warnOnLeaving(() => edits.size > 0);
askName();
go("unmarked");
every(PULSE_MS, async () => busy || look("stay"));
