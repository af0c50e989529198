// Evidence as nodes and edges that read from the question's entity to the answer.
// A node that a path meets twice is drawn twice, so that the drawing never doubles back.

const identity = (end) => end.id ?? `value:${end.name}`;

const endsOf = (fact) => [
  { id: fact.subject_id, name: fact.subject },
  { id: fact.object_id, name: fact.object },
];

/** Each fact with the end that it is walked `from` and the end that it leads `to`, both with a `key`. */
export function walk(evidence, plan, limit) {
  const facts = evidence.facts.slice(0, limit);
  const [forwards, backwards] = [0, 1].map((side) => walkFrom(facts, side, evidence.answer, plan ?? ""));
  return backwards.fit > forwards.fit ? backwards.hops : forwards.hops;
}

/** `fit` says how well the facts read as a walk that begins at this side of the first. */
function walkFrom(facts, firstSide, answer, plan) {
  const hops = [];
  const seen = [];
  const isGiven = (end) => [end.id, end.name].some((text) => plan.includes(`"${text}"`));
  let fit = 0;
  for (const fact of facts) {
    const ends = endsOf(fact).map((end) => ({ ...end, given: isGiven(end) }));
    const known = seen.findLast((node) => ends.some((end) => identity(end) === identity(node)));
    const side = known
      ? Number(identity(ends[0]) !== identity(known))
      : hops.length
        ? Number(ends[1].given)
        : firstSide;
    if (known && known === seen.at(-1)) fit += 2;
    const from = known ?? placed(ends[side], 0);
    // A second start's path joins the first where they meet.
    const apart = (node) => node.start !== from.start && identity(node) === identity(ends[1 - side]);
    const to = seen.find(apart) ?? placed(ends[1 - side], from.depth + 1, from.start);
    seen.push(...(known ? [to] : [from, to]));
    hops.push({ fact, from, to, forwards: side === 0 });
  }
  const reached = hops.findLast((hop) => hop.to.name === answer);
  if (reached) reached.to.answer = true;
  else if (hops[0]?.from.name === answer) hops[0].from.answer = true;
  const opens = (end) => [end.id, end.name].some((text) => plan.startsWith(`from(${JSON.stringify(text)}`));
  const named = hops.length > 0 && opens(hops[0].from);
  return { hops, fit: fit + (named ? 3 : 0) + (reached ? 1 : 0) + (hops.at(-1)?.to.answer ? 0.5 : 0) };
}

const placed = (end, depth, start = identity(end)) => ({
  ...end,
  depth,
  start,
  key: `${depth}:${identity(end)}`,
});

/** A hop out of `node` along one of its facts. */
export function branch(node, fact) {
  const forwards = fact.subject_id === node.id;
  const to = placed(endsOf(fact)[forwards ? 1 : 0], node.depth + 1, node.start);
  return { fact, from: node, to, forwards };
}

export const sameFact = (one, other) =>
  ["subject_id", "relation", "object_id", "object"].every((key) => one[key] === other[key]);
