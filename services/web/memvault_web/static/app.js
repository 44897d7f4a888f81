// Forms are sent by script, so that an error or a dropped tunnel leaves what was typed where it is.
import { fetchPage, report, showPage } from "./connection.js";
import "./importing.js";
import "./selecting.js";

const TYPING_MS = 120;
const REFRESH_MS = 500;
const DOUBLE_CLICK_MS = 800;
const DOUBLE_CLICK_PX = 8;

function addressOf(path, fields) {
  return `${path}?${new URLSearchParams([...fields].filter(([, value]) => value))}`;
}

let latest;
async function showLive(form, submitter) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const address = addressOf(form.getAttribute("action"), new FormData(form, submitter));
  if (form.dataset.live === "page") return location.assign(address);
  await report(form, async () => {
    const { page } = await fetchPage(address, { signal });
    document.getElementById("results").replaceChildren(...page.getElementById("results").childNodes);
    history.replaceState(null, "", address);
  });
}

async function send(form, submitter) {
  const fields = new FormData(form, submitter);
  await report(form, async () => {
    if (submitter?.dataset.opens) {
      for (const name of new Set(fields.keys())) if (name !== "id" && name !== "w") fields.delete(name);
      return showPage(await fetchPage(addressOf(submitter.dataset.opens, fields)));
    }
    const path = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
    const answer = await fetchPage(path, { method: "POST", body: new URLSearchParams(fields) });
    if (path !== "/sign-in") return showPage(answer);
    const { key, address } = answer.page.querySelector("[data-key]").dataset;
    localStorage.setItem("key", key);
    location.assign(address);
  });
}

// The first click of a double click can bring a new page, and with it another item's button under the pointer.
let pressed;
document.addEventListener("shown", () => pressed && (pressed.replacedAt ??= performance.now()));
document.addEventListener("click", (event) => {
  const { target, detail: clicks, clientX: x, clientY: y } = event;
  if (!clicks || !target.closest("form[method=post] button")) return;
  const isInPlace = pressed && Math.hypot(x - pressed.x, y - pressed.y) <= DOUBLE_CLICK_PX;
  const isSoon = performance.now() - pressed?.replacedAt < DOUBLE_CLICK_MS;
  if (clicks > 1 || (isInPlace && isSoon)) event.preventDefault();
  else pressed = { x, y };
});

let typing;
document.addEventListener("input", ({ target }) => {
  if (!target.form?.dataset.live) return;
  clearTimeout(typing);
  typing = setTimeout(showLive, TYPING_MS, target.form);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  clearTimeout(typing);
  if (form.dataset.live) showLive(form, event.submitter);
  else if (form.getAttribute("method") === "post" && form.ariaBusy !== "true") send(form, event.submitter);
});

document.addEventListener("reconnected", () => {
  const form = document.querySelector("form[data-live=results]:has([role=alert])");
  if (form) showLive(form);
});

// Back and Forward can lead to an address whose page was swapped in, and that the browser never loaded.
let loaded = location.pathname + location.search;
document.addEventListener("shown", () => (loaded = location.pathname + location.search));
addEventListener("popstate", () => {
  if (!location.hash && loaded !== location.pathname + location.search) location.reload();
});

async function followProgress() {
  if (document.querySelector("[data-refresh]")) {
    const address = location.href;
    // A failure shows as offline, and the next turn tries again.
    const answer = await fetchPage(address).catch(() => null);
    if (answer && address === location.href) showPage(answer);
  }
  setTimeout(followProgress, REFRESH_MS);
}
followProgress();
