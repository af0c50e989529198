// What the workspace holds: sources, relations, types and examples.

import { get, post, removeSource, server } from "./api.js";
import { byId, count, el, fill, openSheet, paged, problem, table } from "./dom.js";
import { learning } from "./feedback.js";
import { factButton } from "./sources.js";

const ROWS = 10;
const SAMPLES = 20;

export async function showHoldings({ sources }, changed) {
  if (!sources.length) return fill(byId("holdings"));
  const [{ relations, types }, { examples }] = await Promise.all([get("schema"), get("examples")]);
  const sourceRow = (source) => [
    [el("strong", source.name), source.warnings.map((warning) => el("div.warning", warning))],
    source.facts,
    source.documents,
    el(
      "div.end",
      !server.readOnly &&
        el(
          "button.link",
          { onclick: () => confirmRemoval(source, changed), "aria-label": `Remove ${source.name}` },
          "Remove",
        ),
    ),
  ];
  const sample = (name, plan) => el("button.link", { onclick: () => openSample(name, plan) }, name);
  const relationRow = ({ id, name, facts }) => [
    sample(name, `having(${quoted(id)}) | follow(${quoted(id)})`),
    facts,
  ];
  const typeRow = ({ id, name, size }) => [sample(name, `all(${quoted(id)})`), size];
  const exampleRow = ({ question, answers, origin }) => [
    question,
    answers.slice(0, ROWS).join(", ") + (answers.length > ROWS ? ", …" : ""),
    origin,
  ];
  fill(
    byId("holdings"),
    section("Sources", ["Name", "Facts", "Documents", ""], sources, sourceRow),
    el(
      "div.columns",
      section("Relations", ["Name", "Facts"], relations, relationRow),
      section("Types", ["Name", "Entities"], types, typeRow),
    ),
    section(
      "Examples",
      ["Question", "Answers", "Labelled by"],
      examples,
      exampleRow,
      !server.readOnly && learning(),
    ),
  );
}

const quoted = JSON.stringify;

function section(title, header, items, row, more = null) {
  if (!items.length) return null;
  const rows = paged(items, ROWS, (some) => table(header, some.map(row)));
  return el("section.card.padded", el("h2.small", title), rows, more && el("div.below", more));
}

function openSample(name, plan) {
  openSheet(name, async () => {
    const answer = await post("query", { plan, evidence: SAMPLES });
    if (answer.status === "error") throw new Error(answer.reason);
    const facts = answer.evidence.map((evidence) => evidence.facts.at(-1)).filter(Boolean);
    return [
      el("p.quiet", `Some of its facts, from ${count(answer.answers.length, "node")}:`),
      facts.map(factButton),
    ];
  });
}

function confirmRemoval(source, changed) {
  const fault = el("div");
  const onclick = () =>
    removeSource(source.name).then(
      () => changed().then(() => byId("sheet").close()),
      (error) => fill(fault, problem(error)),
    );
  const held = `${count(source.facts, "fact")} and ${count(source.documents, "document")}`;
  openSheet(`Remove ${source.name}?`, async () =>
    el(
      "div.stack",
      el("p", `Its ${held} leave the workspace. Your file is not touched.`),
      el("button.primary", { onclick }, "Remove it"),
      fault,
    ),
  );
}
