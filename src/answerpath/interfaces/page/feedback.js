// Saving examples, and learning from them.

import { post, watching } from "./api.js";
import { announce, count, el, fill, problem } from "./dom.js";

const PREFILLED = 50;

export function feedback(question, answer) {
  const footer = el("footer.feedback");
  const fault = el("div");

  async function save(answers) {
    try {
      await post("examples", { question, answers });
      const learn = learning();
      fill(footer, el("span.saved", "Saved as an example."), learn);
      announce("Saved as an example.");
      learn.querySelector("button").focus();
    } catch (error) {
      fill(fault, problem(error));
    }
  }

  function correct() {
    const known = answer.answers.length <= PREFILLED ? answer.answers : [];
    const text = el("textarea", { rows: 3, required: true }, known.join("\n"));
    const onsubmit = (event) => {
      event.preventDefault();
      save(
        text.value
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean),
      );
    };
    const buttons = el(
      "div.actions",
      el("button.primary", "Save"),
      el("button", { type: "button", onclick: offer }, "Cancel"),
    );
    fill(
      footer,
      el(
        "form.stack",
        { onsubmit },
        el("label", "The whole answer, one name on each line", text),
        buttons,
        fault,
      ),
    );
    text.focus();
    text.select();
  }

  function offer() {
    const answered = answer.status === "answered";
    fill(
      footer,
      el("span.quiet", answered ? "Teach it" : "Do you know the answer?"),
      answered && el("button", { onclick: () => save(answer.answers) }, "This is right"),
      el("button", { onclick: correct }, "This is the answer…"),
      fault,
    );
  }

  offer();
  return footer;
}

/** A button that learns from the stored examples, and the report of it. */
export function learning() {
  const report = el("span.quiet", { role: "status" });
  const onclick = async () => {
    button.disabled = true;
    fill(report, "Learning…");
    try {
      fill(report, summary(await watching(post("learn"), (done) => fill(report, `Learning… ${done}`))));
    } catch (error) {
      fill(report, problem(error));
    }
    button.disabled = false;
  };
  const button = el("button", { onclick }, "Learn now");
  return el("span.actions", button, report);
}

function summary({ examples, held_out, before, after, unexplained }) {
  const gain =
    after === null
      ? ""
      : ` F1 on ${held_out} held out: ${before.toFixed(2)} before, ${after.toFixed(2)} after.`;
  const missed = unexplained.length
    ? ` No plan gives the answers of ${unexplained.length}, such as “${unexplained[0]}”.`
    : "";
  return `Learned from ${count(examples, "example")}.${gain}${missed}`;
}
