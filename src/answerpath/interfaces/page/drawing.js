// Paths drawn as a graph. dagre lays it out; nodes and labels are buttons, so the keyboard reaches them all.

import { get } from "./api.js";
import { announce, el, fill, svg } from "./dom.js";
import { branch, sameFact, walk } from "./paths.js";
import { openFact, relationLabel } from "./sources.js";
import { graphlib, layout } from "./vendor/dagre.esm.js";

const FACTS_OF_PATH = 10;
const MOST_NODES = 22; // further paths are drawn when their answer is chosen
const NEIGHBOURS = 6;
const SMALLEST_SCALE = 0.72; // below this the text is too small, and the drawing scrolls instead
const NARROW = 560;
const ARROW = 7;

/** `paths` holds the evidence of each answer. `select(index)` brings one to the front, or all with null. */
export function drawing(paths, plan) {
  const walks = paths.map((path) => (path ? walk(path, plan, FACTS_OF_PATH) : []));
  const opened = new Map(); // by node key: the hops to its neighbours, and whether it has more
  const stage = el("div.stage");
  const frame = el("div.frame", stage);
  const viewport = el("div.viewport", frame);
  const hint = el("p.hint");
  let chosen = 0;
  let note = "";

  async function toggle(node, drawn) {
    note = "";
    if (!opened.delete(node.key)) {
      try {
        const { facts, more } = await get("neighbours", { entity: node.id, limit: 4 * NEIGHBOURS });
        const fresh = facts.filter(
          (fact) => fact.object !== fact.subject && !drawn.some((hop) => sameFact(hop.fact, fact)),
        );
        opened.set(
          node.key,
          spread(fresh).map((fact) => branch(node, fact)),
        );
        if (more || fresh.length > NEIGHBOURS)
          note = `Showing ${NEIGHBOURS} of the other facts about ${node.name}.`;
        if (!fresh.length) note = `There are no other facts about ${node.name}.`;
      } catch (error) {
        note = error.message;
      }
      announce(note);
    }
    draw(node.key);
  }

  function draw(focus = null) {
    if (!viewport.clientWidth) return;
    const narrow = viewport.clientWidth < NARROW;
    const { nodes, edges } = gather(walks, chosen, opened, narrow ? 0 : MOST_NODES);
    const drawn = [...edges.values()];
    for (const node of nodes.values())
      node.element = nodeElement(node, opened.has(node.key), () => toggle(node, drawn));
    for (const edge of drawn) edge.element = labelElement(edge);
    fill(
      stage,
      [...nodes.values(), ...drawn].map((item) => item.element),
    );
    const size = arrange(stage, nodes, edges, narrow);
    const scale = Math.max(SMALLEST_SCALE, Math.min(1, viewport.clientWidth / size.width));
    Object.assign(stage.style, {
      width: `${size.width}px`,
      height: `${size.height}px`,
      transform: `scale(${scale})`,
    });
    Object.assign(frame.style, {
      width: `${Math.floor(size.width * scale)}px`,
      height: `${size.height * scale}px`,
    });
    const cut =
      paths[chosen]?.facts.length > FACTS_OF_PATH ? `The first ${FACTS_OF_PATH} facts are drawn. ` : "";
    hint.textContent = note || `${cut}Select a name to see its neighbours, or a relation to see its source.`;
    nodes.get(focus)?.element.focus();
    nodes.get(focus)?.element.scrollIntoView({ block: "nearest", inline: "center" });
  }

  let width = 0;
  new ResizeObserver(() => {
    if (viewport.clientWidth !== width) requestAnimationFrame(() => draw());
    width = viewport.clientWidth;
  }).observe(viewport);

  const select = (index) => {
    chosen = index;
    note = "";
    draw();
  };
  return {
    element: el("figure.drawing", { "aria-label": "The path to the answer" }, viewport, hint),
    select,
  };
}

/** The first few facts, taking each relation in turn. */
function spread(facts) {
  const turn = (fact) =>
    facts.slice(0, facts.indexOf(fact)).filter((other) => other.relation === fact.relation).length;
  return [...facts].sort((one, other) => turn(one) - turn(other)).slice(0, NEIGHBOURS);
}

function gather(walks, chosen, opened, mostNodes) {
  const nodes = new Map();
  const edges = new Map();
  const add = (hop, role) => {
    for (const end of [hop.from, hop.to]) {
      if (!nodes.has(end.key)) nodes.set(end.key, { ...end, role });
      if (role === "chosen") nodes.get(end.key).role = role;
      if (end.answer) nodes.get(end.key).answer = true;
    }
    const key = JSON.stringify([hop.from.key, hop.to.key, hop.fact.relation]);
    if (!edges.has(key) || role === "chosen") edges.set(key, { ...hop, role });
  };
  walks.forEach((hops, index) => {
    if (index === chosen) hops.forEach((hop) => add(hop, "chosen"));
    else if (nodes.size + hops.length <= mostNodes || (chosen === null && index === 0))
      hops.forEach((hop) => add(hop, chosen === null ? "chosen" : "other"));
  });
  for (const [key, hops] of opened) if (nodes.has(key)) hops.forEach((hop) => add(hop, "extra"));
  return { nodes, edges };
}

function nodeElement(node, open, onclick) {
  const classes = `node.${node.role}${node.answer ? ".reached" : ""}${node.given && !node.answer ? ".origin" : ""}`;
  if (node.id === null) return el(`span.${classes}.value`, { title: node.name }, el("span", node.name));
  return el(
    `button.${classes}`,
    { onclick, title: node.name, "aria-expanded": String(open) },
    el("span", node.name),
  );
}

function labelElement({ fact, role }) {
  const title = `${fact.subject} ${relationLabel(fact)} ${fact.object}`;
  return el(
    `button.label.${role}`,
    { onclick: () => openFact(fact), title, "aria-label": title },
    relationLabel(fact),
  );
}

/** Places the elements, draws the lines behind them, and returns the size of the whole. */
function arrange(stage, nodes, edges, narrow) {
  const graph = new graphlib.Graph({ multigraph: true });
  const gaps = narrow
    ? { rankdir: "TB", ranksep: 44, nodesep: 12 }
    : { rankdir: "LR", ranksep: 60, nodesep: 14 };
  graph.setGraph({ ...gaps, edgesep: 10, marginx: 24, marginy: 26 });
  const measured = ({ element }) => ({ width: element.offsetWidth, height: element.offsetHeight });
  // dagre sets the last that it is given at the top.
  for (const [key, node] of [...nodes].reverse()) graph.setNode(key, measured(node));
  for (const [key, edge] of [...edges].reverse())
    graph.setEdge(edge.from.key, edge.to.key, { ...measured(edge), labelpos: "c" }, key);
  layout(graph);

  const place = ({ element }, box) =>
    Object.assign(element.style, { left: `${box.x - box.width / 2}px`, top: `${box.y - box.height / 2}px` });
  const { width, height } = graph.graph();
  const lines = svg("svg", { width, height, "aria-hidden": "true" });
  for (const [key, node] of nodes) place(node, graph.node(key));
  for (const [key, edge] of edges) {
    const label = graph.edge(edge.from.key, edge.to.key, key);
    place(edge, label);
    const line = connector(graph.node(edge.from.key), label, graph.node(edge.to.key), edge, narrow);
    if (edge.role === "chosen") lines.append(line);
    else lines.prepend(line);
  }
  stage.prepend(lines);
  return { width, height };
}

/** A smooth line through the label. Its arrow points the way that the fact is stored. */
function connector(from, label, to, { forwards, role }, narrow) {
  const [along, across, extent] = narrow ? ["y", "x", "height"] : ["x", "y", "width"];
  const point = (a, b) => (narrow ? `${b},${a}` : `${a},${b}`);
  const way = Math.sign(to[along] - from[along]) || 1;
  const side = (box, direction, gap = 0) => [
    box[along] + way * direction * (box[extent] / 2 + gap),
    box[across],
  ];
  const curve = ([a, b], [c, d]) => `C${point((a + c) / 2, b)} ${point((a + c) / 2, d)} ${point(c, d)}`;
  const start = side(from, 1, forwards ? 0 : ARROW + 2);
  const end = side(to, -1, forwards ? ARROW + 2 : 0);
  const [before, after] = [side(label, -1), side(label, 1)];
  const d = `M${point(...start)}${curve(start, before)}L${point(...after)}${curve(after, end)}`;
  const [a, b] = forwards ? end : start;
  const head = [point(a + way * (forwards ? ARROW : -ARROW), b), point(a, b - 4), point(a, b + 4)].join(" ");
  const group = svg("g", { class: role });
  group.append(svg("path", { d }), svg("polygon", { points: head }));
  return group;
}
