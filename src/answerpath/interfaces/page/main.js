// Chooses the view from the address: #data, or #q=QUESTION.

import { get, server } from "./api.js";
import { askQuestion, clearAnswer, showSuggestions } from "./ask.js";
import { showHoldings } from "./data.js";
import { byId, count, fill, problem } from "./dom.js";
import { acceptFiles } from "./upload.js";

let empty = false;
let asked = null;

async function refresh() {
  const held = await get("sources");
  empty = held.sources.length === 0;
  const counts = [
    held.facts && count(held.facts, "fact"),
    held.documents && count(held.documents, "document"),
  ];
  byId("counts").textContent = [...counts, server.readOnly && "read-only"].filter(Boolean).join(" · ");
  byId("welcome").hidden = byId("terminal").hidden = !empty;
  await showHoldings(held, changed);
}

async function changed() {
  asked = null;
  await refresh();
  if (!empty) showSuggestions();
}

function route() {
  const data = empty || location.hash === "#data";
  byId("ask-view").hidden = data;
  byId("data-view").hidden = !data;
  byId("to-ask").ariaCurrent = data ? null : "page";
  byId("to-data").ariaCurrent = data ? "page" : null;
  if (data) return;
  const question = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  byId("to-ask").href = location.hash || "#";
  if (question !== asked) (question ? askQuestion : clearAnswer)(question);
  asked = question;
}

byId("ask-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const hash = `#${new URLSearchParams({ q: byId("question").value.trim() })}`;
  asked = null;
  if (location.hash === hash) route();
  else location.hash = hash;
});

byId("question").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("ask-form").requestSubmit();
});

byId("sheet").addEventListener("click", (event) => event.target === byId("sheet") && byId("sheet").close());

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea") || byId("ask-view").hidden) return;
  event.preventDefault();
  byId("question").focus();
  byId("question").select();
});

addEventListener("hashchange", async () => {
  route();
  if (!byId("data-view").hidden) await refresh().then(route); // another process may have written
});

try {
  server.readOnly = (await get("health")).read_only;
  byId("drop").hidden = server.readOnly;
  if (!server.readOnly) acceptFiles(changed);
  await changed();
  route();
} catch (error) {
  byId("ask-view").hidden = false;
  fill(byId("result"), problem(error));
}
