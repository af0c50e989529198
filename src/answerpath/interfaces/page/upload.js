// Dropped files: first how each would be read, then the import.

import { upload, watching } from "./api.js";
import { announce, byId, count, el, fill, problem } from "./dom.js";

const CHOICES = {
  read_as: [
    "Read as",
    {
      "": "Best guess",
      triples: "Triples",
      table: "A table of things",
      edges: "Edges",
      documents: "Documents",
    },
  ],
  dates: ["Dates", { "": "Best guess", dmy: "Day first", mdy: "Month first" }],
  skip_bad_rows: ["Bad rows", { "": "Refuse the file", true: "Skip them" }],
};

let queue = Promise.resolve(); // one file at a time, as the server takes them
const inTurn = (job) => (queue = queue.then(job, job));

export function acceptFiles(changed) {
  const take = (files) => {
    location.hash = "#data";
    for (const file of files) byId("uploads").append(uploadCard(file, changed));
  };
  byId("choose").addEventListener("click", () => byId("files").click());
  byId("files").addEventListener("change", ({ target }) => {
    take([...target.files]);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type === "drop") take([...event.dataTransfer.files]);
    });
  }
}

function uploadCard(file, changed) {
  const options = {};
  const body = el("div.stack");
  const dismiss = el(
    "button.link",
    { onclick: () => card.remove(), "aria-label": `Dismiss ${file.name}` },
    "Dismiss",
  );
  const card = el("section.card.padded.upload", el("header", el("h2.small", file.name), dismiss), body);

  function send(dry_run) {
    const bar = el("progress");
    const label = el("span.quiet", "Waiting…");
    const doing = dry_run ? "Reading" : "Importing";
    fill(body, bar, label);
    const sent = (share) => {
      if (share < 1) bar.value = share;
      else bar.removeAttribute("value");
      fill(label, share < 1 ? "Sending…" : `${doing}…`);
    };
    const read = (done) => fill(label, `${doing}… ${done.toLocaleString("en")} so far`);
    return inTurn(() => watching(upload(file, { ...options, dry_run }, sent), read));
  }

  const failed = (error) => fill(body, problem(error), el("div.actions", settings()));

  const settings = () =>
    Object.entries(CHOICES).map(([name, [title, choices]]) => {
      const onchange = ({ target }) => {
        options[name] = target.value;
        preview();
      };
      const items = Object.entries(choices).map(([value, text]) =>
        el("option", { value, selected: value === options[name] }, text),
      );
      return el("label.setting", title, el("select", { onchange }, items));
    });

  const amount = ({ facts, documents }) =>
    [facts && count(facts, "fact"), documents && count(documents, "document")]
      .filter(Boolean)
      .join(" and ") || "nothing";

  async function commit() {
    const added = await send(false);
    const done = `Imported ${amount(added)}.`;
    await changed();
    fill(body, el("p.actions", el("span.saved", done), el("a", { href: "#" }, "Ask a question →")));
    announce(done);
    body.querySelector("a").focus();
  }

  function preview() {
    send(true).then((found) => {
      const verb = found.status === "added" ? "Import" : "Replace with";
      fill(
        body,
        el("pre.reading", found.reading.join("\n")),
        found.warnings.map((warning) => el("p.warning", warning)),
        el(
          "div.actions",
          settings(),
          el("button.primary.last", { onclick: () => commit().catch(failed) }, `${verb} ${amount(found)}`),
        ),
      );
    }, failed);
  }

  preview();
  return card;
}
