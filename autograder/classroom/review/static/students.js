// Narrow the table as the TA types; Enter opens the first student left.

import { $, refresh } from "./common.js";

let narrowed;

$("#search").addEventListener("input", ({ target }) => {
  history.replaceState(null, "", `?${new URLSearchParams({ search: target.value })}`);
  narrowed = refresh();
});

$("#search").addEventListener("keydown", async ({ key }) => {
  if (key !== "Enter") return;
  await narrowed;
  $("#students tbody a")?.click();
});
