// Elements are built here and nowhere else. Data only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("p.quiet", {title, onclick}, ...children)`. The attributes may be left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export function svg(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const problem = (error) => el("p.problem", { role: "alert" }, error.message);

export function announce(text) {
  byId("status").textContent = text;
}

export function table(header, rows) {
  const cell = (value) =>
    typeof value === "number" ? el("td.number", value.toLocaleString("en")) : el("td", value);
  const heading = (name, index) => el(typeof rows[0]?.[index] === "number" ? "th.number" : "th", name);
  const body = rows.map((row) => el("tr", row.map(cell)));
  return el("div.scroll", el("table", el("thead", el("tr", header.map(heading))), el("tbody", body)));
}

/** Shows `size` items at a time. `render(items, first)` gives their elements. */
export function paged(items, size, render) {
  const body = el("div");
  const range = el("span.quiet");
  let first = 0;
  const turn = (pages) => {
    first += pages * size;
    const last = Math.min(first + size, items.length);
    range.textContent = `${(first + 1).toLocaleString("en")}–${last.toLocaleString("en")} of ${items.length.toLocaleString("en")}`;
    const used = document.activeElement;
    back.disabled = first === 0;
    next.disabled = last === items.length;
    if (used.disabled) (used === back ? next : back).focus();
    fill(body, render(items.slice(first, last), first));
  };
  const back = el("button", { onclick: () => turn(-1) }, "Previous");
  const next = el("button", { onclick: () => turn(1) }, "Next");
  turn(0);
  return el("div", body, items.length > size && el("div.pager", range, back, next));
}

/** Opens the side sheet at once, and fills it when `load` has its content. */
export async function openSheet(title, load) {
  const body = el("div", el("p.quiet", "Loading…"));
  byId("sheet-title").textContent = title;
  fill(byId("sheet-body"), body);
  if (!byId("sheet").open) byId("sheet").showModal();
  fill(body, await load().catch(problem));
  body.querySelector("mark, .cited")?.scrollIntoView({ block: "center" });
  body.querySelector("input, textarea")?.focus();
}
