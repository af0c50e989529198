// Asking, and the answer with its confidence, plan and rivals.

import { get, post, server } from "./api.js";
import { announce, byId, count, el, fill, problem } from "./dom.js";
import { feedback } from "./feedback.js";
import { passages, proof } from "./proof.js";

const SURE = 0.8;
const LIKELY = 0.5;
const RIVALS_SHOWN = 2;
const FAINTEST_RIVAL = 0.005;
let latest = 0;

export const askQuestion = (question) => {
  byId("question").value = question;
  document.title = `${question} · answerpath`;
  return show(question, "ask", { question, explain: true });
};

export function clearAnswer() {
  latest += 1;
  document.title = "answerpath";
  byId("ask-view").classList.remove("asked");
  byId("result").ariaBusy = null;
  byId("question").value = "";
  byId("question").focus();
  fill(byId("result"));
}

export async function showSuggestions() {
  const { questions } = await get("suggestions").catch(() => ({ questions: [] }));
  const chip = (q) => el("a.chip", { href: `#${new URLSearchParams({ q })}` }, q);
  fill(byId("suggestions"), questions.map(chip));
}

/** `rivals` are those of the question's first answer, when this one comes from a plan that the user chose. */
async function show(question, route, request, rivals = null) {
  const turn = ++latest;
  const result = byId("result");
  byId("ask-view").classList.add("asked");
  result.ariaBusy = "true";
  let content;
  try {
    const answer = await post(route, request);
    const steps = answer.plan ? await inWords(answer.plan) : [];
    const again = (changes) => post(route, { ...request, ...changes });
    content = render(question, answer, steps, request, again, rivals ?? worthShowing(answer));
    announce(answer.status === "answered" ? count(answer.answers.length, "answer") : answer.reason);
  } catch (error) {
    content = problem(error);
  }
  if (turn !== latest) return;
  const focusWasInside = result.contains(document.activeElement);
  result.ariaBusy = null;
  fill(result, content);
  if (focusWasInside) result.querySelector("h2")?.focus();
}

const worthShowing = ({ status, rivals = [] }) =>
  status === "ambiguous" ? [] : rivals.filter((rival) => rival.probability >= FAINTEST_RIVAL);

const inWords = (plan) =>
  post("describe", { plan }).then(
    ({ steps }) => steps,
    () => [],
  );

function render(question, answer, steps, request, again, rivals) {
  const choose = (plan) => {
    const first = { plan: answer.plan, answers: answer.answers.slice(0, 3), probability: null };
    const others = [...(answer.plan ? [first] : []), ...rivals].filter((rival) => rival.plan !== plan);
    show(question, "query", { plan }, others);
  };
  const pick = (id) => show(question, "ask", { ...request, entities: [...(request.entities ?? []), id] });
  const teachable = !server.readOnly && ["answered", "no_answer"].includes(answer.status);
  const main =
    answer.status === "answered"
      ? [heading(answer), understood(answer), proof(answer, again)]
      : [refusal(answer, pick), answer.status === "no_answer" && passages(question)];
  return [
    el("article.card", main, teachable && feedback(question, answer)),
    (answer.plan || rivals.length > 0) &&
      el(
        "div.columns",
        answer.plan && el("section.card.padded", el("h3", "How it was found"), plan(answer, steps, choose)),
        rivals.length > 0 && el("section.card.padded", el("h3", "Other readings"), rivalList(rivals, choose)),
      ),
  ];
}

const understood = (answer) =>
  Boolean(answer.understood) && el("p.understood.quiet", `Understood as: ${answer.understood}`);

function heading(answer) {
  const { length } = answer.answers;
  const title = answer.rows.length
    ? count(answer.rows.length, "row")
    : length > 1
      ? count(length, "answer")
      : "Answer";
  const seconds = answer.usage.seconds;
  const time = seconds < 1 ? `${Math.max(1, Math.round(seconds * 1000))} ms` : `${seconds.toFixed(1)} s`;
  return el(
    "header.verdict",
    el("h2", { tabindex: -1 }, title),
    el("span.quiet", time),
    answer.strategy === "query"
      ? el("span.confidence", "From the plan you chose")
      : confidence(answer.confidence),
  );
}

function confidence(value) {
  const level = value >= SURE ? "sure" : value >= LIKELY ? "likely" : "unsure";
  const bar = el("span");
  bar.style.width = `${value * 100}%`;
  const title = "The estimated chance that this is exactly the right set of answers";
  const percent = Math.min(99, Math.round(value * 100));
  return el(
    `span.confidence.${level}`,
    { title },
    el("span.meter", bar),
    el("strong", `${percent}%`),
    "confident",
  );
}

function refusal(answer, pick) {
  const title = { ambiguous: "Which one do you mean?", no_answer: "No answer", error: "Something failed" };
  const choice = ({ id, name, description }) =>
    el("button.choice", { onclick: () => pick(id) }, el("strong", name), el("span.quiet", description || id));
  return el(
    `div.padded.refusal.${answer.status}`,
    el("h2", { tabindex: -1 }, title[answer.status]),
    el("p", answer.candidates.length ? "More than one thing has that name." : answer.reason),
    understood(answer),
    answer.candidates.length > 0 && el("div.choices", answer.candidates.map(choice)),
  );
}

function plan(answer, steps, choose) {
  if (!steps.length) return el("p", answer.plan);
  const text = el("textarea.code", { rows: 3, spellcheck: "false", "aria-label": "Plan" }, answer.plan);
  const fault = el("div");
  const onsubmit = (event) => {
    event.preventDefault();
    post("describe", { plan: text.value }).then(
      () => choose(text.value),
      (error) => fill(fault, problem(error)),
    );
  };
  return [
    el(
      "ol.steps",
      steps.map((step) => el("li", step)),
    ),
    el(
      "details",
      el("summary", "Edit the plan"),
      el("form.stack", { onsubmit }, text, fault, el("button", "Run")),
    ),
  ];
}

function rivalList(rivals, choose) {
  const buttons = rivals.map((rival) => {
    const words = el("span.quiet", rival.plan);
    inWords(rival.plan).then((steps) => {
      if (steps.length) fill(words, steps.join(" → "));
      else button.disabled = true; // a reading of documents, which is no plan that can be run
    });
    const percent = Math.round(rival.probability * 100);
    const button = el(
      "button.rival",
      { onclick: () => choose(rival.plan), title: rival.why },
      el("strong", rival.answers.join(", ") || "Nothing"),
      el("span.share", rival.probability === null ? "earlier" : `${percent}%`),
      words,
    );
    return button;
  });
  const rest = buttons.splice(RIVALS_SHOWN);
  return [buttons, rest.length > 0 && el("details", el("summary", `${rest.length} more`), rest)];
}
