"use strict";
// The address holds the view. Every table, number and file was made by graphbench beforehand.

const form = document.querySelector("#view");
const dialog = document.querySelector("dialog");
const sections = [...document.querySelectorAll("section.algorithm")];
const drivers = [...form.baseline.options].slice(1).map((option) => option.value);
const bundles = new Map();
const all = (selector) => document.querySelectorAll(selector);
const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const view = () => new URLSearchParams(location.hash.slice(1));

function bundleOf(section) {
  if (!bundles.has(section)) {
    const packed = new Blob([bytes(section.dataset.bundle)]).stream();
    bundles.set(section, new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return bundles.get(section);
}

function go(next) {
  history.pushState(null, "", `#${next}`);
  return show();
}

async function shownOf(section) {
  const { views } = await bundleOf(section);
  return views[drivers.indexOf(view().get("baseline"))] ?? views[""];
}

async function show() {
  const chosen = view();
  for (const select of form.querySelectorAll("select")) select.value = chosen.get(select.name) ?? "";
  for (const box of form.querySelectorAll("input")) {
    box.checked = chosen.getAll(box.name).includes(box.value);
  }
  await Promise.all(sections.map(async (section) => {
    const baseline = form.baseline.value;
    if ((section.dataset.baseline ?? "") === baseline) return;
    section.dataset.baseline = baseline;
    section.querySelector(".comparison").innerHTML = (await shownOf(section)).table;
  }));

  const pair = form.against.value ? [form.against.value, form.baseline.value] : null;
  const kept = {
    driver: (pair ?? chosen.getAll("driver")).filter(Boolean).map((name) => `${drivers.indexOf(name)}`),
    algorithm: chosen.getAll("algorithm"),
    graph: chosen.getAll("graph"),
  };
  for (const [kind, names] of Object.entries(kept)) {
    for (const each of all(`[data-${kind}]`)) {
      each.hidden = names.length > 0 && !names.includes(each.dataset[kind]);
    }
  }
  const isWhole = !form.baseline.value && Object.values(kept).every((names) => !names.length);
  document.querySelector("#whole").hidden = isWhole;

  const opened = sections.find((section) => section.id === chosen.get("of"));
  const evidence = opened && (await bundleOf(opened)).evidence[chosen.get("cell")];
  if (typeof evidence !== "string") return dialog.close();
  dialog.querySelector("div").innerHTML = evidence;
  if (dialog.open) return;
  opened.querySelector(`[value="${chosen.get("cell")}"]`)?.focus(); // where closing returns to
  dialog.showModal();
}

async function save(button) {
  const name = button.dataset.save;
  const section = button.closest("section");
  const { texts, pictures } = await bundleOf(section);
  const picture = name.endsWith(".svg")
    ? button.closest("figure").querySelector("img").src.split(",")[1]
    : pictures[name];
  const content = picture ? bytes(picture) : (texts[name] ?? (await shownOf(section))[name]);
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([content]));
  link.click();
}

async function copy(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text); // which remains where the clipboard is refused
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
}

form.addEventListener("change", () => {
  const next = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (next.has("against") && !next.has("baseline")) {
    next.set("baseline", drivers.find((name) => name !== next.get("against")) ?? "");
  }
  go(next);
});
form.addEventListener("reset", (event) => {
  event.preventDefault();
  go("");
});
dialog.addEventListener("close", () => {
  const next = view();
  if (!next.has("cell")) return;
  next.delete("of");
  next.delete("cell");
  history.replaceState(null, "", `#${next}`);
});
document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#'], button");
  if (event.target === dialog) dialog.close();
  if (!target) return;
  if (target.hash) {
    event.preventDefault(); // or the jump would replace the view in the address
    const place = document.getElementById(target.getAttribute("href").slice(1));
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
    place.scrollIntoView();
  } else if (target.dataset.save) save(target);
  else if ("copy" in target.dataset) copy(target);
  else if (target.closest(".comparison")) {
    const next = view();
    next.set("of", target.closest("section").id);
    next.set("cell", target.value);
    go(next);
  }
});
addEventListener("popstate", show);
document.body.classList.add("live");
if (location.hash) show();
