// Calls to the server. Paths are relative, so the page also works under a proxy's prefix.

import { byId, el, openSheet } from "./dom.js";

const PROGRESS_MS = 400;
let askingForToken = null;

export const server = { readOnly: false };

export const get = (path, query) => request("GET", path, query);
export const post = (path, data) => request("POST", path, {}, data && JSON.stringify(data));
export const removeSource = (name) => request("DELETE", `sources/${encodeURIComponent(name)}`);
export const upload = (file, options, sent) =>
  request("PUT", `sources/${encodeURIComponent(file.name)}`, options, file, sent);

/** Reports how many items the server has done, for as long as `work` lasts. */
export async function watching(work, report) {
  let watched = true;
  const look = () =>
    get("health").then(
      ({ progress }) => watched && progress && report(progress),
      () => {},
    );
  const timer = setInterval(look, PROGRESS_MS);
  try {
    return await work;
  } finally {
    watched = false;
    clearInterval(timer);
  }
}

async function request(method, path, query = {}, body = null, sent = null) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const url = `v1/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
  for (;;) {
    const { status, response } = await send(method, url, body, sent);
    if (status === 200 || response?.status === "error") return response;
    if (status !== 401) throw new Error(response?.error ?? `The server replied with status ${status}.`);
    await (askingForToken ??= askForToken().finally(() => (askingForToken = null)));
  }
}

// XMLHttpRequest, because fetch does not report an upload's progress.
function send(method, url, body, sent) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(method, url);
    call.responseType = "json";
    if (typeof body === "string") call.setRequestHeader("Content-Type", "application/json");
    if (sessionStorage.token) call.setRequestHeader("Authorization", `Bearer ${sessionStorage.token}`);
    if (sent) call.upload.onprogress = (event) => sent(event.loaded / event.total);
    call.onload = () => resolve(call);
    call.onerror = () => reject(new Error("The server cannot be reached. Is `answerpath serve` running?"));
    call.send(body);
  });
}

function askForToken() {
  return new Promise((resolve, reject) => {
    const input = el("input", { type: "password", required: true, pattern: "[ -~]+", "aria-label": "Token" });
    const onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.token = input.value.trim();
      byId("sheet").close("given");
    };
    const closed = () =>
      byId("sheet").returnValue === "given" ? resolve() : reject(new Error("This server needs a token."));
    byId("sheet").returnValue = "";
    byId("sheet").addEventListener("close", closed, { once: true });
    const hint = sessionStorage.token ? "That token was refused." : "It is the server's ANSWERPATH_TOKEN.";
    openSheet("This server needs a token", async () =>
      el("form.stack", { onsubmit }, el("p.quiet", hint), input, el("button.primary", "Continue")),
    );
  });
}
