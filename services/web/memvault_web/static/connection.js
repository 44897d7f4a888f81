// Talking to the server, and saying so when it cannot be reached.
const HEARTBEAT_MS = 3000;
const PATIENCE_MS = 8000;
const OFFLINE = "Offline: the server cannot be reached. Is the tunnel up? This page keeps trying.";

export class Problem extends Error {}
export class Offline extends Problem {}

function setOnline(online) {
  const banner = document.getElementById("offline");
  const wasOnline = !banner.textContent;
  if (online === wasOnline) return;
  banner.textContent = online ? "" : OFFLINE;
  if (online) document.dispatchEvent(new Event("reconnected"));
}

async function heartbeat() {
  if (!document.hidden) {
    const asked = fetch("/alive", { signal: AbortSignal.timeout(PATIENCE_MS) });
    setOnline(await asked.then(() => true, () => false));
  }
  setTimeout(heartbeat, HEARTBEAT_MS);
}
setTimeout(heartbeat, HEARTBEAT_MS);

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

export async function request(address, options) {
  let response, text;
  try {
    const headers = { ...options?.headers, "X-Memvault-Key": localStorage.getItem("key") ?? "" };
    response = await fetch(address, { ...options, headers });
    text = await response.text();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    setOnline(false);
    throw new Offline("The server could not be reached. What you typed is kept: send it again once it is back.");
  }
  if (response.ok) return { response, text };
  throw new Problem(parse(text).getElementById("problem")?.textContent ?? `The server answered ${response.status}.`);
}

export async function fetchPage(address, options) {
  const { response, text } = await request(address, options);
  const hasAddress = response.redirected || options?.method !== "POST";
  return { page: parse(text), address: hasAddress ? response.url : location.href };
}

export function showPage({ page, address }) {
  const items = () => [...document.querySelectorAll("[data-item]")];
  const place = items().indexOf(document.activeElement.closest("[data-item]"));
  document.title = page.title;
  document.getElementById("page").replaceWith(page.getElementById("page"));
  if (address !== location.href) history.pushState(null, "", address);
  const next = place < 0 ? null : items().at(Math.min(place, items().length - 1));
  if (!next) scrollTo(0, 0);
  (next ?? document.getElementById("main"))?.focus({ preventScroll: !next });
  document.dispatchEvent(new Event("shown"));
}

export async function report(form, work) {
  form.ariaBusy = "true";
  try {
    await work();
    form.querySelector("[role=alert]")?.remove();
  } catch (error) {
    if (error.name === "AbortError") return;
    if (!(error instanceof Problem)) throw error;
    const note = Object.assign(document.createElement("p"), { className: "note bad", textContent: error.message });
    note.setAttribute("role", "alert");
    form.querySelector("[role=alert]")?.remove();
    form.append(note);
  } finally {
    form.ariaBusy = "false";
  }
}
