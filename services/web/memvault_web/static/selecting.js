// Choosing items, by check box and by keyboard.
const boxesOf = (form) => [...document.querySelectorAll(`input[type=checkbox][form="${form}"]`)];

document.addEventListener("change", ({ target }) => {
  const form = target.dataset.selects ?? target.getAttribute("form");
  const label = document.querySelector(`[data-counts="${form}"]`);
  if (!label) return;
  if (target.dataset.selects) for (const box of boxesOf(form)) box.checked = target.checked;
  const count = boxesOf(form).filter((box) => box.checked).length;
  label.dataset.idle ??= label.textContent;
  label.textContent = count ? `${count} selected` : label.dataset.idle;
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z/]$/.test(key)) return;
  const items = [...document.querySelectorAll("[data-item]")];
  const item = target.closest("[data-item]");
  const step = { j: 1, k: -1 }[key];
  if (step) return items[Math.max(0, items.indexOf(item) + step)]?.focus();
  // A held key must not decide one item after another.
  const control = event.repeat ? null : (key === "/" ? document : item)?.querySelector(`[data-key="${key}"]`);
  if (!control) return;
  event.preventDefault();
  if (key === "/") return control.focus();
  control.click();
  control.closest("details[open]")?.querySelector("textarea").focus();
});
