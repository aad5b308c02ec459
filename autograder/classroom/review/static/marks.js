// What the pages that save marks share. A draft is { score, comment, met }, with the score as typed.

import { $, call, element } from "./common.js";

// As in mark.py: thirds that were rounded must still add up to full points.
const ROUNDING = 0.0101;
const TIME = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };

/** A number from 0 to `possible`, with a decimal point or comma. */
export function readScore(text, possible) {
  const score = /^(\d+[.,]?\d*|[.,]\d+)$/.test(text.trim()) ? Number(text.replace(",", ".")) : NaN;
  if (!(score <= possible)) throw new Error(`Give a score from 0 to ${possible}.`);
  return score;
}

export function tickedScore(met, rubric, possible) {
  const items = rubric.filter(({ id }) => met.includes(id));
  const total = Number(items.reduce((sum, { points }) => sum + points, 0).toFixed(4));
  const roundedDown = items.length === rubric.length && items.length > 1 && possible - total <= ROUNDING;
  return total > possible || roundedDown ? possible : total;
}

export function withTicks(draft, met, rubric, possible) {
  met = met.filter((item) => rubric.some(({ id }) => id === item)).sort((a, b) => a - b);
  return { ...draft, met: rubric.length ? met : null, score: String(tickedScore(met, rubric, possible)) };
}

export function toggled(draft, item, rubric, possible) {
  const met = draft.met ?? [];
  return withTicks(draft, met.includes(item) ? met.filter((id) => id !== item) : [...met, item], rubric, possible);
}

/** Ticks outlive a typed score only if they agree with it. A zero meets no item, and full points meet the master's. */
export function withTyped(draft, score, rubric, possible) {
  const candidates = rubric.length && score.trim() ? [draft.met, [], rubric.filter(({ master }) => master).map(({ id }) => id)] : [];
  const met = candidates.find((each) => each && tickedScore(each, rubric, possible) === Number(score.replace(",", ".")));
  return { ...draft, score, met: met ?? null };
}

export function draftOf(mark) {
  return { score: String(mark?.score ?? ""), comment: mark?.comment ?? "", met: mark?.met ?? null };
}

export const sameDraft = (one, other) => ["score", "comment", "met"].every((key) => String(one[key] ?? "none") === String(other[key] ?? "none"));

/** Saves a draft, or takes the mark back if there is none. */
export async function saveMark(standing, draft, together) {
  const { student, assignment, question, basis, seen, possible } = standing;
  const mark = draft ? { ...draft, score: readScore(draft.score, possible) } : { score: null };
  return call("/marks", { student, assignment, question, basis, seen, together, ...mark }).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
}

export const described = (mark) => `${mark.score} / ${mark.possible}${mark.comment ? ` (“${mark.comment}”)` : ""}`;

export function changeText(before, now) {
  const who = now.history[0]?.marker || "Another marker";
  if (before.basis !== now.basis) return "The answer or its automatic score has changed, and the new one is shown.";
  return now.mark ? `${who} marked it ${described(now.mark)}.` : `${who} took its mark back.`;
}

export const conflictText = (before, now) => `Not saved. ${changeText(before, now)} Save again to use your mark, or press Esc to drop it.`;

export function showEarlier(box, earlier) {
  box.hidden = !earlier;
  if (!earlier) return;
  const by = earlier.mark.marker ? ` by ${earlier.mark.marker}` : "";
  $("p", box).textContent = `${earlier.why} The mark of ${described(earlier.mark)}${by} no longer counts. It was for:`;
  $("blockquote", box).textContent = earlier.answer || "(no answer)";
}

export function showHistory(box, history) {
  box.hidden = !history.length;
  const lines = history.map((mark) => {
    const who = mark.time ? `${mark.marker || "Unnamed"}, ${new Date(mark.time).toLocaleString([], TIME)}` : "Before names were kept";
    return `${who}: ${mark.score === null ? "taken back" : described(mark)}`;
  });
  $("summary", box).textContent = lines.length > 1 ? `${lines[0]}, after ${lines.length - 1} earlier` : lines[0];
  box.classList.toggle("alone", lines.length < 2);
  $("ol", box).replaceChildren(...lines.slice(1).map((line) => element("li", {}, line)));
}

/** A button for an item or a comment. `backticks` in its text become code. */
export function choice(key, text, points, onclick) {
  const pieces = text.split(/`([^`]*)`/).map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));
  const parts = [element("span", {}, ...pieces), element("b", {}, points)];
  return element("button", { type: "button", className: "choice", onclick }, ...(key === null ? [] : [element("kbd", {}, key)]), ...parts);
}
