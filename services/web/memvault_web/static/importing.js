// Sending chosen or dropped files: first their names, then those that the server asks for.
import { Offline, Problem, fetchPage, report, request, showPage } from "./connection.js";

const IGNORE_FILE = /(^|\/)\.(gitignore|memvaultignore)$/;
const RETRY_MS = 2000;

async function collect(entry, files, unreadable) {
  const name = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return files.set(name, await new Promise(entry.file.bind(entry)));
    const reader = entry.createReader();
    // A folder is read in batches, and only an empty one says that it is complete.
    for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
      for (const child of batch) await collect(child, files, unreadable);
    }
  } catch {
    unreadable.push(name);
  }
}

async function listingOf(files, unreadable) {
  const ignoreFiles = [];
  for (const [name, file] of files) {
    if (!IGNORE_FILE.test(name)) continue;
    const text = await file.text().catch(() => null);
    if (text === null) throw new Problem(`${name} cannot be read, so nothing was sent.`);
    ignoreFiles.push([name, text]);
  }
  const sizes = Object.fromEntries([...files].map(([name, file]) => [name, file.size]));
  return JSON.stringify({ sizes, unreadable, ignore_files: Object.fromEntries(ignoreFiles) });
}

async function sendUntilItArrives(address, options) {
  for (;;) {
    try {
      return await request(address, options);
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

function upload(form, files, unreadable = []) {
  const status = document.getElementById("sending");
  const headers = { "X-CSRF": form.dataset.csrf };
  return report(form, async () => {
    if (!files.size) throw new Problem("There is no file in that.");
    const options = new URLSearchParams(new FormData(form));
    const begun = await request(`/import?${options}`, { method: "POST", headers, body: await listingOf(files, unreadable) });
    const { path, wanted } = JSON.parse(begun.text);
    for (const [done, name] of wanted.entries()) {
      status.textContent = `Reading ${done + 1} of ${wanted.length}`;
      // The plan names a file that did not arrive.
      const body = await files.get(name).arrayBuffer().catch(() => null);
      if (body) await sendUntilItArrives(`${path}/file?${new URLSearchParams({ name })}`, { method: "PUT", headers, body });
    }
    showPage(await fetchPage(`${path}/plan`, { method: "POST", headers }));
  }).finally(() => (status.textContent = ""));
}

document.addEventListener("change", async ({ target }) => {
  if (target.type !== "file") return;
  await upload(target.form, new Map([...target.files].map((file) => [file.webkitRelativePath || file.name, file])));
  target.value = "";
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, async (event) => {
    const form = document.getElementById("import");
    if (!form) return;
    event.preventDefault();
    form.querySelector(".drop").classList.toggle("over", type === "dragover");
    if (type !== "drop" || form.ariaBusy === "true") return;
    const [files, unreadable] = [new Map(), []];
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
      if (entry) await collect(entry, files, unreadable);
      else files.set(file.name, file);
    }
    await upload(form, files, unreadable);
  });
}
