// Facts and quotes as buttons that open their place in the source.

import { get } from "./api.js";
import { el, openSheet } from "./dom.js";

const LINES_AROUND = 3;
const CHARACTERS_AROUND = 1200;

export const relationLabel = (fact) =>
  [fact.relation, ...Object.entries(fact.qualifiers).map(([name, value]) => `${name}: ${value}`)].join(", ");

const statement = (fact) =>
  el(
    "span.statement",
    el("b", fact.subject),
    " ",
    el("span.relation", relationLabel(fact)),
    " ",
    el("b", fact.object),
  );

const placeOf = (fact) =>
  `${fact.source}${fact.line === null ? "" : `:${fact.line}`}${fact.locator ? ` (${fact.locator})` : ""}`;

export const factButton = (fact) =>
  el("button.fact", { onclick: () => openFact(fact) }, statement(fact), el("span.place", placeOf(fact)));

export function openFact(fact) {
  const same = (other) => ["subject_id", "relation", "object"].every((key) => other[key] === fact[key]);
  const line = (other) => {
    const classes = `${other.line === fact.line ? ".same-row" : ""}${same(other) ? ".cited" : ""}`;
    return el(`div.line${classes}`, el("span.place", other.line), statement(same(other) ? fact : other));
  };
  openSheet(placeOf(fact), async () => {
    const { source, locator } = fact;
    if (fact.line === null) {
      const { facts } = await get("neighbours", { entity: fact.subject_id, sources: source });
      const others = facts.filter((other) => other.subject_id === fact.subject_id && !same(other));
      return [
        el("p.quiet", `This format has no lines. It says of ${fact.subject}:`),
        [fact, ...others].map(line),
      ];
    }
    const rows = async (around) =>
      (
        await get("rows", {
          source,
          locator,
          first: Math.max(0, fact.line - around),
          last: fact.line + around,
        })
      ).facts;
    const row = await rows(0);
    // A table's row holds many facts; a lone triple is clearer with its neighbours.
    const facts = row.length > 1 ? row : await rows(LINES_AROUND);
    return [
      el("p.quiet", "As read from the source:"),
      (facts.some(same) ? facts : [fact, ...facts]).map(line),
    ];
  });
}

function quotePlace({ source, document, locator }) {
  return [source, document.replaceAll("\\", "/").endsWith(source) ? "" : document, locator]
    .filter(Boolean)
    .join(", ");
}

export const quoteButton = (quote) =>
  el(
    "button.quote",
    { onclick: () => openQuote(quote) },
    el("q", quote.quote),
    el("span.place", quotePlace(quote)),
  );

function openQuote(quote) {
  openSheet(quotePlace(quote), async () => {
    const start = Math.max(0, quote.start - CHARACTERS_AROUND);
    const { source, document } = quote;
    const excerpt = await get("passage", { source, document, start, end: quote.end + CHARACTERS_AROUND });
    const characters = [...excerpt.text]; // offsets count code points, which string indexes do not
    const part = (from, to) => characters.slice(from - start, to - start).join("");
    return [
      excerpt.title && el("h3", excerpt.title),
      el(
        "p.document",
        start > 0 && "… ",
        part(start, quote.start),
        el("mark", part(quote.start, quote.end)),
        part(quote.end, excerpt.end),
        excerpt.end < excerpt.length && " …",
      ),
    ];
  });
}
