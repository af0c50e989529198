// The answers, a page at a time, with the drawing and the facts or quotes behind the chosen one.

import { post } from "./api.js";
import { el, fill, paged, problem, table } from "./dom.js";
import { drawing } from "./drawing.js";
import { factButton, quoteButton } from "./sources.js";
import { headings, withUnit } from "./wording.js";

const ANSWERS_A_PAGE = 8;
const ROWS_A_PAGE = 15;
const FACTS_A_PAGE = 8;
const EVIDENCE_AHEAD = 50;
const LONG_ANSWER = 60;

/** `again(changes)` repeats the request, which is how later pages get their evidence. */
export function proof(answer, again) {
  if (answer.rows.length) {
    const rows = paged(answer.rows, ROWS_A_PAGE, (some) => table(headings(answer), some));
    const paths = answer.evidence.filter((path) => path.facts.length).slice(0, ANSWERS_A_PAGE);
    const picture = paths.length ? drawing(paths, answer.plan) : null;
    picture?.select(null);
    return [
      el("div.padded", rows),
      picture?.element,
      answer.evidence.length > 0 && el("div.proof", support(answer.evidence)),
    ];
  }
  if (!answer.answers.length) return el("div.answers", el("p.only", "Nothing matches"));
  const shown = el("div");
  let evidence = answer.evidence;
  let latestPage = 0;

  async function prove(names, first, buttons) {
    latestPage = first;
    if (evidence.length < first + names.length && evidence.length >= EVIDENCE_AHEAD) {
      fill(shown, el("p.quiet.proof", "Finding the paths…"));
      evidence = (await again({ evidence: first + EVIDENCE_AHEAD, explain: undefined })).evidence;
      if (latestPage !== first) return;
    }
    // By position, since namesakes share a name; by name, if the evidence has another order.
    const paths = names.map((name, index) =>
      evidence[first + index]?.answer === name
        ? evidence[first + index]
        : evidence.find((one) => one.answer === name),
    );
    const facts = el("div.proof");
    const select = (index) => {
      buttons.forEach((button, other) => (button.ariaPressed = String(other === index)));
      picture?.select(index);
      fill(
        facts,
        paths[index]
          ? support([paths[index]], buttons.length > 0)
          : el("p.quiet", "No evidence came with this answer."),
      );
    };
    const picture = paths.some((path) => path?.facts.length) ? drawing(paths, answer.plan) : null;
    buttons.forEach((button, index) => button.addEventListener("click", () => select(index)));
    fill(shown, picture?.element, facts);
    select(0);
  }

  const list = paged(answer.answers, ANSWERS_A_PAGE, (names, first) => {
    const single = answer.answers.length === 1;
    const buttons = single ? [] : names.map((name) => el("button.answer", withUnit(name, answer.unit)));
    prove(names, first, buttons).catch((error) => fill(shown, problem(error)));
    return single
      ? el(names[0].length > LONG_ANSWER ? "p.only.long" : "p.only", withUnit(names[0], answer.unit))
      : el("div.names", buttons);
  });
  return [el("div.answers", list), shown];
}

function support(evidence, named = false) {
  const distinct = (items) => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
  const facts = distinct(evidence.flatMap((one) => one.facts)).map((fact) => () => factButton(fact));
  const quotes = distinct(evidence.flatMap((one) => one.quotes)).map((quote) => () => quoteButton(quote));
  const title = named ? `Evidence for ${evidence[0].answer}` : "Evidence";
  return [el("h3", title), paged([...facts, ...quotes], FACTS_A_PAGE, (some) => some.map((make) => make()))];
}

/** The passages nearest to a question that got no answer. It stays empty if there are no documents. */
export function passages(question) {
  const found = el("div");
  const list = ({ hits }) =>
    hits.length && fill(found, el("div.proof", el("h3", "Closest passages"), hits.map(quoteButton)));
  post("search", { question, k: 3 }).then(list, () => {});
  return found;
}
