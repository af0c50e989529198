// Headings and units as people read them. `wording.py` does the same for the terminal and notebooks.

const HUMP = /(?<=[a-z]{2})(?=[A-Z])/; // not within pH or kWh

export const withUnit = (value, unit) => (!unit ? value : unit === "%" ? value + unit : `${value} ${unit}`);

function inWords(name) {
  if (name.includes(" ")) return name;
  if (name.includes("_")) return name.replaceAll("_", " ").trim() || name;
  const lower = (word, index) => (!index || word === word.toUpperCase() ? word : word.toLowerCase());
  return name.split(HUMP).map(lower).join(" ");
}

function endsWith(heading, unit) {
  const last = heading.toLowerCase().replace(/[)\]]+$/, "").split(/[\s([]/).at(-1);
  return last === unit || (unit.length >= 3 && last.startsWith(unit));
}

/** `unit_price` as `unit price`. The last gets the answers' unit, unless it ends with that. */
export function headings({ columns, unit }) {
  const words = columns.map(inWords);
  if (unit && words.length && !endsWith(words.at(-1), unit.toLowerCase())) words[words.length - 1] += ` (${unit})`;
  return words;
}
